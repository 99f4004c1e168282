package e2e_test

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

// madeUpToken has the shape of a GitHub token.
func madeUpToken() string {
	return "ghp_" + (rand.Text()[:18] + strings.ToLower(rand.Text()))[:36]
}

// madeUpPassword has the shape of random_password with special = false. It is
// the same on each run, since the guard takes one in a thousand for a name.
func madeUpPassword() string {
	sum := sha256.Sum256([]byte("made up"))
	return strings.NewReplacer("-", "", "_", "").Replace(base64.RawURLEncoding.EncodeToString(sum[:]))[:32]
}

// withSecret sets var.secret. It is not marked sensitive, so only we keep it out
// of the output.
func (s *site) withSecret(secret string) string {
	s.Setenv("TF_VAR_secret", secret)
	return `variable "secret" {}`
}

// logProvider returns a function that reads what the provider has logged.
func (s *site) logProvider() func() string {
	file := filepath.Join(s.t.TempDir(), "provider.log")
	s.Setenv("TF_LOG_PROVIDER", "TRACE")
	s.Setenv("TF_LOG_PATH", file)
	return func() string {
		log, err := os.ReadFile(file)
		if err != nil || len(log) == 0 {
			s.t.Fatalf("the provider logged nothing: %v", err)
		}
		return string(log)
	}
}

func TestSecretsAreRefusedAtPlanAndNeverShown(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		password, token, own := madeUpPassword(), madeUpToken(), strings.ToLower(rand.Text())
		s.Setenv("GITOPS_TOKEN", own)
		log := s.logProvider()
		file := func(name string, lines ...string) string {
			return block("gitops_file", name, append(lines, `path = "`+name+`.yaml"`)...)
		}
		s.declare(s.withSecret(password), block("terraform_data", "late", `input = "x"`),
			file("object", `object = { apiVersion = "v1", kind = "Secret", stringData = { current = var.secret } }`),
			file("named", `template = "setting: {{ .db_password }}"`, `values = { db_password = var.secret }`),
			file("partly", `template = "host: {{ .host }}\npassword: {{ .it }}"`, `values = { host = terraform_data.late.output, it = var.secret }`),
			file("own", fmt.Sprintf(`content = "note: %s"`, own), `not_secret = ["note"]`),
			file("message", `content = "a: 1"`, fmt.Sprintf(`commit_message = "Use %s"`, token)),
			file("syntax", `content = "a: [${var.secret}"`),
			file("template", `template = "{{ add .it 1 }}"`, `values = { it = var.secret }`),
			fileBlock("path", token+".yaml", "a: 1"),
			fileBlock("badpath", "../"+token, "a: 1", "count = terraform_data.late.input == \"x\" ? 0 : 1"),
		)
		result := s.Run("plan")
		wantUnsaid(t, result, token)
		s.Write("main.tf", strings.Replace(s.Read("main.tf"), "../"+token, "fine", 1))
		result = s.PlanFails("generated/object.yaml", "stringData.current", "ExternalSecret", "values.db_password",
			"generated/partly.yaml", "generated/own.yaml", "commit_message", "File does not parse", "Invalid template", "gitops_file.path")
		wantUnsaid(t, result, password, token, own)
		wantUnsaid(t, cli.Result{Output: log()}, password, token, own)
	})
}

func TestARefusalAtApplySparesItsBatch(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		secret := madeUpPassword()
		s.Write("secret.txt", secret)
		s.declare(block("terraform_data", "late", `input = "secret.txt"`),
			block("gitops_files", "bad", `files = { "fine.yaml" = "a: 1", "bad.yaml" = { password = file(terraform_data.late.output) } }`),
			block("gitops_file", "good", `path = "good.yaml"`, `object = { source = terraform_data.late.output }`))
		s.Plan()
		wantUnsaid(t, s.ApplyFails("Secret value refused", "bad.yaml"), secret)
		s.wantPaths("generated/good.yaml")
		wantUnsaid(t, cli.Result{Output: s.Read("terraform.tfstate") + s.repo.Git("log", "-p", "--all")}, secret)
	})
}

