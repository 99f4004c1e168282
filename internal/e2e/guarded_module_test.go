package e2e_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

const guardedRefusal = "holds a value that Terraform marks as sensitive"

// guardedModules configures one module for each set of arguments. They can use
// var.marked, whose value it returns, and terraform_data.later.id, which is
// unknown at plan. The provider's own guard sees nothing in either.
func guardedModules(t *testing.T, c cli.CLI, modules map[string]string) (*cli.Workspace, *gitserver.Repo, string) {
	repo, marked := gitserver.NewRepo(t), strings.ToLower(rand.Text())
	w := c.Workspace(t)
	w.Copy("examples/modules/guarded-file", "guarded-file")
	w.Setenv("TF_VAR_marked", marked)
	config := fmt.Sprintf(`
		provider "gitops" {
		  repository = %q
		  owner      = "test"
		}
		variable "marked" { sensitive = true }
		resource "terraform_data" "later" {}
		`, repo.Dir)
	for name, arguments := range modules {
		if !strings.HasPrefix(arguments, "path =") {
			arguments += fmt.Sprintf("\npath = %q", name+".yaml")
		}
		config += fmt.Sprintf("module %q {\nsource = \"./guarded-file\"\n%s\n}\n", name, arguments)
	}
	w.Config(config)
	w.Init()
	return w, repo, marked
}

func TestGuardedModuleRefusesMarkedValues(t *testing.T) {
	t.Parallel()
	const template = "template = \"a: {{ toYaml .a }}\"\n"
	known := map[string]string{
		"content":        `content = "a: ${var.marked}"`,
		"template":       `template = "a: ${var.marked}"`,
		"values":         template + `values = { a = var.marked }`,
		"whole":          `object = sensitive({ a = var.marked })`,
		"deep":           `object = { a = [{ b = { c = ["d", var.marked] } }] }`,
		"set":            `object = { a = toset(["b", var.marked]) }`,
		"key":            `object = { (var.marked) = "a" }`,
		"encoded":        `object = { a = base64encode(var.marked) }`,
		"number":         `object = { a = length(var.marked) }`,
		"documents":      `documents = [{ a = 1 }, { b = var.marked }]`,
		"path":           "path = \"${var.marked}.yaml\"\ncontent = \"a: 1\"",
		"branch":         "content = \"a: 1\"\nbranch = var.marked",
		"message":        "content = \"a: 1\"\ncommit_message = var.marked",
		"not_secret":     "content = \"a: 1\"\nnot_secret = [\"a\", var.marked]",
		"unknown_beside": "content = \"a: ${var.marked}\"\ncommit_message = terraform_data.later.id",
	}
	// Whether these stop at plan or at apply depends on the CLI's version. One
	// that stopped the plan would hide the others, so each runs alone.
	unknown := map[string]string{
		"unknown_sibling": `object = { a = terraform_data.later.id, b = [var.marked] }`,
		"unknown_text":    `content = "a: ${terraform_data.later.id}${var.marked}"`,
		"unknown_choice":  template + `values = { a = terraform_data.later.id == "" ? "" : var.marked }`,
		"unknown_lookup":  `object = { a = { "36" = var.marked }[tostring(length(terraform_data.later.id))] }`,
	}
	cli.Sample(t, func(t *testing.T, c cli.CLI) {
		t.Parallel()
		refuse := func(t *testing.T, modules map[string]string, command ...string) {
			w, repo, marked := guardedModules(t, c, modules)
			result := w.Run(command...)
			flat := strings.Join(strings.Fields(result.Output), " ")
			if got := strings.Count(flat, guardedRefusal); result.Code != 1 || got != len(modules) {
				t.Errorf("exit code %d with %d refusals, want 1 with %d:\n%s", result.Code, got, len(modules), result.Output)
			}
			if strings.Contains(result.Output, marked) {
				t.Errorf("the value was printed:\n%s", result.Output)
			}
			if refs := repo.Git("for-each-ref"); refs != "" {
				t.Errorf("something was committed: %s", refs)
			}
		}
		t.Run("known", func(t *testing.T) { refuse(t, known, "plan") })
		for name, arguments := range unknown {
			t.Run(name, func(t *testing.T) { refuse(t, map[string]string{name: arguments}, "apply", "-auto-approve") })
		}
	})
}

func TestGuardedModulePassesUnmarkedValues(t *testing.T) {
	t.Parallel()
	cli.Sample(t, func(t *testing.T, c cli.CLI) {
		t.Parallel()
		w, repo, marked := guardedModules(t, c, map[string]string{
			"unknown": `object = { a = [{ b = terraform_data.later.id }] }`,
			"vouched": "template = \"a: [[ .a ]]\"\ndelimiters = [\"[[\", \"]]\"]\nheader = false\nvalues = { a = nonsensitive(var.marked) }",
		})
		w.Write("outputs.tf", `output "path" { value = module.vouched.repository_path }`)
		w.Apply()
		files := repo.Files("main")
		if got := files[w.Output("path")]; got != "a: "+marked {
			t.Errorf("vouched.yaml is %q", got)
		}
		if got := files["generated/unknown.yaml"]; !strings.Contains(got, w.Attribute("terraform_data.later", "id")) {
			t.Errorf("unknown.yaml is %q", got)
		}
		w.PlanIsClean()
	})
}

// An argument that is added to gitops_file must be added to the module too.
func TestGuardedModuleCoversTheSchema(t *testing.T) {
	t.Parallel()
	c := cli.Default(t)
	w, _, _ := guardedModules(t, c, nil)
	var schemas tfjson.ProviderSchemas
	if err := json.Unmarshal([]byte(w.Must("providers", "schema", "-json").Stdout), &schemas); err != nil {
		t.Fatal(err)
	}
	module := w.Read("guarded-file/main.tf") + w.Read("guarded-file/outputs.tf")
	for name, attribute := range schemas.Schemas[c.Registry()+"/"+cli.Source].ResourceSchemas["gitops_file"].Block.Attributes {
		patterns := []string{`value += gitops_file\.this\.%[1]s\n`}
		if attribute.Required || attribute.Optional {
			patterns = []string{`\n  %[1]s += var\.%[1]s\n`, `!issensitive\(jsonencode\(.*var\.%[1]s\b`}
		}
		for _, pattern := range patterns {
			if wanted := regexp.MustCompile(fmt.Sprintf(pattern, name)); !wanted.MatchString(module) {
				t.Errorf("the module has nothing like %s", wanted)
			}
		}
	}
}
