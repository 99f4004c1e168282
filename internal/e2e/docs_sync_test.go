package e2e_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/kube"
)

// standInModules declares the cloud modules that the examples name. Each has one resource, and a cluster's outputs.
func (r *reader) standInModules(endpoint, authority string, names ...string) {
	r.Write("cloud/main.tf", fmt.Sprintf(`
resource "terraform_data" "this" {}
output "cluster_name" { value = "prod" }
output "cluster_endpoint" { value = %q }
output "cluster_certificate_authority_data" { value = base64encode(%q) }
`, endpoint, authority))
	for _, name := range names {
		r.Write(name+".tf", fmt.Sprintf("module %q { source = \"./cloud\" }\n", name))
	}
	r.Must("get")
}

func followTeardown(r *reader) {
	server, _ := startArgoCD(r.t, r.Workspace)
	r.keepUp(server, "root")
	r.standInModules("https://prod.gr7.eu-west-1.eks.amazonaws.com", kube.Authority(r.t), "network", "eks", "addons")
	r.declare(r.swap(r.terraform(), `server = "argocd.example.com"`, fmt.Sprintf("server = %q, ca_data = %q", server.URL, server.Authority)),
		fmt.Sprintf(`locals { workloads = { "shop.yaml" = %q } }`, "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n"))
	r.Apply()
	r.wantDestroyedInOrder("gitops_files.workloads", "gitops_sync.workloads_pruned", "gitops_cluster_labels.addons", "gitops_sync.addons_pruned", "gitops_cluster.this")
	r.Destroy()
	r.wantPaths("generated/clusters/.gitkeep", "generated/workloads/.gitkeep")

	r.next("text") // TestAccDocsGiveArgoCDAPolicyThatOnlyReads
	// TestAccExamplesSuitTheirConsumers takes the Role from the guide, and waits with it on a real API server.
	r.next("yaml")
}

// followFlux needs only a reply that says "Ready": package controller has the tests on a real API server.
func followFlux(r *reader) {
	token := rand.Text()
	var mu sync.Mutex
	var asked []string
	cluster := gitserver.Serve(r.t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if asked = append(asked, path.Base(req.URL.Path)); req.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"metadata": {"name": %q}, "status": {"lastAppliedRevision": "main@sha1:%s", "conditions": [{"type": "Ready", "status": "True"}]}}`,
			path.Base(req.URL.Path), r.repo.Tip("main"))
	}), true)
	r.standInModules(cluster.Origin, cluster.CABundle, "eks")

	bin := r.t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n[ \"$*\" = 'eks get-token --cluster-name prod' ] && echo '{\"status\": {\"token\": %q}}'\n", token)
	if err := os.WriteFile(filepath.Join(bin, "aws"), []byte(script), 0o755); err != nil {
		r.t.Fatal(err)
	}
	r.Setenv("PATH", bin)

	example := projectFile(r.t, "examples/resources/gitops_sync/resource.tf")
	r.declare(r.swap(example, regexp.MustCompile(`(?s)argocd = \{.*?\}`).FindString(example), strings.TrimSpace(r.terraform())))
	r.applyMaking(1)
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(slices.Compact(asked), []string{"flux-system", "apps"}) {
		r.t.Errorf("the wait asked for %q", asked)
	}
}
