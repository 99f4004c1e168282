package pullrequest_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/pullrequest"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

const (
	valuesFile = "apps/values.yaml"
	values     = "# People keep this.\nimage:\n  tag: v0 # the bot bumps this\nroles:\n  none: x\n\nreplicas: 1\nport: 80\nlast: 1\n"
)

var keysContract = map[string]func(*testing.T, *forges.Repo){
	"NeighbouringLineIsMerged":      neighbouringLineIsMerged,
	"DistantLineNeedsNoRebuild":     distantLineNeedsNoRebuild,
	"RivalForAKeyIsNotOverruled":    rivalForAKeyIsNotOverruled,
	"KeyAndEntryInOneIndex":         keyAndEntryInOneIndex,
	"ConflictArrivesInTheMerge":     conflictArrivesInTheMerge,
	"ClusterGainsALabel":            clusterGainsALabel,
	"ConflictCostsOnlyItsKey":       conflictCostsOnlyItsKey,
	"ConflictKeepsARemovedEntryOut": conflictKeepsARemovedEntryOut,
	"ClusterMovesWithPendingLabels": clusterMovesWithPendingLabels,
}

func TestKeysInPullRequests(t *testing.T) { forges.Run(t, keysContract, forge.GitHub) }

func TestAccKeysInPullRequests(t *testing.T) {
	testkit.Acceptance(t)
	forges.Run(t, testkit.Sample(t, keysContract, "NeighbouringLineIsMerged"), forge.Gitea)
}

func editValues(r *forges.Repo, old, replacement string) {
	r.Commit(forges.Base, map[string]string{valuesFile: strings.Replace(r.File(forges.Base, valuesFile), old, replacement, 1)})
}

func proposeRole(t *testing.T, r *forges.Repo) process {
	t.Helper()
	r.Commit(forges.Base, map[string]string{valuesFile: values})
	branch := proposing(t, r)
	branch.MustWrite(t, changes.Setting(t, changes.Owner, valuesFile, values, map[string]string{"roles.ours": "arn"}))
	return branch
}

const ourRole = "  ours: arn # Terraform: " + changes.Owner + "\n"

func neighbouringLineIsMerged(t *testing.T, r *forges.Repo) {
	branch := proposeRole(t, r)
	editValues(r, "none: x\n", "none: y\n  theirs: z\n")
	wantOnBase(t, r, awaitMerge(t, branch), valuesFile, strings.Replace(values, "none: x\n", "none: y\n  theirs: z\n"+ourRole, 1))
}

func conflictArrivesInTheMerge(t *testing.T, r *forges.Repo) {
	branch := proposeRole(t, r)
	isMerge := func(req *http.Request) bool {
		return forges.IsAPIWrite(req) && strings.HasSuffix(req.URL.Path, "/merge")
	}
	r.Intercept(isMerge, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		editValues(r, "none: x", "none: z")
		http.Error(w, `{"message":"CONFLICT (content)"}`, http.StatusInternalServerError)
	})
	wantOnBase(t, r, awaitMerge(t, branch), valuesFile, strings.Replace(values, "none: x\n", "none: z\n"+ourRole, 1))
}

func distantLineNeedsNoRebuild(t *testing.T, r *forges.Repo) {
	branch := proposeRole(t, r)
	editValues(r, "last: 1", "last: 2")
	// Someone presses "Update branch", whose merge commit has a text that neither side had.
	head := r.Update(pullHead, nil)
	editValues(r, "last: 2", "last: 3")
	outcome, err := branch.AwaitMerge(t.Context(), pullrequest.Merge{Wait: pullrequest.Wait{Method: forge.MergeCommit, Timeout: 2 * time.Minute}})
	wantOnBase(t, r, err, valuesFile, ourRole+"\nreplicas: 1\nport: 80\nlast: 3\n")
	if merged := r.Run("rev-parse", outcome.Commit.String()+"^2"); merged != head {
		t.Errorf("%s was merged, not %s: the pull request was rebuilt", merged, head)
	}
}

func rivalForAKeyIsNotOverruled(t *testing.T, r *forges.Repo) {
	branch := proposeRole(t, r)
	const rival = "none: x\n  ours: other # Terraform: rival\n"
	editValues(r, "none: x\n", rival)
	changes.WantErrorSaying(t, awaitMerge(t, branch), "conflicts", valuesFile)
	now := r.File(forges.Base, valuesFile)
	_, err := proposing(t, r).Write(t.Context(), changes.Setting(t, changes.Owner, valuesFile, now, map[string]string{"roles.ours": "arn"}))
	changes.WantErrorSaying(t, err, `line 6, owned by "rival"`)
	wantOnBase(t, r, nil, valuesFile, strings.Replace(values, "none: x\n", rival, 1))
}

