package store

// Note is one small thing that a conversation remembers. Its kind and its body are the caller's own.
type Note struct {
	Kind string
	Body []byte
}

// AddNote adds a note to a conversation that exists. It is queued, so the Body must not change afterwards.
func (s *Store) AddNote(conversation string, n Note) {
	s.enqueue(func(t *tx) {
		t.exec(`INSERT INTO notes SELECT id, ?, ? FROM conversations WHERE id = ?`, n.Kind, n.Body, conversation)
	})
}

// Notes returns a conversation's notes of some kinds, oldest first.
func (s *Store) Notes(conversation string, kinds ...string) (notes []Note, err error) {
	err = s.read(func(t *tx) {
		rows := t.query(`SELECT kind, body FROM notes WHERE conversation = ? AND kind IN (SELECT value FROM json_each(?)) ORDER BY rowid`,
			conversation, t.encode(kinds))
		notes = collect(rows, func(n *Note) []any { return []any{&n.Kind, &n.Body} })
	})
	return notes, err
}
