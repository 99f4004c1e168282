package provider

import (
	"maps"
	"path"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// transition takes a resource from what state has to what is desired. Plan and
// apply both work from it, so they cannot disagree.
type transition struct {
	*fileResource
	// prior is nil for a new resource.
	prior *stored
	// from is what prior holds, or the object that the new one replaces.
	from   holder
	want   *desired
	target target
	// listing tells an unset `kustomization` from false, which only the configuration does.
	listing edit.Listing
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

// change asks for the desired files, and for the removal of some that are given up.
func (t transition) change(remove []string) edit.Change {
	config, key := t.want.config.common(), t.target.key()
	change := edit.Change{
		Content:  t.want.content,
		Header:   unlessFalse(config.Header),
		Mode:     t.want.mode(),
		Held:     edit.Holding{Owner: t.from.Owner, Files: map[string]edit.Held{}},
		Known:    map[string][]git.Hash{},
		Take:     edit.Take{Owned: t.adopt || t.allowHandover, Identical: t.adopt, Any: config.Overwrite.ValueBool() || !isKnown(config.Overwrite)},
		Rivals:   t.from.Rivals,
		Handover: t.allowHandover,
		Remove:   remove,
		Strays:   t.listedStrays(),
		Listing:  t.listing,
	}
	change.CreateOnly = t.want.config.createOnly().ValueBool() || !isKnown(t.want.config.createOnly())
	for file := range t.want.kept {
		change.Keep = set(change.Keep, file, true)
	}
	wanted := t.want.blobs()
	// If no refresh has seen the files, `overwrite` is the way past an edit.
	unseen := change.Take.Any && t.prior != nil && t.prior.record.Unread
	for file, held := range t.from.Files {
		if _, wants := wanted[file]; wants && (!t.stays() || t.from.Loose[file] || unseen) {
			change.Known[file] = []git.Hash{held.Written, held.Seen}
		} else if t.stays() {
			change.Held.Files[file] = t.configured(file, held, wanted)
		}
	}
	for file := range wanted {
		if blob := t.handovers.releasedAt(key, file); !blob.IsZero() {
			change.Known[file] = append(change.Known[file], blob)
		}
	}
	if t.prior != nil {
		for file, blob := range t.prior.strays() {
			// The plan has shown what it holds, and `exclusive` would have removed it.
			change.Known[file] = append(change.Known[file], blob)
		}
	}
	if t.stays() {
		change.Complete = t.from.NewIndexes
	}
	if t.sweeps() {
		change.Sweep = t.want.location
	}
	if config.KeepDirectory.ValueBool() && t.kind.hasManyFiles() {
		change.KeepDirectories = []string{t.want.location}
	}
	if config.KeepDirectory.ValueBool() && t.prior != nil && t.stays() {
		change.KeepDirectories = append(change.KeepDirectories, t.prior.directory())
	}
	return change
}

// configured counts an imported file as written if the configuration has it under a new directory.
func (t transition) configured(file string, held edit.Held, wanted map[string]git.Hash) edit.Held {
	if t.prior != nil && t.prior.record.Imported {
		if _, listed := wanted[path.Join(t.want.location, nameWithin(t.prior.location, file))]; listed {
			held.Written = held.Seen
		}
	}
	return held
}

// attributes completes the framework's plan with all that is known before a write.
func (t transition) attributes(planned model) model {
	common := planned.common()
	common.Repository, common.Branch = textValue(t.target.repository), textValue(t.target.branch)
	common.Owner = t.owner()
	if !t.kind.hasManyFiles() && !isSet(*t.want.config.pathArgument()) {
		*planned.pathArgument() = textValue(t.want.argument)
	}
	var files map[string]shown
	if !t.want.incomplete && !t.want.mayKeep {
		files = make(map[string]shown, len(t.want.files))
		for _, file := range t.want.files {
			text := render.Unknown
			if !file.textUnknown {
				text = displayText(file.Text)
			}
			files[file.Path] = shown{text, file.blob}
		}
		for file, kept := range t.want.kept {
			if files[file] = kept; kept.blob.IsZero() {
				delete(files, file)
			}
		}
	}
	planned.show(t.want.location, files)

	if !t.writes() {
		common.CommitSHA, common.PullRequestURL = t.prior.state.common().CommitSHA, t.prior.state.common().PullRequestURL
		return planned
	}
	common.CommitSHA, common.PullRequestURL = textValue(render.Unknown), textValue(render.Unknown)
	// The apply may find nothing to write, and then keeps an earlier pull request's URL.
	if t.direct && (t.prior == nil || !isSet(t.prior.state.common().PullRequestURL)) {
		common.PullRequestURL = optionalText("")
	}
	// With nothing else to show for it, an unknown commit_sha is what makes the update.
	if !t.mustWrite() && t.want.config.common().Kustomization.ValueBool() != t.prior.state.common().Kustomization.ValueBool() {
		common.CommitSHA = t.prior.state.common().CommitSHA
	}
	return planned
}
