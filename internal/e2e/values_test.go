package e2e_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

const (
	keptFile   = "apps/values.yaml"
	keptValues = "# People keep this.\nimage:\n  tag: v1 # the bot's\nrole: 'old' # why\nannotations: {}\nenv:\n  - name: DB\n    value: localhost\n"
	ourMark    = " # Terraform: " + siteOwner
)

// keepValues commits a file that people keep, and lets the provider edit it.
func (s *site) keepValues(text string) {
	s.edit(keptFile, text)
	s.settings = `editable_paths = ["apps/*.yaml"]`
}

func (s *site) replaceInKept(old, replacement string) {
	s.t.Helper()
	text, _ := s.repo.File("main", keptFile)
	if !strings.Contains(text, old) {
		s.t.Fatalf("%s lacks %q:\n%s", keptFile, old, text)
	}
	s.edit(keptFile, strings.Replace(text, old, replacement, 1))
}

func valuesBlock(name string, lines ...string) string {
	return block("gitops_values", name, append(lines, fmt.Sprintf("path = %q", keptFile))...)
}

func TestValuesOwnTheirKeysAndNothingElse(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.keepValues(keptValues)
		const role = `resource "terraform_data" "role" { input = "new" }`
		s.declare(role, valuesBlock("v", `values = { role = terraform_data.role.output, annotations = { "a.io/n" = 1 } }`, `set = { "env[name=DB].value" = "db" }`))
		wantSaid(t, s.applyMaking(1), `env[name=DB].value: "localhost" -> "db"`)
		ours := strings.NewReplacer("'old' # why", "'new' # why"+ourMark, " {}", "\n  a.io/n: 1"+ourMark, "localhost", "db"+ourMark)
		s.wantFile(keptFile, ours.Replace(keptValues))

		s.replaceInKept("v1", "v2")
		s.PlanIsClean()
		s.replaceInKept("'new'", "edited")
		wantSaid(t, s.Plan("-out=saved"), `"edited" -> "new"`)
		s.replaceInKept("edited", "old")
		wantSaid(t, s.Run("apply", "saved"), "Plan is out of date")
		s.applyMaking(1)

		// A replacement keeps the keys in Git, and what they replaced in state.
		s.applyMaking(0, "-replace=gitops_values.v")
		s.Must("taint", "gitops_values.v")
		s.applyMaking(0)
		s.declare(role, valuesBlock("v", `values = { role = "new" }`, "lifecycle { create_before_destroy = true }"))
		s.applyMaking(1, "-replace=gitops_values.v")
		bumped := strings.Replace(keptValues, "v1", "v2", 1)
		s.wantFile(keptFile, strings.Replace(bumped, "'old' # why", "new # why"+ourMark, 1))
		s.Destroy()
		s.wantFile(keptFile, bumped)
	})
}

func TestOnDriftAppliesToKeys(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.keepValues("kind: A\nmetadata: {name: a}\n")
		declare := func(onDrift string, lines ...string) {
			s.settings = fmt.Sprintf("editable_paths = [%q]\non_drift = %q", keptFile, onDrift)
			s.declare(valuesBlock("v", lines...))
		}
		declare("fail", "values = { a = 1, b = 1 }")
		s.Apply()
		s.replaceInKept("a: 1", "a: hotfix")
		s.PlanFails("would be undone")
		declare("keep", "values = { a = 1, b = 2 }")
		s.applyMaking(1)
		wantSaid(t, s.PlanIsClean(), "is kept")

		// The refresh cannot tell which document is meant, and that must not block the apply that says so.
		s.replaceInKept("b: 2"+ourMark+"\n", "b: 3\n---\nkind: B\n")
		declare("restore", "values = { a = 1, b = 2 }", `document = { kind = "A", name = "a" }`)
		wantSaid(t, s.applyMaking(1), "will be undone")
		s.wantFile(keptFile, "kind: A\nmetadata: {name: a}\na: 1"+ourMark+"\nb: 2"+ourMark+"\n---\nkind: B\n")
	})
}

func TestResourcesShareANewParentInASeededFile(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		seed := fileBlock("seed", "v.yaml", "a: 1\n", "create_only = true")
		item := func(name string) string {
			return block("gitops_values", name, "path = gitops_file.seed.repository_path", fmt.Sprintf(`set = { "list[=%s]" = %[1]q }`, name))
		}
		s.declare(seed, item("first"), item("second"))
		s.applyMaking(3, "-parallelism=1")
		text, _ := s.repo.File("main", "generated/v.yaml")
		last := map[bool]string{true: "second", false: "first"}[strings.HasSuffix(text, "second"+ourMark+"\n")]
		s.declare(seed, item(last))
		s.applyMaking(1)
		s.Destroy()
		s.wantFile("generated/v.yaml", "a: 1\n")
	})
}

func TestAKeyHasOneOwner(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.edit(keptFile, keptValues)
		const byName = `set = { "env[name=DB].value" = "db" }`
		s.declare(valuesBlock("a", byName))
		s.PlanFails("editable_paths")
		s.settings = `editable_paths = ["apps/**"]`
		s.declare(valuesBlock("a", byName), valuesBlock("b", `set = { "env[0].value" = "x" }`))
		s.PlanFails("Two resources claim one key")
		s.declare(valuesBlock("a", byName))
		s.Apply()
		s.declare(valuesBlock("renamed", byName))
		s.PlanFails("moved")

		copied := s.neighbour(siteOwner)
		copied.declare(valuesBlock("a", byName))
		copied.PlanFails("does not hold them")
		copied.Must("import", "gitops_values.a", keptFile)
		copied.PlanIsClean()

		other := s.neighbour("other")
		other.declare(valuesBlock("a", `values = { env = [] }`))
		other.PlanFails(fmt.Sprintf("owned by %q", siteOwner))
		other.declare(valuesBlock("a", byName, "overwrite = true", `on_destroy = "retain"`))
		other.applyMaking(1)
		s.declare()
		wantSaid(t, s.applyMaking(0), "Key left in Git")
		other.Destroy()
		s.wantFile(keptFile, strings.Replace(keptValues, "localhost", "db", 1))
	})
}

