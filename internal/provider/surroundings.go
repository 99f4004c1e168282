package provider

import (
	"slices"
	"strings"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// surroundings lets the guard see across the resources of one run: a file is Secret data if
// another resource's kustomization says so, whichever of the two is planned first.
type surroundings struct {
	mu sync.Mutex
	// generators has the kustomizations that read each place, each one under the same pointer throughout.
	generators map[place][]*guard.File
	planned    map[place]plannedFile
}

// plannedFile is a file that a resource changes in this run.
type plannedFile struct {
	guard.File
	notSecret []string
}

// meet records a resource's files. It returns the generators that read them, and what to judge for
// the files that it brings together with a generator. Unchanged files count only as generators.
func (s *surroundings) meet(target claims.Target, input guard.Input, unchanged bool) (generators []guard.File, pairs []guard.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changed, read []plannedFile
	if !unchanged {
		changed = plannedFiles(input)
	}
	met := map[*guard.File]bool{}
	for _, file := range changed {
		readers := s.generators[place{target, file.Path}]
		if len(readers) > 0 {
			read = append(read, file)
		}
		for _, generator := range readers {
			if !met[generator] {
				met[generator], generators = true, append(generators, *generator)
			}
		}
	}
	pairs = beside(read, generators...)

	for _, file := range input.Files {
		var others []plannedFile
		for _, fed := range guard.FeedsSecret(file) {
			at := place{target, fed}
			if other, ok := s.planned[at]; ok {
				others = append(others, other)
			}
			s.generators = set(s.generators, at, append(s.generators[at], &file))
		}
		pairs = append(pairs, beside(others, file)...)
	}
	for _, file := range changed {
		s.planned = set(s.planned, place{target, file.Path}, file)
	}
	return generators, pairs
}

func plannedFiles(input guard.Input) (files []plannedFile) {
	judgedAtApply := map[string]bool{}
	for _, generator := range input.Context {
		for _, fed := range guard.FeedsSecret(generator) {
			judgedAtApply[fed] = true
		}
	}
	for _, file := range input.Files {
		// The apply may write the file before it hears of a generator that Git lacks, so an unknown value counts as a literal.
		if !judgedAtApply[file.Path] {
			file.Text = strings.ReplaceAll(file.Text, render.Unknown, "some=literal")
		}
		files = append(files, plannedFile{file, input.NotSecret})
	}
	return files
}

// beside returns what to judge for files that generators read. The guard parses the generators
// for each input, so neighbours with the same not_secret share one.
func beside(files []plannedFile, generators ...guard.File) (inputs []guard.Input) {
	for _, file := range files {
		if len(inputs) == 0 || !slices.Equal(inputs[len(inputs)-1].NotSecret, file.notSecret) {
			inputs = append(inputs, guard.Input{NotSecret: file.notSecret, Context: generators})
		}
		last := &inputs[len(inputs)-1]
		last.Files = append(last.Files, file.File)
	}
	return inputs
}

// vouched returns the not_secret of the resource that changes a file in this run, if there is one.
func (s *surroundings) vouched(at place) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.planned[at].notSecret
}
