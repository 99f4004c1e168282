package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

func proposerOnGitHub(t *testing.T) *proposer {
	t.Helper()
	t.Parallel()
	return newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
}

// mergeLast merges the newest pull request, which must be open.
func (p *proposer) mergeLast() {
	p.t.Helper()
	pulls := p.repo.Pulls()
	p.repo.Merge(pulls[len(pulls)-1].Number, forge.Squash, true)
}

func TestAClosedPullRequestStrandsNoFile(t *testing.T) {
	t.Parallel()
	for _, run := range pipelines {
		t.Run(run.name, func(t *testing.T) {
			p := proposerOnGitHub(t)
			p.declare(fileBlock("moved", "old.json", "[1]"), block("gitops_files", "many", `files = { "stays.yaml" = "a: 1\n", "dropped.yaml" = "a: 1\n" }`))
			p.Apply()
			p.mergeLast()

			p.declare(fileBlock("moved", "new.json", "[1]"), block("gitops_files", "many", `files = { "stays.yaml" = "a: 1\n" }`))
			run.mustApply(t, p.Workspace)
			p.repo.Close(p.pullsAre(forge.Merged, forge.Open).Number)
			run.mustApply(t, p.Workspace)
			p.pullsAre(forge.Merged, forge.Closed, forge.Open)
			p.mergeLast()
			p.holds(forges.Base, "new.json", "[1]")
			p.holds(forges.Base, "old.json", "")
			p.holds(forges.Base, "dropped.yaml", "")
			p.PlanIsClean()
		})
	}
}

func TestANewIndexGainsOnlyWhatOvertookIt(t *testing.T) {
	p := proposerOnGitHub(t)
	p.declare(namespacesFile("a", "d/a.yaml", "a", "kustomization = true"),
		namespacesFile("off", "d/off.yaml", "off", "kustomization = false", "header = false", "depends_on = [gitops_file.a]"))
	p.Apply()
	p.repo.Commit(forges.Base, map[string]string{"generated/d/early.yaml": namespaceManifest("early")})
	p.repo.Merge(p.pullsAre(forge.Open).Number, forge.Rebase, true)
	p.repo.Commit(forges.Base, map[string]string{"generated/d/late.yaml": namespaceManifest("late")})
	p.Apply()
	p.mergeLast()
	if index := p.repo.File(forges.Base, "generated/d/"+indexName); !strings.HasSuffix(index, "resources:\n  - a.yaml\n  - early.yaml\n") {
		t.Errorf("the index is\n%s", index)
	}
	p.PlanIsClean()
}

// workloadOnARole is a file that describes a workload, and the cloud resource that it needs.
var workloadOnARole = knownLater("role", `"orders"`) +
	block("gitops_file", "workload", `path = "workload.yaml"`, `content = "role: ${terraform_data.role.output}\n"`)

func (p *proposer) wantRole(want bool) {
	p.t.Helper()
	if has := strings.Contains(p.Read("terraform.tfstate"), `"terraform_data"`); has != want {
		p.t.Fatalf("the role is in state: %t, want %t", has, want)
	}
}

func TestADestroyEndsOnlyWhenBaseLacksTheFile(t *testing.T) {
	t.Parallel()
	for _, run := range pipelines {
		t.Run(run.name, func(t *testing.T) {
			p := proposerOnGitHub(t)
			p.declare(workloadOnARole)
			p.Apply()
			p.mergeLast()

			p.declare()
			result := run.apply(t, p.Workspace)
			p.wantRole(true)
			wantRefusal(t, result, removalNotMerged)
			pull := p.pullsAre(forge.Merged, forge.Open)
			p.said(result, pull.URL)

			t.Log("once closed, the removal is proposed again")
			p.repo.Close(pull.Number)
			wantRefusal(t, run.apply(t, p.Workspace), removalNotMerged)
			p.pullsAre(forge.Merged, forge.Closed, forge.Open)
			p.wantRole(true)

			p.mergeLast()
			run.mustApply(t, p.Workspace)
			p.holds(forges.Base, "workload.yaml", "")
			p.wantRole(false)
		})
	}
}

func TestADestroyMergesItsOwnRemovalOnceChecksPass(t *testing.T) {
	p := proposerOnGitHub(t)
	p.settings = `merge_method = "squash"`
	p.declare(workloadOnARole, proposedFile("other", "one"))
	p.Apply()
	p.pullsAre(forge.Open)
	p.mergeLast()

	p.repo.Protect(forges.Rules{Check: true})
	p.declare(proposedFile("other", "one"))
	process := p.awaitPull(2, "apply")
	p.repo.SetCheck(p.repo.Tip(p.branch()), forges.Failure)
	p.ends(process, 1, removalNotMerged)
	p.holds(forges.Base, "workload.yaml", "orders")
	p.wantRole(true)

	p.repo.SetCheck(p.repo.Tip(p.branch()), forges.Success)
	planFileOnly.mustApply(t, p.Workspace)
	p.pullsAre(forge.Merged, forge.Merged)
	p.holds(forges.Base, "workload.yaml", "")
	p.holds(forges.Base, "other.yaml", "one")
	p.wantRole(false)
}

// A forge that takes seconds over a merge merges the commit that it began with,
// says "merged", and deletes the branch with whatever was pushed meanwhile.
func TestMergeIsNotFooledByASlowForge(t *testing.T) {
	t.Parallel()
	isStatusQuery := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/check-runs") }
	for _, run := range pipelines {
		t.Run(run.name, func(t *testing.T) {
			p := proposerOnGitHub(t)
			p.declare(proposedFile("a", "one"))
			p.Apply()
			merging := p.repo.Tip(p.branch())

			// The merge ends while gitops_merge first looks at the checks of the later commit.
			p.repo.Protect(forges.Rules{Approval: true})
			p.repo.Intercept(isStatusQuery, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				next.ServeHTTP(w, r)
				p.repo.Run("update-ref", "refs/heads/"+p.branch(), merging)
				p.repo.Merge(1, forge.Squash, true)
				p.repo.Protect(forges.Rules{})
			})
			p.declare(proposedFile("a", "two"), mergeAfter(`method = "squash"`))
			result := run.apply(t, p.Workspace)
			if first := p.repo.Pulls()[0]; first.State != forge.Merged {
				t.Fatalf("the slow merge never ended:\n%s", result.Output)
			}
			if result.Code != 0 {
				run.mustApply(t, p.Workspace)
			}
			p.holds(forges.Base, "a.yaml", "two")
		})
	}
}

func TestMergeNeedsTriggers(t *testing.T) {
	p := proposerOnGitHub(t)
	for _, triggers := range []string{"", "triggers = null", "triggers = []", "triggers = {}"} {
		p.declare(proposedFile("a", "one"), block("gitops_merge", "this", triggers))
		p.PlanFails("triggers")
	}

	t.Log("triggers that turn out to be empty")
	p.declare(knownLater("none", "[]"), block("gitops_merge", "this", "triggers = terraform_data.none.output"))
	p.ApplyFails("triggers")
}
