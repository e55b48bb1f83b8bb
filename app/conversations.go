package app

import (
	"context"
	"io"
	"slices"

	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/chat/toolbox"
	"assent/store"
)

// ConversationsAPI holds a workspace's conversations, and runs their turns.
type ConversationsAPI interface {
	// Conversations lists the workspace's, newest first.
	Conversations() ([]store.Conversation, error)
	Conversation(id string) (store.Conversation, error)
	NewConversation() (store.Conversation, error)
	// UpdateConversation saves the title, model, switches and draft.
	UpdateConversation(conversation store.Conversation) error
	DeleteConversation(id string) error
	// SearchConversations returns the latest conversations that hold every word: up to limit, or all for zero.
	SearchConversations(text string, limit int) ([]store.Match, error)
	// Transcript returns the page that ends before a Seq, or the last page for zero.
	Transcript(conversation string, before int64) (chat.Page, error)
	ExportConversation(id string, path string, format chat.Format) error
	// Send runs a turn to its end, with "update" events on the way. An error means that the message was not stored.
	Send(ctx context.Context, conversation string, message chat.Message) (chat.End, error)
	// Continue goes on with a turn that did not finish. Its paused questions are asked again.
	Continue(ctx context.Context, conversation string, options chat.Options) (chat.End, error)
	Regenerate(ctx context.Context, conversation string) (chat.End, error)
	// ShowVersion goes on with another version, counted from 1, of the user's message at a Seq.
	ShowVersion(conversation string, seq int64, number int) error
	// Stop stops a conversation's turn.
	Stop(conversation string)
	// Queue gives a message to a running turn, and waits until that takes it or ends. The caller makes up the id.
	Queue(ctx context.Context, conversation, id string, message chat.Message) (chat.QueueOutcome, error)
	// Unqueue withdraws a queued message, unless the turn has taken it.
	Unqueue(id string)
	// DefaultBudget has the limits that hold where the user has set none.
	DefaultBudget() store.Budget
	// ConversationMarks says which conversations are running, in any process, and which are paused.
	ConversationMarks() (map[string]chat.Mark, error)
}

type conversationService struct{ scope }

// Conversations implements [ConversationsAPI].
func (s conversationService) Conversations() ([]store.Conversation, error) {
	return s.store.Conversations(s.workspace)
}

// Conversation implements [ConversationsAPI].
func (s conversationService) Conversation(id string) (store.Conversation, error) {
	return s.store.Conversation(id)
}

// NewConversation implements [ConversationsAPI].
func (s conversationService) NewConversation() (store.Conversation, error) {
	return s.store.CreateConversation(store.Conversation{Workspace: s.workspace})
}

// WarmLikelyServer starts the server that a new conversation's first message most likely needs. A command
// calls it before it stores anything, since a server's start is the longest part of a short run.
func (s conversationService) WarmLikelyServer(text string) {
	setup, err := s.syncSetup()
	if err != nil {
		return // The turn reports it.
	}
	var tools []catalog.Tool
	for _, m := range setup.Members {
		for _, u := range m.UsableItems() {
			if u.Kind == catalog.KindTool {
				tools = append(tools, catalog.Tool{Alias: u.Alias, Server: m.Name, ServerID: m.ID})
			}
		}
	}
	if likely := toolbox.LikelyServers(tools, text); len(likely) > 0 {
		s.roster.Warm(setup.ByID(likely[0]))
	}
}

// UpdateConversation implements [ConversationsAPI].
func (s conversationService) UpdateConversation(c store.Conversation) error {
	visible := false
	_, err := s.store.UpdateConversation(c.ID, func(stored *store.Conversation) {
		// The page may not have heard of the automatic title yet.
		if c.Title == "" {
			c.Title = stored.Title
		}
		visible = stored.Title != c.Title || stored.Model != c.Model || !slices.Equal(stored.Off, c.Off)
		stored.Title, stored.Model, stored.Off, stored.Draft = c.Title, c.Model, c.Off, c.Draft
	})
	if err == nil && visible {
		s.conversationChanged(c.ID)
	}
	return err
}

// DeleteConversation implements [ConversationsAPI].
func (s conversationService) DeleteConversation(id string) error {
	if err := s.store.DeleteConversation(id); err != nil {
		return err
	}
	return s.applyConfig(s.erase(s.finishDeletions))
}

// SearchConversations implements [ConversationsAPI].
func (s conversationService) SearchConversations(text string, limit int) ([]store.Match, error) {
	return s.store.Search(s.workspace, text, limit)
}

// Transcript implements [ConversationsAPI].
func (s conversationService) Transcript(conversation string, before int64) (chat.Page, error) {
	return s.chat.Transcript(conversation, before)
}

// ExportConversation implements [ConversationsAPI].
func (s conversationService) ExportConversation(id, path string, format chat.Format) error {
	return save(path, func(w io.Writer) error { return s.chat.Export(w, id, format) })
}

// Send implements [ConversationsAPI].
func (s conversationService) Send(ctx context.Context, conversation string, message chat.Message) (chat.End, error) {
	return s.turn(ctx, conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		return s.chat.Send(ctx, conversation, message, onUpdate)
	})
}

// Continue implements [ConversationsAPI].
func (s conversationService) Continue(ctx context.Context, conversation string, options chat.Options) (chat.End, error) {
	return s.turn(ctx, conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		return s.chat.Continue(ctx, conversation, options, onUpdate)
	})
}

// Regenerate implements [ConversationsAPI].
func (s conversationService) Regenerate(ctx context.Context, conversation string) (chat.End, error) {
	return s.turn(ctx, conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		return s.chat.Regenerate(ctx, conversation, onUpdate)
	})
}

// ShowVersion implements [ConversationsAPI].
func (s conversationService) ShowVersion(conversation string, seq int64, number int) error {
	err := s.chat.ShowVersion(conversation, seq, number)
	if err == nil {
		s.conversationChanged(conversation, PartOverview) // Only one of the versions may be paused.
	}
	return err
}

// Stop implements [ConversationsAPI].
func (s conversationService) Stop(conversation string) { s.stop(taskName{turnWork, conversation}) }

func (s conversationService) turn(
	ctx context.Context, conversation string, run func(context.Context, func(chat.Update)) (chat.End, error),
) (chat.End, error) {
	ctx, done, err := s.begin(ctx, taskName{turnWork, conversation})
	if err != nil {
		return chat.End{}, err
	}
	defer done()
	s.conversationChanged(conversation, PartOverview)
	return run(ctx, func(update chat.Update) {
		s.emit(Event{Type: EventUpdate, Conversation: conversation, Update: &update})
		if update.Item != nil && update.Item.Kind == chat.ItemUser {
			s.conversationChanged(conversation) // The first message gives the title.
		}
	})
}
