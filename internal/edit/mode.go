package edit

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/commitbridge/terraform-provider-gitops/internal/git"
)

// setModes gives the change's files its Mode, also where their text stays.
func (s *step) setModes(ctx context.Context) error {
	if s.Mode == filemode.Empty {
		return nil
	}
	for _, file := range s.files {
		change, edited := s.draft.edit(file.Path)
		if !edited {
			entry, err := LeafAt(ctx, s.draft.tree, file.Path)
			if err != nil {
				return err
			}
			if entry.Mode == s.Mode {
				continue
			}
			change = git.Change{Existing: entry.ID}
		}
		change.Mode = s.Mode
		s.draft.set(file.Path, change)
	}
	return nil
}
