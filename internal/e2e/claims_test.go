package e2e_test

import (
	"runtime"
	"testing"
)

const lateName = `resource "terraform_data" "name" { input = "a" }`

func lateFile(name, content string) string {
	return block("gitops_file", name, `path = "${terraform_data.name.output}.yaml"`, `content = "`+content+`"`)
}

func TestTwoClaimsOnOnePath(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		one := fileBlock("one", "a.yaml", "a: 1\n")
		s.declare(one, fileBlock("two", "./A.yaml", "a: 1\n"))
		s.PlanFails("Two resources claim one path")

		s.declare(one)
		s.Apply()
		s.declare(one, block("gitops_files", "two", `files = { "a.yaml" = "a: 2\n" }`))
		s.PlanFails("Two resources claim one path")

		// The apply does not visit the first resource, which has no change.
		s.declare(one, lateName, lateFile("two", "a: 2"))
		s.ApplyFails(fileExists)
		s.wantFile("generated/a.yaml", headed(siteOwner, "a: 1\n"))

		if runtime.GOOS == "linux" {
			s.Destroy()
		} else {
			s.Destroy("-refresh=false")
		}
		s.wantPaths()
	})
}

func TestTwoUnknownPathsThatTurnOutEqual(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(lateName, lateFile("one", "a: 1"), lateFile("two", "a: 2"))
		s.ApplyFails("Two resources claim one path")
		if commits := s.repo.CommitCount("main"); commits != 2 {
			t.Fatalf("main has %d commits, want the first and one of ours", commits)
		}
	})
}

func TestRenameNeedsMoved(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		s.declare(fileBlock("old", "a.yaml", "a: 1\n"))
		s.Apply()
		renamed := fileBlock("new", "a.yaml", "a: 1\n")
		s.declare(renamed)
		wantRefusal(t, s.PlanFails("`moved`"), takenPath...)
		s.declare(lateName, lateFile("new", "a: 1"))
		s.PlanFails("Path may change hands", "`moved`")

		s.declare(renamed, moved("gitops_file.old", "gitops_file.new"))
		s.applyMaking(0)
	})
}

func TestDestroyIgnoresAPlannedHandover(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows a provider that the run is a destroy")
	}
	onEachCLI(t, func(_ *testing.T, s *site) {
		s.settings = "allow_path_handover = true"
		s.declare(fileBlock("old", "a.yaml", "a: 1\n"))
		s.Apply()
		s.declare(fileBlock("new", "a.yaml", "a: 1\n"))
		s.Plan()
		s.PlanJSON("-destroy")
		s.applyMaking(1, "saved.tfplan")
		s.wantPaths()
	})
}

func TestRenameIsCaughtWithoutRefresh(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(fileBlock("old", "a.yaml", "a: 1\n"))
		s.Apply()
		s.declare(fileBlock("new", "a.yaml", "a: 1\n"))
		wantRefusal(t, s.Run("apply", "-auto-approve", "-refresh=false"), takenPath...)
		s.wantNeverRemoved("generated")
	})
}

func counted(names, suffix string) string {
	return "locals { names = " + names + " }\n" +
		block("gitops_file", "each", "count = length(local.names)", `path = "${local.names[count.index]}.json"`,
			`content = jsonencode("${local.names[count.index]}`+suffix+`")`)
}

func TestShiftingCountIndexes(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(counted(`["a", "b", "c", "d"]`, ""))
		s.Apply()
		s.declare(counted(`["b", "c", "d"]`, ""))
		s.PlanFails("Path changes hands")

		// The files have no header and their text changes, so only the plan knows whose they are.
		s.settings = "allow_path_handover = true"
		s.declare(counted(`["b", "c", "d"]`, "2"))
		s.Apply("-parallelism=1")
		s.wantPaths("generated/b.json", "generated/c.json", "generated/d.json")
		s.wantFile("generated/c.json", `"c2"`)
		s.wantNeverRemoved("generated/b.json", "generated/c.json", "generated/d.json")
		s.PlanIsClean()
	})
}

