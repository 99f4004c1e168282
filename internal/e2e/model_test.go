package e2e_test

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// model is one of two states that share a repository's directories and indexes.
// It edits its configuration and the repository at random, and knows what should follow.
type model struct {
	*site
	*modelConfig
	proxy *gitserver.Proxy
	build builder
}

func TestModel(t *testing.T) {
	t.Parallel()
	runModel(newSite(t, cli.Default(t)), 0, readIndex)
}

// TestAccModel takes other steps, on OpenTofu, and has kustomize build each commit.
func TestAccModel(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	runModel(newSite(t, cli.CLI{Name: "tofu", Path: testkit.Tool(t, "tofu")}), 1, remembering(runKustomize))
}

func runModel(s *site, stream uint64, build builder) {
	steps, seed := numberFromEnv(s.t, modelStepsVariable, 6), numberFromEnv(s.t, modelSeedVariable, 1)
	random, serial, proxy := rand.New(rand.NewPCG(uint64(seed), stream)), new(int), s.behindProxy(gitserver.Options{})
	var states []*model
	for _, state := range []*site{s, s.neighbour("clusters/dev")} {
		states = append(states, &model{state, newModelConfig(random, serial), proxy, build})
	}
	for step := range steps {
		m := states[random.IntN(len(states))]
		s.t.Logf("step %d, for %s", step, m.owner)
		m.step()
		if random.IntN(3) == 0 {
			m.blunder()
		}
	}
}

func (m *model) step() {
	before, applied := m.wanted(), slices.Collect(maps.Keys(m.resources))
	edited := m.handEdit(before)
	start := m.repo.Tip("main")
	story := m.revise()
	var args []string
	var replaced *modelResource
	if name, r := m.pick(); r != nil && m.moved == "" && m.random.IntN(3) == 0 && slices.Contains(applied, name) {
		args, replaced = []string{"-replace=" + r.address(name)}, r
	}
	run, targets := pipelines[m.random.IntN(len(pipelines))], m.targets()
	m.t.Logf("%s: %s %s %s", run.name, strings.Join(story, "; "), args, targets)
	m.declareAll()

	if targets != nil {
		run.mustApply(m.t, m.Workspace, targets...)
	}
	// A kill loses state. A replacement is cut in two by an interruption, or if it creates first, by the loss of its plan's note.
	stopped, killed := m.random.IntN(3) == 0, false
	if stopped {
		killed, args = m.interruptedApply(args), nil
	}
	halved := replaced != nil && (stopped || replaced.createFirst && run.between != nil)
	if result := run.apply(m.t, m.Workspace, args...); result.Code != 0 {
		m.t.Logf("refused (killed %t, replacement cut in two %t)", killed, halved)
		if !killed && !halved {
			m.t.Fatal(result.Output)
		}
		wantRefusal(m.t, result, takenPath...)
		if halved && result.Says("has other text, and no owner") {
			replaced.overwrite = true
		}
		m.takeWayOut(halved && replaced.createFirst)
	}
	m.PlanIsClean()

	snapshots := m.since(start)
	m.verify(snapshots, before)
	after := m.wanted()
	for file := range before {
		if after[file] == "" && snapshots[len(snapshots)-1][file] != "" && file != edited && !killed && !halved {
			m.t.Fatalf("%s was given up, and is still there", file)
		}
	}
}

func (m *model) declareAll() { m.declare(append(m.blocks(), m.secondAlias())...) }

// takeWayOut applies once with the settings that the refusals name.
func (m *model) takeWayOut(handover bool) {
	if m.settings = "adopt = true"; handover {
		m.settings += "\n" + allowHandover
	}
	m.declareAll()
	m.Apply()
	m.settings = ""
	for _, r := range m.resources {
		r.overwrite = false
	}
	m.declareAll()
	m.applyMaking(0)
}