func keyAndEntryInOneIndex(t *testing.T, r *forges.Repo) {
	const file, index = "apps/kustomization.yaml", "resources:\n  - a.yaml\nnamespace: old\n"
	start := manifests("a")
	start[file] = index
	r.Commit(forges.Base, start)
	branch := proposing(t, r)
	branch.MustWrite(t, listed(t, "b"))
	branch.MustWrite(t, changes.Setting(t, changes.Owner, file, index, map[string]string{"namespace": "new"}))
	theirs := manifests("c")
	theirs[file] = strings.Replace(index, "a.yaml\n", "a.yaml\n  - c.yaml\n", 1)
	r.Commit(forges.Base, theirs)
	wantOnBase(t, r, awaitMerge(t, branch), file, "  - a.yaml\n  - b.yaml\n  - c.yaml\nnamespace: new # Terraform: "+changes.Owner+"\n")
}

func clusterGainsALabel(t *testing.T, r *forges.Repo) {
	const file, cluster = "c.yaml", "kind: Secret\nmetadata:\n  labels:\n    argocd.argoproj.io/secret-type: cluster\n"
	const label = "    addon: x # Terraform: addon\n"
	r.Commit(forges.Base, map[string]string{file: cluster + "    v: a\n"})
	branch := proposing(t, r)
	branch.MustWrite(t, changes.From(t, "", map[string]string{file: cluster + "    v: a\n"}, map[string]string{file: cluster + "    u: b\n    v: b\n"}))
	r.Commit(forges.Base, map[string]string{file: cluster + "    v: a\n" + label})
	wantOnBase(t, r, awaitMerge(t, branch), file, "    u: b\n    v: b\n"+label)
}

func conflictCostsOnlyItsKey(t *testing.T, r *forges.Repo) {
	branch := proposeRole(t, r)
	branch.MustWrite(t, changes.Setting(t, changes.Owner, valuesFile, values, map[string]string{"port": "ours"}))
	editValues(r, "port: 80", "port: 81")
	// This names the file, and leaves it as it is.
	seeds := changes.Of(t, "", map[string]string{valuesFile: values, "apps/other.txt": "x\n"})
	seeds.CreateOnly = true
	branch.MustWrite(t, seeds)
	if got, want := r.File(pullHead, valuesFile), strings.NewReplacer("none: x\n", "none: x\n"+ourRole, "80", "81").Replace(values); got != want {
		t.Errorf("the pull request has\n%s\nwant\n%s", got, want)
	}
	changes.WantErrorSaying(t, awaitMerge(t, branch), "has changed keys of "+valuesFile)
}

func conflictKeepsARemovedEntryOut(t *testing.T, r *forges.Repo) {
	const file, index = "apps/kustomization.yaml", "resources:\n  - a.yaml\n  - b.yaml\nnamespace: old\n"
	start := manifests("a", "b")
	start[file] = index
	r.Commit(forges.Base, start)
	branch := proposing(t, r)
	branch.MustWrite(t, changes.From(t, "", manifests("a"), nil))
	branch.MustWrite(t, changes.Setting(t, changes.Owner, file, index, map[string]string{"namespace": "new"}))
	theirs := strings.Replace(index, "old", "theirs", 1)
	r.Commit(forges.Base, map[string]string{file: theirs})

	branch = proposing(t, r)
	again := changes.Setting(t, changes.Owner, file, theirs, map[string]string{"namespace": "new"})
	again.Keys[0].Rival = git.BlobID([]byte(theirs)).String()
	branch.MustWrite(t, again)
	wantOnBase(t, r, awaitMerge(t, branch), file, "resources:\n  - b.yaml\nnamespace: new # Terraform: "+changes.Owner+"\n")
}

func clusterMovesWithPendingLabels(t *testing.T, r *forges.Repo) {
	const cluster = "kind: Secret\nmetadata:\n  labels:\n    argocd.argoproj.io/secret-type: cluster\n"
	const rival = "    team: theirs # Terraform: rival\n"
	r.Commit(forges.Base, map[string]string{"c.yaml": cluster})
	branch := proposing(t, r)
	branch.MustWrite(t, changes.Setting(t, changes.Owner, "c.yaml", cluster, map[string]string{"metadata.labels.team": "ours", "metadata.labels.tier": "gold"}))
	r.Commit(forges.Base, map[string]string{"c.yaml": cluster + rival})
	move := changes.From(t, "", map[string]string{"c.yaml": cluster}, map[string]string{"d.yaml": cluster})
	held := move.Held.Files["c.yaml"]
	held.SeenText = cluster
	move.Held.Files["c.yaml"] = held
	branch.MustWrite(t, move)
	if got, want := r.File(pullHead, "d.yaml"), cluster+rival+"    tier: gold # Terraform: "+changes.Owner+"\n"; got != want {
		t.Errorf("the pull request has\n%s\nwant\n%s", got, want)
	}
}
