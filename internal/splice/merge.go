package splice

import "slices"

// Proposal is a change from one text to another that is nothing but edits of keys.
// It can be made again on a third text, where Git would see neighbouring lines conflict.
type Proposal struct {
	path      string
	documents []proposedDocument
}

type proposedDocument struct {
	difference
	was, proposed *File
}

// Propose finds the keys that differ. It reports false if editing them would not give
// the proposed text to the byte.
func Propose(path, was, proposed string) (Proposal, bool) {
	p := Proposal{path: path}
	before, beforeErr := parseStream(path, was)
	after, afterErr := parseStream(path, proposed)
	if beforeErr != nil || afterErr != nil || was == proposed {
		return p, false
	}
	documents := []Document{{}}
	if roots := before.src.roots; len(roots) > 1 {
		documents = nil
		for i, root := range roots[:min(len(roots), len(after.src.roots))] {
			if before.src.textOf(root) != after.src.textOf(after.src.roots[i]) {
				documents = append(documents, (&place{node: root}).identity())
			}
		}
	}
	for _, document := range documents {
		d := proposedDocument{difference: difference{emptied: map[string]Original{}}}
		d.was, beforeErr = before.choose(document)
		d.proposed, afterErr = after.choose(document)
		if beforeErr != nil || afterErr != nil {
			return p, false
		}
		d.compare(Location{}, d.was.root, d.proposed.root)
		p.documents = append(p.documents, d)
	}
	replayed, ok := p.Onto(was)
	return p, ok && replayed == proposed
}

// Marked reports whether each key that differs has a marker in one of the two texts.
func (p Proposal) Marked() bool {
	return !slices.ContainsFunc(p.documents, func(d proposedDocument) bool { return slices.ContainsFunc(d.locations, d.isUnmarked) })
}

// OnlyMarked leaves out the keys that have a marker in neither text.
func (p Proposal) OnlyMarked() Proposal {
	p.documents = slices.Clone(p.documents)
	for i, d := range p.documents {
		p.documents[i].locations = slices.DeleteFunc(slices.Clone(d.locations), d.isUnmarked)
	}
	return p
}

func (d proposedDocument) isUnmarked(location Location) bool {
	return len(d.was.Read(location).Owners)+len(d.proposed.Read(location).Owners) == 0
}

// Onto makes the edits to another text. It reports false if that has changed one of the same keys.
func (p Proposal) Onto(text string) (string, bool) { return p.onto(text, false) }

// Around makes the edits but for those to keys that the text has changed. If even that fails, it makes none.
func (p Proposal) Around(text string) string {
	if edited, ok := p.onto(text, true); ok {
		return edited
	}
	return text
}

func (p Proposal) onto(text string, skipConflicts bool) (string, bool) {
	for _, d := range p.documents {
		f, err := Parse(p.path, text, d.was.document)
		if err != nil {
			return "", false
		}
		if f = d.onto(f, skipConflicts); f == nil {
			return "", false
		}
		text = f.Text()
	}
	return text, true
}

func (d proposedDocument) onto(f *File, skipConflicts bool) *File {
	var set []Key
	var release []Location
	undo := Undo{Keys: map[string]Original{}, Parents: d.emptied}
	for _, location := range d.locations {
		was, now, w := d.was.Read(location), f.Read(location), d.proposed.follow(location)
		switch proposed := d.proposed.Read(location); {
		case now.Same(proposed):
		case !now.Same(was) || now.Enclosing != was.Enclosing || shifted(location, d.was, f):
			if !skipConflicts {
				return nil
			}
		case !w.arrived():
			release, undo.Keys[location.String()] = append(release, location), Original{Absent: true}
		case len(proposed.Owners) == 0 && f.follow(location).arrived():
			release, undo.Keys[location.String()] = append(release, location), w.end.original()
		default:
			set = append(set, Key{Location: location, Value: proposed.Value, Owner: append(proposed.Owners, "")[0]})
		}
	}
	// Keys come before others go, so that a parent that has both is never emptied.
	f, _, err := f.Set(set)
	if err == nil {
		f, err = f.Release(release, undo)
	}
	if err != nil {
		return nil
	}
	return f
}
