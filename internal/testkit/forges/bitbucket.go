package forges

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
)

var (
	// The description gives a merge no status for a refusal.
	bitbucketDescription = &description{
		variable: "GITOPS_BITBUCKET_OPENAPI", prefix: "/2.0", unlisted: []int{400, 404},
		// Only the description's text mentions these.
		tolerated: []string{"q", "fields", "page", "pagelen", "description"},
	}
	bitbucketStates     = map[forge.State]string{forge.Open: "OPEN", forge.Closed: "DECLINED", forge.Merged: "MERGED"}
	bitbucketChecks     = map[Check]string{Pending: "INPROGRESS", Success: "SUCCESSFUL", Failure: "FAILED"}
	bitbucketStrategies = []strategy{
		{"merge_commit", forge.MergeCommit, false}, {"squash", forge.Squash, false}, {"rebase_fast_forward", forge.Rebase, false},
		{"squash_fast_forward", forge.Squash, true}, {"fast_forward", forge.Rebase, true},
	}
)

// strategy is a way to merge on either Bitbucket. With Rules.UpToDate, only fast-forwards are allowed.
type strategy struct {
	id          string
	method      forge.Method
	fastForward bool
}

func (f *Fake) offers(s strategy) bool {
	return f.allows(s.method) && s.fastForward == f.rules.UpToDate
}

// bitbucket is Bitbucket Cloud on a plan whose merge checks do not bind.
func (f *Fake) bitbucket() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]route{
		"GET /pullrequests":                                 f.bitbucketList,
		"POST /pullrequests":                                withBody(f.bitbucketCreate),
		"GET /pullrequests/{number}":                        onPull(f, f.bitbucketGet),
		"PUT /pullrequests/{number}":                        onPull(f, f.bitbucketEdit),
		"POST /pullrequests/{number}/decline":               onPull(f, bitbucketDecline),
		"POST /pullrequests/{number}/merge":                 f.bitbucketMerge,
		"GET /pullrequests/{number}/merge/task-status/{id}": onPull(f, f.bitbucketTask),
		"GET /commit/{sha}/statuses":                        f.bitbucketStatuses,
		"GET /refs/branches/{name...}":                      f.bitbucketBranch,
	} {
		mux.Handle(strings.Replace(pattern, " ", " /2.0/repositories/"+owner+"/"+fakeName, 1), handler)
	}
	return f.authorized(bitbucketDescription.hold(f.tb, mux, bitbucketDescription.check))
}

func bitbucketRefusal(text string) (int, any) {
	return http.StatusBadRequest, object{"type": "error", "error": object{"message": text}}
}

func bitbucketPull(p *pull) object {
	end := func(name, sha string, fork bool) object {
		return object{"branch": object{"name": name}, "commit": object{"hash": sha[:12]}, "repository": object{"type": "repository", "uuid": fmt.Sprint(fork)}}
	}
	return object{
		"type": "pullrequest", "id": p.Number, "state": bitbucketStates[p.State], "title": p.Title, "summary": object{"raw": p.Body},
		"draft": p.Draft, "links": object{"html": object{"href": p.URL}},
		"source": end(p.Head, p.sha, p.fork), "destination": end(p.Base, strings.Repeat("0", 40), false),
	}
}

func (f *Fake) bitbucketList(w http.ResponseWriter, r *http.Request) (int, any) {
	q := r.URL.Query()
	n, _ := strconv.Atoi(q.Get("page"))
	n = max(n, 1)
	items, more := f.window((n-1)*pageSize, pageSize, bitbucketPull, func(p *pull) bool {
		return q.Get("q") == fmt.Sprintf("source.branch.name = %q AND state = %q", p.Head, bitbucketStates[p.State])
	})
	reply := object{"values": items}
	if more {
		q.Set("page", strconv.Itoa(n+1))
		reply["next"] = "https://api.example.com" + r.URL.Path + "?" + q.Encode()
	}
	return http.StatusOK, reply
}

func (f *Fake) bitbucketAllowed() []string {
	allowed := []string{}
	for _, s := range bitbucketStrategies {
		if f.offers(s) {
			allowed = append(allowed, s.id)
		}
	}
	return allowed
}

