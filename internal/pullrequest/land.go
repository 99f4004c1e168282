package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/retry"
)

// Land puts an update into our pull request. It returns v if there is nothing to push.
func (t *Target) Land(ctx context.Context, v *branch.View, update branch.Update) (*branch.View, []edit.Warning, error) {
	if v.Tip.IsZero() && (len(update.Edits) > 0 || update.NeedsBranch) {
		return nil, nil, t.createBase(ctx, v)
	}
	// A contested path is decided only by a write of the resource that has it. Until all
	// are, the pull request keeps its conflict, so that nobody can merge it.
	contested := edit.Without(v.Pull.Contested, update.Paths)
	decided := edit.Without(v.Pull.Contested, contested)
	t.memory.overrule(v.Pull.Overruled, decided, update.KeysSetAgain)
	all := pendingWithout(v.Pull, decided)
	maps.Copy(all, update.Edits)
	pending, err := edit.Differing(ctx, v.Base, all)
	if err != nil {
		return nil, nil, err
	}
	empty := len(pending) == 0 && len(contested) == 0 && v.Pull.IsOpen() && !v.Pull.Foreign
	if !empty && len(update.Edits) == 0 && !t.needsRebuild(v) {
		t.expected.wrote(v, t.base.At(v.Pull.Head), update.Paths)
		return v, nil, nil
	}

	t.moving.Lock()
	if v.Pull.IsOpen() && t.memory.accepted.is(v.Pull.Head) {
		t.moving.Unlock()
		return nil, nil, cmp.Or(retry.Pause(ctx, 1, time.Second/4), branch.ErrOutdated)
	}
	defer t.moving.Unlock()
	if empty {
		return nil, nil, t.withdraw(ctx, v)
	}
	next := &branch.View{AskedAt: time.Now(), Tip: v.Tip, Base: v.Base, Pull: v.Pull}
	if next.Pull.Pending, next.Pull.Contested = pending, contested; len(contested) > 0 {
		err = t.pushInConflict(ctx, next, update, decided)
	} else {
		next.Pull.Conflicts, next.Pull.Unattended = nil, false
		err = t.pushHead(ctx, next, update, t.needsRebuild(v))
	}
	if err == nil {
		next.Proposed, err = t.proposed(ctx, next)
	}
	if err != nil {
		return nil, nil, err
	}
	warnings, err := t.present(ctx, next)
	if err != nil {
		return nil, nil, err
	}
	t.expected.saw(next, t.base.At(next.Pull.Head))
	t.expected.wrote(next, t.base.At(next.Pull.Head), update.Paths)
	t.views.Set(ctx, next)
	return next, warnings, nil
}

// beforePush is a failure after which nothing of the update can be live.
func beforePush(format string, args ...any) error {
	return &edit.Refusal{Summary: "Unable to write to the repository", Detail: fmt.Sprintf(format, args...)}
}

// needsRebuild tells whether the open pull request cannot be merged as it is.
func (t *Target) needsRebuild(v *branch.View) bool {
	return len(v.Pull.Conflicts) > 0 || v.Pull.IsOpen() && t.memory.behind.is(v.Pull.Head) && v.Pull.Fork.ID() != v.Tip
}

// createBase makes the branch that a pull request needs to be merged into.
func (t *Target) createBase(ctx context.Context, v *branch.View) error {
	if v.Base.ID().IsZero() {
		return beforePush("%s is empty, so a pull request has nothing to be merged into. "+
			"Push a first commit, or apply once without `pull_request`", t.base.Location)
	}
	return cmp.Or(t.base.Move(ctx, t.base.Name, git.Hash{}, v.Base.ID(), "Create the branch by hand."), branch.ErrOutdated)
}

// withdraw closes a pull request that has nothing left in it. It may have been
// merged meanwhile, so the batch is then checked again.
func (t *Target) withdraw(ctx context.Context, v *branch.View) error {
	if err := t.forge.Close(ctx, v.Pull.Number); err != nil {
		return fmt.Errorf("closing %s, which has nothing left in it: %w", v.Pull.URL, err)
	}
	t.memory.withdraw(v.Pull.Number)
	t.expected.saw(&branch.View{}, nil)
	return cmp.Or(t.moveHead(ctx, v.Pull.Head, git.Hash{}), branch.ErrOutdated)
}

// present opens the pull request, or brings its text up to date.
func (t *Target) present(ctx context.Context, v *branch.View) ([]edit.Warning, error) {
	changes, err := branch.Summarise(ctx, v.Base, v.Pull.Pending)
	if err != nil {
		return nil, err
	}
	proposal := t.proposal(ctx, v, changes)
	if v.Pull.IsOpen() {
		request, err := t.forge.Update(ctx, *t.request.Load(), proposal)
		if err != nil {
			return nil, fmt.Errorf("updating %s: %w", v.Pull.URL, err)
		}
		if request.State != forge.Open || request.Number != v.Pull.Number {
			// It was merged or closed under us, perhaps without our push.
			return nil, branch.ErrOutdated
		}
		return nil, nil
	}

	request, problems, err := t.forge.Create(ctx, proposal)
	if err != nil {
		// Nothing is live before there is a pull request, so a create leaves nothing to remember.
		return nil, beforePush("branch %q was pushed, but its pull request could not be opened: %s. The next apply finds the branch", t.head, err)
	}
	t.memory.relyOn(request.Number)
	if !request.IsAt(v.Pull.Head.String()) {
		// The forge may only lag, or another writer have taken our branch for a leftover.
		if refs, err := t.base.Refs(ctx, t.head.String()); err != nil || refs.Tips[t.head.String()] != v.Pull.Head {
			return nil, cmp.Or(err, branch.ErrOutdated)
		}
	}
	t.request.Store(&request)
	v.Pull.Number, v.Pull.URL = request.Number, request.URL
	var warnings []edit.Warning
	for _, problem := range problems {
		warnings = append(warnings, edit.Warning{Summary: "Pull request is incomplete", Detail: problem + "\n\n  " + request.URL})
	}
	return warnings, nil
}
