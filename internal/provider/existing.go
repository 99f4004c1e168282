package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
)

// A plan shows nothing of a file that state lacks, so diagnostics show it, within these limits.
const (
	mostDiffs     = 10
	mostDiffLines = 100
	mostDiffRunes = 200
)

// existing returns, as state may show them, the files that the base branch has at wanted
// paths and that are not the resource's own.
func (t transition) existing(ctx context.Context, change edit.Change) (map[string]shown, error) {
	query := edit.Query{Known: map[string]git.Hash{}}
	for _, file := range t.want.files {
		if _, held := change.Held.Files[file.Path]; !held && !change.CreateOnly {
			query.Known[file.Path] = git.Hash{}
			if edit.IsCluster(file.Text) {
				query.Clusters = set(query.Clusters, file.Path, file.Text)
			}
		}
	}
	c, err := t.open(ctx, t.target)
	if err != nil || len(query.Known) == 0 {
		return nil, err
	}
	var reading edit.Reading
	var generators []guard.File
	err = c.reader.Inspect(ctx, time.Time{}, func(ctx context.Context, v *branch.View) (err error) {
		if reading, err = t.editor.Read(ctx, edit.Trees{Base: v.Base, Proposed: v.Base}, query); err == nil && len(reading.Files) > 0 {
			generators, err = t.editor.Generators(ctx, v.Base, slices.Collect(maps.Keys(reading.Files)))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	files := map[string]shown{}
	for file, found := range reading.Files {
		if !slices.Contains(change.Known[file], found.Blob) {
			// not_secret vouches for the configuration's text, and not for someone else's.
			files[file] = t.shownFrom(t.want.location, file, found, nil, generators)
		}
	}
	return files, nil
}

// warnOfReplaced shows what `overwrite`, `adopt` or `allow_path_handover` takes from files that the resource does not hold.
func (t transition) warnOfReplaced(ctx context.Context, change edit.Change) (diags diag.Diagnostics) {
	if !change.Take.Any && !change.Take.Owned {
		return nil
	}
	files, err := t.existing(ctx, change)
	if errors.Is(err, git.ErrTooLarge) {
		diags.AddWarning("Existing text in "+orRoot(t.want.location)+" will be replaced", "It cannot be shown: "+err.Error()+".")
	} else if err != nil {
		return t.readFailure(err)
	}
	if diffs := t.differences(files); diffs != "" {
		diags.AddWarning("Existing text in "+orRoot(t.want.location)+" will be replaced", "The resource takes what Git already has. "+
			"Lines with a minus are lost: copy into the configuration any that should stay."+diffs)
		old := t.kind.newModel()
		old.show(t.want.location, files)
		diags.Append(t.want.config.warnOfChange(old, t.defaults)...)
	}
	return diags
}

// withDifferences adds to a refusal to take files how they differ. Without that, it still stands.
func (t transition) withDifferences(ctx context.Context, change edit.Change, err error) error {
	refusal, ok := errors.AsType[*edit.Refusal](err)
	if !ok || refusal.Summary != edit.AlreadyExists {
		return err
	}
	files, _ := t.existing(ctx, change)
	return &edit.Refusal{Summary: refusal.Summary, Detail: refusal.Detail + t.differences(files)}
}

// differences has a paragraph for each of the files whose text is not the wanted one.
func (t transition) differences(files map[string]shown) string {
	var diffs []string
	more := 0
	for _, file := range t.want.files {
		found, exists := files[file.Path]
		text, label := displayText(file.Text), "the configuration"
		if file.textUnknown {
			// A sketch may hold what the guard has yet to judge.
			text, label = "", "the configuration (known after apply)"
		}
		switch {
		case !exists || found.text == text || found.blob == file.blob:
		case len(diffs) == mostDiffs:
			more++
		default:
			diffs = append(diffs, "\n\n"+indentDiff(t.guard, udiff.Unified(file.Path+" in Git", label, found.text, text)))
		}
	}
	if more > 0 {
		diffs = append(diffs, fmt.Sprintf("\n\n%d more files differ.", more))
	}
	return strings.Join(diffs, "")
}

// indentDiff makes a diff fit to print. It is scrubbed before it is cut, as half a secret would not be recognised.
func indentDiff(g *guard.Guard, diff string) string {
	lines := edit.Abridge(strings.Split(strings.TrimSuffix(g.Scrub(diff), "\n"), "\n"), mostDiffLines)
	for i, line := range lines {
		var visible strings.Builder
		for n, r := range []rune(line) {
			if n == mostDiffRunes {
				visible.WriteString("…")
				break
			}
			if r == '\t' || unicode.IsPrint(r) {
				visible.WriteRune(r)
			} else {
				visible.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
			}
		}
		lines[i] = visible.String()
	}
	return edit.List(lines)
}
