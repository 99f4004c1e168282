package git

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// firstRequests are the greeting and the listing of refs, which go out together.
const firstRequests = 2

func TestTheListingDoesNotWaitForTheGreeting(t *testing.T) {
	_, proxy, r := proxied(t, gitserver.Options{})
	listed, release := context.WithCancel(t.Context())
	defer release()
	proxy.Inject(gitserver.Before(release), 1, gitserver.IsListing)
	proxy.Inject(gitserver.Before(func() { <-listed.Done() }), 1, gitserver.IsGreeting)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	equal(t, "default branch", must(r.Refs(ctx)).Default, "main")
	equal(t, "requests", proxy.Counts().Requests, firstRequests)
}

func TestCredentials(t *testing.T) {
	repo, token, readOnly := seeded(t), newToken(), newToken()
	server := gitserver.ServeHTTP(t, repo, gitserver.Options{Token: token, ReadOnlyToken: readOnly, Username: "bot"})

	_, err := open(t, server.URL, Options{}).Refs(t.Context())
	wantIs(t, err, ErrDenied, "no credentials were sent")
	_, err = open(t, server.URL, withToken(newToken())).Refs(t.Context())
	wantIs(t, err, ErrDenied, "401", "Invalid username or token.")
	atMost(t, "requests", server.Counts().Requests, 2*firstRequests)

	_, err = push(t, tip(t, open(t, server.URL, withToken(readOnly)), "main"), "main", files{"a": "1"})
	wantIs(t, err, ErrDenied, "Write access to repository not granted.")

	broken := errors.New("no token today")
	_, err = open(t, server.URL, Options{Credentials: func(context.Context) (string, string, error) { return "", "", broken }}).Refs(t.Context())
	wantIs(t, err, broken)

	// The URL's user stands in for a missing one, and each request asks anew.
	server.Reset()
	var asked atomic.Int64
	roundTrip(t, repo, open(t, strings.Replace(server.URL, "://", "://bot@", 1)+"/", Options{
		Credentials: func(context.Context) (string, string, error) { asked.Add(1); return "", token, nil },
	}))
	equal(t, "times asked", int(asked.Load()), server.Counts().Requests)
}

func TestEchoedCredentialsStayOutOfErrors(t *testing.T) {
	repo, token := seeded(t), newToken()
	encoded := base64.StdEncoding.EncodeToString([]byte("bot:" + token))
	echo := "\x1b[31mBad " + token + " " + encoded
	proxy := gitserver.NewProxy(t, gitserver.ServeHTTP(t, repo, gitserver.Options{}))
	r := open(t, proxy.URL, withToken(token))
	for _, fault := range []gitserver.Fault{gitserver.Status(401, echo), gitserver.Status(502, echo), errPacket(echo)} {
		proxy.Inject(fault, gitserver.Always, nil)
		_, err := r.Refs(t.Context())
		wantError(t, err, ": Bad *** ***")
		proxy.Clear()
	}
	repo.Hook("pre-receive", "echo '"+echo+"'; exit 1")
	_, err := push(t, tip(t, r, "main"), "main", files{"a": "1"})
	equal(t, "hook's words", wantAs[*RejectedError](t, err).Remote, "Bad *** ***")
}

func answer(status int, contentType, body string) gitserver.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func errPacket(words string) gitserver.Fault {
	return answer(200, "application/x-git-upload-pack-result", packet("ERR "+words))
}

func TestWhatIsNotGitIsAnError(t *testing.T) {
	const advertisement = "application/x-git-upload-pack-advertisement"
	for words, fault := range map[string]gitserver.Fault{
		"web page":              answer(200, "text/html", "<html>Sign in</html>"),
		"smart HTTP":            answer(200, "text/plain", strings.Repeat("1", 40)+"\trefs/heads/main\n"),
		"no content":            answer(200, "text/plain", ""),
		"not in Git's protocol": answer(200, advertisement, "<html>"),
		"cut off":               answer(200, advertisement, packet("# service=git-upload-pack")+flushPacket),
		"no greeting":           answer(200, advertisement, flushPacket),
		"no valid id":           answer(200, advertisement, packet("hello")+flushPacket),
	} {
		_, proxy, r := proxied(t, gitserver.Options{})
		proxy.Inject(fault, gitserver.Always, nil)
		_, err := r.Refs(t.Context())
		wantError(t, err, words)
	}
}

