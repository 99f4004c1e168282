package provider

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// write hands the change to the branch's batches, and returns once the server has it.
func (t transition) write(ctx context.Context) (batch.Result, diag.Diagnostics, error) {
	var c *connection
	err := t.unresolved
	if err == nil {
		c, err = t.open(ctx, t.target)
	}
	remove, diags := t.removable(t.from, t.givenUp(), true)
	change := t.change(remove)
	if change.Sweep != "" {
		change.Spare = t.ledger.Ownerless()
	}
	t.endAnnouncement()
	if err != nil {
		return batch.Result{}, nil, err
	}
	result, err := c.writer.Write(ctx, change)
	if len(result.Needed) > 0 {
		diags.AddWarning("File stays until the next apply", "An index that another resource writes still needs these. "+
			"Once it has let go of them, the next apply removes them.\n\n"+edit.List(slices.Sorted(maps.Keys(result.Needed))))
	}
	return result, diags, t.withDifferences(ctx, change, err)
}

// change asks for the desired files, and for the removal of some that are given up.
func (t transition) change(remove []string) edit.Change {
	config, key := t.want.config.common(), t.target.key()
	change := edit.Change{
		Content:  t.want.content,
		Header:   unlessFalse(config.Header),
		Mode:     t.want.mode(),
		Held:     edit.Holding{Owner: t.from.Owner, Files: map[string]edit.Held{}},
		Known:    map[string][]git.Hash{},
		Take:     edit.Take{Owned: t.adopt || t.allowHandover, Identical: t.adopt, Any: config.Overwrite.ValueBool() || !isKnown(config.Overwrite)},
		Handover: t.allowHandover,
		Remove:   remove,
		Strays:   t.listedStrays(),
		Listing:  t.listing,
	}
	change.CreateOnly = t.want.config.createOnly().ValueBool() || !isKnown(t.want.config.createOnly())
	for file := range t.want.kept {
		change.Keep = set(change.Keep, file, true)
	}
	wanted := t.want.blobs()
	// If no refresh has seen the files, `overwrite` is the way past an edit.
	unseen := change.Take.Any && t.prior != nil && t.prior.record.Unread
	for file, held := range t.from.Files {
		if _, wants := wanted[file]; wants && (!t.stays() || t.from.Loose[file] || unseen) {
			change.Known[file] = []git.Hash{held.Written, held.Seen}
		} else if t.stays() {
			change.Held.Files[file] = t.configured(file, held, wanted)
		}
	}
	for file := range wanted {
		if blob := t.handovers.releasedAt(key, file); !blob.IsZero() {
			change.Known[file] = append(change.Known[file], blob)
		}
	}
	if t.prior != nil {
		for file, blob := range t.prior.strays() {
			// The plan has shown what it holds, and `exclusive` would have removed it.
			change.Known[file] = append(change.Known[file], blob)
		}
	}
	if t.stays() {
		change.Overtaking = t.from.NewIndexes.Overtaking
	}
	if t.sweeps() {
		change.Sweep = t.want.location
	}
	if config.KeepDirectory.ValueBool() && t.kind.hasManyFiles() {
		change.KeepDirectories = []string{t.want.location}
	}
	if config.KeepDirectory.ValueBool() && t.prior != nil && t.stays() {
		change.KeepDirectories = append(change.KeepDirectories, t.prior.directory())
	}
	return change
}

// configured counts an imported file as written if the configuration has it under a new directory.
func (t transition) configured(file string, held edit.Held, wanted map[string]git.Hash) edit.Held {
	if t.prior != nil && t.prior.record.Imported {
		if _, listed := wanted[path.Join(t.want.location, nameWithin(t.prior.location, file))]; listed {
			held.Written = held.Seen
		}
	}
	return held
}
