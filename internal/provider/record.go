package provider

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// recordKey names a record in private state.
const recordKey = "record"

// record is what a resource remembers beyond its attributes. It is a stored
// format: fields may be added, and none may change its meaning.
type record struct {
	Owner string `json:"owner"`
	// Blobs has the blob that we last wrote or imported at each path from the
	// repository's root. The blob_id attribute follows hand edits; this does not.
	Blobs map[string]string `json:"blobs"`
	// Superseded has other blobs of ours that Git may have at those paths: earlier ones,
	// while a pull request holds the last, and those of a push whose outcome is unknown.
	// withoutImages of an earlier text stands for all that Flux may make of it.
	Superseded map[string][]string `json:"superseded,omitempty"`
	// Edited has the paths that a person has edited or deleted since, each with withoutImages of our text, if it has that.
	Edited map[string]string `json:"edited,omitempty"`
	// FromBase says that the last refresh found nothing waiting in a pull request, so what
	// became of the one in state explains no later change.
	FromBase bool `json:"from_base,omitempty"`
	// Loose has further files that are ours while Git has that very blob, and that are to be removed unless wanted.
	Loose map[string]looseFile `json:"loose,omitempty"`
	// Leaving is version 1's Loose, which had no blobs.
	Leaving []string `json:"leaving,omitempty"`
	Indexed bool     `json:"indexed,omitempty"`
	newIndexes
	// OwnRepository says that the resource named its repository itself.
	OwnRepository bool `json:"own_repository,omitempty"`
	// Unsettled says that the last refresh could not vouch for the files, so the next apply
	// must write them even if nothing seems to differ. Unread says that it did not reach Git.
	Unsettled bool `json:"unsettled,omitempty"`
	Unread    bool `json:"unread,omitempty"`
	// Imported says that Blobs were found in a directory, and never configured.
	Imported bool `json:"imported,omitempty"`
	// CreateOnly says that the attributes show files that were offered once, and are not held.
	// Proposed has those of them that went into a pull request, until that has ended.
	CreateOnly bool     `json:"create_only,omitempty"`
	Proposed   []string `json:"proposed,omitempty"`
	// MovedFrom is the repository's name in the state of another provider's resource.
	MovedFrom string `json:"moved_from,omitempty"`
	// ID tells the object from every other. Replaces has those of the objects that it
	// replaced under create_before_destroy, which an interrupted run leaves deposed.
	ID       string   `json:"id,omitempty"`
	Replaces []string `json:"replaces,omitempty"`
	// Plan is the session that last refreshed it with allow_path_handover, whose note an update needs.
	Plan string `json:"plan,omitempty"`
	// Bookmark is of the last refresh or write.
	Bookmark batch.Bookmark `json:"bookmark,omitzero"`
}

// newIndexes were only proposed when we made them, so manifests may have arrived that they lack.
type newIndexes struct {
	NewIndexes []string `json:"new_indexes,omitempty"`
	// Since is a tip of the base branch from before the first of them.
	Since string `json:"since,omitempty"`
	// Overtaking has, by index, those manifests, as the last refresh found them.
	Overtaking map[string][]string `json:"overtaking,omitempty"`
}

// with is what a write leaves to be watched. Only a refresh lets an index go.
func (n newIndexes) with(result batch.Result) newIndexes {
	if n.Overtaking = nil; result.PullRequestURL == "" || len(result.NewIndexes) == 0 {
		return n
	}
	if len(n.NewIndexes) == 0 {
		n.Since = result.BaseTip.String()
	}
	n.NewIndexes = append(edit.Without(n.NewIndexes, result.NewIndexes), result.NewIndexes...)
	return n
}

// looseFile is one whose removal is only proposed, or that a failed apply may have written.
type looseFile struct {
	Blob string `json:"blob"`
	// Root is the generated_path that it was written under.
	Root string `json:"root"`
	// Attempted says that it was to be written, and not removed.
	Attempted bool `json:"attempted,omitempty"`
}

// supersede notes another blob of ours that a path may have.
func (rec *record) supersede(file string, blob git.Hash) {
	if was, held := rec.Blobs[file]; held && !blob.IsZero() && was != blob.String() && !slices.Contains(rec.Superseded[file], blob.String()) {
		rec.Superseded = set(rec.Superseded, file, append(rec.Superseded[file], blob.String()))
	}
}

// revert takes a file that Git holds for the last that we wrote, if it is another of ours.
func (rec *record) revert(file string, found git.Hash) {
	if slices.Contains(rec.Superseded[file], found.String()) {
		rec.Superseded[file] = append(edit.Without(rec.Superseded[file], []string{found.String()}), rec.Blobs[file])
		rec.Blobs[file] = found.String()
	}
}

// set makes the map if need be.
func set[K comparable, V any](values map[K]V, key K, value V) map[K]V {
	if values == nil {
		values = map[K]V{}
	}
	values[key] = value
	return values
}

// attempted notes what a push whose outcome is unknown may have written.
func (rec *record) attempted(blobs map[string]git.Hash, root string) {
	for file, blob := range blobs {
		if _, held := rec.Blobs[file]; held {
			rec.supersede(file, blob)
		} else {
			rec.Loose = set(rec.Loose, file, looseFile{blob.String(), root, true})
		}
	}
	rec.Unsettled = true
}

// privateState is the framework's private state, whose type it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func getPrivate[T record | planNote | mergeRecord | syncRecord | keysRecord | keysNote](ctx context.Context, private privateState, key string) (value T, found bool) {
	data, _ := private.GetKey(ctx, key)
	return value, json.Unmarshal(data, &value) == nil
}

func setPrivate[T record | planNote | mergeRecord | syncRecord | keysRecord | keysNote](ctx context.Context, private privateState, key string, value T) diag.Diagnostics {
	data, err := json.Marshal(value)
	if err != nil {
		return failure("Unable to store private state", err.Error())
	}
	return private.SetKey(ctx, key, data)
}
