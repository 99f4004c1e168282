package e2e_test

import (
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

func TestAHotfixAfterThePlanSurvivesItsApply(t *testing.T) {
	t.Parallel()
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	s.declare(fileBlock("updated", "updated.yaml", "a: 1\n"), fileBlock("moved", "moved.yaml", "a: 1\n"),
		fileBlock("removed", "removed.yaml", "a: 1\n"), fileBlock("replaced", "replaced.yaml", "a: 1\n"),
		block("gitops_files", "many", `files = { "stays.yaml" = "a: 1\n", "dropped.yaml" = "a: 1\n" }`))
	s.Apply()
	hotfix := map[string]string{}
	for name := range strings.FieldsSeq("updated moved removed replaced dropped") {
		hotfix["generated/"+name+".yaml"] = headed(siteOwner, "a: hotfix\n")
	}
	commitHotfix := func() {
		if _, err := s.repo.TryCommit("main", "Hotfix", hotfix); err != nil {
			t.Error(err)
		}
	}
	s.inEach(pipelines, func(t *testing.T, s *site, p pipeline) {
		s.declare(fileBlock("updated", "updated.yaml", "a: 2\n"), fileBlock("moved", "elsewhere.yaml", "a: 1\n"),
			fileBlock("replaced", "replaced.yaml", "a: 2\n"), block("gitops_files", "many", `files = { "stays.yaml" = "a: 1\n" }`))
		late := p
		if p.name == plainApply.name {
			proxy.Inject(gitserver.Before(commitHotfix), 1, gitserver.IsPush)
		} else {
			late.between = func(t *testing.T, w *cli.Workspace) {
				forgetPlanData(t, w)
				commitHotfix()
			}
		}
		result := late.apply(t, s.Workspace, "-replace=gitops_file.replaced")
		files := s.repo.Files("main")
		for file, text := range hotfix {
			if files[file] != text {
				t.Errorf("the hotfix to %s has become %q", file, files[file])
			}
		}
		wantRefusal(t, result, planIsStale)

		t.Log("a new plan shows the hotfix, and may then undo it")
		wantSaid(t, p.mustApply(t, s.Workspace), "a: hotfix")
		s.wantPaths("generated/updated.yaml", "generated/elsewhere.yaml", "generated/replaced.yaml", "generated/stays.yaml")
		s.wantFile("generated/replaced.yaml", headed(siteOwner, "a: 2\n"))
	})
}

// Terraform 1.9.3 to 1.11 plan a removal before they refresh, and drop what the refresh finds
// if the removal fails. -refresh=false does the same on every CLI.
func TestARemovalThatIsPlannedWithoutARefreshIsRefusedOnlyOnce(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.keepValues(keptValues)
		s.declare(fileBlock("edited", "edited.yaml", "a: 1\n"), fileBlock("taken", "taken.yaml", "a: 1\n"), valuesBlock("v", `values = { role = "new" }`))
		s.Apply()
		s.edit("generated/edited.yaml", headed(siteOwner, "a: hotfix\n"))
		s.edit("generated/taken.yaml", headed("clusters/dev", "a: 1\n"))
		s.replaceInKept("'new'", "patched")
		tip := s.repo.Tip("main")

		s.declare()
		first := s.Run("apply", "-auto-approve", "-refresh=false")
		wantSaid(t, first, "Removal from generated/edited.yaml may be refused", "Removal from "+keptFile+" may be refused", `now owned by "clusters/dev"`)
		wantUnsaid(t, first, "generated/taken.yaml may be refused")
		wantRefusal(t, first, planIsStale)
		if s.repo.Tip("main") != tip {
			t.Fatal("the apply undid an edit that its plan did not show")
		}

		wantSaid(t, s.Apply("-refresh=false"), "a: hotfix", "patched")
		s.wantPaths(keptFile, "generated/taken.yaml")
		s.wantFile(keptFile, keptValues)
	})
}

