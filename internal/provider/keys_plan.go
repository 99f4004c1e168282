package provider

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// keysNote is planNote for a resource that owns keys.
type keysNote struct {
	Session  string `json:"session"`
	Claimant string `json:"resource"`
	// Replaced is set by the plan of a new object, for the Delete of any that it replaces.
	Replaced bool `json:"replaced,omitempty"`
	// Passing is that object as the plan knew it. A tainted object's Delete gets no record.
	Passing *passingKeys `json:"passing,omitempty"`
}

func (r *keysResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer r.scrub(&resp.Diagnostics)
	prior := r.load(ctx, req.State.Raw, req.Private)
	note, _ := getPrivate[keysNote](ctx, req.Private, planNoteKey)
	if prior != nil || note.Session != r.id {
		note = keysNote{Session: r.id, Claimant: rand.Text()}
	}
	if prior != nil {
		r.keyHandovers().plan(note.Claimant, prior)
	}
	if req.Plan.Raw.IsNull() {
		resp.Diagnostics = append(setPrivate(ctx, resp.Private, planNoteKey, note), r.planRelease(ctx, prior, note.Claimant)...)
		return
	}

	t, diags, resolveErr := r.transition(ctx, prior, r.decode(ctx, attributesOf(req.Config.Raw)))
	if !diags.HasError() {
		if note.Replaced = prior == nil; note.Replaced {
			note.Passing = t.replace(note.Claimant)
		}
		diags = append(t.plan(ctx, note.Claimant, resolveErr), setPrivate(ctx, resp.Private, planNoteKey, note)...)
	}
	if diags.HasError() && isDestroyRun() {
		return
	}
	if resp.Diagnostics = diags; !diags.HasError() {
		if t.writes() {
			r.announceWrite()
		}
		resp.Plan.Raw = r.encode(ctx, t.attributes(r.decode(ctx, attributesOf(req.Plan.Raw))))
	}
}

func (t keysTransition) plan(ctx context.Context, claimant string, resolveErr error) diag.Diagnostics {
	p, _, err := t.prepare(ctx, time.Time{})
	if !isKnown(t.config.NotSecret) {
		p.report.Findings = slices.DeleteFunc(p.report.Findings, func(f guard.Finding) bool { return f.Vouchable })
	}
	diags := t.claim(claimant, p.file.parsed)
	if !diags.HasError() && !t.ledger.Writing() {
		diags = t.judgeHandEdits()
	}
	if !t.writes() && err == nil || diags.HasError() {
		return diags
	}
	if diags.Append(refusals(p.report.Findings)...); diags.HasError() {
		return diags
	}
	switch err = errors.Join(resolveErr, err); {
	case errors.Is(err, git.ErrNotFound) && !t.stays():
		diags.AddWarning("Repository not found", t.target.repository+" does not exist, or hides from these credentials. The apply will fail unless it is there by then.")
	case err != nil:
		return gitFailure("read the repository", err)
	case t.ledger.Writing(): // the write itself is the better judge
	case p.refusal != nil && !t.awaitsFile(p):
		return gitFailure("read the repository", p.refusal)
	default:
		diags = slices.Concat(diags, warnings(p.outcome.Warnings...), t.takeovers(p), t.leftBehind())
	}
	if len(p.report.Unused) > 0 && p.file.parsed != nil && len(t.want.open) == 0 {
		diags.AddWarning("not_secret entry matches nothing",
			"The guard refuses nothing at these locations. Remove them, or spell them as its error does.\n\n"+edit.List(p.report.Unused))
	}
	return diags
}

// awaitsFile tells whether a resource that was planned before this one is about to write the file.
func (t keysTransition) awaitsFile(p preparedKeys) bool {
	return errors.Is(p.file.refusal, edit.ErrNoKeyFile) && t.ledger.Wanted(t.target.key(), t.want.file.Path)
}

