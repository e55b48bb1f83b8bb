package store

// Models lists the profile's models, the default first.
func (s *Store) Models() ([]Model, error) { return peeked(s, (*tx).models) }

func (t *tx) models() []Model {
	return collect(t.query(`SELECT document FROM models ORDER BY rank DESC, rowid`), asDocument[Model])
}

// AddModel adds a model. The first is the default.
func (s *Store) AddModel(m Model, r Record) error {
	return s.configure(ProfileScope, r, func(t *tx) {
		if t.exec(`INSERT OR IGNORE INTO models VALUES (?, 0, ?)`, m.Name, t.encode(m)) == 0 {
			t.fail(exists("model", m.Name))
		}
	})
}

// UpdateModel replaces the model of that name.
func (s *Store) UpdateModel(m Model, r Record) error {
	return s.configure(ProfileScope, r, func(t *tx) {
		t.changeModel(`UPDATE models SET document = ?2 WHERE name = ?1`, m.Name, t.encode(m))
	})
}

// SetDefaultModel makes a model the default.
func (s *Store) SetDefaultModel(name string, r Record) error {
	return s.configure(ProfileScope, r, func(t *tx) {
		t.changeModel(`UPDATE models SET rank = (SELECT max(rank) + 1 FROM models) WHERE name = ?`, name)
	})
}

// RemoveModel removes a model and its key. Conversations that used it take the default.
func (s *Store) RemoveModel(name string, r Record) error {
	return s.configure(ProfileScope, r, func(t *tx) {
		t.changeModel(`DELETE FROM models WHERE name = ?`, name)
		t.exec(`UPDATE conversations SET model = '' WHERE model = ?`, name)
		t.deleteSecret(ProfileScope, ModelSecret(name))
	})
}

func (t *tx) changeModel(query, name string, args ...any) {
	if t.exec(query, append([]any{name}, args...)...) == 0 {
		t.fail(notFound("model", name))
	}
}
