package batch_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

var faultFiles = map[string]string{"apps/a.txt": "a\n"}

// rival returns a function that moves main, from any goroutine.
func rival(t *testing.T, repo *gitserver.Repo) func() {
	var count atomic.Int64
	return func() {
		if _, err := repo.TryCommit("main", "Rival", map[string]string{"rival.txt": fmt.Sprintln(count.Add(1))}); err != nil {
			t.Error(err)
		}
	}
}

func ownCommits(repo *gitserver.Repo) int {
	return len(strings.Fields(repo.Git("rev-list", "--author=terraform@", "main")))
}

func TestAFaultEndsInOneCommit(t *testing.T) {
	t.Parallel()
	faults := map[string]gitserver.Fault{
		"429": gitserver.RateLimit(0), "500": gitserver.Status(500, "Oops."), "503": gitserver.Status(503, "Later."),
		"dropped": gitserver.Drop, "cut off": gitserver.CutOff, "empty": gitserver.Empty, "lost reply": gitserver.LoseReply,
	}
	steps := map[string]func(*http.Request) bool{
		"greeting": gitserver.IsGreeting, "listing": gitserver.IsListing, "fetch": gitserver.IsFetch, "push": gitserver.IsPush,
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, proxy := proxiedRepo(t)
			for step, match := range steps {
				commits, injected := repo.CommitCount("main"), proxy.Injected()
				proxy.Inject(fault, 1, match)
				outcome := openMain(t, proxy.URL).MustWrite(t, changes.Of(t, "", map[string]string{step: "a\n"}))
				if text, _ := repo.File(outcome.Commit.String(), step); text != "a\n" || outcome.Commit.String() != repo.Tip("main") {
					t.Errorf("%s: commit %s has %q, and main is at %s", step, outcome.Commit, text, repo.Tip("main"))
				}
				if made, met := repo.CommitCount("main")-commits, proxy.Injected()-injected; made != 1 || met != 1 {
					t.Errorf("%s: %d commits after %d faults, want 1 after 1", step, made, met)
				}
			}
		})
	}
}

func TestALostReplyUnderARivalsCommit(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	move := rival(t, repo)
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		defer move()
		gitserver.LoseReply(w, r, next)
	}, gitserver.Always, gitserver.IsPush)

	branch := openMain(t, proxy.URL)
	branch.MustWrite(t, changes.Of(t, "", faultFiles))
	removal := changes.From(t, "", faultFiles, nil)
	branch.MustWrite(t, removal)
	if _, exists := repo.File("main", "apps/a.txt"); exists || ownCommits(repo) != 2 {
		t.Fatalf("want one commit that adds and one that removes:\n%s", repo.Git("log", "--stat", "main"))
	}
}

// A gateway gives up on a push that the server behind it finishes later.
func TestAPushThatLandsDuringTheNextAttempt(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	late := make(chan *http.Request, 1)
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		gitserver.Body(r)
		late <- r.Clone(context.Background())
		w.WriteHeader(http.StatusGatewayTimeout)
	}, 1, gitserver.IsPush)
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), <-late)
		next.ServeHTTP(w, r)
	}, 1, gitserver.IsPush)

	openMain(t, proxy.URL).MustWrite(t, changes.Of(t, "", faultFiles))
	if ownCommits(repo) != 1 || proxy.Injected() != 2 {
		t.Fatalf("%d commits after %d faults, want 1 after 2", ownCommits(repo), proxy.Injected())
	}
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	_, proxy := proxiedRepo(t)
	proxy.Inject(gitserver.RateLimit(1), 1, gitserver.IsPush)
	started := time.Now()
	openMain(t, proxy.URL).MustWrite(t, changes.Of(t, "", faultFiles))
	if waited := time.Since(started); waited < time.Second {
		t.Errorf("the push was repeated after %s", waited)
	}

	proxy.Inject(gitserver.RateLimit(3600), 1, gitserver.IsPush)
	_, err := openMain(t, proxy.URL).Write(t.Context(), changes.Of(t, "", map[string]string{"b.txt": "b\n"}))
	changes.WantErrorSaying(t, err, "1h0m0s", "`timeout`", "Slow down.")
}

func TestAForcePushBetweenTwoWrites(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	start, branch := repo.Tip("main"), openMain(t, proxy.URL)
	branch.MustWrite(t, changes.Of(t, "", faultFiles))
	repo.Git("update-ref", "refs/heads/main", start)
	repo.Git("prune", "--expire=now")

	// By this process's last view the file is in the way.
	branch.MustWrite(t, changes.Of(t, "", faultFiles))
	if text, _ := repo.File("main", "apps/a.txt"); text != "a\n" || repo.Git("rev-parse", "main^") != start {
		t.Fatalf("the file was not written again on the new tip:\n%s", repo.Git("log", "--stat", "main"))
	}
}

func TestALockThatIsReleasedIsWaitedFor(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	lock := filepath.Join(repo.Dir, "refs", "heads", "main.lock")
	if err := os.WriteFile(lock, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	proxy.Inject(gitserver.Before(func() {}), 2, gitserver.IsPush)
	proxy.Inject(gitserver.Before(func() { _ = os.Remove(lock) }), 1, gitserver.IsPush)
	openMain(t, proxy.URL).MustWrite(t, changes.Of(t, "", faultFiles))
	if pushes := proxy.Counts().Pushes; pushes != 3 || ownCommits(repo) != 1 {
		t.Fatalf("%d commits after %d pushes, want 1 after 3", ownCommits(repo), pushes)
	}
}
