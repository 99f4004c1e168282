package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

func bumpedImage(tag, rest string) string {
	return "tag: " + tag + ` # {"$imagepolicy": "flux-system:shop:tag"}` + "\n" + rest
}

func TestDriftThatIsUndoneIsNamed(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(fileBlock("a", "a.yaml", "role: bad\n", "lifecycle { ignore_changes = all }"),
			fileBlock("b", "b.yaml", "b: 1\n"), fileBlock("c", "c.yaml", "c: 1\n"), fileBlock("d", "d.yaml", "d: 1\n"))
		wantUnsaid(t, s.Apply(), "Hand edit")
		s.edit("generated/a.yaml", headed(siteOwner, "role: good\n"))
		s.edit("generated/b.yaml", "b: 2\n")
		s.repo.Remove("main", "Remove by hand", "generated/c.yaml")
		result := s.Apply()
		for _, name := range []string{"a", "b", "c"} {
			wantSaid(t, result, "Hand edit in generated/"+name+".yaml will be undone")
		}
		wantUnsaid(t, result, "Hand edit in generated/d.yaml")
		s.wantFile("generated/a.yaml", headed(siteOwner, "role: bad\n"))
		wantUnsaid(t, s.PlanIsClean(), "Hand edit")
	})
}

func TestDriftCanFailThePlan(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.settings = `on_drift = "fail"`
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"), fileBlock("b", "b.yaml", "b: 1\n"))
		s.Apply()
		s.edit("generated/a.yaml", headed(siteOwner, "a: 2\n"))
		s.repo.Remove("main", "Remove by hand", "generated/b.yaml")
		s.declare(fileBlock("a", "moved.yaml", "a: 1\n"), fileBlock("b", "b.yaml", "b: 1\n"))
		s.PlanFails("Hand edit in generated/a.yaml would be undone", "generated/b.yaml (deleted)")

		s.declare(fileBlock("a", "a.yaml", "a: 2\n"))
		wantUnsaid(t, s.applyMaking(0), "Hand edit")
		s.edit("generated/a.yaml", headed(siteOwner, "a: 3\n"))
		s.Destroy()
		s.wantPaths()

		s.settings = `on_drift = "ignore"`
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.PlanFails("Invalid on_drift", "`keep`")
	})
}

func TestDriftIsKeptUntilOurTextChanges(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.settings = `on_drift = "keep"`
		declare := func(round, late string) {
			s.declare(block("terraform_data", "later", "triggers_replace = "+round),
				fileBlock("gone", "gone.yaml", "a: 1\n"), fileBlock("image", "image.yaml", bumpedImage("v1", "role: bad\n")),
				block("gitops_file", "late", `path = "late.yaml"`, `content = terraform_data.later.id != "" ? "a: `+late+`\n" : ""`),
				block("gitops_files", "app", `directory = "app"`, "kustomization = true", fmt.Sprintf(`files = { "a.yaml" = %q, "b.yaml" = %q, "c.yaml" = %q }`,
					namespaceManifest("a"), namespaceManifest("b"), namespaceManifest("c"+round))))
		}
		declare("1", "1")
		s.Apply()
		edits := map[string]string{
			"generated/image.yaml": headed(siteOwner, bumpedImage("v2", "role: good\n")),
			"generated/late.yaml":  "a: edited\n",
			"generated/app/a.yaml": headed(siteOwner, namespaceManifest("edited")),
		}
		s.repo.Commit("main", "Edit by hand", edits)
		s.repo.Remove("main", "Remove by hand", "generated/gone.yaml", "generated/app/b.yaml")
		s.edit("generated/app/kustomization.yaml", "resources:\n- a.yaml\n- c.yaml\n")
		s.PlanIsClean()

		declare("2", "1")
		wantSaid(t, s.applyMaking(1), "Hand edit in generated/app is kept", "Hand edit in generated/late.yaml may be undone")
		for file, text := range edits {
			s.wantFile(file, text)
		}
		s.wantFile("generated/app/c.yaml", headed(siteOwner, namespaceManifest("c2")))
		s.wantListed("generated/app/kustomization.yaml", "a.yaml", "c.yaml")
		wantSaid(t, s.PlanIsClean(), "generated/gone.yaml (deleted)")

		declare("2", "2")
		wantSaid(t, s.Apply("-replace=gitops_file.gone"), "Hand edit in generated/late.yaml will be undone")
		s.wantFile("generated/late.yaml", headed(siteOwner, "a: 2\n"))
		s.wantFile("generated/gone.yaml", headed(siteOwner, "a: 1\n"))
		s.wantFile("generated/image.yaml", edits["generated/image.yaml"])
	})
}

func TestDriftIsNeitherABumpNorOurOwnUnlisting(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.settings = `on_drift = "fail"`
		const index = "resources:\n- a.yaml\n"
		stays := fileBlock("image", "image.yaml", bumpedImage("v1", "")) + fileBlock("a", "apps/a.yaml", namespaceManifest("a"), "kustomization = false")
		s.declare(stays, fileBlock("index", "apps/kustomization.yaml", index+"- b.yaml\n"), fileBlock("b", "apps/b.yaml", namespaceManifest("b"), "kustomization = false"))
		s.Apply()
		s.edit("generated/image.yaml", headed(siteOwner, bumpedImage("v2", "")))
		s.Destroy("-target=gitops_file.b")
		s.wantListed(appsIndex, "a.yaml")

		s.declare(stays, fileBlock("index", "apps/kustomization.yaml", index+"namespace: apps\n"))
		wantUnsaid(t, s.applyMaking(1), "Hand edit")
		s.edit(appsIndex, headed(siteOwner, "resources: []\nnamespace: apps\n"))
		s.PlanFails("Hand edit in " + appsIndex)
	})
}

