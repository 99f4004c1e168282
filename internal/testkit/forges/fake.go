package forges

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// Fake is the state behind every fake.
type Fake struct {
	tb            testing.TB
	git           *Git
	repo          *gitserver.Repo
	work, scratch string
	pullURL       string // A pull request's number follows it.

	mu     sync.Mutex
	pulls  []*pull
	rules  Rules
	checks map[string]Check
	tokens map[string]time.Time // When each expires.
	app    *app
}

type pull struct {
	Pull
	sha                            string
	fork, approved, queued, squash bool
	// version counts edits and pushes.
	version   int
	pipelines []Pipeline
}

func (f *Fake) valid(token string) bool { return time.Now().Before(f.tokens[token]) }

// lock also catches up with pushes: open pull requests follow their branches, and close with them.
func (f *Fake) lock() (unlock func()) {
	f.mu.Lock()
	for _, p := range f.pulls {
		if p.State != forge.Open || p.fork {
			continue
		}
		if tip := f.git.Tip(p.Head); tip == "" {
			p.State = forge.Closed
		} else if tip != p.sha {
			p.sha, p.queued, p.version = tip, false, p.version+1
		}
	}
	return f.mu.Unlock
}

var (
	errExists   = errors.New("already exists")
	errNoBranch = errors.New("no such branch")
)

func (f *Fake) open(head, base, title, body string) (*pull, error) {
	sha := f.git.Tip(head)
	if sha == "" || f.git.Tip(base) == "" {
		return nil, errNoBranch
	}
	if at := slices.IndexFunc(f.pulls, func(p *pull) bool { return p.State == forge.Open && p.Head == head && p.Base == base && !p.fork }); at >= 0 {
		return f.pulls[at], errExists
	}
	return f.add(Pull{Head: head, Base: base, Title: title, Body: body}, sha), nil
}

func (f *Fake) add(p Pull, sha string) *pull {
	p.Number, p.State = int64(len(f.pulls)+1), forge.Open
	p.URL = fmt.Sprint(f.pullURL, p.Number)
	f.pulls = append(f.pulls, &pull{Pull: p, sha: sha})
	return f.pulls[p.Number-1]
}

func (f *Fake) contains(commit, ancestor string) bool {
	_, err := f.git.server("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

func (f *Fake) behind(p *pull) bool { return !f.contains(p.sha, p.Base) }

func (f *Fake) conflicts(p *pull) bool {
	return p.State == forge.Open && f.behind(p) && f.attempt(p, forge.MergeCommit) != nil
}

// attempt merges in the work tree only.
func (f *Fake) attempt(p *pull, m forge.Method) error {
	start := []string{"checkout", "-qf", "--detach", p.Base}
	for _, args := range map[forge.Method][][]string{
		forge.MergeCommit: {start, {"merge", "--no-ff", "-m", "Merge " + p.Head, p.sha}},
		forge.Squash:      {start, {"merge", "--squash", p.sha}, {"commit", "--allow-empty", "-m", p.Title}},
		forge.Rebase:      {start, {"rebase", "--force-rebase", p.Base, p.sha}},
	}[m] {
		if _, err := git(f.work, args...); err != nil {
			_, _ = git(f.work, "rebase", "--abort") // Fails unless it was the rebase that stopped.
			return err
		}
	}
	return nil
}

func (f *Fake) merge(p *pull, m forge.Method) error {
	for {
		was := f.git.Tip(p.Base)
		if err := f.attempt(p, m); err != nil {
			return err
		}
		// A push may have moved the base branch meanwhile, and no forge loses that.
		if _, err := git(f.work, "update-ref", "refs/heads/"+p.Base, "HEAD", was); err == nil || f.git.Tip(p.Base) == was {
			p.State, p.queued = forge.Merged, false
			return err
		}
	}
}

func (f *Fake) allows(m forge.Method) bool { return f.rules.Only == "" || f.rules.Only == m }

// Pulls implements [Person].
func (f *Fake) Pulls() []Pull {
	defer f.lock()()
	var all []Pull
	for _, p := range f.pulls {
		all = append(all, p.Pull)
	}
	return all
}

// Merge implements [Person].
func (f *Fake) Merge(number int64, m forge.Method, deleteBranch bool) {
	f.tb.Helper()
	defer f.lock()()
	p := f.pulls[number-1]
	if p.State != forge.Open {
		f.tb.Fatalf("%s is not open", p.URL)
	}
	must(f.tb, f.merge(p, m))
	if deleteBranch {
		f.git.Run("update-ref", "-d", "refs/heads/"+p.Head)
	}
}

// Close implements [Person].
func (f *Fake) Close(number int64) {
	defer f.lock()()
	f.pulls[number-1].State = forge.Closed
}

// Retarget implements [Person].
func (f *Fake) Retarget(number int64, base string) {
	defer f.lock()()
	f.pulls[number-1].Base = base
}

// Approve implements [Person].
func (f *Fake) Approve(number int64) {
	defer f.lock()()
	f.pulls[number-1].approved = true
}

// SetCheck implements [Person].
func (f *Fake) SetCheck(sha string, c Check) {
	defer f.lock()()
	f.checks[sha] = c
}

// Protect implements [Person].
func (f *Fake) Protect(rules Rules) {
	defer f.lock()()
	f.rules = rules
}

// Files returns every file of a branch or a commit.
func (f *Fake) Files(revision string) map[string]string { return f.repo.Files(revision) }

// TryMerge returns the commit that a merge would make, or what git has against it.
func (f *Fake) TryMerge(number int64, m forge.Method) (string, error) {
	defer f.lock()()
	if err := f.attempt(f.pulls[number-1], m); err != nil {
		return "", err
	}
	commit, err := git(f.work, "rev-parse", "HEAD")
	return strings.TrimSpace(commit), err
}

// OpenFromForks opens pull requests from the branch of this name in n forks.
func (f *Fake) OpenFromForks(head string, n int) {
	defer f.lock()()
	tip := f.git.Tip(Base)
	for range n {
		f.add(Pull{Head: head, Base: Base, Title: "From a fork"}, tip).fork = true
	}
}

// Queued reports whether a pull request is in the merge queue. It stays there until it is merged or ejected.
func (f *Fake) Queued(number int64) bool {
	defer f.lock()()
	return f.pulls[number-1].queued
}

// Eject takes a pull request out of the merge queue, as a failed check there does.
func (f *Fake) Eject(number int64) {
	defer f.lock()()
	p := f.pulls[number-1]
	p.queued, p.pipelines = false, append(p.pipelines, Pipeline{"train", p.sha, Failure})
}
