package e2e_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

// conftest runs examples/policy on an input, and returns what it printed and whether it passed.
func conftest(t *testing.T, input string) (string, bool) {
	t.Helper()
	policy := filepath.Join(cli.Root(t), "examples", "policy")
	cmd := exec.CommandContext(t.Context(), testkit.Tool(t, "conftest"), "test", "--no-color", "--policy", policy, "--parser", "json", "-")
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

// spaceliftMarks runs the example's hook on a plan's JSON, and returns the file that it writes.
func spaceliftMarks(t *testing.T, plan string) string {
	t.Helper()
	testkit.Tool(t, "jq")
	_, filter, _ := strings.Cut(projectFile(t, "examples/policy/spacelift-hook.sh"), " | ")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", filter)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(plan)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	marks, err := os.ReadFile(filepath.Join(cmd.Dir, "marks.custom.spacelift.json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(marks)
}

func TestAccThePolicyFailsMarkedValues(t *testing.T) {
	testkit.Acceptance(t)
	onSampledCLIs(t, func(t *testing.T, s *site) {
		marked := strings.ToLower(rand.Text())[:12]
		s.Setenv("TF_VAR_marked", marked)
		harmless := []string{
			`variable "marked" { sensitive = true }`, block("terraform_data", "other", "input = var.marked"),
			block("gitops_file", "vouched", `path = "vouched.yaml"`, `object = { a = [{ b = nonsensitive(var.marked) }], c = terraform_data.other.id }`),
		}
		judge := func(want ...string) {
			t.Helper()
			s.Plan("-out=tfplan")
			plan := s.Must("show", "-json", "tfplan").Stdout
			marks := spaceliftMarks(t, plan)
			for platform, input := range map[string]string{
				"Atlantis":      plan,
				"Scalr":         fmt.Sprintf(`{"tfplan": %s, "tfrun": {}}`, plan),
				"HCP Terraform": fmt.Sprintf(`{"plan": %s, "run": {}}`, plan),
				"Spacelift":     fmt.Sprintf(`{"terraform": {}, "third_party_metadata": {"custom": {"marks": %s}}}`, marks),
			} {
				out, passed := conftest(t, input)
				got := regexp.MustCompile(`gitops_\S+ \w+`).FindAllString(out, -1)
				if slices.Sort(got); passed != (len(want) == 0) || !slices.Equal(got, want) || strings.Contains(out+marks, marked) {
					t.Errorf("%s: want %q, got:\n%s", platform, want, out)
				}
			}
		}
		s.declare(harmless...)
		judge()

		s.declare(append(harmless,
			block("gitops_file", "deep", `path = "deep.yaml"`, `object = { a = [{ b = ["c", var.marked] }], d = terraform_data.other.id }`),
			block("gitops_file", "key", `path = "key.yaml"`, `object = { a = { (var.marked) = 1 } }`),
			block("gitops_files", "text", `files = { "text.yaml" = "a: ${var.marked}" }`),
			block("gitops_config_map", "typed", `name = "a"`, `namespace = "b"`, `data = { a = var.marked }`),
		)...)
		held := []string{"gitops_config_map.typed: data", "gitops_file.deep: object", "gitops_file.key: object", "gitops_files.text: files"}
		judge(held...)
		s.Apply()
		judge(held...)

		// Removing the resources is the way out, and must pass.
		s.declare(harmless...)
		judge()
	})
}

func TestAccThePolicyFailsAnInputWithoutMarks(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	const changes = `{"resource_changes": [{"address": "gitops_file.a", "mode": "managed", "type": "gitops_file", "change": {"after": {}}}]}`
	for input, want := range map[string]string{
		`{"terraform": ` + changes + `}`: "add the after_plan hook",
		`{"tfplan": ` + changes + `}`:    "does not say which values are sensitive",
	} {
		if out, passed := conftest(t, input); passed || !strings.Contains(out, want) {
			t.Errorf("%s:\n%s", input, out)
		}
	}
}
