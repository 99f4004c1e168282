package e2e_test

import (
	"fmt"
	"maps"
	"testing"
)

// Terraform puts ignored values back into the configuration for a plan, but not for the write.
func TestIgnoredChangesNeverReachGit(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		ignoring := func(what string) string { return "lifecycle { ignore_changes = " + what + " }" }
		declare := func(value string, optional func(string) string) {
			named := fmt.Sprintf("name = %q\n namespace = \"apps\"", "n"+value)
			s.declare(
				fileBlock("content", "content.yaml", "a: "+value+"\n", ignoring("[content]")),
				fileBlock("path", "path"+value+".yaml", "a: 1\n", ignoring("[path]")),
				fileBlock("all", "all"+value+".yaml", "a: "+value+"\n", ignoring("all")),
				fileBlock("header", "header.yaml", "a: 1\n", optional("header = false"), ignoring("[header]")),
				fileBlock("branch", "branch.yaml", "a: 1\n", optional(`branch = "other"`), ignoring("[branch]")),
				block("gitops_file", "values", `path = "values.yaml"`, `template = "a: {{ .a }}"`, "values = { a = "+value+" }", ignoring("[values]")),
				block("gitops_files", "files", `directory = "d`+value+`"`, `files = { "f.yaml" = { a = `+value+` } }`, ignoring("[directory, files]")),
				block("gitops_config_map", "key", `name = "key"`, `namespace = "apps"`, "data = { a = "+value+" }", ignoring(`[data["a"]]`)),
				block("gitops_config_map", "default", named, `data = { a = 1 }`, optional(`path = "chosen.yaml"`), ignoring("[name, path]")),
				block("gitops_cluster", "all", `name = "c`+value+`"`, ignoring("all")))
		}
		s.repo.Commit("other", "Start", map[string]string{"README.md": "# Other\n"})
		declare("1", func(line string) string { return line })
		s.Apply()
		want := map[string]map[string]string{"main": s.repo.Files("main"), "other": s.repo.Files("other")}

		declare("2", func(string) string { return "" })
		s.PlanIsClean()
		for branch, files := range want {
			edited := maps.Clone(files)
			delete(edited, "README.md")
			for path := range edited {
				edited[path] += "\nby: hand\n"
			}
			s.repo.Commit(branch, "Edit by hand", edited)
		}
		s.Apply()
		s.PlanIsClean()
		for branch, files := range want {
			if got := s.repo.Files(branch); !maps.Equal(got, files) {
				t.Errorf("%s has %q\nwant %q", branch, got, files)
			}
		}
	})
}

func TestAnIgnoredRepositoryOutlastsTheProviders(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		pinned := fileBlock("a", "a.yaml", "a: 1\n", "lifecycle { ignore_changes = [repository] }")
		s.declare(pinned)
		s.Apply()
		s.url = newSite(t, s.CLI).url
		s.declare(pinned)
		s.applyMaking(0)
		s.PlanIsClean()
		s.edit("generated/a.yaml", headed(siteOwner, "a: 2\n"))
		s.applyMaking(1)
	})
}

func TestAnIgnoredSourceThatStateLacksRemovesNothing(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		s.Apply()
		s.declare(moved("gitops_file.a", "gitops_files.a"),
			block("gitops_files", "a", `files = { "a.yaml" = "a: 1\n" }`, "lifecycle { ignore_changes = [files] }"))
		s.PlanFails("Invalid file source", "Apply once without `ignore_changes`")

		fresh := s.neighbour(siteOwner)
		fresh.declare(importBlock("gitops_file.a", `id = "a.yaml"`),
			block("gitops_file", "a", `path = "a.yaml"`, "object = { a = 1 }", "lifecycle { ignore_changes = [object] }"))
		fresh.PlanFails("Invalid file source", "Apply once without `ignore_changes`")
	})
}

func TestIgnoringEverythingStillMendsTheIndex(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(block("gitops_files", "apps", `directory = "apps"`, "kustomization = true", "lifecycle { ignore_changes = all }",
			fmt.Sprintf(`files = { "a.yaml" = %q, "b.yaml" = %q }`, namespaceManifest("a"), namespaceManifest("b"))))
		s.Apply()
		s.edit(appsIndex, "resources:\n- a.yaml\n")
		s.applyMaking(1)
		s.wantListed(appsIndex, "a.yaml", "b.yaml")
		s.PlanIsClean()
	})
}

func TestAReplacementClaimsItsIgnoredPath(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		const ignored = "lifecycle { ignore_changes = [path] }"
		s.declare(fileBlock("a", "a.yaml", "a: 1\n", ignored), fileBlock("b", "b.yaml", "b: 1\n"))
		s.Apply()
		s.declare(fileBlock("a", "b.yaml", "a: 1\n", ignored), fileBlock("b", "b.yaml", "b: 1\n"))
		wantSaid(s.t, s.Run("plan", "-replace=gitops_file.a"), "Two resources claim one path")
	})
}
