package e2e_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// readme is the page of a directory under examples/.
func readme(example string) string { return path.Join("../examples", example, "README") }

// readmesOfOtherTests are followed by the tests of their own examples.
var readmesOfOtherTests = []string{readme("fleet"), readme("gitops-bridge"), readme("orphans"), readme("terraform-test")}

func followExamples(r *reader) {
	r.copyExample("examples/irsa-helm", "examples/irsa-helm")
	r.Setenv("TMPDIR", r.t.TempDir())
	wantSaid(r.t, r.shell(r.next("shell")), "+++ b/generated/prod/orders/values.yaml", "Destroy complete")

	const chart = "examples/existing-chart"
	r.page = readme("existing-chart")
	r.copyExample(chart, ".")
	empty := gitserver.NewRepo(r.t)
	r.Setenv("GITOPS_REPOSITORY", empty.Dir)
	r.Write("gitconfig", "[user]\nname = Reader\nemail = reader@example.com\n")
	r.Setenv("GIT_CONFIG_GLOBAL", path.Join(r.Dir, "gitconfig"))
	r.shell(r.next("shell"))
	r.repo = empty
	r.applyMaking(1)
	r.wantCommittedAsShown(chart)
}

func followPolicy(r *reader) {
	testkit.Tool(r.t, "conftest")
	r.copyExample("examples/policy", "examples/policy")
	r.declare(block("gitops_file", "values", `path = "values.yaml"`, `object = { name = sensitive("orders") }`))
	r.Setenv("CONFTEST_NO_COLOR", "true")
	r.showsOutput(r.shell("! {\n" + r.next("shell") + "}"))

	// Only Atlantis, HCP Terraform, Scalr and Spacelift could run the rest.
	for language := range strings.FieldsSeq("yaml hcl hcl terraform") {
		r.next(language)
	}
}

// followBridge applies the root Application under a definition that checks none of its fields.
func followBridge(c exampleCheckout) {
	c.server.Must(c.t, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "applications.argoproj.io"},
		"spec": {"group": "argoproj.io", "scope": "Namespaced", "names": {"kind": "Application", "plural": "applications"},
			"versions": [{"name": "v1alpha1", "served": true, "storage": true,
				"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`, "apply", "--filename=-")
	c.server.Must(c.t, "", "wait", "--for=condition=Established", "crd/applications.argoproj.io")
	r := c.reading(readme("gitops-bridge"))
	args := strings.Fields(r.swap(r.next("shell"), "generated/", c.Dir+"/generated/"))[1:]
	if said := c.server.Must(c.t, "", args...); said != "application.argoproj.io/root created" {
		c.t.Errorf("kubectl says %q", said)
	}
}

func TestAccDocsGiveArgoCDAPolicyThatOnlyReads(t *testing.T) {
	testkit.Acceptance(t)
	testkit.Tool(t, "argocd")
	onOneCLI(t, func(t *testing.T, s *site) {
		for _, block := range blocksToRun(t, "guides/teardown") {
			if block.language == "text" {
				s.Write("policy.csv", block.text)
			}
		}
		// The command wants to be told of a cluster, though it judges a file without one.
		unused := gitserver.Serve(t, http.NotFoundHandler(), false).Origin
		s.Write("kubeconfig", fmt.Sprintf("clusters: [{name: a, cluster: {server: %q}}]\ncontexts: [{name: a, context: {cluster: a}}]\ncurrent-context: a\n", unused))
		said := s.reading().shell(`for request in "get applications default/root" "sync applications default/root" "get applications other/root"; do
			argocd admin settings rbac can terraform $request --policy-file policy.csv --kubeconfig kubeconfig || true
		done`).Output
		if said != "Yes\nNo\nNo\n" {
			t.Errorf("Argo CD answers:\n%s", said)
		}
	})
}
