package store

import (
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"

	"assent/policy/problem"
)

// keys is the profile's master key and what is derived from it.
type keys struct {
	master []byte
	// id names the master key without revealing it.
	id      string
	storage KeyStorage
	chain   []byte
	digest  []byte
	sealer  cipher.AEAD
}

func newKeys(master []byte) *keys {
	k := &keys{master: master}
	k.id = hex.EncodeToString(k.derive("store/id")[:16])
	k.chain, k.digest = k.derive("store/chain"), k.derive("store/digest")
	k.sealer, _ = chacha20poly1305.NewX(k.derive("store/seal")) // It refuses only a key of the wrong size.
	return k
}

func mac(key, data []byte) []byte {
	h := hmac.New(sha256.New, key)
	h.Write(data)
	return h.Sum(nil)
}

func (k *keys) derive(label string) []byte { return mac(k.master, []byte(label)) }

// seal encrypts plain so that it opens only for the same purpose.
func (k *keys) seal(plain []byte, purpose string) []byte {
	nonce := make([]byte, k.sealer.NonceSize(), k.sealer.NonceSize()+len(plain)+k.sealer.Overhead())
	_, _ = rand.Read(nonce) // It never fails.
	return k.sealer.Seal(nonce, nonce, plain, []byte(purpose))
}

func (k *keys) open(sealed []byte, purpose string) ([]byte, error) {
	if n := k.sealer.NonceSize(); len(sealed) >= n {
		if plain, err := k.sealer.Open(nil, sealed[:n], sealed[n:], []byte(purpose)); err == nil {
			return plain, nil
		}
	}
	return nil, problem.New("Enter it again, or restore a backup.", "An encrypted value is damaged, or belongs to another profile.")
}

// loadKeys reads the master key once, or makes it for a new profile. A failure is
// not remembered, so that unlocking the keychain is enough to go on.
func (s *Store) loadKeys() (*keys, error) {
	if k := s.keys.Load(); k != nil {
		return k, nil
	}
	s.keyMu.Lock()
	defer s.keyMu.Unlock()
	if k := s.keys.Load(); k != nil {
		return k, nil
	}
	k, err := s.readKeys()
	if err == nil && k == nil {
		k, err = s.makeKeys()
	}
	if err != nil {
		return nil, s.explain(err)
	}
	s.keys.Store(k)
	return k, nil
}

// readKeys reads the profile's keys. It returns nil for a profile that has never had any.
func (s *Store) readKeys() (*keys, error) {
	var id string
	var storage KeyStorage
	var used bool
	err := s.readUnqueued(func(t *tx) {
		t.query(`SELECT key_id, key_storage, EXISTS (SELECT 1 FROM links) FROM profile`).one(&id, &storage, &used)
	})
	if err != nil || (id == "" && !used) {
		return nil, err
	}
	text, err := s.vault(storage, id).get(keyItem)
	if errors.Is(err, errNoKeychain) {
		return nil, refusal(ErrNoKey, "Run Assent in your desktop session, with the keychain unlocked.",
			"This profile's key is in the system keychain, which cannot be reached from here.")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	master, _ := hex.DecodeString(strings.TrimSpace(text)) // A damaged key fails the comparison below.
	k := newKeys(master)
	if k.storage = storage; k.id != id {
		return nil, refusal(ErrNoKey, "Put the key back, or move that folder aside and restore a backup or start afresh.",
			"The key of the profile in %s is missing or damaged.", s.dir)
	}
	return k, nil
}

func (s *Store) makeKeys() (*keys, error) {
	unlock, err := s.lockBriefly("key")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if k, err := s.readKeys(); k != nil || err != nil {
		return k, err
	}
	master := make([]byte, sha256.Size)
	_, _ = rand.Read(master) // It never fails.
	k := newKeys(master)
	if err := s.keepKey(k); err != nil {
		return nil, err
	}
	earlier, _ := s.readAnchor(k) // Any but a readable one is simply replaced.
	if err := s.writeAnchor(k, anchor{}); err != nil {
		return nil, err
	}
	return k, s.write(func(t *tx) {
		t.exec(`UPDATE profile SET key_id = ?, key_storage = ?`, k.id, k.storage)
		if earlier.Links > 0 {
			t.note(k, Record{Kind: KindErase, Summary: "A new history began. This folder held another before, which is gone."})
		}
	})
}

// keepKey puts a key in the keychain or, only where there is none, in a file.
func (s *Store) keepKey(k *keys) (err error) {
	for _, k.storage = range []KeyStorage{InKeychain, InFile} {
		if err = s.vault(k.storage, k.id).set(keyItem, hex.EncodeToString(k.master)); !errors.Is(err, errNoKeychain) {
			break
		}
	}
	return err
}

// withKeys returns what use makes of the keys.
func withKeys[T any](s *Store, use func(*keys) T) (none T, err error) {
	k, err := s.loadKeys()
	if err != nil {
		return none, err
	}
	return use(k), nil
}

// KeyStorage says where the profile's key is. Like everything that needs the key,
// it reads the keychain the first time, and fails with [ErrNoKey].
func (s *Store) KeyStorage() (KeyStorage, error) {
	return withKeys(s, func(k *keys) KeyStorage { return k.storage })
}

// DeriveKey returns 32 secret bytes that depend only on the profile and the label.
func (s *Store) DeriveKey(label string) ([]byte, error) {
	return withKeys(s, func(k *keys) []byte { return k.derive("derived/" + label) })
}

// Digest returns a keyed digest of data, so that a short secret in it cannot be guessed.
func (s *Store) Digest(data []byte) (string, error) {
	return withKeys(s, func(k *keys) string { return hex.EncodeToString(mac(k.digest, data)) })
}

// Seal encrypts plain under the profile's key.
func (s *Store) Seal(plain []byte) ([]byte, error) {
	return withKeys(s, func(k *keys) []byte { return k.seal(plain, "") })
}

// Open decrypts what [Store.Seal] returned.
func (s *Store) Open(sealed []byte) ([]byte, error) {
	k, err := s.loadKeys()
	if err != nil {
		return nil, err
	}
	return k.open(sealed, "")
}
