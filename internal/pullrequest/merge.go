package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// Merge is a wait for the base branch to hold what we have proposed.
type Merge struct {
	Wait
	// Planned is the pull request that was open at plan, if any.
	Planned int64
	// Commits may be from earlier runs. Their changes must have arrived too.
	Commits []git.Hash
}

// CheckMethod refuses a method that the base branch is known not to allow. The empty one is a person's merge.
func (t *Target) CheckMethod(ctx context.Context, m forge.Method) error {
	if m == "" {
		return nil
	}
	ctx, cancel := t.base.Timeout.Bound(ctx)
	defer cancel()
	return t.forge.CheckMethod(ctx, t.base.Name, m)
}

// AwaitMerge returns once every pull request that this run relies on is merged, and the
// base branch holds their content.
func (t *Target) AwaitMerge(ctx context.Context, merge Merge) (branch.Whereabouts, error) {
	if merge.Planned != 0 {
		t.memory.relyOn(merge.Planned)
	}
	w := &mergeWait{waiter: waiter{Target: t, Wait: merge.Wait}, commits: merge.Commits, merged: map[int64]bool{}}
	if err := w.until(ctx, w.step); err != nil {
		return branch.Whereabouts{}, fmt.Errorf("%s was not merged: %w", cmp.Or(w.subject, "the change"), err)
	}
	return w.result, nil
}

// mergeWait is what one wait remembers from step to step.
type mergeWait struct {
	waiter
	commits []git.Hash
	merged  map[int64]bool
	result  branch.Whereabouts
	// subject is the URL of the pull request that the wait is held up by.
	subject string
}

func (w *mergeWait) step(ctx context.Context, v *branch.View) (string, error) {
	if files := w.memory.overruledFiles(); len(files) > 0 {
		return "", fmt.Errorf("%s has changed keys of %s that the pull request set too. Apply again to see the difference", w.base, listed(files))
	}
	if reason, err := w.earlier(ctx, v); reason != "" || err != nil {
		return reason, err
	}
	if v.Pull.IsOpen() {
		w.subject = v.Pull.URL
		return w.merge(ctx, v)
	}

	missing, err := w.expected.missing(ctx, w.editor, v.Base)
	for i := 0; i < len(w.commits) && len(missing) == 0 && err == nil; i++ {
		if !w.memory.pushed.is(w.commits[i]) {
			missing, err = w.neverArrived(ctx, w.commits[i], v.Base)
		}
	}
	w.subject, w.result.Commit = "", v.Tip
	if err != nil || len(missing) == 0 {
		return "", err
	}
	reason := fmt.Sprintf("%s lacks our version of %s", w.base, listed(missing))
	if len(w.merged) > 0 && w.lags() {
		return reason, nil
	}
	return "", errors.New(reason + ". Its pull request was closed, changed, or merged before the last push. The next apply proposes it again")
}

// earlier looks into the pull requests that are no longer open. If one was closed,
// merging its successor would bring base only part of what the run has applied.
func (w *mergeWait) earlier(ctx context.Context, v *branch.View) (string, error) {
	for _, number := range w.memory.reliedOn() {
		if number == v.Pull.Number || w.merged[number] {
			continue
		}
		request, err := w.forge.Get(ctx, number)
		switch {
		case err != nil:
			return "", err
		case request.Base != w.base.Name:
			w.subject = request.URL
			return "", fmt.Errorf("its base was changed from %q to %q. Change it back, or close it and apply again", w.base.Name, request.Base)
		case request.State == forge.Merged:
			w.merged[number], w.result.PullRequestURL = true, request.URL
		case request.State == forge.Open:
			w.subject = request.URL
			return "its branch is gone", nil
		case !w.memory.withdrew(number):
			w.subject = request.URL
			return "", errors.New("it was closed. The next apply proposes its changes again")
		}
	}
	return "", nil
}
