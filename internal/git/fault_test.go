package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

var faults = map[string]gitserver.Fault{
	"429":        gitserver.RateLimit(0),
	"500":        gitserver.Status(500, "Oops."),
	"503":        gitserver.Status(503, "Later."),
	"drop":       gitserver.Drop,
	"cut off":    gitserver.CutOff,
	"empty":      gitserver.Empty,
	"lost reply": gitserver.LoseReply,
}

func proxied(t *testing.T, o gitserver.Options) (*gitserver.Repo, *gitserver.Proxy, *Repository) {
	t.Helper()
	repo := seeded(t)
	proxy := gitserver.NewProxy(t, gitserver.ServeHTTP(t, repo, o))
	return repo, proxy, open(t, proxy.URL, Options{})
}

func bodyHas(text string) func(*http.Request) bool {
	return func(r *http.Request) bool { return bytes.Contains(gitserver.Body(r), []byte(text)) }
}

func TestEveryRequestSurvivesEveryFault(t *testing.T) {
	for name, fault := range faults {
		for _, o := range []gitserver.Options{{}, {V0Only: true, NoFilter: true}} {
			t.Run(fmt.Sprint(name, " v0=", o.V0Only), func(t *testing.T) {
				t.Parallel()
				repo, proxy, r := proxied(t, o)
				requests := 0
				proxy.Inject(fault, gitserver.Always, func(r *http.Request) bool {
					requests++
					return requests%2 == 1 && !gitserver.IsPush(r)
				})
				equal(t, "content", read(t, tip(t, r, "main"), "generated/app/a.yaml"), "a: 1\n")

				proxy.Inject(fault, 1, gitserver.IsPush)
				_, err := push(t, tip(t, r, "main"), "main", files{"new": "1"})
				_ = wantAs[*TransientError](t, err)
				check(t, publish(t.Context(), r, "new"))
				equal(t, "commits", repo.CommitCount("main"), 2)
				repo.Fsck()
			})
		}
	}
}

func TestLastingFaultIsAnErrorAndNeverAnEmptyRepository(t *testing.T) {
	for name, fault := range faults {
		if name == "429" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			_, proxy, r := proxied(t, gitserver.Options{})
			proxy.Inject(fault, gitserver.Always, nil)
			_, err := r.Refs(t.Context())
			wantError(t, err, "gave up after 10 attempts")
			equal(t, "callers would retry", errors.As(err, new(*TransientError)), false)
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	var mu sync.Mutex
	var waits []time.Duration
	r.source.(*remote).pause = func(_ context.Context, _ int, atLeast time.Duration) error {
		mu.Lock()
		defer mu.Unlock()
		waits = append(waits, atLeast)
		return nil
	}
	proxy.Inject(gitserver.RateLimit(7), 3*readAttempts, nil)
	s := tip(t, r, "main")
	equal(t, "waits", waits, slices.Repeat([]time.Duration{7 * time.Second}, 3*readAttempts))

	proxy.Inject(gitserver.RateLimit(9), 1, gitserver.IsPush)
	_, err := push(t, s, "main", files{"a": "1"})
	equal(t, "wait", wantAs[*TransientError](t, err).RetryAfter, 9*time.Second)

	proxy.Inject(gitserver.RateLimit(3600), 1, nil)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err = r.Refs(ctx)
	wantError(t, err, "1h0m0s", "timeout", "429", "Slow down.")
}

func TestALongWaitAskedOfTheEarlyListingIsNotSkipped(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	proxy.Inject(gitserver.RateLimit(3600), 1, gitserver.IsListing)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := r.Refs(ctx)
	wantError(t, err, "1h0m0s", "429")
	equal(t, "requests", proxy.Counts().Requests, firstRequests)
}

func TestPassingFaultsDoNotWidenLaterFetches(t *testing.T) {
	repo, proxy, r := proxied(t, gitserver.Options{})
	proxy.Inject(gitserver.Empty, 2*brokenPerFilter, gitserver.IsFetch)
	read(t, tip(t, r, "main"), "README.md")

	repo.Commit("main", "Edit", files{"README.md": "edited\n"})
	proxy.Inject(gitserver.Status(403, "Not filtered."), gitserver.Always, func(r *http.Request) bool {
		return gitserver.IsFetch(r) && !bodyHas("filter ")(r)
	})
	equal(t, "content", read(t, tip(t, r, "main"), "README.md"), "edited\n")
}

func TestRefusedConnectionGivesUpSoon(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	proxy.Close()
	_, err := r.Refs(t.Context())
	wantError(t, err, "gave up after 5 attempts", "refused")
}

func TestSilenceIsCancelled(t *testing.T) {
	stall := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		gitserver.CutOff(w, r, next)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
	for name, fault := range map[string]gitserver.Fault{"from the start": gitserver.Silence, "half way": stall} {
		t.Run(name, func(t *testing.T) {
			_, proxy, r := proxied(t, gitserver.Options{})
			s := tip(t, r, "main")
			next := must(s.Commit(t.Context(), writing(files{"a": "1"})))
			proxy.Inject(fault, gitserver.Always, nil)
			for _, call := range []func(context.Context) error{
				func(ctx context.Context) error { _, err := r.Refs(ctx); return err },
				func(ctx context.Context) error { return s.Load(ctx, "generated") },
				func(ctx context.Context) error { return r.Push(ctx, "main", s.ID(), next.ID()) },
			} {
				ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
				wantIs(t, call(ctx), context.DeadlineExceeded)
				cancel()
			}
		})
	}
}

func TestOneCallersCancellationSparesTheOthers(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	s := tip(t, r, "main")
	ctx, cancel := context.WithCancel(t.Context())
	var other sync.WaitGroup
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		other.Go(func() { lookUp(t, s, []string{"README.md"}) })
		time.AfterFunc(20*time.Millisecond, cancel)
		gitserver.Silence(w, r, next)
	}, 1, nil)
	wantIs(t, s.Load(ctx, ""), context.Canceled)
	other.Wait()
}

func TestEndlessReplyIsRefused(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	proxy.Inject(gitserver.Oversized, 1, gitserver.IsGreeting)
	_, err := r.Refs(t.Context())
	wantIs(t, err, ErrTooLarge)

	s := tip(t, r, "main")
	proxy.Inject(gitserver.Oversized, 1, gitserver.IsFetch)
	wantIs(t, s.Load(t.Context(), ""), ErrTooLarge)
}

func TestWritersLoseNothingAmongRandomFaults(t *testing.T) {
	repo, proxy, _ := proxied(t, gitserver.Options{})
	var all []gitserver.Fault
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		all = append(all, faults[name])
	}
	proxy.InjectRate(1, 0.2, all...)
	const writers = 6
	var group sync.WaitGroup
	for i := range writers {
		r := open(t, proxy.URL, Options{})
		group.Go(func() {
			if err := publish(t.Context(), r, fmt.Sprintf("generated/w%d/f", i)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, "any faults", proxy.Injected() > 0, true)
	equal(t, "files", len(repo.Files("main")), 2+writers)
	equal(t, "commits", repo.CommitCount("main"), 1+writers)
	repo.Fsck()
}
