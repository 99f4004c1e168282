package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

const appsIndex = "generated/apps/kustomization.yaml"

func namespaceManifest(name string) string {
	return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name + "\n"
}

func listedFile(name, path string) string {
	return fileBlock(name, path, namespaceManifest(name), "kustomization = true")
}

func (s *site) wantListed(index string, entries ...string) {
	s.t.Helper()
	text, _ := s.repo.File("main", index)
	var got []string
	for line := range strings.Lines(text) {
		if entry, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
			got = append(got, entry)
		}
	}
	if strings.Join(got, " ") != strings.Join(entries, " ") {
		s.t.Fatalf("%s should list %q:\n%s", index, entries, text)
	}
}

func TestNewIndexListsTheManifestsAlreadyThere(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.edit("generated/apps/earlier.yaml", namespaceManifest("earlier"))
		s.edit("generated/apps/values.yaml", "replicas: 2\n")
		s.declare(block("gitops_files", "apps", `directory = "apps"`, "kustomization = true",
			fmt.Sprintf(`files = { "a.yaml" = %q, "notes.txt" = "text", "more.yaml" = { not = "a manifest" }, "sub/b.yaml" = %q }`,
				namespaceManifest("a"), namespaceManifest("b"))))
		s.applyMaking(1)
		s.wantListed(appsIndex, "a.yaml", "earlier.yaml", "sub")
		s.wantListed("generated/apps/sub/kustomization.yaml", "b.yaml")
		s.PlanIsClean()

		s.applyMaking(1, "-destroy")
		s.wantListed(appsIndex, "earlier.yaml", "sub")
		s.wantListed("generated/apps/sub/kustomization.yaml")
		s.wantNeverRemoved(appsIndex, "generated/apps/sub/kustomization.yaml")
	})
}

func TestAnIndexNeverLeavesOutALiveObject(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		const refusal = "Kustomization index cannot be updated"
		ports := namespaceManifest("a") + "data:\n  9000: shop/api:80\n"
		s.repo.Commit("main", "By hand", map[string]string{
			"generated/old/ports.yaml":    ports,
			"generated/old/job.yaml":      "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: hook-\n",
			"generated/old/smile.json":    `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}, "x": "\ud83d\ude00"}`,
			"generated/old/app.jsonnet":   "{}\n",
			"generated/apps/kubelet.yaml": "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n",
		})
		s.declare(listedFile("a", "old/a.yaml"))
		s.PlanFails(refusal, "ports.yaml", "job.yaml", "smile.json", "app.jsonnet")

		s.declare(listedFile("a", "apps/a.yaml"))
		s.applyMaking(1)
		s.declare(fileBlock("a", "apps/a.yaml", ports, "kustomization = true"))
		s.ApplyFails(refusal, "generated/apps/a.yaml")
		s.wantListed(appsIndex, "a.yaml")
	})
}

func TestExistingIndexIsSpliced(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const index = "generated/apps/kustomization.yml"
		const before, after = "# Ours.\r\nnamespace:   apps  # odd spacing\r\nresources:\r\n  - ../base # shared\r\n", "commonLabels: {a: b}\r\n"
		s.edit(index, before+after)
		s.declare(listedFile("a", "apps/a.yaml"))
		s.applyMaking(1)
		s.wantFile(index, before+"  - a.yaml\r\n"+after)
		commit := s.Attribute("gitops_file.a", "commit_sha")

		s.edit(index, before+after)
		wantSaid(t, s.applyMaking(1), "Index entry is missing", "1 to change")
		s.wantFile(index, before+"  - a.yaml\r\n"+after)
		if now := s.Attribute("gitops_file.a", "commit_sha"); now != commit {
			t.Errorf("commit_sha moved from %s to %s, though the content did not", commit, now)
		}

		s.declare(listedFile("a", "apps/b.yaml"))
		s.applyMaking(1)
		s.wantFile(index, before+"  - b.yaml\r\n"+after)

		// A file removed by hand leaves an entry that would break the build.
		s.repo.Remove("main", "Remove by hand", "generated/apps/b.yaml")
		s.applyMaking(1, "-destroy")
		s.wantFile(index, before+after)
	})
}

func TestIndexThatCannotBeSplicedIsRefused(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(listedFile("a", "apps/a.yaml"))
		s.edit(appsIndex, "resources: [\n")
		s.PlanFails("Kustomization index cannot be updated", appsIndex)
		s.edit(appsIndex, headed("clusters/dev", "resources: []\n"))
		s.PlanFails("is itself written by Terraform")
	})
}

