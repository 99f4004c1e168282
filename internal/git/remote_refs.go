package git

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

func (r *remote) refs(ctx context.Context, branches []string) (Refs, error) {
	prefixes := []string{"HEAD"}
	for _, branch := range branches {
		prefixes = append(prefixes, branchPrefix+branch)
	}
	early, stop := r.listEarly(ctx, branches, prefixes)
	defer stop()
	if f := r.features.Load(); f == nil || !f.v2 {
		list, err := r.greet(ctx, branches)
		if err != nil || !r.features.Load().v2 {
			return list.refs(), err
		}
	}
	refs, answered, err := early()
	if !answered {
		refs, err = r.listRefs(ctx, branches, prefixes)
	}
	if err == nil && refs.Empty {
		// Only the full list can tell no branches from other branches.
		return r.listRefs(ctx, branches, []string{"HEAD", branchPrefix})
	}
	return refs, err
}

// listEarly sends a first listing beside the greeting, as HTTP keeps nothing between requests. Its
// answer counts if it is a success and nothing redirected. A server of protocol v0 just refuses it.
func (r *remote) listEarly(ctx context.Context, branches, prefixes []string) (answer func() (Refs, bool, error), stop func()) {
	wire, isHTTP := r.wire.(*httpWire)
	if !isHTTP || r.features.Load() != nil {
		return func() (Refs, bool, error) { return Refs{}, false, nil }, func() {}
	}
	ctx, stop = context.WithCancel(ctx)
	address := wire.base.Load()
	var list *refList
	var err, gaveUp error
	var asking sync.WaitGroup
	asking.Go(func() {
		gaveUp = r.retry(ctx, func(int) error {
			list, err = r.askForRefs(ctx, &features{}, branches, prefixes)
			// Only a wait that the server asks for is kept here. Any other failure is for the listing that follows.
			if f, ok := errors.AsType[*fault](err); ok && f.retryAfter > 0 {
				return err
			}
			return nil
		})
	})
	return func() (Refs, bool, error) {
		asking.Wait()
		return list.refs(), gaveUp != nil || err == nil && wire.base.Load() == address, gaveUp
	}, stop
}

func (r *remote) listRefs(ctx context.Context, branches, prefixes []string) (Refs, error) {
	var list *refList
	err := r.retry(ctx, func(int) (err error) {
		list, err = r.askForRefs(ctx, r.features.Load(), branches, prefixes)
		return err
	})
	return list.refs(), err
}

func (r *remote) askForRefs(ctx context.Context, f *features, branches, prefixes []string) (*refList, error) {
	args := []string{"symrefs"}
	if f.has("unborn") {
		args = append(args, "unborn")
	}
	for _, prefix := range prefixes {
		args = append(args, "ref-prefix "+prefix)
	}
	list := newRefList(branches)
	return list, r.wire.call(ctx, uploadPack, true, f.command("ls-refs", args), func(in *reply) error { return in.section(list.add) })
}

// refList keeps the few refs that matter from a list of any length.
type refList struct {
	wanted    []string
	tips      map[string]Hash
	below     map[string]string
	anyBranch bool
	head      Hash
	target    string // the ref that HEAD names, if the server says
	guess     string // otherwise, a branch at the same commit
}

func newRefList(wanted []string) *refList { return &refList{wanted: wanted, tips: map[string]Hash{}} }

func (l *refList) add(line string) error {
	hex, rest, _ := strings.Cut(line, " ")
	name, attributes, _ := strings.Cut(rest, " ")
	id, err := parseID(hex)
	if err != nil {
		return err
	}
	if name == "HEAD" {
		l.head = id
		if _, target, ok := strings.Cut(attributes, "symref-target:"); ok {
			l.target, _, _ = strings.Cut(target, " ")
		}
	}
	if branch, ok := strings.CutPrefix(name, branchPrefix); ok {
		l.anyBranch = true
		if slices.Contains(l.wanted, branch) {
			l.tips[branch] = id
		}
		for _, wanted := range l.wanted {
			if strings.HasPrefix(branch, wanted+"/") {
				if l.below == nil {
					l.below = map[string]string{}
				}
				l.below[wanted] = branch
			}
		}
		if id == l.head && (l.guess == "" || branch == "main" || branch == "master" && l.guess != "main") {
			l.guess = branch
		}
	}
	return nil
}

// parseID gives zero for a ref that is yet to be born.
func parseID(hex string) (Hash, error) {
	switch {
	case hex == "unborn":
		return Hash{}, nil
	case len(hex) == 64:
		return Hash{}, errSHA256
	case !plumbing.IsHash(hex):
		return Hash{}, malformed("a ref has no valid id")
	}
	return plumbing.NewHash(hex), nil
}

func (l *refList) refs() Refs {
	refs := Refs{Tips: l.tips, Below: l.below}
	if l.target == "" {
		refs.Default = l.guess
	} else if branch, ok := strings.CutPrefix(l.target, branchPrefix); ok && !l.head.IsZero() {
		refs.Default = branch
	}
	if _, listed := l.tips[refs.Default]; refs.Default != "" && !listed {
		refs.Tips[refs.Default] = l.head
	}
	if !l.anyBranch && refs.Default == "" {
		return emptyRefs(l.target)
	}
	return refs
}

// emptyRefs describes a repository with no branch, whose HEAD names a ref.
func emptyRefs(head string) Refs {
	refs := Refs{Tips: map[string]Hash{}, Empty: true}
	if branch, ok := strings.CutPrefix(head, branchPrefix); ok && ValidateBranch(branch) == nil {
		refs.Default = branch
	}
	return refs
}
