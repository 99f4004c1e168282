package edit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// KeyFile is a document, in a file that others keep, of which a resource owns keys.
type KeyFile struct {
	Path     string          `json:"path"`
	Document splice.Document `json:"document,omitzero"`
	// Cluster says that locations start at the metadata of an Argo CD cluster's Secret.
	Cluster bool `json:"cluster,omitempty"`
}

// KeyHolding is the keys that a resource has in a KeyFile. Its JSON is a stored format.
type KeyHolding struct {
	KeyFile
	// Owner is the name that they were written under, which still counts as ours.
	Owner string `json:"owner"`
	// Marked says that they were written with markers.
	Marked bool `json:"marked,omitempty"`
	// Keys are by location.
	Keys map[string]HeldKey `json:"keys"`
	Undo splice.Undo        `json:"undo,omitzero"`
	// Rival is the base branch's blob, if the plan saw it contest our pull request.
	Rival string `json:"rival,omitempty"`
}

// HeldKey is one key of a KeyHolding.
type HeldKey struct {
	// Written has the values of ours that Git may hold, the newest last.
	Written []splice.Value `json:"written"`
	// Seen is what the plan saw.
	Seen Sight `json:"seen,omitzero"`
	// Leaving says that it was given up, and that the base branch may not have lost it yet.
	Leaving bool `json:"leaving,omitempty"`
}

// Sight is what a look at a key found.
type Sight struct {
	Exists bool         `json:"exists,omitempty"`
	Value  splice.Value `json:"value,omitzero"`
	// Hidden stands for any value: not even the hash of a secret is stored.
	Hidden bool `json:"hidden,omitempty"`
}

func (s Sight) shows(found splice.Found) bool {
	return s.Hidden || s.Exists == found.Exists && splice.Equal(s.Value.Data, found.Value)
}

// Wrote tells whether a value is one of ours.
func (k HeldKey) Wrote(value any) bool {
	return slices.ContainsFunc(k.Written, func(written splice.Value) bool { return splice.Equal(written.Data, value) })
}

// Locations lists the keys that match, in order.
func (h KeyHolding) Locations(matches func(HeldKey) bool) []splice.Location {
	var locations []splice.Location
	for _, text := range slices.Sorted(maps.Keys(h.Keys)) {
		if location, err := splice.ParseLocation(text); err == nil && matches(h.Keys[text]) {
			locations = append(locations, location)
		}
	}
	return locations
}

// Has tells whether what a file has at a held location is still ours: by its marker, or else by its value.
func (h KeyHolding) Has(location splice.Location, found splice.Found) bool {
	key, held := h.Keys[location.String()]
	if !held || !found.Exists || found.Enclosing != "" && found.Enclosing != h.Owner {
		return false
	}
	if len(found.Owners) == 0 {
		return key.Wrote(found.Value)
	}
	return slices.Equal(found.Owners, []string{h.Owner})
}

// ErrNoKeyFile says that a file, or the chosen document, is not there.
var ErrNoKeyFile = errors.New("no such file or document")

// Parse reads the file's text. Its error is a Refusal, and may be ErrNoKeyFile too.
func (f KeyFile) Parse(text string, exists bool) (file *splice.File, err error) {
	switch {
	case !exists:
		way := "Correct `path`, which starts at the repository's root, or commit the file first."
		if f.Cluster {
			way = "Correct `name` or `path`, or first apply the gitops_cluster that writes it."
		}
		return nil, errors.Join(refuse("File not found", "There is no file at %q to set keys in. %s", f.Path, way), ErrNoKeyFile)
	case f.Cluster:
		file, err = splice.ParseCluster(f.Path, text)
	default:
		file, err = splice.Parse(f.Path, text, f.Document)
	}
	if errors.Is(err, splice.ErrNoDocument) {
		return nil, errors.Join(f.cannotEdit(err), ErrNoKeyFile)
	}
	return file, f.cannotEdit(err)
}

func (f KeyFile) cannotEdit(err error) error {
	if err == nil {
		return nil
	}
	return refuse("File cannot be edited", "%s: %s.", f.Path, err)
}

// ReadKeyFile parses a file of a tree.
func (e *Editor) ReadKeyFile(ctx context.Context, tree Tree, f KeyFile) (*splice.File, error) {
	texts, err := Texts(ctx, tree, f.Path)
	if err != nil {
		return nil, err
	}
	text, exists := texts[f.Path]
	return f.Parse(text, exists)
}

// Editable is editable_paths.
type Editable []string

// NewEditable checks the globs.
func NewEditable(patterns []string) (Editable, error) {
	var editable Editable
	for i, pattern := range patterns {
		clean, err := CleanDir(pattern)
		if err != nil || clean == "" || !doublestar.ValidatePattern(clean) {
			return nil, fmt.Errorf(`element %d is not a glob from the repository's root; write one such as "apps/*/values.yaml"`, i)
		}
		editable = append(editable, clean)
	}
	return editable, nil
}

// PermitKeys says why keys of a file may not be set.
func (e *Editor) PermitKeys(file string) error {
	if slices.ContainsFunc(e.Editable, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }) {
		return nil
	}
	if _, inside := Within(e.Root.Dir, file); inside {
		return e.Root.Permit(file)
	}
	return fmt.Errorf("%q is outside generated_path (%q), and matches none of the provider's editable_paths %q; add a glob for it there",
		file, e.Root.Dir, []string(e.Editable))
}
