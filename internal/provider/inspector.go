package provider

import (
	"context"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
)

// inspector reads the target's tree where that is possible, until a read fails.
type inspector struct {
	// c is nil while the target or a path is unknown.
	c   *connection
	err error
}

func (t transition) inspector(ctx context.Context) *inspector {
	i := &inspector{}
	if t.canPreview() {
		i.c, i.err = t.open(ctx, t.target)
	}
	return i
}

// read tells whether it could.
func (i *inspector) read(ctx context.Context, read func(context.Context, edit.Tree) error) bool {
	if i.c != nil && i.err == nil {
		i.err = i.c.inspect(ctx, read)
	}
	return i.c != nil && i.err == nil
}
