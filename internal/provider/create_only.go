package provider

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// A resource with create_only holds no file, so no safety rule lets it replace or remove one.
// Its attributes show what it has offered, and it offers no path twice.

func createOnlyAttribute() schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Write a file once, if it is absent, and then leave it to people: it has no header, and is never updated, " +
			"restored or removed. `rendered` keeps the first text. `-replace` writes a missing file again. See [Hand edits](../guides/drift.md).",
	}
}

func checkCreateOnly(config model) diag.Diagnostics {
	if config.createOnly().ValueBool() && (config.common().Overwrite.ValueBool() || config.exclusive().ValueBool()) {
		return invalid("create_only", errors.New("it leaves people's files alone, which `overwrite` and `exclusive` do not; turn it off, or those"))
	}
	return nil
}

// dropHeader makes `header` say what create_only implies.
func dropHeader(config model) {
	if flag := config.createOnly(); flag.IsUnknown() {
		config.common().Header = types.BoolUnknown()
	} else if flag.ValueBool() {
		config.common().Header = types.BoolValue(false)
	}
}

// keepingOffers keeps the paths that were offered before, and the files that the resource held until now.
func (t transition) keepingOffers() desired {
	flag := t.want.config.createOnly()
	if t.prior == nil || isKnown(flag) && !flag.ValueBool() || !t.mayStay() {
		return t.want
	}
	t.want.mayKeep = !isKnown(flag) || !t.stays() || !t.want.pathsKnown()
	for _, file := range t.want.paths() {
		if first, offered := t.prior.offered[file]; offered {
			t.want.kept = set(t.want.kept, file, first)
		} else if found, exists := t.prior.files[file]; exists {
			t.want.kept = set(t.want.kept, file, shown{found.text, git.BlobID([]byte(found.text))})
		}
	}
	return t.want
}

// proposedOffers are the offered paths that a pull request may hold after this write.
func (t transition) proposedOffers() []string {
	if !t.want.config.createOnly().ValueBool() {
		return nil
	}
	if len(t.want.kept) == 0 {
		return t.want.paths()
	}
	return edit.Without(t.want.paths(), edit.Without(slices.Collect(maps.Keys(t.want.kept)), t.prior.record.Proposed))
}

// settleOffers takes back the offers whose pull request was closed, so that they are made again.
func (s *stored) settleOffers(reading *batch.Reading, pull forge.State) {
	before := len(s.offered)
	for _, file := range s.record.Proposed {
		if _, exists := reading.Files[file]; !exists && pull == forge.Closed {
			delete(s.offered, file)
		}
		delete(reading.Files, file)
	}
	if len(s.offered) < before {
		s.state.show(s.location, s.offered)
	}
	if reading.PullRequestURL == "" {
		s.record.Proposed = nil
	}
}

// paths lists the files that the resource holds or has offered.
func (s *stored) paths() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(s.record.Blobs)), maps.Keys(s.offered))
}

// retains tells whether a destroy leaves Git as it is.
func (s *stored) retains() bool {
	return text(s.state.common().OnDestroy) == onDestroyRetain || s.record.CreateOnly && len(s.record.Loose) == 0
}
