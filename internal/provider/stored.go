package provider

import (
	"context"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
)

// stored is a resource as state has it.
type stored struct {
	state  model
	record record
	// tainted says that the record had to be worked out: Terraform withholds it from a tainted object's Delete.
	tainted bool
	target  target
	// location is repository_path, empty for the repository's root.
	location string
	// files are as of the last refresh, by path from the repository's root.
	files map[string]shown
	// offered has what the attributes show under create_only, and files is then empty.
	offered map[string]shown
	oneFile bool
}

// load returns nil if there is no state.
func (r *fileResource) load(ctx context.Context, state tftypes.Value, private privateState) *stored {
	if state.IsNull() {
		return nil
	}
	m := r.kind.decode(ctx, attributesOf(state))
	s := &stored{state: m, target: m.common().target(), location: m.common().location(), files: m.shown(), oneFile: !r.kind.hasManyFiles()}
	var found bool
	if s.record, found = getPrivate[record](ctx, private, recordKey); s.record.CreateOnly || !found && m.createOnly().ValueBool() {
		s.offered, s.files = s.files, map[string]shown{}
	}
	if !found {
		s.record, s.tainted = r.recollect(s), true
	}
	for _, file := range s.record.Leaving {
		s.record.Loose = set(s.record.Loose, file, looseFile{Root: s.root()})
	}
	s.record.Leaving = nil
	if !s.record.OwnRepository && r.isHome(s.target.repository) {
		s.target.repository = r.repository
	}
	return s
}

// recollect takes what we wrote to be what the arguments in state make.
func (r *fileResource) recollect(s *stored) record {
	rec := record{Blobs: map[string]string{}, Indexed: s.state.common().Kustomization.ValueBool(), OwnRepository: true, CreateOnly: s.offered != nil}
	for file := range s.files {
		rec.Blobs[file] = ""
	}
	made, _ := s.state.build(r.defaults)
	for _, out := range made.files {
		file := guard.File{Path: path.Join(s.location, out.name), Text: out.text}
		if _, held := rec.Blobs[file.Path]; held {
			rec.Blobs[file.Path] = git.BlobID(edit.Bytes(file, unlessFalse(s.state.common().Header), r.editor.Owner)).String()
		}
	}
	return rec
}

// root is the generated_path that the files were written under.
func (s *stored) root() string {
	argument, _ := edit.CleanDir(text(*s.state.pathArgument()))
	return strings.TrimSuffix(strings.TrimSuffix(s.location, argument), "/")
}

// directory is the one that keep_directory keeps.
func (s *stored) directory() string {
	if s.oneFile {
		return edit.Parent(s.location)
	}
	return s.location
}

// strays are the files that the last refresh found beside ours.
func (s *stored) strays() map[string]git.Hash {
	strays := map[string]git.Hash{}
	for file, found := range s.files {
		if _, held := s.record.Blobs[file]; !held {
			strays[file] = found.blob
		}
	}
	return strays
}

// holder is the object's hold on its files.
func (s *stored) holder() holder {
	h := holder{Target: s.target.key(), ID: s.record.ID, Replaces: s.record.Replaces, Plan: s.record.Plan, Loose: map[string]bool{}, NewIndexes: s.record.newIndexes}
	h.Holding = edit.Holding{Owner: s.record.Owner, Files: make(map[string]edit.Held, len(s.record.Blobs))}
	for file, loose := range s.record.Loose {
		blob := plumbing.NewHash(loose.Blob)
		h.Files[file], h.Loose[file] = edit.Held{Written: blob, Seen: blob, Root: loose.Root}, true
	}
	root := s.root()
	for file, blob := range s.record.Blobs {
		held := edit.Held{Written: plumbing.NewHash(blob), Seen: s.files[file].blob, Root: root}
		if s.record.Imported {
			held.Written = git.Hash{}
		}
		if kustomization.IsIndex(file) || edit.IsCluster(s.files[file].text) {
			held.SeenText = s.files[file].text
		}
		h.Files[file] = held
	}
	return h
}

func hexBlobs(blobs map[string]git.Hash) map[string]string {
	hex := make(map[string]string, len(blobs))
	for file, blob := range blobs {
		hex[file] = blob.String()
	}
	return hex
}

// nameWithin is a file's path within a resource, and empty for a resource's only file.
func nameWithin(location, file string) string {
	if location == "" {
		return file
	}
	return strings.TrimPrefix(strings.TrimPrefix(file, location), "/")
}

// displayText is text as Terraform can hold it: it normalises strings to NFC, and
// would mangle bytes that are not UTF-8.
func displayText(text string) string {
	if !isText(text) {
		return fmt.Sprintf("(binary, %d bytes)", len(text))
	}
	return norm.NFC.String(text)
}

func isText(content string) bool { return utf8.ValidString(content) }
