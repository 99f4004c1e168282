package edit

import (
	"context"
	"maps"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/objects"
)

// arrival is an object that comes into the index of dir.
type arrival struct {
	dir string
	id  objects.ID
}

// checkDuplicates finds an object that the change brings into an index that has it already.
func (s *step) checkDuplicates(ctx context.Context, was, now map[string]objects.File) error {
	arrivals, err := s.arrivals(ctx, was, now)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(arrivals)) {
		tops, err := s.draft.reaching(ctx, file, true)
		if err != nil {
			return err
		}
		for _, id := range arrivals[file] {
			for _, top := range tops {
				other, err := s.draft.holder(ctx, top, id, file)
				if err != nil {
					return err
				}
				// In a handover, the other resource lets go within the same apply.
				if other != "" && !s.Handover {
					return refuse(wouldBreak, "%s would hold %s twice, which kustomize refuses: %s has it, and so has %s. "+
						"If the object is moving between resources, add a `moved` block. Otherwise remove one of the two.", top.path, id, other, file)
				}
				at := arrival{top.dir, id}
				s.draft.arrived[at] = append(s.draft.arrived[at], file)
			}
		}
	}
	return nil
}

// arrivals returns, by file, the objects that are new to it or to an index.
func (s *step) arrivals(ctx context.Context, was, now map[string]objects.File) (map[string][]objects.ID, error) {
	arrivals := map[string][]objects.ID{}
	for file, held := range now {
		old := map[objects.ID]bool{}
		for _, id := range was[file].IDs {
			old[id] = true
		}
		arrivals[file] = slices.DeleteFunc(slices.Clone(held.IDs), func(id objects.ID) bool { return old[id] || !id.Known() })
	}
	var listed []string
	for _, entries := range s.draft.entries {
		for file, added := range entries {
			if added {
				listed = append(listed, file)
			}
		}
	}
	for file, edit := range s.draft.edits {
		if kustomization.IsIndex(file) && !edit.Delete {
			texts, err := s.before.texts(ctx, file)
			if err != nil {
				return nil, err
			}
			added, _ := entryChanges(texts[file], string(edit.Content))
			for _, name := range added {
				listed = append(listed, join(Parent(file), name))
			}
		}
	}
	held, err := s.draft.built(ctx, listed)
	for file, found := range held {
		arrivals[file] = slices.DeleteFunc(slices.Clone(found.IDs), func(id objects.ID) bool { return !id.Known() })
	}
	return arrivals, err
}

// built returns what the entries' files hold, and follows directories whose index renames nothing.
func (d *draft) built(ctx context.Context, entries []string) (map[string]objects.File, error) {
	var files []string
	for seen := map[string]bool{}; len(entries) > 0; {
		dirs := slices.DeleteFunc(slices.Clone(entries), objects.MayHold)
		files, entries = append(files, entries...), nil
		if err := d.tree.Load(ctx, dirs...); err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			i, err := d.index(ctx, dir)
			if err != nil {
				return nil, err
			}
			if i != nil && i.Plain && !seen[dir] {
				seen[dir], entries = true, append(entries, i.below()...)
			}
		}
	}
	if err := Load(ctx, d.tree, files); err != nil {
		return nil, err
	}
	return d.objects(ctx, files...)
}

// below lists the entries within the index's directory, from the repository's root.
func (i *index) below() []string {
	var entries []string
	for name := range i.Resources {
		if _, err := CleanFile(name); err == nil {
			entries = append(entries, join(i.dir, name))
		}
	}
	return entries
}

// holder returns another file through which an index builds an object, if there is one.
func (d *draft) holder(ctx context.Context, top *index, id objects.ID, file string) (string, error) {
	stored, err := memoise(&d.parsed.of(d.tree).built, top.dir, func() (map[objects.ID][]string, error) {
		unedited, holders := d.layer(nil), map[objects.ID][]string{}
		i, err := unedited.index(ctx, top.dir)
		if err != nil || i == nil {
			return holders, err
		}
		held, err := unedited.built(ctx, i.below())
		for file, found := range held {
			for _, id := range found.IDs {
				holders[id] = append(holders[id], file)
			}
		}
		return holders, err
	})
	if err != nil {
		return "", err
	}
	at := arrival{top.dir, id}
	if slices.Contains(d.arrived[at], file) {
		return file, nil
	}
	candidates := slices.Clone(stored[id])
	for layer := d; layer != nil; layer = layer.under {
		candidates = append(candidates, layer.arrived[at]...)
	}
	held, err := d.objects(ctx, candidates...)
	for _, other := range slices.Sorted(maps.Keys(held)) {
		reaching, err := d.reaching(ctx, other, true)
		if err != nil || other != file && slices.Contains(held[other].IDs, id) && slices.ContainsFunc(reaching, top.isSame) {
			return other, err
		}
	}
	return "", err
}
