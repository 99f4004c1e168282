package e2e_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
)

// docScenario runs every code block of some pages, which are named from docs/ without
// their extension. Pages share a scenario where one apply can serve them all.
type docScenario struct {
	pages []string
	run   func(*reader)
}

var docScenarios = map[string]docScenario{
	"readme":        {[]string{"../README"}, followReadme},
	"install":       {guides("install"), followInstall},
	"platforms":     {guides("platforms"), followPlatforms},
	"writing":       {guides("boundary", "rendering", "template-rules", "formats", "directories", "secrets", "secret-rules", "false-alarms", "indexes"), followWriting},
	"keys":          {guides("keys", "key-rules"), followKeys},
	"drift":         {guides("drift"), followDrift},
	"lifecycle":     {guides("lifecycle", "moving"), followLifecycle},
	"performance":   {guides("performance"), followPerformance},
	"import":        {guides("import"), followImport},
	"inventory":     {guides("inventory"), followInventory},
	"migration":     {guides("migration"), followMigration},
	"teardown":      {guides("teardown"), followTeardown},
	"git-hosts":     {guides("git-hosts"), followGitHosts},
	"commits":       {guides("commits"), followCommits},
	"retries":       {guides("retries"), followRetries},
	"signing":       {guides("signing", "tokens"), followSigning},
	"pull-requests": {guides("pull-requests", "forges"), followPullRequests},
	"merging":       {guides("merging", "forge-notes"), followMerging},
	"sync":          {[]string{"resources/sync"}, followFlux},
	"imports":       {importingPages, followImports},
	"examples":      {[]string{readme(""), readme("existing-chart")}, followExamples},
}

// acceptanceScenarios need a program other than git and a CLI.
var acceptanceScenarios = map[string]docScenario{
	"ssh":    {guides("ssh"), followSSH},
	"policy": {[]string{readme("policy")}, followPolicy},
}

// methodPages give the commands by which their figures were measured, and no other example.
var methodPages = guides("secret-figures")

func guides(names ...string) (pages []string) {
	for _, name := range names {
		pages = append(pages, "guides/"+name)
	}
	return pages
}

func TestDocs(t *testing.T) {
	t.Parallel()
	for name, scenario := range docScenarios {
		t.Run(name, scenario.test)
	}
}

func TestAccDocs(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	for name, scenario := range acceptanceScenarios {
		t.Run(name, scenario.test)
	}
}

func (scenario docScenario) test(t *testing.T) {
	t.Parallel()
	scenario.run(newSite(t, cli.Default(t)).reading(scenario.pages...))
}

func TestDocsHaveNoPageWithoutAScenario(t *testing.T) {
	t.Parallel()
	covered := slices.Clone(readmesOfOtherTests)
	for _, scenario := range slices.AppendSeq(slices.Collect(maps.Values(docScenarios)), maps.Values(acceptanceScenarios)) {
		covered = append(covered, scenario.pages...)
	}
	for _, page := range docPages(t) {
		for _, block := range blocksToRun(t, page) {
			if isMethod := slices.Contains(methodPages, page) && block.language == "shell"; !isMethod && !slices.Contains(covered, page) {
				t.Errorf("no test runs this block of %s; add the page to docScenarios:\n%s", page, block.text)
			}
		}
	}
}

func TestDocsLinkToWhatExists(t *testing.T) {
	t.Parallel()
	link, heading := regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)|<a id="(.*)">`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range docPages(t) {
		file := pageFile(page)
		for _, found := range link.FindAllStringSubmatch(projectFile(t, file), -1) {
			target, anchor := file, found[2]
			if found[1] != "" {
				target = path.Join(path.Dir(file), found[1])
			}
			if _, err := os.Stat(path.Join(cli.Root(t), target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", file, target)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(projectFile(t, target), -1), func(h []string) bool {
				return anchor == strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(h[1]+h[2], "")), " ", "-")
			}) {
				t.Errorf("%s links to #%s, which %s lacks", file, anchor, target)
			}
		}
	}
}

func pageFile(page string) string { return path.Join("docs", page+".md") }

func docPages(t *testing.T) []string {
	t.Helper()
	pages := []string{"../README", readme("")}
	for _, dir := range exampleDirs(t, "examples/*/README.md") {
		pages = append(pages, readme(path.Base(dir)))
	}
	err := fs.WalkDir(os.DirFS(path.Join(cli.Root(t), "docs")), ".", func(name string, _ fs.DirEntry, err error) error {
		if page, ok := strings.CutSuffix(name, ".md"); ok {
			pages = append(pages, page)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

type codeBlock struct{ language, text string }

var fencedBlock = regexp.MustCompile("(?ms)(^<!-- signature .*?\n)?^ *```(\\w*)\n(.*?)^ *```$")

// blocksToRun leaves out a function's signature, and the files under examples/ that a
// reference page includes: examples_reference_test.go and inventory_test.go run those.
func blocksToRun(t *testing.T, page string) (blocks []codeBlock) {
	t.Helper()
	dir := map[string]string{"index": "provider"}[page]
	if kind, name, _ := strings.Cut(page, "/"); kind == "functions" {
		dir = page
	} else if name != "" {
		dir = kind + "/gitops_" + name
	}
	included := map[string]bool{}
	if dir = path.Join("examples", dir); dir != "examples" {
		// A guide has no such directory, and so includes nothing.
		_ = fs.WalkDir(os.DirFS(cli.Root(t)), dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				included[projectFile(t, name)] = true
			}
			return err
		})
	}
	for _, found := range fencedBlock.FindAllStringSubmatch(projectFile(t, pageFile(page)), -1) {
		if found[1] == "" && !included[found[3]] {
			blocks = append(blocks, codeBlock{found[2], found[3]})
		}
	}
	return blocks
}
