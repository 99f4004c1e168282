package provider

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// holder is an object's hold on its files, which passes to the object that replaces it.
type holder struct {
	edit.Holding
	Target claims.Target
	// Loose has those of the files that may or may not be there.
	Loose      map[string]bool
	NewIndexes newIndexes
	ID         string
	Replaces   []string
	// Plan is the session that planned the change.
	Plan string
	// Retain says that files which are no longer wanted stay.
	Retain bool
	// Unclaimed says that the plan could not compare what it gives up with other resources' claims.
	Unclaimed bool
	// forgotten says that the object has left state.
	forgotten bool
}

type place struct {
	target claims.Target
	path   string
}

// noteLine is what a plan's note says of one resource.
type noteLine struct {
	Plan    string
	Target  claims.Target
	Wants   []string
	Unknown bool
	// Releases has the blobs that it gives up under allow_path_handover.
	Releases map[string]git.Hash
	// Replaces is the object that it replaces, and First the path by which it is known.
	Replaces *holder
	First    string
}

// handovers passes files from one object of a configuration to another: within an apply,
// and from a plan to its apply through a note.
type handovers struct {
	note *claims.Note[noteLine]

	mu sync.Mutex
	// noted is the plan that left a note, which has the paths in wanted, and perhaps unknown ones.
	noted    string
	wanted   map[string][]claims.Target
	unknown  bool
	passed   map[place]holder
	released map[place]git.Hash
	// succeeded has the ids of the objects whose files a new one has taken over.
	succeeded map[string]bool
}

// noteFile is apart for each provider block that writes somewhere else.
func noteFile(settings ...string) string {
	key := strings.Join(settings, "\n")
	if isUnknown(key) {
		return ""
	}
	return filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), "gitops", fmt.Sprintf("%.8x.note", sha256.Sum256([]byte(key))))
}

func newHandovers(file string) *handovers {
	h := &handovers{
		wanted: map[string][]claims.Target{},
		passed: map[place]holder{}, released: map[place]git.Hash{}, succeeded: map[string]bool{},
	}
	var lines []noteLine
	h.note, lines = claims.TakeNote[noteLine](file)
	for _, line := range lines {
		// Two provider blocks with the same settings share the file, and neither has all the claims.
		h.noted, h.unknown = line.Plan, h.unknown || line.Unknown || line.Plan != lines[0].Plan
		for _, file := range line.Wants {
			h.wanted[file] = append(h.wanted[file], line.Target)
		}
		h.release(line.Target, line.Releases)
		if line.Replaces != nil {
			h.pass(line.Target, line.First, *line.Replaces)
		}
	}
	return h
}

// pass leaves an object's files to the one that replaces it, which is known by its first
// path. If the plan did not know that, they go to whichever wants them, and the rest stay.
func (h *handovers) pass(target claims.Target, first string, from holder) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if first != "" {
		h.passed[place{target, first}] = from
		return
	}
	from.Retain = true
	for file := range from.Files {
		h.passed[place{from.Target, file}] = from
	}
}

// inherited returns what was passed to a new object.
func (h *handovers) inherited(target claims.Target, paths []string) holder {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, file := range paths {
		if from, ok := h.passed[place{target, file}]; ok {
			return from
		}
	}
	return holder{}
}

// succeed records that a new object has the files of the one before it.
func (h *handovers) succeed(target claims.Target, first, id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.succeeded[id] = true
	delete(h.passed, place{target, first})
}

func (h *handovers) hasSuccessor(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return id != "" && h.succeeded[id]
}

// release lets any resource replace these blobs.
func (h *handovers) release(target claims.Target, blobs map[string]git.Hash) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for file, blob := range blobs {
		h.released[place{target, file}] = blob
	}
}

func (h *handovers) releasedAt(target claims.Target, file string) git.Hash {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.released[place{target, file}]
}

// consult asks a plan's note whether anything wants a path. Without sure, it cannot tell.
func (h *handovers) consult(plan string, target claims.Target, file string) (wanted, sure bool) {
	if plan == "" || plan != h.noted {
		return false, false
	}
	wanted = slices.ContainsFunc(h.wanted[file], target.MayBe)
	// Two URLs can be one repository.
	elsewhere := slices.ContainsFunc(h.wanted[file], claims.Target{Branch: target.Branch}.MayBe)
	return wanted, wanted || !h.unknown && !elsewhere
}
