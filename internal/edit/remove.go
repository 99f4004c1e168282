package edit

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// placeholder keeps a directory in Git. Argo CD, Flux and kustomize all ignore it.
const placeholder = ".gitkeep"

// LeftInGit is the warning for files that were given up and not removed.
func LeftInGit(reason string, files []string) Warning {
	return Warning{"File left in Git", reason + " Terraform no longer tracks these. Remove by hand any that nothing needs.\n\n" +
		List(slices.Sorted(slices.Values(files)))}
}

// remove takes out what the resource gives up, if it is as the plan saw it and still ours.
func (s *step) remove(ctx context.Context) error {
	var stale, edited []string
	needed, err := s.stillNeeded(ctx)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(slices.Values(s.Remove)) {
		have, inBase, err := s.blobs(ctx, file)
		held := s.Held.Files[file]
		if err == nil {
			have, err = s.draft.ownBlob(ctx, file, have, held.SeenText)
		}
		switch {
		case err != nil:
			return err
		case s.wanted[file] || s.batch[file]:
		case have.IsZero():
			s.gone, s.outcome.Removed[file] = append(s.gone, file), inBase
		case s.editor.Root.At(held.Root).Permit(file) != nil:
			s.left[file] = "outside allowed_paths"
		case needed[file] && have == held.Seen:
			s.outcome.Needed[file] = have
		case have == held.Written && have == held.Seen:
			s.outcome.Removed[file] = inBase
			s.drop(file)
		default:
			if edited = append(edited, file); have != held.Seen {
				stale = append(stale, file)
			}
		}
	}
	texts, err := s.draft.texts(ctx, edited...)
	if err != nil {
		return err
	}
	// Another state's file stays, whatever the plan saw.
	stale = slices.DeleteFunc(stale, func(file string) bool { return s.isTheirs(render.HeaderOwner(texts[file])) })
	if err := s.refuseStale(ctx, stale); err != nil {
		return err
	}
	for _, file := range edited {
		switch owner := render.HeaderOwner(texts[file]); {
		case s.isOurs(owner):
			if _, s.outcome.Removed[file], err = s.blobs(ctx, file); err != nil {
				return err
			}
			s.drop(file)
		case owner == "":
			s.left[file] = "has no owner, and is not what we wrote"
		default:
			s.left[file] = fmt.Sprintf("now owned by %q", owner)
		}
	}
	return nil
}

// warnOfLeft names the given-up files that stay. It follows the sweep, which may take some after all.
func (s *step) warnOfLeft(context.Context) error {
	var left []string
	for file, reason := range s.left {
		if !s.draft.removes(file) {
			left = append(left, fmt.Sprintf("%s (%s)", file, reason))
		}
	}
	if len(left) > 0 {
		s.outcome.Warnings = append(s.outcome.Warnings, LeftInGit("They are not ours to remove.", left))
	}
	return nil
}

// stillNeeded finds the given-up files that must outlast another resource's change, which
// Terraform may make later in this apply: an index that still builds manifests for the one
// above it, and what a resource's index uses as a patch or an input.
func (s *step) stillNeeded(ctx context.Context) (map[string]bool, error) {
	needed := map[string]bool{}
	if s.preview {
		return needed, nil
	}
	for _, file := range s.Remove {
		if !kustomization.IsIndex(file) {
			continue
		}
		above, err := s.draft.reaching(ctx, Parent(file), false)
		var c contents
		if err == nil && len(above) > 0 {
			c, err = s.draft.contents(ctx, Parent(file))
		}
		if err != nil {
			return nil, err
		}
		needed[file] = slices.ContainsFunc(c.entries, func(entry string) bool {
			return !s.leaving[entry] && !s.leaving[path.Join(entry, kustomization.FileNames[0])]
		})
	}
	for _, file := range s.Remove {
		indexes, err := s.draft.indexesAbove(ctx, file)
		if err != nil {
			return nil, err
		}
		needed[file] = needed[file] || slices.ContainsFunc(indexes, func(i *index) bool {
			return i.owned && i.uses(file) && !s.wanted[i.path] && (!s.leaving[i.path] || needed[i.path])
		})
	}
	return needed, nil
}

