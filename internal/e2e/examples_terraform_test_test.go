package e2e_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheTestExampleWritesOnlyToItsScratchRepository(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.applyScenario("examples/terraform-test")
		live := s.repo.Tip("main")
		r := s.reading(readme("terraform-test"))
		result := r.shell(r.next("shell"))
		wantSaid(t, result, "2 passed, 0 failed")
		if s.repo.Tip("main") != live {
			t.Error("the test committed to the live repository")
		}
		if commits := strings.Count(result.Output, "\ncommit "); commits != 2 {
			t.Errorf("the scratch repository has %d commits, want the apply's and the teardown's", commits)
		}
	})
}

// Terraform starts such a provider once, for the plans, the applies and the teardown.
func TestAProviderBlockInATestFileServesEveryRun(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.Config(`variable "name" {}` + "\n" + namespacesFile("a", "${var.name}.yaml", "a", "kustomization = true"))
		runs := fmt.Sprintf("provider \"gitops\" {\n repository = %q\n owner = \"tests\"\n}\n", s.url)
		for i, run := range [][2]string{{"plan", "a"}, {"apply", "a"}, {"apply", "b"}, {"apply", "a"}} {
			runs += fmt.Sprintf("run \"r%d\" {\n command = %s\n variables { name = %q }\n}\n", i, run[0], run[1])
		}
		s.Write("module.tftest.hcl", runs)
		wantSaid(t, s.Must("test"), "4 passed, 0 failed")
		s.wantPaths("generated/" + indexName)
	})
}
