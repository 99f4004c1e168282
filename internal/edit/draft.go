package edit

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// draft is a tree with edits that are not committed yet.
type draft struct {
	tree   Tree
	parsed *parsed
	// under is the draft that this one was forked from.
	under *draft
	// edits are made through set, which notes each one's blob, and lists its path inside every directory above it.
	edits  map[string]git.Change
	blobs  map[string]git.Hash
	inside map[string][]string
	// entries has, by directory, the paths that its index gains or loses. They are spliced in once, at the end.
	entries map[string]map[string]bool
	// arrived has the files with which an object came into an index.
	arrived map[arrival][]string
	// placed has the files written so far and their directories, by folded path.
	placed map[string]place
}

func (e *Editor) newDraft(tree Tree) *draft {
	return (&draft{tree: tree, parsed: &e.parsed}).layer(nil)
}

// fork returns a draft whose edits reach this one only through keep.
func (d *draft) fork() *draft { return d.layer(d) }

func (d *draft) layer(under *draft) *draft {
	return &draft{
		tree: d.tree, parsed: d.parsed, under: under,
		edits: map[string]git.Change{}, blobs: map[string]git.Hash{}, inside: map[string][]string{},
		entries: map[string]map[string]bool{}, arrived: map[arrival][]string{}, placed: map[string]place{},
	}
}

func (d *draft) keep() {
	for file, edit := range d.edits {
		d.under.setHashed(file, edit, d.blobs[file])
	}
	for dir, entries := range d.entries {
		maps.Copy(d.under.entriesOf(dir), entries)
	}
	maps.Copy(d.under.placed, d.placed)
	for at, files := range d.arrived {
		d.under.arrived[at] = append(d.under.arrived[at], files...)
	}
}

func (d *draft) set(file string, edit git.Change) { d.setHashed(file, edit, editedBlob(edit)) }

func (d *draft) setHashed(file string, edit git.Change, blob git.Hash) {
	if _, listed := d.edits[file]; !listed {
		for _, dir := range Above(file) {
			d.inside[dir] = append(d.inside[dir], file)
		}
	}
	d.edits[file], d.blobs[file] = edit, blob
}

func (d *draft) entriesOf(dir string) map[string]bool {
	if d.entries[dir] == nil {
		d.entries[dir] = map[string]bool{}
	}
	return d.entries[dir]
}

func (d *draft) edit(file string) (git.Change, bool) {
	edit, ok := d.edits[file]
	if !ok && d.under != nil {
		return d.under.edit(file)
	}
	return edit, ok
}

// blob returns the id of the regular file at a path, or zero if there is none.
func (d *draft) blob(ctx context.Context, file string) (git.Hash, error) {
	for layer := d; layer != nil; layer = layer.under {
		if id, edited := layer.blobs[file]; edited {
			return id, nil
		}
	}
	return BlobAt(ctx, d.tree, file)
}

// texts reads, in one request, those of the files that exist.
func (d *draft) texts(ctx context.Context, files ...string) (map[string]string, error) {
	texts := make(map[string]string, len(files))
	stored := map[string]git.Hash{}
	for _, file := range files {
		if edit, ok := d.edit(file); ok && !edit.Delete && edit.Existing.IsZero() {
			texts[file] = string(edit.Content)
		} else if id, err := d.blob(ctx, file); err != nil {
			return nil, err
		} else if !id.IsZero() {
			stored[file] = id
		}
	}
	read, err := readBlobs(ctx, d.tree, stored)
	maps.Copy(texts, read)
	return texts, err
}

// below lists, sorted, everything under a directory that is not a directory itself.
func (d *draft) below(ctx context.Context, dir string) ([]string, error) {
	stored, err := d.tree.Walk(ctx, dir)
	files := slices.Collect(maps.Keys(stored))
	for layer := d; layer != nil; layer = layer.under {
		files = append(files, layer.inside[dir]...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), d.removes), err
}

// isEmpty is below for a caller that needs no list, and stops at the first file.
func (d *draft) isEmpty(ctx context.Context, dir string) (bool, error) {
	entries, err := d.tree.Dir(ctx, dir)
	if err != nil || slices.ContainsFunc(entries, func(e git.Entry) bool { return e.Mode != filemode.Dir && !d.removes(path.Join(dir, e.Name)) }) {
		return false, err
	}
	files, err := d.below(ctx, dir)
	return len(files) == 0, err
}

func (d *draft) removes(file string) bool {
	edit, _ := d.edit(file)
	return edit.Delete
}

func (d *draft) remove(file string) {
	d.set(file, git.Change{Delete: true})
}
