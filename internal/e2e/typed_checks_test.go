package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/kube"
)

// typedLater has outputs that no plan knows. local.yes makes any value unknown as a whole.
const typedLater = `
	resource "terraform_data" "later" { input = { word = "later", yes = true } }
	locals {
		word = terraform_data.later.output.word
		yes  = terraform_data.later.output.yes
	}`

func TestTypedMistakesFailAtPlanBesideUnknowns(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		s.declare(typedLater,
			block("gitops_cluster", "a", `name = local.word`, `server = ""`, `annotations = local.yes ? {} : { a = 1 }`,
				`labels = { late = local.word, role = "`+typedRole+`" }`, `gcp = {}`, `aws = { cluster_name = local.word }`),
			block("gitops_service_account", "a", `name = local.word`, `namespace = "Shop"`, `aws = { role_arn = "app" }`),
			block("gitops_external_secret", "a", typedIdentity, `store = { name = local.word, kind = "Vault" }`, `data = { "a/b" = local.yes ? { key = "a" } : null }`),
			block("gitops_config_map", "a", typedIdentity, `flux_substitution = true`, `data = { vpc-id = local.word }`),
			block("gitops_external_name", "a", `name = "db"`, `namespace = local.word`, `hostname = "db.example.com:5432"`))
		s.PlanFails(`labels["role"] is an ARN`, "Move it to annotations", "server is empty", "aws conflicts with gcp",
			"namespace is not a valid name", "aws.role_arn is not the ARN", "store.kind is not one of its choices", `data["a/b"] has a key`,
			`data["vpc-id"] has a key that Flux refuses`, "Drop the port")
	})
}

func TestTypedMisspeltInnerFieldsAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.declare(
		block("gitops_cluster", "a", typedRemote, `aws = { name = "prod" }`),
		block("gitops_service_account", "a", typedIdentity, `aws = { arn = "a" }`, `gcp = { email = "a" }`, `azure = { id = "a" }`),
		block("gitops_external_secret", "a", typedIdentity, `store = { nme = "a" }`, `data_from = ["a"]`),
		block("gitops_external_secret", "b", typedIdentity, `store = { name = "a" }`, `data = { a = { path = "a" } }`),
		block("gitops_external_secret", "c", typedIdentity, `store = { name = "a" }`, `data_from = ["a"]`, `template = { dta = {} }`))
	want := []string{"template: it sets none of", `data["a"].key is empty or missing`}
	for _, field := range []string{"cluster_name", "role_arn", "service_account", "client_id", "name"} {
		want = append(want, fmt.Sprintf("attribute %q is required", field))
	}
	s.PlanFails(want...)
}

func TestTypedUnknownsAreWrittenAtApply(t *testing.T) {
	authority := kube.Authority(t)
	onEachCLI(t, func(t *testing.T, s *site) {
		s.declare(typedLater,
			block("gitops_cluster", "parts", `name = local.word`, `server = "https://${local.word}.example.com"`, `project = local.word`,
				`namespaces = [local.word]`, `shard = local.yes ? 1 : 2`, fmt.Sprintf(`ca_data = local.yes ? %q : ""`, authority),
				`aws = local.yes ? null : { cluster_name = "a" }`, `gcp = local.yes ? {} : null`, `labels = local.yes ? { a = true } : {}`),
			block("gitops_cluster", "token", typedRemote, `bearer_token_from = { store = local.yes ? { name = "vault" } : null, key = local.word }`),
			block("gitops_cluster", "whole", `name = "whole"`, `bearer_token_from = local.yes ? { store = { name = "vault" }, key = "a" } : null`),
			block("gitops_service_account", "a", typedIdentity, `aws = { role_arn = "arn:aws-cn:iam::012345678901:role/${local.word}" }`),
			block("gitops_external_secret", "a", typedIdentity, `store = { name = "vault" }`, `data = local.yes ? { a = { key = "b" } } : {}`),
			block("gitops_external_secret", "b", `name = "b"`, `namespace = "shop"`, `store = { name = "vault" }`, `data = { a = local.yes ? { key = "b" } : null }`,
				`template = { data = local.yes ? { c = "{{ .a }}" } : {} }`, `crd_defaults = local.yes`),
			block("gitops_config_map", "a", typedIdentity, `path = "settings.${local.yes ? "json" : "yaml"}"`),
			block("gitops_external_name", "a", typedIdentity, `hostname = local.word`))
		wantUnsaid(t, s.Apply(), "Warning:", "gitopsknownafterapply")
		files := s.repo.Files("main")
		for path, want := range map[string]string{
			"clusters/later.yaml":          `"gcp"`,
			"clusters/prod.yaml":           "key: later",
			"clusters/whole.yaml":          "kind: ExternalSecret",
			"shop/serviceaccount-app.yaml": "role/later",
			"shop/externalsecret-app.yaml": "secretKey: a",
			"shop/externalsecret-b.yaml":   "key: b",
			"shop/service-app.yaml":        "externalName: later",
			"settings.json":                `"kind": "ConfigMap"`,
		} {
			if got := files["generated/"+path]; !strings.Contains(got, want) {
				t.Errorf("%s lacks %s:\n%s", path, want, got)
			}
		}
		if !json.Valid([]byte(files["generated/settings.json"])) {
			t.Error("settings.json is not JSON")
		}
		s.PlanIsClean()
	})
}

