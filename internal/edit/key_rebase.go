package edit

import (
	"context"
	"slices"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// ExpectKeys says that a resource owns keys of a file, which its text shows only where it has markers.
func (e *Editor) ExpectKeys(file string) { e.keyed.Store(file, true) }

// Rival names the base branch's blob of a contested file. For any other it is empty.
func (t Trees) Rival(ctx context.Context, file string) (string, error) {
	if !slices.Contains(t.Contested, file) {
		return "", nil
	}
	blob, err := BlobAt(ctx, t.Base, file)
	return blob.String(), err
}

// unseenConflicts returns the contested files whose keys may not be written. A write drops our side of
// the conflict, and only a plan that saw the conflict has every resource set its keys again.
func unseenConflicts(ctx context.Context, trees Trees, changes []Change) (map[string]bool, error) {
	unseen, seen := map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		for _, e := range change.Keys {
			rival, err := trees.Rival(ctx, e.Path)
			if err != nil {
				return nil, err
			}
			seen[e.Path] = seen[e.Path] || rival == "" || rival == e.Rival
			unseen[e.Path] = !seen[e.Path]
		}
	}
	return unseen, nil
}

// keyEdits returns what a pull request does to a file, if that is to edit keys. Without
// that certainty the file is somebody's whole, and a blend of two texts is nobody's.
func (e *Editor) keyEdits(file, was, proposed string) (splice.Proposal, bool) {
	if was == "" || proposed == "" || render.HeaderOwner(proposed) != "" && !IsCluster(proposed) {
		return splice.Proposal{}, false
	}
	_, keyed := e.keyed.Load(file)
	_, generated := Within(e.Root.Dir, file)
	shared := (keyed || !generated) && render.HeaderOwner(proposed) == "" && !kustomization.IsIndex(file)
	if !shared && !splice.HasMarker(was) && !splice.HasMarker(proposed) {
		return splice.Proposal{}, false
	}
	proposal, ok := splice.Propose(file, was, proposed)
	return proposal, ok && (shared || proposal.Marked())
}

// keysBesideEntries returns the keys that a pull request sets in a shared index, whose entries it may change too.
func keysBesideEntries(file, was, proposed string) (splice.Proposal, bool) {
	added, removed := entryChanges(was, proposed)
	withEntries, err := kustomization.Splice(was, added, removed)
	if err != nil || was == "" {
		return splice.Proposal{}, false
	}
	return splice.Propose(file, withEntries, proposed)
}

// blend merges two changes to a file key by key: ours to keys, or others' labels into our cluster.
func (e *Editor) blend(file, was, proposed, now string) (string, bool) {
	if now == "" {
		return "", false
	}
	if ours, ok := e.keyEdits(file, was, proposed); ok {
		return ours.Onto(now)
	}
	if IsCluster(proposed) {
		if theirs, ok := splice.Propose(file, was, now); ok && theirs.Marked() {
			return theirs.Onto(proposed)
		}
	}
	return "", false
}

// rebaseKeys settles those of the undecided files that blend. It returns the files that are still
// undecided, and the indexes whose entries are still to be merged.
func (e *Editor) rebaseKeys(r *Rebased, v versions, undecided, indexes []string) (rest, restIndexes []string) {
	for _, file := range undecided {
		was, proposed, now := v.was[file], v.proposed[file], v.now[file]
		isFile := func(other string) bool { return other == file }
		if text, ok := e.blend(file, was, proposed, now); ok {
			r.Pending[file], indexes = put(text), slices.DeleteFunc(indexes, isFile)
			// A rebuild restarts the checks, so it waits until Git needs one.
			if text == now || text == mergeApart(was, proposed, now) {
				delete(r.Conflicts, file)
			}
			continue
		}
		switch rest = append(rest, file); {
		case now == "":
		case slices.Contains(indexes, file):
			if keys, ok := keysBesideEntries(file, was, proposed); ok {
				v.now[file] = r.carry(file, keys, now)
			}
		case IsCluster(proposed):
			// The rest of the text is one resource's, and gives way whole.
			keys, _ := splice.Propose(file, was, proposed)
			r.Carried[file] = put(r.carry(file, keys.OnlyMarked(), now))
		default:
			if keys, ok := e.keyEdits(file, was, proposed); ok {
				r.Carried[file] = put(r.carry(file, keys, now))
			}
		}
	}
	return rest, indexes
}

// carry sets our keys in the base branch's text, which keeps any that it has changed itself.
func (r *Rebased) carry(file string, keys splice.Proposal, now string) string {
	text, ok := keys.Onto(now)
	if !ok {
		text, r.Overruled[file] = keys.Around(now), true
	}
	return text
}

// mergeApart is what any merge by lines gives for two changes that lie well apart, and otherwise empty.
func mergeApart(was, ours, theirs string) string {
	const margin = 2
	base := strings.SplitAfter(was, "\n")
	type hunk struct {
		from, to int
		lines    []string
	}
	changed := func(text string) hunk {
		h := hunk{0, len(base), strings.SplitAfter(text, "\n")}
		for h.from < h.to && len(h.lines) > 0 && base[h.from] == h.lines[0] {
			h.from, h.lines = h.from+1, h.lines[1:]
		}
		for h.from < h.to && len(h.lines) > 0 && base[h.to-1] == h.lines[len(h.lines)-1] {
			h.to, h.lines = h.to-1, h.lines[:len(h.lines)-1]
		}
		return h
	}
	first, second := changed(ours), changed(theirs)
	if first.from > second.from {
		first, second = second, first
	}
	if first.to+margin > second.from {
		return ""
	}
	return strings.Join(slices.Concat(base[:first.from], first.lines, base[first.to:second.from], second.lines, base[second.to:]), "")
}

// Blended tells whether now holds all of the change from was to proposed, beside changes to other keys.
func (e *Editor) Blended(file, was, proposed, now string) bool {
	text, ok := e.blend(file, was, proposed, now)
	if ok && text == now || !IsCluster(proposed) {
		return ok && text == now
	}
	theirs, ok := splice.Propose(file, proposed, now)
	_, ours := e.keyEdits(file, was, proposed)
	return ok && !ours && theirs.Marked()
}

// hasOurKeys is true too of an index in which we set none.
func hasOurKeys(v versions, file string) bool {
	keys, ok := keysBesideEntries(file, v.was[file], v.proposed[file])
	if !ok {
		return true
	}
	text, ok := keys.Onto(v.now[file])
	return ok && text == v.now[file]
}
