package edit

import (
	"context"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// place is a name that a written file needs: its own, or one of its directories.
type place struct {
	path  string
	isDir bool
}

// write puts a file, unless something in the tree is in its way.
func (d *draft) write(ctx context.Context, file string, content []byte) error {
	for end := range len(file) + 1 {
		if end == len(file) || file[end] == '/' {
			if err := d.place(ctx, file, place{path: file[:end], isDir: end < len(file)}); err != nil {
				return err
			}
		}
	}
	d.set(file, git.Change{Content: content})
	return nil
}

// place makes room for file itself, or for one of its directories.
func (d *draft) place(ctx context.Context, file string, want place) error {
	key := Fold(want.path)
	for layer := d; layer != nil; layer = layer.under {
		switch have, ok := layer.placed[key]; {
		case !ok:
		case have == want:
			return nil
		case have.isDir:
			return obstruction(file, want, have.path, filemode.Dir)
		default:
			return obstruction(file, want, have.path, filemode.Regular)
		}
	}

	dir, name := Parent(want.path), path.Base(want.path)
	entries, err := d.alike(ctx, dir, name)
	if err != nil {
		return err
	}
	fits := func(entry git.Entry) bool {
		return entry.Name == name && (want.isDir && entry.Mode == filemode.Dir || !want.isDir && isRegular(entry.Mode))
	}
	if !slices.ContainsFunc(entries, fits) {
		for _, entry := range entries {
			other := path.Join(dir, entry.Name)
			stays, err := d.stays(ctx, other, entry.Mode)
			if err != nil {
				return err
			}
			if stays {
				return obstruction(file, want, other, entry.Mode)
			}
		}
	}
	d.placed[key] = want
	return nil
}

// alike returns the stored entries of dir whose name is name in any case.
func (d *draft) alike(ctx context.Context, dir, name string) ([]git.Entry, error) {
	folded, err := memoise(&d.parsed.of(d.tree).folded, dir, func() (map[string][]git.Entry, error) {
		entries, err := d.tree.Dir(ctx, dir)
		folded := make(map[string][]git.Entry, len(entries))
		for _, entry := range entries {
			folded[Fold(entry.Name)] = append(folded[Fold(entry.Name)], entry)
		}
		return folded, err
	})
	return folded[Fold(name)], err
}

// stays tells whether a stored entry outlives the edits.
func (d *draft) stays(ctx context.Context, stored string, mode filemode.FileMode) (bool, error) {
	if mode == filemode.Dir {
		empty, err := d.isEmpty(ctx, stored)
		return !empty, err
	}
	return !d.removes(stored), nil
}

func obstruction(file string, want place, other string, mode filemode.FileMode) error {
	cause := "is a file, where a directory is needed"
	switch {
	case other != want.path:
		cause = "differs from it only in case, which breaks checkouts on macOS and Windows"
	case mode == filemode.Symlink:
		cause = "is a symlink"
	case mode == filemode.Submodule:
		cause = "is a submodule"
	case mode == filemode.Dir:
		cause = "is a directory"
	}
	return refuse("Path is in the way", "%q cannot be written: %q %s. Choose another path, or remove that one first.", file, other, cause)
}