func (s *step) drop(file string) {
	s.draft.remove(file)
	s.gone = append(s.gone, file)
}

// sweep removes the strays that the plan listed, and those that Sweep finds now.
func (s *step) sweep(ctx context.Context) error {
	claimed := func(file string) bool { return s.wanted[file] || s.batch[file] || s.Spare[file] }
	var stale []string
	for _, file := range slices.Sorted(maps.Keys(s.Strays)) {
		switch have, err := s.draft.blob(ctx, file); {
		case err != nil:
			return err
		case have.IsZero() || claimed(file) || s.editor.Root.Permit(file) != nil:
		case have != s.Strays[file]:
			stale = append(stale, file)
		default:
			s.drop(file)
		}
	}
	if err := s.refuseStale(ctx, stale); err != nil || s.Sweep == "" {
		return err
	}
	strays, err := s.editor.strays(ctx, s.draft, s.Sweep, claimed)
	s.outcome.Strays = slices.Sorted(maps.Keys(strays))
	for _, file := range s.outcome.Strays {
		s.drop(file)
	}
	return err
}

// strays returns the text of the files under dir that nobody owns. It leaves out those
// that an index needs for more than an entry beside them, such as patches.
func (e *Editor) strays(ctx context.Context, d *draft, dir string, claimed func(string) bool) (map[string]string, error) {
	files, err := d.below(ctx, dir)
	if err != nil {
		return nil, err
	}
	texts, err := d.texts(ctx, slices.DeleteFunc(files, func(file string) bool {
		return claimed(file) || IsShared(file) || e.Root.Permit(file) != nil
	})...)
	if err != nil {
		return nil, err
	}
	for file, text := range texts {
		indexes, err := d.indexesAbove(ctx, file)
		if err != nil {
			return nil, err
		}
		needs := func(i *index) bool { return i.uses(file) || i.dir != Parent(file) && d.lists(i, file) }
		if render.HeaderOwner(text) != "" || slices.ContainsFunc(indexes, needs) {
			delete(texts, file)
		}
	}
	return texts, nil
}

// IsShared tells whether a file belongs to its directory, not to any resource.
func IsShared(file string) bool {
	return kustomization.IsIndex(file) || path.Base(file) == placeholder
}

// IsOwnerless tells whether a file, once written, is a stray to another resource's sweep.
func IsOwnerless(file guard.File, header bool, owner string) bool {
	return !IsShared(file.Path) && render.HeaderOwner(string(Bytes(file, header, owner))) == ""
}

func (s *step) keepDirectories(ctx context.Context) error {
	for _, dir := range s.KeepDirectories {
		empty, err := s.draft.isEmpty(ctx, dir)
		if err == nil && empty && dir != "" {
			err = s.draft.write(ctx, path.Join(dir, placeholder), []byte{})
		}
		if err != nil {
			return err
		}
	}
	return s.warnOfEmptyDirectories(ctx)
}

// warnOfEmptyDirectories tells of the directories that lose their last manifest, and so leave Git.
func (s *step) warnOfEmptyDirectories(ctx context.Context) error {
	held, err := s.before.objects(ctx, s.gone...)
	if err != nil {
		return err
	}
	checked := map[string]bool{"": true}
	var emptied []string
	for _, file := range s.gone {
		if dir := Parent(file); !checked[dir] && held[file].MayBeLive() {
			checked[dir] = true
			if empty, err := s.draft.isEmpty(ctx, dir); err != nil {
				return err
			} else if empty {
				emptied = append(emptied, dir)
			}
		}
	}
	if len(emptied) > 0 {
		s.outcome.Warnings = append(s.outcome.Warnings, Warning{"Directory leaves Git", "These directories lose their last file. If Argo CD or Flux " +
			"points at one, it reports a missing path and prunes nothing. Apply `keep_directory = true` first to leave a .gitkeep there.\n\n" + List(emptied)})
	}
	return nil
}
