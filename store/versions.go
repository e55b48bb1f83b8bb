package store

import (
	"strconv"
	"strings"
)

// Version names one of the courses that a conversation took from a user's message on. Only the version on show
// is the conversation's messages. The others are set aside, where neither [Store.Messages] nor a search sees them.
type Version struct {
	// Original is the caller's name for the message's first version. It has no slash.
	Original string
	// Number counts the message's versions, from 0.
	Number int
}

// setAsideUnder is what the messages of a version that is set aside have in place of their conversation's id.
// So they keep their rows and their entries in the search index, and a switch costs no indexing.
func (v Version) setAsideUnder(conversation string) string {
	return conversation + "/" + v.Original + "/" + strconv.Itoa(v.Number)
}

// versionsAside returns the names under which a conversation's versions are set aside. "0" is the character after "/".
func (t *tx) versionsAside(conversation string) []string {
	return collect(t.query(`SELECT DISTINCT conversation FROM messages WHERE conversation > ?1 || '/' AND conversation < ?1 || '0'`,
		conversation), itself[string])
}

// VersionCounts says how many versions each message of a conversation has, by its [Version.Original].
// Messages with only one are left out.
func (s *Store) VersionCounts(conversation string) (map[string]int, error) {
	return peeked(s, func(t *tx) map[string]int {
		counts := map[string]int{}
		for _, name := range t.versionsAside(conversation) {
			original, _, _ := strings.Cut(strings.TrimPrefix(name, conversation+"/"), "/")
			counts[original] = max(counts[original], 1) + 1
		}
		return counts
	})
}

// VersionMessages returns, oldest first, the messages of a version that is set aside.
func (s *Store) VersionMessages(conversation string, v Version) ([]Message, error) {
	return peeked(s, func(t *tx) []Message {
		return collect(t.query(messageColumns+`WHERE conversation = ? ORDER BY seq`, v.setAsideUnder(conversation)), messageFields)
	})
}

// VersionSwitch replaces a conversation's messages from a Seq on.
type VersionSwitch struct {
	From int64
	// SetAside is the version as which those messages are kept. If it is nil, they are deleted.
	SetAside *Version
	// Show, unless it is nil, is the version that takes their place.
	Show *Version
	// Put are messages to store afterwards, in place of any with the same Seq.
	Put []Message
}

// SwitchVersion makes a switch, all of it or none. The caller holds the conversation's lock.
func (s *Store) SwitchVersion(conversation string, v VersionSwitch) error {
	if err := s.index(); err != nil {
		return err
	}
	return s.write(func(t *tx) {
		// A message can be indexed only while it is on show, and erasing takes each one to be indexed.
		for t.indexBehind() {
			t.indexSome()
		}
		const move = `UPDATE messages SET conversation = ? WHERE conversation = ? AND seq >= ?`
		if workspace := t.conversation(conversation).Workspace; v.SetAside != nil {
			t.exec(move, v.SetAside.setAsideUnder(conversation), conversation, v.From)
		} else {
			for _, step := range t.deletingMessages(workspace, conversation, v.From) {
				step(t)
			}
		}
		if v.Show != nil && t.exec(move, conversation, v.Show.setAsideUnder(conversation), v.From) == 0 {
			t.fail(notFound("version of the message", strconv.Itoa(v.Show.Number+1)))
		}
		for _, m := range v.Put {
			t.putMessage(conversation, m)
		}
	})
}
