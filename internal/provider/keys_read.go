package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/branch"
	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/splice"
)

// keyFile is a file as our pull request would leave it, with what the guard needs to judge it.
type keyFile struct {
	edit.KeyFile
	// parsed is nil if the file cannot be edited, and refusal then says why.
	parsed     *splice.File
	refusal    error
	generators []guard.File
}

func (s *session) readKeyFile(ctx context.Context, v *branch.View, at edit.KeyFile) (f keyFile, err error) {
	f.KeyFile = at
	if f.parsed, err = s.editor.ReadKeyFile(ctx, v.Proposed, at); errors.As(err, new(*edit.Refusal)) {
		f.refusal = err
		return f, nil
	} else if err != nil {
		return f, err
	}
	f.generators, err = s.editor.Generators(ctx, v.Proposed, []string{at.Path})
	return f, err
}

func (f keyFile) input(keys []splice.Key, notSecret []string) guard.KeysInput {
	parsed := f.parsed
	if parsed == nil {
		parsed, _ = splice.Parse("", "", splice.Document{})
	}
	return guard.KeysInput{Path: f.Path, File: parsed, Keys: keys, Context: f.generators, NotSecret: notSecret}
}

// sights looks at keys as state may remember them. not_secret vouches for our own values only.
func (s *session) sights(f keyFile, locations []splice.Location, held map[string]edit.HeldKey) map[string]edit.Sight {
	sights := make(map[string]edit.Sight, len(locations))
	var others []splice.Key
	for _, location := range locations {
		var found splice.Found
		if f.parsed != nil {
			found = f.parsed.Read(location)
		}
		sights[location.String()] = edit.Sight{Exists: found.Exists, Value: splice.Value{Data: found.Value}}
		if found.Exists && !held[location.String()].Wrote(found.Value) {
			others = append(others, splice.Key{Location: location, Value: found.Value})
		}
	}
	for _, key := range s.guard.SecretKeys(f.input(others, nil)) {
		sights[key.Location.String()] = edit.Sight{Exists: true, Hidden: true}
	}
	return sights
}

func shownSight(seen edit.Sight) string {
	if seen.Hidden {
		return guard.Redacted
	}
	return shownValue(seen.Value.Data)
}

func (r *keysResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer r.scrub(&resp.Diagnostics)
	prior := r.load(ctx, req.State.Raw, req.Private)
	prior.record.Unsettled = true
	// A repository that the provider has left may be gone, and would not get our credentials.
	if r.connections != nil && (prior.record.OwnRepository || r.isHome(prior.target.repository)) {
		resp.Diagnostics = r.read(ctx, prior)
	}
	resp.Diagnostics.Append(r.store(ctx, &resp.State, resp.Private, prior.state, prior.record)...)
	r.keyHandovers().refreshed(prior)
}

// read brings prior up to date with Git.
func (r *keysResource) read(ctx context.Context, prior *storedKeys) diag.Diagnostics {
	c, err := r.openKeys(ctx, prior.target, prior.record.Holdings)
	if err == nil {
		err = c.reader.Inspect(ctx, time.Time{}, func(ctx context.Context, v *branch.View) error { return r.refresh(ctx, v, prior) })
	}
	if err != nil {
		prior.record.Unsettled = true
		return r.unreadable(ctx, prior.target, err)
	}
	return c.notice()
}

func (s *session) openKeys(ctx context.Context, t target, holdings []edit.KeyHolding) (*connection, error) {
	for _, h := range holdings {
		s.editor.ExpectKeys(h.Path)
	}
	return s.open(ctx, t)
}

func (r *keysResource) refresh(ctx context.Context, v *branch.View, prior *storedKeys) (err error) {
	rec := &prior.record
	if rec.Unsettled, err = r.settleLeaving(ctx, v, rec); err != nil {
		return err
	}
	for i, h := range rec.Holdings {
		f, err := r.readKeyFile(ctx, v, h.KeyFile)
		if err != nil {
			return err
		}
		if rec.Holdings[i].Rival, err = v.Trees().Rival(ctx, h.Path); err != nil {
			return err
		}
		rec.Unsettled = rec.Unsettled || v.Pull.Conflicts[h.Path]
		// An error would keep a plan from mending `document`. The plan refuses what is still wrong.
		if f.refusal != nil && !errors.Is(f.refusal, edit.ErrNoKeyFile) {
			rec.Unsettled = rec.Unsettled || len(h.Keys) > 0
			continue
		}
		for at, seen := range r.sights(f, h.Locations(isAny), h.Keys) {
			key := h.Keys[at]
			key.Seen = seen
			h.Keys[at] = key
		}
		if i == 0 {
			prior.show(f, v.Locate([]string{h.Path}, nil))
		}
	}
	return nil
}

