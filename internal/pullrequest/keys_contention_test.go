package pullrequest_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/direct"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/pullrequest"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/changes"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

func TestStatesAndABotShareAFile(t *testing.T) {
	t.Parallel()
	shareAFile(t, forges.New(t, forge.GitHub), testkit.Size(4, 20), false)
}

func TestStatesAndABotShareAFileThroughPullRequests(t *testing.T) {
	t.Parallel()
	shareAFile(t, forges.New(t, forge.GitHub), 3, true)
}

func TestSoakStatesAndABotShareAFileOnGitea(t *testing.T) {
	testkit.Soak(t)
	testkit.Acceptance(t)
	t.Run("directly", func(t *testing.T) { shareAFile(t, forges.New(t, forge.Gitea), 20, false) })
	t.Run("through pull requests", func(t *testing.T) { shareAFile(t, forges.New(t, forge.Gitea), 20, true) })
}

// shareAFile has each state add a key to one map at once, and then take it out, while a bot edits the file.
func shareAFile(t *testing.T, r *forges.Repo, states int, proposes bool) {
	name, wait := forges.Base, pullrequest.Wait{Method: forge.Squash, Timeout: 30 * time.Minute}
	if !proposes {
		name = "unprotected"
	}
	r.Commit(name, map[string]string{valuesFile: values})
	var bumps atomic.Int64
	together := func(work func(p process, owner string, i int) error) {
		var writers, bot sync.WaitGroup
		var done atomic.Bool
		bot.Go(func() {
			for before := bumps.Load(); !done.Load() || bumps.Load() == before; time.Sleep(time.Duration(bumps.Load()-before) * 100 * time.Millisecond) {
				bump := strings.NewReplacer(fmt.Sprintf("v%d ", bumps.Load()), fmt.Sprintf("v%d ", bumps.Load()+1))
				if r.TryEdit(name, valuesFile, bump.Replace) == nil {
					bumps.Add(1)
				}
			}
		})
		for i := range states {
			owner := fmt.Sprint("states/", i)
			p := openAs(t, r, name, owner, proposes)
			writers.Go(func() {
				if err := work(p, owner, i); err != nil {
					t.Errorf("%s: %v", owner, err)
				}
			})
		}
		writers.Wait()
		done.Store(true)
		bot.Wait()
	}
	bumped := func() string { return strings.Replace(values, "v0 ", fmt.Sprintf("v%d ", bumps.Load()), 1) }

	releases := make([]edit.Change, states)
	together(func(p process, owner string, i int) error {
		change := changes.Setting(t, owner, valuesFile, values, map[string]string{fmt.Sprint("roles.r", i): owner})
		result, err := p.Write(t.Context(), change)
		if releases[i] = changes.Releasing(t, change, result.Replaced); err == nil && proposes {
			_, err = p.AwaitMerge(t.Context(), pullrequest.Merge{Wait: wait})
		}
		return err
	})
	rest := r.File(name, valuesFile)
	for i := range states {
		line := fmt.Sprintf("  r%d: states/%[1]d # Terraform: states/%[1]d\n", i)
		if !strings.Contains(rest, line) {
			t.Errorf("the file lacks %q", line)
		}
		rest = strings.Replace(rest, line, "", 1)
	}
	if rest != bumped() || t.Failed() {
		t.Fatalf("after %d bumps the file is\n%s", bumps.Load(), r.File(name, valuesFile))
	}

	t.Logf("all %d keys and %d bumps are in the file", states, bumps.Load())
	together(func(p process, _ string, i int) error {
		_, err := p.Write(t.Context(), releases[i])
		if err == nil && proposes {
			err = p.AwaitRelease(t.Context(), []edit.KeyHolding{releases[i].Keys[0].KeyHolding}, wait)
		}
		return err
	})
	if got := r.File(name, valuesFile); got != bumped() {
		t.Errorf("after %d bumps and every release the file is\n%s", bumps.Load(), got)
	}
	t.Logf("%d states, %d bumps", states, bumps.Load())
}

// openAs is a new process of one state.
func openAs(t *testing.T, r *forges.Repo, name, owner string, proposes bool) process {
	t.Helper()
	b := changes.Main(t, r.URL, git.Options{Credentials: func(context.Context) (string, string, error) { return "bot", r.Token, nil }})
	b.Timeout = branch.NewTimeout(context.Background(), 30*time.Minute) // for a Gitea that shares its cores with all the states
	b.Name, b.Usual, b.Author.Owner = name, name, owner
	editor := &edit.Editor{Owner: owner}
	if !proposes {
		return process{Process: changes.NewProcess(b, editor, direct.New(b))}
	}
	target, err := pullrequest.New(t.Context(), b, r.Connect(), editor, pullrequest.Settings{Head: "terraform/" + owner, Guard: guard.New()})
	if err != nil {
		t.Fatal(err)
	}
	return process{changes.NewProcess(b, editor, target), target}
}
