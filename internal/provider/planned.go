package provider

import "github.com/commitbridge/terraform-provider-gitops/internal/render"

// attributes completes the framework's plan with all that is known before a write.
func (t transition) attributes(planned model) model {
	common := planned.common()
	common.Repository, common.Branch = textValue(t.target.repository), textValue(t.target.branch)
	common.Owner = t.owner()
	if !t.kind.hasManyFiles() && !isSet(*t.want.config.pathArgument()) {
		*planned.pathArgument() = textValue(t.want.argument)
	}
	var files map[string]shown
	if !t.want.incomplete && !t.want.mayKeep {
		files = make(map[string]shown, len(t.want.files))
		for _, file := range t.want.files {
			text := render.Unknown
			if !file.textUnknown {
				text = displayText(file.Text)
			}
			files[file.Path] = shown{text, file.blob}
		}
		for file, kept := range t.want.kept {
			if files[file] = kept; kept.blob.IsZero() {
				delete(files, file)
			}
		}
	}
	planned.show(t.want.location, files)

	if !t.writes() {
		common.CommitSHA, common.PullRequestURL = t.prior.state.common().CommitSHA, t.prior.state.common().PullRequestURL
		return planned
	}
	common.CommitSHA, common.PullRequestURL = textValue(render.Unknown), textValue(render.Unknown)
	// The apply may find nothing to write, and then keeps an earlier pull request's URL.
	if t.direct && (t.prior == nil || !isSet(t.prior.state.common().PullRequestURL)) {
		common.PullRequestURL = optionalText("")
	}
	// With nothing else to show for it, an unknown commit_sha is what makes the update.
	if !t.mustWrite() && t.want.config.common().Kustomization.ValueBool() != t.prior.state.common().Kustomization.ValueBool() {
		common.CommitSHA = t.prior.state.common().CommitSHA
	}
	return planned
}
