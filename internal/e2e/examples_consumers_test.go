package e2e_test

import (
	"encoding/json"
	"os/exec"
	"path"
	"strings"
	"testing"
	"text/template"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/kube"
)

// exampleCheckout holds an example's own files and those that it committed, as
// the repository of its user would.
type exampleCheckout struct {
	*site
	server *kube.Server
}

func TestAccExamplesSuitTheirConsumers(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	checks := map[string]func(exampleCheckout){
		"irsa-helm":         checkHelmExample,
		"gitops-bridge":     checkBridgeExample,
		"flux-substitution": checkFluxExample,
		"existing-chart": func(c exampleCheckout) {
			c.sync(c.run("helm", "template", "orders", "charts/orders"), "ServiceAccount/orders")
			c.wantLive("serviceaccount/orders", `{.metadata.annotations.eks\.amazonaws\.com/role-arn}`, "arn:aws:iam::012345678901:role/prod-orders")
		},
		"dns-name": func(c exampleCheckout) {
			c.sync(c.build("generated/prod/shop"), "Service/cache", "Service/search")
			c.wantLive("service/search", "{.spec.externalName}", "search.prod.internal.example.com")
		},
		"sync-waves": func(c exampleCheckout) {
			c.sync(c.build("generated/prod/applications"), "Application/external-secrets", "Application/orders", "Application/secret-store")
		},
		"crossplane-environment": func(c exampleCheckout) {
			c.sync(c.build("generated/prod/crossplane"), "EnvironmentConfig/network")
		},
		"terraform-test": func(c exampleCheckout) {
			c.sync(c.run("kustomize", "build", "generated/prod/shop"), "ConfigMap/settings")
		},
		"reusable-module": func(c exampleCheckout) {
			c.sync(c.run("kustomize", "build", "generated/prod/teams/shop"),
				"ServiceAccount/invoices", "ServiceAccount/uploads", "ConfigMap/invoices", "ConfigMap/uploads")
			c.wantLive("configmap/invoices", "{.data.BUCKET}", "example-shop-invoices")
		},
	}

	server := kube.Start(t)
	for _, dir := range scenarioExamples(t) {
		t.Run(path.Base(dir), func(t *testing.T) {
			check, ok := checks[path.Base(dir)]
			if !ok {
				t.Fatal("this example has no check")
			}
			s := newSite(t, cli.Default(t))
			s.applyScenario(dir)
			for name, text := range s.repo.Files("main") {
				s.Write(name, text)
			}
			check(exampleCheckout{s, server})
		})
	}
}

func checkHelmExample(c exampleCheckout) {
	c.sync(c.build("generated/prod/orders/manifests"), "ServiceAccount/orders", "ExternalSecret/orders-database")
	c.sync(c.run("helm", "template", "orders", "charts/orders", "--namespace=shop", "--values=generated/prod/orders/values.yaml"), "Deployment/orders")
	c.wantLive("deployment/orders", "{..serviceAccountName} {..secretRef.name} {..env[*].value}",
		"orders orders-database orders.abcdefghijkl.eu-west-1.rds.amazonaws.com 5432")
}

func checkFluxExample(c exampleCheckout) {
	c.sync(c.run("kustomize", "build", "clusters/prod/generated"), "ConfigMap/cluster-vars", "Kustomization/addons", "Kustomization/apps")
	variables := c.server.Apply(c.t, c.Read("clusters/prod/generated/cluster-vars.yaml")).Data
	apps, err := envsubst.Eval(c.run("kustomize", "build", "apps"), func(name string) (string, bool) {
		value, ok := variables[name]
		return value, ok
	})
	c.must(err)
	c.sync(apps, "ServiceAccount/uploads", "ConfigMap/uploads")
	c.wantLive("configmap/uploads", "{.data.bucket} {.data.bucketOwner}", "example-prod-uploads 012345678901")
	checkFluxTeardown(c)
}

