package batch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// attempt applies a batch to one view and tries once to land it. It leaves each request its result.
func (w *Writer) attempt(ctx context.Context, v *branch.View, batch []*request, started time.Time) error {
	batch = slices.DeleteFunc(slices.Clone(batch), func(r *request) bool {
		r.result = Result{}
		return removesFromNothing(v, r.change)
	})
	changes := make([]edit.Change, len(batch))
	for i, r := range batch {
		if changes[i] = r.change; r.sent {
			changes[i] = r.change.Repeated(w.Editor.Owner)
		}
	}
	edits, outcomes, err := w.Editor.Apply(ctx, v.Trees(), changes)
	if err != nil {
		return err
	}

	landed, warnings, err := w.Target.Land(ctx, v, update(edits, changes, outcomes))
	if mayHaveLanded(err) {
		for i, r := range batch {
			r.sent = r.sent || outcomes[i].Edited
		}
	}
	switch {
	case err != nil:
		return err
	case landed == v && v.AskedAt.Before(started):
		// Nothing was pushed, so nothing has shown that the view still holds.
		return branch.ErrOutdated
	}
	for i, r := range batch {
		if r.result.Outcome = outcomes[i]; r.result.Err == nil {
			r.result.Whereabouts, r.result.BaseTip = landed.Locate(r.change.Paths(), r.result.Indexes), landed.Tip
			r.result.Warnings, warnings = append(r.result.Warnings, warnings...), nil
			// The commit has landed, and a bookmark is only a saving.
			r.result.Bookmark, _ = bookmark(ctx, landed, edit.Without(r.change.Paths(), r.change.Remove))
			// What the base branch has lost is nobody's concern any more.
			maps.DeleteFunc(r.result.Removed, func(file string, _ git.Hash) bool { return !landed.Pull.Pending[file].Delete })
		}
	}
	return nil
}

func update(edits map[string]git.Change, changes []edit.Change, outcomes []edit.Outcome) branch.Update {
	u := branch.Update{Edits: edits}
	for i, change := range changes {
		if outcomes[i].Err != nil {
			continue
		}
		if outcomes[i].Edited {
			u.Messages = append(u.Messages, change.Content.Message())
		} else {
			u.OtherMessages = append(u.OtherMessages, change.Content.Message())
		}
		u.Paths = slices.Concat(u.Paths, change.Paths(), outcomes[i].Indexes)
		for _, keys := range change.Keys {
			if keys.Rival != "" {
				u.KeysSetAgain = append(u.KeysSetAgain, keys.Path)
			}
		}
		u.NeedsBranch = u.NeedsBranch || len(change.Content.Files()) > 0
	}
	return u
}

// mayHaveLanded is false of the failures with which a server says no.
func mayHaveLanded(err error) bool {
	return err != nil && !errors.As(err, new(*git.RejectedError)) && !errors.As(err, new(*edit.Refusal)) &&
		!errors.Is(err, git.ErrDenied) && !errors.Is(err, git.ErrNotFound)
}
