package app

import (
	"context"
	"errors"
	"slices"

	"assent/mcphost/access"
	"assent/mcphost/chat"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/undo"
	"assent/policy/problem"
)

// InboxAPI lists and settles the open questions of every workspace.
type InboxAPI interface {
	// Inbox lists the open questions, oldest first, and then the scheduled runs that failed. Ask again on an "inbox" event.
	Inbox() ([]InboxItem, error)
	// OpenQuestion returns a question as it stands now. A paused one is judged anew, and may be withdrawn.
	OpenQuestion(ctx context.Context, id string) (inbox.Question, error)
	// PreviewChange shows one change of a conversation's change set.
	PreviewChange(ctx context.Context, conversation string, change undo.Change) (access.ChangePreview, error)
	// Answer settles open questions: all of them, or none. Calls that were paused then run, and their turns go on.
	// The window does not wait for that. A command does.
	Answer(ctx context.Context, answers []inbox.Answer) error
}

type inboxService struct{ scope }

// InboxItem is an open question, with the names of where it comes from.
type InboxItem struct {
	inbox.Question
	WorkspaceName string `json:"workspaceName"`
	// Title is its conversation's.
	Title string `json:"title,omitempty"`
	// Scheduled says that it comes from a schedule's run.
	Scheduled bool `json:"scheduled,omitempty"`
}

// Inbox implements [InboxAPI].
func (s inboxService) Inbox() ([]InboxItem, error) {
	s.listAbandonedReviews()
	entries, err := s.inbox.OpenQuestions()
	items := make([]InboxItem, len(entries))
	for i, e := range entries {
		// Either may be deleted at this very moment, and the question with it.
		workspace, _ := s.store.Workspace(e.Workspace)
		conversation, _ := s.store.Conversation(e.Conversation)
		schedule, _ := s.store.ScheduleOf(e.Conversation)
		items[i] = InboxItem{e.Question, workspace.Name, conversation.Title, schedule != "" || e.Site != ""}
	}
	failures, unread := s.inbox.Failures()
	for _, q := range failures {
		workspace, _ := s.store.Workspace(q.Workspace)
		items = append(items, InboxItem{q, workspace.Name, q.Failure.Name, true})
	}
	return items, errors.Join(err, unread)
}

// listAbandonedReviews brings the inbox up to date with each change set whose process died before it could, or that has gone.
func (s inboxService) listAbandonedReviews() {
	stages := s.roster.BuiltIn().Stages
	conversations, _ := stages.Conversations() // A set that cannot be read says so when its conversation goes on.
	open, _ := s.inbox.OpenQuestions()         // The caller reads them again, and reports a failure.
	for _, e := range slices.DeleteFunc(open, func(e inbox.Entry) bool { return !e.IsReview() }) {
		conversations = slices.DeleteFunc(conversations, func(id string) bool { return id == e.Conversation })
		if e.State == inbox.Paused && stages.Set(e.Conversation).ChangedSince(e.Asked) {
			conversations = append(conversations, e.Conversation)
		}
	}
	for _, id := range conversations {
		if !slices.Contains(s.running(), id) {
			_ = s.chat.LeaveReviewInInbox(id)
		}
	}
}

// PreviewChange implements [InboxAPI].
func (s inboxService) PreviewChange(ctx context.Context, conversation string, change undo.Change) (none access.ChangePreview, _ error) {
	c, err := s.store.Conversation(conversation)
	if err != nil {
		return none, err
	}
	setup, err := s.roster.Setup(c.Workspace)
	if err != nil {
		return none, err
	}
	redactor, err := setup.Redactor()
	if err != nil {
		return none, err
	}
	return access.PreviewChange(ctx, s.roster.BuiltIn().Stages.Set(conversation), setup.ByID(folders.Name).Space, change, redactor), nil
}

// OpenQuestion implements [InboxAPI].
func (s inboxService) OpenQuestion(ctx context.Context, id string) (inbox.Question, error) {
	if q, failed := s.inbox.Failure(id); failed {
		return q, nil
	}
	entries, err := s.inbox.OpenQuestions(id)
	if err != nil {
		return inbox.Question{}, err
	} else if len(entries) == 0 {
		return inbox.Question{}, problem.New("It may have been answered or withdrawn.", "No question with the id %.80q is open.", id)
	}
	e := entries[0]
	switch {
	case e.State != inbox.Paused:
	case e.Site != "":
		err = s.gate.CheckLeftSite(e)
	case e.App != "":
		e, err = s.gateway().Reopen(ctx, e)
	case e.Conversation == "":
		e, err = s.In(e.Workspace).handTurn(e.Call).Reopen(ctx, e)
	default:
		e, err = s.chat.Reopen(ctx, e)
	}
	return e.Question, err
}

// Answer implements [InboxAPI].
func (s inboxService) Answer(ctx context.Context, answers []inbox.Answer) error {
	if len(answers) > 0 {
		if _, failed := s.inbox.Failure(answers[0].ID); failed {
			return s.settleFailures(ctx, answers)
		}
	}
	adopted, err := s.inbox.Answer(ctx, answers...)
	for len(adopted) > 0 {
		// A conversation's calls go together, so that they keep their order.
		first := adopted[0]
		together := func(e inbox.Entry) bool {
			return e.ID == first.ID || (e.Conversation != "" && e.Conversation == first.Conversation)
		}
		group := slices.DeleteFunc(slices.Clone(adopted), func(e inbox.Entry) bool { return !together(e) })
		if adopted = slices.DeleteFunc(adopted, together); !s.options.Window {
			err = errors.Join(err, s.resume(ctx, group))
			continue
		}
		s.background(func() {
			if err := s.resume(context.WithoutCancel(ctx), group); err != nil {
				s.notice(err.Error())
			}
		})
	}
	return err
}

// resume runs the calls of answered questions that this process has adopted: one made by hand, or some of one conversation.
func (s inboxService) resume(ctx context.Context, adopted []inbox.Entry) (err error) {
	first := adopted[0]
	if in := s.In(first.Workspace); first.Site != "" {
		err = s.gate.SettleLeftSite(first)
	} else if first.Conversation == "" {
		_, err = in.byHand(ctx, gate.Resume(first))
	} else if first.App != "" {
		err = s.resumeForApp(ctx, adopted)
	} else {
		_, err = in.turn(ctx, first.Conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
			return s.chat.RunAnswered(ctx, first.Conversation, onUpdate)
		})
	}
	return errors.Join(err, s.inbox.Release(inbox.IDs(adopted)...))
}
