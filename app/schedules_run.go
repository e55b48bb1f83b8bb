package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/hosttool"
	"assent/mcphost/inbox"
	"assent/mcphost/model"
	"assent/mcphost/schedule"
	"assent/mcphost/server"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// A run that was missed starts just after waking, often before the network is back. So it tries its model a few more times.
const (
	missedAfterSeconds = 90
	networkTries       = 4
	networkWait        = 15 * time.Second
)

// RunSchedule implements [SchedulesAPI].
func (s scheduleService) RunSchedule(ctx context.Context, id string) (chat.End, error) {
	stored, err := s.store.Schedule(s.workspace, id)
	if err != nil {
		return chat.End{}, err
	}
	return s.run(ctx, stored, false)
}

// run runs a schedule once. With onlyIfDue it may do nothing, since another process may have been quicker.
// An error means that the run, or its outcome, could not be stored.
func (s scheduleService) run(ctx context.Context, stored store.Schedule, onlyIfDue bool) (end chat.End, err error) {
	ctx, done, err := s.begin(ctx, taskName{})
	if err != nil {
		return end, err
	}
	defer done()
	if !s.options.Window {
		s.inbox.SetUnattended() // A server can also ask between calls, where no turn says that it is unattended.
	}
	unlock, err := s.store.LockSchedule(stored)
	if err != nil {
		return end, err
	}
	defer unlock()
	if _, err := s.store.SettleLostRun(stored.ID); err != nil {
		return end, err
	}
	if stored, err = s.store.Schedule(s.workspace, stored.ID); err != nil {
		return end, err
	}
	run := store.Run{ID: store.NewID(), Schedule: stored.ID, Started: s.now()}
	if onlyIfDue {
		if run.Slot, err = s.dueSlot(stored, run.Started); err != nil || run.Slot == 0 {
			return end, err
		}
	}
	unready := s.checkBacklog(run)
	if unready == nil {
		run.Conversation, unready = s.openConversation(stored, run.Started)
	}
	if err := s.store.BeginRun(run); err != nil {
		return end, err
	}
	if unready == nil {
		end, unready = s.runTurn(ctx, stored.Task, run)
	}
	if unready != nil {
		end = chat.End{Reason: chat.Failed, Problem: problem.Of(unready)}
	}
	var failure *problem.Problem
	if run.Outcome, failure = s.outcome(ctx, run, end); failure != nil {
		run.Cause, run.Remedy = failure.Cause, cmp.Or(failure.Remedy, "Run it again once the cause has gone.")
		if end.Reason == chat.Finished {
			end.Reason, end.Problem = chat.Failed, failure
		}
	}
	if run.Outcome == store.RunWaiting && end.Reason == chat.Finished && !s.options.Window {
		s.notice("The run left a question about a site in the inbox.") // The turn's end says nothing of it.
	}
	paused, err := s.store.EndRun(run, schedule.SlotAt(s.now()))
	s.emit(Event{Type: EventInbox})
	s.announce(run.Outcome, paused)
	return end, err
}

// checkBacklog keeps a schedule that nobody answers from spending tokens, and filling the inbox, without end.
func (s scheduleService) checkBacklog(run store.Run) error {
	waiting, err := s.store.WaitingRuns(run.Schedule)
	if err == nil && run.Slot != 0 && len(waiting) >= limits.WaitingRuns {
		return problem.New("Answer or deny their questions in the Inbox.",
			"%d of its earlier runs still wait for you, so this one was not started.", len(waiting))
	}
	return err
}

// openConversation makes a run's conversation, unless the run could not even start.
func (s scheduleService) openConversation(stored store.Schedule, now time.Time) (string, error) {
	if _, err := s.store.KeyStorage(); err != nil { // A locked keychain is asked once, and not by each step that needs it.
		return "", err
	}
	off, err := s.checkTask(stored.Task)
	if err != nil {
		return "", err
	}
	c, err := s.store.CreateConversation(store.Conversation{
		Workspace: s.workspace, Title: stored.Name + ", " + now.Format("2 Jan 15:04"), Model: stored.Model,
		Off: append(off, hosttool.Name+"/"+addScheduleTool), // A request that says "every Monday" must not breed schedules.
	})
	if err != nil {
		return "", err
	}
	return c.ID, nil
}

// runTurn runs a run's turn, which finds the schedule's rules and budget through its conversation.
func (s scheduleService) runTurn(ctx context.Context, task store.Task, run store.Run) (chat.End, error) {
	if task.Proposed {
		s.chat.MarkUntyped(run.Conversation, task.Prompt)
	}
	options := chat.Options{Unattended: true}
	end, err := s.otherSubjects().Send(ctx, run.Conversation, chat.Message{Text: task.Prompt, Options: options})
	missed := run.Slot != 0 && schedule.SlotAt(run.Started)-run.Slot > missedAfterSeconds
	for tries := 1; err == nil && missed && tries < networkTries && unreachable(end); tries++ {
		select {
		case <-ctx.Done():
			return chat.End{Reason: chat.Stopped}, nil
		case <-s.clock().After(networkWait):
		}
		end, err = s.otherSubjects().Continue(ctx, run.Conversation, options)
	}
	return end, err
}

