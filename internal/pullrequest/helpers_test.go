package pullrequest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/pullrequest"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

const pullHead = "terraform/" + changes.Owner

// pullContract has what needs a forge and exact timing, but no Terraform.
var pullContract = map[string]func(*testing.T, *forges.Repo){
	"WaitFollowsOurOwnPush":       waitFollowsOurOwnPush,
	"WaitStopsAtAPersonsPush":     waitStopsAtAPersonsPush,
	"WaitCatchesUpWithBase":       waitCatchesUpWithBase,
	"WaitOverwritesNobody":        waitOverwritesNobody,
	"WaitClosesWhatIsEmpty":       waitClosesWhatIsEmpty,
	"WaitOutlastsASlowMerge":      waitOutlastsASlowMerge,
	"WaitLeavesAQueuedHeadAlone":  waitLeavesAQueuedHeadAlone,
	"RemovalIsKeptMergeable":      removalIsKeptMergeable,
	"NewIndexFollowsItsDirectory": newIndexFollowsItsDirectory,
	"RebuildKeepsTheMessage":      rebuildKeepsTheMessage,
	"HeadOfAnotherBaseIsSpared":   headOfAnotherBaseIsSpared,
	"WaitStopsAtAnAmendedCommit":  waitStopsAtAnAmendedCommit,
	"WaitStopsAtANewBase":         waitStopsAtANewBase,
	"SparedFileStaysListed":       sparedFileStaysListed,
	"RemovalSparesARivalFile":     removalSparesARivalFile,
	"OnlyItsOwnWriteSettlesAPath": onlyItsOwnWriteSettlesAPath,
	"RemovalOutlivesItsIndex":     removalOutlivesItsIndex,
	"SlowOpeningLosesNothing":     slowOpeningLosesNothing,
	"FreshBranchIsGivenTime":      freshBranchIsGivenTime,
	"NewIndexOutlastsAnUpdate":    newIndexOutlastsAnUpdate,
	"MovedDirectoryIsRebuilt":     movedDirectoryIsRebuilt,
	"MoveOfARemovedFileIsRebuilt": moveOfARemovedFileIsRebuilt,
	"PushDuringAMergeIsMissed":    pushDuringAMergeIsMissed,
	"ClosedBeforeTheWaitBegan":    closedBeforeTheWaitBegan,
	"RemovalSparesAHotfix":        removalSparesAHotfix,
	"RemovalMergesItself":         removalMergesItself,
	"RebuildKeepsRulesAndRuns":    rebuildKeepsRulesAndRuns,
	"ClosedCommitIsMadeAnew":      closedCommitIsMadeAnew,
	"BodyNamesWhatIsLost":         bodyNamesWhatIsLost,
	"NestedOwnersBothPropose":     nestedOwnersBothPropose,
	"FileInADirectorysPlace":      fileInADirectorysPlace,
}

func TestPullRequests(t *testing.T) { forges.Run(t, pullContract, forge.GitHub) }

func TestAccPullRequests(t *testing.T) {
	testkit.Acceptance(t)
	sample := testkit.Sample(t, pullContract, "WaitCatchesUpWithBase", "RemovalMergesItself")
	forges.Run(t, sample, forge.Gitea, forge.GitLab)
}

// process proposes changes to main.
type process struct {
	changes.Process
	*pullrequest.Target
}

// proposing returns a new process.
func proposing(t *testing.T, r *forges.Repo, adjust ...func(*branch.Settings)) process {
	t.Helper()
	main := changes.Main(t, r.URL, git.Options{Credentials: func(context.Context) (string, string, error) { return "bot", r.Token, nil }}, adjust...)
	owner := main.Author.Owner
	main.Usual = main.Name
	editor := &edit.Editor{Owner: owner}
	target, err := pullrequest.New(t.Context(), main, r.Connect(), editor, pullrequest.Settings{Head: pullrequest.DefaultHead(owner), Guard: guard.New()})
	if err != nil {
		t.Fatal(err)
	}
	return process{changes.NewProcess(main, editor, target), target}
}

func waitOf(timeout time.Duration) pullrequest.Merge {
	return pullrequest.Merge{Wait: pullrequest.Wait{Timeout: timeout}}
}

func manifests(names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		files["apps/"+name+".yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
	}
	return files
}

func listed(t *testing.T, name string) edit.Change {
	t.Helper()
	change := changes.Of(t, "", manifests(name))
	change.Listing = edit.ListingOn
	return change
}

// awaitMerge asks for a squash, and allows for a slow Gitea.
func awaitMerge(t *testing.T, branch process) error {
	_, err := branch.AwaitMerge(t.Context(), pullrequest.Merge{Wait: pullrequest.Wait{Method: forge.Squash, Timeout: 2 * time.Minute}})
	return err
}

// mergeAround starts a wait that an approval holds up, and runs act in the middle of it.
func mergeAround(t *testing.T, r *forges.Repo, branch process, act func()) error {
	t.Helper()
	r.Protect(forges.Rules{Approval: true})
	r.Requests()
	done := make(chan error, 1)
	go func() { done <- awaitMerge(t, branch) }()
	awaitRequests(t, r, 3)
	act()
	r.Protect(forges.Rules{})
	return <-done
}

// awaitRequests returns once the API has had more than so many since they were last counted.
func awaitRequests(t *testing.T, r *forges.Repo, count int64) {
	t.Helper()
	var requests int64
	eventually(t, func() bool {
		requests += r.Requests()
		return requests > count
	})
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the awaited state never came")
		}
	}
}

func wantOnBase(t *testing.T, r *forges.Repo, err error, path, want string) {
	t.Helper()
	if got := r.File(forges.Base, path); err != nil || !strings.HasSuffix(got, want) {
		t.Fatalf("%s is %q, want it to end in %q; error: %v", path, got, want, err)
	}
}
