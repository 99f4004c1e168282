package edit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// Change is all that one resource asks of a tree. It is made whole or not at all.
// Paths are from the repository's root.
type Change struct {
	// Content has the files to put, and the commit message.
	Content guard.Cleared
	Header  bool
	// Mode is the files' mode. If it is empty, an existing file keeps its own.
	Mode filemode.FileMode
	// Undecided has those of the files whose text only the apply will know.
	Undecided map[string]bool
	// Keep has those that stay as people have left them, edited or deleted.
	Keep map[string]bool
	// CreateOnly writes only those that are absent, and takes our header off those that are held.
	CreateOnly bool

	// Held is what the resource has in this branch.
	Held Holding
	// Known has further blobs that are the resource's own, should one be at that path.
	Known map[string][]git.Hash
	// Take says which other files it may replace.
	Take Take
	// Handover says that paths and objects may pass between resources in this apply.
	Handover bool

	// Remove has the held paths that it gives up.
	Remove []string
	// Strays are files without an owner that the plan listed for removal.
	Strays map[string]git.Hash
	// Sweep names a directory to clear of strays, but for those in Spare.
	Sweep string
	Spare map[string]bool
	// KeepDirectories get a placeholder if they would be empty.
	KeepDirectories []string

	// Keys are edits to files that others keep.
	Keys []KeyEdit

	// Listing says how its manifests get into their indexes.
	Listing Listing
	// Overtaking has, by index, the manifests that reached the base branch while it was only proposed.
	Overtaking map[string][]string
}

// Holding is the files that a resource has in a branch.
type Holding struct {
	// Owner is the name that they were written under, which still counts as ours.
	Owner string
	Files map[string]Held
}

// Held is one file of a Holding.
type Held struct {
	// Written is the blob that the resource last wrote. It is zero if no configuration did.
	Written git.Hash
	// Seen is the blob that the plan saw. It is zero if there was no file.
	Seen git.Hash
	// Root is the generated_path that it was written under.
	Root string
	// SeenText is set for an index, from which other resources take their entries, and for a cluster, to which they add theirs.
	SeenText string
}

// Take is which files a resource may replace though it does not hold them.
type Take struct {
	// Owned are those with our header.
	Owned bool
	// Identical are those with no owner and the same text.
	Identical bool
	Any       bool
}

// Listing is a resource's `kustomization`.
type Listing int

const (
	// ListingUnset refuses a manifest that the index beside it would leave out.
	ListingUnset Listing = iota
	// ListingOn lists manifests in the index of their directory.
	ListingOn
	// ListingOff says that something else reads them.
	ListingOff
)

// Outcome is what a change does to a tree.
type Outcome struct {
	// Err says why it was not made. Others in its batch go ahead.
	Err error
	// Edited says that the tree is different for it.
	Edited bool
	// Removed has the paths that it gave up and that are now gone, with the base branch's blob if that has one.
	Removed map[string]git.Hash
	// Needed has those that stay for now, as an index that a resource writes still needs them.
	Needed map[string]git.Hash
	// Strays are the files that Sweep found.
	Strays []string
	// Indexes has those that it depends on, and NewIndexes those that the base branch lacks.
	Indexes, NewIndexes []string
	// Replaced is what was at the keys that it set. It may hold secrets.
	Replaced splice.Undo
	// Cautions belong in a plan; Warnings say what an apply left undone.
	Cautions, Warnings []Warning
}

// Warning is something that the user should know.
type Warning struct{ Summary, Detail string }

// Refusal is why one change cannot be made to a tree.
type Refusal struct{ Summary, Detail string }

func (r *Refusal) Error() string { return r.Detail }

func refuse(summary, format string, args ...any) error {
	return &Refusal{Summary: summary, Detail: fmt.Sprintf(format, args...)}
}

// Bytes is what Git gets for a file.
func Bytes(file guard.File, header bool, owner string) []byte {
	if header {
		return []byte(render.AddHeader(file.Path, file.Text, owner))
	}
	return []byte(file.Text)
}

// Paths lists what the change puts, removes or edits.
func (c Change) Paths() []string {
	paths := slices.AppendSeq(slices.Clone(c.Remove), maps.Keys(c.Strays))
	for _, file := range c.Content.Files() {
		paths = append(paths, file.Path)
	}
	for _, e := range c.Keys {
		paths = append(paths, e.Path)
	}
	return paths
}

// Repeated is the change for another attempt, after one that may have landed.
func (c Change) Repeated(owner string) Change {
	known := map[string][]git.Hash{}
	for _, file := range c.Content.Files() {
		known[file.Path] = append(slices.Clone(c.Known[file.Path]), git.BlobID(Bytes(file, c.Header, owner)))
	}
	c.Known, c.Keys = known, slices.Clone(c.Keys)
	for i := range c.Keys {
		c.Keys[i].sent = true
	}
	return c
}

// List indents items one to a line, which also stops Terraform from wrapping
// them, and cuts a long list short.
func List(items []string) string {
	return "  " + strings.Join(Abridge(items, 200), "\n  ")
}

// Abridge replaces all items after the first few by their count.
func Abridge(items []string, most int) []string {
	if len(items) > most {
		return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return items
}
