package provider

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
)

// release is the change that destroys a resource, with its holdings.
func (r *keysResource) release(prior *storedKeys) (edit.Change, []edit.KeyHolding) {
	var change edit.Change
	change.Content, _ = r.message(prior.state.common())
	holdings := prior.record.givenUp(r.retains(prior.state.common()), func(edit.KeyFile, string) bool { return false })
	holdings = slices.DeleteFunc(holdings, func(h edit.KeyHolding) bool { return len(h.Keys) == 0 })
	for _, h := range holdings {
		change.Keys = append(change.Keys, edit.KeyEdit{KeyHolding: h})
	}
	return change, holdings
}

func (s *session) retains(m *keysCommonModel) bool {
	return text(m.OnDestroy) == onDestroyRetain || s.keepFiles
}

// unremembered warns of the keys that are given up and keep our value, though nobody asked for that.
func (s *session) unremembered(m *keysCommonModel, edits []edit.KeyEdit) (diags diag.Diagnostics) {
	for _, e := range edits {
		left := slices.DeleteFunc(edit.Spell(e.Locations(isLeaving)), func(at string) bool {
			_, remembered := e.Undo.Keys[at]
			return remembered || !e.Keys[at].Seen.Exists
		})
		if len(left) > 0 && !s.retains(m) {
			diags.Append(warnings(edit.KeysLeftInGit(e.Path, "What was there before was a secret or a state's, or was not seen, so the values stay.", left))...)
		}
	}
	return diags
}

func (r *keysResource) planRelease(ctx context.Context, prior *storedKeys, claimant string) diag.Diagnostics {
	if prior == nil {
		return nil
	}
	change, holdings := r.release(prior)
	claim := claims.KeyClaim{Claimant: claimant, Lineage: prior.record.Lineage, Target: prior.target.key()}
	diags := r.enterKeys(prior.record.Holdings[0].Path, releaseClaims(claim, holdings))
	if diags.HasError() || r.ledger.Writing() || r.connections == nil {
		return diags
	}
	c, err := r.openKeys(ctx, prior.target, holdings)
	var outcome edit.Outcome
	if err == nil {
		outcome, err = c.reader.Preview(ctx, change)
	}
	if isRefusal(err) {
		diags.Append(obstacle(prior.record.Holdings[0].Path, err)...)
	}
	return slices.Concat(diags, warnings(outcome.Warnings...), r.unremembered(prior.state.common(), change.Keys))
}

func (r *keysResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer r.scrub(&resp.Diagnostics)
	r.ledger.BeginWriting()
	prior := r.load(ctx, req.State.Raw, req.Private)
	switch note, _ := getPrivate[keysNote](ctx, req.Private, planNoteKey); {
	case note.Passing != nil:
		// The Create that follows makes the replacement one commit, as an update would be.
		r.keyHandovers().pass(*note.Passing)
		if h := note.Passing.Record.Holdings[0]; note.Passing.Unsure && !r.keyHandovers().succeeded(note.Passing.Record.Lineage) {
			resp.Diagnostics = warnings(edit.KeysLeftInGit(h.Path,
				"The plan could not tell which keys the replacement wants. If it wants none of these, they stay.", edit.Spell(h.Locations(isAny))))
		}
	case note.Replaced, note.Session == r.id && !isTestRun():
		// Only a deposed object is planned for removal by the process that removes it.
		if h := prior.record.Holdings[0]; !r.keyHandovers().succeeded(prior.record.Lineage) {
			resp.Diagnostics = warnings(edit.KeysLeftInGit(h.Path, "The object that replaces this one may still want them.", edit.Spell(h.Locations(isAny))))
		}
	default:
		resp.Diagnostics = r.remove(ctx, prior)
	}
	if !resp.Diagnostics.HasError() {
		return
	}
	// The next plan may not refresh. It must show what has changed in Git, and know that the
	// release may be there, or in the pull request.
	if isOutOfDate(resp.Diagnostics) {
		resp.Diagnostics.Append(r.read(ctx, prior)...)
		// A conflict counts as seen only once every resource has been refreshed.
		for i := range prior.record.Holdings {
			prior.record.Holdings[i].Rival = ""
		}
	}
	prior.record.Unsettled, prior.record.Proposed = true, true
	resp.Diagnostics.Append(r.store(ctx, &resp.State, resp.Private, prior.state, prior.record)...)
}

func (r *keysResource) remove(ctx context.Context, prior *storedKeys) diag.Diagnostics {
	change, holdings := r.release(prior)
	if len(holdings) == 0 {
		return nil
	}
	c, err := r.openKeys(ctx, prior.target, holdings)
	var result batch.Result
	if err == nil {
		result, err = c.writer.Write(ctx, change)
	}
	var waiting []string
	if err == nil && result.PullRequestURL != "" && !r.retains(prior.state.common()) {
		waiting, err = r.unreleased(ctx, c, holdings)
	}
	if err != nil {
		return gitFailure("write to the repository", err)
	}
	diags := append(warnings(result.Warnings...), r.unremembered(prior.state.common(), change.Keys)...)
	if len(waiting) == 0 {
		return diags
	}
	return append(diags, r.awaitRemoved(c, "keys", waiting, result.PullRequestURL, func() error {
		return c.pulls.AwaitRelease(ctx, holdings, r.pullRequests.removal)
	})...)
}

// unreleased lists the keys of the files in which the base branch still has some.
func (s *session) unreleased(ctx context.Context, c *connection, holdings []edit.KeyHolding) (keys []string, err error) {
	err = c.reader.Inspect(ctx, time.Time{}, func(ctx context.Context, v *branch.View) error {
		keys = nil
		for _, h := range holdings {
			if released, err := s.editor.Released(ctx, v.Base, h); err != nil {
				return err
			} else if !released {
				for _, at := range edit.Spell(h.Locations(isLeaving)) {
					keys = append(keys, h.Path+": "+at)
				}
			}
		}
		return nil
	})
	return keys, err
}
