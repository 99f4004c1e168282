package provider

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

func (r *keysResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer r.scrub(&resp.Diagnostics)
	resp.Diagnostics = r.apply(ctx, nil, req.Config, req.Plan, destination{state: &resp.State, private: resp.Private})
}

func (r *keysResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer r.scrub(&resp.Diagnostics)
	prior := r.load(ctx, req.State.Raw, req.Private)
	resp.Diagnostics = r.apply(ctx, prior, req.Config, req.Plan, destination{state: &resp.State, private: resp.Private})
}

func (r *keysResource) apply(ctx context.Context, prior *storedKeys, config tfsdk.Config, plan tfsdk.Plan, to destination) diag.Diagnostics {
	r.ledger.BeginWriting()
	t, diags, err := r.transition(ctx, prior, r.decode(ctx, asPlanned(config, plan)))
	if diags.HasError() {
		r.endAnnouncement()
		return diags
	}
	if prior == nil {
		t.from = r.keyHandovers().inherited(t.target, t.want)
	}
	attributes := t.attributes(r.decode(ctx, attributesOf(plan.Raw)))
	ownRepository := !attributesOf(config.Raw)["repository"].IsNull() || !r.isHome(t.target.repository)
	if !t.writes() {
		prior.record.OwnRepository, prior.record.Imported = ownRepository, false
		return r.store(ctx, to.state, to.private, attributes, prior.record)
	}

	p, result, diags, err := t.write(ctx, err)
	if diags.HasError() || err != nil {
		if err != nil {
			diags = gitFailure("write to the repository", err)
		}
		return append(diags, t.rememberFailure(ctx, to, attributes, p, ownRepository, errors.Is(err, batch.ErrMayHaveLanded))...)
	}
	landed := result.PullRequestURL == ""
	rec := t.recordOf(p, landed)
	rec.OwnRepository = ownRepository
	// A pull request may be closed, and state forgets a key only when the base branch lacks it.
	rec.forget(func(_ edit.KeyHolding, key edit.HeldKey) bool { return key.Leaving && landed })
	common := attributes.common()
	common.CommitSHA, common.PullRequestURL = commitText(result.Commit), optionalText(result.PullRequestURL)
	return slices.Concat(diags, warnings(result.Warnings...), r.store(ctx, to.state, to.private, attributes, rec))
}

// write looks at the newest tip, to learn what it replaces. The change then refuses to replace anything else.
func (t keysTransition) write(ctx context.Context, resolveErr error) (p preparedKeys, result batch.Result, diags diag.Diagnostics, err error) {
	var c *connection
	if err = resolveErr; err == nil {
		p, c, err = t.prepare(ctx, time.Now())
	}
	t.endAnnouncement()
	if c == nil {
		err = cmp.Or(err, errUnknownSettings)
	}
	if diags = refusals(p.report.Findings); diags.HasError() {
		return p, result, diags, nil
	}
	if err = cmp.Or(err, p.refusal); err == nil {
		p.outcome.Replaced = t.keyHandovers().shareParents(t.target, t.want, p.outcome.Replaced)
		result, err = c.writer.Write(ctx, p.change)
	}
	return p, result, t.unremembered(t.config, p.change.Keys), err
}

// recordOf is what the resource holds once the change is made.
func (t keysTransition) recordOf(p preparedKeys, landed bool) keysRecord {
	last := len(p.change.Keys) - 1
	first := p.change.Keys[last]
	h := first.KeyHolding
	h.Owner, h.Marked, h.Keys = t.editor.Owner, unlessFalse(t.config.Marker), map[string]edit.HeldKey{}
	maps.Copy(h.Keys, first.Keys)
	h.Undo, h.Rival = h.Undo.Then(splice.Undo{}), ""
	var taken []splice.Location
	for _, key := range t.setting() {
		at := key.Location.String()
		if _, free := first.Free[at]; free || t.takesAnew(p.file, key.Location, h.Keys[at]) {
			taken = append(taken, key.Location)
			delete(h.Undo.Keys, at)
		}
		h.Keys[at] = wrote(h.Keys[at], key.Value, landed)
	}
	h.Undo = h.Undo.Then(t.withoutSecrets(p.file, taken, p.outcome.Replaced))
	rec := keysRecord{Holdings: []edit.KeyHolding{h}, Proposed: !landed}
	for _, e := range p.change.Keys[:last] {
		rec.Holdings = append(rec.Holdings, e.KeyHolding)
	}
	if t.from != nil {
		rec.Lineage = t.from.record.Lineage
	}
	return rec
}

// withoutSecrets is what state may remember of the keys that were taken.
func (s *session) withoutSecrets(f keyFile, taken []splice.Location, replaced splice.Undo) splice.Undo {
	undo := replaced.Only(taken)
	undo.Parents = maps.Clone(replaced.Parents)
	var values []splice.Key
	for _, location := range taken {
		if original := undo.Keys[location.String()]; !original.Absent {
			values = append(values, splice.Key{Location: location, Value: original.Value.Data})
		}
	}
	for _, key := range s.guard.SecretKeys(f.input(values, nil)) {
		delete(undo.Keys, key.Location.String())
	}
	// The text of a value also has its comments. Without it, the value is written anew.
	for _, originals := range []map[string]splice.Original{undo.Keys, undo.Parents} {
		for at, original := range originals {
			if text := original.Head + original.Body; strings.Contains(text, "#") && len(s.guard.CheckText("comment", text)) > 0 {
				originals[at] = splice.Original{Value: original.Value}
			}
		}
	}
	return undo
}

// rememberFailure keeps hold of what the server may have taken, and of the keys of a replaced
// object that has left state. A create that has either is saved, and Terraform taints it.
func (t keysTransition) rememberFailure(ctx context.Context, to destination, attributes keysModel, p preparedKeys, ownRepository, mayHaveLanded bool) diag.Diagnostics {
	var rec keysRecord
	switch {
	case mayHaveLanded && (t.prior == nil || t.stays()):
		rec = t.recordOf(p, false)
	case t.prior == nil && t.stays():
		rec = t.from.record
	default:
		return nil
	}
	if rec.Unsettled, rec.OwnRepository = true, ownRepository; t.prior != nil {
		return setPrivate(ctx, to.private, recordKey, rec)
	}
	common := attributes.common()
	common.Current, common.CommitSHA, common.PullRequestURL = types.MapNull(types.StringType), types.StringNull(), types.StringNull()
	return t.store(ctx, to.state, to.private, attributes, rec)
}