func TestHandoverKeepsTheFileInEitherOrder(t *testing.T) {
	onEachCLI(t, func(_ *testing.T, s *site) {
		s.settings = "allow_path_handover = true"
		s.declare(fileBlock("first", "a.yaml", "a: 1\n"))
		s.Apply()
		s.declare(fileBlock("second", "a.yaml", "a: 2\n"))
		s.applyMaking(1)
		s.declare(lateName, lateFile("third", "a: 3"))
		s.Apply()
		s.wantFile("generated/a.yaml", headed(siteOwner, "a: 3"))
		s.PlanIsClean()
	})
}

func TestUnknownPathsThatCouldSwapAreRefused(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		declare := func(paths string) {
			s.declare(knownLater("paths", paths), block("gitops_file", "each", "count = 2",
				"path = terraform_data.paths.output[count.index]", `content = "n: ${count.index}"`))
		}
		declare(`["a.yaml", "b.yaml"]`)
		s.Apply()
		declare(`["b.yaml", "a.yaml"]`)
		s.PlanFails(pathMayChange, "allow_path_handover")

		s.settings = allowHandover
		declare(`["b.yaml", "a.yaml"]`)
		s.Apply()
		s.wantFile("generated/a.yaml", headed(siteOwner, "n: 1"))
		s.wantFile("generated/b.yaml", headed(siteOwner, "n: 0"))
		s.wantNeverRemoved("generated")
	})
}

func TestRenameInStepsIsAHandover(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(fileBlock("old", "a.yaml", "a: 1\n"))
		s.Apply()
		renamed := fileBlock("new", "a.yaml", "a: 1\n")
		s.declare(renamed, importBlock("gitops_file.new", `id = "a.yaml"`))
		s.PlanFails("Path changes hands")

		s.declare(renamed)
		s.Must("import", "gitops_file.new", "a.yaml")
		s.PlanFails("Path changes hands", "terraform state rm")
		s.Must("state", "rm", "gitops_file.old")
		s.PlanIsClean()
	})
}

func TestTakingThePathOfAResourceWhoseOwnIsUnknown(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(fileBlock("mover", "b.json", "[1]"))
		s.Apply()
		both := []string{lateName, lateFile("mover", "a: 1"), fileBlock("taker", "b.json", "[2]", "depends_on = [gitops_file.mover]")}
		s.declare(both...)
		s.PlanFails("Path may change hands")

		s.settings = "allow_path_handover = true"
		s.declare(both...)
		s.Apply()
		s.wantFile("generated/b.json", "[2]")
		s.wantNeverRemoved("generated")
		s.PlanIsClean()
	})
}

func TestHandoverWithoutRefreshKeepsTheFile(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		s.settings = "allow_path_handover = true"
		s.declare(fileBlock("mover", "a.json", "[1]"))
		s.Apply()
		s.declare(fileBlock("mover", "b.json", "[1]"), fileBlock("taker", "a.json", "[2]", "depends_on = [gitops_file.mover]"))
		s.Apply("-refresh=false")
		s.wantFile("generated/a.json", "[2]")
		s.wantNeverRemoved("generated")
	})
}

func moved(from, to string) string {
	return "moved {\n from = " + from + "\n to = " + to + "\n}\n"
}

func TestMovedBetweenOurTypes(t *testing.T) {
	onEachCLI(t, func(_ *testing.T, s *site) {
		s.declare(fileBlock("a", "apps/a.json", "{}\n"))
		s.Apply()
		s.declare(block("gitops_files", "a", `directory = "apps"`, `files = { "a.json" = "{}\n" }`), moved("gitops_file.a", "gitops_files.a"))
		s.applyMaking(0)
		s.PlanIsClean()

		typed := block("gitops_config_map", "a", `name = "a"`, `namespace = "apps"`, `path = "apps/a.json"`, "kustomization = true")
		s.declare(typed, moved("gitops_files.a", "gitops_config_map.a"))
		s.applyMaking(1)
		s.wantListed(appsIndex, "a.json")
		s.wantNeverRemoved("generated")
		s.PlanIsClean()

		s.declare(block("gitops_files", "b", `files = { "b.txt" = "b", "c.txt" = "c" }`), moved("gitops_config_map.a", "gitops_files.b"))
		s.applyMaking(1, "-refresh=false")
		s.wantPaths(appsIndex, "generated/b.txt", "generated/c.txt")
		s.wantListed(appsIndex)

		s.declare(fileBlock("b", "b.txt", "b"), moved("gitops_files.b", "gitops_file.b"))
		s.PlanFails("It holds 2 files", "allow_path_handover")
	})
}
