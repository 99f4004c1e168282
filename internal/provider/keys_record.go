package provider

import (
	"maps"
	"slices"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// keysRecord is the private state of a resource that owns keys. It is a stored format.
type keysRecord struct {
	// Holdings has the file that it writes to first, and then any whose keys are all leaving.
	Holdings []edit.KeyHolding `json:"holdings"`
	// Imported says that the keys were found by their markers, and may be another resource's.
	Imported bool `json:"imported,omitempty"`
	// Proposed says that the base branch has not yet been seen to agree with the last write.
	Proposed bool `json:"proposed,omitempty"`
	// These are as in record.
	Unsettled     bool   `json:"unsettled,omitempty"`
	OwnRepository bool   `json:"own_repository,omitempty"`
	Lineage       string `json:"lineage,omitempty"`
}

func isLive(key edit.HeldKey) bool    { return !key.Leaving }
func isLeaving(key edit.HeldKey) bool { return key.Leaving }
func isAny(edit.HeldKey) bool         { return true }

// sameFile takes a file's only document to be the one that is chosen once it has several.
func sameFile(a, b edit.KeyFile) bool {
	return a.Path == b.Path && (a.Document == b.Document || a.Document == splice.Document{} || b.Document == splice.Document{})
}

// givenUp returns the holdings with each key leaving that kept does not accept. With retain,
// those forget what was there, so that only their markers go.
func (rec keysRecord) givenUp(retain bool, kept func(file edit.KeyFile, at string) bool) []edit.KeyHolding {
	holdings := slices.Clone(rec.Holdings)
	for i := range holdings {
		h := &holdings[i]
		h.Keys, h.Undo = maps.Clone(h.Keys), h.Undo.Then(splice.Undo{})
		for at, key := range h.Keys {
			keeps := kept(h.KeyFile, at)
			if retain && !keeps && !key.Leaving {
				delete(h.Undo.Keys, at)
			}
			key.Leaving = !keeps
			h.Keys[at] = key
		}
	}
	return holdings
}

// forget drops the keys that match, and the holdings that are left with none but the first.
func (rec *keysRecord) forget(matches func(h edit.KeyHolding, key edit.HeldKey) bool) {
	var kept []edit.KeyHolding
	for i, h := range rec.Holdings {
		h.Keys = maps.Clone(h.Keys)
		maps.DeleteFunc(h.Keys, func(_ string, key edit.HeldKey) bool { return matches(h, key) })
		if h.Undo = h.Undo.Only(h.Locations(isAny)); i == 0 || len(h.Keys) > 0 {
			kept = append(kept, h)
		}
	}
	rec.Holdings = kept
}

// newest is the value that the resource last wrote.
func newest(key edit.HeldKey) any {
	if len(key.Written) == 0 {
		return nil
	}
	return key.Written[len(key.Written)-1].Data
}

// wrote makes a value a key's newest. Git may still hold the earlier ones until it is sure to have landed.
func wrote(key edit.HeldKey, value any, landed bool) edit.HeldKey {
	earlier := slices.DeleteFunc(slices.Clone(key.Written), func(v splice.Value) bool { return landed || splice.Equal(v.Data, value) })
	return edit.HeldKey{Written: append(earlier, splice.Value{Data: value}), Seen: edit.Sight{Exists: true, Value: splice.Value{Data: value}}}
}