func TestSecretsBesideAndUnderOurKeysStayInGit(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		secret := "Xy7" + strings.ToLower(rand.Text()[:12]) + "Q!"
		s.keepValues(strings.ReplaceAll("password: S\nkey: S\nhosts:\n  - a # password: S\nenv:\n  - name: DB_PASSWORD\n    value: S\n", ": S", ": "+secret))
		s.declare(valuesBlock("v", `set = { "env[0].value" = "hunter22" }`))
		s.PlanFails("Secret value refused", "env[0].value")

		s.declare(valuesBlock("v", `set = { "env[0].value" = "$(FROM_STORE)", hosts = ["b"] }`))
		wantUnsaid(t, s.applyMaking(1), secret)
		s.replaceInKept("$(FROM_STORE)", secret)
		wantUnsaid(t, s.Apply("-refresh-only"), secret)
		if state := s.Read("terraform.tfstate") + s.privateState(); strings.Contains(state, secret) || !strings.Contains(state, "undo") {
			t.Fatalf("state has the secret, or no record:\n%s", state)
		}
		s.applyMaking(1)
		wantSaid(t, s.Destroy(), "Key left in Git")
		s.wantFile(keptFile, fmt.Sprintf("password: %s\nkey: %[1]s\nhosts:\n  - a\nenv:\n  - name: DB_PASSWORD\n    value: $(FROM_STORE)\n", secret))
	})
}

// privateState is that of every resource, with both layers of base64 undone.
func (s *site) privateState() (all string) {
	s.t.Helper()
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	err := json.Unmarshal([]byte(s.Read("terraform.tfstate")), &state)
	for i := 0; i < len(state.Resources) && err == nil; i++ {
		var keys map[string][]byte
		err = json.Unmarshal(state.Resources[i].Instances[0].Private, &keys)
		all += fmt.Sprintf("%s", keys)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return all
}

func TestValuesThroughAPullRequest(t *testing.T) {
	t.Parallel()
	p := newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
	const file, start = "generated/v.json", "{\n  \"tag\": \"v1\"\n}\n"
	p.repo.Commit(forges.Base, map[string]string{file: start})
	declare := func(values string, more ...string) {
		p.declare(append(more, block("gitops_values", "v", fmt.Sprintf("path = %q", file), "values = "+values))...)
	}
	declare("{ a = 1, b = 2 }")
	p.Apply()
	p.editBase("v.json", "v1", "v2")
	declare("{ a = 1, b = 2 }", block("gitops_merge", "m", `method = "squash"`, "triggers = [gitops_values.v.commit_sha]"))
	p.Apply()
	p.holds(forges.Base, "v.json", "\"v2\",\n  \"a\": 1,\n  \"b\": 2\n")

	// A release that is closed is proposed again.
	declare("{ a = 1 }")
	p.Apply()
	p.repo.Close(p.pullsAre(forge.Merged, forge.Open).Number)
	p.Apply()
	p.holds(p.branch(), "v.json", "\"a\": 1\n")
	p.DestroyFails("Removal is not merged")
	p.repo.Merge(p.pullsAre(forge.Merged, forge.Closed, forge.Open).Number, forge.Squash, true)
	wantUnsaid(t, p.Destroy(), "Warning")
	p.holds(forges.Base, "v.json", strings.Replace(start, "v1", "v2", 1))
}

func TestAnAddOnSwitchesItsOwnClusterLabel(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const file, moved = "generated/clusters/prod.yaml", "generated/moved.yaml"
		labels := func(lines ...string) string {
			return block("gitops_cluster_labels", "l", append(lines, `name = "prod"`, "labels = { enable_x = true, enable_argocd = false }")...)
		}
		addOn := s.neighbour("addons/x")
		addOn.declare(labels())
		addOn.PlanFails("File not found")
		s.declare(block("gitops_cluster", "c", `name = "prod"`),
			block("gitops_cluster_labels", "own", "path = gitops_cluster.c.repository_path", `annotations = { team = "a" }`))
		s.Apply()
		without, _ := s.repo.File("main", file)
		addOn.applyMaking(1)
		s.PlanIsClean()

		s.declare(block("gitops_cluster", "c", `name = "prod"`, `path = "moved.yaml"`, `server = "https://new.example.com"`),
			block("gitops_cluster_labels", "own", "path = gitops_cluster.c.repository_path", `annotations = { team = "a" }`))
		s.applyMaking(1)
		without = strings.Replace(without, "kubernetes.default.svc", "new.example.com", 1)
		s.wantFile(moved, strings.Replace(without, "enable_argocd: \"true\"\n    environment: dev\n",
			"enable_argocd: \"false\" # Terraform: addons/x\n    environment: dev\n    enable_x: \"true\" # Terraform: addons/x\n", 1))
		addOn.declare(labels(fmt.Sprintf("path = %q", moved)))
		addOn.applyMaking(0)
		addOn.Destroy()
		s.wantFile(moved, without)
		s.PlanIsClean()
		s.Destroy()
		s.wantPaths()
	})
}
