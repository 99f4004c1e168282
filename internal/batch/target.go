// Package batch gathers the changes of concurrent resources into one commit, and tries
// it on a target until it lands. A change is a function of the tree, so after a lost
// race it is simply applied again.
package batch

import (
	"context"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
)

// Target is a way to get commits to a branch: direct.Target pushes, and pullrequest.Target proposes.
type Target interface {
	// Look returns the branch as it was at since, or later. The zero time takes whatever
	// this process saw last, so a plan reads each branch once.
	Look(ctx context.Context, since time.Time) (*branch.View, error)
	// Basis returns a view that is new enough to build on.
	Basis(ctx context.Context) (*branch.View, error)
	// Land tries once to get an update to the server, and returns the view after it.
	// That is v itself if there was nothing to push.
	Land(ctx context.Context, v *branch.View, update branch.Update) (*branch.View, []edit.Warning, error)
}
