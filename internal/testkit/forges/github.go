package forges

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
)

// gitHub serves the API as GitHub Enterprise Server lays it out.
func (f *Fake) gitHub() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]route{
		"GET ":                                     f.gitHubSettings,
		"GET /rules/branches/{branch}":             f.gitHubRules,
		"GET /commits/{sha}/status":                f.gitHubStatus,
		"GET /commits/{sha}/check-runs":            f.gitHubCheckRuns,
		"GET /pulls":                               f.gitHubList,
		"POST /pulls":                              withBody(f.gitHubCreate),
		"GET /pulls/{number}":                      onPull(f, f.gitHubGet),
		"PATCH /pulls/{number}":                    onPull(f, f.gitHubEdit),
		"PUT /pulls/{number}/merge":                onPull(f, f.gitHubMerge),
		"POST /pulls/{number}/requested_reviewers": onPull(f, f.gitHubReviewers),
		"POST /issues/{number}/labels":             onPull(f, f.gitHubLabels),
		"GET /actions/runs":                        f.gitHubWorkflowRuns,
		"POST /git/blobs":                          withBody(f.gitHubBlob),
		"POST /git/trees":                          withBody(f.gitHubTree),
		"POST /git/commits":                        withBody(f.gitHubCommit),
	} {
		mux.Handle(strings.Replace(pattern, " ", " /api/v3/repos/"+owner+"/"+fakeName, 1), f.authorized(handler))
	}
	mux.Handle("POST /api/graphql", f.authorized(withBody(f.gitHubGraphQL)))
	mux.Handle("POST /api/v3/app/installations/{id}/access_tokens", route(f.gitHubAppToken))
	return gitHubDescription.hold(f.tb, mux, checkGitHub)
}

func (f *Fake) gitHubSettings(http.ResponseWriter, *http.Request) (int, any) {
	return http.StatusOK, with(gitHubRepository(1), object{
		"allow_merge_commit": f.allows(forge.MergeCommit), "allow_squash_merge": f.allows(forge.Squash), "allow_rebase_merge": true,
	})
}

// gitHubRules forbids a rebase, where the settings forbid the other methods, so that both are read.
func (f *Fake) gitHubRules(http.ResponseWriter, *http.Request) (int, any) {
	if f.allows(forge.Rebase) {
		return http.StatusOK, []object{}
	}
	return http.StatusOK, []object{{"type": "pull_request", "parameters": object{
		"allowed_merge_methods": []forge.Method{forge.MergeCommit, forge.Squash}, "required_approving_review_count": 0,
		"dismiss_stale_reviews_on_push": false, "require_code_owner_review": false,
		"require_last_push_approval": false, "required_review_thread_resolution": false,
	}}}
}

// gitHubStatus has no statuses, which GitHub sums up as pending.
func (f *Fake) gitHubStatus(_ http.ResponseWriter, r *http.Request) (int, any) {
	return http.StatusOK, with(links("commit_url url"), object{
		"state": "pending", "sha": r.PathValue("sha"), "total_count": 0, "statuses": []object{}, "repository": gitHubRepository(1),
	})
}

// gitHubCheckRuns puts a cancelled run beside the real one, as a restarted workflow leaves.
func (f *Fake) gitHubCheckRuns(_ http.ResponseWriter, r *http.Request) (int, any) {
	sha, runs := r.PathValue("sha"), []object{}
	if c, ok := f.checks[sha]; ok {
		runs = append(runs, gitHubCheckRun(2, sha, c), gitHubCheckRun(1, sha, "cancelled"))
	}
	return http.StatusOK, object{"total_count": len(runs), "check_runs": runs}
}

// gitHubWorkflowRuns has none, as when the checks are another App's.
func (f *Fake) gitHubWorkflowRuns(http.ResponseWriter, *http.Request) (int, any) {
	return http.StatusOK, object{"total_count": 0, "workflow_runs": []object{}}
}

func (f *Fake) gitHubList(w http.ResponseWriter, r *http.Request) (int, any) {
	q := r.URL.Query()
	return f.page(w, r, func(p *pull) bool {
		return (p.State == forge.Open) == (q.Get("state") == "open") && q.Get("head") == owner+":"+p.Head
	}, gitHubPull)
}

