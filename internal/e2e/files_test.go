package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

func TestFilesChangeInOneCommit(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(block("gitops_files", "app", `directory = "app"`, `files = {
			"same.yaml"    = "stays: as it is\n"
			"changed.yaml" = { replicas = 1 }
			"dropped.json" = [1, "two"]
			"swap"         = "a file"
		}`))
		s.applyMaking(1)
		s.wantFile("generated/app/changed.yaml", headed(siteOwner, "replicas: 1\n"))
		s.wantFile("generated/app/dropped.json", "[\n  1,\n  \"two\"\n]\n")

		files := `files = {
			"same.yaml"    = "stays: as it is\n"
			"changed.yaml" = { replicas = 2 }
			"swap/below"   = "now a directory"
		}`
		s.declare(block("gitops_files", "app", `directory = "app"`, files))
		result := s.applyMaking(1)
		wantSaid(t, result, "- replicas: 1", "+ replicas: 2", "dropped.json")
		wantUnsaid(t, result, "stays: as it is")
		s.wantPaths("generated/app/same.yaml", "generated/app/changed.yaml", "generated/app/swap/below")

		s.declare(block("gitops_files", "app", `directory = "apps/one"`, files))
		s.applyMaking(1)
		s.wantPaths("generated/apps/one/same.yaml", "generated/apps/one/changed.yaml", "generated/apps/one/swap/below")

		s.repo.Remove("main", "Remove by hand", "generated/apps/one/same.yaml")
		s.applyMaking(1)
		s.PlanIsClean()
		s.applyMaking(1, "-destroy")
		s.wantPaths()
	})
}

func TestFilesThatNoControllerWouldReadAreRefused(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const marked = `{ note = "+argocd:skip-file-rendering" }`
		s.declare(
			block("gitops_files", "app", `files = { "a-meant.yaml" = "# +argocd:skip-file-rendering\na: 1\n", "accident.yaml" = `+marked+` }`),
			block("gitops_file", "marked", `path = "marked.yaml"`, `object = `+marked),
			block("gitops_file", "meant", `path = "meant.json"`, `object = `+marked, `validate = false`),
			block("gitops_file", "a", `path = "a.yaml"`, `object = jsonencode({ a = 1 })`),
			block("gitops_file", "b", `path = "b.yaml"`, `documents = [{ a = 1 }, yamlencode({ b = 2 })]`),
			block("gitops_file", "list", `path = "list.yaml"`, `object = ["a: 1\n"]`),
			block("gitops_config_map", "a", typedIdentity, `path = "vars"`))
		result := s.PlanFails("A value in accident.yaml", "A value in marked.yaml", "object: it has a string", "documents: it has a string", "path: it does not end in .yaml")
		wantUnsaid(t, result, "in a-meant.yaml", "in meant.json", "with gitops_file.list")
	})
}

func TestFilesAreAllOrNothing(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.edit("generated/app/taken.yaml", "by: hand\n")
		s.declare(knownLater("late", `"taken.yaml"`),
			block("gitops_files", "app", `directory = "app"`, `files = { "free.yaml" = "b: 2\n", (terraform_data.late.output) = "a: 1\n" }`))
		s.ApplyFails("generated/app/taken.yaml", "overwrite")
		s.wantPaths("generated/app/taken.yaml")
	})
}

func TestFilesFromAFolder(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const binary, decomposed = "\x89PNG\x00\xff", "name: cafe\u0301\n"
		s.Write("chart/values.yaml.tmpl", "region: [[ .region ]]\nname: '{{ .Release.Name }}'\n")
		s.Write("chart/static/copy.yaml", decomposed)
		s.Write("chart/static/logo.png", binary)
		s.Write("chart/values.yaml.tmpl~", "old: true\n")
		s.Write("chart/static/README.md", "For people.\n")
		folder := func(dir string) string {
			return typedLater + "\n" + block("gitops_files", "app", `directory = "app"`, `template_dir = "`+dir+`"`, `exclude = [local.yes ? "**/*.md" : "a"]`,
				`values = { region = "eu-west-1" }`, `delimiters = ["[[", "]]"]`)
		}
		s.declare(folder("chart"))
		s.applyMaking(1)
		s.wantFile("generated/app/values.yaml", headed(siteOwner, "region: eu-west-1\nname: '{{ .Release.Name }}'\n"))
		s.wantFile("generated/app/static/copy.yaml", headed(siteOwner, decomposed))
		s.wantFile("generated/app/static/logo.png", binary)
		s.wantPaths("generated/app/static/copy.yaml", "generated/app/static/logo.png", "generated/app/values.yaml")
		s.PlanIsClean()

		s.Write("chart/static/new.txt", "new\n")
		s.applyMaking(1)

		s.Write("chart/values.yaml", "twice: true\n")
		s.PlanFails("are one path")

		s.Write("outside.txt", "not for Git\n")
		s.Write("linked/a.txt", "a\n")
		if err := os.Symlink("../outside.txt", filepath.Join(s.Dir, "linked", "b.txt")); err != nil {
			t.Fatal(err)
		}
		s.declare(folder("linked"))
		s.PlanFails("template_dir", "b.txt", "symlink")

		if err := os.Mkdir(filepath.Join(s.Dir, "empty"), 0o750); err != nil {
			t.Fatal(err)
		}
		s.declare(folder("empty"))
		s.PlanFails("template_dir", "the folder is empty")
	})
}