func TestDriftTellsARevertFromAClosedPullRequest(t *testing.T) {
	t.Parallel()
	repo := forges.New(t, forge.GitHub)
	p := newProposer(t, cli.Default(t), repo, siteOwner)
	p.credentials = `on_drift = "fail"`
	p.declare(fileBlock("a", "a.yaml", bumpedImage("v1", "role: good\n")), proposedFile("b", "good"))
	p.Apply()
	repo.Merge(1, forge.Squash, true)

	p.declare(fileBlock("a", "a.yaml", bumpedImage("v1", "role: bad\n")), proposedFile("b", "bad"), proposedFile("c", "new"))
	p.Apply()
	repo.Close(2)
	p.editBase("a.yaml", "v1", "v2")
	wantUnsaid(t, p.Apply(), "Hand edit")
	repo.Merge(3, forge.Squash, true)
	p.holds(forges.Base, "a.yaml", bumpedImage("v2", "role: bad\n"))

	p.editBase("b.yaml", "bad", "good")
	repo.Commit(forges.Base, map[string]string{"generated/c.yaml": ""})
	wantUnsaid(t, p.PlanFails("generated/b.yaml (edited)", "generated/c.yaml (deleted)"), "Hand edit in generated/a.yaml")
}

func TestDriftIsSeenLongAfterAClosedPullRequest(t *testing.T) {
	t.Parallel()
	repo := forges.New(t, forge.GitHub)
	p := newProposer(t, cli.Default(t), repo, siteOwner)
	p.credentials = `on_drift = "fail"`
	p.declare(proposedFile("a", "good"))
	p.Apply()
	repo.Merge(1, forge.Squash, true)
	p.declare(proposedFile("a", "bad"))
	p.Apply()
	repo.Close(2)
	// An update that writes nothing keeps the closed pull request's URL.
	p.declare(strings.Replace(proposedFile("a", "good"), "{", "{\ncommit_message = \"Back\"", 1))
	p.Apply()

	repo.Commit(forges.Base, map[string]string{"generated/a.yaml": ""})
	p.PlanFails("generated/a.yaml (deleted)")
}

func TestDriftIsNotOurOwnProposedRemoval(t *testing.T) {
	t.Parallel()
	repo := forges.New(t, forge.GitHub)
	p := newProposer(t, cli.Default(t), repo, siteOwner)
	p.credentials = `on_drift = "fail"`
	p.declare(proposedFile("a", "good"))
	p.Apply()
	repo.Merge(1, forge.Squash, true)
	p.declare()
	p.ApplyFails("Removal is not merged")

	p.declare(proposedFile("a", "good"))
	wantUnsaid(t, p.Apply(), "Hand edit")
	p.pullsAre(forge.Merged, forge.Closed)
}

func TestAChangeOfOwnerShowsAsOwner(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(fileBlock("a", "a.yaml", "a: 1\n", "overwrite = true"))
		s.Apply()
		s.edit("generated/a.yaml", headed("clusters/dev", "a: 1\n"))
		wantSaid(t, s.applyMaking(1), `~ owner = "clusters/dev" -> "clusters/prod"`)
		s.owner = "clusters/eu"
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		wantSaid(t, s.applyMaking(1), `~ owner = "clusters/prod" -> "clusters/eu"`)
		s.PlanIsClean()
	})
}

func TestExecutable(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		apply := func(text, line string, commits int, want string) {
			t.Helper()
			s.declare(fileBlock("a", "a.sh", "#!/bin/sh\n"+text, line))
			s.applyMaking(commits)
			if entry := s.repo.Git("ls-tree", "main", "generated/a.sh"); !strings.HasPrefix(entry, want) {
				t.Fatalf("with %q the file is %s, want mode %s", line, entry, want)
			}
		}
		apply("true\n", "executable = true", 1, "100755")
		apply("false\n", "", 1, "100755")
		before := s.repo.Tip("main")
		apply("false\n", "executable = false", 1, "100644")
		if got := s.Attribute("gitops_file.a", "commit_sha"); got != s.repo.Tip("main") {
			t.Errorf("commit_sha is %s, which has the old mode", got)
		}
		s.repo.Git("update-ref", "refs/heads/main", before)
		apply("false\n", "executable = false", 1, "100644")
		s.PlanIsClean()
	})
}

func TestDriftIsNoKeyThatAnotherResourceOwns(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.settings = `on_drift = "fail"`
		s.declare(block("gitops_cluster", "c", `name = "prod"`), fileBlock("start", "values.yaml", "a: 1\n", createOnly),
			block("gitops_cluster_labels", "l", "path = gitops_cluster.c.repository_path", "labels = { enable_x = true }"),
			block("gitops_values", "v", "path = gitops_file.start.repository_path", "values = { b = 2 }", "marker = false"))
		s.Apply()
		s.edit("README.md", "# Changed\n")
		wantUnsaid(t, s.PlanIsClean(), "Hand edit")
		s.Destroy()
		s.wantFile("generated/values.yaml", "a: 1\n")
	})
}
