package store

import (
	"cmp"
	"time"
)

// appOfConversation reads the note that marks another app's conversation.
const appOfConversation = `coalesce((SELECT CAST(body AS TEXT) FROM notes WHERE conversation = conversations.id AND kind = 'app'), '')`

const conversationColumns = `SELECT id, workspace, updated, title, model, off, draft, ` + appOfConversation + ` FROM conversations `

func conversationFields(c *Conversation) []any {
	return []any{&c.ID, &c.Workspace, instant{&c.Updated}, &c.Title, &c.Model, document{&c.Off}, &c.Draft, &c.App}
}

// CreateConversation adds a conversation, filling in its id and time where they are zero. It is queued.
func (s *Store) CreateConversation(c Conversation) (Conversation, error) {
	c.ID, c.Updated = cmp.Or(c.ID, NewID()), orNow(c.Updated)
	off, err := peeked(s, func(t *tx) string {
		t.workspace(c.Workspace)
		return t.encode(c.Off)
	})
	if err != nil {
		return c, err
	}
	s.enqueue(func(t *tx) {
		t.exec(`INSERT OR IGNORE INTO conversations SELECT ?, id, ?, ?, ?, ?, ? FROM workspaces WHERE id = ?`,
			c.ID, c.Updated.UnixMicro(), c.Title, c.Model, off, c.Draft, c.Workspace)
		if c.App != "" {
			t.exec(`INSERT INTO notes SELECT id, 'app', ? FROM conversations WHERE id = ?`, []byte(c.App), c.ID)
		}
	})
	return c, nil
}

// Conversation returns one conversation, or [ErrNotFound].
func (s *Store) Conversation(id string) (c Conversation, err error) {
	err = s.read(func(t *tx) { c = t.conversation(id) })
	return c, err
}

func (t *tx) conversation(id string) (c Conversation) {
	if !t.query(conversationColumns+`WHERE id = ?`, id).one(conversationFields(&c)...) {
		t.fail(notFound("conversation", id))
	}
	return c
}

const latestFirst = ` ORDER BY updated DESC, rowid DESC`

// Conversations lists a workspace's conversations, the one with the latest message first.
func (s *Store) Conversations(workspace string) (all []Conversation, err error) {
	err = s.read(func(t *tx) {
		all = collect(t.query(conversationColumns+`WHERE workspace = ?`+latestFirst, workspace), conversationFields)
	})
	return all, err
}

// UpdateConversation calls change inside the transaction, and stores the title,
// model, switches and draft that it leaves. A change of switches bumps the generation.
func (s *Store) UpdateConversation(id string, change func(*Conversation)) (c Conversation, err error) {
	err = s.write(func(t *tx) {
		if c = t.conversation(id); t.err != nil {
			return
		}
		before := t.encode(c.Off)
		change(&c)
		off := t.encode(c.Off)
		t.exec(`UPDATE conversations SET title = ?, model = ?, off = ?, draft = ? WHERE id = ?`, c.Title, c.Model, off, c.Draft, id)
		if off != before {
			t.bump()
		}
	})
	return c, err
}

// TouchConversation says that something other than a message has just happened in a conversation. It is queued.
func (s *Store) TouchConversation(id string) {
	now := time.Now().UnixMicro()
	s.enqueue(func(t *tx) { t.exec(`UPDATE conversations SET updated = max(updated, ?) WHERE id = ?`, now, id) })
}

// TitleConversation gives a title to a conversation that has none. It is queued.
func (s *Store) TitleConversation(id, title string) {
	s.enqueue(func(t *tx) { t.exec(`UPDATE conversations SET title = ? WHERE id = ? AND title = ''`, title, id) })
}
