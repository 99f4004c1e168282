package e2e_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/gitserver"
)

func followGitHosts(r *reader) {
	token, certificate := rand.Text(), gitserver.NewCertificate(r.t)
	// The server allows partial fetch only once the guide's commands have.
	r.url = gitserver.ServeHTTP(r.t, r.repo, gitserver.Options{Token: token, NoFilter: true}).URL
	withToken := r.terraform()
	mutual := gitserver.ServeHTTP(r.t, r.repo, gitserver.Options{ClientCertificate: certificate})
	r.url = mutual.URL
	withCertificate := r.terraform()
	r.shell("cd '" + r.repo.Dir + "'\n" + r.next("shell"))
	if got := r.repo.Git("config", "--get-regexp", "^uploadpack"); got != "uploadpack.allowfilter true\nuploadpack.allowanysha1inwant true" {
		r.t.Errorf("the repository's settings are %q", got)
	}

	r.passEphemeral("git_token", token)
	r.Config(withToken + docResource)
	wantSaid(r.t, r.shell(r.next("shell")), "Git ref listing", "Git fetch", "Git push")
	r.wantPaths(docValues)

	r.Write("corporate-root.pem", mutual.CABundle)
	r.Write("runner.pem", certificate.PEM)
	r.passEphemeral("runner_key", certificate.Key)
	r.Config(withCertificate + docResource + fileBlock("other", "other.yaml", "a: 1\n"))
	r.applyMaking(1)
}

func followSSH(r *reader) {
	server := gitserver.ServeSSH(r.t, r.repo, gitserver.Options{})
	r.url = server.URL
	r.Write("known_hosts", server.KnownHosts)
	r.passEphemeral("deploy_key", server.Key.Private)
	r.Config(r.terraform() + docResource)
	r.applyMaking(1)
}

func followCommits(r *reader) {
	r.Setenv("TFC_RUN_ID", "run-CZcmD7eagjhyX0vN")
	r.Setenv("TFC_WORKSPACE_SLUG", "acme/prod")
	r.Config(r.terraform())
	r.applyMaking(1)
	if got := r.repo.Git("log", "-1", "--format=%B", "main"); strings.TrimSpace(got) != strings.TrimSpace(r.next("text")) {
		r.t.Errorf("the guide does not show this message:\n%s", got)
	}
}

func followRetries(r *reader) {
	proxy := gitserver.NewProxy(r.t, gitserver.ServeHTTP(r.t, r.repo, gitserver.Options{}))
	proxy.Inject(gitserver.Before(func() { r.edit("rival.txt", "first\n") }), 1, gitserver.IsPush)
	r.url = proxy.URL
	r.Config(r.terraform() + docResource)
	r.applyMaking(2)
	r.wantPaths("rival.txt", docValues)
}

func followSigning(r *reader) {
	r.passEphemeral("signing_key", gitserver.NewSSHKey(r.t, "").Private)
	r.Config(r.terraform() + docResource)
	r.applyMaking(1)
	if commit := r.repo.Git("cat-file", "commit", "main"); !strings.Contains(commit, "gpgsig -----BEGIN SSH SIGNATURE") {
		r.t.Errorf("the commit is not signed:\n%s", commit)
	}

	r.forgetState()
	p := r.onForge(forge.GitHub)
	p.repo.Fake.Unprotect()
	app := p.repo.Fake.InstallApp(time.Hour)
	r.Setenv("GITOPS_TOKEN", "")
	r.passEphemeral("app_private_key", app.PrivateKey)
	for i, guide := range []string{"signing", "tokens"} {
		provider := r.swap(r.swap(r.guide(guide).terraform(), "123456", app.ID), "7890123", fmt.Sprint(app.InstallationID))
		r.Config(provider + proposedFile("a", fmt.Sprint(i)))
		r.Apply()
	}
	p.committersAre(forges.Base, "Alice GitHub Terraform GitOps")
}

// onForge moves the site to a protected repository on a fake.
func (r *reader) onForge(kind forge.Kind) *proposer {
	repo := forges.New(r.t, kind)
	r.url = repo.URL
	r.Setenv("GITOPS_TOKEN", repo.Token)
	return &proposer{Workspace: r.Workspace, t: r.t, repo: repo, owner: siteOwner}
}

// onGitHub names the forge, which a loopback address does not tell.
func (r *reader) onGitHub(config string) string {
	return r.swap(config, "pull_request = {", `pull_request = { forge = "github",`)
}

func followPullRequests(r *reader) {
	p := r.onForge(forge.GitHub)
	r.Config(r.onGitHub(r.terraform()))
	r.Apply()
	r.mentions(p.branch())
	p.holds(p.branch(), "flux-system/configmap-cluster-info.yaml", "eu-west-1")
	if pull := p.pullsAre(forge.Open); !slices.Equal(pull.Labels, []string{forges.Label}) || len(pull.Reviewers) != 2 {
		r.t.Errorf("the pull request is %+v", pull)
	}

	for _, kind := range []forge.Kind{forge.AzureDevOps, forge.GitLab} {
		r.forgetState()
		p = r.guide("forges").onForge(kind)
		r.Setenv("GITOPS_TOKEN", "")
		r.passEphemeral("git_token", p.repo.Token)
		r.Config(r.terraform() + docResource)
		r.Apply()
		p.pullsAre(forge.Open)
	}
}

func followMerging(r *reader) {
	const file = "flux-system/configmap-cluster-info.yaml"
	p := r.onForge(forge.GitHub)
	example := r.onGitHub(r.terraform())
	r.Config(example)
	r.Apply()
	p.pullsAre(forge.Merged)
	p.holds(forges.Base, file, "eu-west-1")

	rest, _, _ := strings.Cut(example, `resource "gitops_merge"`)
	r.Config(r.swap(rest, "eu-west-1", "eu-west-2") + r.guide("forge-notes").terraform())
	p.repo.Protect(forges.Rules{Only: forge.Rebase})
	r.Apply()
	p.holds(forges.Base, file, "eu-west-2")
}
