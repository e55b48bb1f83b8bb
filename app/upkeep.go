package app

import (
	"context"
	"errors"
	"time"

	"assent/store"
)

// upkeepInterval is how often an open window looks for records that have grown old, and for deletions that a killed process left.
const upkeepInterval = 10 * time.Minute

// startUpkeep works in the background, so that no launch waits for it. A command has
// no later moment, so it finishes before it closes. The window stops when it closes.
func (s *Service) startUpkeep() {
	if !s.options.Window {
		s.background(func() { s.keepUp(context.WithoutCancel(s.life)) })
		return
	}
	s.background(func() {
		for s.life.Err() == nil {
			s.keepUp(s.life)
			select {
			case <-s.life.Done():
			case <-time.After(upkeepInterval):
			}
		}
	})
}

// keepUp does what is due, and tells the user what could not be done.
func (s *Service) keepUp(ctx context.Context) {
	if err := s.finishDeletions(ctx); err != nil && ctx.Err() == nil {
		s.notice("What you deleted is not wholly erased yet. " + err.Error())
	}
	if err := s.ApplyRetention(ctx); err != nil && ctx.Err() == nil {
		s.notice("Old history could not be erased. " + err.Error())
	}
}

// ApplyRetention erases the content of the records that are too old, and waits for that.
func (s *Service) ApplyRetention(ctx context.Context) error {
	s.upkeep.Lock()
	defer s.upkeep.Unlock()
	return s.store.ApplyRetention(ctx)
}

// deleted follows the deletion of a conversation or a workspace. The page is told at once, and
// is not kept waiting for the erasing. A command waits, so that its exit status says how that went.
func (s *Service) deleted() error {
	s.changed()
	if s.options.Window {
		s.background(func() { s.keepUp(s.life) })
		return nil
	}
	return s.finishDeletions(s.life)
}

func (s *Service) finishDeletions(ctx context.Context) error {
	s.upkeep.Lock()
	defer s.upkeep.Unlock()
	return s.store.FinishDeletions(ctx, s.removeFiles)
}

// removeFiles removes what the data folder holds for something that was deleted. After a kill it is called again.
func (s *Service) removeFiles(d store.Deletion) (err error) {
	for _, conversation := range d.Conversations {
		err = errors.Join(err, s.undo.Forget(conversation))
	}
	for _, server := range d.Servers {
		err = errors.Join(err, s.clearFolder(server))
	}
	if d.Whole {
		err = errors.Join(err, s.releaseSnapshots())
	}
	return err
}