func TestTLS(t *testing.T) {
	repo := seeded(t)
	server := gitserver.ServeHTTP(t, repo, gitserver.Options{TLS: true})
	_, err := open(t, server.URL, Options{}).Refs(t.Context())
	wantError(t, err, "certificate", "ca_bundle")
	roundTrip(t, repo, open(t, server.URL, Options{HTTPClient: must(NewHTTPClient(server.CABundle))}))
	_, err = NewHTTPClient("/etc/ca.pem")
	wantError(t, err, "no PEM certificate")
}

func redirectTo(origin string, status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, origin+"/moved"+r.URL.RequestURI(), status)
	}
}

func TestRedirectOnOneHostKeepsCredentials(t *testing.T) {
	for _, status := range []int{301, 302, 307, 308} {
		repo, token := seeded(t), newToken()
		mux := http.NewServeMux()
		mux.Handle("GET /acme/", redirectTo("", status)) // so a POST to the old address fails
		mux.Handle("/moved/", gitserver.Handler(repo, gitserver.Options{Token: token}))
		roundTrip(t, repo, open(t, gitserver.Serve(t, mux, false).URL, withToken(token)))
	}
}

func TestRedirectToAnotherPortGetsNoCredentials(t *testing.T) {
	repo, token := seeded(t), newToken()
	other := gitserver.NewProxy(t, gitserver.ServeHTTP(t, repo, gitserver.Options{Token: token, AnonymousRead: true}))
	other.Inject(gitserver.Drop, gitserver.Always, func(r *http.Request) bool { return r.Header.Get("Authorization") != "" })
	r := open(t, gitserver.Serve(t, redirectTo(other.Origin, 302), false).URL, withToken(token))
	_, err := push(t, tip(t, r, "main"), "main", files{"a": "1"})
	wantIs(t, err, ErrDenied, "redirected to "+other.Origin+"/moved/acme/platform.git")
	equal(t, "requests with credentials", other.Injected(), 0)
}

func TestBadRedirects(t *testing.T) {
	plain := gitserver.ServeHTTP(t, seeded(t), gitserver.Options{})
	secure := gitserver.Serve(t, redirectTo(plain.Origin, 302), true)
	_, err := open(t, secure.URL, Options{HTTPClient: must(NewHTTPClient(secure.CABundle))}).Refs(t.Context())
	wantError(t, err, "not HTTPS")

	_, err = open(t, gitserver.Serve(t, redirectTo("", 302), false).URL, Options{}).Refs(t.Context())
	wantError(t, err, "more than 10 times")
}

// net/http reads the proxy variables once, and never for loopback. So a child
// process asks for a name that only this test's proxy knows how to reach.
func TestProxyVariables(t *testing.T) {
	const child = "GITOPS_TEST_PROXY_CA"
	if bundle := os.Getenv(child); bundle != "" {
		r := open(t, "https://git.example.com/acme/platform.git", Options{HTTPClient: must(NewHTTPClient(bundle))})
		write(t, r, "main", files{"proxied": "1"})
		return
	}
	repo := seeded(t)
	server := gitserver.ServeHTTP(t, repo, gitserver.Options{TLS: true})
	var tunnels atomic.Int32
	proxy := gitserver.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		if err := server.Tunnel(w); err != nil {
			t.Error(err)
		}
	}), false)

	// With no HOME and no PATH, this also shows that neither is needed.
	cmd := exec.Command(must(os.Executable()), "-test.run=^TestProxyVariables$")
	cmd.Env = []string{"HTTPS_PROXY=" + proxy.Origin, child + "=" + server.CABundle}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	equal(t, "file", repo.Files("main")["proxied"], "1")
	if opened := tunnels.Load(); opened == 0 || opened > firstRequests {
		t.Errorf("%d connections, want those of the first requests alone", opened)
	}
}
