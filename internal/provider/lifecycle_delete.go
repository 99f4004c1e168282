package provider

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
)

func (r *fileResource) planRemoval(ctx context.Context, prior *stored, private privateState) diag.Diagnostics {
	note := planNote{Session: r.id, Claimant: rand.Text()}
	diags := setPrivate(ctx, private, planNoteKey, note)
	if prior == nil {
		return diags
	}
	r.predecessors.plan(note.Claimant, prior)
	if prior.retains() {
		return diags
	}
	from := prior.holder()
	claim := claims.Claim{Claimant: note.Claimant, ID: from.ID, Target: from.Target}
	if !r.keepFiles {
		claim.GivesUp, claim.Drops = r.claimedPaths(from), without(r.claimedObjects(prior), nil)
		diags.Append(prior.state.warnOfRemoval()...)
	}
	diags.Append(r.enter(claim, noteLine{Plan: r.id, Target: from.Target}, from, false)...)
	if diags.HasError() || r.ledger.Writing() || r.connections == nil || prior.record.Unread {
		return diags
	}
	change, left := r.removal(prior, from, false)
	c, err := r.open(ctx, prior.target)
	var outcome edit.Outcome
	if err == nil {
		outcome, err = c.reader.Preview(ctx, change)
	}
	if err != nil {
		diags.Append(obstacle(prior.location, err)...)
	}
	return slices.Concat(diags, left, warnings(outcome.Warnings...))
}

// obstacle is what a plan says of a removal that cannot be made as Git is now.
func obstacle(location string, err error) diag.Diagnostics {
	switch diags := gitFailure("read the repository", err); {
	case isOutOfDate(diags):
		// Terraform 1.9.3 to 1.11 plan a removal before they refresh, so an error would fail every plan.
		return diag.Diagnostics{diag.NewWarningDiagnostic("Removal from "+orRoot(location)+" may be refused",
			"Git has changes there that are not in state, as the removal was planned without a refresh. Terraform 1.9.3 to 1.11 do that for a resource "+
				"that has left the configuration. An apply with -refresh-only records the changes. So does a refused apply: plan again after it.")}
	case isDestroyRun():
		// What stands in the way may be about to go too.
		return nil
	default:
		return diags
	}
}

func isOutOfDate(diags diag.Diagnostics) bool {
	return slices.ContainsFunc(diags, func(d diag.Diagnostic) bool { return d.Summary() == edit.OutOfDate })
}

func (r *fileResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer r.scrub(&resp.Diagnostics)
	r.ledger.BeginWriting()
	prior := r.load(ctx, req.State.Raw, req.Private)
	note, _ := getPrivate[planNote](ctx, req.Private, planNoteKey)
	from := prior.holder()
	from.Plan, from.Retain = note.Session, prior.retains()
	switch {
	case note.Successor != nil:
		resp.Diagnostics = r.passOn(prior, from, *note.Successor)
	case from.Retain:
	case prior.target.repository == "":
		resp.Diagnostics = leftBehind(prior)
	case note.Session == r.id && !isTestRun():
		// Only a deposed object is planned for removal by the process that removes it.
		resp.Diagnostics = r.leaveDeposed(from)
	default:
		resp.Diagnostics = r.remove(ctx, prior, from)
	}
	if !resp.Diagnostics.HasError() || prior.tainted {
		return
	}
	// The next plan may not refresh. It must show what has changed in Git, and know that the
	// removal may be there, or in the pull request.
	if isOutOfDate(resp.Diagnostics) {
		resp.Diagnostics.Append(r.refresh(ctx, prior)...)
	}
	prior.record.Unsettled = true
	resp.Diagnostics.Append(r.store(ctx, destination{&resp.State, resp.Identity, resp.Private}, prior.state, prior.record)...)
}

// passOn is the Delete of an object that is replaced. It leaves Git to the Create
// that follows, so the replacement is one commit, as an update would be.
func (r *fileResource) passOn(prior *stored, from holder, next successor) diag.Diagnostics {
	files := slices.Sorted(maps.Keys(from.Files))
	if planned := next.Replaces; prior.tainted && planned != nil && len(edit.Without(files, slices.Collect(maps.Keys(planned.Files)))) == 0 {
		from = *planned
	}
	from.Unclaimed, from.forgotten = prior.tainted, true
	r.handovers.pass(next.Target, next.First, from)
	switch {
	case from.Retain:
	case next.First == "":
		return diag.Diagnostics{diag.NewWarningDiagnostic("Replaced file left in Git",
			"The plan could not tell where the replacement would write, so these may stay in Git. "+
				"Remove by hand any that is still there and no longer wanted.\n\n"+edit.List(files))}
	case next.Target != from.Target:
		return leftBehind(prior)
	}
	return nil
}

// leaveDeposed removes nothing. The live object may have no change in this apply, and so be unknown to it.
func (r *fileResource) leaveDeposed(from holder) diag.Diagnostics {
	files := slices.DeleteFunc(slices.Collect(maps.Keys(from.Files)), func(file string) bool { return r.ledger.Wanted(from.Target, file) })
	if len(files) == 0 || r.handovers.hasSuccessor(from.ID) {
		return nil
	}
	return warnings(edit.LeftInGit("They were a deposed object's, and the object that replaced it may still write them.", files))
}

