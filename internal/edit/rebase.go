package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// Branches are the three trees of a merge: Head left Base at Fork.
type Branches struct{ Fork, Head, Base Tree }

// Rebased is what a pull request proposes, carried over to the base branch as it is now.
type Rebased struct {
	// Pending is what a merge should change in the base branch.
	Pending map[string]git.Change
	// Conflicts has the paths at which Head must be made anew to give that.
	Conflicts map[string]bool
	// Contested has those of the conflicts in which one side's text must give way.
	// Only a write of their own resource, whose plan has shown both, decides them.
	Contested []string
	// Carried has, for those of them that resources share, the base branch's text with all of ours that
	// does not conflict. Overruled has those that lack one of our keys then.
	Carried   map[string]git.Change
	Overruled map[string]bool
	// Unattended says that a conflict is over a removal or an index, which no resource in state may know of.
	Unattended bool
}

// Rebase merges the files that Head has changed into Base. decided has Base's blob at each
// conflict that a write has decided for Head.
func (e *Editor) Rebase(ctx context.Context, b Branches, files []string, decided map[string]git.Hash) (Rebased, error) {
	r := Rebased{Pending: map[string]git.Change{}, Conflicts: map[string]bool{}, Carried: map[string]git.Change{}, Overruled: map[string]bool{}}
	if err := Load(ctx, b.Base, files); err != nil {
		return r, err
	}
	var undecided, shared []string
	for _, file := range files {
		was, wasErr := LeafAt(ctx, b.Fork, file)
		proposed, proposedErr := LeafAt(ctx, b.Head, file)
		now, err := LeafAt(ctx, b.Base, file)
		if err = cmp.Or(wasErr, proposedErr, err); err != nil {
			return r, err
		}
		if now == proposed {
			continue
		}
		r.Pending[file] = git.Change{Delete: proposed.ID.IsZero(), Existing: proposed.ID, Mode: proposed.Mode}
		if now != was {
			r.Conflicts[file] = true
			if rival, ok := decided[file]; !ok || rival != now.ID {
				undecided = append(undecided, file)
			}
		}
		if kustomization.IsIndex(file) && !proposed.ID.IsZero() {
			shared = append(shared, file)
		}
	}

	v, err := readVersions(ctx, b, slices.Concat(undecided, shared))
	if err != nil {
		return r, err
	}
	// The other indexes are resources' own files.
	shared = slices.DeleteFunc(shared, func(file string) bool {
		return render.HeaderOwner(v.now[file])+render.HeaderOwner(v.proposed[file]) != ""
	})
	undecided, shared = e.rebaseKeys(&r, v, undecided, shared)
	spared := map[string]bool{}
	for _, file := range Without(undecided, shared) {
		owner, removed := render.HeaderOwner(v.now[file]), r.Pending[file].Delete
		if owner != e.Owner && (removed || owner != "") {
			delete(r.Pending, file)
			spared[file] = true
		}
		if removed && spared[file] {
			r.Unattended = true
		} else {
			r.Contested = append(r.Contested, file)
		}
	}
	// The files are settled. The indexes are rewritten in a draft that has them all.
	merged := e.newDraft(b.Base)
	for file, edit := range r.Pending {
		merged.set(file, edit)
	}
	// An index comes after those below it, which it may list.
	slices.SortFunc(shared, func(a, b string) int { return len(Parent(b)) - len(Parent(a)) })
	for _, file := range shared {
		proposed := r.Pending[file]
		if err := e.rebaseIndex(ctx, b, &r, merged, v, file, spared); err != nil {
			return r, err
		}
		if r.Overruled[file] {
			r.Contested, r.Carried[file] = append(r.Contested, file), merged.edits[file]
			merged.set(file, proposed)
		}
	}
	r.Pending, err = Differing(ctx, b.Base, merged.edits)
	return r, err
}

// versions are some files' texts in the three trees.
type versions struct{ was, proposed, now map[string]string }

