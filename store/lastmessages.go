package store

// LastMessage is how a conversation ends.
type LastMessage struct {
	Conversation, Role string
	// Body is left out unless the message has the role that was asked for.
	Body []byte
}

// LastMessages returns the last message of each of a workspace's latest conversations, other apps' aside.
func (s *Store) LastMessages(workspace, roleWithBody string, limit int) (all []LastMessage, err error) {
	err = s.read(func(t *tx) {
		rows := t.query(`SELECT conversation, role, CASE role WHEN ? THEN body END
			FROM (SELECT id AS latest FROM conversations WHERE workspace = ? AND `+appOfConversation+` = ''`+latestFirst+` LIMIT ?)
			CROSS JOIN messages ON conversation = latest AND seq = (SELECT max(seq) FROM messages WHERE conversation = latest)`,
			roleWithBody, workspace, limit)
		all = collect(rows, func(m *LastMessage) []any { return []any{&m.Conversation, &m.Role, &m.Body} })
	})
	return all, err
}
