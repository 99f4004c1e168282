package e2e_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

func TestRandomTextIsRefusedUnlessTheFileHoldsIt(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		secret := madeUpPassword()
		declare := func(path, more string, lines ...string) {
			s.declare(s.withSecret(secret), block("gitops_file", "a", append(lines,
				`path = "`+path+`"`, `object = { database = { admin = var.secret }`+more+` }`)...))
		}
		declare("a.yaml", "")
		wantUnsaid(t, s.PlanFails("random text", `not_secret = ["database.admin"]`), secret)

		// This leaves the state and the file as a release without the rule would.
		declare("a.yaml", "", `not_secret = ["database.admin"]`)
		s.applyMaking(1)
		declare("a.yaml", "")
		s.applyMaking(0)
		wantSaid(t, s.PlanIsClean(), "Git may hold a secret", "database.admin")

		declare("moved.yaml", ", replicas = 2")
		s.applyMaking(1)
		declare("moved.yaml", ", reader = strrev(var.secret)")
		s.PlanFails("Secret value refused", `not_secret = ["reader"]`)
	})
}

const envGenerator = "secretGenerator:\n  - name: db\n    envs: [shop/db.env]\n"

// madeUpLogin passes under DB_LOGIN in any file that is not a Secret's data.
func madeUpLogin() string { return "falcon" + strings.ToLower(rand.Text())[:4] }

func TestAGeneratorElsewhereMakesAFileSecretData(t *testing.T) {
	t.Parallel()
	s, login := newSite(t, cli.Default(t)), madeUpLogin()
	env := block("gitops_file", "env", `path = "shop/db.env"`, `content = "DB_LOGIN=${var.secret}\n"`)
	index := func(lines ...string) string { return fileBlock("index", "kustomization.yaml", envGenerator, lines...) }
	s.declare(s.withSecret(login), env)
	s.Plan()

	// Whichever of the two is planned first.
	s.declare(s.withSecret(login), env, index("depends_on = [gitops_file.env]"))
	s.PlanFails("Secret value refused", "DB_LOGIN", "secretGenerator")
	s.declare(s.withSecret(login), strings.Replace(env, "{\n", "{\n depends_on = [gitops_file.index]\n", 1), index())
	wantUnsaid(t, s.PlanFails("Secret value refused", "DB_LOGIN"), login)

	// The kustomization reaches Git between the plan and its apply.
	s.declare(s.withSecret(login), env)
	s.Plan("-out=tfplan")
	s.edit("generated/kustomization.yaml", envGenerator)
	if result := s.Run("apply", "tfplan"); result.Code == 0 || !result.Says("Secret value refused") {
		t.Fatalf("the apply was not refused:\n%s", result.Output)
	}
	wantUnsaid(t, s.PlanFails("Secret value refused", "DB_LOGIN"), login)
	s.wantPaths("generated/kustomization.yaml")
}

func TestSecretDataEditedInByHandIsRedacted(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		const reference = "DB_LOGIN=<login>\n"
		login := madeUpLogin()
		managed := fileBlock("env", "shop/db.env", reference)
		s.declare(managed)
		s.Apply()
		s.repo.Commit("main", "Edit by hand", map[string]string{
			"generated/kustomization.yaml": strings.Replace(envGenerator, "]", ", other.env]", 1),
			"generated/shop/db.env":        headed(siteOwner, "DB_LOGIN="+login+"\n"),
			"generated/other.env":          "DB_LOGIN=" + login + "\n",
		})

		s.declare(managed, fileBlock("other", "other.env", reference), `data "gitops_file" "env" { path = "generated/shop/db.env" }`)
		output := s.Must("import", "gitops_file.other", "other.env").Output + s.Apply("-refresh-only").Output
		state := s.Read("terraform.tfstate")
		if content := s.Attribute("data.gitops_file.env", "content"); !strings.Contains(content, "DB_LOGIN=GITOPS_REDACTED") {
			t.Fatalf("the data source has %q", content)
		}
		wantUnsaid(t, cli.Result{Output: output + state + s.Plan().Output}, login)
	})
}

const siblingGenerator = "secretGenerator:\n  - name: db\n    envs: [../shared/db.env]\n"

func (s *site) applyIsRefused() {
	s.t.Helper()
	if result := s.Run("apply", "-auto-approve"); result.Code == 0 || !result.Says("Secret value refused") {
		s.t.Fatalf("the apply was not refused:\n%s", result.Output)
	}
}

func TestAnUnchangedGeneratorStillCounts(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		login := madeUpLogin()
		declare := func(late, value string) {
			s.declare(s.withSecret(login), fileBlock("index", "a/kustomization.yaml", siblingGenerator), block("terraform_data", "late", "input = "+late),
				block("gitops_file", "env", `path = "shared/db.env"`, `content = "DB_LOGIN=`+value+`\n"`))
		}
		declare(`""`, "<login>")
		s.Apply()
		declare(`""`, "${var.secret}")
		s.PlanFails("Secret value refused", "DB_LOGIN")

		// The apply does not visit the kustomization's resource.
		declare(`"<user>"`, "${terraform_data.late.output}")
		s.applyMaking(1)
		declare("var.secret", "${terraform_data.late.output}")
		s.applyIsRefused()
		s.wantFile("generated/shared/db.env", headed(siteOwner, "DB_LOGIN=<user>\n"))
	})
}

func TestAGeneratorInAnotherDirectoryIsFoundInGit(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		login := madeUpLogin()
		s.edit("generated/a/kustomization.yaml", siblingGenerator)
		literal := block("gitops_file", "env", `path = "shared/db.env"`, `content = "DB_LOGIN=${var.secret}\n"`)
		reference := fileBlock("env", "shared/db.env", "DB_LOGIN=<login>\n")
		s.declare(s.withSecret(login), literal)
		s.PlanFails("Secret value refused", "DB_LOGIN")

		s.declare(reference)
		s.Apply()
		s.declare(s.withSecret(login), literal)
		s.applyIsRefused()

		s.declare(reference, `data "gitops_file" "env" { path = "generated/shared/db.env" }`)
		s.edit("generated/shared/db.env", headed(siteOwner, "DB_LOGIN="+login+"\n"))
		wantUnsaid(t, cli.Result{Output: s.Apply("-refresh-only").Output + s.Read("terraform.tfstate")}, login)
	})
}

func TestANewGeneratorOverACommittedLiteralWarns(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		login := madeUpLogin()
		s.edit("generated/shared/db.env", "DB_LOGIN="+login+"\n")
		s.declare(fileBlock("index", "a/kustomization.yaml", siblingGenerator))
		result := s.Apply()
		wantSaid(t, result, "Git may hold a secret", "generated/shared/db.env", "DB_LOGIN")
		wantUnsaid(t, result, login)

		s.declare(fileBlock("index", "a/kustomization.yaml", siblingGenerator+"namespace: shop\n"))
		wantUnsaid(t, s.Plan(), "Git may hold a secret")
	})
}
