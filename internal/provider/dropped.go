package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/objects"
)

// warnOfDropped names the objects that an update takes out of Git. In a long diff, a
// manifest that a template has left out is easy to miss.
func (t transition) warnOfDropped(claim claims.Claim, was *stored) (diags diag.Diagnostics) {
	if len(claim.Drops) == 0 {
		return nil
	}
	moved := map[objects.ID]bool{}
	for _, object := range claim.Takes {
		moved[object.ID] = true
	}
	var left map[claims.Object]bool
	if t.keepFiles || t.from.Retain {
		stays, wanted := *was, t.want.blobs()
		stays.files = maps.Clone(was.files)
		maps.DeleteFunc(stays.files, func(file string, _ shown) bool {
			_, rewritten := wanted[file]
			return rewritten
		})
		left = t.claimedObjects(&stays)
	}
	var dropped []string
	for _, object := range claim.Drops {
		if !moved[object.ID] && !left[object] {
			dropped = append(dropped, object.String()+" (in "+orRoot(shownPath(object.Directory))+")")
		}
	}
	if len(dropped) > 0 {
		diags.AddWarning("Objects leave "+orRoot(was.location), "The new text no longer has these, so Argo CD or Flux may prune them. "+
			"If that is not meant, look for a misspelt value or a condition that is now false.\n\n"+edit.List(dropped))
	}
	return diags
}