func (m *model) verify(snapshots []snapshot, before map[string]string) {
	first, last, after := snapshots[0], snapshots[len(snapshots)-1], m.wanted()
	wantNoGap(m.t, snapshots)
	for _, files := range snapshots {
		for _, file := range slices.Concat(slices.Collect(maps.Keys(first)), slices.Collect(maps.Keys(files))) {
			if before[file] == "" && after[file] == "" && path.Base(file) != indexName && files[file] != first[file] {
				m.t.Fatalf("a commit changed %s, which is not ours", file)
			}
		}
	}
	for file, text := range after {
		if !strings.HasSuffix(last[file], text) {
			m.t.Fatalf("%s is %q, want it to end in %q", file, last[file], text)
		}
	}
	was, is := wantNothingPruned(m.t, snapshots, m.build)
	m.wantDeployed(m.t, is)
	for file, text := range first {
		for _, object := range inBoth(inBoth(objectsIn(text), objectsIn(last[file])), was) {
			if !slices.Contains(is, object) {
				m.t.Fatalf("%s stays in %s, but is no longer deployed", object, file)
			}
		}
	}
}

// handEdit returns the file of ours that it edits, which then has no header to show whose it is.
func (m *model) handEdit(ours map[string]string) (disowned string) {
	file := anyKey(m.random, ours)
	switch action := m.random.IntN(5); {
	case action == 0 && file != "":
		m.t.Logf("remove %s by hand", file)
		m.repo.Remove("main", "Remove by hand", file)
	case action == 1 && file != "":
		m.t.Logf("edit %s by hand", file)
		m.edit(file, m.newFile().text(file))
		return file
	case action == 2:
		file = "generated/" + m.newPath()
		m.t.Logf("commit %s by hand", file)
		m.edit(file, m.newFile().text(file))
	}
	return ""
}

// blunder makes a change that could lose a file or an object. It must be refused, with no commit.
func (m *model) blunder() {
	name, r := m.pick()
	if r == nil {
		return
	}
	start, state, renamed := m.repo.Tip("main"), m.site, *r
	config := &modelConfig{resources: maps.Clone(m.resources)}
	delete(config.resources, name)
	config.resources["renamed"] = &renamed
	switch m.random.IntN(4) {
	case 0:
		m.t.Logf("blunder: rename %s without moved", name)
	case 1:
		m.t.Logf("blunder: rename %s onto the other alias", name)
		renamed.onAlias = !r.onAlias
	case 2:
		m.t.Logf("blunder: rename %s and its files", name)
		renamed.files = map[string]modelFile{}
		for file, manifest := range r.files {
			renamed.files[path.Join(path.Dir(file), "renamed-"+path.Base(file))] = manifest
		}
	case 3:
		m.t.Log("blunder: apply with an empty state")
		state = m.neighbour(m.owner)
	}
	state.declare(append(config.blocks(), m.secondAlias())...)
	wantRefusal(m.t, plainApply.apply(m.t, state.Workspace), fileExists, pathChangesHands, objectChanges, indexWouldBreak)
	if m.repo.Tip("main") != start {
		m.t.Fatal("the refused change made a commit")
	}
}

// interruptedApply kills or interrupts Terraform at its first push, just before
// the server takes it or just after.
func (m *model) interruptedApply(args []string) (killed bool) {
	kill, landed := m.random.IntN(2) == 0, m.random.IntN(2) == 0
	started := make(chan *cli.Process, 1)
	var busy sync.Mutex
	m.proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		busy.Lock()
		defer busy.Unlock()
		stop := func() {
			if process := <-started; kill {
				process.Kill()
			} else {
				process.Interrupt()
			}
		}
		if landed {
			defer stop()
			gitserver.LoseReply(w, r, next)
		} else {
			stop()
			gitserver.Drop(w, r, next)
		}
	}, 1, gitserver.IsPush)
	process := m.Start(append([]string{"apply", "-auto-approve"}, args...)...)
	started <- process
	process.Wait()
	busy.Lock()
	defer busy.Unlock()
	m.proxy.Clear()
	m.t.Logf("stopped an apply (kill %t, push landed %t)", kill, landed)
	return kill
}