// unreachable reports whether a turn ended before its model had been reached at all.
func unreachable(end chat.End) bool {
	return end.Reason == chat.Failed && end.Usage == (store.Usage{}) && errors.Is(end.Problem, model.ErrUnreachable)
}

// outcome says what a turn's end means for its run, and for a failure why.
func (s scheduleService) outcome(ctx context.Context, run store.Run, end chat.End) (store.RunOutcome, *problem.Problem) {
	switch end.Reason {
	case chat.Finished, chat.Waiting:
		if trouble := s.serverTrouble(ctx, run.Conversation); trouble != nil {
			return store.RunFailed, trouble
		}
		// A question about a site does not pause the turn, so only its record tells of it.
		left, _ := s.store.List(store.Filter{Conversation: run.Conversation, Status: policy.Waiting})
		if end.Reason == chat.Waiting || len(left) > 0 {
			return store.RunWaiting, nil
		}
		return store.RunFinished, nil
	case chat.Stopped:
		if errors.Is(context.Cause(ctx), inbox.ErrClosing) {
			return store.RunFailed, store.ErrRunCutShort
		}
		return store.RunStopped, nil
	case chat.Failed:
		return store.RunFailed, end.Problem
	case chat.OverBudget:
		return store.RunFailed, problem.New("Continue it in its conversation, or raise the schedule's budget.", "%s", end.Problem.Cause)
	}
	return store.RunFailed, problem.New("Continue it in its conversation, or give the schedule a smaller task.",
		"%s", cmp.Or(end.Problem, &problem.Problem{Cause: "The run did not finish."}).Cause)
}

// serverTrouble returns what kept a server from a run's calls, and only the user can mend.
// The model may well have ended its turn with an apology, which nobody would read.
func (s scheduleService) serverTrouble(ctx context.Context, conversation string) *problem.Problem {
	setup, err := s.syncSetup()
	if err != nil {
		return problem.Of(err)
	}
	settings, _ := s.store.Settings() // They only add what other processes have found.
	for _, status := range []policy.Status{policy.Expired, policy.Failed, policy.Blocked} {
		records, err := s.store.List(store.Filter{Conversation: conversation, Status: status})
		if err != nil {
			return problem.Of(err)
		}
		for _, r := range records {
			m := setup.ByID(r.ServerID)
			if m == nil || m.BuiltIn {
				continue
			}
			health := s.roster.Health(m, settings)
			if health.Phase == server.Starting { // The turn has tried it again, and how that ends is not known yet.
				_, err := s.roster.Open(ctx, m, 0)
				health = server.State{Problem: problem.Of(err), SignIn: errors.Is(err, server.ErrSignIn)}
			}
			switch {
			case r.Kind == store.KindQuestion:
				return problem.New("Ask again in the run's conversation, where you can answer it.",
					"%s Nobody was there, and the server could not wait.", r.Summary)
			case health.SignIn:
				return problem.New(fmt.Sprintf(`Sign in under Servers, or with "assent servers sign-in %s".`, m.Name), "%s",
					health.Problem.Cause)
			case health.Problem != nil:
				return problem.New(health.Problem.Remedy, "%s", s.mask(health.Problem.Cause))
			case !m.Reviewed || m.Withheld(catalog.Key{Kind: catalog.KindTool, Name: r.Tool}):
				return problem.New("Review it under Servers.", "The server %s has changed, so the run could not use it.", m.Name)
			}
		}
	}
	return nil
}

// announce sends a notification about a run. It leaves out the schedule's name and text, because notifications show on a locked
// screen.
func (s *Service) announce(outcome store.RunOutcome, paused bool) {
	switch {
	case s.options.Notify == nil:
	case paused:
		s.options.Notify("A schedule was paused", "It failed three times in a row. The Inbox says what to do.")
	case outcome == store.RunFailed:
		s.options.Notify("A scheduled run failed", "The Inbox says why, and what to do.")
	case outcome == store.RunWaiting:
		s.options.Notify("A scheduled run needs your answer", "It waits in the Inbox.")
	case outcome == store.RunFinished:
		s.options.Notify("A scheduled run has finished", "Its answer is among your conversations.")
	}
}

// settleFailures answers failed runs in the inbox. A no dismisses one. A yes also resumes its schedule, and runs that now.
func (s *Service) settleFailures(ctx context.Context, answers []inbox.Answer) error {
	again, err := s.inbox.Dismiss(answers)
	for _, q := range again {
		retry := func(ctx context.Context) error {
			in := s.In(q.Workspace)
			if err := in.PauseSchedule(q.Failure.Schedule, false); err != nil {
				return err
			}
			_, err := in.RunSchedule(ctx, q.Failure.Schedule)
			return err
		}
		if !s.options.Window {
			err = errors.Join(err, retry(ctx))
			continue
		}
		s.background(func() {
			if err := retry(context.WithoutCancel(ctx)); err != nil {
				s.notice(err.Error())
			}
		})
	}
	return err
}
