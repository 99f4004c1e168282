package e2e_test

import (
	"archive/zip"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// serveWithoutCredentials serves a repository, and fails the test if a request
// brings credentials.
func serveWithoutCredentials(t *testing.T, repo *gitserver.Repo) *gitserver.Server {
	t.Helper()
	git := gitserver.Handler(repo, gitserver.Options{})
	return gitserver.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s %s was sent credentials", r.Method, r.URL)
		}
		git.ServeHTTP(w, r)
	}), false)
}

// passEphemeral declares an ephemeral variable, and gives it a value.
func (s *site) passEphemeral(name, value string) {
	s.Write(name+".tf", fmt.Sprintf("variable %q {\n type = string\n ephemeral = true\n}\n", name))
	s.Setenv("TF_VAR_"+name, value)
}

// wantNoTrace fails the test if a secret is in the output, in a file of the
// workspace, in its saved plan or in Git.
func (s *site) wantNoTrace(output string, secrets ...string) {
	s.t.Helper()
	texts := map[string]string{"the output": output, "Git": s.repo.Git("cat-file", "--batch-all-objects", "--batch")}
	collect := func(files fs.FS) {
		err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			text, err := fs.ReadFile(files, path)
			texts[path] = string(text)
			return err
		})
		if err != nil {
			s.t.Fatal(err)
		}
	}
	collect(os.DirFS(s.Dir))
	if plan, err := zip.OpenReader(filepath.Join(s.Dir, cli.PlanFile)); err == nil {
		defer plan.Close()
		collect(plan)
	}
	for where, text := range texts {
		for i, secret := range secrets {
			if strings.Contains(text, secret) {
				s.t.Errorf("secret %d is in %s", i, where)
			}
		}
	}
}

func TestCredentialsGoOnlyToTheProvidersHostAndPort(t *testing.T) {
	t.Parallel()
	token := rand.Text()
	s, proxy := siteBehindProxy(t, gitserver.Options{Username: "deploy", Token: token})
	other := gitserver.NewRepo(t)
	s.Setenv("GITOPS_TOKEN", token)
	s.Setenv("GITOPS_USERNAME", "deploy")
	s.declare(
		fileBlock("home", "a.yaml", "a: 1\n"),
		fileBlock("same_host", "b.yaml", "b: 1\n", fmt.Sprintf("repository = %q", proxy.Origin+"/acme/second.git")),
		fileBlock("other_port", "c.yaml", "c: 1\n", fmt.Sprintf("repository = %q", serveWithoutCredentials(t, other).URL)),
	)
	s.Apply()
	s.wantPaths("generated/a.yaml", "generated/b.yaml")
	if _, written := other.File("main", "generated/c.yaml"); !written {
		t.Error("the other repository lacks its file")
	}
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	target := serveWithoutCredentials(t, s.repo)
	s.url = gitserver.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, target.Origin+r.URL.RequestURI(), http.StatusMovedPermanently)
	}), false).URL
	s.Setenv("GITOPS_TOKEN", rand.Text())
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	s.applyMaking(1)
}

func TestForgesTokenVariablesAreNotSentToOtherHosts(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.url = serveWithoutCredentials(t, s.repo).URL
	s.Setenv("GITHUB_TOKEN", rand.Text())
	s.Setenv("GITLAB_TOKEN", rand.Text())
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	s.applyMaking(1)
}

