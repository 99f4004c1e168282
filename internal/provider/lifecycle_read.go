package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/batch"
	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/forge"
	"github.com/commitbridge/terraform-provider-gitops/internal/git"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

func (r *fileResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer r.scrub(&resp.Diagnostics)
	prior := r.load(ctx, req.State.Raw, req.Private)
	r.settleMove(ctx, prior)

	rec := &prior.record
	rec.Plan, rec.ID = "", cmp.Or(rec.ID, rand.Text())
	if r.allowHandover {
		rec.Plan = r.id
	}
	// A repository that the provider has left may be gone, and would not get our credentials.
	reachable := r.connections != nil && prior.target.repository != "" && (rec.OwnRepository || r.isHome(prior.target.repository))
	if !reachable || !r.isCurrent(ctx, prior) {
		if rec.Unsettled, rec.Unread = true, true; reachable {
			resp.Diagnostics = r.refresh(ctx, prior)
		}
	}
	resp.Diagnostics.Append(r.store(ctx, destination{&resp.State, resp.Identity, resp.Private}, prior.state, *rec)...)
	// A file that is gone may still be in its index, which a destroy must mend, or at its old path.
	if !rec.Unread && len(prior.files) == 0 && len(rec.Blobs) > 0 && !rec.Indexed && len(rec.Loose) == 0 {
		if forget, diags := r.forgetDeleted(prior); forget {
			resp.Diagnostics.Append(diags...)
			resp.State.RemoveResource(ctx)
			return
		}
	}
	r.predecessors.refreshed(prior)
}

// refresh brings prior up to date with Git.
func (r *fileResource) refresh(ctx context.Context, prior *stored) diag.Diagnostics {
	c, err := r.open(ctx, prior.target)
	var reading batch.Reading
	if err == nil {
		reading, err = c.reader.Read(ctx, prior.query())
	}
	changed := slices.DeleteFunc(slices.Collect(maps.Keys(reading.Files)), func(file string) bool { return reading.Files[file].Blob == prior.files[file].blob })
	var generators []guard.File
	if err == nil {
		generators, err = c.generators(ctx, changed)
	}
	var pull forge.State
	if err == nil {
		pull, err = prior.lastPull(ctx, c, reading)
	}
	if err != nil {
		return r.unreadable(ctx, prior.target, err)
	}

	rec, common := &prior.record, prior.state.common()
	rec.Unsettled, rec.Unread, rec.Bookmark = reading.Unsettled, false, reading.Bookmark
	rec.NewIndexes, rec.Overtaking = reading.NewIndexes, reading.Overtaking
	if pull == forge.Merged {
		rec.Superseded = nil
	}
	prior.settleOffers(&reading, pull)
	diags := append(prior.settleLoose(&reading), c.notice()...)
	files := make(map[string]shown, len(reading.Files))
	for file, found := range reading.Files {
		if _, held := rec.Blobs[file]; !held && !r.fitsState(file) {
			continue
		}
		rec.revert(file, found.Blob)
		was := prior.files[file]
		if files[file] = was; was.blob != found.Blob {
			files[file] = r.shownFrom(prior.location, file, found, texts(common.NotSecret), generators)
			err = cmp.Or(err, prior.acceptChange(ctx, c, file, found, files[file].text))
		}
	}
	prior.noteHandEdits(files, pull)
	r.refreshOwner(prior, reading.Files)
	if !rec.CreateOnly && (!maps.Equal(files, prior.files) || !isSet(common.CommitSHA)) {
		prior.state.show(prior.location, files)
		prior.files, common.CommitSHA = files, commitText(reading.Commit)
	}
	if err = cmp.Or(err, prior.refreshMode(ctx, c)); err != nil {
		return gitFailure("read the repository", err)
	}
	if rec.FromBase = reading.PullRequestURL == ""; !rec.FromBase {
		common.PullRequestURL = textValue(reading.PullRequestURL)
	} else {
		rec.Superseded = nil
	}
	if len(reading.Unlisted) > 0 {
		diags.AddWarning("Index entry is missing", "Their kustomization index does not build these files. "+
			"The next apply with `kustomization` lists them.\n\n"+edit.List(reading.Unlisted))
	}
	return diags
}

