package git

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

func numbered(format string, count int) []string {
	paths := make([]string, count)
	for i := range paths {
		paths[i] = fmt.Sprintf(format, i, i%10)
	}
	// Terraform takes independent resources in no particular order.
	rand.New(rand.NewPCG(1, 0)).Shuffle(count, func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths
}

func seed(repo *gitserver.Repo, paths []string) {
	repo.SeedFiles("main", len(paths), func(i int) string { return paths[i] })
}

func atMost(t *testing.T, what string, got, limit int) {
	t.Helper()
	t.Logf("%s: %d", what, got)
	if got > limit {
		t.Errorf("%s: %d, want at most %d", what, got, limit)
	}
}

// plan reads paths as a new process would.
func plan(t *testing.T, server *gitserver.Server, scope string, paths []string) *Snapshot {
	t.Helper()
	server.Reset()
	r := open(t, server.URL, Options{})
	s := r.Snapshot(must(r.Refs(t.Context())).Tips["main"], scope)
	lookUp(t, s, paths)
	return s
}

func TestPlanTakesSixRequests(t *testing.T) {
	for _, c := range []struct {
		scope, format string
		count         int
	}{
		{"generated", "generated/app-%[1]d/sa.yaml", 100},
		{"generated", "generated/app-%[1]d/sa.yaml", 1000},
		{"generated", "generated/apps/app-%[1]d/base/sa.yaml", 1000},
		{"generated", "generated/team-%[2]d/app-%[1]d/sa.yaml", 1000},
		{"k8s/generated", "k8s/generated/app-%[1]d/sa.yaml", 100},
		{"k8s/prod/generated", "k8s/prod/generated/team-%[2]d/app-%[1]d/sa.yaml", 100},
		{"", "team-%[2]d/app-%[1]d/sa.yaml", 100},
	} {
		t.Run(fmt.Sprint(c.count, " ", c.format), func(t *testing.T) {
			repo, paths := seeded(t), numbered(c.format, c.count)
			seed(repo, paths)
			for _, o := range []gitserver.Options{{}, {V0Only: true}} {
				server := gitserver.ServeHTTP(t, repo, o)
				plan(t, server, c.scope, paths)
				atMost(t, "requests", server.Counts().Requests, 6)
			}
		})
	}
}

func TestCostDoesNotFollowTheRepository(t *testing.T) {
	repo := gitserver.NewRepo(t)
	repo.SeedFiles("main", 100_000, func(i int) string { return fmt.Sprintf("fleet/cluster-%d/f-%d.yaml", i/500, i%500) })
	layouts := []struct{ name, scope, format string }{
		{"beside the rest", "generated", "generated/app-%[1]d/sa.yaml"},
		{"in one directory among the rest", "fleet", "fleet/ours/sa-%[1]d.yaml"},
		{"in a subtree among the rest", "fleet", "fleet/ours/app-%[1]d/sa.yaml"},
		{"spread among the rest", "fleet", "fleet/app-%[1]d/sa.yaml"},
		{"with the root as scope", "", "fleet/ours/app-%[1]d/sa.yaml"},
	}
	var all []string
	for _, layout := range layouts {
		all = append(all, numbered(layout.format, 20)...)
	}
	misleading := numbered("app-%[1]d/sa.yaml", 20)
	seed(repo, append(all, misleading...))
	repo.SeedCommits("main", testkit.Size(2000, 100_000))
	repo.SeedRefs("main", testkit.Size(5000, 50_000))
	server := gitserver.ServeHTTP(t, repo, gitserver.Options{})

	for i, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			paths := numbered(layout.format, 20)
			s := plan(t, server, layout.scope, paths)
			atMost(t, "bytes to read", server.Counts().BytesSent, 50_000)
			atMost(t, "requests to read", server.Counts().Requests, 8)
			if i > 1 {
				return // git is slow to take a push beside so many refs
			}
			content := files{}
			for _, path := range paths {
				content[path] = "changed: " + path
			}
			_, err := push(t, s, "main", content)
			check(t, err)
			atMost(t, "bytes both ways to read and push", server.Counts().BytesSent+server.Counts().BytesReceived, 100_000)
		})
	}

	t.Run("a wrong guess is abandoned", func(t *testing.T) {
		s := plan(t, server, "", misleading[:10])
		for _, path := range misleading[10:] {
			lookUp(t, s, []string{path})
		}
		equal(t, "crowded", s.demand.crowded.Load(), true)
	})
}

func TestLostRaceCostsTwoSmallRequests(t *testing.T) {
	for name, o := range map[string]gitserver.Options{
		"v2": {}, "v0": {V0Only: true}, "v2 unfiltered": {NoFilter: true}, "v0 unfiltered": {V0Only: true, NoFilter: true},
	} {
		t.Run(name, func(t *testing.T) {
			repo, paths := seeded(t), numbered("generated/app-%[1]d/sa.yaml", 500)
			seed(repo, paths)
			server := gitserver.ServeHTTP(t, repo, o)
			s := plan(t, server, "generated", paths)
			if o.NoFilter {
				equal(t, "fetches to plan", server.Counts().Fetches, 1)
			}
			for round, rival := range []string{"docs/deep/down/a.md", "generated/theirs/a.yaml", "generated/app-7/b.yaml"} {
				repo.Commit("main", "Rival", files{rival: "1"})
				ours := files{paths[0]: fmt.Sprint(round)}
				_, err := push(t, s, "main", ours)
				_ = wantAs[*RejectedError](t, err)

				server.Reset()
				s = tip(t, s.repo, "main")
				lookUp(t, s, paths)
				s, err = push(t, s, "main", ours)
				check(t, err)
				equal(t, "requests, with the push", server.Counts().Requests, 3)
				atMost(t, "bytes", server.Counts().BytesSent, 2000)
			}
		})
	}
}

func TestConcurrentReadersShareBlobRequests(t *testing.T) {
	repo, paths := seeded(t), numbered("generated/sa-%[1]d.yaml", 10)
	seed(repo, paths)
	server := gitserver.ServeHTTP(t, repo, gitserver.Options{Latency: 300 * time.Millisecond})
	s := plan(t, server, "generated", paths)
	server.Reset()
	var group sync.WaitGroup
	for i, path := range paths {
		group.Go(func() {
			if content, err := tryRead(t.Context(), s, path); content != fmt.Sprintf("seed: %d\n", i) {
				t.Errorf("%s holds %q: %v", path, content, err)
			}
		})
	}
	group.Wait()
	atMost(t, "requests", server.Counts().Requests, 2)
}
