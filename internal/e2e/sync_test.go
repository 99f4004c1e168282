package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/argocd"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

// startArgoCD returns a fake whose token the workspace has, and the arguments that reach it.
func startArgoCD(t *testing.T, w *cli.Workspace) (*argocd.Server, string) {
	t.Helper()
	server := argocd.Start(t)
	w.Setenv("ARGOCD_AUTH_TOKEN", server.Token)
	return server, fmt.Sprintf("server = %q\n ca_data = %q", server.URL, server.Authority)
}

// keepUp has one Application, which is always at the tip of main.
func (s *site) keepUp(server *argocd.Server, name string) {
	server.Follow(func(*http.Request) []argocd.Application {
		return []argocd.Application{{Name: name, Revision: s.repo.Tip("main")}}
	})
}

func TestSyncWaitsOnApplyUntilItHasSucceeded(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		server, address := startArgoCD(t, s.Workspace)
		// The whole of argocd is unknown at the first plan.
		declare := func(content, timeout string) {
			s.declare(fileBlock("a", "a.txt", content), block("terraform_data", "argocd", "input = {\n"+address+"\n applications = [\"root\"] }"),
				block("gitops_sync", "this", "triggers = [gitops_file.a.commit_sha]", "argocd = terraform_data.argocd.output", fmt.Sprintf("timeout = %q", timeout)))
		}
		s.keepUp(server, "root")
		declare("one", "1m")
		s.Apply()
		first := s.repo.Tip("main")

		server.Set(argocd.Application{Name: "root", Revision: first, Error: "the proxy refused " + server.Token})
		declare("two", "1ms")
		s.Setenv("TF_LOG_PROVIDER", "trace")
		result := s.ApplyFails("Sync timed out", "Application root is at "+first, "the proxy refused", "Sync still waiting")
		s.Setenv("TF_LOG_PROVIDER", "")
		wantSaid(t, result, s.repo.Tip("main"))
		if strings.Contains(result.Output+s.Read("terraform.tfstate"), server.Token) {
			t.Error("the token is in the output or in state")
		}

		// No file changes now, and the wait is still owed.
		s.keepUp(server, "root")
		asked := len(server.Requests())
		if s.applyMaking(0); len(server.Requests()) == asked {
			t.Fatal("the apply after a timeout did not wait")
		}
		asked = len(server.Requests())
		declare("two", "5m")
		s.Apply()
		s.PlanIsClean()
		s.Destroy()
		if more := server.Requests()[asked:]; len(more) > 0 {
			t.Errorf("a new timeout, a plan or a destroy asked Argo CD for %q", more)
		}
	})
}

func TestSyncOnDestroyHoldsBackWhatItDependsOn(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		server, address := startArgoCD(t, s.Workspace)
		s.Setenv("ARGOCD_AUTH_TOKEN", "")
		s.settings = fmt.Sprintf("argocd_token = %q", server.Token)
		s.declare(fileBlock("cluster", "cluster.txt", "x"), fileBlock("workload", "workload.txt", "x", "depends_on = [gitops_sync.this]"),
			block("gitops_sync", "this", `on = "destroy"`, `timeout = "1ms"`, "depends_on = [gitops_file.cluster]", "argocd = {\n"+address+"\n applications = [\"root\"] }"))
		if s.Apply(); len(server.Requests()) > 0 {
			t.Fatalf("the apply asked Argo CD for %q", server.Requests())
		}
		server.Follow(func(*http.Request) []argocd.Application {
			return []argocd.Application{{Name: "root", Revision: s.repo.Tip("main"), Pruning: []string{"balancer"}}}
		})
		s.DestroyFails("Sync timed out", "still to be pruned: ConfigMap shop/balancer", "GITOPS_SKIP_SYNC=1")
		s.wantPaths("generated/cluster.txt")
		s.Setenv("GITOPS_SKIP_SYNC", "1")
		wantSaid(t, s.Destroy(), "Sync wait skipped")
		s.wantPaths()
	})
}

func TestSyncOnDestroyTellsAGoneNameFromAWrongOne(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		server, address := startArgoCD(t, s.Workspace)
		s.declare(block("gitops_sync", "this", `on = "destroy"`, `timeout = "1ms"`, "argocd = {\n"+address+"\n applications = [\"web\"] }"))
		s.Apply()
		s.DestroyFails("Unable to wait for the sync", "has no Application web")
		server.Set(argocd.Application{Name: "web", Revision: s.repo.Tip("main"), Deleting: true})
		s.DestroyFails("Sync timed out", "it is being deleted")
		server.Set(argocd.Application{Name: "other"})
		wantUnsaid(t, s.Destroy(), "Warning")
	})
}

func TestSyncOnDestroyWarnsOfASelectorThatNeverMatched(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		server, address := startArgoCD(t, s.Workspace)
		s.declare(block("gitops_sync", "this", `on = "destroy"`, "argocd = {\n"+address+"\n selector = \"cluster=prd\" }"))
		s.Apply()
		server.Set(argocd.Application{Name: "web", Labels: map[string]string{"cluster": "prod"}})
		wantSaid(t, s.Destroy(), "Prune not confirmed")
	})
}

