package e2e_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// migrations holds, for each old type, arguments that make the stand-in store
// what the real provider stores for the file apps/<name>.yaml.
var migrations = []struct{ name, source, arguments string }{
	{"github", "integrations/github", `
		repository    = "platform"
		repository_id = 42
		branch        = "main"
		file          = "apps/github.yaml"
		content       = "from: github\n"`},
	{"gitlab", "gitlabhq/gitlab", `
		project   = "1234"
		branch    = "main"
		file_path = "apps/gitlab.yaml"
		encoding  = "base64"
		content   = base64encode("from: gitlab\n")`},
	{"gitea", "go-gitea/gitea", `
		username  = "acme"
		name      = "platform"
		branch    = ""
		file_path = "apps/gitea.yaml"
		encoding  = "text"
		content   = base64encode("from: gitea\n")`},
	{"git", "xenitab/git", `
		path    = "./apps/git.yaml"
		content = "from: git\n"`},
}

// migration is a state and a repository with one file from each old provider.
type migration struct {
	*cli.Workspace
	repo     *gitserver.Repo
	provider string
	files    map[string]string
}

func startMigration(t *testing.T, c cli.CLI) migration {
	m := migration{Workspace: c.Workspace(t), repo: gitserver.NewRepo(t), files: map[string]string{}}
	var required, resources string
	for _, old := range migrations {
		m.Install(old.source, cli.Build(t, "./internal/testkit/cli/standin"))
		m.files["apps/"+old.name+".yaml"] = "from: " + old.name + "\n"
		required += fmt.Sprintf("%s = { source = %q }\n", old.name, old.source)
		resources += fmt.Sprintf("resource \"%s_repository_file\" \"a\" {%s\n}\n", old.name, old.arguments)
	}
	m.repo.Commit("main", "Written by the old providers", m.files)
	m.Write("versions.tf", fmt.Sprintf("terraform {\nrequired_providers {\ngitops = { source = %q }\n%s}\n}\n", cli.Source, required))
	m.Write("main.tf", resources)
	m.Apply()
	m.provider = fmt.Sprintf(`
		provider "gitops" {
		  repository     = %q
		  owner          = "test"
		  generated_path = "apps"
		}`, gitserver.ServeHTTP(t, m.repo, gitserver.Options{}).URL)
	return m
}

// move replaces every old resource. In the arguments, NAME stands for its name.
func (m migration) move(arguments string) {
	config := m.provider
	for _, old := range migrations {
		config += strings.ReplaceAll(`
			moved {
			  from = NAME_repository_file.a
			  to   = gitops_file.NAME
			}
			resource "gitops_file" "NAME" {
			`+arguments+"\n}\n", "NAME", old.name)
	}
	m.Write("main.tf", config)
}

const migratedAsItWas = `
	path    = "NAME.yaml"
	content = "from: NAME\n"
	`

func TestMigrationWithoutHeaderMakesNoCommit(t *testing.T) {
	t.Parallel()
	cli.Sample(t, func(t *testing.T, c cli.CLI) {
		t.Parallel()
		m := startMigration(t, c)
		m.move(migratedAsItWas + "header = false")
		for _, resource := range m.PlanJSON().ResourceChanges {
			if actions := resource.Change.Actions; resource.PreviousAddress == "" || !actions.Update() && !actions.NoOp() {
				t.Errorf("%s: %v, moved from %q", resource.Address, actions, resource.PreviousAddress)
			}
		}
		m.Apply(cli.PlanFile)
		if commits := m.repo.CommitCount("main"); commits != 1 {
			t.Errorf("%d commits, want only the old one", commits)
		}

		m.Write("versions.tf", cli.Requirements)
		m.PlanIsClean()
		m.Destroy()
		if left := m.repo.Files("main"); len(left) != 0 {
			t.Errorf("the files did not become ours: destroy left %q", left)
		}
	})
}

func TestMigrationAddsTheHeaderInPlace(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, c cli.CLI) {
		t.Parallel()
		m := startMigration(t, c)
		m.move(migratedAsItWas)
		m.Apply()
		for path, text := range m.files {
			if got, _ := m.repo.File("main", path); !strings.HasSuffix(got, "# Owner: test\n"+text) {
				t.Errorf("%s is %q", path, got)
			}
			if history := strings.Fields(m.repo.Git("log", "--format=", "--name-status", "main", "--", path)); strings.Join(history, " ") != "M "+path+" A "+path {
				t.Errorf("want one change and no removal, got %q", history)
			}
		}
		m.PlanIsClean()
	})
}

func TestMigrationCanChangeTheFileAtOnce(t *testing.T) {
	t.Parallel()
	m := startMigration(t, cli.Default(t))
	m.move(`
		path    = "new/NAME.yaml"
		content = "was: NAME\n"
		header  = false`)
	m.Apply()
	want := map[string]string{}
	for _, old := range migrations {
		want["apps/new/"+old.name+".yaml"] = "was: " + old.name + "\n"
	}
	if got := m.repo.Files("main"); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	m.PlanIsClean()
}
