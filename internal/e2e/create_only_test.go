package e2e_test

import (
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

const createOnly = "create_only = true"

func TestCreateOnlyWritesOnce(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		declare := func(text, files string) {
			s.declare(fileBlock("a", "a.yaml", text, createOnly), fileBlock("b", "b.yaml", text, createOnly),
				block("gitops_files", "app", `directory = "app"`, createOnly, "kustomization = true", "files = {"+files+"}"))
		}
		s.edit("generated/b.yaml", "theirs: 1\n")
		one := `"one.yaml" = { apiVersion = "v1", kind = "Namespace", metadata = { name = "one" } }`
		declare("a: 1\n", one)
		wantSaid(t, s.Apply(), "Existing file stays as it is", "generated/b.yaml")
		s.wantFile("generated/a.yaml", "a: 1\n")
		s.wantListed("generated/app/kustomization.yaml", "one.yaml")

		s.repo.Remove("main", "Remove by hand", "generated/a.yaml")
		s.edit("generated/app/one.yaml", namespaceManifest("edited"))
		s.PlanIsClean()

		declare("a: 2\n", one+`, "two.yaml" = { b = 1 }`)
		s.applyMaking(1)
		s.wantFile("generated/app/two.yaml", "b: 1\n")
		if got := s.Attribute("gitops_file.a", "rendered"); got != "a: 1\n" {
			t.Errorf("rendered is %q, which Git never got", got)
		}

		declare("a: 2\n", "")
		s.applyMaking(1, "-replace=gitops_file.a", "-replace=gitops_file.b")
		s.Must("taint", "gitops_file.a")
		s.applyMaking(0, "-destroy")
		s.wantFile("generated/a.yaml", "a: 2\n")
		s.wantFile("generated/b.yaml", "theirs: 1\n")
		s.wantFile("generated/app/one.yaml", namespaceManifest("edited"))
		s.wantListed("generated/app/kustomization.yaml", "one.yaml")
	})
}

func TestCreateOnlyCanBeTurnedOnAndOff(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.Apply()
		s.edit("generated/a.yaml", headed(siteOwner, "a: edited\n"))
		s.declare(fileBlock("a", "a.yaml", "a: 1\n", createOnly))
		s.applyMaking(1)
		s.wantFile("generated/a.yaml", "a: edited\n")

		s.repo.Remove("main", "Remove by hand", "generated/a.yaml")
		s.declare(moved("gitops_file.a", "gitops_files.a"), block("gitops_files", "a", createOnly, `files = { "a.yaml" = "a: 1\n" }`))
		s.applyMaking(0)

		s.edit("generated/a.yaml", "a: edited\n")
		declare := func(lines ...string) {
			s.declare(block("gitops_files", "a", append(lines, `files = { "a.yaml" = "a: 1\n" }`)...))
		}
		declare()
		s.PlanFails("File already exists")
		declare(createOnly, "overwrite = true")
		s.PlanFails("Invalid create_only")
		declare("overwrite = true")
		s.applyMaking(1)
		s.wantFile("generated/a.yaml", headed(siteOwner, "a: 1\n"))
	})
}

func TestCreateOnlyWithUnknownArguments(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		for commits, round := range []string{"first", "second"} {
			const later = `(terraform_data.later.id != "")`
			files := `files = { "a.yaml" = "a: ` + round + `\n" }`
			s.declare(block("terraform_data", "later", `triggers_replace = "`+round+`"`),
				block("gitops_files", "flag", `directory = "flag"`, files, "create_only = "+later),
				block("gitops_file", "path", "path = "+later+` ? "a.yaml" : "b.yaml"`, `content = "a: `+round+`\n"`, createOnly),
				block("gitops_file", "text", `path = "text.yaml"`, "content = "+later+` ? "a: `+round+`\n" : ""`, createOnly))
			if commits == 0 {
				s.Apply()
			} else {
				s.applyMaking(0)
			}
		}
		for _, file := range []string{"flag/a.yaml", "a.yaml", "text.yaml"} {
			s.wantFile("generated/"+file, "a: first\n")
		}
	})
}

func TestCreateOnlyThroughPullRequests(t *testing.T) {
	t.Parallel()
	repo := forges.New(t, forge.GitHub)
	p := newProposer(t, cli.Default(t), repo, siteOwner)
	p.declare(fileBlock("a", "a.yaml", "a: 1\n", createOnly), fileBlock("b", "b.yaml", "b: 1\n", createOnly))
	p.Apply()
	repo.Close(p.pullsAre(forge.Open).Number)
	p.Apply()
	p.PlanIsClean()

	// A person's file gets there first.
	repo.Commit(forges.Base, map[string]string{"generated/b.yaml": "b: theirs\n"})
	p.Apply()
	repo.Merge(p.pullsAre(forge.Closed, forge.Open).Number, forge.Squash, true)
	p.holds(forges.Base, "a.yaml", "a: 1")
	p.holds(forges.Base, "b.yaml", "b: theirs")

	repo.Commit(forges.Base, map[string]string{"generated/a.yaml": ""})
	p.holds(forges.Base, "a.yaml", "")
	p.PlanIsClean()
}
