package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
)

// planNoteKey names a planNote in private state.
const planNoteKey = "plan"

const straysSummary = "Stray files will be removed"

// planNote is what one plan of a resource tells the next call about it. Terraform hands it
// from the first plan of a replacement to the second, and from a plan to a Delete.
type planNote struct {
	Session  string `json:"session"`
	Claimant string `json:"resource,omitempty"`
	// Successor is set by the plan of a new object.
	Successor *successor `json:"successor,omitempty"`
}

// successor is where the object that replaces another will write.
type successor struct {
	Target claims.Target `json:"target"`
	// First is its first path, or its directory if it has none. It is empty while that or Target is not known.
	First string `json:"first"`
	// Replaces is what the plan knew of a tainted object, whose Delete gets no record.
	Replaces *holder `json:"replaces,omitempty"`
}

func (r *fileResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer r.scrub(&resp.Diagnostics)
	prior := r.load(ctx, req.State.Raw, req.Private)
	if req.Plan.Raw.IsNull() {
		resp.Diagnostics = r.planRemoval(ctx, prior, resp.Private)
		return
	}

	r.announceWrite()
	config := attributesOf(req.Config.Raw)
	t, diags := r.transition(ctx, prior, config, config)
	if !diags.HasError() {
		diags.Append(t.plan(ctx, resp.Private)...)
	}
	if diags.HasError() || !t.writes() {
		r.endAnnouncement()
	}
	if diags.HasError() && isDestroyRun() {
		return
	}
	if resp.Diagnostics = diags; !diags.HasError() {
		planned := t.attributes(r.kind.decode(ctx, r.kind.withGivenElements(req.Plan, req.Config)))
		resp.Plan.Raw = encode(ctx, r.kind.object, planned)
	}
}

// plan enters the resource's claim, and tries its change on the branch as it is, to refuse
// at plan what can be seen at plan.
func (t transition) plan(ctx context.Context, private privateState) diag.Diagnostics {
	note, _ := getPrivate[planNote](ctx, private, planNoteKey)
	if t.prior != nil || note.Session != t.id {
		note = planNote{Session: t.id, Claimant: rand.Text()}
	}
	line := noteLine{Plan: t.id, Target: t.target.key()}
	was, needsNote := t.prior, false
	if t.prior != nil {
		t.predecessors.plan(note.Claimant, t.prior)
	} else {
		note.Successor = &successor{Target: t.target.key()}
		if t.target.isKnown() {
			note.Successor.First = t.want.first()
		}
		t, was, needsNote = t.replacing(note.Claimant, note.Successor, &line)
	}

	claim := t.claim(note.Claimant, was)
	diags := append(t.enter(claim, line, t.from, needsNote), setPrivate(ctx, private, planNoteKey, note)...)
	if diags.Append(t.judgeHandEdits(was)...); diags.HasError() || !t.writes() {
		return diags
	}
	diags.Append(t.want.cautions...)
	diags.Append(t.warnOfDropped(claim, was)...)
	if t.prior != nil {
		diags.Append(t.departures()...)
	}
	if t.straysUnlisted() {
		diags.AddWarning(straysSummary, "`exclusive` removes the files without an owner that the apply finds in the directory. "+
			"This plan cannot list them, as an argument or a provider setting is not known yet. To see them first, apply without `exclusive`.")
	}
	// Once an apply is under way, the write itself is the better judge.
	if t.canPreview() && !t.ledger.Writing() && !t.onlyRewrites(ctx) {
		diags.Append(t.preview(ctx, claim)...)
	}
	return diags
}

// replacing lets a new object start from the one that it is planned to replace. Under
// create_before_destroy, only the plan's note can tell the apply of that.
func (t transition) replacing(claimant string, next *successor, line *noteLine) (_ transition, was *stored, needsNote bool) {
	was, certain, anyUnplanned := t.predecessors.find(claimant, t.target.key(), t.want.paths())
	if was == nil {
		return t, nil, anyUnplanned
	}
	t.from = was.holder()
	t.from.Plan, t.from.Unclaimed = t.id, !certain
	t.from.Retain = text(was.state.common().OnDestroy) == onDestroyRetain
	if !certain {
		next.Replaces = new(t.from)
	}
	// Another resource that takes a tainted one's path must not pass for its replacement.
	if certain || len(t.claim(claimant, was).Drops) == 0 {
		line.Replaces, line.First = new(t.from), next.First
	}
	return t, was, true
}