// checkBridgeExample does the cluster generator's work: the API server matches the
// ApplicationSet's selector, and each Secret that it finds fills in the template.
func checkBridgeExample(c exampleCheckout) {
	c.sync(c.build("generated/hub"),
		"Secret/hub", "Secret/spoke-prod", "Secret/spoke-staging", "Application/root", "Application/workloads-prod", "Application/workloads-staging",
		"ApplicationSet/aws-load-balancer-controller")
	followBridge(c)
	type labelSelector struct{ MatchLabels map[string]string }
	var set struct {
		Spec struct {
			Generators []struct {
				Clusters struct{ Selector labelSelector }
			}
			Template json.RawMessage
		}
	}
	c.must(yaml.Unmarshal([]byte(c.Read("generated/hub/addons/aws-load-balancer-controller.yaml")), &set))
	selector := "argocd.argoproj.io/secret-type=cluster"
	for key, value := range set.Spec.Generators[0].Clusters.Selector.MatchLabels {
		selector += "," + key + "=" + value
	}
	selected, err := c.server.Kubectl(c.t, "", "get", "secrets", "--namespace=argocd", "--selector="+selector, "--output=name")
	if c.must(err); selected != "secret/spoke-staging\n" {
		c.t.Fatalf("the ApplicationSet selects %q, want only spoke-staging", selected)
	}

	secret := c.server.Apply(c.t, c.Read("generated/hub/clusters/spoke-staging.yaml"))
	pattern, err := template.New("").Option("missingkey=error").Parse(string(set.Spec.Template))
	c.must(err)
	var application strings.Builder
	c.must(pattern.Execute(&application, map[string]any{
		"nameNormalized": secret.Data["name"],
		"server":         secret.Data["server"],
		"metadata":       map[string]map[string]string{"labels": secret.Metadata.Labels, "annotations": secret.Metadata.Annotations},
	}))
	for _, want := range []string{"https://staging.gr7.eu-west-1.eks.amazonaws.com", "role/staging-load-balancer"} {
		if !strings.Contains(application.String(), want) {
			c.t.Errorf("the Application lacks %q:\n%s", want, &application)
		}
	}
}

func (c exampleCheckout) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c exampleCheckout) run(tool string, args ...string) string {
	c.t.Helper()
	return c.runIn(".", tool, args...)
}

func (c exampleCheckout) runIn(dir, tool string, args ...string) string {
	c.t.Helper()
	var complaint strings.Builder
	cmd := exec.CommandContext(c.t.Context(), testkit.Tool(c.t, tool), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = path.Join(c.Dir, dir), []string{"HOME=" + c.Home}, &complaint
	output, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", cmd, err, &complaint)
	}
	return string(output)
}

// build reads a directory that has no index, recursively.
func (c exampleCheckout) build(dir string) string {
	c.t.Helper()
	c.runIn(dir, "kustomize", "create", "--autodetect", "--recursive")
	return c.run("kustomize", "build", dir)
}

// sync wants exactly these objects, and applies those of built-in kinds: the API
// server has no custom resource definitions.
func (c exampleCheckout) sync(documents string, want ...string) {
	c.t.Helper()
	var got []string
	for document := range strings.SplitSeq(strings.TrimPrefix(documents, "---\n"), "\n---\n") {
		var object struct {
			APIVersion, Kind string
			Metadata         struct{ Name string }
		}
		c.must(yaml.Unmarshal([]byte(document), &object))
		if got = append(got, object.Kind+"/"+object.Metadata.Name); !strings.Contains(object.APIVersion, ".") {
			c.server.Apply(c.t, document)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Fatalf("objects (-want +got):\n%s", diff)
	}
}

// wantLive reads an object of the namespace "shop" back from the API server.
func (c exampleCheckout) wantLive(object, jsonPath, want string) {
	c.t.Helper()
	got, err := c.server.Kubectl(c.t, "", "get", object, "--namespace=shop", "--output=jsonpath="+jsonPath)
	if c.must(err); got != want {
		c.t.Errorf("%s of %s is %q, want %q", jsonPath, object, got, want)
	}
}
