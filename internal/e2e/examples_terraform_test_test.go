package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

func TestTheTestExampleWritesOnlyToItsScratchRepository(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.applyScenario("examples/terraform-test")
		live := s.repo.Tip("main")
		scratch := gitserver.NewRepo(t)
		if err := os.Symlink(scratch.Dir, filepath.Join(s.Dir, "scratch.git")); err != nil {
			t.Fatal(err)
		}
		wantSaid(t, s.Must("test"), "2 passed, 0 failed")
		if s.repo.Tip("main") != live {
			t.Error("the test committed to the live repository")
		}
		if commits := scratch.CommitCount("main"); commits != 2 {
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
