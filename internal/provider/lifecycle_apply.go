package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
)

func (r *fileResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer r.scrub(&resp.Diagnostics)
	resp.Diagnostics = r.apply(ctx, nil, req.Config, req.Plan, destination{&resp.State, resp.Identity, resp.Private})
}

func (r *fileResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer r.scrub(&resp.Diagnostics)
	prior := r.load(ctx, req.State.Raw, req.Private)
	resp.Diagnostics = r.apply(ctx, prior, req.Config, req.Plan, destination{&resp.State, resp.Identity, resp.Private})
}

// destination is the part of a response that Terraform stores.
type destination struct {
	state    *tfsdk.State
	identity *tfsdk.ResourceIdentity
	private  privateState
}

func (r *fileResource) store(ctx context.Context, to destination, attributes model, rec record) diag.Diagnostics {
	to.state.Raw = encode(ctx, r.kind.object, attributes)
	identify(ctx, to.identity, attributes)
	return append(setPrivate(ctx, to.private, recordKey, rec), to.private.SetKey(ctx, planNoteKey, nil)...)
}

// asPlanned is the configuration that the plan saw. Terraform undoes `ignore_changes`
// in the one that it hands to a write.
func asPlanned(config tfsdk.Config, plan tfsdk.Plan) map[string]tftypes.Value {
	given, planned := attributesOf(config.Raw), attributesOf(plan.Raw)
	for name, attribute := range config.Schema.GetAttributes() {
		if (attribute.IsRequired() || attribute.IsOptional()) && planned[name].IsFullyKnown() {
			given[name] = planned[name]
		}
	}
	return given
}

func (r *fileResource) apply(ctx context.Context, prior *stored, config tfsdk.Config, plan tfsdk.Plan, to destination) diag.Diagnostics {
	r.ledger.BeginWriting()
	given := attributesOf(config.Raw)
	t, diags := r.transition(ctx, prior, asPlanned(config, plan), given)
	if !diags.HasError() && !t.want.pathsKnown() {
		diags = failure("Reserved text", "The path holds the word that the provider uses for unknown values. Choose another path.")
	}
	if diags.HasError() {
		r.endAnnouncement()
		return diags
	}

	attributes := t.attributes(r.kind.decode(ctx, attributesOf(plan.Raw)))
	rec := record{
		Owner:         r.editor.Owner,
		Blobs:         hexBlobs(t.heldBlobs()),
		Indexed:       t.want.config.common().Kustomization.ValueBool(),
		OwnRepository: !given["repository"].IsNull() || !r.isHome(t.target.repository),
		Edited:        t.keptEdits(),
		CreateOnly:    t.want.config.createOnly().ValueBool(),
	}
	rec.ID, rec.Replaces = t.identity()
	if prior != nil && t.stays() {
		rec.Superseded, rec.Loose, rec.newIndexes = prior.record.Superseded, prior.record.Loose, prior.record.newIndexes
		rec.Proposed = t.proposedOffers()
	}
	// The plan has shown the warnings so far.
	if !t.writes() {
		rec.FromBase = prior.record.FromBase
		return r.store(ctx, to, attributes, rec)
	}
	result, diags, err := t.write(ctx)
	if err != nil {
		return append(gitFailure("write to the repository", err), t.rememberFailure(ctx, to, attributes, rec, errors.Is(err, batch.ErrMayHaveLanded))...)
	}
	t.remember(result, attributes, &rec)
	r.handovers.succeed(t.target.key(), t.want.first(), t.from.ID)
	return append(append(diags, warnings(result.Warnings...)...), r.store(ctx, to, attributes, rec)...)
}

// identity gives a new object an id of its own, and the last few of those that may be left deposed.
func (t transition) identity() (id string, replaces []string) {
	if t.prior != nil {
		return t.from.ID, t.from.Replaces
	}
	if replaces = t.from.Replaces; t.from.ID != "" && !t.from.forgotten {
		replaces = append(slices.Clone(replaces[max(len(replaces)-3, 0):]), t.from.ID)
	}
	return rand.Text(), replaces
}

// remember sets what only the write can tell.
func (t transition) remember(result batch.Result, attributes model, rec *record) {
	common := attributes.common()
	common.CommitSHA, common.PullRequestURL = commitText(result.Commit), optionalText(result.PullRequestURL)
	if t.sameContent() && isSet(t.prior.state.common().CommitSHA) {
		common.CommitSHA = t.prior.state.common().CommitSHA
	}
	earlier := rec.Superseded
	rec.Superseded, rec.Loose, rec.newIndexes, rec.Bookmark = nil, nil, rec.with(result), result.Bookmark
	if rec.Proposed = nil; len(rec.Edited) > 0 {
		// The write did not look at the files that it kept.
		rec.Bookmark = batch.Bookmark{}
	}
	for file, blob := range result.Needed {
		rec.Loose = set(rec.Loose, file, looseFile{Blob: blob.String(), Root: t.from.Files[file].Root})
	}
	if result.PullRequestURL == "" {
		return
	}
	// The pull request may be closed, and state forgets a file only when the base branch lacks it.
	for file, held := range t.from.Files {
		if blobs := earlier[file]; len(blobs) > 0 && rec.Blobs[file] != "" {
			rec.Superseded = set(rec.Superseded, file, blobs)
		}
		rec.supersede(file, held.Written)
		if t.prior != nil && held.Seen == held.Written && rec.Blobs[file] != held.Written.String() {
			rec.supersede(file, withoutImages(t.prior.files[file].text))
		}
	}
	for file, blob := range result.Removed {
		rec.Loose = set(rec.Loose, file, looseFile{Blob: blob.String(), Root: t.from.Files[file].Root})
	}
	rec.Proposed = t.proposedOffers()
}

// rememberFailure keeps hold of what the server may have taken, and of the files of a replaced
// object that has left state. A create that has either is saved, and Terraform taints it.
func (t transition) rememberFailure(ctx context.Context, to destination, attributes model, rec record, mayHaveLanded bool) diag.Diagnostics {
	if !mayHaveLanded && !t.from.forgotten {
		return nil
	}
	if t.prior != nil {
		if t.stays() {
			t.prior.record.attempted(t.heldBlobs(), t.editor.Root.Dir)
		}
		return setPrivate(ctx, to.private, recordKey, t.prior.record)
	}
	wanted, files := t.want.blobs(), map[string]shown{}
	rec.Owner, rec.Blobs, rec.Unsettled, rec.CreateOnly = cmp.Or(t.from.Owner, rec.Owner), map[string]string{}, true, false
	for file, held := range t.from.Files {
		if _, wants := wanted[file]; wants && t.stays() && !t.from.Loose[file] {
			rec.Blobs[file] = held.Written.String()
		} else if t.stays() && !t.from.Retain {
			rec.Loose = set(rec.Loose, file, looseFile{Blob: held.Seen.String(), Root: held.Root})
		}
	}
	if mayHaveLanded {
		rec.attempted(t.heldBlobs(), t.editor.Root.Dir)
	}
	attributes.show(t.want.location, files)
	attributes.common().CommitSHA, attributes.common().PullRequestURL = types.StringNull(), types.StringNull()
	return t.store(ctx, to, attributes, rec)
}
