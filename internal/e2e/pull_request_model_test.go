package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

// modelState is a state that shares directories and their indexes with another.
type modelState struct {
	*proposer
	*modelConfig
	// had has each path that it has ever wanted: true if a person has changed the file
	// while its removal waited, or while no header shows it to be ours.
	had map[string]bool
}

// pullModel lets two states apply, and a person merge, close and edit, in any order.
type pullModel struct {
	t      *testing.T
	random *rand.Rand
	repo   *forges.Repo
	states []*modelState
}

func TestPullRequestModel(t *testing.T) {
	t.Parallel()
	steps, seed := numberFromEnv(t, modelStepsVariable, 6), numberFromEnv(t, modelSeedVariable, 1)
	m := &pullModel{t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), repo: forges.New(t, forge.GitHub)}
	serial := new(int)
	for _, owner := range []string{"prod", "dev"} {
		m.states = append(m.states, &modelState{newProposer(t, cli.Default(t), m.repo, owner), newModelConfig(m.random, serial), map[string]bool{}})
	}
	for _, s := range m.states {
		m.apply(s)
		m.merge(s)
	}
	byHand := []func(*modelState){m.merge, m.merge, m.merge, m.close, m.editBase, m.editBase, m.update}
	for step := range steps {
		s := m.states[m.random.IntN(len(m.states))]
		t.Logf("step %d, for %s", step, s.owner)
		m.apply(s)
		// Closing matters most to a pull request that removes a file.
		if m.open(s) != 0 && m.repo.Run("diff", "--no-renames", "--name-only", "--diff-filter=D", forges.Base+"..."+s.branch()) != "" && m.random.IntN(2) == 0 {
			m.close(s)
		}
		for range m.random.IntN(4) {
			byHand[m.random.IntN(len(byHand))](m.states[m.random.IntN(len(m.states))])
		}
	}
}

// open returns the number of a state's open pull request, or zero.
func (m *pullModel) open(s *modelState) (number int64) {
	for _, pull := range m.repo.Pulls() {
		if pull.State == forge.Open && pull.Head == s.branch() {
			number = pull.Number
		}
	}
	return number
}

func (m *pullModel) anyMethod() forge.Method { return forge.Methods[m.random.IntN(len(forge.Methods))] }

func (m *pullModel) apply(s *modelState) {
	var story []string
	if len(s.resources) == 0 || m.random.IntN(5) > 0 {
		story = s.revise()
	}
	for file := range s.wanted() {
		if _, known := s.had[file]; !known {
			s.had[file] = false
		}
	}
	run, targets := pipelines[m.random.IntN(len(pipelines))], s.targets()
	m.t.Logf("apply (%s): %s %s", run.name, strings.Join(story, "; "), targets)
	base := m.repo.Tip(forges.Base)
	s.declareWith()
	if targets != nil {
		run.mustApply(m.t, s.Workspace, targets...)
	}
	result := run.apply(m.t, s.Workspace)
	if m.repo.Tip(forges.Base) != base {
		m.t.Fatal("the apply changed base")
	}
	merged, number := forges.Base, m.open(s)
	if result.Code == 0 {
		s.PlanIsClean()
	} else if number == 0 || strings.Count(result.Output, "Error: ") != strings.Count(result.Output, "Error: "+removalNotMerged) {
		m.t.Fatal(result.Output)
	}

	if number != 0 {
		var err error
		if merged, err = m.repo.Fake.TryMerge(number, forge.Squash); err != nil {
			m.t.Fatalf("after an apply, the pull request cannot be merged: %v", err)
		}
	}
	m.verify(s, []snapshot{m.repo.Fake.Files(base), m.repo.Fake.Files(merged)})

	if number != 0 && result.Code == 0 && len(s.resources) > 0 && m.random.IntN(4) == 0 {
		var triggers []string
		for name, r := range s.resources {
			triggers = append(triggers, r.address(name)+".commit_sha")
		}
		method := m.anyMethod()
		m.t.Logf("gitops_merge: %s", method)
		s.declareWith(block("gitops_merge", "this",
			fmt.Sprintf("method = %q", method), `timeout = "2m"`, "triggers = ["+strings.Join(triggers, ", ")+"]"))
		s.Apply()
		s.PlanIsClean()
		m.verify(s, snapshotsSince(base, m.repo.Run, m.repo.Fake.Files))
	}
}

