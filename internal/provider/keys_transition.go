package provider

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// keysTransition takes a resource from the keys that it holds to those that it wants.
// Plan and apply both work from it.
type keysTransition struct {
	*keysResource
	config *keysCommonModel
	want   wantedKeys
	target target
	// prior is nil for a new resource. from is prior, or the object that the new one replaces, or nil.
	prior, from *storedKeys
}

func (r *keysResource) transition(ctx context.Context, prior *storedKeys, config keysModel) (t keysTransition, diags diag.Diagnostics, resolveErr error) {
	t = keysTransition{keysResource: r, config: config.common(), prior: prior, from: prior}
	if t.want, diags = config.wanted(r.editor.Root.Dir); diags.HasError() {
		return t, diags, nil
	}
	for i := range t.want.keys {
		if unlessFalse(t.config.Marker) {
			t.want.keys[i].Owner = r.editor.Owner
		}
	}
	if r.connections != nil && !isUnknown(t.want.file.Path) {
		if err := r.editor.PermitKeys(t.want.file.Path); err != nil {
			return t, failure("Path not allowed", "path: "+err.Error()+"."), nil
		}
	}
	t.target, resolveErr = r.resolve(ctx, t.config.targetModel)
	return t, nil, resolveErr
}

// stays tells whether the held keys may be in the target.
func (t keysTransition) stays() bool {
	return t.from != nil && (!t.target.isKnown() || t.from.target.key() == t.target.key())
}

func (t keysTransition) canPreview() bool {
	return t.connections != nil && t.target.isKnown() && t.want.fileKnown()
}

// writes tells whether the apply has anything to do in Git.
func (t keysTransition) writes() bool {
	if t.prior == nil || t.prior.record.Unsettled || !t.canPreview() || !t.stays() || len(t.want.open) > 0 || !isKnown(t.config.Marker) {
		return true
	}
	h := t.prior.record.Holdings[0]
	return h.KeyFile != t.want.file || h.Owner != t.editor.Owner || h.Marked != unlessFalse(t.config.Marker) ||
		len(h.Locations(isLive)) != len(t.want.keys) || slices.ContainsFunc(t.want.keys, func(key splice.Key) bool {
		held := h.Keys[key.Location.String()]
		return held.Leaving || !splice.Equal(newest(held), key.Value) || !holds(held.Seen, key.Value) && !t.keeps(key)
	})
}

// holdings are the keys that it has in the target, with those leaving that it is known not to
// want. The wanted file's come first.
func (t keysTransition) holdings() []edit.KeyHolding {
	holdings := []edit.KeyHolding{{KeyFile: t.want.file, Owner: t.editor.Owner}}
	if !t.stays() {
		return holdings
	}
	wanted := map[string]bool{}
	for _, key := range t.want.keys {
		wanted[key.Location.String()] = true
	}
	rec := t.from.record
	rec.Holdings = rec.givenUp(t.retains(t.config), func(file edit.KeyFile, at string) bool {
		mayWant := func(open splice.Location) bool {
			location, _ := splice.ParseLocation(at)
			return slices.Contains(append(location.Parents(), at), open.String())
		}
		return (sameFile(file, t.want.file) || !t.want.fileKnown()) && (wanted[at] || slices.ContainsFunc(t.want.open, mayWant))
	})
	// An import takes all of an owner's keys in a file, those of its other resources too.
	rec.forget(func(_ edit.KeyHolding, key edit.HeldKey) bool { return key.Leaving && rec.Imported })
	for _, h := range rec.Holdings {
		if sameFile(h.KeyFile, t.want.file) && holdings[0].Keys == nil {
			// Without the new `document`, the refresh may not have been able to look.
			for at, key := range h.Keys {
				if key.Seen.Hidden = true; h.KeyFile != t.want.file {
					h.Keys[at] = key
				}
			}
			h.KeyFile = t.want.file
			holdings[0] = h
		} else if len(h.Keys) > 0 {
			holdings = append(holdings, h)
		}
	}
	return holdings
}

// preparedKeys is a change that has been tried on a view of the branch.
type preparedKeys struct {
	file    keyFile
	change  edit.Change
	outcome edit.Outcome
	// report is the guard's, and refusal why the change cannot be made to this view.
	report  guard.Report
	refusal error
}

