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

// Conversations implements [API].
func (s *Service) Conversations() ([]store.Conversation, error) {
	return s.store.Conversations(s.current())
}

// NewConversation implements [API].
func (s *Service) NewConversation() (store.Conversation, error) {
	return s.store.CreateConversation(store.Conversation{Workspace: s.current()})
}

// Anticipate starts the server that a new conversation's first message most likely needs. A command
// calls it before it stores anything, since a server's start is the longest part of a short run.
func (s *Service) Anticipate(text string) {
	view, err := s.view()
	if err != nil {
		return // The turn reports it.
	}
	var tools []catalog.Tool
	for _, m := range view.Members {
		for _, u := range m.Offered() {
			if u.Kind == catalog.KindTool {
				tools = append(tools, catalog.Tool{Alias: u.Alias, Server: m.Name, ServerID: m.ID})
			}
		}
	}
	if likely := toolbox.LikelyServers(tools, text); len(likely) > 0 {
		s.roster.Warm(view.ByID(likely[0]))
	}
}

// UpdateConversation implements [API].
func (s *Service) UpdateConversation(c store.Conversation) error {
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
		s.changed()
	}
	return err
}

// DeleteConversation implements [API].
func (s *Service) DeleteConversation(id string) error {
	if err := s.store.DeleteConversation(id); err != nil {
		return err
	}
	return s.applied(s.undo.Forget(id))
}

// SearchConversations implements [API].
func (s *Service) SearchConversations(text string) ([]store.Match, error) {
	return s.store.Search(s.current(), text, 0)
}

// Transcript implements [API].
func (s *Service) Transcript(conversation string, before int64) (chat.Page, error) {
	return s.chat.Transcript(conversation, before)
}

// ExportConversation implements [API].
func (s *Service) ExportConversation(id, path string) error {
	format := chat.Markdown
	if hasExtension(path, ".json") {
		format = chat.JSON
	}
	return save(path, func(w io.Writer) error { return s.chat.Export(w, id, format) })
}

// Send implements [API].
func (s *Service) Send(ctx context.Context, conversation string, message chat.Message) (chat.End, error) {
	return s.turn(ctx, conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		return s.chat.Send(ctx, conversation, message, onUpdate)
	})
}

// Continue implements [API].
func (s *Service) Continue(ctx context.Context, conversation string, maxSteps int) (chat.End, error) {
	return s.turn(ctx, conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		return s.chat.Continue(ctx, conversation, maxSteps, onUpdate)
	})
}

// Regenerate implements [API].
func (s *Service) Regenerate(ctx context.Context, conversation string) (chat.End, error) {
	return s.turn(ctx, conversation, func(ctx context.Context, onUpdate func(chat.Update)) (chat.End, error) {
		return s.chat.Regenerate(ctx, conversation, onUpdate)
	})
}

func (s *Service) turn(ctx context.Context, conversation string, run func(context.Context, func(chat.Update)) (chat.End, error)) (chat.End, error) {
	ctx, done, err := s.begin(ctx, conversation)
	if err != nil {
		return chat.End{}, err
	}
	defer done()
	s.changed()
	return run(ctx, func(update chat.Update) {
		s.emit(Event{Type: EventUpdate, Conversation: conversation, Update: &update})
		if update.Item != nil && update.Item.Kind == chat.ItemUser {
			s.changed() // The first message gives the title.
		}
	})
}
