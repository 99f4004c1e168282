package edit

import (
	"context"
	"slices"
)

// Rivals has the base branch's blob of each file in which it contests our pull request. It is a stored format.
type Rivals map[string]string

// Rivals returns the conflicts that a plan shows.
func (t Trees) Rivals(ctx context.Context) (Rivals, error) {
	blobs, err := blobsAt(ctx, t.Base, t.Contested)
	rivals := Rivals{}
	for file, blob := range blobs {
		rivals[file] = blob.String()
	}
	return rivals, err
}

// unseenConflicts returns the contested files whose conflict no change's plan has shown.
func unseenConflicts(ctx context.Context, trees Trees, changes []Change) (map[string]bool, error) {
	rivals, err := trees.Rivals(ctx)
	unseen := map[string]bool{}
	for file, blob := range rivals {
		unseen[file] = !slices.ContainsFunc(changes, func(c Change) bool { return c.Rivals[file] == blob })
	}
	return unseen, err
}

// checkConflicts guards the files that resources share. A write to a contested one drops all that
// is pending in it, and only a plan that saw the conflict has every resource write its part again.
func (s *step) checkConflicts(context.Context) error {
	shared := slices.Clone(s.outcome.Indexes)
	for _, e := range s.Keys {
		shared = append(shared, e.Path)
	}
	for _, file := range s.files {
		if SharesEntries(file.Text) {
			shared = append(shared, file.Path)
		}
	}
	for _, file := range shared {
		if s.unseen[file] {
			return refuse("Plan is out of date", "%s on the base branch conflicts with our pull request, and this write would drop the keys "+
				"that are pending there. Plan and apply again, with refresh. If this comes back, close the pull request first.", file)
		}
	}
	return nil
}
