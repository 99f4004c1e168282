package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// Neither test is parallel: each fills the machine by itself.

func TestAccStatesAndABusyWriter(t *testing.T) {
	testkit.Acceptance(t)
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	contend(s, proxy, testkit.Size(6, 20))
}

func TestSoakFiftyStatesWithATenthOfRequestsFailing(t *testing.T) {
	testkit.Soak(t)
	s, proxy := siteBehindProxy(t, gitserver.Options{})
	proxy.InjectRate(1, 0.1, gitserver.RateLimit(1), gitserver.Status(500, "Oops."), gitserver.Status(503, "Later."),
		gitserver.Drop, gitserver.CutOff, gitserver.Empty, gitserver.LoseReply)
	contend(s, proxy, 50)
}

// contend applies states of five resources each at once, with default settings,
// while a person commits every second.
func contend(s *site, proxy *gitserver.Proxy, count int) {
	const filesEach = 5
	t, want := s.t, s.repo.Files("main")
	var states []*site
	for i := range count {
		state := s.neighbour(fmt.Sprint("clusters/", i))
		state.declare(numberedFiles(state.owner, filesEach))
		states = append(states, state)
		for file := range filesEach {
			want[fmt.Sprintf("generated/%s/%d.yaml", state.owner, file)] = headed(state.owner, fmt.Sprintf("number: %d\n", file))
		}
	}

	stopPerson := commitEverySecond(t, s.repo)
	started := time.Now()
	var applies []*cli.Process
	for _, state := range states {
		applies = append(applies, state.Start("apply", "-auto-approve"))
	}
	for i, apply := range applies {
		if result := apply.Wait(); result.Code != 0 {
			t.Errorf("state %d failed:\n%s", i, result.Output)
		}
	}
	took, byPerson := time.Since(started), stopPerson()
	for _, path := range byPerson {
		want[path] = "by hand\n"
	}

	if diff := cmp.Diff(want, s.repo.Files("main")); diff != "" {
		t.Errorf("main differs (-want +got):\n%s", diff)
	}
	if other := s.repo.Git("rev-list", "--merges", "main") + s.repo.Git("log", "--diff-filter=a", "--name-status", "main"); other != "" {
		t.Errorf("history has more than additions in a line:\n%s", other)
	}
	commits := s.repo.CommitCount("main")
	if adding := len(strings.Fields(s.repo.Git("log", "--diff-filter=A", "--format=%H", "--no-patch", "main"))); adding != commits {
		t.Errorf("%d commits are empty", commits-adding)
	}
	counts := proxy.Counts()
	t.Logf("%d states in %s: %d commits beside %d by hand; %d pushes, %d requests, %d faults",
		count, took.Round(time.Second), commits-1-len(byPerson), len(byPerson), counts.Pushes, counts.Requests, proxy.Injected())
}

// commitEverySecond adds files to main until stop is called, which returns their paths.
func commitEverySecond(t *testing.T, repo *gitserver.Repo) (stop func() []string) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	var paths []string
	go func() {
		defer close(done)
		for tick := time.Tick(time.Second); ctx.Err() == nil; <-tick {
			path := fmt.Sprintf("notes/%d.txt", len(paths))
			if _, err := repo.TryCommit("main", "Add a note", map[string]string{path: "by hand\n"}); err != nil {
				t.Error(err)
			}
			paths = append(paths, path)
		}
	}()
	stop = func() []string {
		cancel()
		<-done
		return paths
	}
	t.Cleanup(func() { stop() })
	return stop
}
