package git

import (
	"bytes"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// These servers are real git, set up to act as the hosted services are
// documented or reported to.

var onlyTreeZero = []string{"uploadpackfilter.tree.maxDepth=0", "uploadpackfilter.combine.allow=false"}

func TestGitHubAllowsOnlyTreeZeroAndWantsAGitAgent(t *testing.T) {
	repo, paths := seeded(t), numbered("generated/app-%[1]d/sa.yaml", 100)
	seed(repo, paths)
	proxy := gitserver.NewProxy(t, gitserver.ServeHTTP(t, repo, gitserver.Options{Config: onlyTreeZero}))
	proxy.Inject(gitserver.Status(403, "Use Git."), gitserver.Always, func(r *http.Request) bool { return !strings.HasPrefix(r.UserAgent(), "git/") })
	plan(t, proxy.Server, "generated", paths)
	atMost(t, "requests, finding out by refusal", proxy.Counts().Requests, 6)

	proxy.Inject(answer(200, "application/x-git-upload-pack-advertisement", packet("# service=git-upload-pack")+flushPacket+
		packet("version 2")+packet("agent=git/github-0a1b2c")+packet("ls-refs=unborn")+packet("fetch=shallow wait-for-done filter")+flushPacket),
		gitserver.Always, gitserver.IsGreeting)
	proxy.Inject(gitserver.Status(403, "Refused."), gitserver.Always, bodyHas("tree:1"))
	plan(t, proxy.Server, "generated", paths)
	atMost(t, "requests, knowing by the agent", proxy.Counts().Requests, 6)
}

func TestAzureDevOpsNeedsMultiAck(t *testing.T) {
	repo, proxy, r := proxied(t, gitserver.Options{V0Only: true})
	proxy.Inject(gitserver.Status(400, "TF401041: Clients must support multi-ack."), gitserver.Always,
		func(r *http.Request) bool { return gitserver.IsFetch(r) && !bodyHas(" multi_ack ")(r) })
	roundTrip(t, repo, r)
}

func TestGitLabRedirectsToTheSuffixedAddress(t *testing.T) {
	repo, token := seeded(t), newToken()
	mux := http.NewServeMux()
	mux.Handle("/group/sub/project.git/", gitserver.Handler(repo, gitserver.Options{Token: token}))
	mux.Handle("GET /group/sub/project/info/refs", http.RedirectHandler("/group/sub/project.git/info/refs?service=git-upload-pack", http.StatusMovedPermanently))
	roundTrip(t, repo, open(t, gitserver.Serve(t, mux, false).Origin+"/group/sub/project", withToken(token)))
}

func TestAccGitea(t *testing.T) {
	gitea := forges.New(t, forge.Gitea)
	paths, content := numbered("generated/app-%[1]d/sa.yaml", 20), files{}
	for _, file := range paths {
		content[file] = file
	}
	gitea.Commit("main", content)
	r := open(t, gitea.URL, withToken(gitea.Token))
	s := tip(t, r, "main")
	lookUp(t, s, paths)
	equal(t, "content", read(t, s, paths[0]), paths[0])
	equal(t, "objects come by id", r.source.(*remote).filters.proven, true)
	again := open(t, gitea.URL, withToken(gitea.Token))
	again.Expect(s.Trail(path.Dir(paths[0])))
	lookUp(t, tip(t, again, "main"), paths[:1])
	equal(t, "fetches along a trail", again.source.roundTrips(), 2)

	next, err := push(t, s, "main", files{"a": "1"})
	equal(t, "protected", wantAs[*RejectedError](t, err).Protected, true)
	check(t, r.Push(t.Context(), "ours", Hash{}, next.ID()))
	rival := hash(gitea.Commit("ours", files{"b": "1"}))
	_, err = push(t, next, "ours", files{"c": "1"})
	equal(t, "contended", wantAs[*RejectedError](t, err).Contended, true)
	equal(t, "commits", len(must(r.Range(t.Context(), rival, s.ID()))), 2)
	check(t, r.Push(t.Context(), "ours", rival, Hash{}))
	equal(t, "deleted branch", gitea.Tip("ours"), "")

	_, err = open(t, gitea.URL, withToken(newToken())).Refs(t.Context())
	wantIs(t, err, ErrDenied)
}

func TestServerThatServesOnlyTips(t *testing.T) {
	for _, v0 := range []bool{false, true} {
		repo, proxy, r := proxied(t, gitserver.Options{V0Only: v0})
		wants := regexp.MustCompile(`want ([0-9a-f]{40})`)
		proxy.Inject(errPacket("upload-pack: not our ref"), gitserver.Always, func(r *http.Request) bool {
			want := wants.FindSubmatch(gitserver.Body(r))
			return want != nil && !bytes.Equal(want[1], []byte(repo.Tip("main")))
		})
		roundTrip(t, repo, r)
		equal(t, "refusals", proxy.Injected(), 1)

		repo.Commit("main", "Move", files{"README.md": "moved\n"})
		s := tip(t, r, "main")
		repo.Commit("main", "Move again", files{"README.md": "moved again\n"})
		_ = wantAs[*TransientError](t, s.Load(t.Context(), ""))
		equal(t, "content", read(t, tip(t, r, "main"), "README.md"), "moved again\n")
	}
}

func TestFiltersFallBack(t *testing.T) {
	for _, setting := range []string{"uploadpackfilter.tree.allow=false", "uploadpackfilter.allow=false", "uploadpackfilter.blob:none.allow=false"} {
		for _, v0 := range []bool{false, true} {
			t.Run(fmt.Sprint(setting, " v0=", v0), func(t *testing.T) {
				repo, _, r := proxied(t, gitserver.Options{V0Only: v0, Config: []string{setting}})
				roundTrip(t, repo, r)
			})
		}
	}
	for name, fault := range map[string]gitserver.Fault{"400": gitserver.Status(400, ""), "500": gitserver.Status(500, ""), "empty": gitserver.Empty} {
		for _, filter := range []string{"filter tree:", "filter "} {
			t.Run(name+" for "+filter, func(t *testing.T) {
				repo, proxy, r := proxied(t, gitserver.Options{})
				proxy.Inject(fault, gitserver.Always, bodyHas(filter))
				roundTrip(t, repo, r)
				atMost(t, "failed requests", proxy.Injected(), 2*brokenPerFilter+1)
			})
		}
	}
}

func TestRefusedReadsAreNamedAndNotRetried(t *testing.T) {
	signIn := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, "/_signin?realm=x", http.StatusFound)
	}
	for name, c := range map[string]struct {
		fault gitserver.Fault
		want  error
		words string
	}{
		"GitHub hides a repository":  {gitserver.Status(404, "Repository not found."), ErrNotFound, "Repository not found."},
		"GitLab bans an address":     {gitserver.Status(403, "Forbidden"), ErrDenied, "403"},
		"Bitbucket app password":     {gitserver.Status(410, "App passwords are deprecated"), ErrDenied, "deprecated"},
		"Azure DevOps sign-in page":  {answer(203, "text/html", "<html>"), ErrDenied, "sign-in page"},
		"Azure DevOps sign-in route": {signIn, ErrDenied, "sign-in page"},
	} {
		t.Run(name, func(t *testing.T) {
			_, proxy, r := proxied(t, gitserver.Options{})
			proxy.Inject(c.fault, gitserver.Always, nil)
			_, err := r.Refs(t.Context())
			wantIs(t, err, c.want, c.words)
			atMost(t, "requests", proxy.Counts().Requests, firstRequests)
		})
	}
}

func TestDefaultBranchIsGuessedWithoutSymref(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	id := strings.Repeat("1", 40)
	proxy.Inject(answer(200, "application/x-git-upload-pack-advertisement",
		packet(id+" HEAD\x00shallow")+packet(id+" refs/heads/a")+packet(id+" refs/heads/master")+flushPacket), 1, gitserver.IsGreeting)
	equal(t, "refs", must(r.Refs(t.Context())), Refs{Default: "master", Tips: map[string]Hash{"master": hash(id)}})
}
