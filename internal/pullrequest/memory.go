package pullrequest

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// memory is what this process has learnt or done that neither Git nor the forge shows.
type memory struct {
	// pushed is the last head that we made. behind is one that the forge will not merge
	// until it is rebuilt, and accepted one that it is merging at our request.
	pushed, behind, accepted commit

	mu sync.Mutex
	// relied has, oldest first, the pull requests that this run has seen open, and so
	// has counted as applied. withdrawn has those that it closed as empty.
	relied, withdrawn []int64
	// decided has base's blob at each contested path that a write has decided.
	decided map[string]git.Hash
	// overruled has the files in which a write has left a key of ours to the base branch, until its resource sets it again.
	overruled []string
}

type commit struct{ atomic.Pointer[git.Hash] }

func (c *commit) is(id git.Hash) bool {
	held := c.Load()
	return held != nil && *held == id
}

func (m *memory) relyOn(number int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if at, found := slices.BinarySearch(m.relied, number); !found {
		m.relied = slices.Insert(m.relied, at, number)
	}
}

func (m *memory) reliedOn() []int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.relied)
}

func (m *memory) withdraw(number int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.withdrawn = append(m.withdrawn, number)
}

func (m *memory) withdrew(number int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(m.withdrawn, number)
}

func (m *memory) decide(rivals map[string]git.Hash) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.decided == nil {
		m.decided = map[string]git.Hash{}
	}
	maps.Copy(m.decided, rivals)
}

func (m *memory) decisions() map[string]git.Hash {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.decided)
}

func (m *memory) overrule(overruled map[string]bool, decided, setAgain []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, file := range decided {
		if overruled[file] && !slices.Contains(m.overruled, file) {
			m.overruled = append(m.overruled, file)
		}
	}
	m.overruled = edit.Without(m.overruled, setAgain)
}

func (m *memory) overruledFiles() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.overruled)
}