func (f *Fake) gitHubCreate(_ *http.Request, in struct {
	Head, Base, Title, Body string
	Draft                   bool
},
) (int, any) {
	p, err := f.open(in.Head, in.Base, in.Title, in.Body)
	if err != nil {
		detail := object{"resource": "PullRequest", "field": "head", "code": "invalid"}
		if errors.Is(err, errExists) {
			detail = object{"resource": "PullRequest", "code": "custom", "message": fmt.Sprintf("A pull request already exists for %s:%s.", owner, in.Head)}
		}
		return http.StatusUnprocessableEntity, with(links("documentation_url"), object{"message": "Validation Failed", "errors": []object{detail}})
	}
	p.Draft = in.Draft
	return http.StatusCreated, gitHubPullInFull(p, "unknown")
}

func (f *Fake) gitHubGet(p *pull, _ none) (int, any) {
	return http.StatusOK, gitHubPullInFull(p, f.mergeableState(p))
}

func (f *Fake) mergeableState(p *pull) string {
	switch check := f.checks[p.sha]; {
	case p.State != forge.Open:
		return "unknown"
	case f.conflicts(p):
		return "dirty"
	case f.rules.UpToDate && f.behind(p):
		return "behind"
	case f.rules.Check && check != Success, f.rules.Approval && !p.approved:
		return "blocked"
	case check == Pending, check == Failure:
		return "unstable"
	}
	return "clean"
}

func (f *Fake) gitHubEdit(p *pull, in struct{ Title, Body, State *string }) (int, any) {
	if in.State != nil && (p.State == forge.Merged || *in.State != "closed") {
		return message(http.StatusUnprocessableEntity, "Validation Failed")
	}
	if in.State != nil {
		p.State = forge.Closed
	}
	if in.Title != nil && in.Body != nil {
		p.Title, p.Body = *in.Title, *in.Body
	}
	return http.StatusOK, gitHubPullInFull(p, "unknown")
}

// gitHubMerge lets the administrator's token past checks, reviews and the queue, as GitHub does.
func (f *Fake) gitHubMerge(p *pull, in struct {
	SHA    string
	Method forge.Method `json:"merge_method"`
},
) (int, any) {
	switch {
	case in.SHA != p.sha:
		return message(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case p.State != forge.Open || p.Draft || !f.allows(in.Method) || f.merge(p, in.Method) != nil:
		return message(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	return http.StatusOK, object{"sha": f.git.Tip(p.Base), "merged": true, "message": "Pull Request successfully merged"}
}

func (f *Fake) gitHubReviewers(p *pull, in struct {
	Reviewers []string
	Teams     []string `json:"team_reviewers"`
},
) (int, any) {
	for _, team := range in.Teams {
		in.Reviewers = append(in.Reviewers, owner+"/"+team)
	}
	if slices.ContainsFunc(in.Reviewers, func(name string) bool { return name != Reviewer && name != Team }) {
		return message(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
	}
	p.Reviewers = union(p.Reviewers, in.Reviewers)
	return http.StatusCreated, gitHubPull(p)
}

func (f *Fake) gitHubLabels(p *pull, names []string) (int, any) {
	p.Labels = union(p.Labels, names)
	return http.StatusOK, gitHubLabels(p)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

type graphQLRequest struct {
	Query     string
	Variables object
}

// gitHubGraphQL knows the merge queue's three operations by their names.
func (f *Fake) gitHubGraphQL(_ *http.Request, in graphQLRequest) (int, any) {
	i := slices.IndexFunc(f.pulls, func(p *pull) bool {
		return in.Variables["id"] == gitHubNodeID(p) || in.Variables["number"] == float64(p.Number)
	})
	if i < 0 {
		return http.StatusOK, object{"errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a PullRequest."}}}
	}
	switch p := f.pulls[i]; {
	case strings.Contains(in.Query, "enqueuePullRequest"):
		if !f.rules.Queue || in.Variables["sha"] != p.sha || f.mergeableState(p) != "clean" {
			return http.StatusOK, object{"errors": []object{{"type": "UNPROCESSABLE", "message": "Pull request is not ready for the merge queue."}}}
		}
		p.queued = true
		return http.StatusOK, object{"data": object{"enqueuePullRequest": object{"clientMutationId": nil}}}
	case strings.Contains(in.Query, "dequeuePullRequest"):
		p.queued = false
		return http.StatusOK, object{"data": object{"dequeuePullRequest": object{"clientMutationId": nil}}}
	default:
		status := object{"id": gitHubNodeID(p), "merged": p.State == forge.Merged, "reviewDecision": nil, "isMergeQueueEnabled": f.rules.Queue, "isInMergeQueue": p.queued}
		if f.rules.Approval && !p.approved {
			status["reviewDecision"] = "REVIEW_REQUIRED"
		}
		return http.StatusOK, object{"data": object{"repository": object{"pullRequest": status}}}
	}
}
