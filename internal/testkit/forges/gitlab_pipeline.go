package forges

import (
	"fmt"
	"net/http"
	"strings"
)

// Pipeline is one of a GitLab merge request's pipelines.
type Pipeline struct {
	// Ref ends the pipeline's ref: "head", "merge" for merged results, or "train".
	Ref string
	// Head is the commit that it tests.
	Head  string
	Check Check
}

// mergeOf starts the id of the commit on which a merged-results or train pipeline runs.
const mergeOf = "merge-of-"

var gitLabChecks = map[Check]string{Pending: "running", Success: "success", Failure: "failed"}

// AddPipeline gives a merge request a new head pipeline, which stays that after a push.
func (f *Fake) AddPipeline(number int64, pipeline Pipeline) {
	defer f.lock()()
	f.pulls[number-1].pipelines = append(f.pulls[number-1].pipelines, pipeline)
}

// pipelines lists the newest first. The oldest is that of [Fake.SetCheck].
func (f *Fake) pipelines(p *pull) []object {
	all := []object{}
	if c, ok := f.checks[p.sha]; ok {
		all = append(all, object{"id": 1, "sha": p.sha, "ref": p.Head, "source": "push", "status": gitLabChecks[c]})
	}
	for i, pipeline := range p.pipelines {
		if pipeline.Ref != "head" {
			pipeline.Head = mergeOf + pipeline.Head
		}
		all = append([]object{{
			"id": i + 2, "sha": pipeline.Head, "ref": fmt.Sprintf("refs/merge-requests/%d/%s", p.Number, pipeline.Ref),
			"source": "merge_request_event", "status": gitLabChecks[pipeline.Check],
		}}, all...)
	}
	return all
}

func (f *Fake) gitLabPipelines(p *pull, _ none) (int, any) { return http.StatusOK, f.pipelines(p) }

func (f *Fake) gitLabCommit(_ http.ResponseWriter, r *http.Request) (int, any) {
	id := r.PathValue("sha")
	return http.StatusOK, object{"id": id, "parent_ids": []string{f.git.Tip(Base), strings.TrimPrefix(id, mergeOf)}}
}