func TestExclusiveSparesWhatAnIndexNeeds(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		const rest = "  - sub/deep.yaml\npatches:\n  - path: patches/p.yaml\nconfigMapGenerator:\n  - {name: c, envs: [c.env]}\n"
		s.repo.Commit("main", "Fill by hand", map[string]string{
			appsIndex:                       "resources:\n  - stray.yaml\n" + rest,
			"generated/apps/stray.yaml":     namespaceManifest("stray"),
			"generated/apps/sub/deep.yaml":  namespaceManifest("deep"),
			"generated/apps/patches/p.yaml": namespaceManifest("deep"),
			"generated/apps/c.env":          "A=1\n",
			"generated/apps/p.yaml":         "unused: true\n",
		})
		s.declare(block("gitops_files", "apps", `directory = "apps"`, "exclusive = true", "kustomization = true", "files = {}"))
		s.applyMaking(1)
		s.wantPaths(appsIndex, "generated/apps/sub/deep.yaml", "generated/apps/patches/p.yaml", "generated/apps/c.env")
		s.wantFile(appsIndex, "resources:\n"+rest)
		s.PlanIsClean()
	})
}

func TestAccStatesShareAnIndex(t *testing.T) {
	testkit.Acceptance(t)
	kustomize := testkit.Tool(t, "kustomize")
	first := newSite(t, cli.Default(t))
	var sites []*site
	var names []string
	for i := range testkit.Size(5, 20) {
		s := first.neighbour(fmt.Sprintf("clusters/c%02d", i))
		name := fmt.Sprintf("c%02d", i)
		s.declare(listedFile(name, "apps/"+name+".yaml"))
		sites, names = append(sites, s), append(names, name+".yaml")
	}
	together := func(command string) {
		var running []*cli.Process
		for _, s := range sites {
			running = append(running, s.Start(command, "-auto-approve"))
		}
		for _, process := range running {
			if result := process.Wait(); result.Code != 0 {
				t.Fatal(result.Output)
			}
		}
	}
	together("apply")
	first.wantListed(appsIndex, names...)
	together("destroy")
	first.wantPaths(appsIndex)

	for commit := range strings.FieldsSeq(first.repo.Git("rev-list", "main", "--", "generated")) {
		dir, files := t.TempDir(), first.repo.Files(commit)
		for path, text := range files {
			if err := os.WriteFile(filepath.Join(dir, filepath.Base(path)), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		built, err := exec.CommandContext(t.Context(), kustomize, "build", dir).CombinedOutput()
		if got, want := strings.Count(string(built), "kind: Namespace"), len(files)-2; err != nil || got != want {
			t.Fatalf("kustomize build at %s gave %d objects, want %d: %v\n%s", commit, got, want, err, built)
		}
	}
}

func TestNothingLeavesAnIndexUnannounced(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const above = "New index is not listed above"
		declare := func(name, text string) {
			s.declare(block("gitops_files", "apps", `directory = "apps"`, "kustomization = true",
				fmt.Sprintf(`files = { "a.yaml" = %q, "values.yaml" = "a: 1", %q = %q }`, namespaceManifest("a"), name, text)))
		}
		s.edit("generated/apps/archive.tgz", strings.Repeat("\x00", 33<<20))
		declare("b.yaml", namespaceManifest("b"))
		wantUnsaid(t, s.Apply(), above)

		declare("b.yaml", strings.Replace(namespaceManifest("b"), "apiVersion", "apiversion", 1))
		s.PlanFails(indexWouldBreak, "generated/apps/b.yaml")
		declare("sub/c.yaml", namespaceManifest("c"))
		wantSaid(t, s.Plan(), above, "generated/apps/sub")
		s.edit(appsIndex, "resources: [a.yaml, b.yaml, ./sub/]\n")
		wantUnsaid(t, s.Plan(), above)

		s.repo.CommitMode("main", "120000", "generated/apps/sub/link.yaml", "../a.yaml")
		s.PlanFails("Kustomization index cannot be updated", "sub/link.yaml")

		s.declare(block("gitops_files", "apps", `directory = "apps"`, "exclusive = true", "files = {}"))
		s.PlanFails("generated/apps/archive.tgz", "32 MiB")
	})
}
