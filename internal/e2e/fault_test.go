package e2e_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// siteBehindProxy is a site whose repository is served by real git, behind a proxy
// that can inject faults. Transports do not depend on the CLI, so one will do.
func siteBehindProxy(t *testing.T, o gitserver.Options) (*site, *gitserver.Proxy) {
	t.Helper()
	s := newSite(t, cli.Default(t))
	return s, s.behindProxy(o)
}

// behindProxy makes the site reach its repository over HTTP, through a proxy that injects faults.
func (s *site) behindProxy(o gitserver.Options) *gitserver.Proxy {
	s.t.Helper()
	proxy := gitserver.NewProxy(s.t, gitserver.ServeHTTP(s.t, s.repo, o))
	s.url = proxy.URL
	return proxy
}

// numberedFiles declares count resources, each with a file in dir.
func numberedFiles(dir string, count int) string {
	return block("gitops_file", "numbered", fmt.Sprint("count = ", count),
		`path = "`+dir+`/${count.index}.yaml"`, `content = "number: ${count.index}\n"`)
}

func TestEachFaultEndsInOneCommit(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]gitserver.Fault{
		"429": gitserver.RateLimit(1), "502": gitserver.Status(502, "Bad gateway."), "dropped": gitserver.Drop,
		"cut off": gitserver.CutOff, "empty": gitserver.Empty, "lost reply": gitserver.LoseReply,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, proxy := siteBehindProxy(t, gitserver.Options{})
			applyThroughFaults := func(args ...string) {
				t.Helper()
				before := proxy.Injected()
				for _, match := range []func(*http.Request) bool{gitserver.IsGreeting, gitserver.IsListing, gitserver.IsFetch, gitserver.IsPush} {
					proxy.Inject(fault, 1, match)
				}
				s.applyMaking(1, args...)
				if met := proxy.Injected() - before; met != 4 {
					t.Fatalf("the apply met %d faults, want 4", met)
				}
			}
			s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
			applyThroughFaults()
			s.wantFile("generated/a.yaml", headed(siteOwner, "a: 1\n"))
			if !strings.Contains(s.Read("terraform.tfstate"), s.repo.Tip("main")) {
				t.Errorf("the state does not name commit %s", s.repo.Tip("main"))
			}
			applyThroughFaults("-destroy")
			s.wantPaths()
		})
	}
}

func TestAHooksRefusalIsShownAndNotRetried(t *testing.T) {
	t.Parallel()
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	s.repo.Hook("pre-receive", "echo Frozen until Monday.; exit 1")
	proxy.Inject(gitserver.Before(func() {
		if _, err := s.repo.TryCommit("main", "Keep the branch busy", nil); err != nil {
			t.Error(err)
		}
	}), gitserver.Always, gitserver.IsPush)
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	s.ApplyFails("Frozen until Monday.", "Nothing was committed")
	if pushes := proxy.Counts().Pushes; pushes != 1 {
		t.Errorf("%d pushes, want 1", pushes)
	}
	s.wantPaths()
}

func TestAnUnreachableRepositoryIsNeverAFileThatIsGone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault gitserver.Fault
		want  string
	}{
		"hidden":  {gitserver.Status(404, "Repository not found."), "Repository not found."},
		"refused": {gitserver.Status(401, "Token expired."), "Token expired."},
		"failing": {gitserver.Status(503, "Down for repairs."), "Down for repairs."},
		"empty":   {gitserver.Empty, "cut off or malformed"},
		"down":    {nil, "connection refused"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, proxy := siteBehindProxy(t, gitserver.Options{})
			s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
			s.Apply()
			if c.fault == nil {
				proxy.Close()
			} else {
				proxy.Inject(c.fault, gitserver.Always, nil)
			}

			s.settings = `timeout = "2s"`
			s.declare(fileBlock("a", "a.yaml", "a: 2\n"))
			for _, args := range [][]string{{"-refresh-only"}, {"-refresh=false"}, {"-destroy", "-refresh=false"}} {
				result := s.Run(append([]string{"apply", "-auto-approve"}, args...)...)
				if result.Code != 1 || !result.Says(c.want) || s.Attribute("gitops_file.a", "rendered") != "a: 1\n" {
					t.Fatalf("apply %s: want an error with %q, and the state as it was:\n%s", args, c.want, result.Output)
				}
			}
		})
	}
}

func TestAResourcesOwnRepositoryThatIsHiddenIsAnError(t *testing.T) {
	t.Parallel()
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	s.url = gitserver.NewRepo(t).Dir
	s.declare(fileBlock("a", "a.yaml", "a: 1\n", fmt.Sprintf("repository = %q", proxy.URL)))
	s.applyMaking(1)
	proxy.Inject(gitserver.Status(404, "Repository not found."), gitserver.Always, nil)
	s.PlanFails("Repository not found.")
	s.DestroyFails("Repository not found.")
	proxy.Clear()
	s.PlanIsClean()
}

func TestAForcePushIsDrift(t *testing.T) {
	t.Parallel()
	s, _ := siteBehindProxy(t, gitserver.Options{})
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"), fileBlock("b", "b.yaml", "b: 1\n"))
	s.Apply()
	unrelated := s.repo.Commit("unrelated", "Start again", map[string]string{"generated/b.yaml": headed(siteOwner, "b: 0\n")})
	s.repo.Git("update-ref", "refs/heads/main", unrelated)
	s.repo.Git("prune", "--expire=now")

	wantSaid(t, s.Apply(), "1 added, 1 changed, 0 destroyed")
	s.wantFile("generated/a.yaml", headed(siteOwner, "a: 1\n"))
	s.wantFile("generated/b.yaml", headed(siteOwner, "b: 1\n"))
	if root := s.repo.Git("rev-list", "--max-parents=0", "main"); root != unrelated {
		t.Errorf("main starts at %s, want %s", root, unrelated)
	}
}

func TestAStaleLockInALocalRepository(t *testing.T) {
	t.Parallel()
	newSite(t, cli.Default(t)).meetStaleLock("if no git process is running, remove")
}

// A server does not tell a lock's age, so this waits out every retry.
func TestAccAStaleLockOnAServer(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	s, _ := siteBehindProxy(t, gitserver.Options{})
	s.meetStaleLock("may hold a stale lock")
}

func (s *site) meetStaleLock(advice string) {
	lock, old := filepath.Join(s.repo.Dir, "refs", "heads", "main.lock"), time.Now().Add(-time.Hour)
	if err := errors.Join(os.WriteFile(lock, nil, 0o644), os.Chtimes(lock, old, old)); err != nil {
		s.t.Fatal(err)
	}
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	wantUnsaid(s.t, s.ApplyFails("main.lock", advice), "protected")
	if err := os.Remove(lock); err != nil {
		s.t.Fatal(err)
	}
	s.applyMaking(1)
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	t.Parallel()
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	proxy.Inject(gitserver.Oversized, gitserver.Always, nil)
	s.declare(fileBlock("a", "a.yaml", "a: 1\n"))
	s.PlanFails("too large")
}
