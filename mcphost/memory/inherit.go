package memory

import (
	"errors"

	"assent/store"
)

// Inherit takes in results that were stored without this memory, under a conversation that may be another. The
// transcript must by now name any that is another's.
func (m *Memory) Inherit(conversation string, calls ...string) error {
	defer m.Refresh()
	if conversation != m.conversation {
		pages, err := m.shelf.Store.Notes(conversation, notePage)
		if err != nil {
			return err
		}
		for _, page := range pages {
			m.shelf.Store.AddNote(m.conversation, page)
		}
	}
	for _, call := range calls {
		if err := m.Attach(call); err != nil && !errors.Is(err, store.ErrNotFound) { // A call that a crash cut short has no result.
			return err
		}
	}
	return nil
}
