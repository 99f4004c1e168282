package edit

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// index is a directory's kustomization file, as it was parsed.
type index struct {
	kustomization.Index
	dir, path, text string
	// owned says that a resource writes it. The others are people's, or shared.
	owned bool
	// broken is why it does not parse.
	broken error
	// editable says why its entries cannot be changed.
	editable func() error
	// nested has, by subdirectory, the entries that lie within it.
	nested map[string][]string
}

func join(dir, name string) string { return strings.TrimPrefix(path.Join("/", dir, name), "/") }

func parseIndex(file, text string) *index {
	i := &index{dir: Parent(file), path: file, text: text, owned: render.HeaderOwner(text) != ""}
	i.Index, i.broken = kustomization.Parse(text)
	i.nested = map[string][]string{}
	for name := range i.Resources {
		if !strings.Contains(name, "/") {
			continue
		}
		file := join(i.dir, name)
		rest, below := Within(i.dir, file)
		if first, _, deeper := strings.Cut(rest, "/"); below && deeper {
			i.nested[join(i.dir, first)] = append(i.nested[join(i.dir, first)], file)
		}
	}
	i.editable = sync.OnceValue(func() error {
		_, err := kustomization.Splice(text, []string{render.Unknown + ".yaml"}, slices.Collect(maps.Keys(i.Resources)))
		return err
	})
	return i
}

// uses tells whether the index needs a path as other than a resource. One that does not parse may.
func (i *index) uses(file string) bool {
	name := relative(i.dir, file)
	return i.Inputs[name] || i.broken != nil && strings.Contains(i.text, name)
}

// index returns a directory's index, or nil.
func (d *draft) index(ctx context.Context, dir string) (*index, error) {
	for _, name := range kustomization.FileNames {
		file := path.Join(dir, name)
		id, err := d.blob(ctx, file)
		if err != nil {
			return nil, err
		}
		if !id.IsZero() {
			return memoise(&d.parsed.indexes, fileBlob{file, id}, func() (*index, error) {
				texts, err := d.texts(ctx, file)
				return parseIndex(file, texts[file]), err
			})
		}
	}
	return nil, nil
}

// indexesAbove returns the indexes of the directories that hold a path, nearest first.
func (d *draft) indexesAbove(ctx context.Context, file string) ([]*index, error) {
	var indexes []*index
	for _, dir := range Above(file) {
		if i, err := d.index(ctx, dir); err != nil {
			return nil, err
		} else if i != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// lists tells whether an index has an entry for a path below it.
func (d *draft) lists(i *index, file string) bool {
	for layer := d; layer != nil; layer = layer.under {
		if listed, changed := layer.entries[i.dir][file]; changed {
			return listed
		}
	}
	return i.Resources[relative(i.dir, file)]
}

func (d *draft) listsNothing(i *index) bool {
	for layer := d; layer != nil; layer = layer.under {
		for file := range layer.entries[i.dir] {
			if d.lists(i, file) {
				return false
			}
		}
	}
	for name := range i.Resources {
		if d.lists(i, join(i.dir, name)) {
			return false
		}
	}
	return i.Plain
}

// reaching returns the indexes above a path that build it: by an entry of their own, or
// through a directory's index. With plain, only those on whose way nothing renames its objects.
func (d *draft) reaching(ctx context.Context, file string, plain bool) ([]*index, error) {
	indexes, err := d.indexesAbove(ctx, file)
	var reaching []*index
	for _, i := range indexes {
		through := func(lower *index) bool { return (lower.Plain || !plain) && d.lists(i, lower.dir) }
		if d.lists(i, file) || slices.ContainsFunc(reaching, through) {
			reaching = append(reaching, i)
		}
	}
	return reaching, err
}

// has tells whether an entry for this path would build: it is a file, or a directory with an index.
func (d *draft) has(ctx context.Context, file string) (bool, error) {
	if id, err := d.blob(ctx, file); err != nil || !id.IsZero() {
		return err == nil, err
	}
	i, err := d.index(ctx, file)
	return i != nil, err
}

// spliceIndexes turns the changed entries into edits.
func (d *draft) spliceIndexes(ctx context.Context) error {
	for dir, entries := range d.entries {
		var added, removed []string
		for file, listed := range entries {
			if listed {
				added = append(added, relative(dir, file))
			} else {
				removed = append(removed, relative(dir, file))
			}
		}
		i, err := d.index(ctx, dir)
		if err != nil {
			return err
		}
		if i == nil {
			continue
		}
		text, err := kustomization.Splice(i.text, added, removed)
		if err != nil {
			return fmt.Errorf("%s: %w", i.path, err)
		}
		if err := d.write(ctx, i.path, []byte(text)); err != nil {
			return err
		}
	}
	clear(d.entries)
	return nil
}

// entryChanges compares two texts of an index. One that does not parse has no entries.
func entryChanges(was, now string) (added, removed []string) {
	before, _ := kustomization.Entries(was)
	after, _ := kustomization.Entries(now)
	return Without(after, before), Without(before, after)
}

// Without returns all but some.
func Without(all, some []string) []string {
	some = slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		_, found := slices.BinarySearch(some, name)
		return found
	})
}

func (i *index) isSame(other *index) bool { return other.dir == i.dir }
