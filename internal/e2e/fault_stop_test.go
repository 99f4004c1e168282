package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

var silentSteps = map[string]func(*http.Request) bool{"any request": nil, "fetch": gitserver.IsFetch, "push": gitserver.IsPush}

// Terraform runs three resources one after another. Only the first may wait.
func TestTimeoutStopsASilentServer(t *testing.T) {
	t.Parallel()
	for name, match := range silentSteps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, proxy := siteBehindProxy(t, gitserver.Options{})
			proxy.Inject(gitserver.Silence, gitserver.Always, match)
			s.settings = `timeout = "2s"`
			s.declare(numberedFiles("apps", 3))
			result := s.Run("apply", "-auto-approve", "-parallelism=1")
			wantSaid(t, result, "timed out after the provider's `timeout` of 2s")
			most := 1
			if match == nil {
				most = 2 // the greeting and the listing of refs go out together
			}
			if waits := proxy.Injected(); result.Code != 1 || waits > most {
				t.Errorf("exit code %d after %d waits for the server, want 1 after %d", result.Code, waits, most)
			}
		})
	}
}

func TestCtrlCStopsASilentServer(t *testing.T) {
	t.Parallel()
	for name, match := range silentSteps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, proxy := siteBehindProxy(t, gitserver.Options{})
			// Without Ctrl-C, this run would outlast the test.
			s.settings = `timeout = "1h"`
			s.declare(numberedFiles("apps", 30))
			if result := applyUntilStalled(s, proxy, match, false, (*cli.Process).Interrupt); result.Code != 1 {
				t.Fatalf("exit code %d, want 1:\n%s", result.Code, result.Output)
			}
			s.wantPaths()
			s.Apply()
			if files := len(s.repo.Files("main")); files != 31 {
				t.Errorf("main has %d files after the next apply, want 31", files)
			}
		})
	}
}

// applyUntilStalled calls stop once a matching request is waiting for its reply.
// If served, the server has done what that request asked.
func applyUntilStalled(s *site, proxy *gitserver.Proxy, match func(*http.Request) bool, served bool, stop func(*cli.Process)) cli.Result {
	s.t.Helper()
	stalled := make(chan struct{}, 100)
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if served {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		stalled <- struct{}{}
		gitserver.Silence(w, r, next)
	}, gitserver.Always, match)
	defer proxy.Clear()
	process := s.Start("apply", "-auto-approve")
	select {
	case <-stalled:
	case <-process.Done():
		s.t.Fatalf("the apply ended before the request:\n%s", process.Wait().Output)
	}
	stop(process)
	return process.Wait()
}

func TestTheApplyAfterAKillConverges(t *testing.T) {
	t.Parallel()
	for name, point := range map[string]struct {
		match  func(*http.Request) bool
		served bool
	}{
		"reading": {gitserver.IsFetch, false}, "before the push": {gitserver.IsPush, false}, "after the push": {gitserver.IsPush, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, proxy := siteBehindProxy(t, gitserver.Options{})
			// JSON has no header to say whose it is.
			files := func(dir, value string) string {
				return block("gitops_files", "a", fmt.Sprintf("directory = %q", dir),
					fmt.Sprintf(`files = { "a.yaml" = { a = %[1]s }, "a.json" = { a = %[1]s } }`, value))
			}
			for i, step := range []struct {
				config string
				want   []string
			}{
				{files("old", "1"), []string{"generated/old/a.json", "generated/old/a.yaml"}},
				{files("new", "1"), []string{"generated/new/a.json", "generated/new/a.yaml"}},
				{files("new", "2"), []string{"generated/new/a.json", "generated/new/a.yaml"}},
				{"", nil},
			} {
				s.declare(step.config)
				applyUntilStalled(s, proxy, point.match, point.served, (*cli.Process).Kill)
				if point.served && i <= 1 {
					// No state knows of the paths that the push made.
					s.PlanFails(fileExists, "GITOPS_ADOPT=1")
					s.Setenv("GITOPS_ADOPT", "1")
				}
				s.Apply()
				s.Setenv("GITOPS_ADOPT", "")
				s.wantPaths(step.want...)
				if commits := s.repo.CommitCount("main") - 1; commits != i+1 {
					t.Fatalf("%d commits after %d changes:\n%s", commits, i+1, s.repo.Git("log", "--stat", "main"))
				}
			}
		})
	}
}