// declareWith writes the configuration. Its two aliases share the pull request.
func (s *modelState) declareWith(more ...string) {
	alias := fmt.Sprintf("provider \"gitops\" {\n alias = \"second\"\n repository = %q\n owner = %q\n pull_request = { forge = %q }\n}", s.repo.URL, s.owner, s.repo.Kind)
	s.declare(slices.Concat(s.blocks(), more, []string{alias})...)
}

// verify holds what the merge of a state's pull request does to base, commit by commit.
func (m *pullModel) verify(s *modelState, snapshots []snapshot) {
	m.t.Helper()
	base, merged, wanted := snapshots[0], snapshots[len(snapshots)-1], s.wanted()
	for file, text := range wanted {
		if !strings.HasSuffix(merged[file], text) {
			m.t.Fatalf("%s would be %q, want it to end in %q", file, merged[file], text)
		}
	}
	// However many pull requests were closed on the way.
	for file, edited := range s.had {
		if wanted[file] == "" && !edited && merged[file] != "" {
			m.t.Fatalf("%s was given up, and would stay", file)
		}
	}
	wantNoGap(m.t, snapshots)
	was, is := wantNothingPruned(m.t, snapshots, readIndex)
	s.wantDeployed(m.t, is)
	for file, text := range base {
		if _, ours := s.had[file]; !ours && path.Base(file) != indexName && merged[file] != text {
			m.t.Fatalf("%s is not this state's, and would become %q", file, merged[file])
		}
		for _, object := range inBoth(inBoth(objectsIn(text), objectsIn(merged[file])), was) {
			if !slices.Contains(is, object) {
				m.t.Fatalf("%s would be pruned, as the index lacks it", file)
			}
		}
	}
}

// merge is a person's, so the pull request may be stale.
func (m *pullModel) merge(s *modelState) {
	number, method := m.open(s), m.anyMethod()
	if number == 0 {
		return
	}
	if _, err := m.repo.Fake.TryMerge(number, method); err == nil {
		m.t.Logf("merge by hand: %s", method)
		base := m.repo.Tip(forges.Base)
		m.repo.Merge(number, method, m.random.IntN(2) == 0)
		wantNoGap(m.t, snapshotsSince(base, m.repo.Run, m.repo.Fake.Files))
	}
}

func (m *pullModel) close(s *modelState) {
	if number := m.open(s); number != 0 {
		m.t.Log("close")
		m.repo.Close(number)
	}
}

func (m *pullModel) update(s *modelState) {
	number := m.open(s)
	if number == 0 {
		return
	}
	if _, err := m.repo.Fake.TryMerge(number, forge.MergeCommit); err == nil && m.repo.Run("merge-base", forges.Base, s.branch()) != m.repo.Tip(forges.Base) {
		m.t.Log("merge base into the branch")
		m.repo.Update(s.branch(), nil)
	}
}

func (m *pullModel) editBase(s *modelState) {
	base := m.repo.Fake.Files(forges.Base)
	file := anyKey(m.random, s.had)
	var text string
	switch action := m.random.IntN(3); {
	case action == 0 || base[file] == "":
		file = "generated/" + s.newPath()
		text = s.newFile().text(file)
	case action == 1:
		if text = s.newFile().text(file); path.Ext(file) == ".yaml" {
			text = headed(s.owner, text)
		}
		s.had[file] = s.had[file] || path.Ext(file) != ".yaml" || s.wanted()[file] == ""
	}
	m.t.Logf("by hand, %s becomes %d bytes", file, len(text))
	m.repo.Commit(forges.Base, map[string]string{file: text})
}
