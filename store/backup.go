package store

import (
	"archive/tar"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
	"modernc.org/sqlite"

	"assent/policy/problem"
)

// A backup is a tar archive, encrypted with age. It holds these files, in this order, and then the servers' folders.
var backupFiles = []string{anchorItem, databaseName, keyItem, originItem}

const (
	// originItem holds the path that the servers' folders had, which the commands of bundles name.
	originItem = "origin"
	// firstReleaseFiles is how many of those files a backup of the first release has. It has nothing else.
	firstReleaseFiles = 3
)

// stagingName is the folder in which a backup is put together or taken apart.
const stagingName = "staging"

// Backup writes the database, its key, its anchor and the servers' folders to w, encrypted
// under the passphrase. The notes are sentences on what it had to leave out.
func (s *Store) Backup(w io.Writer, passphrase string) (notes []string, err error) {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return nil, errNoPassphrase()
	}
	k, err := s.loadKeys()
	if err != nil {
		return nil, err
	}
	// Settling first gives the backup an anchor, and one that is not ahead of it.
	s.unanchored.Store(true)
	if err := s.anchorAndIndex(); err != nil {
		return nil, err
	}
	err = s.withStaging(func(staging string) error {
		if err := s.snapshot(k, staging); err != nil {
			return s.explain(err)
		}
		if notes, err = s.pack(w, recipient, staging); err != nil {
			return problem.New("Check that there is room where it goes, and try again.", "The backup could not be written: %w.", err)
		}
		return nil
	})
	return notes, err
}

func errNoPassphrase() error {
	return problem.New("Give one: it protects your keys and conversations.", "A backup needs a passphrase.")
}

// withStaging lends an empty private folder, and clears what a crash left in it.
func (s *Store) withStaging(use func(dir string) error) error {
	unlock, err := s.lockBriefly(stagingName)
	if err != nil {
		return err
	}
	defer unlock()
	dir := s.path(stagingName)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return s.explain(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return use(dir)
}

func (s *Store) snapshot(k *keys, dir string) error {
	anchored, err := s.vault(k.storage, k.id).get(anchorItem)
	if err != nil {
		return err
	}
	return errors.Join(
		fileVault(dir).set(keyItem, hex.EncodeToString(k.master)),
		fileVault(dir).set(anchorItem, anchored),
		fileVault(dir).set(originItem, s.path(serversName)),
		s.copyDatabase(copier.NewBackup, filepath.Join(dir, databaseName)))
}

// copier is the driver's way to copy a database that is in use, page by page.
type copier interface {
	NewBackup(address string) (*sqlite.Backup, error)
	NewRestore(address string) (*sqlite.Backup, error)
}

func (s *Store) copyDatabase(start func(copier, string) (*sqlite.Backup, error), path string) error {
	c, err := newSession(s.pool)
	if err != nil {
		return err
	}
	defer c.close()
	return c.conn.Raw(func(driver any) error {
		conn, ok := driver.(copier)
		if !ok {
			return errors.ErrUnsupported
		}
		copying, err := start(conn, databaseAddress(path))
		if err != nil {
			return err
		}
		_, err = copying.Step(-1)
		return errors.Join(err, copying.Finish())
	})
}

// pack writes the snapshot in staging, and then the servers' folders as they are now.
func (s *Store) pack(w io.Writer, recipient age.Recipient, staging string) (notes []string, err error) {
	data, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	encrypted, err := age.Encrypt(w, recipient)
	if err != nil {
		return nil, err
	}
	a := archiver{Writer: tar.NewWriter(encrypted)}
	if err := errors.Join(a.AddFS(os.DirFS(staging)), a.add(data, serversName), a.Close(), encrypted.Close()); err != nil {
		return nil, err
	}
	for _, name := range a.unread {
		notes = append(notes, fmt.Sprintf("%s could not be read, and is not in the backup.", s.path(name)))
	}
	for _, name := range a.changed {
		notes = append(notes, fmt.Sprintf("%s changed while it was copied. Close Assent and make another backup.", s.path(name)))
	}
	return append(notes, s.leftOut()...), nil
}

// leftOut names what the profile has now, and a backup never holds.
func (s *Store) leftOut() (notes []string) {
	for _, part := range []struct{ folder, note string }{
		{"stage", "Some changes to files still wait for your review, and are not in the backup. Apply them first to keep them."},
		{"packages", "The packages that were installed for commands are not in the backup."},
	} {
		if inner, _ := fs.Glob(os.DirFS(s.path(part.folder)), "*/*"); len(inner) > 0 {
			notes = append(notes, part.note)
		}
	}
	return notes
}
