package edit

import (
	"cmp"
	"context"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// KeyEdit gives back the keys of a holding that are Leaving, and then sets others.
type KeyEdit struct {
	KeyHolding
	Set guard.ClearedKeys
	// Free has what was seen at those of the keys to set that are not held.
	Free map[string]Sight
	// sent says that an earlier attempt may have set them.
	sent bool
}

func isLeaving(key HeldKey) bool { return key.Leaving }

func (s *step) editKeys(ctx context.Context) error {
	for _, e := range s.Keys {
		if err := s.editKeyFile(ctx, e); err != nil {
			return err
		}
		if s.unseen[e.Path] {
			return refuse(OutOfDate, "%s on the base branch conflicts with our pull request, and this write would drop the keys "+
				"that are pending there. Plan and apply again, with refresh. If this comes back, close the pull request first.", e.Path)
		}
	}
	return nil
}

func (s *step) editKeyFile(ctx context.Context, e KeyEdit) error {
	keys := e.Set.Keys()
	if err := s.editor.PermitKeys(e.Path); err != nil && len(keys) > 0 {
		return refuse("Path not allowed", "%s.", err)
	} else if err != nil {
		s.leaveKeys(e.Path, "The provider may no longer edit this file.", Spell(e.Locations(isLeaving)))
		return nil
	}
	texts, err := s.draft.texts(ctx, e.Path)
	if err != nil {
		return err
	}
	text, exists := texts[e.Path]
	file, err := e.Parse(text, exists)
	if len(keys) == 0 && err != nil {
		return s.releaseUnread(e.KeyHolding, err)
	}
	if err == nil {
		err = cmp.Or(e.refuseMoved(file), e.refuseStale(file))
	}
	if err != nil {
		return err
	}
	file, left, err := e.release(file)
	if err != nil {
		return err
	}
	s.leaveKeys(e.Path, "Someone else has changed them, so they are not ours to change back.", left)
	if len(keys) > 0 {
		if file, err = s.setKeys(ctx, e, file); err != nil {
			return err
		}
	}
	if file.Text() == text {
		return nil
	}
	if err := s.checkNewEntries(ctx, e.Path, text, file.Text()); err != nil {
		return err
	}
	return s.draft.write(ctx, e.Path, []byte(file.Text()))
}

// refuseStale refuses to overwrite a value that no plan has shown. The rest of the file may change freely.
func (e KeyEdit) refuseStale(file *splice.File) error {
	var stale []string
	for _, key := range e.Set.Keys() {
		at, found := key.Location.String(), file.Read(key.Location)
		held := e.Keys[at]
		if seen, free := e.Free[at]; free {
			held.Seen = seen
		}
		ours := found.Exists && (held.Wrote(found.Value) || splice.Equal(key.Value, found.Value))
		if !ours && !held.Seen.shows(found) {
			stale = append(stale, at)
		}
	}
	for _, location := range e.Locations(isLeaving) {
		held, found := e.Keys[location.String()], file.Read(location)
		if _, restores := e.Undo.Keys[location.String()]; restores && e.Has(location, found) && !held.Seen.shows(found) && !held.Wrote(found.Value) {
			stale = append(stale, location.String())
		}
	}
	if len(stale) == 0 {
		return nil
	}
	return refuse(OutOfDate, "These keys of %s have changed in Git since Terraform last refreshed them, so nothing was overwritten:\n\n%s\n\n"+
		"Plan again, with refresh, to see the difference.", e.Path, List(stale))
}

func (s *step) setKeys(ctx context.Context, e KeyEdit, file *splice.File) (*splice.File, error) {
	if err := e.refuseGenerated(file.Text()); err != nil {
		return nil, err
	}
	if err := s.checkKeyOwners(ctx, e, file); err != nil {
		return nil, err
	}
	next, undo, err := file.Set(e.Set.Keys())
	if err != nil {
		return nil, e.cannotEdit(err)
	}
	// A marked value was a state's, and what it named may be long gone when we leave.
	for _, key := range e.Set.Keys() {
		if len(file.Read(key.Location).Owners) > 0 {
			delete(undo.Keys, key.Location.String())
		}
	}
	s.outcome.Replaced = undo
	return next, nil
}

// checkNewEntries keeps an index from naming a path that is not there. At plan, the same apply may yet write it.
func (s *step) checkNewEntries(ctx context.Context, file, was, now string) error {
	if !kustomization.IsIndex(file) || s.preview {
		return nil
	}
	added, _ := entryChanges(was, now)
	for _, name := range added {
		entry := join(Parent(file), name)
		isRemote := strings.ContainsAny(name, ":?") || strings.HasPrefix(name, "github.com/")
		if has, err := s.draft.has(ctx, entry); err != nil {
			return err
		} else if !has && !isRemote && !s.batch[entry] {
			return refuse(wouldBreak, "%s would list %s, which is not in Git. Correct the entry, or add `depends_on` for the resource that writes it.", file, entry)
		}
	}
	return nil
}

// Spell gives the text of each location.
func Spell(locations []splice.Location) []string {
	texts := make([]string, len(locations))
	for i, location := range locations {
		texts[i] = location.String()
	}
	return texts
}
