package e2e_test

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

// exampleRepository is the URL that the docs show, and that the tests replace.
const exampleRepository = "https://github.com/example/platform.git"

// writeExample writes a configuration with the site's repository in its provider block.
func (s *site) writeExample(name, text string) {
	s.t.Helper()
	if !strings.Contains(text, `repository = "`+exampleRepository+`"`) {
		s.t.Fatalf("the example does not name %s:\n%s", exampleRepository, text)
	}
	s.Write(name, strings.Replace(text, exampleRepository, s.url, 1))
}

// declareReference declares the overview's provider block and one page's example.
func (s *site) declareReference(file string) {
	s.t.Helper()
	s.writeExample("provider.tf", projectFile(s.t, "examples/provider/provider.tf"))
	text := projectFile(s.t, file)
	if server := regexp.MustCompile(`server += "https://argocd.example.com"`); server.MatchString(text) {
		fake, address := startArgoCD(s.t, s.Workspace)
		s.keepUp(fake, "shop")
		text = server.ReplaceAllLiteralString(text, address)
	}
	s.Write("main.tf", text)
}

func TestResourcePagesCommitWhatTheyShow(t *testing.T) {
	t.Parallel()
	for _, dir := range exampleDirs(t, "examples/resources/*/resource.tf") {
		t.Run(path.Base(dir), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, cli.Default(t))
			s.declareReference(dir + "/resource.tf")
			if s.commitKeptFiles(dir); path.Base(dir) == "gitops_values" {
				s.Write("provider_override.tf", `provider "gitops" { editable_paths = ["apps/*/values.yaml"] }`)
			}
			wantUnsaid(t, s.Apply(), "Warning")
			s.wantCommittedAsShown(dir)
			s.PlanIsClean()
		})
	}
}

func TestMergePageMergesItsPullRequest(t *testing.T) {
	t.Parallel()
	const dir, file = "examples/resources/gitops_merge/", "generated/shop/service-database.yaml"
	p := newProposer(t, cli.Default(t), forges.New(t, forge.GitHub), siteOwner)
	p.declare(projectFile(t, dir+"resource.tf"))
	p.Apply()
	p.pullsAre(forge.Merged)
	if got := p.repo.File(forges.Base, file); projectFile(t, dir+"committed.txt") != "# ==> "+file+" <==\n"+got {
		t.Errorf("the base branch does not hold what the page shows, but:\n%s", got)
	}
}

func TestFunctionPagesReturnWhatTheyShow(t *testing.T) {
	t.Parallel()
	for _, dir := range exampleDirs(t, "examples/functions/*/function.tf") {
		s := newSite(t, cli.Default(t))
		s.declareReference(dir + "/function.tf")
		s.Apply()
		if got, want := s.Output("text"), projectFile(t, dir+"/result.txt"); got != want {
			t.Errorf("%s returned\n%s\nbut shows\n%s", dir, got, want)
		}
	}
}

func TestDataSourcePageReadsAFile(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.Default(t))
	s.declareReference("examples/data-sources/gitops_file/data-source.tf")
	s.PlanFails("config/teams.yaml is missing")
	s.edit("config/teams.yaml", "teams: [search, shop]\n")
	s.applyMaking(0)
	if got := s.Output("teams"); got != `["search","shop"]` {
		t.Errorf("teams is %s", got)
	}
}
