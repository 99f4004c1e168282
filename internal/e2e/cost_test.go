package e2e_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// servedSite is a site over HTTP, whose server counts.
func servedSite(t *testing.T, options gitserver.Options) (*site, *gitserver.Server) {
	t.Helper()
	s := newSite(t, cli.Default(t))
	server := gitserver.ServeHTTP(t, s.repo, options)
	s.url = server.URL
	return s, server
}

func fileInEachDirectory(count int) string {
	return block("gitops_file", "each", fmt.Sprint("count = ", count), `path = "app${count.index}/values.yaml"`, `content = "n: ${count.index}\n"`)
}

func filesInDirectories(count int) string {
	return block("gitops_files", "all", fmt.Sprintf(`files = { for i in range(%d) : "app${i}/values.yaml" => "n: ${i}\n" }`, count))
}

func wantAtMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if t.Logf("%s: %d", what, got); got > most {
		t.Errorf("%s: %d, want at most %d", what, got, most)
	}
}

// applyTogether creates the resources all at once, and holds the first push until
// the CLI has begun each. So they can share commits however slowly it begins them.
func (s *site) applyTogether(proxy *gitserver.Proxy, addresses ...string) {
	s.t.Helper()
	begun, release := context.WithCancel(s.t.Context())
	defer release()
	proxy.Inject(gitserver.Before(func() { <-begun.Done() }), 1, gitserver.IsPush)
	process := s.Start("apply", "-auto-approve", fmt.Sprint("-parallelism=", len(addresses)))
	for _, address := range addresses {
		process.Await(address + ": Creating...")
	}
	release()
	if result := process.Wait(); result.Code != 0 {
		s.t.Fatalf("the apply failed:\n%s", result.Output)
	}
}

// wantCheap counts the commits that an apply has made, and the requests of the next plan.
func (s *site) wantCheap(server *gitserver.Server, commits int) {
	s.t.Helper()
	wantAtMost(s.t, "commits", s.repo.CommitCount("main")-1, commits)
	s.edit("README.md", "Moved on.\n")
	server.Reset()
	s.PlanIsClean()
	wantAtMost(s.t, "requests of a plan", server.Counts().Requests, 6)
	wantAtMost(s.t, "pushes of a plan", server.Counts().Pushes, 0)
}

func TestCostOfOneFile(t *testing.T) {
	t.Parallel()
	s, server := servedSite(t, gitserver.Options{})
	wantRequests := func(what string, most int, command func()) {
		t.Helper()
		server.Reset()
		command()
		wantAtMost(t, "requests of "+what, server.Counts().Requests, most)
	}
	const path = "shop/orders/values.yaml"
	s.declare(fileBlock("a", path, "a: 1\n"))
	wantRequests("a create", 7, func() { s.applyMaking(1) })
	wantRequests("a plan", 2, func() { s.PlanIsClean() })
	s.declare(fileBlock("a", path, "a: 2\n"))
	wantRequests("an update", 8, func() { s.applyMaking(1) })
	s.edit("README.md", "Moved on.\n")
	wantRequests("a plan after the tip has moved", 4, func() { s.PlanIsClean() })

	s.edit("generated/"+path, headed(siteOwner, "a: 3\n"))
	s.applyMaking(1)
	s.wantFile("generated/"+path, headed(siteOwner, "a: 2\n"))
}

func TestCostOfAHundredResources(t *testing.T) {
	t.Parallel()
	s, server := servedSite(t, gitserver.Options{})
	proxy := gitserver.NewProxy(t, server)
	s.url = proxy.URL
	addresses := make([]string, 100)
	for i := range addresses {
		addresses[i] = fmt.Sprintf("gitops_file.each[%d]", i)
	}
	s.declare(fileInEachDirectory(len(addresses)))
	s.applyTogether(proxy, addresses...)
	s.wantCheap(server, 12)
}

func TestCostOfAThousandFilesInOne(t *testing.T) {
	t.Parallel()
	s, server := servedSite(t, gitserver.Options{})
	s.declare(filesInDirectories(1000))
	s.Apply()
	s.wantCheap(server, 1)
}

// At the default parallelism a commit takes about ten resources, provided that the
// CLI has a core. So this runs alone.
func TestSoakCostOfAThousandResources(t *testing.T) {
	testkit.Soak(t)
	s, server := servedSite(t, gitserver.Options{})
	s.declare(fileInEachDirectory(1000))
	s.Apply()
	s.wantCheap(server, 120)
}

func TestAccCostInALargeRepository(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	s, server := servedSite(t, gitserver.Options{})
	s.repo.SeedFiles("main", testkit.Size(20_000, 100_000), func(i int) string { return fmt.Sprintf("apps/team%d/service%d/file%d.yaml", i/1000, i/100, i) })
	s.repo.SeedCommits("main", testkit.Size(2000, 100_000))
	s.repo.SeedRefs("main", testkit.Size(5000, 50_000))
	s.declare(fileInEachDirectory(20))
	s.Apply()
	wantAtMost(t, "bytes fetched to apply", server.Counts().BytesSent, 100_000)
	server.Reset()
	s.PlanIsClean()
	wantAtMost(t, "bytes fetched to plan", server.Counts().BytesSent, 50_000)
}

func TestCostWithoutPartialFetch(t *testing.T) {
	t.Parallel()
	s, server := servedSite(t, gitserver.Options{NoFilter: true})
	s.repo.SeedFiles("main", 2000, func(i int) string { return fmt.Sprintf("apps/service%d/file%d.yaml", i/100, i) })
	proxy := gitserver.NewProxy(t, server)
	s.url = proxy.URL
	s.declare(fileInEachDirectory(20))
	s.PlanJSON()
	whole := server.Counts()
	wantAtMost(t, "fetches of a plan", whole.Fetches, 1)

	server.Reset()
	proxy.Inject(gitserver.Before(func() { s.edit("README.md", "A rival's commit.\n") }), 1, gitserver.IsPush)
	s.Apply(cli.PlanFile)
	wantAtMost(t, "fetches of an apply that loses one race", server.Counts().Fetches, 2)
	wantAtMost(t, "its bytes", server.Counts().BytesSent, whole.BytesSent*11/10)
}
