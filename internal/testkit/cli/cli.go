// Package cli drives the built provider through the real Terraform and OpenTofu
// command lines:
//
//	cli.Each(t, func(t *testing.T, c cli.CLI) {
//		t.Parallel()
//		w := c.Workspace(t)
//		w.Config(`provider "gitops" { … }  resource "gitops_file" "a" { … }`)
//		w.Apply()
//		w.PlanIsClean()
//	})
//
// A package that uses it calls [Main] from its TestMain.
package cli

import (
	"os"
	"os/exec"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
)

// CLI is one installed command line.
type CLI struct {
	Name string // "terraform" or "tofu"
	Path string
}

// Registry is the host that this CLI assumes in a source address without one.
func (c CLI) Registry() string {
	if c.Name == "tofu" {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// Each runs a subtest for each CLI on PATH. Acceptance runs must have both.
func Each(t *testing.T, test func(t *testing.T, c CLI)) {
	t.Helper()
	for _, c := range Installed(t) {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

// Sample is Each under `make soak`, and otherwise takes only the default CLI.
func Sample(t *testing.T, test func(t *testing.T, c CLI)) {
	t.Helper()
	for _, c := range Installed(t) {
		if c == Default(t) || testkit.Soaking() {
			t.Run(c.Name, func(t *testing.T) { test(t, c) })
		}
	}
}

// Default returns Terraform, or OpenTofu where that is the only one.
func Default(tb testing.TB) CLI {
	tb.Helper()
	return Installed(tb)[0]
}

// Installed returns the CLIs on PATH, of which there is at least one.
func Installed(tb testing.TB) []CLI {
	tb.Helper()
	var found []CLI
	for _, name := range []string{"terraform", "tofu"} {
		if path, err := exec.LookPath(name); err == nil {
			found = append(found, CLI{Name: name, Path: path})
		} else if os.Getenv(testkit.AcceptanceVariable) != "" {
			tb.Fatalf("%s is not on PATH: `make testacc` installs it", name)
		}
	}
	if len(found) == 0 {
		tb.Fatal("neither terraform nor tofu is on PATH: `make test` installs one")
	}
	return found
}
