package edit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/objects"
)

// Query asks what has become of a resource's files.
type Query struct {
	// Known has each path with the blob whose text the caller has. Only other blobs are fetched.
	Known map[string]git.Hash
	// Clusters has the caller's text of those that are clusters, to which others add entries.
	Clusters map[string]string
	// Listed has the files that should be in their indexes, if they are manifests.
	Listed []guard.File
	// NewIndexes were only proposed when the resource made them. Since is a tip of the base branch from before that.
	NewIndexes []string
	Since      git.Hash
	// Sweep names a directory whose stray files are wanted too.
	Sweep string
	// Leaving has paths that were given up.
	Leaving []string
}

// Found is a file in Git.
type Found struct {
	Blob git.Hash
	// Content is the whole file, header included. It is empty if Blob was known.
	Content string
}

// Reading answers a Query.
type Reading struct {
	// Files has those of the paths that exist, and any strays.
	Files map[string]Found
	// Unlisted has what an index should list, and does not.
	Unlisted []string
	// Indexes has those that list the files, and NewIndexes those of the query's that the base branch still lacks.
	Indexes, NewIndexes []string
	// LeftOut has, for each of the query's that it has now, the manifests that the index does not build.
	LeftOut map[string][]string
	// Leaving has the base branch's blob, or else the proposed one, at those of the paths that have one.
	Leaving map[string]git.Hash
}

// Read refreshes files. One whose removal is only proposed is still there.
func (e *Editor) Read(ctx context.Context, trees Trees, query Query) (r Reading, err error) {
	paths := slices.Collect(maps.Keys(query.Known))
	if err := Load(ctx, trees.Proposed, slices.Concat(paths, query.Leaving)); err != nil {
		return r, err
	}
	if r.Leaving, err = eitherBlobs(ctx, trees.Base, trees.Proposed, query.Leaving); err != nil {
		return r, err
	}
	blobs, err := eitherBlobs(ctx, trees.Proposed, trees.Base, paths)
	if err != nil {
		return r, err
	}
	changed := maps.Clone(blobs)
	maps.DeleteFunc(changed, func(file string, id git.Hash) bool { return id == query.Known[file] })
	texts, err := readBlobs(ctx, trees.Proposed, changed)
	if err != nil {
		return r, err
	}
	r.Files = make(map[string]Found, len(blobs))
	for file, id := range blobs {
		r.Files[file] = withoutEntries(file, Found{id, texts[file]}, query.Clusters[file])
	}

	d := e.newDraft(trees.Proposed)
	if query.Sweep != "" {
		strays, err := e.strays(ctx, d, query.Sweep, func(file string) bool {
			_, known := query.Known[file]
			return known || !r.Leaving[file].IsZero()
		})
		if err != nil {
			return r, err
		}
		maps.Copy(r.Files, found(strays))
	}
	return r, e.readIndexes(ctx, trees.Base, d, query, &r)
}

func eitherBlobs(ctx context.Context, first, second Tree, paths []string) (map[string]git.Hash, error) {
	blobs, err := blobsAt(ctx, first, paths)
	if err != nil || first == second {
		return blobs, err
	}
	others, err := blobsAt(ctx, second, Without(paths, slices.Collect(maps.Keys(blobs))))
	maps.Copy(blobs, others)
	return blobs, err
}

func found(texts map[string]string) map[string]Found {
	files := make(map[string]Found, len(texts))
	for file, text := range texts {
		files[file] = Found{git.BlobID([]byte(text)), text}
	}
	return files
}

func (e *Editor) readIndexes(ctx context.Context, base Tree, d *draft, query Query, r *Reading) error {
	if err := e.prefetch(ctx, Trees{Base: d.tree, Proposed: d.tree}, pathsOf(query.Listed)); err != nil {
		return err
	}
	for _, file := range query.Listed {
		if _, exists := r.Files[file.Path]; !exists {
			continue
		}
		dir := Parent(file.Path)
		i, err := d.index(ctx, dir)
		if err != nil {
			return err
		}
		listed := i != nil && (d.lists(i, file.Path) || i.broken == nil && i.uses(file.Path))
		if listed && e.underRoot(dir) && dir != *e.IndexRoot {
			reaching, err := d.reaching(ctx, dir, false)
			if err != nil {
				return err
			}
			listed = slices.ContainsFunc(reaching, func(i *index) bool { return i.dir == *e.IndexRoot })
		}
		if !listed && objects.Find(file.Path, file.Text).Manifest {
			r.Unlisted = append(r.Unlisted, file.Path)
		}
	}
	r.Indexes = filesAbove(pathsOf(query.Listed), kustomization.FileNames)

	r.LeftOut = map[string][]string{}
	for _, file := range query.NewIndexes {
		missing, missingErr := memoise(&e.parsed.of(d.tree).leftOut, Parent(file), func() ([]string, error) { return e.leftOut(ctx, d, Parent(file)) })
		id, err := BlobAt(ctx, base, file)
		if err = cmp.Or(missingErr, err); err != nil {
			return err
		}
		if !id.IsZero() {
			r.LeftOut[file] = missing
			continue
		}
		// What our own pull request leaves out of it, a resource has said to leave out.
		if missing, err = PresentIn(ctx, base, missing); err != nil {
			return err
		}
		r.Unlisted, r.NewIndexes = append(r.Unlisted, missing...), append(r.NewIndexes, file)
	}
	slices.Sort(r.Unlisted)
	r.Unlisted = slices.Compact(r.Unlisted)
	return nil
}

// IsGoverned tells whether an index or a .gitattributes lies beside or above any of the paths.
func IsGoverned(ctx context.Context, tree Tree, paths []string) (bool, error) {
	blobs, err := governing(ctx, tree, paths)
	return len(blobs) > 0 || err != nil, err
}

// Directory returns every file below dir but the indexes and placeholders.
func (e *Editor) Directory(ctx context.Context, tree Tree, dir string) (map[string]Found, error) {
	d := e.newDraft(tree)
	paths, err := d.below(ctx, dir)
	if err != nil {
		return nil, err
	}
	if len(paths) > MaxFiles {
		return nil, refuse("Too many files", "%q holds more than the 10,000 files that one resource may have. Import its subdirectories.", dir)
	}
	texts, err := d.texts(ctx, slices.DeleteFunc(paths, IsShared)...)
	return found(texts), err
}

// PresentIn returns those of the files and directories that a tree has.
func PresentIn(ctx context.Context, tree Tree, paths []string) (present []string, err error) {
	for _, file := range paths {
		if _, found, err := tree.Entry(ctx, file); err != nil {
			return nil, err
		} else if found {
			present = append(present, file)
		}
	}
	return present, nil
}