func TestSyncWaitsForTheBaseBranchOfAPullRequest(t *testing.T) {
	t.Parallel()
	p := newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
	server, address := startArgoCD(t, p.Workspace)
	before := strings.TrimSpace(p.repo.Run("rev-parse", forges.Base))
	server.Set(argocd.Application{Name: "root", Revision: before})
	sync := func(trigger string) string {
		return block("gitops_sync", "this", "triggers = ["+trigger+".commit_sha]", `timeout = "1ms"`, "argocd = {\n"+address+"\n applications = [\"root\"] }")
	}
	p.declare(fileBlock("a", "a.txt", "x"), sync("gitops_file.a"))
	wantSaid(t, p.Apply(), "Sync does not cover the open pull request")

	p.declare(fileBlock("a", "a.txt", "x"), sync("gitops_merge.this"), block("gitops_merge", "this", "triggers = [gitops_file.a.commit_sha]", `method = "squash"`))
	result := p.ApplyFails("is at " + before)
	wantSaid(t, result, strings.TrimSpace(p.repo.Run("rev-parse", forges.Base))+" or a later commit")
	wantUnsaid(t, result, "does not cover")
}

func TestSyncOnDestroyRefusesWhileTheRemovalIsOnlyProposed(t *testing.T) {
	t.Parallel()
	p := newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
	server, address := startArgoCD(t, p.Workspace)
	p.settings = `destroy_timeout = "0s"`
	sync := block("gitops_sync", "this", `on = "destroy"`, `timeout = "1ms"`, "argocd = {\n"+address+"\n applications = [\"root\"] }")
	p.declare(sync, fileBlock("a", "a.txt", "x", "depends_on = [gitops_sync.this]"),
		block("gitops_merge", "this", "triggers = [gitops_file.a.commit_sha]", `method = "squash"`))
	p.Apply()
	server.Set(argocd.Application{Name: "root", Revision: strings.TrimSpace(p.repo.Run("rev-parse", forges.Base))})
	p.DestroyFails("Removal is not merged", "nothing has been pruned")
}

func TestSyncRefusesBadArgumentsAtPlan(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		const cluster = `host = "cluster.invalid", kustomizations = ["a/b"]`
		var blocks, want []string
		for arguments, message := range map[string]string{
			``:                               "set exactly one of `argocd` and `flux`",
			`argocd = { server = "a.test" }`: "argocd: it names nothing",
			`argocd = { server = "http://a.test", applications = ["a"] }`:                             "argocd.server: a token would travel",
			`argocd = { server = "a.test", applications = ["a", null] }`:                              "argocd.applications[1]:",
			`argocd = { server = "a.test", selector = " " }`:                                          "argocd.selector:",
			`argocd = { server = "a.test", selector = "a", project = "" }`:                            "argocd.project:",
			`argocd = { server = "a.test", selector = "a", refresh = "yes" }`:                         "argocd.refresh:",
			`argocd = { server = "a.test", selector = "a", ca_data = "ca.crt" }`:                      "argocd.ca_data:",
			`flux = { host = "a.test", kustomizations = ["apps"] }`:                                   "flux.kustomizations[0]:",
			`flux = { host = "a.test", kustomizations = [] }`:                                         "flux: it names nothing",
			`flux = { kustomizations = ["a/b"] }`:                                                     "exactly one of `flux.host` and `flux.config_path`",
			`flux = { ` + cluster + `, context = "prod" }`:                                            "flux.context:",
			`flux = { ` + cluster + `, gone = [{ api_version = "v1", kind = "Pod", name = "a/b" }] }`: "flux.gone[0]: its `name`",
			"on = \"delete\"\nflux = { " + cluster + " }":                                             "on: it must be one of",
			"timeout = \"10\"\nflux = { " + cluster + " }":                                            "timeout: it is not",
		} {
			blocks, want = append(blocks, block("gitops_sync", fmt.Sprint("r", len(blocks)), arguments)), append(want, message)
		}
		s.declare(blocks...)
		s.PlanFails(want...)

		exec := func(name, arguments string) string {
			return block("gitops_sync", name, `on = "destroy"`, "flux = { "+cluster+", gone = [terraform_data.gone.output], exec = { "+arguments+" } }")
		}
		gone := block("terraform_data", "gone", `input = { api_version = "v1", kind = "Service", namespace = "shop", name = "web" }`)
		secret := madeUpPassword()
		s.declare(gone, exec("env", `command = "aws", env = { AWS_SECRET_ACCESS_KEY = "`+secret+`" }`),
			exec("args", `command = "kubelogin", args = ["get-token", "--client-secret", "`+secret+`"]`))
		wantUnsaid(t, s.PlanFails("Secret value refused", "flux.exec.env.AWS_SECRET_ACCESS_KEY", "flux.exec.args"), secret)

		s.declare(gone,
			exec("eks", `command = "aws", args = ["eks", "get-token", "--cluster-name", "prod-x7Kq2mZp", "--role-arn", "arn:aws:iam::012345678901:role/ci"], env = { AWS_PROFILE = "prod" }`),
			exec("aks", `command = "kubelogin", args = ["get-token", "--login", "azurecli", "--server-id", "6dae42f8-4368-4678-94ff-3960e28e3630"], env = { AZURE_FEDERATED_TOKEN_FILE = "/var/run/token" }`),
			exec("gke", `command = "gke-gcloud-auth-plugin", env = { GOOGLE_APPLICATION_CREDENTIALS = "/etc/ci/key.json" }`))
		s.Apply()
		s.PlanIsClean()
	})
}
