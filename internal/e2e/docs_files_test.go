package e2e_test

import (
	"fmt"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

const docValues = "generated/shop/values.yaml"

// docResource goes with the examples that show only a provider block.
var docResource = fileBlock("values", "shop/values.yaml", "replicas: 2\n")

func followWriting(r *reader) {
	rules, alarm := r.guide("template-rules").terraform(), r.guide("false-alarms").terraform()
	references := r.guide("secret-rules").terraform()
	literal := strings.NewReplacer(`"references"`, `"literal"`, "references.yaml", "literal.yaml", "$(DB_PASSWORD)", "admin", "vault:shop/api#token", "admin").Replace(references)
	r.declare(rules, alarm, literal)
	refused := r.PlanFails("Invalid template", "line 1", "literal.yaml, at password", "literal.yaml, at token")
	r.guide("false-alarms").showsOutput(refused)

	// The indexes go to another branch, since they would refuse the other guides' manifests.
	indexes := r.swap(r.guide("indexes").terraform(), `provider "gitops" {`, "provider \"gitops\" {\n alias = \"indexed\"\n branch = \"indexed\"")
	r.repo.Git("branch", "indexed", "main")
	r.declare(
		r.guide("boundary").terraform(), r.guide("rendering").terraform(), r.guide("formats").terraform(),
		r.guide("directories").terraform(), r.guide("secrets").terraform(), references,
		r.swap(rules, "{{ .note }}", "{{ .note | quote }}"),
		r.swap(alarm, "  path", "  not_secret = [\"auth.apiKey\"]\n  path"),
		r.swap(indexes, "kustomization = true", "kustomization = true\n provider = gitops.indexed"),
	)
	wantUnsaid(r.t, r.Apply(), "Warning")
	r.guide("boundary").showsFile("generated/shop/configmap-uploads.yaml")
	r.guide("rendering").showsFile("generated/shop/account.yaml")
	r.guide("template-rules").showsFile("generated/shop/release.yaml")
	r.guide("formats").showsFile("generated/search/values.yaml")
	r.guide("directories").mentions("generated/teams/billing.yaml", "generated/teams/search.yaml")
	r.wantPaths("generated/shop/configmap-uploads.yaml", "generated/shop/account.yaml", "generated/shop/release.yaml", "generated/search/values.yaml",
		"generated/teams/billing.yaml", "generated/teams/search.yaml", "generated/shop/externalsecret-database.yaml", docValues,
		"generated/shop/references.yaml", "generated/shop/gateway.yaml")

	r.guide("indexes").mentions("generated/shop/kustomization.yaml", "generated/kustomization.yaml")
	files := r.repo.Files("indexed")
	if files["generated/shop/kustomization.yaml"] != r.next("yaml") || !strings.HasSuffix(files["generated/kustomization.yaml"], "  - shop\n") || r.repo.CommitCount("indexed") != 2 {
		r.t.Errorf("the indexes are not as shown, or not in one commit: %q", files)
	}
}

func followKeys(r *reader) {
	const values, project = "charts/orders/values.yaml", "projects/shop.yaml"
	r.repo.Commit("main", "Add what people keep", map[string]string{values: r.next("yaml"), project: r.guide("key-rules").next("yaml")})
	r.mentions(`editable_paths = ["projects/*.yaml"]`)
	r.Config(r.terraform() + r.swap(r.guide("keys").terraform(), "editable_paths = [", `editable_paths = ["projects/*.yaml", `))
	r.Apply()
	r.showsFile(values)
	r.guide("key-rules").showsFile(project)
}

func followDrift(r *reader) {
	const scaling, image = "generated/shop/scaling.yaml", "generated/image.yaml"
	provider, output := r.terraform(), r.next("text")
	once, marked := r.terraform(), r.next("yaml")
	r.Config(provider + once + docResource + fileBlock("image", "image.yaml", marked))
	r.Apply()
	r.wantFile(scaling, "replicas: 2\n")

	r.repo.Commit("main", "Edit by hand", map[string]string{
		docValues: headed(siteOwner, "replicas: 9\n"), scaling: "replicas: 9\n", image: headed(siteOwner, r.swap(marked, "1.0.0", "1.1.0")),
	})
	wantUnsaid(r.t, r.PlanFails(strings.Split(output, "\n…\n")...), "scaling.yaml", "image.yaml")
}

func followPerformance(r *reader) {
	r.declare(r.terraform())
	r.applyMaking(1)
	r.wantFile("generated/app-99/values.yaml", headed(siteOwner, "name: app-99\n"))
}

func followLifecycle(r *reader) {
	r.declare(fileBlock("values", "payments/values.yaml", "replicas: 2\n"))
	r.Apply()
	renamed := r.terraform()
	r.declare(renamed)
	r.applyMaking(1)
	r.wantPaths("generated/payments/api.yaml")

	r.Config(r.guide("moving").terraform() + renamed)
	wantSaid(r.t, r.applyMaking(1), "File left in Git", "generated/payments/api.yaml")
	r.wantPaths("generated/payments/api.yaml", "clusters/prod/payments/api.yaml")
}

func followImport(r *reader) {
	const file = "generated/payments/limits.yaml"
	r.mentions(file)
	r.edit(file, "replicas: 2\n")
	example := r.terraform()
	r.declare(example)
	r.applyMaking(1)
	r.wantFile(file, headed(siteOwner, "replicas: 2\n"))

	r.declare(example[strings.Index(example, "resource "):])
	r.forgetState()
	wantSaid(r.t, r.shell(r.next("shell")), "1 added")
	r.forgetState()
	wantSaid(r.t, r.shell(r.swap(r.next("shell"), exampleRepository, r.url)), "Import successful")
}

func followInventory(r *reader) {
	r.repo.Commit("main", "Add files", map[string]string{docValues: headed(siteOwner, "a: 1\n"), "generated/old/values.yaml": headed("clusters/old", "a: 1\n")})
	r.Config(r.terraform())
	r.showsOutput(r.Plan())

	// TestOrphansExampleRemovesOneOwnersFiles and TestQueryWritesAConfigurationThatImportsCleanly run the rest.
	r.leave("shell", "terraform plan", "terraform apply -var remove=clusters/old", "terraform destroy -var remove=clusters/old")
	r.leave("terraform", strings.TrimSpace(projectFile(r.t, "examples/list-resources/gitops_file/list-resource.tfquery.hcl")))
	r.leave("shell", "terraform query -generate-config-out=found.tf", "terraform apply")
}

func followMigration(r *reader) {
	const file, source = "clusters/prod/values.yaml", "integrations/github"
	r.mentions(file)
	r.edit(file, "replicas: 2\n")
	r.Install(source, cli.Build(r.t, "./internal/testkit/cli/standin"))
	r.Write("versions.tf", fmt.Sprintf("terraform {\nrequired_providers {\ngitops = { source = %q }\ngithub = { source = %q }\n}\n}\n", cli.Source, source))
	r.Write("main.tf", block("github_repository_file", "values", `repository = "platform"`, `branch = "main"`, fmt.Sprintf("file = %q", file), `content = "replicas: 2\n"`))
	r.Apply()
	old, example := r.Read("terraform.tfstate"), r.terraform()
	r.Write("main.tf", example)
	wantSaid(r.t, r.applyMaking(0), "moved from github_repository_file.values", "0 destroyed")

	r.Write("terraform.tfstate", old)
	r.Write("main.tf", example[:strings.Index(example, "moved {")])
	tip := r.repo.Tip("main")
	if wantSaid(r.t, r.shell(r.next("shell")), "1 added, 0 changed, 0 destroyed"); r.repo.Tip("main") != tip {
		r.t.Error("adopting the file made a commit")
	}
}

var importingPages = []string{
	"resources/cluster", "resources/config_map", "resources/external_name", "resources/external_secret", "resources/file", "resources/files",
	"resources/service_account", "resources/cluster_labels", "resources/values",
}

// followImports has each page's example import what that page shows it to commit.
func followImports(r *reader) {
	files := map[string]string{}
	var byID, byIdentity []string
	for _, r.page = range importingPages {
		name := strings.TrimPrefix(r.page, "resources/")
		dir := "examples/resources/gitops_" + name
		r.Write(name+".tf", projectFile(r.t, dir+"/resource.tf"))
		for _, section := range strings.Split("\n"+projectFile(r.t, dir+"/committed.txt"), "\n# ==> ")[1:] {
			file, text, _ := strings.Cut(section, " <==\n")
			files[file] = text
		}
		if byID = append(byID, r.next("terraform")); len(r.unread[r.page]) > 0 {
			byIdentity = append(byIdentity, r.next("terraform"))
		}
	}
	r.repo.Commit("main", "Add files", files)
	// The resources that the pages do not import must take their files too.
	r.settings = "adopt = true\n editable_paths = [\"apps/*/values.yaml\"]"
	r.declare(byID...)
	wantSaid(r.t, r.Plan(), fmt.Sprintf(" %d to import", len(byID)))
	r.declare(byIdentity...)
	if result := r.Run("plan"); result.Says(`An argument named "identity" is not expected here`) {
		r.t.Log("this CLI cannot import by identity")
	} else if result.Code != 0 || !result.Says(fmt.Sprintf(" %d to import", len(byIdentity))) {
		r.t.Errorf("the imports by identity were not planned:\n%s", result.Output)
	}
}
