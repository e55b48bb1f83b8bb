package app

import (
	"context"
	"errors"
	"time"

	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/folders"
	"assent/store"
)

// upkeepInterval is how often an open window looks for records that have grown old, and for deletions that a killed process left.
const upkeepInterval = 10 * time.Minute

// startUpkeep works in the background, so that no launch waits for it. A command has
// no later moment, so it finishes before it closes. The window stops when it closes.
func (s *Service) startUpkeep() {
	if !s.options.Window {
		s.background(func() { s.runUpkeep(context.WithoutCancel(s.life)) })
		return
	}
	s.background(func() {
		for s.life.Err() == nil {
			s.background(s.resumeTasks)
			s.runUpkeep(s.life)
			select {
			case <-s.life.Done():
			case <-time.After(upkeepInterval):
			}
		}
	})
}

// runUpkeep does what is due, and tells the user what could not be done.
func (s *Service) runUpkeep(ctx context.Context) {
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

// erase does erasing that the user has just asked for. The page is not kept waiting,
// and is told before and after. A command waits, so that its exit status says how that went.
func (s *Service) erase(work func(context.Context) error) error {
	s.changed()
	if !s.options.Window {
		return work(s.life)
	}
	s.background(func() {
		if err := work(s.life); err != nil && s.life.Err() == nil {
			s.notice("The erasing is not finished, and will be tried again. " + err.Error())
		}
		s.changed()
	})
	return nil
}

func (s *Service) finishDeletions(ctx context.Context) error {
	s.upkeep.Lock()
	defer s.upkeep.Unlock()
	return s.store.FinishDeletions(ctx, s.removeFiles)
}

// removeFiles removes what the data folder holds for something that was deleted. After a kill it is called again.
func (s *Service) removeFiles(d store.Deletion) (err error) {
	builtIn := s.roster.BuiltIn()
	for _, conversation := range d.Conversations {
		err = errors.Join(err, s.undo.Forget(conversation), builtIn.Stages.Set(conversation).Discard(context.Background()),
			command.RemoveAll(folders.Scratch(s.store.Dir(), conversation)))
	}
	for _, server := range d.Servers {
		err = errors.Join(err, s.clearFolder(server))
	}
	if d.Whole {
		err = errors.Join(err, s.releaseSnapshots(), document.ForgetAll(s.store.Dir()), builtIn.Commands.RemovePackages(d.Workspace),
			builtIn.Skills.Sweep(d.Workspace))
	}
	return err
}
