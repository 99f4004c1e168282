package batch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// Reader lets many resources share one look at a target. It is safe for concurrent use.
type Reader struct {
	Target  Target
	Editor  *edit.Editor
	Timeout *branch.Timeout

	outage outage
	// rebuilder says that a resource has been chosen to mend a conflict that is nobody's.
	rebuilder atomic.Bool
	// arrivals lets resources share the search for each arrival.
	arrivals sync.Map
}

// Inspect runs read on the branch as it was at since, or later, within the timeout. A read
// that fails because the tip has moved is repeated: some servers give out only their tips.
func (r *Reader) Inspect(ctx context.Context, since time.Time, read func(context.Context, *branch.View) error) error {
	ctx, cancel := r.Timeout.Bound(ctx)
	defer cancel()
	return r.outage.unlessDown(ctx, func() error {
		current, err := r.Target.Look(ctx, since)
		for err == nil {
			if err = read(ctx, current); !errors.As(err, new(*git.TransientError)) {
				break
			}
			if newer, lookErr := r.Target.Look(ctx, time.Now()); lookErr == nil && newer.MovedFrom(current) {
				current, err = newer, nil
			}
		}
		return r.Timeout.Explain(ctx, err)
	})
}

// Preview says what a change would do, or why it would be refused.
func (r *Reader) Preview(ctx context.Context, change edit.Change) (outcome edit.Outcome, err error) {
	err = r.Inspect(ctx, time.Time{}, func(ctx context.Context, v *branch.View) (err error) {
		if !removesFromNothing(v, change) {
			outcome, err = r.Editor.Preview(ctx, v.Trees(), change)
		}
		return err
	})
	return outcome, err
}

// removesFromNothing is true if the branch is gone: that has none of our files, and is not made for it.
func removesFromNothing(v *branch.View, change edit.Change) bool {
	return v.Tip.IsZero() && len(change.Remove) > 0 && len(change.Content.Files()) == 0
}

// Reading is a resource's files as the branch has them, together with our open pull request.
type Reading struct {
	edit.Reading
	branch.Whereabouts
	Bookmark Bookmark
	// Overtaking has, by index, the manifests that reached the base branch while it was only proposed.
	Overtaking map[string][]string
	// Removing has those of the paths that are leaving which the pull request removes.
	Removing map[string]bool
	// Unsettled says that the files must be written again, even if they are as they should
	// be: the branch is yet to be made, an index lacks one, or the pull request conflicts on it or removes it.
	Unsettled bool
}

// Read refreshes a resource's files.
func (r *Reader) Read(ctx context.Context, query edit.Query) (reading Reading, err error) {
	err = r.Inspect(ctx, time.Time{}, func(ctx context.Context, v *branch.View) (err error) {
		reading = Reading{}
		if reading.Reading, err = r.Editor.Read(ctx, v.Trees(), query); err != nil {
			return err
		}
		if reading.Overtaking, err = r.overtaking(ctx, v, reading.LeftOut, query.Since); err != nil {
			return err
		}
		for index, manifests := range reading.Overtaking {
			reading.NewIndexes, reading.Unlisted = append(reading.NewIndexes, index), append(reading.Unlisted, manifests...)
		}
		pull, files := v.Pull, slices.Collect(maps.Keys(query.Known))
		reading.Whereabouts = v.Locate(slices.Concat(files, query.Leaving), reading.Indexes)
		reading.Removing = map[string]bool{}
		for _, file := range query.Leaving {
			reading.Removing[file] = pull.Pending[file].Delete
		}
		noBranch := v.Tip.IsZero() && len(files) > 0
		removed := slices.ContainsFunc(files, func(file string) bool { return pull.Pending[file].Delete })
		conflicts := slices.ContainsFunc(slices.Concat(files, query.Leaving, reading.Indexes), func(file string) bool { return pull.Conflicts[file] })
		// Any write rebuilds the pull request, so one resource will do.
		rebuilds := pull.Unattended && !pull.Foreign && len(pull.Contested) == 0 && r.rebuilder.CompareAndSwap(false, true)
		reading.Unsettled = noBranch || len(reading.Unlisted) > 0 || removed || conflicts || rebuilds
		reading.Bookmark, err = bookmark(ctx, v, files)
		return err
	})
	return reading, err
}
