package roster

import (
	"context"
	"crypto/ed25519"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/importer"
	"assent/mcphost/server/launch"
	"assent/policy/redact"
	"assent/store"
)

// Redactor masks the known shapes of secret, and every secret that this workspace or a model stores or refers to.
// Of other workspaces' secrets it masks the generated ones, which no text holds by chance.
func (s *Setup) Redactor() (*redact.Redactor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.redactor != nil {
		return s.redactor, nil
	}
	key, err := s.store.DeriveKey("masks")
	if err != nil {
		return nil, err
	}
	stored, err := s.store.SecretValues()
	if err != nil {
		return nil, err
	}
	values := s.referredSecrets()
	for _, scope := range slices.Sorted(maps.Keys(stored)) {
		own := scope == s.Workspace.ID || scope == store.ProfileScope
		for _, value := range stored[scope] {
			values = append(values, slices.DeleteFunc(secretsIn(value), func(s string) bool { return !own && !redact.IsGenerated(s) })...)
		}
	}
	s.redactor = redact.New(key, values...).WithNames(s.secretNames()...)
	return s.redactor, nil
}

// secretNames are the variables and headers whose values are stored secrets.
func (s *Setup) secretNames() []string {
	var names []string
	for _, m := range s.Members {
		for _, table := range []map[string]string{m.Entry.Env, m.Entry.Headers} {
			for name, value := range table {
				if strings.HasPrefix(value, "${secret:") {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// referredSecrets are the keys that models and servers take from variables and files.
func (s *Setup) referredSecrets() []string {
	var values []string
	for _, model := range s.Models {
		variables, _ := model.HeaderSecrets()
		for _, name := range append(variables, model.KeyEnv) {
			if key := os.Getenv(name); key != "" {
				values = append(values, key)
			}
		}
	}
	for _, m := range s.Members {
		if m.BuiltIn || !m.Active() {
			continue
		}
		if expanded, err := launch.Expand(m.Entry, Secrets(s.store, m.Server).Get); err == nil && len(expanded.Private) > 0 {
			_, found := importer.ExtractSecrets(expanded.Entry)
			values = slices.AppendSeq(values, maps.Values(found))
		}
	}
	return values
}

// secretsIn returns a stored value, and the tokens within it where it is a sign-in.
func secretsIn(value string) []string {
	values := []string{value}
	var walk func(object map[string]any)
	walk = func(object map[string]any) {
		for name, member := range object {
			name = strings.ToLower(name)
			switch member := member.(type) {
			case map[string]any:
				walk(member)
			case string:
				if strings.HasSuffix(name, "token") || strings.HasSuffix(name, "secret") || name == "access" || name == "refresh" {
					values = append(values, member)
				}
			}
		}
	}
	var object map[string]any
	if json.Unmarshal([]byte(value), &object) == nil {
		walk(object)
	}
	return values
}

// ServerSecrets is one server's part of the secret store.
type ServerSecrets struct {
	store  *store.Store
	server store.Server
}

// Secrets returns a server's part of the secret store.
func Secrets(st *store.Store, server store.Server) ServerSecrets { return ServerSecrets{st, server} }

func (s ServerSecrets) key(name string) string { return store.ServerSecret(s.server.ID, name) }

// Get returns "" for a key that has no value.
func (s ServerSecrets) Get(key string) (string, error) {
	value, err := s.store.Secret(s.server.Workspace, s.key(key))
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return value, err
}

// Set stores a value.
func (s ServerSecrets) Set(key, value string) error {
	return s.store.SetSecret(s.server.Workspace, s.key(key), value)
}

// Delete removes a value, if there is one.
func (s ServerSecrets) Delete(key string) error {
	return s.store.DeleteSecret(s.server.Workspace, s.key(key))
}

// Lock excludes every other holder of the key's lock, in any process.
func (s ServerSecrets) Lock(ctx context.Context, key string) (func(), error) {
	return s.store.Lock(ctx, s.key(key))
}

// ReceiptKey returns the key that signs one server's approval receipts.
func (r *Roster) ReceiptKey(m *Member) (ed25519.PrivateKey, error) {
	seed, err := r.store.DeriveKey("receipts/" + m.Workspace + "/" + m.ID)
	if err != nil {
		return nil, err
	}
	return ed25519.NewKeyFromSeed(seed), nil
}