func readVersions(ctx context.Context, b Branches, files []string) (v versions, err error) {
	var wasErr, proposedErr error
	v.was, wasErr = Texts(ctx, b.Fork, files...)
	v.proposed, proposedErr = Texts(ctx, b.Head, files...)
	v.now, err = Texts(ctx, b.Base, files...)
	return v, cmp.Or(wasErr, proposedErr, err)
}

// rebaseIndex carries only our entries over, and keeps them true to the files. Git sees
// no conflict if base gains a manifest that a new index lacks, or loses one that it has.
func (e *Editor) rebaseIndex(ctx context.Context, b Branches, r *Rebased, merged *draft, v versions, file string, spared map[string]bool) error {
	dir, head := Parent(file), e.newDraft(b.Head)
	added, removed := entryChanges(v.was[file], v.proposed[file])
	_, existed := v.was[file]
	text, exists := v.now[file]
	if existed && !exists {
		merged.remove(file)
		r.Unattended = r.Unattended || len(added) == 0
		if len(added) > 0 {
			r.Contested = append(r.Contested, file)
		}
		return nil
	}
	if !exists || !r.Conflicts[file] {
		text = v.proposed[file]
	}

	// A resource's own index, if it has no header, may name what its author chose.
	isNew := !exists && text == kustomization.New(added)
	var add, remove []string
	for n, name := range slices.Concat(added, removed) {
		was, wasErr := head.has(ctx, join(dir, name))
		there, err := merged.has(ctx, join(dir, name))
		if err = cmp.Or(wasErr, err); err != nil {
			return err
		}
		if lost := (was || isNew) && !there; n < len(added) && !lost || spared[join(dir, name)] {
			add = append(add, name)
		} else {
			remove = append(remove, name)
		}
	}
	if isNew {
		missing, err := e.leftOut(ctx, merged, dir)
		if err != nil {
			return err
		}
		for _, gained := range missing {
			_, isOurs := merged.edits[gained]
			if _, inBase, err := b.Base.Entry(ctx, gained); err != nil {
				return err
			} else if inBase && !isOurs {
				add = append(add, relative(dir, gained))
			}
		}
	}
	rebased, err := kustomization.Splice(text, add, remove)
	switch {
	case err != nil && r.Conflicts[file]:
		return fmt.Errorf("%s cannot be merged with what the pull request proposes: %w", file, err)
	case err == nil && (r.Conflicts[file] || rebased != text):
		merged.set(file, put(rebased))
		r.Conflicts[file], r.Unattended = true, r.Unattended || len(added) == 0
	}
	return nil
}

// Missing returns those of the files whose change from Fork to Head has not reached Base.
// Of a file that we share, only our entries and keys need have.
func (e *Editor) Missing(ctx context.Context, b Branches, files []string) ([]string, error) {
	if err := Load(ctx, b.Base, files); err != nil {
		return nil, err
	}
	var missing []string
	for _, file := range files {
		proposed, proposedErr := BlobAt(ctx, b.Head, file)
		now, err := BlobAt(ctx, b.Base, file)
		if err = cmp.Or(proposedErr, err); err != nil {
			return nil, err
		}
		arrived := now == proposed
		if !arrived && !proposed.IsZero() {
			v, err := readVersions(ctx, b, []string{file})
			if err != nil {
				return nil, err
			}
			if arrived = e.Blended(file, v.was[file], v.proposed[file], v.now[file]); !arrived && kustomization.IsIndex(file) && hasOurKeys(v, file) {
				if arrived, err = hasOurEntries(ctx, b.Base, v, file); err != nil {
					return nil, err
				}
			}
		}
		if !arrived {
			missing = append(missing, file)
		}
	}
	return missing, nil
}

// hasOurEntries asks only that the entries agree with the files, which others may have changed since.
func hasOurEntries(ctx context.Context, base Tree, v versions, file string) (bool, error) {
	added, removed := entryChanges(v.was[file], v.proposed[file])
	now, _ := kustomization.Parse(v.now[file])
	for n, name := range slices.Concat(added, removed) {
		_, there, err := base.Entry(ctx, join(Parent(file), name))
		if wanted := n < len(added); err != nil || wanted == there && there != now.Resources[name] {
			return false, err
		}
	}
	return render.HeaderOwner(v.proposed[file]) == "", nil
}
