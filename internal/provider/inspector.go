package provider

import (
	"context"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
)

// inspector reads the target's tree where that is possible, until a read fails. What it cannot read is empty.
type inspector struct {
	// c is nil while the target or a path is unknown.
	c      *connection
	editor *edit.Editor
	err    error
}

func (t transition) inspector(ctx context.Context) *inspector {
	i := &inspector{editor: t.editor}
	if t.canPreview() {
		i.c, i.err = t.open(ctx, t.target)
	}
	return i
}

func (i *inspector) read(ctx context.Context, read func(context.Context, edit.Tree) error) {
	if i.canRead() {
		i.err = i.c.inspect(ctx, read)
	}
}

func (i *inspector) canRead() bool { return i.c != nil && i.err == nil }

func (i *inspector) texts(ctx context.Context, paths []string) (texts map[string]string) {
	i.read(ctx, func(ctx context.Context, tree edit.Tree) (err error) {
		texts, err = edit.Texts(ctx, tree, paths...)
		return err
	})
	return texts
}

func (i *inspector) generatorsOf(ctx context.Context, files []guard.File) (generators []guard.File) {
	i.read(ctx, func(ctx context.Context, tree edit.Tree) (err error) {
		generators, err = i.editor.GeneratorsOf(ctx, tree, files)
		return err
	})
	return generators
}

func (i *inspector) asStored(ctx context.Context, files []guard.File) (stored []guard.File) {
	i.read(ctx, func(ctx context.Context, tree edit.Tree) (err error) {
		stored, err = i.editor.AsStored(ctx, tree, files)
		return err
	})
	return stored
}
