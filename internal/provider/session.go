package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/commitbridge/terraform-provider-gitops/internal/claims"
	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// session is one configured provider, for the length of one plan or one apply.
type session struct {
	settings
	// id tells private data that this session wrote from any other's.
	id string
	// direct says that there will be no pull request.
	direct bool

	guard        *guard.Guard
	ledger       *claims.Ledger
	handovers    *handovers
	predecessors predecessors
	surroundings surroundings
	keyLedger    claims.KeyLedger
	keyHandovers func() *keyHandovers
	// connections is nil while any setting is unknown.
	connections *connections
}

var errUnknownSettings = errors.New("the provider's settings are not known yet. " +
	"Add `depends_on` for the resources that they come from, or apply those first with -target")

func newSession(config providerModel, known bool) (*session, diag.Diagnostics) {
	s := &session{id: rand.Text(), direct: !isSet(config.PullRequest), guard: guard.New(config.credentials()...)}
	reader := &settingsReader{config: config, guard: s.guard}
	s.settings = reader.settings()
	s.ledger = &claims.Ledger{AllowHandover: s.allowHandover}
	writesTo := []string{s.editor.Owner, s.repository, s.branches.Usual, s.editor.Root.Dir, config.AllowedPaths.String()}
	s.handovers = newHandovers(noteFile(writesTo...))
	s.keyHandovers = sync.OnceValue(func() *keyHandovers { return newKeyHandovers(noteFile(append(writesTo, "keys")...)) })
	if known {
		s.connections = &connections{settings: s.settings}
	}
	s.scrub(&reader.diags)
	return s, reader.diags
}

// sessionHolder gives resources and data sources their session, which is nil
// during validation.
type sessionHolder struct{ *session }

func (h *sessionHolder) configure(providerData any) {
	h.session, _ = providerData.(*session)
}

// configureResource also asks for `owner`, which what only reads can do without.
func (h *sessionHolder) configureResource(providerData any) diag.Diagnostics {
	if h.configure(providerData); h.session != nil && h.editor.Owner == "" {
		return missing("owner", "GITOPS_OWNER", `a name unique to this state, such as "clusters/prod"`)
	}
	return nil
}

// resolve fills in the provider's repository and branch. If the default branch
// cannot be learnt, it stays unknown.
func (s *session) resolve(ctx context.Context, config targetModel) (target, error) {
	t := target{cmp.Or(text(config.Repository), s.repository), cmp.Or(text(config.Branch), s.branches.Usual)}
	if t.branch != "" {
		return t, nil
	}
	var err error
	if s.connections != nil && !isUnknown(t.repository) {
		t.branch, err = s.connections.usualBranch(ctx, t.repository)
	}
	t.branch = cmp.Or(t.branch, render.Unknown)
	return t, err
}

// open returns the connection to a known target.
func (s *session) open(ctx context.Context, t target) (*connection, error) {
	if s.connections == nil {
		return nil, errUnknownSettings
	}
	return s.connections.open(ctx, t)
}

// connect resolves and opens a target whose arguments are all known.
func (s *session) connect(ctx context.Context, config targetModel) (target, *connection, error) {
	t, err := s.resolve(ctx, config)
	if err != nil {
		return t, nil, err
	}
	c, err := s.open(ctx, t)
	return t, c, err
}

// announceWrite has batches wait for a change. An apply plans each resource again just before
// it writes, so ModifyPlan calls this.
func (s *session) announceWrite() { s.countComing(1) }

// endAnnouncement says that the change is about to be written, or never will be.
func (s *session) endAnnouncement() { s.countComing(-1) }

func (s *session) countComing(changes int64) {
	if s.connections != nil {
		s.connections.coming.Add(changes)
	}
}

// isHome tells whether a repository is the provider's, however it is spelled.
func (s *session) isHome(repository string) bool {
	return target{repository: repository}.key() == target{repository: s.repository}.key()
}