// settleLeaving forgets the keys that the base branch has lost. It tells whether the release of others must be proposed again.
func (r *keysResource) settleLeaving(ctx context.Context, v *branch.View, rec *keysRecord) (unsettled bool, err error) {
	gone := map[edit.KeyFile]bool{}
	for _, h := range rec.Holdings {
		inBase, baseErr := r.editor.Released(ctx, v.Base, h)
		proposed, err := r.editor.Released(ctx, v.Proposed, h)
		if err = errors.Join(baseErr, err); err != nil {
			return false, err
		}
		gone[h.KeyFile], unsettled = inBase && proposed, unsettled || !proposed
	}
	rec.forget(func(h edit.KeyHolding, key edit.HeldKey) bool { return key.Leaving && gone[h.KeyFile] })
	return unsettled, nil
}

// show puts what was seen into `current`, and notes a lost marker, which that does not show.
func (s *storedKeys) show(f keyFile, at branch.Whereabouts) {
	h, common, current := s.record.Holdings[0], s.state.common(), map[string]attr.Value{}
	agrees := at.PullRequestURL == ""
	for _, location := range h.Locations(isLive) {
		key := h.Keys[location.String()]
		written := newest(key)
		same := holds(key.Seen, written)
		if agrees = agrees && same; !key.Seen.Exists {
			continue
		}
		shown, found := shownSight(key.Seen), f.parsed.Read(location)
		if !same && shown == shownValue(written) {
			shown += " (of another type)"
		}
		current[location.String()] = types.StringValue(shown)
		s.record.Unsettled = s.record.Unsettled || same && (!h.Has(location, found) || h.Marked && found.Unmarked)
	}
	if agrees {
		s.record.Proposed = false
		for _, location := range h.Locations(isLive) {
			key := h.Keys[location.String()]
			h.Keys[location.String()] = wrote(key, key.Seen.Value.Data, true)
		}
	}
	if shown := types.MapValueMust(types.StringType, current); !shown.Equal(common.Current) || !isSet(common.CommitSHA) {
		common.Current, common.CommitSHA = shown, commitText(at.Commit)
	}
	if at.PullRequestURL != "" {
		common.PullRequestURL = textValue(at.PullRequestURL)
	}
}

const keysImportHelp = "The id is [<repository>#][<branch>:]<path>, with the path from the repository's root."

func (r *keysResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	defer r.scrub(&resp.Diagnostics)
	id, m := parseImportID(req.ID), r.decode(ctx, nil)
	file, err := edit.CleanFile(m.importPath(text(id.Path), r.editor.Root.Dir))
	if err == nil {
		err = r.editor.PermitKeys(file)
	}
	if err != nil {
		resp.Diagnostics = invalid("import id", fmt.Errorf("%w. %s", err, keysImportHelp))
	}
	if resp.Diagnostics.Append(id.checkTarget()...); resp.Diagnostics.HasError() {
		return
	}
	h := edit.KeyHolding{KeyFile: edit.KeyFile{Path: file, Cluster: r.cluster}, Owner: r.editor.Owner, Marked: true, Keys: map[string]edit.HeldKey{}}
	var keys []splice.Key
	t, c, err := r.connect(ctx, id.targetModel)
	if err == nil {
		err = c.reader.Inspect(ctx, time.Time{}, func(ctx context.Context, v *branch.View) (err error) {
			h.KeyFile, keys, err = r.markedKeys(ctx, v, h.KeyFile)
			return err
		})
	}
	if err != nil {
		resp.Diagnostics = gitFailure("import", err)
		return
	}
	for _, key := range keys {
		h.Keys[key.Location.String()] = wrote(edit.HeldKey{}, key.Value, true)
	}
	m.imported(h.KeyFile, keys)
	common := m.common()
	common.Repository, common.Branch = textValue(t.repository), textValue(t.branch)
	common.Marker, common.Overwrite, common.OnDestroy = types.BoolValue(true), types.BoolValue(false), textValue(onDestroyRestore)
	resp.Diagnostics = r.store(ctx, &resp.State, resp.Private, m, keysRecord{Holdings: []edit.KeyHolding{h}, Imported: true, OwnRepository: isSet(id.Repository)})
}

// markedKeys finds our keys, and the document that has them. It leaves out any that holds a secret.
func (r *keysResource) markedKeys(ctx context.Context, v *branch.View, at edit.KeyFile) (edit.KeyFile, []splice.Key, error) {
	texts, err := edit.Texts(ctx, v.Proposed, at.Path)
	if err != nil {
		return at, nil, err
	}
	at.Document = splice.MarkedDocument(at.Path, texts[at.Path], r.editor.Owner)
	f, err := r.readKeyFile(ctx, v, at)
	if err = errors.Join(err, f.refusal); err != nil {
		return at, nil, err
	}
	keys := f.parsed.Marked(r.editor.Owner)
	secret := map[string]bool{}
	for _, key := range r.guard.SecretKeys(f.input(keys, nil)) {
		secret[key.Location.String()] = true
	}
	return at, slices.DeleteFunc(keys, func(key splice.Key) bool { return secret[key.Location.String()] }), nil
}
