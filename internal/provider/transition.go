package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// transition takes a resource from what state has to what is desired. Plan and
// apply both work from it, so they cannot disagree.
type transition struct {
	*fileResource
	// prior is nil for a new resource.
	prior *stored
	// from is what prior holds, or the object that the new one replaces.
	from   holder
	want   desired
	target target
	// unresolved is why the default branch could not be learnt.
	unresolved error
	// listing tells an unset `kustomization` from false, which only the configuration does.
	listing edit.Listing
}

// transition renders a configuration and has the guard clear it: at plan as far as it is known,
// and again before every write. given is the configuration without the schema's defaults.
func (r *fileResource) transition(ctx context.Context, prior *stored, config, given map[string]tftypes.Value) (transition, diag.Diagnostics) {
	want, diags := r.build(r.kind.decode(ctx, config))
	if diags.HasError() {
		return transition{}, diags
	}
	t := transition{fileResource: r, prior: prior, want: *want, listing: listingOf(want.config, given)}
	t.target, t.unresolved = r.resolve(ctx, want.config.common().targetModel)
	t.from = r.origin(prior, t.target, want)
	tree := t.inspector(ctx)
	t.want = t.keepingOffers()
	t.want = t.fitted(ctx, tree)
	if t.want, diags = t.judged(ctx, tree); diags.HasError() {
		// A failure to read must not hide a secret from the user.
		return t, diags
	}
	t.want = t.keepingHandEdits()
	return t, append(diags, t.readFailure(cmp.Or(t.unresolved, tree.err))...)
}

// origin is what a resource holds to begin with. A new one has what the object that it replaces has passed on.
func (r *fileResource) origin(prior *stored, to target, want *desired) holder {
	if prior != nil {
		return prior.holder()
	}
	return r.handovers.inherited(to.key(), append(want.paths(), want.first()))
}

func listingOf(config model, given map[string]tftypes.Value) edit.Listing {
	switch {
	case config.common().Kustomization.ValueBool():
		return edit.ListingOn
	case !given["kustomization"].IsNull():
		return edit.ListingOff
	}
	return edit.ListingUnset
}

// readFailure tolerates a repository that is missing where the resource has nothing
// yet: the same apply may create it.
func (t transition) readFailure(err error) diag.Diagnostics {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, git.ErrNotFound) && t.from.Target.Repository != t.target.key().Repository:
		return diag.Diagnostics{diag.NewWarningDiagnostic("Repository not found", fmt.Sprintf(
			"%s does not exist, or hides from these credentials. The apply will fail unless it is there by then.", t.target.repository))}
	}
	return gitFailure("read the repository", err)
}

// stays tells whether the files are known to be in the target already.
func (t transition) stays() bool {
	switch {
	case !t.target.isKnown():
		return false
	case t.prior != nil && t.prior.target.repository == "":
		return movedWithin(t.prior, t.target)
	}
	return t.from.Target == t.target.key()
}

// mayStay is true too while the target is not known.
func (t transition) mayStay() bool { return t.stays() || !t.target.isKnown() }

// sameContent tells whether Git already holds exactly the desired files.
func (t transition) sameContent() bool {
	if t.prior == nil || !t.stays() || !t.want.pathsKnown() || t.prior.location != t.want.location || t.want.mayKeep || !t.sameMode() {
		return false
	}
	unwanted := len(t.prior.files)
	for _, file := range t.want.files {
		found, exists := t.prior.files[file.Path]
		if _, kept := t.want.kept[file.Path]; !kept && (!exists || found.blob != file.blob) {
			return false
		}
		if exists {
			unwanted--
		}
	}
	// Files that pass to people lose their header.
	return unwanted == 0 && (!t.want.config.createOnly().ValueBool() || len(t.prior.files) == 0)
}

// heldBlobs are the blobs that the record will have as ours.
func (t transition) heldBlobs() map[string]git.Hash {
	if t.want.config.createOnly().ValueBool() {
		return nil
	}
	blobs := t.want.blobs()
	for file := range t.want.kept {
		blobs[file] = t.from.Files[file].Written
	}
	return blobs
}

// sweeps tells whether strays must be looked for now, as no refresh has listed them.
func (t transition) sweeps() bool {
	return t.want.config.exclusive().ValueBool() && !t.keepFiles &&
		(t.prior == nil || !t.stays() || t.prior.location != t.want.location || !t.prior.state.exclusive().ValueBool())
}

// listedStrays are those that the last refresh put before the user, and that are not wanted now.
func (t transition) listedStrays() map[string]git.Hash {
	if t.prior == nil || !t.want.config.exclusive().ValueBool() || t.keepFiles || t.sweeps() || !t.want.pathsKnown() {
		return nil
	}
	strays := t.prior.strays()
	for _, file := range t.want.files {
		delete(strays, file.Path)
	}
	return strays
}

// straysUnlisted tells whether the apply may remove strays that the plan cannot list.
func (t transition) straysUnlisted() bool {
	found := t.prior != nil && t.want.config.exclusive().ValueBool() && len(t.prior.strays()) > 0
	return (t.sweeps() || found) && !t.canPreview() || !isKnown(t.want.config.exclusive())
}

func (t transition) canPreview() bool {
	return t.connections != nil && t.target.isKnown() && t.want.pathsKnown()
}

// mustWrite tells whether the apply has work in Git although no argument may show it.
func (t transition) mustWrite() bool {
	config := t.want.config
	return !t.sameContent() || t.prior.record.Unsettled || t.sweeps() || !isKnown(config.common().Kustomization, config.exclusive())
}

// writes tells whether the apply has anything to do in Git.
func (t transition) writes() bool {
	if t.mustWrite() {
		return true
	}
	// A hand edit that was copied into template_dir changes no attribute, but is ours now.
	if !t.prior.record.Imported && !maps.Equal(t.prior.record.Blobs, hexBlobs(t.heldBlobs())) {
		return true
	}
	config, prior := t.want.config.common(), t.prior.state.common()
	return t.listing == edit.ListingOn && !t.prior.record.Indexed ||
		len(t.want.files) == 0 && config.KeepDirectory.ValueBool() != prior.KeepDirectory.ValueBool() || len(t.want.files) == 0 && !isKnown(config.KeepDirectory)
}

// givenUp lists, sorted, the paths that the resource holds in the target and will not have.
func (t transition) givenUp() []string {
	if !t.mayStay() || t.from.Retain {
		return nil
	}
	return edit.Without(slices.Sorted(maps.Keys(t.from.Files)), t.want.paths())
}
