package store

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const lastSeq = math.MaxInt64

// Message is one item of a conversation.
type Message struct {
	// Seq orders a conversation's messages. The holder of its lock numbers them, from 1.
	Seq  int64
	Turn string
	Role string
	// Text is what search finds: the user's or the assistant's words, and the names of attachments.
	Text string
	// Body is the caller's own encoding of the message.
	Body []byte
	Time time.Time
}

// AppendMessage stores a message, in place of any with the same Seq. It is queued,
// so the Body must not change afterwards. A deleted conversation takes no messages.
func (s *Store) AppendMessage(conversation string, m Message) {
	m.Time = orNow(m.Time)
	s.enqueue(func(t *tx) { t.putMessage(conversation, m) })
}

func (t *tx) putMessage(conversation string, m Message) {
	at := orNow(m.Time).UnixMicro()
	if t.exec(`UPDATE conversations SET updated = max(updated, ?) WHERE id = ?`, at, conversation) == 0 {
		return
	}
	insert := func() int64 {
		return t.exec(`INSERT OR IGNORE INTO messages (conversation, seq, turn, role, time, text, body) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			conversation, m.Seq, m.Turn, m.Role, at, m.Text, m.Body)
	}
	if insert() == 0 {
		taken := collect(t.query(`SELECT id FROM messages WHERE conversation = ? AND seq = ?`, conversation, m.Seq), itself[int64])
		t.deleteMessages(t.conversation(conversation).Workspace, conversation, t.encode(taken))
		insert()
	}
}

const messageColumns = `SELECT seq, turn, role, time, text, body FROM messages `

// messagesOf finds nothing of a deleted conversation, whose messages may still be there.
const messagesOf = messageColumns + `WHERE conversation = (SELECT id FROM conversations WHERE id = ?)`

// Messages returns, oldest first, the last limit messages that come before a Seq.
// A zero before means the end, and a zero limit means all.
func (s *Store) Messages(conversation string, before int64, limit int) (page []Message, err error) {
	err = s.read(func(t *tx) {
		page = collect(t.query(messagesOf+` AND seq < ? ORDER BY seq DESC LIMIT ?`,
			conversation, cmp.Or(before, lastSeq), cmp.Or(limit, -1)), messageFields)
	})
	slices.Reverse(page)
	return page, err
}

// MessagesOfRole returns, oldest first, the messages with a role that come before a Seq.
func (s *Store) MessagesOfRole(conversation, role string, before int64) (all []Message, err error) {
	err = s.read(func(t *tx) {
		all = collect(t.query(messagesOf+` AND seq < ? AND role = ? ORDER BY seq`,
			conversation, before, role), messageFields)
	})
	return all, err
}

func messageFields(m *Message) []any {
	return []any{&m.Seq, &m.Turn, &m.Role, instant{&m.Time}, &m.Text, &m.Body}
}

// deletingMessages returns the steps that remove the messages from a Seq on, the last first.
func (t *tx) deletingMessages(workspace, conversation string, from int64) []step {
	rows := t.query(
		`SELECT id, octet_length(text) + coalesce(length(body), 0) FROM messages WHERE conversation = ? AND seq >= ? ORDER BY seq DESC`,
		conversation, from)
	return t.batches(rows, func(t *tx, ids string) { t.deleteMessages(workspace, conversation, ids) })
}

func (t *tx) deleteMessages(workspace, conversation, ids string) {
	const chosen = `+conversation = ? AND id` + inBatch
	t.exec(`INSERT INTO message_search (message_search, rowid, facets, words) SELECT 'delete', `+messageEntry+
		` FROM messages, (SELECT ? AS workspace)
		WHERE text <> '' AND id <= (SELECT indexed_message FROM profile) AND `+chosen+` ORDER BY id`, workspace, conversation, ids)
	t.exec(`DELETE FROM messages WHERE `+chosen, conversation, ids)
	// SQLite gives the freed ids to the next messages, which the index must not skip.
	t.exec(`UPDATE profile SET indexed_message = min(indexed_message, (SELECT coalesce(max(id), 0) FROM messages))`)
}
