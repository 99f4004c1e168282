package provider

import (
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
)

func storedObject(t *testing.T, id string, replaces ...string) *stored {
	t.Helper()
	return &stored{
		state:  kinds[0]().withTypes(t.Context()).defaults(t.Context()),
		record: record{ID: id, Replaces: replaces, Blobs: map[string]string{"a.yaml": ""}},
	}
}

func TestOnlyAnObjectWithNoPlanIsAPredecessor(t *testing.T) {
	deposed, tainted := storedObject(t, "one"), storedObject(t, "two", "one")
	for _, order := range [][]*stored{{deposed, tainted}, {tainted, deposed}} {
		var p predecessors
		want := func(want *stored) {
			t.Helper()
			if got, _, _ := p.find("new", claims.Target{}, []string{"a.yaml"}); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		p.refreshed(order[0])
		p.refreshed(order[1])
		want(tainted)
		p.plan("deposed", deposed)
		want(tainted)
		p.plan("untainted", tainted)
		want(nil)
	}
}

func TestAnObjectThatIsRefreshedAfterItsPlanIsNoPredecessor(t *testing.T) {
	for idAtPlan, isAnother := range map[string]bool{"one": false, "": false, "two": true} {
		var p predecessors
		p.plan("removal", storedObject(t, idAtPlan))
		p.refreshed(storedObject(t, "one"))
		if got, _, anyUnplanned := p.find("new", claims.Target{}, []string{"a.yaml"}); (got != nil) != isAnother || anyUnplanned != isAnother {
			t.Errorf("after a plan of %q, a new resource starts from %+v", idAtPlan, got)
		}
	}
}