// The one resource has a local repository of its own, so the provider's address is
// judged but never used, whatever the verdict.
func TestCredentialsOverPlainHTTPNeedConsent(t *testing.T) {
	t.Parallel()
	const refusal = "credentials would travel over plain HTTP"
	const app = `github_app = { id = 1, installation_id = 1, private_key = "none" }`
	for name, c := range map[string]struct{ url, variable, settings, want string }{
		"token":          {"http://git.invalid/a/b.git", "GITOPS_TOKEN", "", refusal},
		"consent":        {"http://git.invalid/a/b.git", "GITOPS_TOKEN", "allow_insecure_http = true", ""},
		"no token":       {"http://git.invalid/a/b.git", "GITHUB_TOKEN", "", ""},
		"loopback name":  {"http://localhost.git.invalid/a/b.git", "GITOPS_TOKEN", "", refusal},
		"app":            {"http://git.invalid/a/b.git", "UNRELATED", app, refusal},
		"app's API":      {"https://git.invalid/a/b.git", "UNRELATED", app + "\n" + `pull_request = { api_url = "http://api.invalid" }`, refusal},
		"user with pass": {"https://git.invalid/a/b.git", "GITOPS_TOKEN", `username = "a:b"`, "it holds a colon"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cli.Default(t))
			s.url, s.settings = c.url, c.settings
			s.Setenv(c.variable, rand.Text())
			s.declare(fileBlock("a", "a.yaml", "a: 1\n", fmt.Sprintf("repository = %q", s.repo.Dir), `branch = "main"`))
			if c.want == "" {
				s.Plan()
			} else {
				s.PlanFails(c.want)
			}
		})
	}
}

func TestAnEphemeralTokenLeavesNoTraceEvenWhenEchoed(t *testing.T) {
	onEachCLI(t, func(t *testing.T, s *site) {
		token := rand.Text()
		basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
		proxy := gitserver.NewProxy(t, gitserver.ServeHTTP(t, s.repo, gitserver.Options{Token: token}))
		s.url, s.settings = proxy.URL, "token = var.token"
		s.passEphemeral("token", token)
		s.Setenv("TF_LOG", "TRACE")
		s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
		output := s.Plan("-out="+cli.PlanFile).Output + s.applyMaking(1, cli.PlanFile).Output
		if !strings.Contains(output, "Calling provider defined Resource Create") {
			t.Fatal("the output lacks the provider's log")
		}

		s.repo.Hook("pre-receive", "echo Hook saw "+token+" in "+basic+"; exit 1")
		output += s.DestroyFails("Hook saw").Output
		proxy.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Error(w, "Server saw "+token+" in "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		}, gitserver.Always, nil)
		output += s.PlanFails("Server saw").Output
		s.wantNoTrace(output, token, basic)
	})
}

func TestReadOnlyCredentialsPlanAndAreRefusedOnce(t *testing.T) {
	t.Parallel()
	writer, reader := rand.Text(), rand.Text()
	s, proxy := siteBehindProxy(t, gitserver.Options{Token: writer, ReadOnlyToken: reader})
	s.Setenv("GITOPS_TOKEN", reader)
	s.declare(numberedFiles("apps", 3))
	s.Plan("-out=" + cli.PlanFile)
	if pushes := proxy.Counts().Pushes; pushes != 0 {
		t.Fatalf("the plan made %d pushes", pushes)
	}
	wantSaid(t, s.Run("apply", "-auto-approve", "-parallelism=1"), "Write access to repository not granted.", "an apply write access")
	if pushes := proxy.Counts().Pushes; pushes != 1 {
		t.Fatalf("three waves made %d pushes with refused credentials, want 1", pushes)
	}

	s.Plan("-out=" + cli.PlanFile)
	s.Setenv("GITOPS_TOKEN", writer)
	s.Apply(cli.PlanFile)
	s.Setenv("GITOPS_TOKEN", reader)
	s.PlanIsClean()
}

func TestAWrongTokenIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	s, proxy := siteBehindProxy(t, gitserver.Options{Token: rand.Text()})
	s.Setenv("GITOPS_TOKEN", rand.Text())
	s.declare(numberedFiles("apps", 30))
	s.PlanFails("Invalid username or token.", "Check `token`")
	if requests := proxy.Counts().Requests; requests > 2 {
		t.Errorf("%d requests with a wrong token, want only the two that go out together", requests)
	}
}
