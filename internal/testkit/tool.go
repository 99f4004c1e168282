// Package testkit holds what the tests and benchmarks share. Each server or
// driver has its own sub-package, so that a test links only what it uses.
package testkit

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// AcceptanceVariable switches on the tests that need more than git and one CLI.
const AcceptanceVariable = "GITOPS_TESTACC"

// accepted holds the names of the tests that have called Acceptance.
var accepted sync.Map

// Acceptance skips the test unless it runs under `make testacc`.
func Acceptance(tb testing.TB) {
	tb.Helper()
	if os.Getenv(AcceptanceVariable) == "" {
		tb.Skip("needs more servers: run `make testacc`")
	}
	accepted.Store(tb.Name(), true)
}

// Soaking tells whether this is `make soak`.
func Soaking() bool { return os.Getenv("GITOPS_TEST_SOAK") != "" }

// Sample is for cases that have all run once, and are to be repeated in a costlier
// setting. It returns the named ones, or all under `make soak`.
func Sample[T any](tb testing.TB, cases map[string]T, names ...string) map[string]T {
	tb.Helper()
	sample := map[string]T{}
	for _, name := range names {
		var ok bool
		if sample[name], ok = cases[name]; !ok {
			tb.Fatalf("there is no case %s", name)
		}
	}
	if Soaking() {
		return cases
	}
	return sample
}

// Size is how many of something a test takes: few, or under `make soak` many.
func Size(few, many int) int {
	if Soaking() {
		return many
	}
	return few
}

// Soak skips the test unless it runs under `make soak`.
func Soak(tb testing.TB) {
	tb.Helper()
	if !Soaking() {
		tb.Skip("takes long: run `make soak`")
	}
}

// Tool returns the path of a program on PATH, and fails the test without it. It
// also fails a test that `make test` would run without that program.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	if os.Getenv(AcceptanceVariable) != "" && name != "git" && !isAccepted(tb.Name()) {
		tb.Fatalf("`make test` has no %s: call testkit.Acceptance first", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Fatalf("%s is not on PATH: the make targets install it", name)
	}
	return path
}

// isAccepted reports whether the test, or one above it, has called Acceptance.
func isAccepted(test string) bool {
	if _, ok := accepted.Load(test); ok {
		return true
	}
	parent := strings.LastIndex(test, "/")
	return parent >= 0 && isAccepted(test[:parent])
}