// prepare makes the change, and tries it if the branch can be read. Its error is a failure to read.
func (t keysTransition) prepare(ctx context.Context, since time.Time) (p preparedKeys, c *connection, err error) {
	p = t.changeFor(keyFile{KeyFile: t.want.file})
	if !t.canPreview() {
		return p, nil, nil
	}
	if c, err = t.openKeys(ctx, t.target, t.holdings()); err != nil {
		return p, nil, err
	}
	err = c.reader.Inspect(ctx, since, func(ctx context.Context, v *branch.View) error {
		f, err := t.readKeyFile(ctx, v, t.want.file)
		if err != nil {
			return err
		}
		if p = t.changeFor(f); len(p.report.Findings) > 0 {
			return nil
		}
		p.outcome, err = t.editor.Preview(ctx, v.Trees(), p.change)
		if p.refusal = err; isRefusal(err) {
			return nil
		}
		return err
	})
	return p, c, err
}

func (t keysTransition) changeFor(f keyFile) preparedKeys {
	p := preparedKeys{file: f}
	holdings := t.holdings()
	first := edit.KeyEdit{KeyHolding: t.withRespelled(t.withTurnedUp(holdings[0], f), f)}
	var free []splice.Location
	for _, key := range t.want.keys {
		if _, held := first.Keys[key.Location.String()]; !held {
			free = append(free, key.Location)
		}
	}
	first.Free = t.sights(f, free, nil)
	first.Set, p.report = t.guard.CheckKeys(f.input(t.setting(), texts(t.config.NotSecret)))

	content, report := t.message(t.config)
	p.report.Findings = slices.Concat(p.report.Findings, report.Findings, t.guard.CheckText("branch", text(t.config.Branch)))
	p.report.Unused = edit.Without(p.report.Unused, edit.Without(p.report.Unused, report.Unused))
	p.change = edit.Change{Content: content, Take: edit.Take{Owned: t.adopt, Any: t.config.Overwrite.ValueBool() || !isKnown(t.config.Overwrite)}}
	for _, h := range holdings[1:] {
		p.change.Keys = append(p.change.Keys, edit.KeyEdit{KeyHolding: h})
	}
	p.change.Keys = append(p.change.Keys, first)
	return p
}

// withTurnedUp holds our keys wherever they turn up: in a file that moved, or a branch that was renamed.
func (t keysTransition) withTurnedUp(h edit.KeyHolding, f keyFile) edit.KeyHolding {
	if t.from == nil || f.parsed == nil {
		return h
	}
	was, keys := t.from.record.Holdings[0], map[string]edit.HeldKey{}
	var turnedUp []splice.Location
	for _, key := range t.want.keys {
		at := key.Location.String()
		if _, held := h.Keys[at]; held {
			continue
		}
		if found := f.parsed.Read(key.Location); len(found.Owners) > 0 && was.Has(key.Location, found) && was.Keys[at].Wrote(found.Value) {
			keys[at], turnedUp, h.Owner = was.Keys[at], append(turnedUp, key.Location), was.Owner
		}
	}
	maps.Copy(keys, h.Keys)
	h.Keys, h.Undo = keys, h.Undo.Then(was.Undo.Only(turnedUp))
	return h
}

// attributes completes the framework's plan with all that is known before a write.
func (t keysTransition) attributes(planned keysModel) keysModel {
	common := planned.common()
	common.Repository, common.Branch = textValue(t.target.repository), textValue(t.target.branch)
	if !isSet(t.config.Path) {
		common.Path = textValue(t.want.file.Path)
	}
	if !t.writes() {
		was := t.prior.state.common()
		common.Current, common.CommitSHA, common.PullRequestURL = was.Current, was.CommitSHA, was.PullRequestURL
		return planned
	}
	current := map[string]attr.Value{}
	for _, key := range t.want.keys {
		at := key.Location.String()
		if !t.keeps(key) {
			current[at] = textValue(shownValue(key.Value))
		} else if edited, exists := t.prior.state.common().Current.Elements()[at]; exists {
			current[at] = edited
		}
	}
	// What an unknown not_secret may vouch for stays out of the plan.
	if common.Current = types.MapValueMust(types.StringType, current); len(t.want.open) > 0 || t.mayKeep() || !isKnown(t.config.NotSecret) {
		common.Current = types.MapUnknown(types.StringType)
	}
	common.CommitSHA, common.PullRequestURL = textValue(render.Unknown), textValue(render.Unknown)
	if t.direct {
		common.PullRequestURL = types.StringNull()
	}
	return planned
}
