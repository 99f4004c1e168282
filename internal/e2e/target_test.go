package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

func TestGeneratedPathChangeMovesFilesInOneCommit(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(listedFile("a", "apps/a.yaml"))
		s.Apply()
		s.settings = `generated_path = "gitops/out"`
		s.declare(listedFile("a", "apps/a.yaml"))
		s.applyMaking(1)
		s.wantPaths(appsIndex, "gitops/out/apps/a.yaml", "gitops/out/apps/kustomization.yaml")
		s.wantListed(appsIndex)
		s.PlanIsClean()
	})
}

func TestBranchChangeLeavesTheOldFile(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.repo.Git("branch", "release", "main")
		s.repo.Git("branch", "gone", "main")
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.Apply()

		s.declare(fileBlock("a", "b.yaml", "a: 1\n", `branch = "gone"`))
		wantSaid(t, s.applyMaking(0), "File left in its old repository or branch", "1 changed, 0 destroyed")
		s.wantPaths("generated/a.yaml")

		s.repo.Git("branch", "-D", "gone")
		s.PlanFails(`branch "gone"`, "does not exist", "create_branch")
		s.settings = `branch = "release"`
		s.declare(fileBlock("a", "b.yaml", "a: 1\n"))
		s.applyMaking(0)
		if _, ok := s.repo.File("release", "generated/b.yaml"); !ok {
			t.Fatal("the new branch lacks the file")
		}
		s.PlanIsClean()
	})
}

func TestRepositoryChangeLeavesTheOldFile(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		gone := gitserver.NewRepo(t)
		s.declare(fileBlock("a", "a.json", "[1]", fmt.Sprintf("repository = %q", gone.Dir)))
		s.Apply()
		if err := os.RemoveAll(gone.Dir); err != nil {
			t.Fatal(err)
		}
		s.PlanFails("Unable to read the repository")
		s.declare(fileBlock("a", "a.json", "[1]"))
		wantSaid(t, s.applyMaking(1), "File left in its old repository or branch")

		// Another URL of the same repository: the file is ours, and is not removed.
		s.url = gitserver.ServeHTTP(t, s.repo, gitserver.Options{}).URL
		s.declare(fileBlock("a", "a.json", "[2]"))
		s.applyMaking(1)
		s.wantFile("generated/a.json", "[2]")
		s.wantNeverRemoved("generated")
		s.PlanIsClean()
	})
}

func TestCreateBranchStartsFromHead(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.settings = `branch = "envs/prod"`
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.PlanFails("does not exist", "create_branch")

		s.settings += "\ncreate_branch = true"
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.applyMaking(0)
		if parent := s.repo.Git("rev-parse", "envs/prod^"); parent != s.repo.Tip("main") {
			t.Fatalf("the branch starts at %s, not at main", parent)
		}
		s.PlanIsClean()
	})
}

func TestRepositoryThatDoesNotExistYet(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.url = filepath.Join(t.TempDir(), "later.git")
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		wantSaid(t, s.Plan("-out=saved.tfplan"), "Repository not found")
		if err := os.Symlink(s.repo.Dir, s.url); err != nil {
			t.Fatal(err)
		}
		s.applyMaking(1, "saved.tfplan")

		// Once it holds a file, a repository that hides is an error.
		if err := os.Remove(s.url); err != nil {
			t.Fatal(err)
		}
		s.PlanFails("Unable to read the repository")
		if result := s.Run("destroy", "-auto-approve", "-refresh=false"); result.Code == 0 {
			t.Fatalf("the destroy succeeded without a repository:\n%s", result.Output)
		}
	})
}

func TestUnknownProviderSettings(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		declare := func(branch string, revision int) {
			s.Config(block("terraform_data", "late", fmt.Sprintf("input = { url = %q, branch = %q, revision = %d }", s.url, branch, revision)) + `
				provider "gitops" {
					repository = terraform_data.late.output.url
					branch     = terraform_data.late.output.branch
					owner      = "clusters/prod"
				}` + "\n" + fileBlock("a", "a.yaml", "a: 1\n"))
		}
		declare("main", 1)
		wantSaid(t, s.applyMaking(1), "+ rendered")
		commit := s.Attribute("gitops_file.a", "commit_sha")

		declare("main", 2)
		s.applyMaking(0)
		if now := s.Attribute("gitops_file.a", "commit_sha"); now != commit {
			t.Errorf("commit_sha moved from %s to %s", commit, now)
		}

		// No refresh could see this edit.
		s.edit("generated/a.yaml", "a: edited\n")
		declare("main", 3)
		s.ApplyFails(planIsStale)
		s.applyMaking(1)

		s.repo.Git("branch", "release", "main~3")
		declare("release", 3)
		s.Apply()
		if _, ok := s.repo.File("release", "generated/a.yaml"); !ok {
			t.Fatal("the new branch lacks the file")
		}
		s.PlanIsClean()
	})
}

func TestLeavingPullRequestsWhileTheTextIsUnknown(t *testing.T) {
	t.Parallel()
	p := newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
	late := block("gitops_file", "a", `path = "a.txt"`, "content = terraform_data.name.output")
	p.declare(lateName, late)
	p.Apply()
	p.repo.Commit(forges.Base, map[string]string{"generated/a.txt": "a"})

	p.Config(fmt.Sprintf("provider \"gitops\" {\n repository = %q\n owner = %q\n}\n%s\n%s", p.repo.URL, p.owner, lateName, late))
	p.Apply("-replace=terraform_data.name")
	p.PlanIsClean()
}

func TestRenameUnderAnotherURLOfTheRepository(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		declare := func(name, url string) {
			s.declare(fileBlock(name, "a.yaml", "a: 1\n", fmt.Sprintf("repository = %q", url)))
		}
		declare("old", s.repo.Dir)
		s.Apply()
		alias := gitserver.ServeHTTP(t, s.repo, gitserver.Options{}).URL
		declare("new", alias)
		s.PlanFails(fileExists)

		s.settings = "allow_path_handover = true"
		declare("new", alias)
		s.applyMaking(0)

		t.Log("a repository that lacks the file is another one")
		s.settings = ""
		declare("elsewhere", gitserver.NewRepo(t).Dir)
		s.Apply()
		s.wantPaths()
	})
}

func TestAFullRefIsNoBranch(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.settings = "create_branch = true"
	s.declare(fileBlock("a", "a.yaml", "a: 1\n", `branch = "refs/heads/main"`))
	s.PlanFails("Invalid branch", "the branch's name alone")
	s.Setenv("GITOPS_BRANCH", "refs/heads/main")
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	s.PlanFails("Invalid branch", "the branch's name alone")
}
