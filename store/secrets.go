package store

// ProfileScope is the scope of secrets that belong to no workspace, such as a
// model's key. Any other scope is a workspace's id.
const ProfileScope = ""

// ModelSecret is the key, in [ProfileScope], of a model's API key. It is removed with the model.
func ModelSecret(model string) string { return "model/" + model }

// ServerSecret is the key, in its workspace's scope, of a secret that is removed with the server.
func ServerSecret(serverID, name string) string { return "server/" + serverID + "/" + name }

func secretPurpose(scope, key string) string { return "secret\x00" + scope + "\x00" + key }

// Secret returns a stored secret, or [ErrNotFound].
func (s *Store) Secret(scope, key string) (string, error) {
	var sealed []byte
	err := s.readUnqueued(func(t *tx) {
		if !t.query(`SELECT sealed FROM secrets WHERE workspace = ? AND key = ?`, scope, key).one(&sealed) {
			t.fail(refusal(ErrNotFound, "Enter it again.", "The secret %q is not stored.", key))
		}
	})
	if err != nil {
		return "", err
	}
	return s.openSecret(scope, key, sealed)
}

func (s *Store) openSecret(scope, key string, sealed []byte) (string, error) {
	k, err := s.loadKeys()
	if err != nil {
		return "", err
	}
	plain, err := k.open(sealed, secretPurpose(scope, key))
	return string(plain), err
}

// SetSecret stores a secret. It bumps the generation, so that every process learns to mask it.
func (s *Store) SetSecret(scope, key, value string) error {
	return s.writeHistory(func(t *tx, k *keys) {
		if scope != ProfileScope {
			t.workspace(scope)
		}
		t.exec(`INSERT OR REPLACE INTO secrets VALUES (?, ?, ?)`, scope, key, k.seal([]byte(value), secretPurpose(scope, key)))
		t.bump()
	})
}

// DeleteSecret removes a secret, if it is there.
func (s *Store) DeleteSecret(scope, key string) error {
	return s.write(func(t *tx) {
		if t.deleteSecret(scope, key) {
			t.bump()
		}
	})
}

func (t *tx) deleteSecret(scope, key string) bool {
	return t.exec(`DELETE FROM secrets WHERE workspace = ? AND key = ?`, scope, key) > 0
}

// SecretValues returns every stored secret by its scope, for redaction.
func (s *Store) SecretValues() (map[string][]string, error) {
	type secret struct {
		scope, key string
		sealed     []byte
	}
	var secrets []secret
	err := s.readUnqueued(func(t *tx) {
		secrets = collect(t.query(`SELECT workspace, key, sealed FROM secrets`),
			func(v *secret) []any { return []any{&v.scope, &v.key, &v.sealed} })
	})
	values := map[string][]string{}
	for _, v := range secrets {
		value, err := s.openSecret(v.scope, v.key, v.sealed)
		if err != nil {
			return nil, err
		}
		values[v.scope] = append(values[v.scope], value)
	}
	return values, err
}
