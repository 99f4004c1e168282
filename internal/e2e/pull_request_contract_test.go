package e2e_test

import (
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/cli"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/forges"
)

// pullRequestContract is what holds on every forge. Each scenario chains several
// cases, since every run of the CLI is costly.
var pullRequestContract = map[string]func(*testing.T, *proposer){
	"WhileOpen":               pullRequestWhileOpen,
	"AfterAMerge":             pullRequestAfterAMerge,
	"KeepsAPersonsCommits":    pullRequestKeepsAPersonsCommits,
	"AfterACrash":             pullRequestAfterACrash,
	"OfManyResources":         pullRequestOfManyResources,
	"OfTwoStatesShareAnIndex": pullRequestsOfTwoStatesShareAnIndex,
	"OfStatesMergeAtOnce":     pullRequestsOfStatesMergeAtOnce,
	"MergedOnRequest":         pullRequestMergedOnRequest,
	"MergedByAPerson":         pullRequestMergedByAPerson,
	"Removals":                pullRequestRemovals,
	"OfTwoAliases":            pullRequestOfTwoAliases,
	"ClosedBeforeAFirstWait":  pullRequestClosedBeforeAFirstWait,
	"AbandonedRemovals":       pullRequestAbandonedRemovals,
	"RemovalsThatStateForgot": pullRequestRemovalsThatStateForgot,
	"AsAGitHubApp":            pullRequestAsAGitHubApp,
}

func TestPullRequests(t *testing.T) {
	runPullRequestContract(t, forge.GitHub, cli.Default(t), pullRequestContract)
}

// TestAccPullRequests runs on the other forges: a real Gitea, and the GitLab fake
// with the CLI that the default run lacks.
func TestAccPullRequests(t *testing.T) {
	testkit.Acceptance(t)
	t.Parallel()
	tofu := cli.CLI{Name: "tofu", Path: testkit.Tool(t, "tofu")}
	t.Run("gitea", func(t *testing.T) {
		runPullRequestContract(t, forge.Gitea, cli.Default(t), testkit.Sample(t, pullRequestContract, "MergedOnRequest"))
	})
	t.Run("gitlab", func(t *testing.T) {
		runPullRequestContract(t, forge.GitLab, tofu, testkit.Sample(t, pullRequestContract, "WhileOpen"))
	})
}

func runPullRequestContract(t *testing.T, kind forge.Kind, c cli.CLI, contract map[string]func(*testing.T, *proposer)) {
	t.Parallel()
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newProposer(t, c, forges.New(t, kind), "clusters/prod"))
		})
	}
}
