package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hashicorp/go-version"
)

// program is a command and the conda-forge package that holds it.
type program struct {
	pkg, version string
	// oldest is set for the two CLIs: an older one on PATH is passed over.
	oldest string
}

var openSSH = program{pkg: "openssh", version: "10.5p1"}

var programs = map[string]program{
	"actionlint":     {pkg: "actionlint", version: "1.7.12"},
	"argocd":         {pkg: "argocd-cli", version: "3.4.3"},
	"conftest":       {pkg: "conftest", version: "0.68.0"},
	"etcd":           {pkg: "etcd", version: "3.4.16"},
	"flux":           {pkg: "flux", version: "2.8.8"},
	"gitea":          {pkg: "gitea", version: "1.25.5"},
	"golangci-lint":  {pkg: "golangci-lint", version: "2.12.2"},
	"goreleaser":     {pkg: "goreleaser", version: "2.11.2"},
	"gpg":            {pkg: "gnupg", version: "2.5.18"},
	"helm":           {pkg: "kubernetes-helm", version: "4.2.0"},
	"jq":             {pkg: "jq", version: "1.8.2"},
	"kube-apiserver": {pkg: "kubernetes-server", version: "1.34.3"},
	"kubectl":        {pkg: "kubernetes-client", version: "1.34.3"},
	"kustomize":      {pkg: "kustomize", version: "5.8.1"},
	"npm":            {pkg: "nodejs", version: "22.22.3"},
	"python3":        {pkg: "python", version: "3.13.16"},
	"ssh-keygen":     openSSH,
	"sshd":           openSSH,
	// The docs and the acceptance tests need resource identities, new in 1.12.
	"terraform": {pkg: "terraform", version: "1.15.5", oldest: "1.12.0"},
	"tofu":      {pkg: "opentofu", version: "1.11.5", oldest: oldestCLI},
}

// oldestCLI is the first version in which both CLIs move state between types.
const oldestCLI = "1.10.0"

// provide puts a program on this process's PATH.
func (in installer) provide(name string) error {
	if name == "cli" {
		return in.provideCLI()
	}
	p, known := programs[name]
	if !known {
		return fmt.Errorf("no package is pinned for %q", name)
	}
	if usable(name, p.oldest) {
		return nil
	}
	return in.add(name)
}

// provideCLI also replaces a CLI that is too old, since the tests run on every
// one that they find.
func (in installer) provideCLI() error {
	if !onPath("terraform") && !onPath("tofu") {
		return in.add("terraform")
	}
	for _, name := range []string{"terraform", "tofu"} {
		if onPath(name) && !usable(name, oldestCLI) {
			if err := in.add(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// add puts a package last on PATH, as some bring their own git or perl. The
// CLIs bring nothing, and go first to hide an unusable copy.
func (in installer) add(name string) error {
	p := programs[name]
	bin, err := in.install(p)
	if err != nil {
		return fmt.Errorf("cannot install %s %s: %w\nput %s on PATH, or install micromamba, and try again", name, p.version, err, name)
	}
	if p.oldest != "" {
		return os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
	return os.Setenv("PATH", os.Getenv("PATH")+string(filepath.ListSeparator)+bin)
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// usable asks a CLI for its version without PATH or HOME, as the tests will run
// it. A version manager's shim does not work that way.
func usable(name, oldest string) bool {
	if oldest == "" {
		return onPath(name)
	}
	cmd := exec.Command(name, "version", "-json")
	cmd.Env = []string{"CHECKPOINT_DISABLE=1", "PATH=" + os.DevNull, "HOME=" + os.DevNull}
	out, err := cmd.Output()
	var reply struct {
		Version *version.Version `json:"terraform_version"`
	}
	if err != nil || json.Unmarshal(out, &reply) != nil || reply.Version == nil {
		return false
	}
	return reply.Version.GreaterThanOrEqual(version.Must(version.NewVersion(oldest)))
}
