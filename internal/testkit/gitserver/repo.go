// Package gitserver gives tests real Git to talk to: bare repositories driven
// by the git program, served over HTTP or SSH on loopback, and a proxy that
// injects faults.
package gitserver

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
)

// Repo is a bare repository whose HEAD names main. Its methods fail the test
// when git does, and are safe beside concurrent pushes.
type Repo struct {
	// Dir is the repository's absolute path.
	Dir string

	tb  testing.TB
	git string
}

// NewRepo creates an empty repository that lasts as long as the test.
// The arguments go to `git init`.
func NewRepo(tb testing.TB, initArgs ...string) *Repo {
	tb.Helper()
	r := &Repo{Dir: filepath.Join(tb.TempDir(), "repo.git"), tb: tb, git: testkit.Tool(tb, "git")}
	r.check(os.Mkdir(r.Dir, 0o755))
	r.Git(append([]string{"init", "--quiet", "--bare", "--template=", "--initial-branch=main"}, initArgs...)...)

	// Background maintenance would outlive the test and race with its clean-up.
	config, err := os.OpenFile(filepath.Join(r.Dir, "config"), os.O_APPEND|os.O_WRONLY, 0)
	r.check(err)
	_, err = config.WriteString("[gc]\n\tauto = 0\n[receive]\n\tautogc = false\n[maintenance]\n\tauto = false\n")
	r.check(err)
	r.check(config.Close())
	return r
}

// environment keeps git away from the user's and the system's configuration.
func environment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C",
		// Without this, glibc shrinks and regrows the heap for each object that
		// fast-import compresses, which makes seeding several times slower.
		"MALLOC_TRIM_THRESHOLD_=16777216",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=A Person", "GIT_AUTHOR_EMAIL=person@example.com",
		"GIT_COMMITTER_NAME=A Person", "GIT_COMMITTER_EMAIL=person@example.com",
	}
}

func (r *Repo) check(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

// Command prepares git to run in the repository.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.git, args...)
	cmd.Dir = r.Dir
	cmd.Env = append(environment(), "GIT_DIR="+r.Dir)
	return cmd
}

// Try runs git with the given input and returns its exact output. It never
// fails the test, so any goroutine may call it.
func (r *Repo) Try(stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

// Git runs git and returns its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.tb.Helper()
	return r.GitInput("", args...)
}

// GitInput is Git with standard input.
func (r *Repo) GitInput(stdin string, args ...string) string {
	r.tb.Helper()
	out, err := r.Try(stdin, args...)
	r.check(err)
	return strings.TrimSuffix(out, "\n")
}

// Tip returns the commit that a branch names, or "" if there is no such branch.
func (r *Repo) Tip(branch string) string { return TipIn(r.Dir, branch) }

// TipIn is Tip for any bare repository. The tests ask thousands of times, so it spares git where it can.
func TipIn(dir, branch string) string {
	id, err := os.ReadFile(filepath.Join(dir, "refs", "heads", branch))
	if _, statErr := os.Stat(filepath.Join(dir, "packed-refs")); err != nil && statErr == nil {
		cmd := exec.Command("git", "--git-dir="+dir, "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
		cmd.Env = environment()
		id, _ = cmd.Output()
	}
	return strings.TrimSpace(string(id))
}

// CommitCount returns the length of a branch's history, 0 if it is absent.
func (r *Repo) CommitCount(branch string) int {
	r.tb.Helper()
	tip := r.Tip(branch)
	if tip == "" {
		return 0
	}
	count, err := strconv.Atoi(r.Git("rev-list", "--count", tip))
	r.check(err)
	return count
}

// File returns a file's content on a branch or at any other revision.
func (r *Repo) File(branch, path string) (string, bool) {
	content, err := r.Try("", "cat-file", "blob", branch+":"+path)
	return content, err == nil
}

// Files returns every file on a branch or at any other revision, by path. It
// is empty if there is no such revision.
func (r *Repo) Files(branch string) map[string]string {
	r.tb.Helper()
	files := map[string]string{}
	listing, err := r.Try("", "ls-tree", "-r", "-z", branch)
	if err != nil && strings.Contains(err.Error(), "Not a valid object name") {
		return files
	}
	r.check(err)
	var paths []string
	var ids strings.Builder
	for line := range strings.SplitSeq(listing, "\x00") {
		info, path, _ := strings.Cut(line, "\t")
		if _, id, ok := strings.Cut(info, " blob "); ok {
			paths = append(paths, path)
			ids.WriteString(id + "\n")
		}
	}
	rest, err := r.Try(ids.String(), "cat-file", "--batch=%(objectsize)")
	r.check(err)
	for _, path := range paths {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		r.check(err)
		files[path], rest = body[:size], body[size+1:]
	}
	return files
}

// Hook installs a shell script as a hook, such as "pre-receive". An empty
// script removes the hook.
func (r *Repo) Hook(name, script string) {
	r.tb.Helper()
	path := filepath.Join(r.Dir, "hooks", name)
	if script == "" {
		r.check(os.RemoveAll(path))
		return
	}
	if !strings.HasPrefix(script, "#!") {
		script = "#!/bin/sh\n" + script + "\n"
	}
	r.check(os.MkdirAll(filepath.Dir(path), 0o755))
	r.check(os.WriteFile(path, []byte(script), 0o755))
}

// Fsck fails the test unless `git fsck --strict` passes.
func (r *Repo) Fsck() {
	r.tb.Helper()
	r.Git("fsck", "--strict", "--no-dangling", "--no-progress")
}
