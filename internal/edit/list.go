package edit

import (
	"context"
	"fmt"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
)

const (
	cannotUpdate = "Kustomization index cannot be updated"
	wouldBreak   = "Kustomization would break"
)

// unlist takes the entries of what is gone out of every index that has one. A
// directory is gone, to the index above it, when its own index is.
func (s *step) unlist(ctx context.Context) error {
	for _, file := range s.gone {
		if kustomization.IsIndex(file) {
			file = Parent(file)
		}
		if err := s.unlistEverywhere(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) unlistEverywhere(ctx context.Context, file string) error {
	if stays, err := s.draft.has(ctx, file); err != nil || stays {
		return err
	}
	indexes, err := s.draft.indexesAbove(ctx, file)
	for _, i := range indexes {
		switch listed := s.draft.lists(i, file); {
		case !listed && !i.uses(file):
		case s.wanted[i.path]:
			return refuse(wouldBreak, "%s still names %s, which the same resource removes. Take it out of the index too.", i.path, file)
		case listed:
			if err := s.setEntry(i, file, false); err != nil {
				return err
			}
		case !i.owned:
			return refuse(wouldBreak, "%s needs %s, which this would remove. Take it out of that file first, "+
				`or set on_destroy = "retain".`, i.path, file)
		}
	}
	return err
}

// list gives each manifest an entry in the index of its directory.
func (s *step) list(ctx context.Context) error {
	if s.Listing != ListingOn {
		return nil
	}
	held, err := s.draft.objects(ctx, pathsOf(s.files)...)
	if err != nil {
		return err
	}
	var dirs, unreadable []string
	for _, file := range s.files {
		switch {
		case held[file.Path].Manifest:
			dirs = append(dirs, Parent(file.Path))
		case s.Undecided[file.Path]:
		case held[file.Path].MayBeLive():
			unreadable = append(unreadable, file.Path)
		case len(s.files) == 1:
			s.caution("File is not listed in the index", fmt.Sprintf("`kustomization` lists only Kubernetes objects, and %s holds none.", file.Path))
		}
	}
	if err := refuseUnreadable(unreadable, "Mend them, or set `kustomization = false`."); err != nil {
		return err
	}
	// The deepest come first, so that a new index finds those of its subdirectories.
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	for _, dir := range slices.Backward(dirs) {
		if _, err := s.ensureIndex(ctx, dir); err != nil {
			return err
		}
	}
	for _, file := range s.files {
		if held[file.Path].Manifest {
			if err := s.addEntry(ctx, Parent(file.Path), file.Path); err != nil {
				return err
			}
		}
	}
	for _, dir := range dirs {
		if err := s.linkToRoot(ctx, dir); err != nil {
			return err
		}
	}
	return s.listOvertaking(ctx)
}

// addEntry has the index of dir list a path, unless it has another use for it.
func (s *step) addEntry(ctx context.Context, dir, file string) error {
	i, err := s.ensureIndex(ctx, dir)
	if err != nil {
		return err
	}
	if s.nameIndex(i) {
		if id, err := BlobAt(ctx, s.base, i.path); err != nil {
			return err
		} else if id.IsZero() && !s.wanted[i.path] {
			s.outcome.NewIndexes = append(s.outcome.NewIndexes, i.path)
		}
	}
	switch {
	case s.draft.lists(i, file) || i.broken == nil && i.uses(file):
		return nil
	case i.owned || s.wanted[i.path]:
		return refuse(cannotUpdate, "%s is itself written by Terraform, which would undo our entries. "+
			"List %s in it there, and set `kustomization = false` here.", i.path, relative(dir, file))
	}
	return s.setEntry(i, file, true)
}

func (s *step) setEntry(i *index, file string, listed bool) error {
	if err := i.editable(); err != nil {
		return refuse(cannotUpdate, "%s: %s.", i.path, err)
	}
	if err := s.permitIndex(i.path); err != nil && listed {
		return err
	}
	s.draft.entriesOf(i.dir)[file] = listed
	s.nameIndex(i)
	return nil
}

// nameIndex puts an index in the outcome, and tells whether it is new there.
func (s *step) nameIndex(i *index) bool {
	if s.named[i.path] {
		return false
	}
	s.named[i.path], s.outcome.Indexes = true, append(s.outcome.Indexes, i.path)
	return true
}

func (s *step) permitIndex(file string) error {
	if err := s.editor.Root.Permit(file); err != nil {
		return refuse(cannotUpdate, "%s.", err)
	}
	return nil
}

// underRoot tells whether kustomization_root is dir, or above it.
func (e *Editor) underRoot(dir string) bool {
	if e.IndexRoot == nil {
		return false
	}
	_, below := Within(*e.IndexRoot, dir)
	return below || dir == *e.IndexRoot
}

func (s *step) linkToRoot(ctx context.Context, dir string) error {
	if s.editor.underRoot(dir) {
		return s.link(ctx, dir, *s.editor.IndexRoot)
	}
	return nil
}

// link lists each directory in the index above it, until top builds dir.
func (s *step) link(ctx context.Context, dir, top string) error {
	for ; dir != top; dir = Parent(dir) {
		reaching, err := s.draft.reaching(ctx, dir, false)
		if err != nil || slices.ContainsFunc(reaching, func(i *index) bool { return i.dir == top }) {
			return err
		}
		if err := s.addEntry(ctx, Parent(dir), dir); err != nil {
			return err
		}
		if err := s.dropShortcuts(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

// dropShortcuts unlists what the index above dir now reaches through the index of dir too.
func (s *step) dropShortcuts(ctx context.Context, dir string) error {
	above, err := s.draft.index(ctx, Parent(dir))
	if err != nil {
		return err
	}
	for _, file := range above.nested[dir] {
		reaching, err := s.draft.reaching(ctx, file, false)
		if err == nil && slices.ContainsFunc(reaching, func(i *index) bool { return i.dir == dir }) {
			err = s.setEntry(above, file, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// listOvertaking lists those of the overtaking manifests that are still there, and still left out.
func (s *step) listOvertaking(ctx context.Context) error {
	for index, manifests := range s.Overtaking {
		missing, err := s.editor.leftOut(ctx, s.draft, Parent(index))
		missing = Without(missing, Without(missing, manifests))
		for i := 0; i < len(missing) && err == nil; i++ {
			err = s.addEntry(ctx, Parent(index), missing[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
