package app

import (
	"context"
	"errors"
	"sync"

	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy/problem"
	"assent/store"
)

// LeftTasks lists the workspace's calls that run as tasks at their servers, and that no process follows.
func (s callService) LeftTasks() (own []store.Record, err error) {
	left, err := s.store.LeftTasks()
	for _, record := range left {
		if record.Workspace == s.workspace {
			own = append(own, record)
		}
	}
	return own, err
}

// ResumeTask follows one of the LeftTasks to its end. While its server cannot be reached, it stays as it is.
func (s callService) ResumeTask(ctx context.Context, record store.Record) error {
	checking, checked, err := s.begin(ctx, taskName{})
	if err != nil {
		return err
	}
	err = s.gate.CheckTask(checking, record)
	if checked(); err != nil {
		cause := problem.Of(err)
		return problem.New(cause.Remedy, "The task of %s cannot be followed yet. %s", record.Server, cause.Cause)
	}
	if record.Conversation == "" {
		return s.resumeByHand(ctx, record)
	}
	conversation, err := s.store.Conversation(record.Conversation)
	if err != nil {
		return err
	}
	_, err = s.In(record.Workspace).turn(ctx, conversation.ID, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		if conversation.App != "" {
			return chat.End{}, s.gateway().ResumeTask(ctx, record, func(card result.Card) { s.emit(Event{Type: EventCall, Call: &card}) })
		}
		return s.chat.ResumeTask(ctx, record, onUpdate)
	})
	return err
}

// resumeByHand follows a task that a call by hand left running. It is not registered as a call by hand, so that Stop in another
// tool's dialog does not cancel it.
func (s callService) resumeByHand(ctx context.Context, record store.Record) error {
	ctx, done, err := s.begin(ctx, taskName{})
	if err != nil {
		return err
	}
	defer done()
	_, err = s.In(record.Workspace).handTurn(inbox.Call{}).ResumeTask(ctx, record.ID)
	return errors.Join(err, s.store.Flush())
}

// resumeTasks has the window follow every task that was left running. One that it cannot follow is tried at the next upkeep.
func (s *Service) resumeTasks() {
	left, _ := s.store.LeftTasks()
	var following sync.WaitGroup
	for _, record := range left {
		following.Go(func() {
			// Only the work itself may tell that Assent is closing: a plain cancellation would read as Stop.
			if s.In(record.Workspace).ResumeTask(context.Background(), record) == nil && s.life.Err() == nil {
				s.notice("A task that " + record.Server + " was still running when Assent closed has ended. History has its outcome.")
			}
		})
	}
	following.Wait()
}

// resumeTasksOfRuns follows the tasks that scheduled runs left. Any other may have a question for the user, so it waits for them.
// One that cannot be followed now is tried when the timer next fires.
func (s *Service) resumeTasksOfRuns(ctx context.Context) error {
	left, err := s.store.LeftTasks()
	var following sync.WaitGroup
	for _, record := range left {
		if schedule, _ := s.store.ScheduleOf(record.Conversation); schedule == "" {
			continue
		}
		s.inbox.SetUnattended()
		following.Go(func() {
			if s.In(record.Workspace).ResumeTask(ctx, record) == nil && ctx.Err() == nil && s.options.Notify != nil {
				s.options.Notify("A task of a scheduled run has ended", "You can continue the run in its conversation.")
			}
		})
	}
	following.Wait()
	return err
}
