package e2e_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

const createFirst = "lifecycle { create_before_destroy = true }"

// orders runs a test with and without create_before_destroy.
func orders(t *testing.T, test func(t *testing.T, s *site, order string)) {
	t.Parallel()
	for name, order := range map[string]string{"destroy first": "", "create first": createFirst} {
		t.Run(name, func(t *testing.T) {
			onSampledCLIs(t, func(t *testing.T, s *site) { test(t, s, order) })
		})
	}
}

func TestReplacementNeverRemovesTheFile(t *testing.T) {
	orders(t, func(t *testing.T, s *site, order string) {
		declare := func(text string) {
			s.declare(fileBlock("headed", "a.yaml", text, order), fileBlock("bare", "a.json", text, order))
		}
		replace := []string{"-replace=gitops_file.headed", "-replace=gitops_file.bare"}
		declare("[1]\n")
		s.Apply()
		s.applyMaking(0, replace...)

		declare("[2]\n")
		s.PlanJSON(replace...)
		wantUnsaid(t, s.Must("apply", "saved.tfplan"), "Warning")
		s.wantFile("generated/a.json", "[2]\n")

		s.Must("taint", "gitops_file.headed")
		s.Must("taint", "gitops_file.bare")
		declare("[3]\n")
		wantUnsaid(t, s.Apply(), "Warning")
		s.wantFile("generated/a.json", "[3]\n")
		s.wantNeverRemoved("generated")

		s.Destroy()
		s.wantPaths()
	})
}

func TestAReplacementFromOnlyThePlanFileIsNeverWedged(t *testing.T) {
	orders(t, func(t *testing.T, s *site, order string) {
		declare := func(text string) { s.declare(fileBlock("a", "a.yaml", text, order)) }
		declare("a: 1\n")
		s.Apply()
		declare("a: 2\n")
		// Under create_before_destroy, only the plan's note says that the file is the resource's own.
		if result := planFileOnly.apply(t, s.Workspace, "-replace=gitops_file.a"); order == createFirst {
			wantRefusal(t, result, fileExists)
			wantSaid(t, result, "allow_path_handover")
			s.settings = allowHandover
			declare("a: 2\n")
			planFileOnly.mustApply(t, s.Workspace)
		}
		s.wantFile("generated/a.yaml", headed(siteOwner, "a: 2\n"))
		s.wantNeverRemoved("generated")
	})
}

func TestReplacementWithANewPathMovesTheFile(t *testing.T) {
	orders(t, func(_ *testing.T, s *site, order string) {
		s.declare(fileBlock("a", "old.json", "{}\n", order))
		s.Apply()
		s.declare(fileBlock("a", "new.json", "{}\n", order))
		s.applyMaking(1, "-replace=gitops_file.a")
		s.wantPaths("generated/new.json")
		s.PlanIsClean()
	})
}

func TestTaintedFilesWithoutHeaderAreStillOurs(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		declare := func(files string, lines ...string) {
			s.declare(block("gitops_files", "a", append(lines, `directory = "a"`, "files = "+files)...))
		}
		declare(`{ "ours.json" = [1], "edited.json" = [1] }`)
		s.Apply()
		s.edit("generated/a/edited.json", "[2]")
		s.Must("taint", "gitops_files.a")
		declare(`{ "new.json" = [1] }`)
		wantSaid(t, s.applyMaking(1), "File left in Git")
		s.wantPaths("generated/a/edited.json", "generated/a/new.json")

		// What the sweep removes is not said to be left.
		s.edit("generated/a/new.json", "[2]")
		declare("{}", "exclusive = true")
		wantUnsaid(t, s.applyMaking(1), "File left in Git")
		s.wantPaths()
	})
}

func TestAFailedReplacementWithoutHeaderIsFinishedLater(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		proxy := s.behindProxy(gitserver.Options{})
		s.declare(fileBlock("a", "a.json", "[1]"))
		s.Apply()
		s.edit("generated/a.json", "[2]")
		proxy.Inject(gitserver.Status(403, "Frozen."), 1, gitserver.IsPush)
		wantSaid(s.t, s.Run("apply", "-auto-approve", "-replace=gitops_file.a"), "Frozen.")

		// The failed create is in state, tainted, so no other file has to remember it.
		planFileOnly.mustApply(s.t, s.Workspace)
		s.wantNeverRemoved("generated")
		s.wantFile("generated/a.json", "[1]")
		s.PlanIsClean()
	})
}

