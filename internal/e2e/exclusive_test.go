package e2e_test

import "testing"

func TestExclusiveRemovesListedStrays(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.repo.Commit("main", "Fill by hand", map[string]string{
			"generated/app/stray.yaml":         "stray: true\n",
			"generated/app/kustomization.yaml": "resources: []\n",
			"generated/app/theirs.yaml":        headed("clusters/dev", "a: 1\n"),
			"generated/apple.yaml":             "beside: true\n",
		})
		spared := []string{"generated/app/a.yaml", "generated/app/kustomization.yaml", "generated/app/theirs.yaml", "generated/apple.yaml"}
		exclusive := block("gitops_files", "app", `directory = "app"`, "exclusive = true", `files = { "a.yaml" = "a: 1\n" }`)
		s.declare(exclusive)
		wantSaid(t, s.Plan(), "Stray files will be removed", "generated/app/stray.yaml")
		s.applyMaking(1)
		s.wantPaths(spared...)
		s.PlanIsClean()

		// A stray that no plan has listed waits for the next plan.
		s.edit("generated/app/deep/listed.txt", "stray\n")
		wantSaid(t, s.Plan("-out=saved.tfplan"), "deep/listed.txt")
		s.edit("generated/app/unlisted.txt", "stray\n")
		s.applyMaking(1, "saved.tfplan")
		s.wantPaths(append(spared, "generated/app/unlisted.txt")...)
		s.applyMaking(1)
		s.wantPaths(spared...)

		s.declare(exclusive, fileBlock("json", "app/b.json", "{}\n"))
		s.PlanFails("Exclusive directory holds another resource's file")

		s.settings = `generated_path = "."`
		s.declare(block("gitops_files", "app", `directory = "./"`, "exclusive = true", `files = {}`))
		s.PlanFails("exclusive", "the repository's root")
	})
}

func TestTurningExclusiveOnTakesNoOtherResourcesFile(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const refusal = "Exclusive directory holds another resource's file"
		s.declare(fileBlock("a", "app/a.yaml", "a: 1\n", "header = false"))
		s.Apply()
		exclusive := block("gitops_files", "app", `directory = "app"`, "exclusive = true", `files = { "b.yaml" = "b: 1\n" }`)
		s.declare(exclusive, fileBlock("a", "app/a.yaml", "a: 1\n", "header = false"))
		s.PlanFails(refusal)
		// The sweep could come before the header.
		s.declare(exclusive, fileBlock("a", "app/a.yaml", "a: 1\n"))
		s.PlanFails(refusal)

		s.declare(lateName, block("gitops_files", "app", "directory = terraform_data.name.output", "exclusive = true", "files = {}"),
			fileBlock("a", "app/a.yaml", "a: 1\n"))
		wantSaid(t, s.Plan(), "Stray files will be removed", "cannot list them")
	})
}

func TestASweepThatNoPlanCanListIsRefusedBesideOurOwnFiles(t *testing.T) {
	late := block("terraform_data", "late", `input = { name = "app", on = true, branch = "main" }`)
	json := fileBlock("json", "app/a.json", "{}\n")
	lateJSON := block("gitops_file", "json", `path = "${terraform_data.late.output.name}/a.json"`, `content = "{}\n"`, "depends_on = [gitops_files.app]")
	known := []string{`directory = "app"`, "exclusive = true", "files = {}"}
	lateDirectory := []string{"directory = terraform_data.late.output.name", "exclusive = true", "files = {}"}
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(json)
		s.Apply()
		for unknown, c := range map[string]struct {
			arguments []string
			other     string
		}{
			"file names":    {[]string{`directory = "app"`, "exclusive = true", `files = { (terraform_data.late.output.name) = "text" }`}, json},
			"the file":      {known, lateJSON},
			"the directory": {lateDirectory, json},
			"both":          {lateDirectory, lateJSON},
			"exclusive":     {[]string{`directory = "app"`, "exclusive = terraform_data.late.output.on", "files = {}"}, json},
			"the branch":    {append(known, "branch = terraform_data.late.output.branch"), json},
		} {
			s.declare(late, c.other, block("gitops_files", "app", c.arguments...))
			if result := s.Run("plan"); result.Code != 1 || !result.Says("Exclusive directory holds another resource's file") {
				t.Errorf("with %s unknown, the plan is not refused:\n%s", unknown, result.Output)
			}
		}
	})
}

func TestStraysBesideUnknownFilesAreAnnounced(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		declare := func(name string) {
			s.declare(block("terraform_data", "late", `input = { "`+name+`" = "text" }`),
				block("gitops_files", "app", `directory = "app"`, "exclusive = true", "files = terraform_data.late.output"))
		}
		declare("a.txt")
		s.Apply()
		declare("b.txt")
		wantUnsaid(t, s.Plan(), "Stray files")
		s.edit("generated/app/stray.txt", "stray\n")
		wantSaid(t, s.Plan(), "Stray files will be removed")
		s.Apply()
		s.wantPaths("generated/app/b.txt")
	})
}
