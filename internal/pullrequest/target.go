// Package pullrequest is the target that proposes commits in one standing pull
// request, and waits for its merge. The base branch's content is the truth: an open
// pull request only explains why it differs for now.
package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
)

// Settings are the provider's `pull_request`.
type Settings struct {
	// Head is the head branch of pull requests into the provider's branch.
	Head              string
	Title, Body       string
	Labels, Reviewers []string
	Draft             bool
	// Guard judges what is read from Git and written out again.
	Guard *guard.Guard
}

// Target is the pull requests into one branch. It is safe for concurrent use.
type Target struct {
	base     branch.Branch
	head     *headName
	forge    forge.Forge
	editor   *edit.Editor
	settings Settings

	views branch.Latest[*branch.View]
	// rebased is the last view with an open pull request, and request what the forge said of that.
	rebased atomic.Pointer[branch.View]
	request atomic.Pointer[forge.PullRequest]
	noticed atomic.Bool
	// states has the answers of StateOf.
	states sync.Map
	// moving keeps a push out of a merge that we have asked for, which would leave it on no branch.
	moving   sync.Mutex
	memory   memory
	expected expectations
}

// New returns the target for a branch. It may ask the server for its default branch.
func New(ctx context.Context, base branch.Branch, api forge.Forge, editor *edit.Editor, settings Settings) (*Target, error) {
	usual, err := base.UsualBranch(ctx)
	if err != nil {
		return nil, err
	}
	head := settings.Head
	if base.Name != usual {
		head += "--" + base.Name
	}
	if head == base.Name {
		return nil, fmt.Errorf("pull_request.branch is %q, the very branch that it would be merged into; choose another", head)
	}
	return &Target{base: base, head: newHeadName(head, settings.Head == DefaultHead(base.Author.Owner)), forge: api, editor: editor, settings: settings}, nil
}

// Look returns the branch and our pull request as they were at since, or later.
func (t *Target) Look(ctx context.Context, since time.Time) (*branch.View, error) {
	return t.views.Get(ctx, since, func() (*branch.View, error) { return t.look(ctx) })
}

// Basis looks again: no server checks that a pull request is still open when its branch is pushed to.
func (t *Target) Basis(ctx context.Context) (*branch.View, error) { return t.Look(ctx, time.Now()) }

// look asks the forge before Git: a merge between the two then shows as an open pull
// request with nothing in it, not as files that are missing.
func (t *Target) look(ctx context.Context) (*branch.View, error) {
	askedAt := time.Now()
	request, open, forgeErr := t.findOpen(ctx)
	refs, err := t.base.Refs(ctx, t.base.Name, t.head.usual, t.head.spare)
	if err != nil {
		return nil, err
	}
	if !open && t.head.noticeSpare(refs) {
		return t.look(ctx)
	}
	// Gitea answers 404 for the pull requests of an empty repository.
	if forgeErr != nil && !refs.Empty {
		return nil, fmt.Errorf("asking the forge for the pull request into %s: %w", t.base, forgeErr)
	}
	v, err := t.base.ViewOf(refs, askedAt)
	if err != nil {
		return nil, err
	}
	v.Pull.Head = refs.Tips[t.head.String()]
	if !open || v.Pull.Head.IsZero() || v.Tip.IsZero() {
		return v, nil
	}
	t.request.Store(&request)
	if was := t.rebased.Load(); was != nil && was.Pull.Number == request.Number && !v.MovedFrom(was) {
		v.Base, v.Proposed, v.Pull = was.Base, was.Proposed, was.Pull
		return v, nil
	}
	v.Pull.Number, v.Pull.URL = request.Number, request.URL
	if err := t.rebase(ctx, v); err != nil {
		return nil, err
	}
	t.rebased.Store(v)
	t.expected.saw(v, t.base.At(v.Pull.Head))
	return v, nil
}

// findOpen asks by number where it can, as a listing may lag behind a creation.
func (t *Target) findOpen(ctx context.Context) (forge.PullRequest, bool, error) {
	if numbers := t.memory.reliedOn(); len(numbers) > 0 {
		if request, err := t.forge.Get(ctx, numbers[len(numbers)-1]); err != nil || request.State == forge.Open && request.Base == t.base.Name {
			return request, err == nil, err
		}
	}
	request, open, err := t.findByHead(ctx)
	if open {
		t.memory.relyOn(request.Number)
	}
	return request, open, err
}

// rebase merges head into base file by file, in memory.
func (t *Target) rebase(ctx context.Context, v *branch.View) error {
	pull, head := &v.Pull, t.base.At(v.Pull.Head)
	past, err := t.history(ctx, pull.Head, v.Base)
	if err != nil {
		return err
	}
	pull.Fork, pull.Foreign, pull.Commits = t.base.At(past.fork), past.foreign, past.ours
	files, err := pull.Fork.Diff(ctx, head)
	if err != nil {
		return err
	}
	if pull.Rebased, err = t.editor.Rebase(ctx, edit.Branches{Fork: pull.Fork, Head: head, Base: v.Base}, files, t.memory.decisions()); err != nil {
		return err
	}
	if err := findRenames(ctx, v, head, files); err != nil {
		return err
	}
	if v.Proposed, err = t.proposed(ctx, v); err != nil && ctx.Err() == nil && !errors.As(err, new(*git.TransientError)) {
		return fmt.Errorf("%s cannot be merged into %s: %w. Close it, and apply again", pull.URL, t.base, err)
	}
	return err
}

// pendingWithout returns the pending edits, with the base branch's side of some conflicts.
func pendingWithout(pull branch.Pull, conflicts []string) map[string]git.Change {
	edits := map[string]git.Change{}
	maps.Copy(edits, pull.Pending)
	for _, file := range conflicts {
		delete(edits, file)
		if carried, shared := pull.Carried[file]; shared {
			edits[file] = carried
		}
	}
	return edits
}

// proposed is base with the pending edits, as a commit that is never pushed. What is contested
// has base's version: that is what a plan must show, and a write would replace.
func (t *Target) proposed(ctx context.Context, v *branch.View) (*git.Snapshot, error) {
	edits := pendingWithout(v.Pull, v.Pull.Contested)
	if len(edits) == 0 {
		return v.Base, nil
	}
	return v.Base.Commit(ctx, git.CommitSpec{Changes: edits, Message: "Merged\n", Author: t.base.Author.Identity})
}

// Notice warns of an open pull request that this process has seen, once.
func (t *Target) Notice() []edit.Warning {
	v := t.rebased.Load()
	if v == nil || t.noticed.Swap(true) {
		return nil
	}
	detail := fmt.Sprintf("Its changes count as applied, but %s does not have them until it is merged.", t.base)
	if v.Pull.Foreign {
		detail += " Someone else has pushed commits to it. They are kept, and `gitops_merge` will not merge them."
	}
	if v.Pull.Unattended {
		detail += " It conflicts with that branch over a removal or a move."
	}
	return []edit.Warning{{Summary: "Pull request is open", Detail: detail + "\n\n  " + v.Pull.URL}}
}

// HasSeenAny tells whether this process has found or opened a pull request. It asks no server.
func (t *Target) HasSeenAny() bool { return len(t.memory.reliedOn()) > 0 }
