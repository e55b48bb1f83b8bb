package roster

import (
	"errors"

	"github.com/go-json-experiment/json"

	"assent/mcphost/server"
	"assent/policy/problem"
)

func healthKey(m *Member) string { return "problem/" + m.ID }

// NoteHealth remembers why a server could not be reached, or with nil that it could, so that
// other processes and later launches show it too.
func (r *Roster) NoteHealth(m *Member, err error) {
	var note []byte
	if err != nil {
		p := problem.Masked(err, func(text string) string { return r.Mask(m.Workspace, text) })
		note, _ = json.Marshal(server.State{Phase: server.Degraded, Problem: p, SignIn: errors.Is(err, server.ErrSignIn)})
	}
	// The note only informs a badge, so failing to keep it must not fail a call.
	if settings, err := r.store.Settings(); err == nil && settings[healthKey(m)] != string(note) {
		_ = r.store.SetPreference(healthKey(m), string(note))
		r.options.OnChange()
	}
}

// Health returns where a member's connection stands here, or else how it last failed anywhere.
// Settings are the profile's, freshly read.
func (r *Roster) Health(m *Member, settings map[string]string) server.State {
	r.mu.Lock()
	l := r.links[linkKey{m.Workspace, m.ID}]
	r.mu.Unlock()
	state := server.State{Phase: server.Idle}
	if l != nil {
		state = l.conn.State()
	}
	if state.Phase == server.Idle || state.Phase == server.Ready {
		_ = json.Unmarshal([]byte(settings[healthKey(m)]), &state) // No note leaves it as it is.
	}
	return state
}
