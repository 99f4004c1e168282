package git

import (
	"cmp"
	"context"
	"fmt"
	"sort"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const maxRange = 10_000

var errLongRange = fmt.Errorf("%w: the branch is more than %d commits ahead of its base", ErrTooLarge, maxRange)

// CommitInfo describes a commit.
type CommitInfo struct {
	ID                Hash
	Parents           []Hash
	Message           string
	Author, Committer Identity
	// When is the committer's time.
	When time.Time
}

type commit struct {
	CommitInfo
	tree Hash
}

func parseCommit(id Hash, o rawObject) (commit, error) {
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(o.kind)
	var c object.Commit
	_, err := encoded.Write(o.data)
	if err == nil {
		err = c.Decode(encoded)
	}
	if err != nil {
		return commit{}, fmt.Errorf("reading commit %s: %w", id, err)
	}
	author, committer := Identity{c.Author.Name, c.Author.Email}, Identity{c.Committer.Name, c.Committer.Email}
	return commit{CommitInfo{id, c.ParentHashes, c.Message, author, committer, c.Committer.When}, c.TreeHash}, nil
}

// Range returns git's base..head in any order: the commits that head reaches
// and base does not. Both must be on the server. Past 10,000 commits it gives
// ErrTooLarge.
func (r *Repository) Range(ctx context.Context, head, base Hash) ([]CommitInfo, error) {
	if head == base || head.IsZero() {
		return nil, nil
	}
	commits, err := r.source.history(ctx, head, base)
	if err != nil {
		return nil, err
	}
	if len(commits) > maxRange {
		return nil, errLongRange
	}
	var infos []CommitInfo
	for _, c := range commits {
		infos = append(infos, c.CommitInfo)
	}
	return infos, nil
}

// Descends reports whether commit is ancestor or has it in its history. It looks
// only among the commits that tip reaches, since some servers serve no others.
// That costs one request, and has the limit of Range(tip, ancestor).
func (r *Repository) Descends(ctx context.Context, commit, ancestor, tip Hash) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	since, err := r.Range(ctx, tip, ancestor)
	if err != nil {
		return false, err
	}
	parents := map[Hash][]Hash{}
	for _, c := range since {
		parents[c.ID] = c.Parents
	}
	for queue := []Hash{commit}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == ancestor {
			return true, nil
		}
		queue = append(queue, parents[queue[0]]...)
		delete(parents, queue[0])
	}
	return false, nil
}

// Before returns the branch as it was just before a file arrived, at some time after the commit since.
func (s *Snapshot) Before(ctx context.Context, file string, since Hash) (*Snapshot, error) {
	commits, err := s.repo.Range(ctx, s.id, since)
	if err != nil {
		return nil, err
	}
	firstParent := map[Hash]Hash{}
	for _, c := range commits {
		firstParent[c.ID] = append(c.Parents, Hash{})[0]
	}
	var tips []*Snapshot // newest first
	for id, known := s.id, true; known; id, known = firstParent[id] {
		tips = append(tips, s.repo.Snapshot(id, s.demand.scope))
	}
	at := sort.Search(len(tips)-1, func(i int) bool {
		_, found, failure := tips[i].Entry(ctx, file)
		err = cmp.Or(err, failure)
		return !found
	})
	return tips[at], err
}
