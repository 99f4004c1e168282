package git

import (
	"context"
	"errors"
	"time"
)

// draft is a commit made here, with the objects that it adds to its parent's.
type draft struct {
	parent  Hash
	objects []Hash
}

// update is one compare-and-swap of a ref, with the objects that it needs.
type update struct {
	ref      string
	from, to Hash
	objects  map[Hash]rawObject
}

// unpushed returns the drafts that lead to a commit, and the commit on the
// server that they start from.
func (r *Repository) unpushed(id Hash) (drafts map[Hash]draft, base Hash) {
	r.mu.Lock()
	defer r.mu.Unlock()
	drafts = map[Hash]draft{}
	for {
		d, ok := r.drafts[id]
		if !ok {
			return drafts, id
		}
		drafts[id], id = d, d.parent
	}
}

// Push moves a branch to a commit if it is still at `from`, in one attempt. A
// zero `from` creates the branch and a zero `to` deletes it. Nothing checks
// that the move is a fast-forward.
//
// A *RejectedError means that the branch was not moved, and a *TransientError
// that it may have been.
func (r *Repository) Push(ctx context.Context, branch string, from, to Hash) error {
	if err := ValidateBranch(branch); err != nil {
		return err
	}
	if from.IsZero() && to.IsZero() {
		return errors.New("deleting a branch needs the commit that it is at")
	}
	u := update{ref: branchPrefix + branch, from: from, to: to, objects: map[Hash]rawObject{}}
	// Snapshot.Commit has kept the objects of each commit that it made.
	drafts, _ := r.unpushed(to)
	for _, d := range drafts {
		for _, id := range d.objects {
			u.objects[id], _ = r.store.get(id)
		}
	}
	start := time.Now()
	err := r.source.push(ctx, u)
	r.log.done(ctx, "Git push", start, err, fields{"branch": branch, "from": from.String(), "to": to.String(), "objects": len(u.objects)})
	if err != nil {
		return err
	}
	r.sawTip(branch, to)
	return nil
}