func TestARemovalIsPlannedWithoutARefreshOrKnownSettings(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.Apply()
		s.settings = "timeout = terraform_data.timeout.output"
		s.declare(knownLater("timeout", `"1m"`))
		s.Apply("-refresh=false")
		s.wantPaths()
	})
}

func TestADestroyThatCannotReadGitStillWarnsOfWhatItLeaves(t *testing.T) {
	t.Parallel()
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	s.settings = "keep_files = true"
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	s.Apply()
	proxy.Inject(gitserver.Status(404, "Repository not found."), gitserver.Always, nil)
	wantSaid(t, s.Plan("-destroy", "-refresh=false"), fileLeft, "`keep_files` is on")
}

func TestDestroyingAnImportedDirectorySparesWhatWasNeverConfigured(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.repo.Commit("main", "Fill by hand", map[string]string{"generated/app/a.yaml": "a: 1\n", "generated/app/by-hand.yaml": "b: 2\n"})
	app := block("gitops_files", "app", `directory = "app"`, `files = { "a.yaml" = "a: 1\n" }`)
	s.declare(app)
	s.Must("import", "gitops_files.app", "app")
	s.inEach(pipelines, func(t *testing.T, s *site, p pipeline) {
		s.declare(app)
		result := p.mustApply(t, s.Workspace, "-destroy")
		s.wantFile("generated/app/by-hand.yaml", "b: 2\n")
		wantSaid(t, result, fileLeft, "1 destroyed")
	})
}

func TestNothingOutsideAllowedPathsIsRemoved(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.declare(fileBlock("removed", "out/removed.yaml", "a: 1\n"), fileBlock("moved", "out/moved.yaml", "a: 1\n"),
		block("gitops_files", "many", `files = { "in/stays.yaml" = "a: 1\n", "out/dropped.yaml" = "a: 1\n" }`))
	s.Apply()
	s.settings = `allowed_paths = ["in/**"]`
	outside := []string{"generated/out/removed.yaml", "generated/out/moved.yaml", "generated/out/dropped.yaml"}
	s.inEach(pipelines, func(t *testing.T, s *site, p pipeline) {
		s.declare(fileBlock("moved", "in/moved.yaml", "a: 1\n"), block("gitops_files", "many", `files = { "in/stays.yaml" = "a: 1\n" }`))
		result := p.mustApply(t, s.Workspace)
		s.wantPaths(append(outside, "generated/in/moved.yaml", "generated/in/stays.yaml")...)
		wantSaid(t, result, fileLeft, "allowed_paths")
		if p.name == planFileOnly.name {
			s.PlanIsClean()
		}
	})
}

func TestKeepFilesLetsTheControllerFollowGeneratedPath(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	stays := namespacesFile("a", "apps/a.yaml", "a", "kustomization = true")
	s.declare(stays, namespacesFile("b", "apps/b.yaml", "b", "kustomization = true"))
	s.Apply()
	start := s.repo.Tip("main")

	s.settings = `generated_path = "clusters/prod"`
	s.declare(stays)
	wantSaid(t, s.Plan(), "Warning: "+generatedPathMove, "keep_files")

	s.settings += "\nkeep_files = true"
	s.declare(stays)
	wantSaid(t, planFileOnly.mustApply(t, s.Workspace), fileLeft, "generated/apps/a.yaml", "generated/apps/b.yaml")
	wantAlways(t, s.since(start), "generated/apps/a.yaml", "generated/apps/b.yaml")
	s.wantListed(appsIndex, "a.yaml", "b.yaml")
	s.wantListed("clusters/prod/apps/kustomization.yaml", "a.yaml")

	t.Log("what was kept is forgotten")
	s.settings = `generated_path = "clusters/prod"`
	s.declare(stays)
	s.PlanIsClean()
	s.Destroy()
	s.wantPaths(appsIndex, "generated/apps/a.yaml", "generated/apps/b.yaml", "clusters/prod/apps/kustomization.yaml")
}