// takeovers shows the old values of keys that are new to the resource, which `current` cannot.
func (t keysTransition) takeovers(p preparedKeys) (diags diag.Diagnostics) {
	var lines []string
	for _, key := range t.want.keys {
		seen := p.change.Keys[len(p.change.Keys)-1].Free[key.Location.String()]
		was := shownSight(seen)
		if isPlaceholder := slices.Contains([]string{"", "null", "[]", "{}"}, was); !isPlaceholder && !splice.Equal(seen.Value.Data, key.Value) {
			lines = append(lines, fmt.Sprintf("%s: %.200q -> %.200q", key.Location, was, shownPath(shownValue(key.Value))))
		}
	}
	if len(lines) > 0 {
		diags.AddWarning("Values will be replaced", "The resource takes over these keys of "+t.want.file.Path+". A destroy puts their old values back, "+
			"unless one is a secret or has a marker, or `on_destroy` is \"retain\".\n\n"+edit.List(lines))
	}
	return diags
}

func (t keysTransition) leftBehind() diag.Diagnostics {
	if t.from == nil || t.stays() {
		return nil
	}
	h := t.from.record.Holdings[0]
	return warnings(edit.KeysLeftInGit(h.Path, fmt.Sprintf("The repository or branch has changed from %s. Two URLs can be one repository, "+
		"so nothing is ever changed back across them.", t.from.target), edit.Spell(h.Locations(isAny))))
}

// claim enters the keys that it wants and gives up. file is nil if it could not be read.
func (t keysTransition) claim(claimant string, file *splice.File) diag.Diagnostics {
	wants := claims.KeyClaim{Claimant: claimant, Target: t.target.key(), File: t.want.file}
	if t.prior != nil {
		wants.Lineage = t.prior.record.Lineage
	}
	if wants.Vague = !t.want.fileKnown() || !isKnown(t.config.Repository, t.config.Branch); !t.want.fileKnown() {
		wants.File = edit.KeyFile{Cluster: t.cluster}
	}
	for _, key := range t.want.keys {
		if wants.Locations = append(wants.Locations, key.Location); file != nil && !t.cluster {
			wants.Locations = append(wants.Locations, file.Exact(key.Location))
		}
	}
	all := append(releaseClaims(wants, t.holdings()), wants)
	if len(t.want.open) > 0 {
		wants.Locations, wants.Vague = t.want.open, true
		all = append(all, wants)
	}
	return t.enterKeys(t.want.file.Path, all)
}

func releaseClaims(of claims.KeyClaim, holdings []edit.KeyHolding) (all []claims.KeyClaim) {
	for _, h := range holdings {
		if of.File, of.Locations, of.GivesUp = h.KeyFile, h.Locations(isLeaving), true; len(of.Locations) > 0 {
			all = append(all, of)
		}
	}
	return all
}

func (s *session) enterKeys(file string, all []claims.KeyClaim) diag.Diagnostics {
	for _, claim := range all {
		switch conflict := s.keyLedger.Add(claim); {
		case conflict == nil || isTestRun():
		case conflict.Kind == claims.Duplicate:
			return failure("Two resources claim one key", fmt.Sprintf("Another resource in this configuration also sets %s in %s, "+
				"or a key in or around it. Keep it in one of them.", conflict.Subject, shownPath(file)))
		case !s.ledger.Writing():
			return failure("Key changes hands", fmt.Sprintf("This plan gives up %q of %s in one resource, and another claims it, or has keys that are not "+
				"known yet. Terraform may take it out of Git before it puts it back.\n\nIf the resource was renamed, or its `count` index or `for_each` "+
				"key changed, add a `moved` block. Otherwise take two applies: first give the key up under `on_destroy = \"retain\"`, and then claim it, "+
				"with `overwrite = true` if it is a cluster's label or annotation.",
				conflict.Subject, shownPath(file)))
		}
	}
	return nil
}

func isRefusal(err error) bool { return errors.As(err, new(*edit.Refusal)) }
