package e2e_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestInventoryNeedsNoOwner(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		token := madeUpToken()
		s.repo.Commit("main", "Add files", map[string]string{
			"generated/a.yaml": headed("hub", "a: 1\n"), "generated/deep/b.yaml": "\ufeff" + strings.ReplaceAll(headed("hub/b", "b: 1\n"), "\n", "\r\n"),
			"generated/plain.json": "{}", "generated/leak.yaml": headed(token, ""), "generated/" + token: "", "other/c.yaml": headed("hub", "c: 1\n"),
		})
		s.Write("page.tf", projectFile(t, "examples/data-sources/gitops_files/data-source.tf"))
		provider := fmt.Sprintf("provider \"gitops\" {\n repository = %q\n}\n", s.url)
		s.Config(provider + `
data "gitops_files" "hub" {
  directory = "."
  owner     = "hub"
}
data "gitops_files" "absent" { directory = "absent" }
data "gitops_file" "each" {
  for_each = toset(["absent", "deep/b.yaml", "leak.yaml", "plain.json"])
  path     = "generated/${each.key}"
}
output "hub" { value = keys(data.gitops_files.hub.files) }
output "absent" { value = data.gitops_files.absent.files }
output "plain" { value = data.gitops_files.all.files["generated/plain.json"] }
output "owners" { value = [for file in data.gitops_file.each : file.owner] }
`)
		result := s.applyMaking(0)
		wantSaid(t, result, "In 2 of the files")
		if strings.Contains(result.Output+s.Read("terraform.tfstate"), token) {
			t.Error("the token is in the output or the state")
		}
		for name, want := range map[string]string{
			"files_by_owner": `{"hub":["generated/a.yaml"],"hub/b":["generated/deep/b.yaml"]}`,
			"hub":            `["generated/a.yaml","other/c.yaml"]`,
			"absent":         `{}`,
			"plain":          `{"blob_id":"` + s.repo.Git("rev-parse", "main:generated/plain.json") + `","owner":null}`,
			"owners":         `[null,"hub/b","GITOPS_REDACTED",null]`,
		} {
			if got := s.Output(name); got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}

		s.Config(provider + fileBlock("a", "new.yaml", "a: 1\n") + "data \"gitops_files\" \"bad\" {\n directory = \"../x\"\n owner = \"\"\n}")
		s.PlanFails("Missing owner", "GITOPS_OWNER", "Invalid directory", "Invalid owner")
	})
}

func TestQueryWritesAConfigurationThatImportsCleanly(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		if s.Run("query", "-help").Code != 0 {
			t.Skip("this CLI has no query command")
		}
		token := madeUpToken()
		s.repo.Commit("main", "Add files", map[string]string{
			"generated/a.yaml": headed(siteOwner, "a: 1\n"), "generated/deep/b.yaml": headed(siteOwner, "b: 1\n"),
			"generated/theirs.yaml": headed("hub", "token: "+token+"\n"), "generated/kustomization.yaml": "resources: []\n",
			"generated/logo.png": "\xff\x00", "other/c.yaml": headed(siteOwner, "c: 1\n"),
		})
		s.declare()
		s.Write("main.tfquery.hcl", "list \"gitops_file\" \"all\" {\n provider = gitops\n include_resource = true\n config { directory = \".\" }\n}\n"+
			"list \"gitops_file\" \"one\" {\n provider = gitops\n limit = 1\n}\n")
		result := s.Must("query", "-json")
		wantSaid(t, result, "generated/theirs.yaml (hub)", "GITOPS_REDACTED", "3 files match")
		wantUnsaid(t, result, token, "kustomization.yaml", "logo.png", "c.yaml")

		s.Write("main.tfquery.hcl", projectFile(t, "examples/list-resources/gitops_file/list-resource.tfquery.hcl"))
		s.Must("query", "-generate-config-out=found.tf")
		wantSaid(t, s.applyMaking(0), "2 imported, 0 added, 0 changed")
	})
}

func TestOrphansExampleRemovesOneOwnersFiles(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		object := func(name string) string { return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name + "\n" }
		s.repo.Commit("main", "Add files", map[string]string{
			"generated/live.yaml": headed("hub", object("live")), "generated/old.yaml": headed("clusters/old", object("old")),
			"generated/old/a#b.yaml": headed("clusters/old", "a: 1\n"), "generated/older.yaml": headed("clusters/older", "a: 1\n"),
			"generated/person.yaml": "a: 1\n", "generated/kustomization.yaml": "resources:\n  - live.yaml\n  - old.yaml\n",
		})
		s.Write("orphans.tf", projectFile(t, "examples/orphans/orphans.tf"))
		r := s.reading(readme("orphans"))
		s.Write("terraform.tfvars", r.next("terraform"))
		s.Setenv("GITOPS_REPOSITORY", s.url)
		steps, start := strings.Split(r.next("shell"), "\n"), s.repo.Tip("main")
		result := r.shell(steps[0])
		wantSaid(t, result, "generated/old.yaml", "generated/older.yaml")
		wantUnsaid(t, result, "live.yaml", "person.yaml")

		if wantSaid(t, r.shell(steps[1]), "2 imported"); s.repo.Tip("main") != start {
			t.Error("the import made a commit")
		}
		r.shell(strings.Join(steps[2:], "\n"))
		s.wantPaths("generated/kustomization.yaml", "generated/live.yaml", "generated/older.yaml", "generated/person.yaml")
		s.wantFile("generated/kustomization.yaml", "resources:\n  - live.yaml\n")
	})
}