func TestAHandoverFailsItsPlanIfThatCannotLeaveANote(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		// A file in the directory's place stops root too.
		s.Write(".terraform/gitops", "")
		s.declare(fileBlock("a", "a.json", "[1]"))
		wantUnsaid(t, s.Apply(), "Warning")
		s.settings = allowHandover
		s.declare(fileBlock("renamed", "a.json", "[1]"))
		s.PlanFails("Note for the apply not saved", "TF_DATA_DIR")
	})
}

func TestReplacementWithAnUnknownPathKeepsTheFile(t *testing.T) {
	orders(t, func(_ *testing.T, s *site, order string) {
		s.declare(block("terraform_data", "name", `input = "a"`),
			block("gitops_file", "a", `path = "${terraform_data.name.output}.yaml"`, `content = "a: 1\n"`, order))
		s.Apply()
		s.applyMaking(0, "-replace=terraform_data.name", "-replace=gitops_file.a")
		s.wantPaths("generated/a.yaml")
	})
}

// depose replaces the only object in state and puts the old one back as deposed, as
// a run leaves it that dies between the two halves of a replacement.
func (s *site) depose(address string) {
	s.t.Helper()
	var state, resource, instance map[string]json.RawMessage
	var resources, instances []json.RawMessage
	decode := func(data []byte, into any) {
		if err := json.Unmarshal(data, into); err != nil {
			s.t.Fatal(err)
		}
	}
	encode := func(value any) json.RawMessage {
		data, err := json.Marshal(value)
		if err != nil {
			s.t.Fatal(err)
		}
		return data
	}
	read := func() {
		decode([]byte(s.Read("terraform.tfstate")), &state)
		decode(state["resources"], &resources)
		decode(resources[0], &resource)
		decode(resource["instances"], &instances)
	}
	read()
	decode(instances[0], &instance)
	s.Apply("-replace=" + address)
	read()
	instance["deposed"] = encode("0000abcd")
	resource["instances"] = encode(append(instances, encode(instance)))
	state["resources"] = encode([]json.RawMessage{encode(resource)})
	s.Write("terraform.tfstate", string(encode(state)))
}

func TestADeposedObjectSparesTheLiveFile(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		s.declare(fileBlock("a", "a.yaml", "a: 1\n", createFirst))
		s.Apply()
		s.depose("gitops_file.a")
		wantSaid(t, s.applyMaking(0), "deposed object", "1 destroyed")

		s.depose("gitops_file.a")
		wantSaid(t, planFileOnly.mustApply(t, s.Workspace), "1 destroyed")
		s.wantNeverRemoved("generated")
		s.PlanIsClean()
	})
}

func TestATaintedObjectIsReplacedAsItWouldBeUpdated(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		s.declare(listedFile("a", "apps/a.yaml"), block("gitops_files", "b", `files = { "b.json" = "{}" }`))
		s.Apply()
		s.Must("taint", "gitops_file.a")
		s.Must("taint", "gitops_files.b")
		s.owner = "clusters/renamed"
		s.declare(fileBlock("a", "apps/a.yaml", namespaceManifest("a")), block("gitops_files", "b", "files = {}"))
		result := s.Apply()
		s.wantListed(appsIndex, "a.yaml")
		wantUnsaid(t, result, "left in Git")
		s.wantFile("generated/apps/a.yaml", headed(s.owner, namespaceManifest("a")))
		s.wantPaths("generated/apps/a.yaml", appsIndex)
	})
}

func TestAliasesKeepTheirOwnNotes(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.settings = `allowed_paths = ["a/**"]`
		declare := func(text string) {
			s.declare(fmt.Sprintf("provider \"gitops\" {\n alias = \"b\"\n repository = %q\n owner = %q\n allowed_paths = [\"b/**\"]\n}", s.url, s.owner),
				fileBlock("a", "a/a.json", text, createFirst),
				fileBlock("b", "b/b.json", text, createFirst, "provider = gitops.b", "depends_on = [gitops_file.a]"))
		}
		declare("[1]")
		s.Apply()
		declare("[2]")
		s.Apply("-replace=gitops_file.a", "-replace=gitops_file.b")
		s.wantFile("generated/a/a.json", "[2]")
		s.wantFile("generated/b/b.json", "[2]")
	})
}

func TestAnEmptyReplacementIsOneCommit(t *testing.T) {
	onOneCLI(t, func(_ *testing.T, s *site) {
		s.declare(block("gitops_files", "a", `directory = "app"`, `files = { "a.json" = "{}" }`))
		s.Apply()
		s.declare(block("gitops_files", "a", `directory = "app"`, "files = {}", "keep_directory = true"))
		s.applyMaking(1, "-replace=gitops_files.a")
		s.wantPaths("generated/app/.gitkeep")
	})
}
