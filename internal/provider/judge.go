package provider

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// judged has the guard clear the files, in the light of the kustomizations that may make Secrets of them.
func (t transition) judged(ctx context.Context, tree *inspector) (_ desired, diags diag.Diagnostics) {
	config := t.want.config.common()
	input := guard.Input{Files: t.want.guardFiles(), Values: t.want.values, Message: text(config.CommitMessage), NotSecret: texts(config.NotSecret)}
	// What Git holds already is past judging, and needs no look at the tree.
	unchanged := t.sameContent()
	if !unchanged && t.seeksGenerators(ctx, input.Files) {
		input.Context = tree.generatorsOf(ctx, input.Files)
	}
	own := map[string]bool{}
	for _, file := range t.want.paths() {
		own[file] = true
	}
	input.Context = slices.DeleteFunc(input.Context, func(file guard.File) bool { return own[file.Path] })
	generators, pairs := t.surroundings.meet(t.target.key(), input, unchanged)
	input.Context = append(input.Context, generators...)
	for _, other := range pairs {
		_, report := t.guard.Check(other)
		diags.Append(refusals(slices.DeleteFunc(report.Findings, isRandom))...)
	}
	if !unchanged {
		diags.Append(t.newlyFed(ctx, input.Files, own, tree)...)
	}
	want, found := t.cleared(ctx, input, tree)
	return want, append(diags, found...)
}

// seeksGenerators tells whether to look for generators in Git now. A plan that need not read the tree leaves
// that to the write, unless meet must know whether the write will judge a value that is still unknown.
func (t transition) seeksGenerators(ctx context.Context, files []guard.File) bool {
	return !t.onlyRewrites(ctx) || slices.ContainsFunc(files, func(file guard.File) bool {
		return (t.ledger.Writing() || strings.Contains(file.Text, render.Unknown)) && edit.MayFeedSecret(file)
	})
}

// newlyFed warns of the literals in Git that the resource's kustomizations begin to make Secrets of.
// To refuse them would take nothing out of the history.
func (t transition) newlyFed(ctx context.Context, files []guard.File, own map[string]bool, tree *inspector) (diags diag.Diagnostics) {
	for _, index := range files {
		fed := guard.FeedsSecret(index)
		if t.prior != nil && t.stays() {
			fed = edit.Without(fed, guard.FeedsSecret(guard.File{Path: index.Path, Text: t.prior.files[index.Path].text}))
		}
		// An invalid path is outside the repository.
		if fed = slices.DeleteFunc(fed, func(file string) bool { return own[file] || !fs.ValidPath(file) }); len(fed) == 0 {
			continue
		}
		var inGit []plannedFile
		for _, file := range edit.FilesOf(tree.texts(ctx, fed)) {
			inGit = append(inGit, plannedFile{file, t.surroundings.vouched(place{t.target.key(), file.Path})})
		}
		for _, input := range beside(inGit, index) {
			_, report := t.guard.Check(input)
			for _, finding := range report.Findings[:min(len(report.Findings), mostFindings-len(diags))] {
				finding.Vouchable, finding.Remedy = false, "Git holds it already, so nothing is refused. If it is a secret, rotate it, "+
					"and commit a reference instead, such as an ExternalSecret (gitops_external_secret)."
				diags.AddWarning("Git may hold a secret", finding.String())
			}
		}
	}
	return diags
}

func isRandom(finding guard.Finding) bool { return finding.Random }

func (t transition) cleared(ctx context.Context, input guard.Input, tree *inspector) (_ desired, diags diag.Diagnostics) {
	d, config := t.want, t.want.config.common()
	var report guard.Report
	d.content, report = t.guard.Check(input)
	if slices.ContainsFunc(report.Findings, isRandom) {
		input.Committed = t.committed(ctx, tree, false)
		d.content, report = t.guard.Check(input)
	}
	// What an unknown not_secret may vouch for is left to the apply, and its text kept out of the plan.
	if len(report.Findings) > 0 && !isKnown(config.NotSecret) {
		for _, finding := range report.Findings {
			if finding.Vouchable {
				input.NotSecret = append(input.NotSecret, finding.Location)
			}
		}
		for i := range d.files {
			d.files[i].textUnknown = true
		}
		d.hash(t.editor.Owner)
		d.content, report = t.guard.Check(input)
	}
	diags = refusals(report.Findings)
	for _, finding := range report.Warnings[:min(len(report.Warnings), mostFindings)] {
		diags.AddWarning("Git may hold a secret", finding.String())
	}
	if isSet(config.Branch) {
		diags.Append(refusals(t.guard.CheckText("branch", text(config.Branch)))...)
	}
	if len(report.Unused) > 0 && len(config.unknown) == 0 && !t.sameContent() {
		diags.AddWarning("not_secret entry matches nothing",
			"The guard refuses nothing at these locations. Remove them, or spell them as its error does.\n\n"+edit.List(report.Unused))
	}
	return d, diags
}
