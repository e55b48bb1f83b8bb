package store

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/zalando/go-keyring"
)

// KeyStorage is where a profile's key and anchor are kept.
type KeyStorage string

// The places. A profile keeps the one that it began with.
const (
	InKeychain KeyStorage = "keychain"
	InFile     KeyStorage = "file"
)

const (
	keychainService = "Assent"
	// keychainPatience leaves time to type a password into the keychain's own prompt.
	keychainPatience = 30 * time.Second
)

var errNoKeychain = errors.New("no keychain is running")

// A vault keeps the two small items that must not be in the database.
// Reading one that is not there gives [fs.ErrNotExist].
type vault interface {
	get(item string) (string, error)
	set(item, value string) error
}

const (
	keyItem    = "key"
	anchorItem = "anchor"
)

func (s *Store) vault(storage KeyStorage, keyID string) vault {
	if storage == InFile {
		return fileVault(s.dir)
	}
	// The key follows the database when its folder moves. The anchor belongs to
	// the place, so that swapping the database cannot also swap the anchor.
	return keychain{keyItem: "key " + keyID, anchorItem: "anchor " + s.dir}
}

// fileVault is a folder of owner-only files.
type fileVault string

func (dir fileVault) get(item string) (string, error) {
	value, err := os.ReadFile(filepath.Join(string(dir), item))
	return string(value), err
}

func (dir fileVault) set(item, value string) error {
	path := filepath.Join(string(dir), item)
	draft := path + "." + rand.Text()
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }()
	_, err = f.WriteString(value)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	if folder, err := os.Open(string(dir)); err == nil {
		_ = folder.Sync() // Not every system can sync a folder.
		_ = folder.Close()
	}
	return nil
}

// keychain maps an item to its account in the system's keychain.
type keychain map[string]string

func (k keychain) get(item string) (string, error) {
	return askKeychain(func() (string, error) { return keyring.Get(keychainService, k[item]) })
}

func (k keychain) set(item, value string) error {
	_, err := askKeychain(func() (string, error) { return "", keyring.Set(keychainService, k[item], value) })
	return err
}

// askKeychain bounds a request in time: an unlock prompt would wait for ever.
func askKeychain(request func() (string, error)) (string, error) {
	if os.Getenv("ASSENT_KEYCHAIN") == "off" || !keychainReachable() {
		return "", errNoKeychain
	}
	type answer struct {
		value string
		err   error
	}
	answered := make(chan answer, 1)
	go func() {
		value, err := request()
		answered <- answer{value, err}
	}()
	const remedy = "Unlock the keychain and try again."
	select {
	case <-time.After(keychainPatience):
		return "", refusal(ErrNoKey, remedy, "The system keychain did not answer, so Assent cannot reach its key.")
	case a := <-answered:
		switch {
		case a.err == nil:
			return a.value, nil
		case errors.Is(a.err, keyring.ErrNotFound):
			return "", fs.ErrNotExist
		case keychainAbsent(a.err):
			return "", errNoKeychain
		}
		return "", refusal(ErrNoKey, remedy, "The system keychain is locked or refused Assent (%v).", a.err)
	}
}
