// Package git reads trees and blobs from a Git repository, builds commits and
// pushes them, all in memory and without the git program. It fetches only the
// objects that are asked for, where the server allows that.
//
// Everything here is safe for concurrent use.
package git

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
)

// Hash is the id of a Git object.
type Hash = plumbing.Hash

// BlobID returns the id that Git gives a file with this content.
func BlobID(content []byte) Hash { return plumbing.ComputeHash(plumbing.BlobObject, content) }

const branchPrefix = "refs/heads/"

// Options holds what the transports need.
type Options struct {
	// HTTPClient defaults to NewHTTPClient("").
	HTTPClient *http.Client
	// OwnClient, if set, takes its place at the repository's own scheme,
	// host and port, as for a client certificate.
	OwnClient *http.Client
	// Credentials is asked before each HTTP request to the repository's own
	// scheme, host and port. Calls may overlap. Nil means anonymous.
	Credentials func(context.Context) (username, password string, err error)
	// Bearer sends the password as a bearer token, with no user name.
	Bearer bool
	SSH    SSHOptions
}

// Refs is what a repository's branches were at one moment.
type Refs struct {
	// Below has, for a name that was asked of a server, a branch that has it as a directory.
	Below map[string]string
	// Default is the branch that HEAD names, if that branch exists. In an Empty
	// repository it is the one yet to be born, if the server tells.
	Default string
	// Tips holds those that exist among the branches asked for, Default and "main".
	Tips map[string]Hash
	// Empty means that there is no branch at all.
	Empty bool
}

// source is where the objects are: a server or a directory.
type source interface {
	refs(ctx context.Context, branches []string) (Refs, error)
	// fetch puts at least n.ids into the store, or fails.
	fetch(ctx context.Context, n need) error
	// roundTrips counts the fetches so far that crossed a network.
	roundTrips() int
	// history returns the commits of base..head.
	history(ctx context.Context, head, base Hash) ([]commit, error)
	push(ctx context.Context, u update) error
	close() error
}

// need names objects that the store lacks.
type need struct {
	kind plumbing.ObjectType
	ids  []Hash
	// deep says that the trees below the named ones are welcome too.
	deep bool
	// budget, if set, is the most bytes that the objects are worth.
	budget int64
	// commit is on the server and holds the objects.
	commit Hash
	// earlier, if set, is a recent tip of the same branch that was read before.
	earlier Hash
}

// Repository is one remote or local repository, with a cache of its objects.
type Repository struct {
	source source
	store  *store
	log    logger

	mu      sync.Mutex
	demands map[string]*demand // by scope
	tips    map[string]Hash    // as last seen, by branch
	earlier map[Hash]Hash      // for a tip, the last one read before it
	drafts  map[Hash]draft     // commits made here that the server is not known to have
}

// Open prepares to use a repository. It touches neither network nor disk.
func Open(l Location, o Options) (*Repository, error) {
	r := &Repository{
		store:   newStore(),
		log:     logger{l.String()},
		demands: map[string]*demand{},
		tips:    map[string]Hash{},
		earlier: map[Hash]Hash{},
		drafts:  map[Hash]draft{},
	}
	switch l.Transport {
	case HTTP:
		wire, err := newHTTPWire(l, o)
		if err != nil {
			return nil, err
		}
		r.source = newRemote(wire, r.store, r.log)
	case SSH:
		r.source = newRemote(newSSHWire(l, o.SSH), r.store, r.log)
	case Local:
		r.source = &local{path: l.Path, store: r.store}
	default:
		return nil, errNoLocation
	}
	return r, nil
}

// Close releases connections and files.
func (r *Repository) Close() error { return r.source.close() }

// Refs asks the repository for its branches. The answer is never cached.
func (r *Repository) Refs(ctx context.Context, branches ...string) (Refs, error) {
	wanted := []string{"main"}
	for _, branch := range branches {
		if branch == "" || slices.Contains(wanted, branch) {
			continue
		}
		if err := ValidateBranch(branch); err != nil {
			return Refs{}, err
		}
		wanted = append(wanted, branch)
	}
	start := time.Now()
	refs, err := r.source.refs(ctx, wanted)
	r.log.done(ctx, "Git ref listing", start, err, fields{"branches": wanted})
	if err != nil {
		return Refs{}, err
	}
	for branch, tip := range refs.Tips {
		r.sawTip(branch, tip)
	}
	return refs, nil
}

// sawTip notes that the server has a commit, and what the branch was before,
// so that the new tip can be fetched as a difference.
func (r *Repository) sawTip(branch string, tip Hash) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id := tip; ; {
		d, drafted := r.drafts[id]
		if !drafted {
			break
		}
		delete(r.drafts, id)
		id = d.parent
	}
	last := r.tips[branch]
	r.tips[branch] = tip
	if !r.store.has(last) {
		last = r.earlier[last]
	}
	if last != tip && !last.IsZero() && !tip.IsZero() {
		r.earlier[tip] = last
	}
}

// ValidateBranch applies the rules of `git check-ref-format --branch`, and refuses
// invisible characters too. Its error does not quote the name, which could be a secret.
func ValidateBranch(name string) error {
	invisible := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }
	bad := name == "HEAD" || strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".") || strings.ContainsAny(name, ` ~^:?*[\`) ||
		strings.ContainsFunc(name, invisible) || strings.Contains(name, "..") || strings.Contains(name, "@{")
	for part := range strings.SplitSeq(name, "/") {
		bad = bad || part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock")
	}
	if bad {
		return errors.New(`it is not valid in a Git branch name; use letters, digits, "-", "_" and ".", with "/" between parts`)
	}
	return nil
}
