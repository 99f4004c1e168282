package provider

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
)

// mostFindings keeps a file full of secrets from burying the rest of a run's output.
const mostFindings = 20

// scrub is deferred by every call from Terraform: diagnostics quote paths and
// servers' words, and either could hold a secret.
func (s *session) scrub(diags *diag.Diagnostics) {
	scrubWith(s.guard, diags)
}

func scrubWith(g *guard.Guard, diags *diag.Diagnostics) {
	for i, d := range *diags {
		summary, detail := g.Scrub(d.Summary()), g.Scrub(d.Detail())
		if d.Severity() == diag.SeverityError {
			(*diags)[i] = diag.NewErrorDiagnostic(summary, detail)
		} else {
			(*diags)[i] = diag.NewWarningDiagnostic(summary, detail)
		}
	}
}

func refusals(findings []guard.Finding) (diags diag.Diagnostics) {
	for _, finding := range findings[:min(len(findings), mostFindings)] {
		diags.AddError("Secret value refused", finding.String())
	}
	if more := len(findings) - mostFindings; more > 0 {
		diags.AddError("Secret value refused", fmt.Sprintf("There are %d more. Mend those above to see them.", more))
	}
	return diags
}

// gitFailure words an error from reading or writing a repository.
func gitFailure(doing string, err error) diag.Diagnostics {
	var refusal *edit.Refusal
	detail := err.Error()
	switch {
	case errors.As(err, &refusal):
		return failure(refusal.Summary, refusal.Detail)
	case errors.Is(err, batch.ErrMayHaveLanded):
		detail += ". Apply again: if it did, no second one is made."
	case errors.Is(err, git.ErrNotFound):
		detail += "\n\nCheck `repository`, and that the credentials may see it: servers hide private repositories. " +
			"Credentials are sent only to the host and port of the provider's `repository`."
	case errors.Is(err, git.ErrDenied):
		detail += "\n\nCheck `token` and `username`, `ssh` or `github_app`. A plan needs read access, and an apply write access. " +
			"Credentials are sent only to the host and port of the provider's `repository`."
	}
	return failure("Unable to "+doing, detail)
}

// orRoot is a location as a summary names it: Terraform shows only the first of several warnings with the same one.
func orRoot(location string) string { return cmp.Or(location, ".") }

func warnings(all ...edit.Warning) (diags diag.Diagnostics) {
	for _, warning := range all {
		diags.AddWarning(warning.Summary, warning.Detail)
	}
	return diags
}

// conflictDiagnostics words a conflict, with its ways out, the best first.
func conflictDiagnostics(conflict *claims.Conflict) diag.Diagnostics {
	const (
		danger = "Terraform may take it out of Git before it puts it back, and Argo CD or Flux would prune it."
		moved  = "If the resource was renamed, or its type, `count` index or `for_each` key changed, add a `moved` block from the old " +
			"address to the new one."
		allow = "set `allow_path_handover = true` on the provider."
	)
	if conflict == nil {
		return nil
	}
	subject := shownPath(conflict.Subject)
	switch conflict.Kind {
	case claims.Handover:
		return failure("Path changes hands", fmt.Sprintf(
			"This plan gives up %q in one resource and claims it in another. %s\n\n%s If state already has both, forget the old one "+
				"with `terraform state rm`. Otherwise %s", subject, danger, moved, allow))
	case claims.PossibleHandover:
		return failure("Path may change hands", fmt.Sprintf(
			"This plan may give up %q in one resource and claim it in another: a path is not known yet, and could be that one. "+
				"%s\n\n%s Otherwise make the paths known, by first applying what they come from with -target, or %s", subject, danger, moved, allow))
	case claims.ObjectHandover:
		return failure("Object changes hands", fmt.Sprintf(
			"This plan takes %s out of one resource, and another resource in the same directory claims it, or has text that is not known yet. "+
				"%s\n\n%s To move an object between files in one commit, keep both files in one gitops_files. Otherwise %s", subject, danger, moved, allow))
	case claims.ObjectMove:
		return diag.Diagnostics{diag.NewWarningDiagnostic("Object changes directory", fmt.Sprintf(
			"This plan takes %s out of one resource, and puts it into another in a different directory. If both directories are for "+
				"one cluster, it may be pruned in between. %s", subject, moved))}
	case claims.SweptAway:
		return failure("Exclusive directory holds another resource's file", fmt.Sprintf(
			"%q has no header to name its owner, so a gitops_files with `exclusive` may take it for a stray, but another resource "+
				"writes it. Move it into that gitops_files or out of its directory, or turn `exclusive` off. If `directory` or `exclusive` is not "+
				"known yet, or a hand edit dropped the header, first apply what mends that, with -target.", subject))
	case claims.DuplicateCluster:
		return failure("Two clusters have one name", fmt.Sprintf(
			"Another gitops_cluster in this configuration also registers %q (namespace/name). Argo CD cannot tell which of two is meant, "+
				"and ApplicationSets would give both one Application. Give each its own `name`. If they are for two Argo CD "+
				"instances, give each its own provider alias.", subject))
	case claims.Duplicate:
	}
	return failure("Two resources claim one path", fmt.Sprintf(
		"Another resource in this configuration also writes %q, or a path that differs from it only in case. "+
			"Give each its own path, or remove one of them. If this stops a destroy, add -refresh=false.", subject))
}