func (f *Fake) bitbucketGet(p *pull, _ none) (int, any) {
	o, reviewers := bitbucketPull(p), []object{}
	for range p.Reviewers {
		reviewers = append(reviewers, object{"type": "user", "uuid": "{" + reviewerID + "}"})
	}
	o["destination"].(object)["branch"].(object)["merge_strategies"] = f.bitbucketAllowed()
	return http.StatusOK, with(o, object{"reviewers": reviewers, "mergeable": (!f.rules.Check || f.checks[p.sha] == Success) && (!f.rules.Approval || p.approved)})
}

type bitbucketFields struct {
	Type, Title, Description string
	Draft                    bool
	CloseSourceBranch        bool `json:"close_source_branch"`
	Reviewers                []struct{ Type, UUID string }
	Source, Destination      struct{ Branch struct{ Name string } }
}

// bitbucketCreate updates the pull request that is open already.
func (f *Fake) bitbucketCreate(_ *http.Request, in bitbucketFields) (int, any) {
	p, err := f.open(in.Source.Branch.Name, in.Destination.Branch.Name, in.Title, in.Description)
	if errors.Is(err, errNoBranch) {
		return bitbucketRefusal("source: branch not found")
	}
	f.bitbucketEdit(p, in)
	return http.StatusCreated, bitbucketPull(p)
}

// bitbucketEdit erases what is left out.
func (f *Fake) bitbucketEdit(p *pull, in bitbucketFields) (int, any) {
	var reviewers []string
	for _, reviewer := range in.Reviewers {
		if reviewer.UUID != "{"+reviewerID+"}" {
			return bitbucketRefusal("reviewers: Malformed reviewers list")
		}
		reviewers = []string{Reviewer}
	}
	if p.State != forge.Open {
		return bitbucketRefusal("Can only update an open pull request.")
	}
	p.Title, p.Body, p.Draft, p.Reviewers = in.Title, in.Description, in.Draft, reviewers
	return f.bitbucketGet(p, none{})
}

func bitbucketDecline(p *pull, _ none) (int, any) {
	if p.State != forge.Open {
		return bitbucketRefusal("This pull request is already closed.")
	}
	p.State = forge.Closed
	return http.StatusOK, bitbucketPull(p)
}

// bitbucketMerge merges whatever the head is by now. It squashes in the background.
func (f *Fake) bitbucketMerge(w http.ResponseWriter, r *http.Request) (int, any) {
	return onPull(f, func(p *pull, in struct {
		Type     string
		Strategy string `json:"merge_strategy"`
	},
	) (int, any) {
		at := slices.IndexFunc(bitbucketStrategies, func(s strategy) bool { return s.id == in.Strategy && f.offers(s) })
		switch {
		case at < 0 || p.State != forge.Open:
			return bitbucketRefusal("This pull request cannot be merged in that way.")
		case bitbucketStrategies[at].fastForward && f.behind(p):
			return bitbucketRefusal("Unable to fast forward due to changes in the destination branch.")
		case f.conflicts(p):
			return bitbucketRefusal("You can't merge until you resolve all merge conflicts.")
		case bitbucketStrategies[at].method == forge.Squash:
			w.Header().Set("Location", "https://api.example.com"+r.URL.Path+"/task-status/1")
			return http.StatusAccepted, nil
		case f.merge(p, bitbucketStrategies[at].method) != nil:
			return bitbucketRefusal("The merge failed.")
		}
		return http.StatusOK, bitbucketPull(p)
	})(w, r)
}

func (f *Fake) bitbucketTask(p *pull, _ none) (int, any) {
	switch {
	case p.State == forge.Merged:
		return http.StatusOK, object{"task_status": "SUCCESS", "merge_result": bitbucketPull(p)}
	case f.merge(p, forge.Squash) != nil:
		return bitbucketRefusal("The merge failed.")
	}
	return http.StatusOK, object{"task_status": "PENDING"}
}

func (f *Fake) bitbucketStatuses(_ http.ResponseWriter, r *http.Request) (int, any) {
	statuses := []object{}
	if c, ok := f.checks[r.PathValue("sha")]; ok {
		statuses = append(statuses, object{"type": "build", "key": "ci", "state": bitbucketChecks[c]})
	}
	return http.StatusOK, object{"values": statuses}
}

func (f *Fake) bitbucketBranch(_ http.ResponseWriter, r *http.Request) (int, any) {
	return http.StatusOK, object{
		"type": "branch", "name": r.PathValue("name"), "merge_strategies": f.bitbucketAllowed(),
		"target": object{"type": "commit", "hash": f.git.Tip(r.PathValue("name"))},
	}
}