func TestKeepDirectoryLeavesAPlaceholder(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		kept := func(files string) string {
			return block("gitops_files", "app", `directory = "app"`, "keep_directory = true", "exclusive = true", "files = "+files)
		}
		s.declare(kept(`{ "a.yaml" = "a: 1\n" }`))
		s.Apply()
		s.wantPaths("generated/app/a.yaml")
		s.applyMaking(1, "-destroy")
		s.wantPaths("generated/app/.gitkeep")

		s.declare(kept(`{}`))
		s.applyMaking(0)
		s.PlanIsClean()
	})
}

func TestKeepDirectoryOnATypedResource(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		configMap := func(dir string, more ...string) string {
			return block("gitops_config_map", dir, append(more, `path = "`+dir+`/map.yaml"`, `name = "`+dir+`"`, `namespace = "shop"`, `data = { a = "1" }`)...)
		}
		s.declare(configMap("kept"), configMap("lost"))
		s.Apply()
		s.declare(configMap("kept", "keep_directory = true"), configMap("lost"))
		s.applyMaking(0)

		s.declare()
		// The apply of a saved plan does not repeat the plan's warnings.
		for _, result := range []cli.Result{s.Plan("-out=saved"), s.Apply("saved")} {
			wantSaid(t, result, "Directory leaves Git", "`keep_directory = true`", "leave a .gitkeep there. generated/lost")
			wantUnsaid(t, result, "similar warning", "there. generated/kept")
		}
		s.wantPaths("generated/kept/.gitkeep")
	})
}

func TestNamesThatStateCannotHold(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.Write("folder/cafe\u0301.txt", "text\n")
		s.declare(block("gitops_files", "a", `directory = "a"`, `template_dir = "folder"`, "exclusive = true"))
		s.applyMaking(1)
		s.wantPaths("generated/a/caf\u00e9.txt")
		s.PlanIsClean()

		token := madeUpToken()
		s.edit("generated/a/nai\u0308ve.txt", "stray\n")
		s.edit("generated/a/"+token+".txt", "stray\n")
		wantUnsaid(t, s.applyMaking(0), token)
		if s.PlanIsClean(); strings.Contains(s.Read("terraform.tfstate"), token) {
			t.Error("state holds the token")
		}
	})
}

func TestAdoptedFilesWithoutAHeaderLeaveWithTheirResource(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		folder := func(directory string) string {
			return block("gitops_files", "app", `directory = "`+directory+`"`, `template_dir = "folder"`, "header = false")
		}
		for _, name := range []string{"a.json", "b.json"} {
			s.Write("folder/"+name, "[1]")
			s.edit("generated/old/"+name, "[1]")
		}
		s.declare(folder("old"))
		s.Must("import", "gitops_files.app", "old")
		s.declare(folder("new"))
		s.applyMaking(1)
		s.wantPaths("generated/new/a.json", "generated/new/b.json")

		s.edit("generated/new/a.json", "[2]")
		s.Write("folder/a.json", "[2]")
		s.applyMaking(0)
		s.PlanIsClean()
		s.Destroy()
		s.wantPaths()

		late := func(round string) {
			s.declare(block("terraform_data", "late", "input = [true, "+round+"]"),
				block("gitops_files", "app", `template_dir = "folder"`, "kustomization = terraform_data.late.output[0]"))
		}
		late("1")
		s.Apply()
		s.edit("generated/a.json", "[3]")
		s.Write("folder/a.json", "[3]")
		late("2")
		s.applyMaking(0)
	})
}

func TestAFolderThatChangesAfterThePlanIsNotWritten(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		s.Write("folder/a.txt", "planned\n")
		s.declare(block("gitops_files", "app", `template_dir = "folder"`))
		s.PlanJSON()
		s.Write("folder/a.txt", "not planned\n")
		wantSaid(s.t, s.Run("apply", cli.PlanFile), "inconsistent final plan")
		s.wantPaths()
	})
}
