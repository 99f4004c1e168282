package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

const allowHandover = "allow_path_handover = true"

// handover is a change of configuration under which something wanted could leave Git.
type handover struct {
	before, after string
	// taint is an address to taint in between, and flags go to the plan of the change.
	taint string
	flags []string
	// kept are the paths and objects that every commit must have.
	kept     []string
	refusals []string
	// dropped is a path that nobody wants afterwards, if there is one.
	dropped string
	// moved is the block that makes the change safe, if there is one.
	moved string
}

// begin applies the first configuration, and returns its commit.
func (h handover) begin(s *site) string {
	s.declare(s.secondAlias(), h.before)
	s.Apply()
	if h.taint != "" {
		s.Must("taint", h.taint)
	}
	return s.repo.Tip("main")
}

// countedNamespaces declares a file for each of n<from> to n<to>, by count. names
// is where it reads their names: local.names, or terraform_data.names.output.
func countedNamespaces(names string, from, to int) string {
	return fmt.Sprintf("locals { names = formatlist(\"n%%d\", range(%d, %d)) }\n", from, to+1) + knownLater("names", "local.names") +
		block("gitops_file", "each", "count = length(local.names)", `path = "${`+names+`[count.index]}.yaml"`,
			fmt.Sprintf("content = %q", namespaceManifest("${"+names+"[count.index]}")))
}

func countedPaths(from, to int) (paths []string) {
	for n := from; n <= to; n++ {
		paths = append(paths, fmt.Sprintf("generated/n%d.yaml", n))
	}
	return paths
}

var (
	oldNamespace = namespacesFile("old", "a.yaml", "a")
	oldToNew     = moved("gitops_file.old", "gitops_file.new")
	// Which of two rules speaks first depends on the order in which Terraform plans.
	takenPath = []string{pathChangesHands, fileExists}

	renamedResource = handover{
		before: oldNamespace, after: namespacesFile("new", "a.yaml", "a"),
		kept: []string{"generated/a.yaml"}, refusals: takenPath, moved: oldToNew,
	}
	renamedResourceAndPath = handover{
		before: oldNamespace, after: namespacesFile("new", "b.yaml", "a"),
		kept: []string{"Namespace/a"}, refusals: []string{objectChanges}, moved: oldToNew,
	}
	shiftedUnknownPaths = handover{
		before: countedNamespaces("terraform_data.names.output", 1, 25), after: countedNamespaces("terraform_data.names.output", 0, 25),
		kept: countedPaths(1, 25), refusals: []string{pathMayChange},
	}
	taintedMover = handover{
		before: oldNamespace, taint: "gitops_file.old",
		after: namespacesFile("old", "b.yaml", "a") + namespacesFile("taker", "a.yaml", "b", "depends_on = [gitops_file.old]"),
		kept:  []string{"generated/a.yaml"}, refusals: []string{pathChangesHands, objectChanges, fileExists},
	}
)

func TestAPlanThatCouldLoseSomethingIsRefused(t *testing.T) {
	t.Parallel()
	for name, h := range map[string]handover{
		"a rename": renamedResource,
		"a rename onto another alias": {
			before: oldNamespace, after: namespacesFile("new", "a.yaml", "a", onSecondAlias),
			kept: []string{"generated/a.yaml"}, refusals: []string{fileExists}, moved: oldToNew,
		},
		"a rename in two targeted runs": {
			before: oldNamespace, after: renamedResource.after, flags: []string{"-target=gitops_file.new"},
			kept: []string{"generated/a.yaml"}, refusals: []string{fileExists}, moved: oldToNew,
		},
		"an object changes resource and path": renamedResourceAndPath,
		"an object moves between files that stay": {
			before: namespacesFile("one", "one.yaml", "a b") + namespacesFile("two", "two.yaml", "c"),
			after:  namespacesFile("one", "one.yaml", "a") + namespacesFile("two", "two.yaml", "b c", "depends_on = [gitops_file.one]"),
			kept:   []string{"Namespace/b"}, refusals: []string{objectChanges},
		},
		"count shifts 25 unknown paths":                 shiftedUnknownPaths,
		"a tainted resource leaves its path to another": taintedMover,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cli.Default(t))
			start := h.begin(s)
			s.inEach(pipelines, func(t *testing.T, s *site, p pipeline) {
				s.declare(s.secondAlias(), h.after)
				result := p.apply(t, s.Workspace, h.flags...)
				if result.Code == 0 && h.flags != nil {
					p.apply(t, s.Workspace, "-target=gitops_file.old")
				}
				wantAlways(t, s.since(start), h.kept...)
				wantRefusal(t, result, h.refusals...)
				if s.repo.Tip("main") != start {
					t.Fatalf("the refused change made a commit:\n%s", result.Output)
				}
				if h.moved != "" {
					wantSaid(t, result, "moved")
				}
			})
			if h.moved != "" {
				s = s.fork(t, start)
				s.declare(s.secondAlias(), h.after, h.moved)
				planFileOnly.mustApply(t, s.Workspace)
				wantAlways(t, s.since(start), h.kept...)
				s.PlanIsClean()
			}
		})
	}
}