func (r *fileResource) remove(ctx context.Context, prior *stored, from holder) diag.Diagnostics {
	change, diags := r.removal(prior, from, true)
	c, err := r.open(ctx, prior.target)
	var result batch.Result
	if err == nil {
		result, err = c.writer.Write(ctx, change)
	}
	if err != nil {
		return gitFailure("write to the repository", err)
	}
	diags.Append(warnings(result.Warnings...)...)
	if len(result.Needed) > 0 {
		diags.Append(warnings(edit.LeftInGit("An index that is still in Git needs them to build.", slices.Collect(maps.Keys(result.Needed))))...)
	}
	if len(result.Removed) > 0 {
		diags.Append(r.awaitRemoval(ctx, c, result)...)
	}
	return diags
}

// removal is the change that destroys a resource.
func (r *fileResource) removal(prior *stored, from holder, writing bool) (edit.Change, diag.Diagnostics) {
	common := prior.state.common()
	change := edit.Change{Held: from.Holding, Handover: r.allowHandover}
	var diags diag.Diagnostics
	change.Remove, diags = r.removable(from, slices.Sorted(maps.Keys(from.Files)), writing)
	if common.KeepDirectory.ValueBool() {
		change.KeepDirectories = []string{prior.directory()}
	}
	if change.Content, _ = r.guard.Check(guard.Input{Message: text(common.CommitMessage), NotSecret: texts(common.NotSecret)}); !change.Content.Valid() {
		// A message that a newer guard refuses must not block a destroy.
		change.Content, _ = r.guard.Check(guard.Input{})
	}
	return change, diags
}

// removable returns those of the given-up paths that may be removed, and warns of those that
// are left. Where the ledger could not refuse a handover, only the plan's note permits a removal.
func (s *session) removable(from holder, givenUp []string, writing bool) (remove []string, diags diag.Diagnostics) {
	if writing && s.allowHandover {
		s.handovers.release(from.Target, from.seen(givenUp))
	}
	var kept, doubtful []string
	for _, file := range givenUp {
		wanted, sure := s.ledger.Wanted(from.Target, file), true
		if !wanted && writing && (s.allowHandover || from.Unclaimed) {
			wanted, sure = s.handovers.consult(from.Plan, from.Target, file)
		}
		switch {
		case wanted:
		case s.keepFiles:
			kept = append(kept, file)
		case !sure:
			doubtful = append(doubtful, file)
		default:
			remove = append(remove, file)
		}
	}
	if len(kept) > 0 {
		diags = warnings(edit.LeftInGit("`keep_files` is on.", kept))
	}
	if len(doubtful) > 0 {
		diags = warnings(edit.LeftInGit("Another resource may want them: the plan's note in .terraform did not reach this apply, "+
			"had an unknown path, or had the same path under another URL.", doubtful))
	}
	return remove, diags
}

// seen returns the blobs that the plan saw at some of the paths.
func (h holder) seen(paths []string) map[string]git.Hash {
	blobs := map[string]git.Hash{}
	for _, file := range paths {
		blobs[file] = h.Files[file].Seen
	}
	return blobs
}

// awaitRemoval keeps a resource in state while the base branch has its files, so that what
// they describe is not destroyed under them.
func (r *fileResource) awaitRemoval(ctx context.Context, c *connection, result batch.Result) diag.Diagnostics {
	files := slices.Sorted(maps.Keys(result.Removed))
	return r.awaitRemoved(c, "files", files, result.PullRequestURL, func() error { return c.pulls.AwaitRemoval(ctx, files, r.pullRequests.removal) })
}

// awaitRemoved does what `pull_request` asks of a destroy whose files or keys are still in the base branch.
func (s *session) awaitRemoved(c *connection, what string, items []string, url string, wait func() error) diag.Diagnostics {
	settings := s.pullRequests
	var cause error
	switch {
	case settings.noWait:
		return diag.Diagnostics{diag.NewWarningDiagnostic("Removal waits in a pull request", fmt.Sprintf(
			"The %s stay in %s until the pull request is merged. As `pull_request.destroy_timeout` is 0s, Terraform no longer "+
				"tracks them: if it is closed instead, remove them by hand.\n\n  %s", what, c.branch, url))}
	case settings.removal.Timeout == 0:
		cause = fmt.Errorf("%s still has the %s", c.branch, what)
	default:
		if cause = wait(); cause == nil {
			return nil
		}
	}
	return failure("Removal is not merged", fmt.Sprintf("The removal is proposed, but not merged: %s.\n\n  %s\n\n%s\n\nThe resource stays in state. "+
		"Merge the pull request, and run Terraform again. To have a destroy merge it, set `pull_request.merge_method`; "+
		"to wait for a person, set `pull_request.destroy_timeout`.", cause, url, edit.List(items)))
}