// enter records a claim in the ledger, and in the note for the apply.
func (s *session) enter(claim claims.Claim, line noteLine, from holder, needsNote bool) diag.Diagnostics {
	var diags diag.Diagnostics
	if !isTestRun() {
		diags = conflictDiagnostics(s.ledger.Add(claim))
	}
	if s.ledger.Writing() {
		return diags
	}
	line.Wants, line.Unknown = claim.Wants, claim.Unknown
	if s.allowHandover {
		line.Releases = from.seen(claim.GivesUp)
	}
	if err := s.handovers.note.Add(line, needsNote || s.allowHandover); err != nil && s.allowHandover && len(claim.GivesUp) > 0 {
		diags.AddError("Note for the apply not saved", fmt.Sprintf("With `allow_path_handover`, a plan must leave its apply a note of the paths "+
			"that are wanted, and this one cannot: %s. Set TF_DATA_DIR to a directory that can be written, first apply what the provider's "+
			"settings come from with -target, or turn `allow_path_handover` off.", err))
	}
	return diags
}

// departures warns of what an update takes away or leaves behind.
func (t transition) departures() diag.Diagnostics {
	diags := t.want.config.warnOfChange(t.prior.state, t.defaults)
	was, now := t.prior.root(), t.editor.Root.Dir
	switch {
	case t.prior.record.CreateOnly:
	case !t.mayStay():
		diags.Append(leftBehind(t.prior)...)
	case was != now && !isUnknown(now) && !t.keepFiles && t.prior.record.MovedFrom == "" && len(t.prior.files) > 0:
		diags.AddWarning("Generated path changes", fmt.Sprintf("The files move from %q to %q. Argo CD or Flux must follow, or it prunes what "+
			"they describe. To switch it over afterwards, apply with `keep_files = true` on the provider, and remove the old files by hand.",
			cmp.Or(was, "."), cmp.Or(now, ".")))
	}
	return diags
}

func leftBehind(prior *stored) diag.Diagnostics {
	where := prior.target.String()
	if prior.target.repository == "" {
		where = "the repository of the resource that it was moved from"
	}
	return diag.Diagnostics{diag.NewWarningDiagnostic("File left in its old repository or branch", fmt.Sprintf(
		"The repository or branch has changed, so this is written to the new one and left in %s. Two URLs can be one "+
			"repository, so nothing is ever removed across them: remove it by hand if nothing needs it.\n\n%s",
		where, edit.List(slices.Sorted(maps.Keys(prior.record.Blobs)))))}
}

func (t transition) preview(ctx context.Context, claim claims.Claim) diag.Diagnostics {
	remove, diags := t.removable(t.from, t.givenUp(), false)
	change := t.change(remove)
	// Under allow_path_handover, the resource that lets go of a file without a header may not have been planned yet.
	change.Undecided, change.Take.Identical = map[string]bool{}, change.Take.Identical || t.allowHandover
	for _, file := range t.want.files {
		_, held := change.Held.Files[file.Path]
		change.Undecided[file.Path] = file.textUnknown || t.allowHandover && !held
	}
	c, err := t.open(ctx, t.target)
	var outcome edit.Outcome
	if err == nil {
		outcome, err = c.reader.Preview(ctx, change)
	}
	if err != nil {
		return t.readFailure(t.withDifferences(ctx, change, err))
	}
	diags.Append(t.warnOfReplaced(ctx, change)...)
	diags.Append(warnings(append(outcome.Cautions, outcome.Warnings...)...)...)
	if strays := append(outcome.Strays, claim.Strays...); len(strays) > 0 {
		diags.Append(conflictDiagnostics(t.ledger.Add(claims.Claim{Claimant: claim.Claimant, Target: claim.Target, Strays: outcome.Strays}))...)
		diags.AddWarning(straysSummary, "`exclusive` removes these files, which have no owner:\n\n"+edit.List(strays))
	}
	return diags
}
