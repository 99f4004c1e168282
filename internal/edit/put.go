package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

const (
	// AlreadyExists is the summary of a refusal to take a file.
	AlreadyExists = "File already exists"
	// OutOfDate is the summary of a refusal to change what the plan did not see.
	OutOfDate = "Plan is out of date"
)

// put writes the change's files. A resource replaces only what it holds, and only the
// bytes that its plan saw.
func (s *step) put(ctx context.Context) error {
	var unheld, edited []guard.File
	var stale []string
	for _, file := range s.files {
		if s.Keep[file.Path] {
			continue
		}
		if err := s.editor.Root.Permit(file.Path); err != nil {
			return refuse("Path not allowed", "%s.", err)
		}
		have, inBase, err := s.ownBlobs(ctx, file)
		if err != nil {
			return err
		}
		held, holds := s.Held.Files[file.Path]
		same := have == git.BlobID(Bytes(file, s.Header, s.editor.Owner))
		if !same {
			s.written = append(s.written, file)
		}
		switch current := orBase(have, inBase); {
		case slices.Contains(s.Known[file.Path], current):
		case !holds:
			// What only our pull request has is not live, and may be a run's that died.
			if !inBase.IsZero() && !slices.Contains(s.Known[file.Path], inBase) {
				unheld = append(unheld, file)
			}
		case same:
		case current != held.Seen:
			stale = append(stale, file.Path)
		case current != held.Written && !current.IsZero():
			edited = append(edited, file)
		}
	}
	if err := s.refuseStale(ctx, stale); err != nil {
		return err
	}
	if err := s.checkOwners(ctx, unheld, edited); err != nil {
		return err
	}
	for _, file := range s.written {
		content, err := s.withEntries(ctx, file)
		if err == nil {
			err = s.draft.write(ctx, file.Path, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// blobs returns what a path has in the draft, and in the base branch.
func (s *step) blobs(ctx context.Context, file string) (have, inBase git.Hash, err error) {
	if have, err = s.draft.blob(ctx, file); err == nil {
		inBase, err = BlobAt(ctx, s.base, file)
	}
	return have, inBase, err
}

// orBase is the file as a refresh shows it: one whose removal is only proposed is still there.
func orBase(have, inBase git.Hash) git.Hash {
	if have.IsZero() {
		return inBase
	}
	return have
}

func (s *step) isOurs(owner string) bool {
	return owner != "" && (owner == s.editor.Owner || owner == s.Held.Owner)
}

// isTheirs tells whether an owner is another state.
func (s *step) isTheirs(owner string) bool { return owner != "" && !s.isOurs(owner) }

// checkOwners judges the files that the resource does not hold, and those of its own
// that someone has edited.
func (s *step) checkOwners(ctx context.Context, unheld, edited []guard.File) error {
	if s.Take.Any {
		return nil
	}
	inBase, err := Texts(ctx, s.base, pathsOf(unheld)...)
	if err != nil {
		return err
	}
	have, err := s.draft.texts(ctx, pathsOf(edited)...)
	if err != nil {
		return err
	}

	var found []string
	adoptable := true
	for _, file := range unheld {
		owner := render.HeaderOwner(inBase[file.Path])
		identical := owner == "" && (inBase[file.Path] == file.Text || s.Undecided[file.Path])
		switch {
		case s.isOurs(owner) && s.Take.Owned, identical && s.Take.Identical:
		case owner != "":
			found, adoptable = append(found, fmt.Sprintf("%s (owned by %q)", file.Path, owner)), adoptable && s.isOurs(owner)
		case identical:
			found = append(found, file.Path+" (has no owner)")
		default:
			found, adoptable = append(found, file.Path+" (has other text, and no owner)"), false
		}
	}
	for _, file := range edited {
		if owner := render.HeaderOwner(have[file.Path]); s.isTheirs(owner) {
			found, adoptable = append(found, fmt.Sprintf("%s (now owned by %q)", file.Path, owner)), false
		}
	}
	if len(found) == 0 {
		return nil
	}
	last := "To replace it whatever it holds, set `overwrite = true`."
	if adoptable {
		last = "If the state was lost, or a run was cut short, apply once with GITOPS_ADOPT=1. " +
			"If this is a replacement under create_before_destroy, set `allow_path_handover = true` on the provider for one apply, " +
			"and for a file without a header GITOPS_ADOPT=1 too. " + last
	}
	return refuse(AlreadyExists, "Git already has this, and the resource does not hold it:\n\n%s\n\n"+
		"Another workspace, state or provider alias may rely on it; this one's owner is %q. If not, and the resource was renamed, "+
		"add a `moved` block. Otherwise `import` the file, or choose another path. %s", List(found), s.editor.Owner, last)
}

// refuseStale refuses files that are not as the plan saw them. In an index, the entries
// of other resources of the same apply may have followed their files.
func (s *step) refuseStale(ctx context.Context, files []string) error {
	var stale []string
	for _, file := range files {
		if pruned, err := s.onlyFollowedFiles(ctx, file); err != nil {
			return err
		} else if !pruned {
			stale = append(stale, file)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return refuse(OutOfDate, "These have changed in Git since Terraform last refreshed them, so nothing was overwritten or removed:\n\n%s\n\n"+
		"Plan again, with refresh, to see the difference. If no plan can refresh, since a provider setting is never known by then, set `overwrite = true`.", List(stale))
}

func (s *step) onlyFollowedFiles(ctx context.Context, file string) (bool, error) {
	seen := s.Held.Files[file].SeenText
	if seen == "" {
		return false, nil
	}
	texts, err := s.draft.texts(ctx, file)
	if err != nil {
		return false, err
	}
	return s.followedFiles(ctx, file, seen, texts[file])
}

// OnlyFollowedFiles tells whether an index's content is the text that was seen, but for the entries of files that have gone or moved.
func (e *Editor) OnlyFollowedFiles(ctx context.Context, tree Tree, file, seen, content string) (bool, error) {
	return e.newStep(tree, e.newDraft(tree).fork(), Change{}).followedFiles(ctx, file, seen, content)
}

func (s *step) followedFiles(ctx context.Context, file, seen, content string) (bool, error) {
	_, now := render.SplitHeader(content)
	gained, lost := entryChanges(seen, now)
	for n, name := range slices.Concat(gained, lost) {
		entry := join(Parent(file), name)
		found, textErr := s.before.texts(ctx, entry)
		exists, err := s.before.has(ctx, entry)
		if err = cmp.Or(textErr, err); err != nil || exists != (n < len(gained)) || exists && !s.isOurs(render.HeaderOwner(found[entry])) {
			return false, err
		}
	}
	followed, spliceErr := kustomization.Splice(seen, gained, lost)
	return len(lost) > 0 && spliceErr == nil && followed == now, nil
}

func pathsOf(files []guard.File) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}