func TestNotSecretVouchesForOneLocation(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		text := fmt.Sprintf("demo:\n  password: %s\nreal:\n  password: %s\n", madeUpPassword()[:16], madeUpPassword()[16:])
		s.declare(fileBlock("a", "a.yaml", text, `not_secret = ["demo.password"]`))
		wantUnsaid(t, s.PlanFails(`not_secret = ["real.password"]`), "demo.password")

		s.declare(fileBlock("a", "a.yaml", text, `not_secret = ["demo.password", "real.password", "typo"]`))
		wantSaid(t, s.applyMaking(1), "not_secret entry matches nothing", "typo")

		s.Write("data.tf", `data "gitops_file" "a" {
			path       = "generated/a.yaml"
			not_secret = ["demo.password"]
		}`)
		s.applyMaking(0)
		demo, _, _ := strings.Cut(text, "real:")
		if content := s.Attribute("data.gitops_file.a", "content"); !strings.Contains(content, demo) || strings.Contains(content, text) {
			t.Fatalf("only real.password should be redacted:\n%s", content)
		}
	})
}

func TestSecretCommittedByHandIsRedacted(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		secret := madeUpPassword()
		managed := fileBlock("a", "a.yaml", "host: db\n")
		s.declare(managed)
		s.Apply()
		s.edit("generated/a.yaml", headed(siteOwner, "host: db\npassword: "+secret+"\n"))
		s.edit("generated/b.yaml", "host: cache\npassword: "+secret+"\n")

		s.declare(managed, fileBlock("b", "b.yaml", "host: cache\n"), `data "gitops_file" "b" { path = "generated/b.yaml" }`)
		imported := s.Must("import", "gitops_file.b", "b.yaml")
		refreshed := s.Apply("-refresh-only")
		state := s.Read("terraform.tfstate")
		wantSaid(t, cli.Result{Output: state}, `host: db\npassword:`, `host: cache\npassword:`)
		wantUnsaid(t, cli.Result{Output: imported.Output + refreshed.Output + state + s.Apply().Output}, secret)
		s.wantFile("generated/a.yaml", headed(siteOwner, "host: db\n"))
	})
}

func TestUnknownNotSecretIsJudgedAtApply(t *testing.T) {
	onSampledCLIs(t, func(_ *testing.T, s *site) {
		declare := func(location string) {
			s.declare(block("terraform_data", "location", fmt.Sprintf("input = %q", location)),
				fileBlock("a", "a.yaml", "token: projected\n", "not_secret = [terraform_data.location.output]"))
		}
		declare("other")
		s.Plan()
		s.ApplyFails("Secret value refused")
		s.wantPaths()
		declare("token")
		s.applyMaking(1)
		s.PlanIsClean()
	})
}

func TestTheRenderFunctionJudgesItsValues(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		secret := strings.ToLower(rand.Text())[:12]
		s.Setenv("TF_VAR_secret", secret)
		declare := func(arguments string) {
			s.declare(`variable "secret" { sensitive = true }`, block("gitops_file", "a", `path = "a.yaml"`,
				`content = provider::gitops::render("a: {{ .db_password }}\n", { db_password = var.secret, unused_token = "${var.secret}2" }`+arguments+`)`))
		}
		declare("")
		wantUnsaid(t, s.PlanFails("secret value refused", `render(template, values, "values.db_password")`), secret, "values.unused_token")
		declare(`, "values.db_password"`)
		s.Apply()
		s.wantFile("generated/a.yaml", headed(siteOwner, "a: "+secret+"\n"))
	})
}

func TestAValueIsRefusedWhereItsNameBelongs(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		secret := madeUpPassword()
		declare := func(key string) {
			s.declare(s.withSecret(secret), block("gitops_external_secret", "db", `name = "db"`, `namespace = "shop"`, `store = { name = "aws" }`,
				`data = { password = { key = `+key+` } }`))
		}
		declare("var.secret")
		wantUnsaid(t, s.PlanFails("Secret value refused", "spec.data[0].remoteRef.key", "where the name of a secret belongs"), secret)
		declare(`"rds!db-${uuidv5("dns", "example.com")}"`)
		s.applyMaking(1)
	})
}
