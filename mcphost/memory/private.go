package memory

import (
	"errors"
	"slices"

	"assent/mcphost/result"
	"assent/policy/redact"
	"assent/store"
)

// The kinds of note that lead to a conversation's private values.
const (
	// noteRevealed holds a sealed value that the user revealed.
	noteRevealed = "revealed"
	// notePrivateResult holds the id of a call that had a private argument.
	notePrivateResult = "private_result"
	// noteRevelation holds a message of format 1, in which the user may have revealed a value.
	noteRevelation = "revelation"
)

// Redactor returns a workspace's redactor, made to mask this conversation's private and revealed values too.
func (m *Memory) Redactor(workspace *redact.Redactor) (*redact.Redactor, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.private == nil {
		values, err := m.loadPrivate(workspace)
		if err != nil {
			return nil, err
		}
		m.private = &values
	}
	if len(*m.private) == 0 {
		return workspace, nil
	}
	return workspace.With(redact.Private, *m.private...), nil
}

func (m *Memory) loadPrivate(redactor *redact.Redactor) (values []string, err error) {
	if m.conversation == "" {
		return nil, nil
	}
	notes, err := m.shelf.Store.Notes(m.conversation, noteRevealed, notePrivateResult, noteRevelation)
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		switch note.Kind {
		case noteRevealed:
			value, err := m.shelf.Store.Open(note.Body)
			if err != nil {
				return nil, err
			}
			values = append(values, string(value))
		case noteRevelation:
			values = append(values, redactor.Revealed(string(note.Body))...)
		default:
			r, err := m.shelf.Start(string(note.Body), func(result.Result) int { return 0 })
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return nil, err
			}
			values = append(values, privateValues(r)...)
		}
	}
	return values, nil
}

func privateValues(r result.Result) (values []string) {
	for _, secret := range r.Secrets {
		if secret.Kind == redact.Private {
			values = append(values, secret.Value)
		}
	}
	return values
}

// notePrivate remembers a result's private values, if any is new. The caller holds m.mu.
func (m *Memory) notePrivate(r result.Result) {
	values := privateValues(r)
	if m.private != nil {
		values = slices.DeleteFunc(values, func(v string) bool { return slices.Contains(*m.private, v) })
		*m.private = append(*m.private, values...)
	}
	if len(values) > 0 {
		m.shelf.Store.AddNote(m.conversation, store.Note{Kind: notePrivateResult, Body: []byte(r.Card.ID)})
	}
}

// Attach makes the private values of a call that was made by hand the conversation's too.
func (m *Memory) Attach(callID string) error {
	r, err := m.shelf.Start(callID, func(result.Result) int { return 0 })
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notePrivate(r)
	return err
}

// Reveal keeps masking a value that the user discloses to the model. Out of its first surroundings it may have no shape.
func (m *Memory) Reveal(secret redact.Secret) error {
	sealed, err := m.shelf.Store.Seal([]byte(secret.Value))
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shelf.Store.AddNote(m.conversation, store.Note{Kind: noteRevealed, Body: sealed})
	m.private = nil
	return nil
}
