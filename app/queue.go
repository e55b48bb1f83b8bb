package app

import (
	"context"

	"assent/mcphost/chat"
	"assent/store"
)

// Queue implements [ConversationsAPI].
func (s conversationService) Queue(ctx context.Context, conversation, id string, message chat.Message) (chat.QueueOutcome, error) {
	ctx, done, err := s.begin(ctx, taskName{queuedWork, id})
	if err != nil {
		return chat.Returned, err
	}
	defer done()
	return s.chat.Queue(ctx, conversation, message)
}

// Unqueue implements [ConversationsAPI].
func (s conversationService) Unqueue(id string) { s.stop(taskName{queuedWork, id}) }

// DefaultBudget implements [ConversationsAPI].
func (conversationService) DefaultBudget() store.Budget { return chat.DefaultBudget() }

// ConversationMarks implements [ConversationsAPI].
func (s conversationService) ConversationMarks() (map[string]chat.Mark, error) {
	return s.chat.Marks(s.workspace, s.running())
}
