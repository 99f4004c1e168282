package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

const listed = "kustomization = true"

// wantBuilt fails the test unless kustomize gives exactly these Namespaces for a directory.
func wantBuilt(t *testing.T, files snapshot, dir, names string) {
	t.Helper()
	built := strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(runKustomize(t, files, dir))), " "), "Namespace/", "")
	if built != names {
		t.Fatalf("%s builds %q, want %q", dir, built, names)
	}
}

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

// Each case is a change that would break the build of generated/apps, or leave a manifest out of it.
func TestAccWhatWasBuiltStaysBuilt(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	const theirs = "generated/apps/theirs.yaml"
	personsIndex := map[string]string{appsIndex: "resources:\n  - theirs.yaml\n", theirs: namespaceManifest("theirs")}
	plainA, listedA := namespacesFile("a", "apps/a.yaml", "a"), namespacesFile("a", "apps/a.yaml", "a", listed)
	for name, c := range map[string]struct {
		// before is applied, byHand is committed, and then the change is made.
		before, change string
		byHand         map[string]string
		// refusal is what the refusal names. Without it, the change must pass.
		refusal []string
		// wayOut is a configuration that passes instead, under kustomization_root if root is set.
		wayOut string
		root   bool
		// built is what generated/apps gives at the end.
		built string
	}{
		"written beside an index": {
			byHand: personsIndex, change: plainA,
			refusal: []string{indexWouldBreak, "generated/apps/a.yaml", "kustomization = true"}, wayOut: listedA, built: "a theirs",
		},
		"written beside an index for something else to read": {
			byHand: personsIndex, change: namespacesFile("a", "apps/a.yaml", "a", "kustomization = false"), built: "theirs",
		},
		"moved beside an index": {
			before: namespacesFile("a", "plain/a.yaml", "a"), byHand: personsIndex, change: plainA,
			refusal: []string{indexWouldBreak, "generated/apps/a.yaml"}, wayOut: listedA, built: "a theirs",
		},
		"a new index above a person's directory": {
			byHand: map[string]string{"generated/apps/sub/theirs.yaml": namespaceManifest("theirs")}, change: listedA,
			refusal: []string{indexWouldBreak, "generated/apps/sub/theirs.yaml", "kustomization_root"}, wayOut: listedA, root: true, built: "a theirs",
		},
		"a new index above a person's index": {
			byHand: map[string]string{"generated/apps/sub/theirs.yaml": namespaceManifest("theirs"), "generated/apps/sub/" + indexName: personsIndex[appsIndex]},
			change: listedA, refusal: []string{indexWouldBreak, "generated/apps/sub/theirs.yaml"}, wayOut: listedA, root: true, built: "a theirs",
		},
		"a new index beside UTF-16": {
			byHand: map[string]string{theirs: inUTF16(namespaceManifest("theirs"))}, change: listedA, refusal: []string{"theirs.yaml"},
		},
		"a new index beside a duplicate key": {
			byHand: map[string]string{theirs: namespaceManifest("theirs") + "  name: theirs\n"}, change: listedA, refusal: []string{"theirs.yaml"},
		},
		"a listed file moves down": {
			before: listedA, change: namespacesFile("a", "apps/sub/a.yaml", "a", listed), built: "a",
		},
		"the argument is dropped": {before: listedA, change: plainA, built: "a"},
		"a file that an index above lists is removed": {
			before: namespacesFile("a", "apps/sub/a.yaml", "a"),
			byHand: map[string]string{appsIndex: "resources:\n  - sub/a.yaml\n  - theirs.yaml\n", theirs: namespaceManifest("theirs")}, built: "theirs",
		},
		"a patch is removed": {
			before:  namespacesFile("a", "apps/patch.yaml", "theirs"),
			byHand:  map[string]string{appsIndex: personsIndex[appsIndex] + "patches:\n  - path: patch.yaml\n", theirs: namespaceManifest("theirs")},
			refusal: []string{indexWouldBreak, "generated/apps/patch.yaml", appsIndex}, built: "theirs",
		},
		"a neighbour holds the object": {
			byHand: personsIndex, change: namespacesFile("a", "apps/a.yaml", "theirs", listed), refusal: []string{indexWouldBreak, theirs}, built: "theirs",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cli.Default(t))
			if c.before != "" {
				s.declare(c.before)
				s.Apply()
			}
			start := s.repo.Commit("main", "By hand", c.byHand)
			s.declare(c.change)
			if c.refusal == nil {
				s.Apply()
				s.PlanIsClean()
			} else if s.ApplyFails(c.refusal...); s.repo.Tip("main") != start {
				t.Fatal("the refused change made a commit")
			}
			if c.root {
				s.settings = `kustomization_root = "apps"`
			}
			if c.wayOut != "" {
				s.declare(c.wayOut)
				s.applyMaking(1)
			}
			if c.built != "" {
				wantBuilt(t, s.repo.Files("main"), "generated/apps", c.built)
			}
		})
	}
}

func TestAnIndexThatArrivesAfterThePlanIsSeen(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.declare(namespacesFile("a", "apps/a.yaml", "a"))
	s.Plan("-out=" + cli.PlanFile)
	s.edit(appsIndex, "resources: []\n")
	wantRefusal(t, s.Run("apply", cli.PlanFile), indexWouldBreak)
	s.wantPaths(appsIndex)
}

func TestAccAManifestThatOvertakesANewIndexIsListed(t *testing.T) {
	testkit.Acceptance(t)
	p := proposerOnGitHub(t)
	p.declare(namespacesFile("a", "apps/a.yaml", "a", listed))
	p.Apply()
	p.repo.Commit(forges.Base, map[string]string{"generated/apps/theirs.yaml": namespaceManifest("theirs")})
	p.mergeLast()
	wantBuilt(t, p.repo.Fake.Files(forges.Base), "generated/apps", "a")

	p.Apply()
	p.pullsAre(forge.Merged, forge.Open)
	p.mergeLast()
	wantBuilt(t, p.repo.Fake.Files(forges.Base), "generated/apps", "a theirs")
	p.PlanIsClean()
}

func TestAProposedIndexNeedNotListWhatSomethingElseReads(t *testing.T) {
	p := proposerOnGitHub(t)
	p.declare(namespacesFile("a", "apps/a.yaml", "a", listed),
		namespacesFile("b", "apps/b.yaml", "b", "kustomization = false", "depends_on = [gitops_file.a]"))
	p.Apply()
	p.PlanIsClean()
}

func TestAccOneRootBuildsManyModuleCalls(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.settings = `kustomization_root = "."`
	common := []string{`name = "app"`, "namespace = var.name", listed}
	s.Write("app/main.tf", cli.Requirements+"variable \"name\" {}\n"+
		block("gitops_service_account", "this", common...)+block("gitops_config_map", "this", common...)+
		block("gitops_external_name", "this", append(common, `hostname = "db.example.com"`)...))
	declare := func(apps int) {
		s.declare(fmt.Sprintf("module \"app\" {\n source = \"./app\"\n count = %d\n name = \"team-${count.index}\"\n}", apps))
	}
	most := testkit.Size(8, 40)
	declare(most)
	s.Must("get")
	for _, apps := range []int{most, most - 1} {
		start := s.repo.Tip("main")
		declare(apps)
		wantUnsaid(t, s.Apply(), "Warning")
		var built []string
		for _, files := range s.since(start)[1:] {
			built = runKustomize(t, files, "generated")
		}
		if len(built) != 3*apps {
			t.Fatalf("the root builds %d objects for %d apps", len(built), apps)
		}
	}
	s.PlanIsClean()
}