func TestTypedSecretValuesAreRefused(t *testing.T) {
	t.Parallel()
	s, secret := newSite(t, cli.Default(t)), madeUpPassword()
	for _, resource := range []string{
		block("gitops_config_map", "a", typedIdentity, `data = { db_password = var.secret }`),
		block("gitops_cluster", "a", typedRemote, `annotations = { admin_password = var.secret }`),
		block("gitops_cluster", "a", typedRemote, typedToken, `annotations = { admin_password = var.secret }`),
		block("gitops_external_secret", "a", typedIdentity, `store = { name = "a" }`, `data_from = ["a"]`, `template = { data = { password = var.secret } }`),
		block("gitops_cluster", "a", typedRemote, `exec = { command = "a", env = { AZURE_CLIENT_SECRET = var.secret } }`),
		block("gitops_cluster", "a", typedRemote, `exec = { command = "a", args = ["--token", var.secret] }`),
	} {
		s.declare(fmt.Sprintf(`variable "secret" { default = %q }`, secret), resource)
		wantUnsaid(t, s.ApplyFails("Secret value refused"), secret)
	}
	s.wantPaths()
}

func TestTypedReferencesPassTheGuard(t *testing.T) {
	t.Parallel()
	const (
		bridge = `
			labels = { enable_external_secrets = true, enable_secrets_store_csi_driver = false, kubernetes_version = "1.30" }
			annotations = {
				external_secrets_iam_role_arn    = "arn:aws:iam::012345678901:role/external-secrets-20240101000000000000000001"
				external_secrets_service_account = "external-secrets-sa"
				addons_repo_url                  = "git@github.com:example/addons"
				aws_vpc_id                       = "vpc-0a1b2c3d4e5f67890"
			}`
		arn = "arn:aws:secretsmanager:eu-west-1:012345678901:secret:rds!db-11111111-2222-3333-4444-555555555555-AbC1dE"
	)
	s := newSite(t, cli.Default(t))
	s.declare(
		block("gitops_cluster", "a", typedRemote, bridge, `exec = { command = "aws", args = ["eks", "get-token", "--cluster-name", "prod"] }`),
		block("gitops_cluster", "b", `name = "b"`, bridge, `bearer_token_from = { store = { name = "vault" }, key = "`+arn+`" }`),
		block("gitops_service_account", "a", typedIdentity, `image_pull_secrets = ["ghcr-token"]`, `automount_token = true`),
		block("gitops_external_secret", "a", typedIdentity, `store = { name = "vault" }`, `data_from = ["`+arn+`"]`,
			`data = { for name in ["password", "apiKey", "tls.key", ".dockerconfigjson", "AWS_SECRET_ACCESS_KEY", "oauth2ClientSecret", "S3_Key2"] :
				name => { key = "secret/data/Shop", property = name, version = "AWSCURRENT" } }`))
	s.Plan()
}

func TestTypedWarningsReachThePlan(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.declare(block("gitops_config_map", "a", typedIdentity, `flux_substitution = true`, `data = { ID = "012345678901", CA = "a\nb", REGION = "eu" }`))
	plan := s.Plan()
	wantSaid(t, plan, `data["ID"] does not stay the same string`, `data["CA"] has newlines`)
	wantUnsaid(t, plan, `data["REGION"]`)
}

func TestUnknownsThatTurnOutOtherwiseInAnUpdate(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		declare := func(element string, lines ...string) {
			s.declare(typedLater,
				block("gitops_external_secret", "a", `name = "a"`, `namespace = "shop"`, `store = { name = "aws" }`,
					`data = { a = { key = "a" }, b = `+element+` }`),
				block("gitops_files", "a", append(lines, `directory = "a"`, `files = { "a.txt" = "a" }`)...))
		}
		declare("null")
		s.Apply()
		declare(`local.yes ? null : { key = "b" }`, "kustomization = true", "exclusive = local.yes")
		s.applyMaking(0, "-replace=terraform_data.later")
		s.PlanIsClean()
	})
}
