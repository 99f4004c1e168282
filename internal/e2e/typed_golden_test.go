package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/kube"
)

const (
	typedIdentity = `
		name      = "app"
		namespace = "shop"`
	typedMetadata = `
		labels       = { enable_karpenter = true, on = "1e5", dropped = null }
		annotations  = { aws_account_id = "012345678901", note = "two\nlines {{ .token }}\n" }
		sync_wave    = -1
		sync_options = ["Prune=false", "Delete=false"]`
	typedRemote = `
		name   = "prod"
		server = "https://prod.example.com"`
	typedScope = `
		environment       = "production"
		namespace         = "argo"
		secret_name       = "cluster-prod"
		project           = "platform"
		namespaces        = ["shop", "web"]
		cluster_resources = true
		shard             = 0`
	typedRole  = "arn:aws:iam::012345678901:role/app"
	typedAzure = `azure = { client_id = "11111111-2222-3333-4444-555555555555", tenant_id = "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee" }`
	typedToken = `bearer_token_from = { store = { name = "vault" }, key = "clusters/prod", property = "token" }`
)

// Between them these set every argument, and they are named for the golden
// files of package manifest, which they must match.
func TestTypedResourcesCommitTheGoldenBytes(t *testing.T) {
	authority := kube.Authority(t)
	resources := []struct {
		kind, name, path string
		lines            []string
	}{
		{"cluster", "cluster_defaults", "clusters/in-cluster.yaml", []string{`name = "in-cluster"`}},
		{"cluster", "cluster_aws", "clusters/prod.yaml", []string{
			typedRemote, typedMetadata, typedScope, fmt.Sprintf("ca_data = base64encode(%q)", authority),
			`aws = { cluster_name = "prod", role_arn = "` + typedRole + `" }`,
		}},
		{"cluster", "cluster_token", "token.yaml", []string{typedRemote, typedMetadata, typedScope, typedToken, fmt.Sprintf("ca_data = %q", authority), `path = "token.yaml"`}},
		{"cluster", "cluster_proxy", "proxy.yaml", []string{
			typedRemote, `proxy_url = "http://proxy.example.com:3128"`, `tls_server_name = "api.example.com"`, `path = "proxy.yaml"`,
			`bearer_token_from = { store = { name = "vault" }, key = "clusters/prod", api_version = "external-secrets.io/v1beta1", crd_defaults = true }`,
		}},
		{"cluster", "cluster_managed", "clusters/eks.yaml", []string{`name = "eks"`, `server = "arn:aws:eks:eu-west-1:012345678901:cluster/prod"`}},
		{"external_secret", "external_secret_template", "template.yaml", []string{
			typedIdentity, `store = { name = "vault" }`, `data_from = ["shop/db"]`, `path = "template.yaml"`,
			`creation_policy = "Orphan"`, `deletion_policy = "Delete"`, `api_version = "external-secrets.io/v1"`, `crd_defaults = true`,
			`template = {
				type = "kubernetes.io/basic-auth", merge_policy = "Merge", labels = { user = "{{ .user | lower }}" }, annotations = { id = "012" }
				data = { password = "{{ .password }}", url = "postgres://{{ .user }}:{{ .password | urlquery }}@db/shop" }
			}`,
		}},
		{"cluster", "cluster_gcp", "gcp.yaml", []string{typedRemote, `gcp = {}`, `path = "gcp.yaml"`}},
		{"cluster", "cluster_azure", "azure.yaml", []string{typedRemote, typedAzure, `path = "azure.yaml"`}},
		{"cluster", "cluster_exec", "exec.yaml", []string{
			typedRemote, `exec = { command = "login", args = ["--cluster", "a \"b\" <c>"], env = { REGION = "eu" } }`, `path = "exec.yaml"`,
		}},
		{"service_account", "service_account", "shop/serviceaccount-app.yaml", []string{
			typedIdentity, typedMetadata, typedAzure, `aws = { role_arn = "` + typedRole + `" }`,
			`gcp = { service_account = "app@shop.iam.gserviceaccount.com" }`, `image_pull_secrets = ["registry"]`, `automount_token = false`,
		}},
		{"external_secret", "external_secret", "shop/externalsecret-app.yaml", []string{
			typedIdentity, typedMetadata, `store = { name = "aws", kind = "ClusterSecretStore" }`,
			`data = { url = { key = "shop/url" }, dropped = null, password = { key = "shop/db", property = "password", version = 2 } }`,
			`data_from = ["shop/b", "shop/a"]`, `target_name = "database"`, `refresh_interval = "15m"`,
		}},
		{"config_map", "config_map", "shop/configmap-app.yaml", []string{
			typedIdentity, typedMetadata, `data = { id = "012345678901", y = "", text = "a\nb", dropped = null }`, `flux_substitution = true`,
		}},
		{"external_name", "external_name", "shop/service-app.yaml", []string{typedIdentity, typedMetadata, `hostname = "db.example.com."`}},
	}
	onSampledCLIs(t, func(t *testing.T, s *site) {
		var blocks []string
		for _, r := range resources {
			lines := r.lines
			// Clusters of one name need a provider block each.
			if slices.Contains(lines, typedRemote) {
				blocks = append(blocks, fmt.Sprintf("provider \"gitops\" {\n alias = %q\n repository = %q\n owner = %q\n}", r.name, s.url, s.owner))
				lines = append(slices.Clone(lines), "provider = gitops."+r.name)
			}
			blocks = append(blocks, block("gitops_"+r.kind, r.name, lines...))
		}
		s.declare(blocks...)
		plan := s.PlanJSON()
		s.Apply(cli.PlanFile)
		for _, r := range resources {
			golden, err := os.ReadFile(filepath.Join(cli.Root(t), "internal", "manifest", "testdata", r.name+".yaml"))
			if err != nil {
				t.Fatal(err)
			}
			s.wantFile("generated/"+r.path, headed(siteOwner, string(golden)))
			if planned, _ := s.Change(plan, "gitops_"+r.kind+"."+r.name).After.(map[string]any); planned["rendered"] != string(golden) || planned["path"] != r.path {
				t.Errorf("%s: the plan has %v", r.name, planned)
			}
		}
		wantUnsaid(t, s.PlanIsClean(), "Warning:")
	})
}
