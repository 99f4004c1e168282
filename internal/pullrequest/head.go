package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

func (t *Target) moveHead(ctx context.Context, from, to git.Hash) error {
	name := t.head.String()
	err := t.base.Move(ctx, name, from, to, "The pull request's branch must take pushes, force-pushes and deletion: see `pull_request.branch`.")
	if from.IsZero() && errors.As(err, new(*git.RejectedError)) {
		return cmp.Or(t.giveWay(ctx, name), err)
	}
	return err
}

// pushHead adds a commit to the head branch if that still merges cleanly, and otherwise
// makes the branch anew on the current base. next is the view as it will be, but for its head.
func (t *Target) pushHead(ctx context.Context, next *branch.View, update branch.Update, rebuild bool) error {
	was := next.Pull.Head
	appendable, err := canAppend(ctx, next, update.Edits)
	if err != nil {
		return err
	}
	var head *git.Snapshot
	if appendable && !rebuild {
		head, err = t.base.Commit(ctx, t.base.At(was), update.Edits, update.Messages)
	} else {
		next.Pull.Fork = next.Base
		head, err = t.rebuild(ctx, next, update)
	}
	if err != nil {
		return err
	}
	if next.Pull.Head = head.ID(); head.ID() == was {
		return nil
	}
	t.memory.pushed.Store(new(head.ID()))
	return t.moveHead(ctx, was, head.ID())
}

func canAppend(ctx context.Context, v *branch.View, edits map[string]git.Change) (bool, error) {
	if !v.Pull.IsOpen() {
		return false, nil
	}
	if err := edit.Load(ctx, v.Pull.Fork, slices.Collect(maps.Keys(edits))); err != nil {
		return false, err
	}
	for file := range edits {
		was, wasErr := edit.LeafAt(ctx, v.Pull.Fork, file)
		now, err := edit.LeafAt(ctx, v.Base, file)
		if err = cmp.Or(wasErr, err); err != nil || was != now {
			return false, err
		}
	}
	return true, nil
}

// rebuild returns one commit on base with all that is pending, unless pushing it
// would lose a person's work.
func (t *Target) rebuild(ctx context.Context, v *branch.View, update branch.Update) (*git.Snapshot, error) {
	if v.Pull.Foreign {
		return nil, beforePush("%s conflicts with %s, and rebuilding it would drop commits that someone else pushed to it. "+
			"Resolve the conflict there, or close it and delete branch %q", v.Pull.URL, t.base, t.head)
	}
	messages := update.Messages
	if v.Pull.IsOpen() {
		// The commit carries edits of earlier ones too, so it needs their `commit_message`.
		messages = slices.Concat(messages, update.OtherMessages)
	}
	fresh, err := t.base.Squash(ctx, v.Base, v.Pull.Pending, messages, t.past(v))
	if err != nil || v.Pull.IsOpen() || v.Pull.Head.IsZero() {
		return fresh, err
	}
	return t.replaceLeftover(ctx, v, fresh, messages)
}

// pushInConflict adds an update to the head branch without rebuilding it.
func (t *Target) pushInConflict(ctx context.Context, next *branch.View, update branch.Update, decided []string) error {
	edits, rivals := map[string]git.Change{}, map[string]git.Hash{}
	for _, file := range decided {
		now, err := edit.LeafAt(ctx, next.Base, file)
		if err != nil {
			return err
		}
		rivals[file], edits[file] = now.ID, git.Change{Delete: now.ID.IsZero(), Existing: now.ID, Mode: now.Mode}
		if carried, shared := next.Pull.Carried[file]; shared {
			edits[file] = carried
		}
	}
	maps.Copy(edits, update.Edits)

	head := t.base.At(next.Pull.Head)
	if err := edit.Load(ctx, head, slices.Collect(maps.Keys(edits))); err != nil {
		return err
	}
	edits, err := edit.Differing(ctx, head, edits)
	if err == nil && len(edits) > 0 {
		if head, err = t.base.Commit(ctx, head, edits, update.Messages); err == nil {
			err = t.moveHead(ctx, next.Pull.Head, head.ID())
		}
	}
	if err == nil {
		next.Pull.Head = head.ID()
		t.memory.decide(rivals)
		t.rebased.Store(nil)
	}
	return err
}
