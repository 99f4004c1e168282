package batch_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// refusePush answers a push with a refusal in the given words.
func refusePush(reason string) gitserver.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
		line := "ng refs/heads/main " + reason + "\n"
		_, _ = fmt.Fprintf(w, "000eunpack ok\n%04x%s0000", len(line)+4, line)
	}
}

func TestARefusalIsNotRetriedOnABusyBranch(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hook, script string
		fault        gitserver.Fault
		want         string
	}{
		"pre-receive": {hook: "pre-receive", script: "echo Frozen until Monday.; exit 1", want: "Frozen until Monday."},
		"update":      {hook: "update", script: "echo Name a ticket.; exit 1", want: "Name a ticket."},
		"protection":  {fault: refusePush("protected branch"), want: "The branch is protected: set `pull_request`"},
		"credentials": {fault: gitserver.Status(403, "Read only."), want: "Read only."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, proxy := proxiedRepo(t)
			move := rival(t, repo)
			if c.fault == nil {
				repo.Hook(c.hook, c.script)
				c.fault = gitserver.Before(func() {})
			}
			proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				move()
				c.fault(w, r, next)
			}, gitserver.Always, gitserver.IsPush)

			_, err := openMain(t, proxy.URL).Write(t.Context(), changes.Of(t, "", faultFiles))
			changes.WantErrorSaying(t, err, c.want)
			if pushes := proxy.Counts().Pushes; pushes != 1 {
				t.Errorf("%d pushes, want 1", pushes)
			}
		})
	}
}

func TestUnfamiliarWordsAreJudgedByTheTip(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	move := rival(t, repo)
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		move()
		refusePush("computer says no")(w, r, next)
	}, 2, gitserver.IsPush)
	openMain(t, proxy.URL).MustWrite(t, changes.Of(t, "", faultFiles))

	proxy.Reset()
	proxy.Inject(refusePush("computer says no"), gitserver.Always, gitserver.IsPush)
	_, err := openMain(t, proxy.URL).Write(t.Context(), changes.Of(t, "", map[string]string{"b.txt": "b\n"}))
	changes.WantErrorSaying(t, err, "computer says no", "Nothing was committed")
	if pushes := proxy.Counts().Pushes; pushes != 1 {
		t.Errorf("%d pushes to a branch that stood still, want 1", pushes)
	}
}

func TestOneChangesRefusalDoesNotStopTheNext(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	proxy.Inject(refusePush("pre-receive hook declined"), 1, gitserver.IsPush)
	branch := openMain(t, proxy.URL)
	_, err := branch.Write(t.Context(), changes.Of(t, "", faultFiles))
	changes.WantErrorSaying(t, err, "hook declined")
	branch.MustWrite(t, changes.Of(t, "", map[string]string{"b.txt": "b\n"}))
	if _, exists := repo.File("main", "apps/a.txt"); exists {
		t.Error("the refused file came along with the next commit")
	}
}

func TestOnlyTheFirstWaveWaitsForASilentServer(t *testing.T) {
	t.Parallel()
	write := func(b changes.Process, change edit.Change) error {
		_, err := b.Write(t.Context(), change)
		return err
	}
	preview := func(b changes.Process, change edit.Change) error {
		_, err := b.Preview(t.Context(), change)
		return err
	}
	for name, c := range map[string]struct {
		silent func(*http.Request) bool
		call   func(changes.Process, edit.Change) error
		// waits is 2 for the greeting and the listing of refs, which go out together.
		waits int
	}{
		"write, any request": {nil, write, 2}, "write, fetch": {gitserver.IsFetch, write, 1}, "write, push": {gitserver.IsPush, write, 1},
		"plan, any request": {nil, preview, 2}, "plan, fetch": {gitserver.IsFetch, preview, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, proxy := proxiedRepo(t)
			proxy.Inject(gitserver.Silence, gitserver.Always, c.silent)
			process, change := openMain(t, proxy.URL, func(s *branch.Settings) { s.Timeout.Limit = 2 * time.Second }), changes.Of(t, "", faultFiles)
			for range 3 {
				changes.WantErrorSaying(t, c.call(process, change), "timed out after the provider's `timeout` of 2s")
			}
			if proxy.Injected() > c.waits {
				t.Errorf("%d requests waited for the server, want %d", proxy.Injected(), c.waits)
			}
		})
	}
}

func TestAnInterruptedPushSaysThatItMayHaveLanded(t *testing.T) {
	t.Parallel()
	_, proxy := proxiedRepo(t)
	ctx, cancel := context.WithCancel(t.Context())
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		cancel()
		gitserver.Silence(w, r, next)
	}, 1, gitserver.IsPush)
	_, err := openMain(t, proxy.URL).Write(ctx, changes.Of(t, "", faultFiles))
	changes.WantErrorSaying(t, err, "interrupted", "may have taken the commit")
}

func TestCallsThatFollowAnInterruptionDoNotWait(t *testing.T) {
	t.Parallel()
	calls := map[string]func(context.Context, changes.Process, edit.Change) error{
		"write": func(ctx context.Context, b changes.Process, c edit.Change) error {
			_, err := b.Write(ctx, c)
			return err
		},
		"plan": func(ctx context.Context, b changes.Process, c edit.Change) error {
			_, err := b.Preview(ctx, c)
			return err
		},
	}
	for name, first := range calls {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, proxy := proxiedRepo(t)
			ctx, cancel := context.WithCancel(t.Context())
			proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				cancel()
				gitserver.Silence(w, r, next)
			}, gitserver.Always, nil)
			branch, change := openMain(t, proxy.URL), changes.Of(t, "", faultFiles)
			err := first(ctx, branch, change)
			changes.WantErrorSaying(t, err, "interrupted")
			for _, late := range calls {
				err := late(t.Context(), branch, change)
				changes.WantErrorSaying(t, err, "interrupted")
			}
		})
	}
}

func TestOneCallersShortWaitDoesNotFailTheNext(t *testing.T) {
	t.Parallel()
	_, proxy := proxiedRepo(t)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	proxy.Inject(gitserver.Silence, gitserver.Always, nil)
	branch := openMain(t, proxy.URL)
	_, err := branch.Read(ctx, edit.Query{})
	changes.WantErrorSaying(t, err, "interrupted")
	proxy.Clear()
	branch.MustWrite(t, changes.Of(t, "", faultFiles))
}

func TestWhatWasMissingIsLookedForAgain(t *testing.T) {
	t.Parallel()
	repo, proxy := proxiedRepo(t)
	repo.Git("branch", "--move", "main", "other")
	proxy.Inject(gitserver.Status(404, "Repository not found."), 1, gitserver.IsGreeting)
	process, change := openMain(t, proxy.URL), changes.Of(t, "", faultFiles)
	for _, want := range []error{git.ErrNotFound, branch.ErrNoBranch} {
		if _, err := process.Preview(t.Context(), change); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
	repo.Git("branch", "main", "other")
	process.MustWrite(t, change)
}
