package forges

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

const (
	fakeName       = "fleet"
	fakePath       = "/" + owner + "/" + fakeName
	personVariable = "FORGES_PERSON"
	protectionHook = `[ -n "$` + personVariable + `" ] && exit 0
while read -r _ _ ref; do
  if [ "$ref" = refs/heads/` + Base + ` ]; then echo 'protected branch: changes must be made through a pull request'; exit 1; fi
done
`
)

// layouts say where each fake has its repository, its API and a pull request's page.
var layouts = map[forge.Kind]struct {
	repository, api, pull string
	serve                 func(*Fake) http.Handler
}{
	forge.GitHub:      {fakePath + ".git", "/api/v3", fakePath + "/pull/", (*Fake).gitHub},
	forge.GitLab:      {fakePath + ".git", "/api/v4", fakePath + "/-/merge_requests/", (*Fake).gitLab},
	forge.AzureDevOps: {azureProject + "/_git/" + fakeName, azureCollection, azureProject + "/_git/" + fakeName + "/pullrequest/", (*Fake).azure},
	forge.Bitbucket:   {fakePath + ".git", "/2.0", fakePath + "/pull-requests/", (*Fake).bitbucket},
	forge.BitbucketDataCenter: {
		dataCenterPath + "/scm" + fakePath + ".git", dataCenterPath + "/rest",
		dataCenterPath + "/projects/" + owner + "/repos/" + fakeName + "/pull-requests/", (*Fake).dataCenter,
	},
}

func (r *Repo) onFake(tb testing.TB, site string) http.Handler {
	tb.Helper()
	layout, repo := layouts[r.Kind], gitserver.NewRepo(tb)
	repo.Hook("pre-receive", protectionHook)
	r.Git, r.Token, r.URL, r.APIURL = newGit(tb, repo.Dir, repo.Dir), rand.Text(), site+layout.repository, site+layout.api
	r.Commit(Base, map[string]string{"README.md": "# Fleet\n"})
	f := &Fake{
		tb: tb, git: r.Git, repo: repo, work: tb.TempDir(), scratch: tb.TempDir(), pullURL: site + layout.pull,
		checks: map[string]Check{}, tokens: map[string]time.Time{r.Token: time.Now().AddDate(1, 0, 0)},
	}
	r.Run("worktree", "add", "-q", "--detach", f.work, Base)
	r.Fake, r.Person = f, f

	api, backend := layout.serve(f), gitserver.Handler(repo, gitserver.Options{})
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if isAPI(req) {
			defer f.lock()()
			api.ServeHTTP(w, req)
			return
		}
		_, token, basic := req.BasicAuth()
		if !basic {
			token = strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
		}
		f.mu.Lock()
		valid := f.valid(token)
		f.mu.Unlock()
		if !valid {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, req)
	})
}

// Unprotect lets the token push to the base branch.
func (f *Fake) Unprotect() { f.repo.Hook("pre-receive", "exit 0\n") }
