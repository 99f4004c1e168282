package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// reader follows pages as their user would: it takes each page's code blocks in order.
type reader struct {
	*site
	page   string
	unread map[string][]codeBlock
}

// reading opens the first of the pages. The test fails unless it takes each of their blocks,
// and if a command tries to reach a host that the docs name.
func (s *site) reading(pages ...string) *reader {
	s.Setenv("HTTPS_PROXY", gitserver.Serve(s.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.t.Errorf("an example tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}), false).Origin)
	r := &reader{site: s, unread: map[string][]codeBlock{}}
	for _, r.page = range slices.Backward(pages) {
		r.unread[r.page] = blocksToRun(s.t, r.page)
	}
	s.t.Cleanup(func() {
		if s.t.Failed() {
			return
		}
		for page, blocks := range r.unread {
			for _, block := range blocks {
				s.t.Errorf("no test runs this block of %s:\n%s", page, block.text)
			}
		}
	})
	return r
}

// guide turns to another of the scenario's guides.
func (r *reader) guide(name string) *reader {
	r.page = "guides/" + name
	return r
}

// next takes the page's next block, which must be in this language.
func (r *reader) next(language string) string {
	r.t.Helper()
	blocks := r.unread[r.page]
	if len(blocks) == 0 || blocks[0].language != language {
		r.t.Fatalf("the next block of %s is not %s; these are left: %q", r.page, language, blocks)
	}
	r.unread[r.page] = blocks[1:]
	return blocks[0].text
}

// leave takes a block that something else must run, and fails if it is no longer that text.
func (r *reader) leave(language string, lines ...string) {
	r.t.Helper()
	got := regexp.MustCompile(` +#.*`).ReplaceAllString(r.next(language), "")
	if want := strings.Join(lines, "\n") + "\n"; got != want {
		r.t.Errorf("%s has a block that is not run here, and it has changed from\n%s\nto\n%s", r.page, want, got)
	}
}

// cloudValues stand for the resources of other providers.
var cloudValues = strings.NewReplacer(
	"aws_iam_role.orders.arn", `"arn:aws:iam::012345678901:role/orders"`,
	"aws_s3_bucket.uploads.bucket", `"example-shop-uploads"`,
	"aws_secretsmanager_secret.database.name", `"shop/database"`,
)

var repositoryArgument = regexp.MustCompile(`repository +?= "[^"]*"`)

// terraform takes a configuration, and points it at the site's repository.
func (r *reader) terraform() string {
	r.t.Helper()
	return repositoryArgument.ReplaceAllLiteralString(cloudValues.Replace(r.next("terraform")), `repository = "`+r.url+`"`)
}

// swap replaces text that must be there.
func (r *reader) swap(text, old, replacement string) string {
	r.t.Helper()
	if !strings.Contains(text, old) {
		r.t.Fatalf("%s no longer has %q in:\n%s", r.page, old, text)
	}
	return strings.ReplaceAll(text, old, replacement)
}

// mentions fails the test unless the page names each of these in code font.
func (r *reader) mentions(names ...string) {
	r.t.Helper()
	for _, name := range names {
		if !strings.Contains(projectFile(r.t, pageFile(r.page)), "`"+name+"`") {
			r.t.Errorf("%s does not name %s", r.page, name)
		}
	}
}

// showsFile takes a block that must be the whole of a file that the page names.
func (r *reader) showsFile(path string) {
	r.t.Helper()
	r.mentions(path)
	r.wantFile(path, r.next("yaml"))
}

// showsOutput takes a block that must be in a command's output. A line "…" stands for what is left out.
func (r *reader) showsOutput(result cli.Result) {
	r.t.Helper()
	wantSaid(r.t, result, strings.Split(r.next("text"), "\n…\n")...)
}

// shell runs a script in the workspace, in which `terraform` is the site's CLI and asks nothing.
func (r *reader) shell(script string) cli.Result {
	r.t.Helper()
	bin := r.t.TempDir()
	if err := os.Symlink(r.CLI.Path, filepath.Join(bin, "terraform")); err != nil {
		r.t.Fatal(err)
	}
	sh := *r.Workspace
	sh.CLI = cli.CLI{Name: "sh", Path: "/bin/sh"}
	sh.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	sh.Setenv("TF_CLI_ARGS_apply", "-auto-approve")
	sh.Setenv("TF_CLI_ARGS_destroy", "-auto-approve")
	return sh.Must("-ec", script)
}

// forgetState makes the next apply a first one.
func (r *reader) forgetState() {
	r.t.Helper()
	if err := os.Remove(filepath.Join(r.Dir, "terraform.tfstate")); err != nil {
		r.t.Fatal(err)
	}
}
