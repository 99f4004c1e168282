package provider

import (
	"cmp"
	"slices"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
)

// predecessors finds, within a plan, the object that a new one replaces.
type predecessors struct {
	mu sync.Mutex
	// unplanned has the objects that were refreshed and not yet planned. A tainted one never is.
	unplanned map[place][]*stored
	// planned has each resource's state, by claimant, for the second plan of a replacement.
	planned map[string]*stored
	// unrefreshed has the ids of the objects that were planned first, as Terraform 1.9.3 to 1.11
	// do a removal. One from an older state has no id until its refresh.
	unrefreshed map[place]string
}

func (p *predecessors) refreshed(s *stored) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for file := range s.holder().Files {
		at := place{s.target.key(), file}
		if id, planned := p.unrefreshed[at]; planned && cmp.Or(id, s.record.ID) == s.record.ID {
			delete(p.unrefreshed, at)
		} else {
			p.unplanned = set(p.unplanned, at, append(p.unplanned[at], s))
		}
	}
}

func (p *predecessors) plan(claimant string, s *stored) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.planned = set(p.planned, claimant, s)
	isSame := func(other *stored) bool { return other.record.ID == s.record.ID }
	for file := range s.holder().Files {
		at := place{s.target.key(), file}
		if !slices.ContainsFunc(p.unplanned[at], isSame) {
			p.unrefreshed = set(p.unrefreshed, at, s.record.ID)
		} else if rest := slices.DeleteFunc(p.unplanned[at], isSame); len(rest) > 0 {
			p.unplanned[at] = rest
		} else {
			delete(p.unplanned, at)
		}
	}
}

// find returns the object that a new one is planned to replace. Terraform does not say which
// that is if it is tainted, so one that has a wanted path and no plan stands in. Should that
// be planned after all, the two claims meet in the ledger.
func (p *predecessors) find(claimant string, target claims.Target, wants []string) (s *stored, certain, anyUnplanned bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.planned[claimant]; s != nil {
		return s, true, false
	}
	for _, file := range wants {
		if candidates := p.unplanned[place{target, file}]; len(candidates) > 0 {
			// A deposed object shares its paths with the one that replaced it.
			s = cmp.Or(s, slices.MaxFunc(candidates, func(a, b *stored) int { return len(a.record.Replaces) - len(b.record.Replaces) }))
		}
	}
	return s, false, len(p.unplanned) > 0
}
