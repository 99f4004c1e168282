package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/objects"
)

// keepBuilding sees that what was built stays built: entries follow their objects, or the change is refused.
// It blames the change only for what was sound before it.
func (s *step) keepBuilding(ctx context.Context) error {
	indexed := false
	for _, file := range filesAbove(slices.Concat(pathsOf(s.files), s.gone), kustomization.FileNames) {
		now, err := s.draft.blob(ctx, file)
		if err != nil {
			return err
		}
		indexed = indexed || !now.IsZero() || s.draft.removes(file)
	}
	if !indexed {
		return nil
	}
	was, err := s.before.objects(ctx, slices.Concat(pathsOf(s.written), s.gone)...)
	if err != nil {
		return err
	}
	now, err := s.draft.objects(ctx, pathsOf(s.written)...)
	if err != nil {
		return err
	}
	for _, check := range []func(ctx context.Context, was, now map[string]objects.File) error{
		s.followMoves, s.checkFiles, s.checkOwnIndexes, s.checkDuplicates,
	} {
		if err := check(ctx, was, now); err != nil {
			return err
		}
	}
	return nil
}

// checkFiles finds a manifest that its index would leave out, and a listed file that is none.
func (s *step) checkFiles(ctx context.Context, was, now map[string]objects.File) error {
	var unlisted, unreadable []string
	for _, file := range pathsOf(s.written) {
		held, typed := now[file]
		before, existed := was[file]
		indexes, err := s.draft.indexesAbove(ctx, file)
		if err != nil {
			return err
		}
		if !typed || len(indexes) == 0 {
			continue
		}
		nearest := indexes[0]
		listed := slices.ContainsFunc(indexes, func(i *index) bool { return s.draft.lists(i, file) })
		switch {
		case listed && !held.Manifest && !held.Blank && !s.Undecided[file] && (!existed || before.Manifest || before.Blank):
			unreadable = append(unreadable, file)
		case listed || len(held.IDs) == 0 || before.MayBeLive() || s.Listing != ListingUnset:
		case nearest.dir == Parent(file) && !nearest.owned && !s.wanted[nearest.path] && !slices.ContainsFunc(indexes, func(i *index) bool { return i.uses(file) }):
			// Had it come before an index that this apply has made, that would list it.
			if _, made := s.editor.made.get(nearest.path); !made || !held.Manifest {
				unlisted = append(unlisted, fmt.Sprintf("%s (beside %s)", file, nearest.path))
			} else if err := s.setEntry(nearest, file, true); err != nil {
				return err
			}
		}
	}
	if len(unreadable) > 0 {
		return refuse(wouldBreak, "An index lists these files, and kustomize could not read their new text as Kubernetes objects:\n\n%s\n\n"+
			"Give every document apiVersion, kind and metadata.name, or move the file to another path.", List(unreadable))
	}
	if len(unlisted) > 0 {
		return refuse(wouldBreak, "The index beside these manifests does not mention them, so they would never be built:\n\n%s\n\n"+
			"Set `kustomization = true` to have them listed, or `false` if something else reads them.", List(unlisted))
	}
	return s.warnOfUnlinkedIndexes(ctx)
}

// warnOfUnlinkedIndexes cannot refuse: a controller may point at the new index itself.
func (s *step) warnOfUnlinkedIndexes(ctx context.Context) error {
	for _, file := range s.outcome.Indexes {
		was, wasErr := s.before.blob(ctx, file)
		above, aboveErr := s.draft.indexesAbove(ctx, Parent(file))
		reaching, err := s.draft.reaching(ctx, Parent(file), false)
		if err = cmp.Or(wasErr, aboveErr, err); err != nil {
			return err
		}
		if was.IsZero() && len(above) > 0 && len(reaching) == 0 && !s.editor.underRoot(Parent(file)) {
			s.caution("New index is not listed above", fmt.Sprintf("%s does not list %s. If Argo CD or Flux reads only that index, "+
				"it will not see the files there. Set `kustomization_root` on the provider, or add the directory by hand.", above[0].path, Parent(file)))
		}
	}
	return nil
}

// checkOwnIndexes covers an index that the resource itself writes. A new one can leave out
// the manifests that are there, and a restored one name a file that has since been removed.
func (s *step) checkOwnIndexes(ctx context.Context, _, _ map[string]objects.File) error {
	for _, file := range s.written {
		if !kustomization.IsIndex(file.Path) || s.Undecided[file.Path] || s.Listing == ListingOff {
			continue
		}
		dir := Parent(file.Path)
		was, err := s.before.index(ctx, dir)
		var dropped, dangling []string
		switch {
		case err != nil:
		case was == nil:
			dropped, err = s.editor.leftOut(ctx, s.draft, dir)
			dropped = slices.DeleteFunc(dropped, func(file string) bool {
				return Parent(file) != dir || s.wanted[file] || s.batch[file] || !objects.MayHold(file)
			})
		case !s.preview && s.Held.Files[file.Path].Written == git.BlobID(Bytes(file, s.Header, s.editor.Owner)):
			added, _ := entryChanges(was.text, file.Text)
			dangling, err = s.missing(ctx, dir, added)
		}
		switch {
		case err != nil:
			return err
		case len(dropped) > 0:
			return refuse(wouldBreak, "%s would be new, and leaves these out, so they would be pruned:\n\n%s\n\n"+
				"List them, or set `kustomization = false` if something else reads them.", file.Path, List(dropped))
		case len(dangling) > 0:
			return refuse(wouldBreak, "%s names these, and Git no longer has them:\n\n%s\n\n"+
				"Take them out of its text. If this apply restores them too, apply again.", file.Path, List(dangling))
		}
	}
	return nil
}

// missing returns those of an index's local entries that neither the tree nor the batch has.
func (s *step) missing(ctx context.Context, dir string, names []string) ([]string, error) {
	var missing []string
	for _, name := range names {
		if _, err := CleanFile(name); err != nil || strings.Contains(name, ":") {
			continue
		}
		if exists, err := s.draft.has(ctx, join(dir, name)); err != nil {
			return nil, err
		} else if !exists && !s.batch[join(dir, name)] {
			missing = append(missing, join(dir, name))
		}
	}
	return missing, nil
}
