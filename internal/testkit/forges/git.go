package forges

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

// Git reads the server's repository, and pushes to it as a person who may push to any branch.
type Git struct {
	tb   testing.TB
	bare string
	// pushURL is where the person pushes, from the clone.
	pushURL, clone string
}

func git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=Alice", "GIT_AUTHOR_EMAIL=alice@example.com", "GIT_COMMITTER_NAME=Alice", "GIT_COMMITTER_EMAIL=alice@example.com",
		personVariable + "=1",
		// Otherwise each commit and fetch starts another git, to find nothing to tidy.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s%s", args[0], err, out, &stderr)
	}
	return string(out), nil
}

// server names the directory outright, since git will not discover one that another user owns.
func (g *Git) server(args ...string) (string, error) {
	return git(g.bare, append([]string{"--git-dir=."}, args...)...)
}

// Run runs a git command in the server's repository. It must succeed.
func (g *Git) Run(args ...string) string {
	g.tb.Helper()
	out, err := g.server(args...)
	must(g.tb, err)
	return strings.TrimSpace(out)
}

// Tip returns a branch's commit, or "" if there is no such branch.
func (g *Git) Tip(branch string) string { return gitserver.TipIn(g.bare, branch) }

// File returns a file's text on a branch, or "" if it is not there.
func (g *Git) File(branch, path string) string {
	text, _ := g.server("cat-file", "blob", "refs/heads/"+branch+":"+path)
	return text
}

// Commit pushes files to a branch, which starts from main if it is new, and
// returns the commit. An empty text removes its file.
func (g *Git) Commit(branch string, files map[string]string) string {
	g.tb.Helper()
	from := branch
	if g.Tip(branch) == "" {
		from = Base
	}
	if g.Tip(from) != "" {
		g.checkout(from)
	}
	return g.push(branch, files)
}

// Update merges main into a branch, as a forge's button does, and slips the files
// into that merge commit.
func (g *Git) Update(branch string, files map[string]string) string {
	g.tb.Helper()
	g.checkout(branch)
	g.local("fetch", "-q", g.pushURL, "refs/heads/"+Base)
	g.local("merge", "-q", "--no-ff", "--no-commit", "FETCH_HEAD")
	return g.push(branch, files)
}

// Amend slips a file into a branch's last commit, and force-pushes it.
func (g *Git) Amend(branch, path, text string) {
	g.tb.Helper()
	g.checkout(branch)
	must(g.tb, os.WriteFile(filepath.Join(g.clone, path), []byte(text), 0o644))
	g.local("add", "-A")
	g.local("commit", "-q", "--amend", "--no-edit")
	g.local("push", "-q", "--force", g.pushURL, "HEAD:refs/heads/"+branch)
}

func (g *Git) checkout(branch string) {
	g.tb.Helper()
	g.local("fetch", "-q", g.pushURL, "refs/heads/"+branch)
	g.local("checkout", "-q", "--detach", "FETCH_HEAD")
}

func (g *Git) push(branch string, files map[string]string) string {
	g.tb.Helper()
	for path, text := range files {
		path = filepath.Join(g.clone, path)
		if text == "" {
			must(g.tb, os.Remove(path))
			continue
		}
		must(g.tb, os.MkdirAll(filepath.Dir(path), 0o755))
		must(g.tb, os.WriteFile(path, []byte(text), 0o644))
	}
	g.local("add", "-A")
	g.local("commit", "-q", "--allow-empty", "-m", "Change files by hand")
	g.local("push", "-q", g.pushURL, "HEAD:refs/heads/"+branch)
	return g.Tip(branch)
}

func (g *Git) local(args ...string) {
	g.tb.Helper()
	_, err := git(g.clone, args...)
	must(g.tb, err)
}

func newGit(tb testing.TB, bare, pushURL string) *Git {
	tb.Helper()
	g := &Git{tb: tb, bare: bare, pushURL: pushURL, clone: tb.TempDir()}
	g.local("init", "-q")
	return g
}