func TestAnAllowedHandoverRemovesNothingWanted(t *testing.T) {
	t.Parallel()
	anotherPlan := pipeline{name: "another plan in between", between: func(_ *testing.T, w *cli.Workspace) { w.Plan("-destroy") }}
	for name, h := range map[string]handover{
		"a rename": renamedResource,
		"count shifts known paths": {
			before: countedNamespaces("local.names", 0, 3), after: countedNamespaces("local.names", 1, 3), kept: countedPaths(1, 3),
			dropped: "generated/n0.yaml",
		},
		"count shifts 25 unknown paths":                 shiftedUnknownPaths,
		"a tainted resource leaves its path to another": taintedMover,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cli.Default(t))
			s.settings = allowHandover
			start := h.begin(s)
			s.inEach(append([]pipeline{anotherPlan}, pipelines...), func(t *testing.T, s *site, p pipeline) {
				s.declare(h.after)
				result := p.mustApply(t, s.Workspace)
				wantAlways(t, s.since(start), h.kept...)
				// What nobody wants may stay, but never in silence.
				if s.repo.Files("main")[h.dropped] != "" {
					wantSaid(t, result, fileLeft, h.dropped)
				}
				if p.name == planFileOnly.name {
					s.PlanIsClean()
				}
			})
		})
	}
}

// everydayApps declares three resources for each app, with values that are unknown
// when role changes, and one whose path is unknown in the first plan.
func everydayApps(role, namespacePath string, apps ...string) []string {
	each := `for_each = toset(["` + strings.Join(apps, `", "`) + `"])`
	return []string{
		knownLater("role", fmt.Sprintf("%q", role)), knownLater("cluster", `"prod"`),
		block("gitops_config_map", "app", each, "name = each.key", `namespace = "shop"`, "kustomization = true",
			"data = { role = terraform_data.role.output }"),
		block("gitops_file", "account", each, `path = "shop/account-${each.key}.yaml"`, "kustomization = true",
			`object = { apiVersion = "v1", kind = "ServiceAccount", metadata = { name = each.key, namespace = "shop", annotations = { role = terraform_data.role.output } } }`),
		block("gitops_file", "values", each, `path = "${each.key}/values.yaml"`, `content = "role: ${terraform_data.role.output}\n"`),
		block("gitops_file", "cluster", `path = "${terraform_data.cluster.output}.yaml"`, `content = "role: ${terraform_data.role.output}\n"`),
		namespacesFile("namespace", namespacePath, "shop", "kustomization = true"),
	}
}

func TestAnAllowedHandoverShowsTheHotfixThatItUndoes(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.settings = "allow_path_handover = true"
		s.declare(fileBlock("old", "a.yaml", "a: 1\n"))
		s.Apply()
		s.edit("generated/a.yaml", headed(siteOwner, "a: hotfix\n"))
		s.declare(fileBlock("new", "a.yaml", "a: 1\n"))
		wantSaid(t, s.Plan("-refresh=false"), "-a: hotfix")
	})
}

func TestEverydayWorkMeetsNoRefusal(t *testing.T) {
	t.Parallel()
	for _, p := range pipelines {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cli.Default(t))
			for _, step := range []struct {
				name   string
				blocks []string
			}{
				{"a first apply", everydayApps("one", "shop/ns.yaml", "cart", "search")},
				{"a rotation", everydayApps("two", "shop/ns.yaml", "cart", "search")},
				{"a rename of a path", everydayApps("two", "shop/namespace.yaml", "cart", "search")},
				{"one app for another, in a rotation", everydayApps("three", "shop/namespace.yaml", "cart", "orders")},
			} {
				t.Log(step.name)
				start := s.repo.Tip("main")
				s.declare(step.blocks...)
				wantUnsaid(t, p.mustApply(t, s.Workspace), "Warning")
				snapshots := s.since(start)
				wantNoGap(t, snapshots)
				wantNothingPruned(t, snapshots, readIndex)
			}
			s.wantListed("generated/shop/kustomization.yaml",
				"account-cart.yaml", "account-orders.yaml", "configmap-cart.yaml", "configmap-orders.yaml", "namespace.yaml")
			s.wantFile("generated/orders/values.yaml", headed(siteOwner, "role: three\n"))
			if _, left := s.repo.File("main", "generated/search/values.yaml"); left {
				t.Error("the app that was removed still has its file")
			}
		})
	}
}