func (s *stored) query() edit.Query {
	query := edit.Query{Known: map[string]git.Hash{}, Leaving: slices.Collect(maps.Keys(s.record.Loose))}
	query.NewIndexes, query.Since = s.record.NewIndexes, plumbing.NewHash(s.record.Since)
	for file := range s.record.Blobs {
		query.Known[file] = s.files[file].blob
		if own := s.files[file].text; edit.IsCluster(own) {
			query.Clusters = set(query.Clusters, file, own)
		}
		if s.record.Indexed {
			query.Listed = append(query.Listed, guard.File{Path: file, Text: s.files[file].text})
		}
	}
	for _, file := range s.record.Proposed {
		query.Known[file] = s.offered[file].blob
	}
	for file := range s.record.Loose {
		if s.mayShow(file) {
			query.Known[file] = git.Hash{}
		}
	}
	if s.state.exclusive().ValueBool() {
		query.Sweep = s.location
	}
	return query
}

// mayShow tells whether a loose file was to be written at a path that the attributes can hold.
func (s *stored) mayShow(file string) bool {
	_, below := edit.Within(s.location, file)
	return s.record.Loose[file].Attempted && (below || file == s.location)
}

// settleLoose keeps the loose files that Git still has as we left them. A removal that is no
// longer proposed must be proposed again.
func (s *stored) settleLoose(reading *batch.Reading) diag.Diagnostics {
	var changed, edited []string
	var diags diag.Diagnostics
	for file, loose := range s.record.Loose {
		blob, proposed := reading.Leaving[file], reading.Removing[file]
		ours := blob.String() == loose.Blob || proposed
		if proposed && loose.Blob != "" && loose.Blob != blob.String() {
			edited = append(edited, file)
		}
		switch {
		case ours && s.mayShow(file):
			s.record.Blobs[file] = loose.Blob
		case ours:
			loose.Blob, s.record.Unsettled = blob.String(), s.record.Unsettled || !proposed
			s.record.Loose[file] = loose
			continue
		case s.mayShow(file):
			delete(reading.Files, file)
		case !blob.IsZero() && !loose.Attempted:
			changed = append(changed, file)
		}
		delete(s.record.Loose, file)
	}
	if len(edited) > 0 {
		diags.AddWarning("Edited file will be removed", "These changed in the base branch while their removal waited in a pull request. "+
			"The next apply proposes it again, and the change goes with them: copy it into the configuration first.\n\n"+edit.List(slices.Sorted(slices.Values(edited))))
	}
	if len(changed) > 0 {
		diags.Append(warnings(edit.LeftInGit("They changed while their removal waited.", changed))...)
	}
	return diags
}

// unreadable is an error, unless the configuration may have left the target. A
// refresh is not shown the configuration; the plan that follows is, and fails if
// the target is still in use.
func (s *session) unreadable(ctx context.Context, t target, err error) diag.Diagnostics {
	inUse := s.isHome(t.repository) && (!errors.Is(err, branch.ErrNoBranch) || s.branches.Usual == t.branch)
	if inUse || ctx.Err() != nil {
		return gitFailure("read the repository", err)
	}
	return diag.Diagnostics{diag.NewWarningDiagnostic("Not refreshed", fmt.Sprintf("Unable to read %s: %s", t, err))}
}

// shownFrom is a file from Git as state may hold it: a person may have committed a secret.
func (s *session) shownFrom(location, file string, found edit.Found, notSecret []string, generators []guard.File) shown {
	_, text := render.SplitHeader(found.Content)
	if isText(text) {
		text = s.guard.Redact(guard.File{Path: file, Name: nameWithin(location, file), Text: text}, notSecret, generators...)
	}
	return shown{displayText(text), found.Blob}
}

// fitsState tells whether a path from Git can be a key in state, which would alter
// one that is not composed Unicode, and must not hold a secret.
func (s *session) fitsState(file string) bool {
	return displayText(file) == file && s.guard.Scrub(file) == file
}

// commitText is null where a branch has no commit yet.
func commitText(commit git.Hash) types.String {
	if commit.IsZero() {
		return optionalText("")
	}
	return textValue(commit.String())
}
