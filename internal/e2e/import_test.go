package e2e_test

import (
	"fmt"
	"strings"
	"testing"
)

func importBlock(address, how string) string {
	return fmt.Sprintf("import {\n to = %s\n %s\n}\n", address, how)
}

func TestImportByID(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		s.edit("generated/bare.yaml", "a: 1\n")
		s.edit("generated/theirs.yaml", headed("clusters/old", "a: 1\n"))
		s.repo.Commit("release", "Start", map[string]string{"generated/a.json": "{}\n"})
		s.declare(
			fileBlock("bare", "bare.yaml", "a: 1\n", "header = false"),
			fileBlock("release", "a.json", "{}\n", `branch = "release"`),
		)
		s.Must("import", "gitops_file.bare", "bare.yaml")
		s.Must("import", "gitops_file.release", s.url+"#release:a.json")
		s.PlanIsClean()

		s.declare(fileBlock("bare", "bare.yaml", "a: 1\n", "header = false"), fileBlock("theirs", "theirs.yaml", "a: 2\n"))
		wantSaid(t, s.Run("import", "gitops_file.theirs", "generated/theirs.yaml"), "Nothing to import", "relative to generated_path")
		wantSaid(t, s.Run("import", "gitops_file.theirs", "../README.md"), "Invalid import id")
		s.Must("import", "gitops_file.theirs", "main:theirs.yaml")
		s.applyMaking(1)
		s.wantFile("generated/theirs.yaml", headed(siteOwner, "a: 2\n"))
		s.Destroy()
		s.wantPaths()
	})
}

func TestImportGeneratesConfiguration(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.edit("generated/ours.yaml", headed(siteOwner, "a: ${not_hcl}\n"))
		s.edit("generated/bare.yaml", "b: 2\n")
		s.declare(importBlock("gitops_file.ours", `id = "ours.yaml"`), importBlock("gitops_file.bare", `id = "bare.yaml"`))
		s.Plan("-generate-config-out=generated.tf")
		wantSaid(t, s.applyMaking(0), "2 imported, 0 added, 0 changed")
		s.PlanIsClean()
	})
}

func TestImportEveryKind(t *testing.T) {
	kinds := map[string][]string{
		"gitops_file":            {`path = "file.yaml"`, `object = { a = 1 }`},
		"gitops_files":           {`directory = "files.yaml"`, `files = { "a.yaml" = "a: 1\n", "b/c.json" = { c = true } }`},
		"gitops_cluster":         {`path = "cluster.yaml"`, `name = "prod"`},
		"gitops_service_account": {`path = "service_account.yaml"`, `name = "api"`, `namespace = "shop"`},
		"gitops_config_map":      {`path = "config_map.yaml"`, `name = "api"`, `namespace = "shop"`, `data = { a = "1" }`},
		"gitops_external_name":   {`path = "external_name.yaml"`, `name = "db"`, `namespace = "shop"`, `hostname = "db.example.com"`},
		"gitops_external_secret": {`path = "external_secret.yaml"`, `name = "db"`, `namespace = "shop"`, `store = { name = "aws" }`, `data_from = ["shop/db"]`},
	}
	onSampledCLIs(t, func(t *testing.T, s *site) {
		var resources, byID, byIdentity []string
		for kind, lines := range kinds {
			path := strings.TrimPrefix(kind, "gitops_") + ".yaml"
			resources = append(resources, block(kind, "it", lines...))
			byID = append(byID, importBlock(kind+".it", fmt.Sprintf("id = %q", path)))
			byIdentity = append(byIdentity, importBlock(kind+".it", fmt.Sprintf("identity = { path = %q }", path)))
		}
		s.declare(resources...)
		s.Apply()

		ways := [][]string{byID}
		if strings.Contains(s.Must("providers", "schema", "-json").Stdout, "resource_identity_schemas") {
			ways = append(ways, byIdentity)
		}
		t.Logf("importing in %d ways", len(ways))
		for _, imports := range ways {
			fresh := s.neighbour(siteOwner)
			fresh.declare(append(imports, resources...)...)
			wantSaid(t, fresh.applyMaking(0), "7 imported, 0 added")
			fresh.PlanIsClean()
		}
	})
}

func TestImportedDirectoryKeepsFilesThatWereNeverConfigured(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.repo.Commit("main", "Fill by hand", map[string]string{
			"generated/app/a.yaml":      "a: 1\n",
			"generated/app/extra.yaml":  "b: 2\n",
			"generated/app/theirs.yaml": headed("clusters/dev", "c: 3\n"),
		})
		s.declare(importBlock("gitops_files.app", `id = "app"`), block("gitops_files", "app", `directory = "app"`, `files = { "a.yaml" = "a: 2\n" }`))
		wantSaid(t, s.applyMaking(1), "File left in Git", "generated/app/extra.yaml")
		s.PlanIsClean()
		s.Destroy()
		s.wantPaths("generated/app/extra.yaml", "generated/app/theirs.yaml")
	})
}

func TestImportStaysWithinAllowedPaths(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.repo.Commit("main", "Fill by hand", map[string]string{"generated/app/a.yaml": "a: 1\n", "generated/app/b.json": "{}\n"})
		s.settings = `allowed_paths = ["**/*.yaml"]`
		s.declare(fileBlock("b", "b.yaml", "{}\n"), block("gitops_files", "app", `directory = "app"`, `files = { "a.yaml" = "a: 1\n" }`))
		wantSaid(t, s.Run("import", "gitops_file.b", "app/b.json"), "Unable to import", "allowed_paths")
		s.Must("import", "gitops_files.app", "app")
		s.Apply()
		s.Destroy()
		s.wantPaths("generated/app/b.json")
	})
}
