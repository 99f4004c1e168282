package batch

import (
	"context"
	"errors"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// arrival is that of an index on the base branch, between two of its tips.
type arrival struct {
	index      string
	since, tip git.Hash
}

// overtaking keeps those of the manifests that a new index leaves out which the base branch had just
// before it arrived. They were live until then. One that came with it, or later, was left out on purpose.
func (r *Reader) overtaking(ctx context.Context, v *branch.View, leftOut map[string][]string, since git.Hash) (map[string][]string, error) {
	found := map[string][]string{}
	for index, manifests := range leftOut {
		if len(manifests) == 0 {
			continue
		}
		search := sync.OnceValues(func() (*git.Snapshot, error) { return before(ctx, v.Base, index, since) })
		stored, _ := r.arrivals.LoadOrStore(arrival{index, since, v.Tip}, search)
		search, _ = stored.(func() (*git.Snapshot, error))
		was, err := search()
		if err == nil {
			manifests, err = edit.PresentIn(ctx, was, manifests)
		}
		if err != nil {
			return nil, err
		}
		if len(manifests) > 0 {
			found[index] = manifests
		}
	}
	return found, nil
}

// before takes the tip itself where the history cannot be searched: a manifest too many is better than one pruned.
func before(ctx context.Context, tip *git.Snapshot, index string, since git.Hash) (*git.Snapshot, error) {
	if since.IsZero() {
		return tip, nil
	}
	was, err := tip.Before(ctx, index, since)
	if errors.Is(err, git.ErrTooLarge) {
		return tip, nil
	}
	return was, err
}
