package memory

import (
	"slices"

	"assent/store"
)

// noteDenied is the kind of note that holds the digest of a call, in one turn, that the user said no to.
const noteDenied = "denied"

// Deny remembers that a call was denied: for good where the user said no, and otherwise while this memory lasts.
func (m *Memory) Deny(digest string, byUser bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.denied = append(m.denied, digest); byUser {
		m.shelf.Store.AddNote(m.conversation, store.Note{Kind: noteDenied, Body: []byte(digest)})
	}
}

// Denied reports whether a call was denied.
func (m *Memory) Denied(digest string) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	notes, err := m.shelf.Store.Notes(m.conversation, noteDenied)
	return slices.Contains(m.denied, digest) || slices.ContainsFunc(notes, func(n store.Note) bool { return string(n.Body) == digest }), err
}
