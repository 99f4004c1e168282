package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

func TestAccFleetExampleOnGitea(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	const dir = "examples/fleet"
	repo := forges.New(t, forge.Gitea)
	p := newProposer(t, cli.Default(t), repo, "")
	r := (&site{Workspace: p.Workspace, t: t}).reading(readme("fleet"))
	r.copyExample(dir, ".")
	r.shell(r.swap(r.swap(r.next("shell"), "https://gitea.example.com/acme/platform.git", repo.URL), "…", repo.Token))
	p.Dir = filepath.Join(p.Dir, "prod")
	p.Setenv("GITOPS_REPOSITORY", repo.URL)
	p.pullsAre(forge.Open, forge.Merged, forge.Open, forge.Open)
	for _, pull := range repo.Pulls() {
		if !strings.HasPrefix(pull.Title, "chore: Add ") {
			t.Errorf("the title is %q", pull.Title)
		}
		if pull.State == forge.Open {
			repo.Merge(pull.Number, forge.Squash, true)
		}
	}
	files := map[string]string{}
	for _, file := range strings.Fields(repo.Run("ls-tree", "-r", "--name-only", forges.Base, "generated")) {
		files[file] = repo.File(forges.Base, file)
	}
	wantAsShown(t, dir, files)
	p.PlanIsClean()

	p.Write("main.tf", strings.NewReplacer(`, "monitoring"`, "", `["orders"]`, "[]").Replace(p.Read("main.tf")))
	p.ApplyFails("/pulls/5")
	pull := p.pullsAre(forge.Merged, forge.Merged, forge.Merged, forge.Merged, forge.Open)
	for _, want := range []string{"Service orders/database, in generated/clusters/prod/", "ServiceAccount orders/orders, in"} {
		if !strings.Contains(pull.Body, want) {
			t.Errorf("the body lacks %q:\n%s", want, pull.Body)
		}
	}
	repo.Merge(pull.Number, forge.Squash, true)
	p.Apply()
	p.holds(forges.Base, "clusters/prod/orders/database.yaml", "")
	p.holds(forges.Base, "clusters/staging/orders/database.yaml", "staging-orders")
	var bodies strings.Builder
	for _, pull := range repo.Pulls()[4:] {
		bodies.WriteString(pull.Body)
	}
	if !strings.Contains(bodies.String(), "prod: enable_monitoring is removed") {
		t.Errorf("no pull request names the label:\n%s", &bodies)
	}
}
