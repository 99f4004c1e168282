package provider

import (
	"strings"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/kustomization"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// surroundings lets the guard see across the resources of one run: a file is Secret data if
// another resource's kustomization says so, whichever of the two is planned first.
type surroundings struct {
	mu         sync.Mutex
	generators map[place][]guard.File
	inputs     map[place]guard.Input
}

// meet records a resource's files. It returns the generators that read them, and what to judge for
// each file that it brings together with a generator. Unchanged files count only as generators.
func (s *surroundings) meet(target claims.Target, input guard.Input, unchanged bool) (generators []guard.File, pairs []guard.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	judgedAtApply := map[string]bool{}
	for _, generator := range input.Context {
		for _, fed := range guard.FeedsSecret(generator) {
			judgedAtApply[fed] = true
		}
	}
	own := map[place]guard.Input{}
	for _, file := range input.Files {
		if unchanged {
			break
		}
		at := place{target, file.Path}
		// The apply may write the file before it hears of a generator that Git lacks, so an unknown value counts as a literal.
		if !judgedAtApply[file.Path] {
			file.Text = strings.ReplaceAll(file.Text, render.Unknown, "some=literal")
		}
		own[at] = guard.Input{Files: []guard.File{file}, NotSecret: input.NotSecret, Context: s.generators[at]}
		if generators = append(generators, s.generators[at]...); len(s.generators[at]) > 0 {
			pairs = append(pairs, own[at])
		}
	}
	for _, file := range input.Files {
		if !kustomization.IsIndex(file.Path) {
			continue
		}
		for _, fed := range guard.FeedsSecret(file) {
			at := place{target, fed}
			if other, planned := s.inputs[at]; planned {
				other.Context = []guard.File{file}
				pairs = append(pairs, other)
			}
			s.generators = set(s.generators, at, append(s.generators[at], file))
		}
	}
	for at, alone := range own {
		s.inputs = set(s.inputs, at, alone)
	}
	return generators, pairs
}

// vouched returns the not_secret of the resource that changes a file in this run, if there is one.
func (s *surroundings) vouched(at place) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inputs[at].NotSecret
}
