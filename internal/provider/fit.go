package provider

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
)

// fitted gives the files the line ends that Git would store, and the images that Flux has chosen.
func (t transition) fitted(ctx context.Context, tree *inspector) desired {
	files := slices.Clone(t.want.files)
	t.want.files = files
	holds := func(part string) func(desiredFile) bool {
		return func(file desiredFile) bool { return strings.Contains(file.Text, part) }
	}
	if slices.ContainsFunc(files, holds(edit.ImagePolicyMarker)) {
		inGit := t.committed(ctx, tree, true)
		for i, file := range files {
			files[i].Text = edit.KeepImages(file.Text, inGit[file.Path])
			files[i].textUnknown = file.textUnknown || t.prior == nil && !t.canPreview() && holds(edit.ImagePolicyMarker)(file)
		}
	}
	if slices.ContainsFunc(files, holds("\r\n")) {
		for i, stored := range tree.asStored(ctx, t.want.guardFiles()) {
			files[i].File = stored
		}
		for i, file := range files {
			files[i].textUnknown = file.textUnknown || !tree.canRead() && holds("\r\n")(file)
		}
	}
	t.want.hash(t.editor.Owner)
	return t.want
}

// committed returns the text that each file has in Git: as the plan saw it, or else as it is.
func (t transition) committed(ctx context.Context, tree *inspector, fromState bool) map[string]string {
	texts, was := map[string]string{}, map[string]string{}
	for _, file := range t.want.files {
		if was[file.Path] = file.Path; t.prior != nil {
			was[file.Path] = path.Join(t.prior.location, file.Name)
			texts[file.Path] = t.prior.files[was[file.Path]].text
		}
	}
	if (t.prior == nil || !fromState) && tree.canRead() {
		found := tree.texts(ctx, slices.Collect(maps.Values(was)))
		for file, old := range was {
			texts[file] = found[old]
		}
	}
	return texts
}
