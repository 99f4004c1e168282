// Package edit works out what resources' changes do to a tree: whose each file is,
// what may be replaced or removed, and what keeps the kustomization indexes building.
// It only reads, and takes only text that the guard has cleared.
package edit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
)

// Editor applies the changes of one configuration. It is safe for concurrent use.
type Editor struct {
	Owner string
	Root  Root
	// IndexRoot is kustomization_root from the repository's root, if that is set.
	IndexRoot *string
	Editable  Editable

	parsed parsed
	// made has the indexes that it has made.
	made memo[string, bool]
	// keyed has the files of which a resource owns keys.
	keyed sync.Map
}

// Trees are a branch as it is, and as it will be once our pull request is merged.
// Without one, both are the same.
type Trees struct {
	Base, Proposed Tree
	// Contested has the files of which Proposed lacks something that is pending, as Base conflicts with it.
	Contested []string
}

// Apply makes the changes together. It returns the edits to trees.Proposed, and each
// change's outcome.
func (e *Editor) Apply(ctx context.Context, trees Trees, changes []Change) (map[string]git.Change, []Outcome, error) {
	d, outcomes, err := e.draft(ctx, trees, changes)
	if err == nil {
		err = d.spliceIndexes(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	edits, err := Differing(ctx, trees.Proposed, d.edits)
	return edits, outcomes, err
}

// Preview says what a change would do, for a plan. It takes an index that another resource
// writes to change in the same apply.
func (e *Editor) Preview(ctx context.Context, trees Trees, change Change) (Outcome, error) {
	if err := e.prefetch(ctx, trees, change.Paths()); err != nil {
		return Outcome{}, err
	}
	s := e.newStep(trees.Base, e.newDraft(trees.Proposed).fork(), change)
	s.preview = true
	err := s.run(ctx)
	return *s.outcome, err
}

func (e *Editor) draft(ctx context.Context, trees Trees, changes []Change) (*draft, []Outcome, error) {
	var paths []string
	put, leaving := map[string]bool{}, map[string]bool{}
	order := make([]int, len(changes))
	for i, change := range changes {
		order[i], paths = i, append(paths, change.Paths()...)
		for _, file := range change.Content.Files() {
			put[file.Path] = true
		}
		for _, file := range change.Remove {
			leaving[file] = true
		}
	}
	if err := e.prefetch(ctx, trees, paths); err != nil {
		return nil, nil, err
	}
	// The others are judged by the indexes that resources write or remove themselves.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(changes[a]), rank(changes[b])) })

	unseen, err := unseenConflicts(ctx, trees, changes)
	if err != nil {
		return nil, nil, err
	}
	d, outcomes := e.newDraft(trees.Proposed), make([]Outcome, len(changes))
	for _, i := range order {
		s := e.newStep(trees.Base, d.fork(), changes[i])
		s.batch, s.leaving, s.unseen = put, leaving, unseen
		switch err := s.run(ctx); {
		case err == nil:
			s.draft.keep()
			outcomes[i] = *s.outcome
		case errors.As(err, new(*Refusal)), errors.Is(err, git.ErrTooLarge):
			outcomes[i].Err = err
		default:
			return nil, nil, err
		}
	}
	return d, outcomes, nil
}

func rank(change Change) int {
	if slices.ContainsFunc(change.Paths(), kustomization.IsIndex) {
		return 0
	}
	return 1
}

// prefetch gets the paths' directories, and the files above them that govern them, in few requests.
func (e *Editor) prefetch(ctx context.Context, trees Trees, paths []string) error {
	if err := Load(ctx, trees.Proposed, paths); err != nil {
		return err
	}
	if trees.Base != trees.Proposed {
		if err := Load(ctx, trees.Base, paths); err != nil {
			return err
		}
	}
	blobs, err := governing(ctx, trees.Proposed, paths)
	if err == nil && len(blobs) > 0 {
		_, err = trees.Proposed.Blobs(ctx, slices.Collect(maps.Values(blobs))...)
	}
	// A file that is too large fails the changes that need it, and no others.
	if errors.Is(err, git.ErrTooLarge) {
		return nil
	}
	return err
}

func governing(ctx context.Context, tree Tree, paths []string) (map[string]git.Hash, error) {
	return blobsAt(ctx, tree, filesAbove(paths, append([]string{attributesFile}, kustomization.FileNames...)))
}

// step is one change on its way into a draft.
type step struct {
	Change
	editor *Editor
	base   Tree
	draft  *draft
	// before is the draft without this change.
	before  *draft
	preview bool

	files []guard.File
	// wanted has the change's own files. batch and leaving have what any change beside it puts and removes.
	wanted, batch, leaving map[string]bool
	// unseen has the contested files whose conflict no plan of the batch has shown.
	unseen map[string]bool
	// written has the files that differ from before, and gone the given-up paths that are no longer there.
	written []guard.File
	gone    []string
	// left has the given-up paths that are not ours to remove, with the reason.
	left map[string]string
	// named has the outcome's Indexes.
	named   map[string]bool
	outcome *Outcome
}

func (e *Editor) newStep(base Tree, d *draft, change Change) *step {
	s := &step{
		Change: change, editor: e, base: base, draft: d, before: d.under,
		files: change.Content.Files(), wanted: map[string]bool{}, left: map[string]string{}, named: map[string]bool{},
		outcome: &Outcome{Removed: map[string]git.Hash{}, Needed: map[string]git.Hash{}},
	}
	for _, file := range s.files {
		s.wanted[file.Path] = true
	}
	return s
}

func (s *step) run(ctx context.Context) error {
	if !s.Content.Valid() {
		return errors.New("the content has not passed the secret guard")
	}
	for _, part := range []func(context.Context) error{
		// Removals come first: a new file may need the place of an old directory. These fill in gone and left.
		s.remove, s.sweep, s.warnOfLeft,
		// keep narrows files and wanted, and put fills in written.
		s.keep, s.put, s.setModes, s.editKeys,
		// The indexes follow what is gone and written, and are named in the outcome.
		s.unlist, s.list, s.dropEmptyIndexes, s.keepBuilding,
		s.checkAttributes, s.keepDirectories,
	} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	s.outcome.Edited = len(s.draft.edits)+len(s.draft.entries) > 0
	return nil
}

func (s *step) caution(summary, detail string) {
	s.outcome.Cautions = append(s.outcome.Cautions, Warning{summary, detail})
}
