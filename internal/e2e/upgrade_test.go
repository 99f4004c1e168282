package e2e_test

import (
	"encoding/json"
	"flag"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

var recordUpgrade = flag.Bool("record-upgrade", false, "record the upgrade fixtures that have no state yet")

// A fixture is a directory with a main.tf, and what an earlier build made of it.
const (
	upgradeFixtures = "internal/e2e/testdata/upgrade/*/"
	fixtureState    = "state.json"
	// fixtureHistory is `git fast-export` of every branch: commits keep their ids.
	fixtureHistory = "history.txt"
	// fixturePull exists if a pull request was open.
	fixturePull = "pull_request.json"
	// fixtureSite stands in the state for the test server's address.
	fixtureSite = "https://git.example.com"
)

// upgrade is one fixture's configuration, on a fake of GitHub.
type upgrade struct {
	*cli.Workspace
	t    *testing.T
	dir  string
	repo *forges.Repo
}

func newUpgrade(t *testing.T, c cli.CLI, dir string) upgrade {
	u := upgrade{c.Workspace(t), t, dir, forges.New(t, forge.GitHub)}
	u.Setenv("GITOPS_REPOSITORY", u.repo.URL)
	u.Setenv("GITOPS_TOKEN", u.repo.Token)
	u.Setenv("GITOPS_SKIP_SYNC", "1")
	u.Copy(dir, ".")
	return u
}

func TestUpgradeOpensEarlierStateAndFiles(t *testing.T) {
	t.Parallel()
	for _, dir := range exampleDirs(t, upgradeFixtures+"main.tf") {
		t.Run(path.Base(dir), func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(filepath.Join(cli.Root(t), dir, fixtureState)); err != nil && *recordUpgrade {
				newUpgrade(t, cli.Default(t), dir).record()
			}
			each := cli.Sample
			if path.Base(dir) == "0.1-direct" {
				each = cli.Each
			}
			each(t, func(t *testing.T, c cli.CLI) {
				t.Parallel()
				newUpgrade(t, c, dir).check()
			})
		})
	}
}

func TestUpgradeFixturesHaveEveryResource(t *testing.T) {
	t.Parallel()
	var states string
	for _, dir := range exampleDirs(t, upgradeFixtures+fixtureState) {
		states += projectFile(t, path.Join(dir, fixtureState))
	}
	w := cli.Default(t).Workspace(t)
	w.Config("")
	var schemas tfjson.ProviderSchemas
	if err := json.Unmarshal([]byte(w.Must("providers", "schema", "-json").Stdout), &schemas); err != nil {
		t.Fatal(err)
	}
	for name := range schemas.Schemas[path.Join(w.CLI.Registry(), cli.Source)].ResourceSchemas {
		if !strings.Contains(states, `"type": "`+name+`"`) {
			t.Errorf("no upgrade fixture has a %s: add one", name)
		}
	}
}

func (u upgrade) check() {
	u.restore()
	before, pulls := u.repo.Run("show-ref", "--heads"), len(u.repo.Pulls())
	u.PlanIsClean()
	u.Apply()
	if after := u.repo.Run("show-ref", "--heads"); after != before || len(u.repo.Pulls()) != pulls {
		u.t.Fatalf("opening the state changed the repository:\n%s", u.repo.Run("log", "--branches", "--patch", "--max-count=2"))
	}

	u.Apply("-var=revision=second")
	u.mergeOpenPull()
	if u.filesWith("first") != "" || u.filesWith("second") == "" {
		u.t.Fatalf("the update reached:\n%s\nand missed:\n%s", u.filesWith("second"), u.filesWith("first"))
	}

	// A destroy ends only once its removal is merged.
	if len(u.repo.Pulls()) > 0 {
		wantRefusal(u.t, u.Run("destroy", "-auto-approve", "-var=revision=second"), "Removal is not merged")
		u.mergeOpenPull()
	}
	u.Destroy("-var=revision=second")
	if left := u.filesWith("second"); left != "" {
		u.t.Fatalf("the destroy left:\n%s", left)
	}
}

// filesWith lists the files of the target branches that carry a revision.
func (u upgrade) filesWith(revision string) string {
	var found []string
	for branch := range strings.FieldsSeq(u.repo.Run("for-each-ref", "--format=%(refname:short)", "refs/heads/*")) {
		for name := range strings.FieldsSeq(u.repo.Run("ls-tree", "-r", "--name-only", branch)) {
			if strings.Contains(u.repo.File(branch, name), "revision-"+revision) {
				found = append(found, branch+":"+name)
			}
		}
	}
	return strings.Join(found, "\n")
}

func (u upgrade) mergeOpenPull() {
	for _, pull := range u.repo.Pulls() {
		if pull.State == forge.Open {
			u.repo.Merge(pull.Number, forge.Squash, true)
		}
	}
}

func (u upgrade) site() string {
	return strings.TrimSuffix(u.repo.URL, u.repo.Config().Remote.Path)
}

func (u upgrade) restore() {
	history := gitserver.NewRepo(u.t)
	history.GitInput(u.Read(fixtureHistory), "fast-import", "--quiet")
	u.repo.Run("fetch", "--quiet", history.Dir, "+refs/heads/*:refs/heads/*")
	u.Write("terraform.tfstate", strings.NewReplacer(
		fixtureSite, u.site(), "registry.terraform.io", u.CLI.Registry(), "registry.opentofu.org", u.CLI.Registry(),
	).Replace(u.Read(fixtureState)))

	text, err := os.ReadFile(filepath.Join(u.Dir, fixturePull))
	if os.IsNotExist(err) {
		return
	}
	var proposal forge.Proposal
	u.must(json.Unmarshal(text, &proposal))
	_, _, err = u.repo.Connect().Create(u.t.Context(), proposal)
	u.must(err)
}

func (u upgrade) record() {
	if files := keptFiles(u.t, u.dir); len(files) > 0 {
		u.repo.Commit(forges.Base, files)
	}
	u.Apply()
	save := func(name, text string) {
		u.must(os.WriteFile(filepath.Join(cli.Root(u.t), u.dir, name), []byte(strings.ReplaceAll(text, u.site(), fixtureSite)), 0o644))
	}
	save(fixtureState, u.Read("terraform.tfstate"))
	save(fixtureHistory, u.repo.Run("fast-export", "--branches")+"\n")
	for _, pull := range u.repo.Pulls() {
		if pull.State == forge.Open {
			text, err := json.MarshalIndent(map[string]string{"base": forges.Base, "head": pull.Head, "title": pull.Title, "body": pull.Body}, "", "  ")
			u.must(err)
			save(fixturePull, string(text)+"\n")
		}
	}
}

func (u upgrade) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}
