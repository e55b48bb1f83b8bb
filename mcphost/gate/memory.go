package gate

import (
	"slices"
	"sync"

	"assent/mcphost/roster"
	"assent/policy/origin"
	"assent/policy/redact"
)

// memory is what a conversation has seen and agreed to. It is rebuilt from the kept results at
// each turn's first call, so it is the same in whichever process the conversation goes on.
type memory struct {
	origins origin.Index

	mu     sync.Mutex
	loaded bool
	// partial holds the files that the model last saw only cut, masked or converted.
	partial map[string]bool
	// private holds the values of private arguments, and those that the user revealed.
	private []string
	// unread is what the user typed, until it has been searched for revealed values.
	unread []string
	// fetched holds the calls made by hand whose results the user attached.
	fetched []string
}

// Typed tells the gate of text that the user wrote.
func (t *Turn) Typed(text string) {
	t.memory.origins.AddTyped(text)
	t.memory.mu.Lock()
	defer t.memory.mu.Unlock()
	t.memory.unread = append(t.memory.unread, text)
}

// Masker returns a function that masks secrets, the conversation's private and revealed values among them.
func (t *Turn) Masker() (func(string) string, error) {
	view, _, err := t.current()
	if err != nil {
		return nil, err
	}
	redactor, err := t.memory.redactor(t, view)
	return (&plan{redactor: redactor}).mask, err
}

// Attached tells the gate of text that went with a message.
func (t *Turn) Attached(name, text string) {
	t.memory.origins.AddResult(origin.Result{Label: name, Text: text, File: true})
}

// AttachedCall tells the gate that a resource or a prompt went with a message.
func (t *Turn) AttachedCall(id string) {
	if k, _, err := t.gate.kept(id); err == nil { // Retention may have erased it.
		t.memory.mu.Lock()
		defer t.memory.mu.Unlock()
		t.memory.fetched = append(t.memory.fetched, id)
		t.memory.remember(k)
	}
}

func (m *memory) attached(id string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(m.fetched, id)
}

func (m *memory) load(t *Turn) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loaded || t.scope.Conversation == "" {
		return nil
	}
	for stored, err := range t.gate.store.Results(t.scope.Conversation) {
		if err != nil {
			return err
		}
		k, err := t.gate.decode(stored.Body)
		if err != nil {
			return err
		}
		m.remember(k)
	}
	m.loaded = true
	return nil
}

func (m *memory) add(k *kept) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.remember(k)
}

func (m *memory) remember(k *kept) {
	m.origins.AddApproved(k.ServerID, k.Call.Tool, k.Approved)
	if text := k.text(); text != "" {
		m.origins.AddResult(origin.Result{CallID: k.Call.ID, Label: k.Label, ServerID: k.ServerID, Text: text, File: k.File, Sensitive: k.Sensitive})
	}
	if k.Path != "" {
		if m.partial == nil {
			m.partial = map[string]bool{}
		}
		m.partial[k.Path] = !k.Whole
	}
	for _, secret := range k.secrets {
		if secret.Kind == redact.Private {
			m.private = append(m.private, secret.Value)
		}
	}
}

func (m *memory) sawPart(path string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.partial[path]
}

// redactor masks the conversation's private values too.
func (m *memory) redactor(t *Turn, view *roster.View) (*redact.Redactor, error) {
	if err := m.load(t); err != nil {
		return nil, err
	}
	redactor, err := view.Redactor()
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, text := range m.unread {
		m.private = append(m.private, redactor.Revealed(text)...)
	}
	if m.unread = nil; len(m.private) == 0 {
		return redactor, nil
	}
	return redactor.With(redact.Private, m.private...), nil
}
