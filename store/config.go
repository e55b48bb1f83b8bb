package store

import "assent/policy"

// Config is all that a workspace's decisions rest on, as of one moment.
type Config struct {
	// Generation is what [Store.Generation] returned at that moment.
	Generation int64
	Workspace  Workspace
	Roots      []Root
	Servers    []Server
	// Pins holds the catalog's documents by server id.
	Pins map[string]Pinned
	// Rules includes the grants of every conversation, and rules that have ended.
	Rules []policy.Rule
	// Skills includes the roots' AGENTS.md files that were offered.
	Skills []Skill
	Notes  []WorkspaceNote
	// Models has the default first.
	Models   []Model
	Settings map[string]string
}

// Config loads the configuration of the workspace with that id.
func (s *Store) Config(workspace string) (Config, error) {
	var c Config
	err := s.readUnqueued(func(t *tx) {
		c = Config{
			Generation: t.generation(),
			Workspace:  t.workspace(workspace),
			Roots:      t.roots(workspace),
			Servers:    t.servers(workspace),
			Pins:       t.pins(workspace),
			Rules:      collect(t.query(`SELECT document FROM rules WHERE workspace = ? ORDER BY rowid`, workspace), asDocument[policy.Rule]),
			Skills:     t.skills(workspace),
			Notes:      t.workspaceNotes(workspace),
			Models:     t.models(),
			Settings:   t.settings(),
		}
	})
	return c, err
}

// Generation returns a number that grows whenever any process changes any of the
// profile's configuration or secrets.
func (s *Store) Generation() (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return 0, errClosed
	}
	t := tx{dbConn: s.conn} // One statement needs no transaction around it.
	n := t.generation()
	return n, s.explain(t.err)
}

func peeked[T any](s *Store, get func(*tx) T) (v T, err error) {
	err = s.readUnqueued(func(t *tx) { v = get(t) })
	return v, err
}

func (t *tx) generation() (n int64) {
	t.query(`SELECT generation FROM profile`).one(&n)
	return n
}

func (t *tx) bump() { t.exec(`UPDATE profile SET generation = generation + 1`) }

// configure commits a change together with the record that describes it. The
// record's kind defaults to [KindSetting], and its workspace to the one changed.
func (s *Store) configure(workspace string, r Record, change func(*tx)) error {
	return s.writeHistory(func(t *tx, k *keys) {
		change(t)
		t.configured(k, workspace, r)
	})
}

func (t *tx) configured(k *keys, workspace string, r Record) {
	if r.Workspace == "" {
		r.Workspace = workspace
	}
	t.bump()
	t.note(k, r)
}

// Settings returns the profile's settings and preferences.
func (s *Store) Settings() (map[string]string, error) { return peeked(s, (*tx).settings) }

func (t *tx) settings() map[string]string {
	settings := map[string]string{}
	var key, value string
	for rows := t.query(`SELECT key, value FROM settings`); rows.next(&key, &value); {
		settings[key] = value
	}
	return settings
}

const putSetting = `INSERT OR REPLACE INTO settings VALUES (?, ?)`

// SetSetting changes a setting of the profile.
func (s *Store) SetSetting(key, value string, r Record) error {
	return s.configure(ProfileScope, r, func(t *tx) { t.exec(putSetting, key, value) })
}

// SetPreference changes a setting on which no decision rests, such as the
// window's size. It leaves no record and keeps the generation.
func (s *Store) SetPreference(key, value string) error {
	return s.write(func(t *tx) { t.exec(putSetting, key, value) })
}
