package provider

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
)

const (
	onDriftRestore = "restore"
	onDriftFail    = "fail"
	onDriftKeep    = "keep"
)

var onDriftChoices = []string{onDriftRestore, onDriftFail, onDriftKeep}

// keepingHandEdits keeps each edited file for which our own text is still the one that we last wrote.
func (t transition) keepingHandEdits() desired {
	if t.prior == nil || len(t.prior.record.Edited) == 0 || !t.mayStay() || t.onDrift != onDriftKeep && !isUnknown(t.onDrift) {
		return t.want
	}
	if isUnknown(t.onDrift) || !t.stays() || !t.want.pathsKnown() {
		t.want.mayKeep = true
		return t.want
	}
	for _, file := range t.want.files {
		plain, edited := t.prior.record.Edited[file.Path]
		_, kept := t.want.kept[file.Path]
		switch found := t.prior.files[file.Path]; {
		case !edited || kept:
		case file.blob.IsZero():
			t.want.mayKeep = true
		case file.blob == found.blob:
		case file.blob.String() == t.prior.record.Blobs[file.Path] || plain == withoutImages(file.Text).String():
			t.want.kept = set(t.want.kept, file.Path, found)
		}
	}
	return t.want
}

// keptEdits are the hand edits that the record will still have.
func (t transition) keptEdits() (edits map[string]string) {
	for file := range t.want.kept {
		if !t.want.config.createOnly().ValueBool() {
			edits = set(edits, file, t.prior.record.Edited[file])
		}
	}
	return edits
}

// judgeHandEdits says what the plan does to the hand edits in the object that it starts from.
func (t transition) judgeHandEdits(was *stored) (diags diag.Diagnostics) {
	if was == nil || len(was.record.Edited) == 0 || !t.mayStay() {
		return nil
	}
	// A file that moves is written from the configuration too.
	successors := map[string]desiredFile{}
	for _, file := range t.want.files {
		successors[path.Join(was.location, file.Name)] = file
	}
	for _, file := range t.want.files {
		successors[file.Path] = file
	}
	var kept, undone []string
	for _, file := range slices.Sorted(maps.Keys(was.record.Edited)) {
		next, wanted := successors[file]
		found, exists := was.files[file]
		_, keeps := t.want.kept[file]
		item := file + " (edited)"
		if !exists {
			item = file + " (deleted)"
		}
		switch {
		case !wanted && !t.want.incomplete, exists && next.blob == found.blob:
		case exists && next.Path == file && t.want.config.createOnly().ValueBool():
		case keeps:
			kept = append(kept, item)
		default:
			undone = append(undone, item)
		}
	}
	if len(kept) > 0 {
		diags.AddWarning("Hand edit in "+orRoot(was.location)+" is kept", "With `on_drift = \"keep\"`, these stay as a person left them until their "+
			"text in the configuration changes. Copy the edit into the configuration, or undo it with -replace.\n\n"+edit.List(kept))
	}
	if len(undone) > 0 {
		diags.Append(t.undoing(was.location, undone, t.want.mayKeep)...)
	}
	return diags
}

// undoing tells of the hand edits that an apply would undo.
func (s *session) undoing(location string, items []string, mayKeep bool) (diags diag.Diagnostics) {
	found := "Someone has changed these in Git since Terraform wrote them:\n\n" + edit.List(items) + "\n\n"
	const undo = "The apply writes the configuration's text again, whatever `ignore_changes` says. If the edit should stay, copy it into the configuration"
	switch {
	case s.onDrift == onDriftFail:
		return failure("Hand edit in "+orRoot(location)+" would be undone", found+"`on_drift` is \"fail\". "+
			"To see the difference, and to undo the edit, run once with `on_drift = \"restore\"`. To accept it, copy it into the configuration.")
	case mayKeep:
		diags.AddWarning("Hand edit in "+orRoot(location)+" may be undone", found+"An argument is not known yet. "+
			"With `on_drift = \"keep\"`, the edit stays if the file's path and text turn out as they were.")
	case s.onDrift == onDriftKeep:
		diags.AddWarning("Hand edit in "+orRoot(location)+" will be undone", found+"Their path or text in the configuration has changed too. "+undo+".")
	default:
		diags.AddWarning("Hand edit in "+orRoot(location)+" will be undone", found+undo+", or set `on_drift` on the provider.")
	}
	return diags
}

// forgetDeleted tells whether a resource whose files are all gone leaves state. The plan then
// sees a new resource, so only the refresh can say that a deletion is being undone.
func (s *session) forgetDeleted(prior *stored) (bool, diag.Diagnostics) {
	if len(prior.record.Edited) == 0 || isDestroyRun() {
		return true, nil
	}
	if s.onDrift != onDriftRestore {
		return false, nil
	}
	return true, diag.Diagnostics{diag.NewWarningDiagnostic("Hand edit in "+orRoot(prior.location)+" will be undone",
		"Someone has deleted these from Git. If the configuration still has them, the next apply writes them again. "+
			"If they should stay away, remove the resource, or set `on_drift` on the provider.\n\n"+edit.List(slices.Sorted(maps.Keys(prior.record.Edited))))}
}
