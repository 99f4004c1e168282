package branch

import (
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// View is a branch at one moment. It never changes once it is made.
type View struct {
	AskedAt time.Time
	// Tip is zero while the branch does not exist.
	Tip git.Hash
	// Base is the tip's content, or that of the commit that a new branch will start from.
	Base *git.Snapshot
	// Proposed is Base as it will be once our open pull request is merged, but for its contested paths.
	Proposed *git.Snapshot
	Pull     Pull
}

// Pull is our head branch and its pull request. Without an open one, only Head is set.
type Pull struct {
	Head   git.Hash
	Number int64
	URL    string
	// Fork is the commit of the base branch that Head builds on.
	Fork *git.Snapshot
	// Foreign says that Head has commits by someone else.
	Foreign bool
	// Commits has our own, oldest first, up to the head that the server last showed.
	Commits []git.CommitInfo
	edit.Rebased
}

// IsOpen tells whether there is an open pull request.
func (p Pull) IsOpen() bool { return p.Number != 0 }

// Trees are what changes are applied to.
func (v *View) Trees() edit.Trees {
	return edit.Trees{Base: v.Base, Proposed: v.Proposed, Contested: v.Pull.Contested}
}

// MovedFrom tells whether either branch has another tip than in an earlier view.
func (v *View) MovedFrom(before *View) bool {
	return v.Tip != before.Tip || v.Pull.Head != before.Pull.Head
}

// Whereabouts says where the server holds a resource's files.
type Whereabouts struct {
	Commit git.Hash
	// PullRequestURL is set while a file, or its entry in an index, waits in a pull request.
	PullRequestURL string
}

// Locate finds a resource's files, and the indexes that list them.
func (v *View) Locate(files, indexes []string) Whereabouts {
	at := Whereabouts{Commit: v.Tip}
	for _, file := range files {
		if _, pending := v.Pull.Pending[file]; pending {
			return Whereabouts{v.Pull.Head, v.Pull.URL}
		}
	}
	for _, file := range indexes {
		if _, pending := v.Pull.Pending[file]; pending {
			at.PullRequestURL = v.Pull.URL
		}
	}
	return at
}

// Update is what a batch of changes asks of a branch.
type Update struct {
	// Edits are to the view's Proposed tree.
	Edits map[string]git.Change
	// Paths has all that the changes cover, edited or not.
	Paths []string
	// KeysSetAgain has the files whose keys are written by a plan that saw them conflict.
	KeysSetAgain []string
	// Messages are those of the changes that made the edits, and OtherMessages those of the rest.
	Messages, OtherMessages []string
	// NeedsBranch says that some change has files, so the branch must exist afterwards.
	NeedsBranch bool
}
