package app

import (
	"context"
	"slices"

	"assent/mcphost/inbox"
)

// taskKind is a kind of work that the user can stop.
type taskKind int

const (
	// otherWork ends only with its context or with the service.
	otherWork taskKind = iota
	turnWork
	queuedWork
	byHandWork
	signInWork
	downloadWork
	viewWork
)

// taskName says which work a Stop is meant for.
type taskName struct {
	kind taskKind
	// id names a turn's conversation, a queued message, the workspace of a call by hand, a sign-in's server, or an open view.
	id string
}

// task is work that ends before the service closes.
type task struct {
	taskName
	stop context.CancelFunc
}

// begin registers a task. The caller must call done.
func (s *Service) begin(ctx context.Context, name taskName) (_ context.Context, done func(), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, nil, inbox.ErrClosing
	}
	ctx, cancel := context.WithCancelCause(ctx)
	unlink := context.AfterFunc(s.life, func() { cancel(inbox.ErrClosing) })
	stop := func() { cancel(nil) }
	t := &task{name, stop}
	s.tasks[t] = true
	s.work.Add(1)
	return ctx, func() {
		unlink()
		stop()
		s.mu.Lock()
		delete(s.tasks, t)
		s.mu.Unlock()
		if name.kind == turnWork {
			s.conversationChanged(name.id, PartOverview, PartHistory)
		} else {
			s.changedOnly(PartOverview, PartHistory)
		}
		s.work.Done()
	}, nil
}

// stop stops the tasks with that name, and no others.
func (s *Service) stop(name taskName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range s.tasks {
		if t.taskName == name {
			t.stop()
		}
	}
}

// running returns the ids of the conversations that are at work.
func (s *Service) running() (conversations []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range s.tasks {
		if t.kind == turnWork && !slices.Contains(conversations, t.id) {
			conversations = append(conversations, t.id)
		}
	}
	return conversations
}

// background runs upkeep that ends with the service.
func (s *Service) background(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() == nil {
		s.work.Go(f)
	}
}
