package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// modelStepsVariable lengthens the model test, and modelSeedVariable varies it.
const (
	modelStepsVariable = "GITOPS_MODEL_STEPS"
	modelSeedVariable  = "GITOPS_MODEL_SEED"
)

// modelResource is a gitops_file, or a gitops_files if many is set.
type modelResource struct {
	many, indexed, createFirst, onAlias, overwrite bool
	// files is by path below generated/.
	files map[string]modelFile
}

// modelFile is a manifest of one object, which stays the same through its revisions and moves.
type modelFile struct{ object, revision int }

// modelConfig is a configuration that edits itself at random.
type modelConfig struct {
	random *rand.Rand
	// serial makes names, paths and texts unique, among all that share it.
	serial    *int
	resources map[string]*modelResource
	moved     string
}

func newModelConfig(random *rand.Rand, serial *int) *modelConfig {
	return &modelConfig{random: random, serial: serial, resources: map[string]*modelResource{}}
}

func numberFromEnv(t *testing.T, name string, fallback int) int {
	t.Helper()
	if os.Getenv(name) == "" {
		return fallback
	}
	number, err := strconv.Atoi(os.Getenv(name))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return number
}

// revise makes a few edits to a configuration that is applied, and tells of them.
func (m *modelConfig) revise() (story []string) {
	before := m.wanted()
	m.moved = ""
	for len(m.resources) < 3 {
		story = append(story, m.add())
	}
	for range 1 + m.random.IntN(3) {
		story = append(story, m.editOnce(before))
	}
	return story
}

// wanted has every file of the configuration, by path from the repository's root.
func (m *modelConfig) wanted() map[string]string {
	wanted := map[string]string{}
	for _, r := range m.resources {
		for file, manifest := range r.files {
			wanted["generated/"+file] = manifest.text(file)
		}
	}
	return wanted
}

func (f modelFile) text(file string) string {
	if path.Ext(file) == ".json" {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "n%d", "labels": {"revision": "r%d"}}}`, f.object, f.revision)
	}
	return namespaceManifest(fmt.Sprint("n", f.object)) + fmt.Sprintf("  labels:\n    revision: r%d\n", f.revision)
}

// wantDeployed fails the test unless the objects have those of each resource that asks to be listed.
func (m *modelConfig) wantDeployed(t *testing.T, objects []string) {
	t.Helper()
	for _, r := range m.resources {
		for file, manifest := range r.files {
			if r.indexed && !slices.Contains(objects, fmt.Sprint("Namespace/n", manifest.object)) {
				t.Fatalf("the object of %s is not deployed", file)
			}
		}
	}
}

func (r *modelResource) address(name string) string {
	if r.many {
		return "gitops_files." + name
	}
	return "gitops_file." + name
}

func (m *modelConfig) blocks() []string {
	blocks := []string{m.moved}
	for name, r := range m.resources {
		lines := []string{fmt.Sprint("kustomization = ", r.indexed), fmt.Sprintf("lifecycle { create_before_destroy = %t }", r.createFirst)}
		if r.overwrite {
			lines = append(lines, "overwrite = true")
		}
		if r.onAlias {
			lines = append(lines, onSecondAlias)
		}
		var files []string
		for file, manifest := range r.files {
			files = append(files, fmt.Sprintf("%q = %q", file, manifest.text(file)))
			if !r.many {
				blocks = append(blocks, fileBlock(name, file, manifest.text(file), lines...))
			}
		}
		if r.many {
			blocks = append(blocks, block("gitops_files", name, append(lines, "files = { "+strings.Join(files, ", ")+" }")...))
		}
	}
	return blocks
}

func (m *modelConfig) next() int {
	*m.serial++
	return *m.serial
}

func (m *modelConfig) newFile() modelFile { return modelFile{object: m.next()} }

func (m *modelConfig) newPath() string {
	return fmt.Sprintf("d%d/f%d%s", m.random.IntN(3), m.next(), []string{".yaml", ".json"}[m.random.IntN(2)])
}

func anyKey[V any](random *rand.Rand, of map[string]V) string {
	if len(of) == 0 {
		return ""
	}
	return slices.Sorted(maps.Keys(of))[random.IntN(len(of))]
}

func (m *modelConfig) pick() (string, *modelResource) {
	name := anyKey(m.random, m.resources)
	return name, m.resources[name]
}

// targets returns, now and then, the flag for a run of only one resource.
// Terraform refuses one that leaves out either side of a move.
func (m *modelConfig) targets() []string {
	if name, r := m.pick(); r != nil && m.moved == "" && m.random.IntN(4) == 0 {
		return []string{"-target=" + r.address(name)}
	}
	return nil
}

func (m *modelConfig) add() string {
	name, r := fmt.Sprint("r", m.next()), &modelResource{
		many: m.random.IntN(2) == 0, indexed: m.random.IntN(2) == 0, createFirst: m.random.IntN(3) == 0,
		onAlias: m.random.IntN(3) == 0, files: map[string]modelFile{m.newPath(): m.newFile()},
	}
	if m.resources[name] = r; r.many {
		r.files[m.newPath()] = m.newFile()
	}
	return "add " + name
}

func (m *modelConfig) editOnce(before map[string]string) string {
	name, r := m.pick()
	if r == nil || len(m.resources) < 8 && m.random.IntN(6) == 0 {
		return m.add()
	}
	file := anyKey(m.random, r.files)
	_, applied := before["generated/"+file]
	switch action := m.random.IntN(9); {
	case action == 0 && m.moved == "":
		delete(m.resources, name)
		return "remove " + name
	case action == 1 && m.moved == "" && applied:
		renamed := fmt.Sprint("r", m.next())
		m.resources[renamed] = r
		delete(m.resources, name)
		m.moved = moved(r.address(name), r.address(renamed))
		return "rename " + name + " to " + renamed
	case action == 2, action == 6:
		r.files[m.newPath()] = r.files[file]
		delete(r.files, file)
		return "move " + file
	case action == 3 && r.many:
		r.files[m.newPath()] = m.newFile()
		return "add a file to " + name
	case action == 7 && len(r.files) > 1:
		delete(r.files, file)
		return "drop " + file
	case action == 4:
		r.indexed = !r.indexed
		return "toggle the index of " + name
	case action == 5:
		r.onAlias = !r.onAlias
		return "switch the alias of " + name
	}
	r.files[file] = modelFile{r.files[file].object, m.next()}
	return "change " + file
}
