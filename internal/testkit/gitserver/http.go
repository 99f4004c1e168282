package gitserver

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Options says how a repository is served. The zero value is an open server
// with protocol v2 and partial fetch.
type Options struct {
	// Token, if set, is the password that every request needs.
	Token string
	// Username, if set, must accompany a token.
	Username string
	// Bearer takes tokens as bearer tokens only.
	Bearer bool
	// ClientCertificate, if set, makes the server speak TLS and admit only its holder.
	ClientCertificate *Certificate
	// ReadOnlyToken is a password that may fetch, and gets 403 on a push.
	ReadOnlyToken string
	// AnonymousRead lets anyone fetch even though Token is set.
	AnonymousRead bool
	// TLS serves HTTPS with the certificate in Server.CABundle.
	TLS bool
	// NoFilter turns partial fetch off.
	NoFilter bool
	// V0Only ignores a client's wish for protocol v2.
	V0Only bool
	// Latency is added to each request.
	Latency time.Duration
	// Config holds more git settings, each as "key=value".
	Config []string
}

// environment returns the variables that give git the settings.
func (o Options) environment() []string {
	settings := o.Config
	if !o.NoFilter {
		settings = append([]string{"uploadpack.allowFilter=true", "uploadpack.allowAnySHA1InWant=true"}, settings...)
	}
	variables := append(environment(), fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		variables = append(variables, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, value))
	}
	return variables
}

// execPath is where git keeps http-backend. Starting that directly saves a process for each request.
var execPath = sync.OnceValues(func() ([]byte, error) { return exec.Command("git", "--exec-path").Output() })

// ServeHTTP serves a repository through `git http-backend` until the test ends.
func ServeHTTP(tb testing.TB, repo *Repo, o Options) *Server {
	tb.Helper()
	if o.ClientCertificate != nil {
		return ServeMutualTLS(tb, Handler(repo, o), o.ClientCertificate)
	}
	return Serve(tb, Handler(repo, o), o.TLS)
}

// Handler answers Git's smart HTTP requests for one repository, under whatever
// path it is mounted. Other requests get 404.
func Handler(repo *Repo, o Options) http.Handler {
	dir, err := execPath()
	repo.check(err)
	backend := &cgi.Handler{
		Path:   filepath.Join(strings.TrimSpace(string(dir)), "git-http-backend"),
		Dir:    repo.Dir,
		Env:    append(o.environment(), "GIT_PROJECT_ROOT="+repo.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := Body(r)
		select {
		case <-time.After(o.Latency):
		case <-r.Context().Done():
			return
		}
		endpoint := endpoint(r)
		if endpoint == "" {
			http.NotFound(w, r)
			return
		}
		if !o.admit(w, r) {
			return
		}
		r = r.Clone(r.Context())
		r.URL.Path = endpoint
		// CGI has no chunked bodies.
		r.TransferEncoding, r.ContentLength = nil, int64(len(body))
		if o.V0Only {
			r.Header.Del("Git-Protocol")
		}
		backend.ServeHTTP(w, r)
	})
}

func (o Options) admit(w http.ResponseWriter, r *http.Request) bool {
	writes := IsPush(r) || r.URL.Query().Get("service") == "git-receive-pack"
	username, password, _ := r.BasicAuth()
	if o.Bearer {
		password = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	}
	known := password != "" && (o.Username == "" || username == o.Username)
	switch {
	case o.Token == "" && o.ReadOnlyToken == "", known && password == o.Token:
		return true
	case !writes && (o.AnonymousRead || known && password == o.ReadOnlyToken):
		return true
	case known && password == o.ReadOnlyToken:
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
	default:
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
	}
	return false
}

func endpoint(r *http.Request) string {
	for _, suffix := range []string{"/info/refs", "/git-upload-pack", "/git-receive-pack"} {
		if strings.HasSuffix(r.URL.Path, suffix) {
			return suffix
		}
	}
	return ""
}

// Body returns a request's body and leaves it in place for the next reader.
func Body(r *http.Request) []byte {
	// A client that hangs up leaves a short body, which git then refuses.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

// IsGit reports whether Handler would answer the request.
func IsGit(r *http.Request) bool { return endpoint(r) != "" }

// IsGreeting reports whether the request asks what the server can do.
func IsGreeting(r *http.Request) bool { return IsGit(r) && r.Method == http.MethodGet }

// IsListing reports whether the request asks for refs in protocol v2. A client
// sends its first beside the greeting, so either may arrive first.
func IsListing(r *http.Request) bool {
	return endpoint(r) == "/git-upload-pack" && bytes.Contains(Body(r), []byte("command=ls-refs"))
}

// IsPush reports whether the request updates refs.
func IsPush(r *http.Request) bool { return endpoint(r) == "/git-receive-pack" }

// IsFetch reports whether the request asks for a pack.
func IsFetch(r *http.Request) bool {
	return endpoint(r) == "/git-upload-pack" && bytes.Contains(Body(r), []byte("want "))
}
