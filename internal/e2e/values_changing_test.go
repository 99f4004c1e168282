package e2e_test

import (
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

const rolePath = `path = "generated/v.yaml"`

// proposerOfARole has a role in the base branch, and returns the block of a resource that changes it.
func proposerOfARole(t *testing.T) (*proposer, string) {
	t.Helper()
	p := proposerOnGitHub(t)
	p.repo.Commit(forges.Base, map[string]string{"generated/v.yaml": "role: old\n"})
	return p, block("gitops_values", "a", rolePath, `values = { role = "ours" }`)
}

func TestValuesInAContestedPullRequest(t *testing.T) {
	p, a := proposerOfARole(t)
	p.declare(a)
	p.Apply()
	b := block("gitops_values", "b", rolePath, "values = { b = 1 }", "depends_on = [gitops_values.a]")
	p.declare(a, b)
	p.Plan("-out=saved")
	p.editBase("v.yaml", "old", "newer")
	if result := p.Run("apply", "saved"); !strings.Contains(result.Output, "Plan is out of date") {
		t.Errorf("b's write dropped a's key:\n%s", result.Output)
	}
	p.Apply()
	p.holds(p.branch(), "v.yaml", "role: ours"+ourMark+"\nb: 1")
	p.repo.Merge(p.pullsAre(forge.Open).Number, forge.Squash, true)
	p.declare(block("gitops_values", "a", rolePath, "values = { other = 1 }"), b)
	p.Apply()
	p.holds(p.branch(), "v.yaml", "role: newer\n")
}

func TestARefusedRemovalDoesNotCountAsSeeingAConflict(t *testing.T) {
	p, a := proposerOfARole(t)
	p.declare(a, block("gitops_values", "b", rolePath, "values = { b = 1 }"))
	p.Apply()
	p.editBase("v.yaml", "old", "newer")
	p.declare(a)
	for range 2 {
		wantRefusal(t, p.Run("apply", "-auto-approve", "-refresh=false"), planIsStale)
		p.holds(p.branch(), "v.yaml", "role: ours")
	}
}

// The base branch keeps the one key that both have changed, and no merge counts until a plan has shown that.
func TestFilesSpareTheKeysOfAContestedPullRequest(t *testing.T) {
	t.Parallel()
	cluster := func(server string) string { return block("gitops_cluster", "c", `name = "prod"`, "server = "+server) }
	listed := func(name string) string { return namespacesFile("n", name+".yaml", name, "kustomization = true") }
	for name, c := range map[string]struct{ file, before, after, keys, last, near, rival string }{
		"a cluster": {
			"clusters/prod.yaml", cluster(`"https://a.example.com"`), cluster(`"https://b.example.com"`),
			block("gitops_cluster_labels", "k", `name = "prod"`, `labels = { team = "ours", tier = "spared" }`, "overwrite = true", "depends_on = [gitops_cluster.c]"),
			"gitops_cluster_labels.k", "  labels:\n", "    team: theirs # Terraform: rival\n",
		},
		"an index": {
			"kustomization.yaml", listed("a"), listed("b"),
			block("gitops_values", "k", `path = "generated/kustomization.yaml"`, `values = { namespace = "ours", namePrefix = "spared" }`, "depends_on = [gitops_file.n]"),
			"gitops_values.k", "kind: Kustomization\n", "namespace: theirs\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
			p.declare(c.before)
			p.Apply()
			p.repo.Merge(p.pullsAre(forge.Open).Number, forge.Squash, true)
			p.declare(c.before, c.keys)
			p.Apply()
			p.declare(c.after, c.keys, block("gitops_merge", "m", `method = "squash"`, `timeout = "1m"`, "triggers = [1]", "depends_on = ["+c.last+"]"))
			p.Plan("-out=saved")
			p.editBase(c.file, c.near, c.near+c.rival)
			p.ends(p.Start("apply", "saved"), 1, "has changed keys of generated/"+c.file)
			p.holds(p.branch(), c.file, c.rival)
			p.holds(p.branch(), c.file, "spared"+ourMark)

			p.Apply()
			p.holds(forges.Base, c.file, "ours"+ourMark)
			p.holds(forges.Base, c.file, "spared"+ourMark)
		})
	}
}

func TestValuesFollowTheirItemUnderAnotherSpelling(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.keepValues(keptValues)
		byIndex := valuesBlock("v", `set = { "env[0].value" = "db" }`)
		s.declare(byIndex)
		s.Apply()
		copied := s.neighbour(siteOwner)
		copied.declare(byIndex)
		copied.Must("import", "gitops_values.v", keptFile)
		copied.applyMaking(0)

		const inserted = "env:\n  - name: LOG\n    value: debug\n"
		s.replaceInKept("env:\n", inserted)
		s.PlanFails("List item has moved")
		s.declare(valuesBlock("v", `set = { "env[name=DB].value" = "db" }`))
		s.applyMaking(0)
		s.Destroy()
		s.wantFile(keptFile, strings.Replace(keptValues, "env:\n", inserted, 1))
	})
}
