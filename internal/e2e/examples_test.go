package e2e_test

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

var updateExamples = flag.Bool("update-examples", false, "write each example's committed.txt")

func TestScenarioExamplesCommitWhatTheyShow(t *testing.T) {
	t.Parallel()
	for _, dir := range scenarioExamples(t) {
		t.Run(path.Base(dir), func(t *testing.T) {
			onSampledCLIs(t, func(t *testing.T, s *site) {
				wantUnsaid(t, s.applyScenario(dir), "Warning")
				s.wantCommittedAsShown(dir)
				s.PlanIsClean()
				// Other tests give the examples that wait a controller.
				s.Setenv("GITOPS_SKIP_SYNC", "1")
				s.Destroy()
				s.wantNoGeneratedFiles(keptFiles(t, dir))
			})
		})
	}
}

// scenarioExamples lists the examples that apply as they stand. The demo has a script of its own.
func scenarioExamples(t *testing.T) []string {
	t.Helper()
	return slices.DeleteFunc(exampleDirs(t, "examples/*/main.tf"), func(dir string) bool { return dir == "examples/demo" })
}

// exampleDirs lists the directories of the files that match, from the module's root.
func exampleDirs(t *testing.T, pattern string) []string {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join(cli.Root(t), pattern))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	for i, file := range dirs {
		dirs[i] = path.Dir(strings.TrimPrefix(file, cli.Root(t)+"/"))
	}
	return dirs
}

func projectFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(cli.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// copyExample leaves out whatever running the example by hand has put beside it.
func (s *site) copyExample(dir, to string) {
	s.t.Helper()
	source := os.DirFS(filepath.Join(cli.Root(s.t), dir))
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".terraform" || entry.Name() == "scratch.git":
			return fs.SkipDir
		case !entry.IsDir() && entry.Name() != ".terraform.lock.hcl" && !strings.Contains(name, ".tfstate"):
			s.Write(path.Join(to, name), projectFile(s.t, path.Join(dir, name)))
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) applyScenario(dir string) cli.Result {
	s.t.Helper()
	s.copyExample(dir, ".")
	s.commitKeptFiles(dir)
	s.Setenv("GITOPS_REPOSITORY", s.url)
	s.Must("get")
	return s.Apply()
}

// keptFiles are what Git holds before an example or a fixture is applied: its repository/, if it has one.
func keptFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(filepath.Join(cli.Root(t), dir, "repository")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = projectFile(t, path.Join(dir, "repository", name))
		}
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return files
}

func (s *site) commitKeptFiles(dir string) {
	s.t.Helper()
	if files := keptFiles(s.t, dir); len(files) > 0 {
		s.repo.Commit("main", "Add what people keep", files)
	}
}

func (s *site) wantCommittedAsShown(dir string) {
	s.t.Helper()
	files := s.repo.Files("main")
	delete(files, "README.md")
	kept := keptFiles(s.t, dir)
	maps.DeleteFunc(files, func(name, text string) bool { return text != "" && text == kept[name] })
	wantAsShown(s.t, dir, files)
}

func wantAsShown(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	var sections []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sections = append(sections, "# ==> "+name+" <==\n"+files[name])
	}
	got, shown := strings.Join(sections, "\n"), path.Join(dir, "committed.txt")
	if *updateExamples {
		if err := os.WriteFile(filepath.Join(cli.Root(t), shown), []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(projectFile(t, shown), got); diff != "" {
		t.Fatalf("%s is not what was committed; if you changed the example, pass -update-examples (-shown +committed):\n%s", shown, diff)
	}
}

// wantNoGeneratedFiles allows only what outlives a destroy: empty indexes, placeholders, and what people keep.
func (s *site) wantNoGeneratedFiles(kept map[string]string) {
	s.t.Helper()
	for name, text := range kept {
		s.wantFile(name, text)
	}
	for name, text := range s.repo.Files("main") {
		emptyIndex := path.Base(name) == "kustomization.yaml" && strings.Contains(text, "resources: []")
		if name != "README.md" && path.Base(name) != ".gitkeep" && !emptyIndex && kept[name] == "" {
			s.t.Errorf("%s outlived the destroy:\n%s", name, text)
		}
	}
}
