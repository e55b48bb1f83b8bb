package store

import (
	"archive/tar"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
	"modernc.org/sqlite"

	"assent/policy/problem"
)

// A backup is a tar archive of these files, in this order, encrypted with age.
var backupFiles = []string{anchorItem, databaseName, keyItem}

// stagingName is the folder in which a backup is put together or taken apart.
const stagingName = "staging"

// Backup writes the database, its key and its anchor to w, encrypted under the passphrase.
func (s *Store) Backup(w io.Writer, passphrase string) error {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return errNoPassphrase()
	}
	k, err := s.loadKeys()
	if err != nil {
		return err
	}
	// Settling first gives the backup an anchor, and one that is not ahead of it.
	s.unanchored.Store(true)
	if err := s.settle(); err != nil {
		return err
	}
	return s.withStaging(func(staging string) error {
		if err := s.snapshot(k, staging); err != nil {
			return s.explain(err)
		}
		if err := pack(w, recipient, staging); err != nil {
			return problem.New("Check that there is room where it goes, and try again.", "The backup could not be written: %w.", err)
		}
		return nil
	})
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

func pack(w io.Writer, recipient age.Recipient, dir string) error {
	encrypted, err := age.Encrypt(w, recipient)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(encrypted)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), encrypted.Close())
}

// Restore fills this profile from a backup, and puts its key in this computer's
// keychain. It refuses a profile that holds anything, and then changes nothing.
func (s *Store) Restore(r io.Reader, passphrase string) error {
	return s.withStaging(func(staging string) error {
		if err := s.checkEmpty(); err != nil {
			return err
		}
		if err := unpack(r, passphrase, staging); err != nil {
			return s.explain(err)
		}
		k, anchored, err := s.adopt(staging)
		if err != nil {
			return s.explain(err)
		}
		if err := s.checkEmpty(); err != nil {
			return err
		}
		if err := s.copyDatabase(copier.NewRestore, filepath.Join(staging, databaseName)); err != nil {
			return s.explain(err)
		}
		s.keys.Store(k)
		if err := s.writeAnchor(k, anchored); err != nil {
			return s.explain(err)
		}
		return s.configure(ProfileScope, Record{Summary: "Restored this profile from a backup."}, func(*tx) {})
	})
}

func (s *Store) checkEmpty() error {
	return s.read(func(t *tx) {
		if t.query(`SELECT 1 FROM records WHERE kind <> ? UNION ALL SELECT 1 FROM conversations UNION ALL SELECT 1 FROM secrets`, KindErase).one(new(int)) {
			t.fail(refusal(ErrExists, "Move that folder aside first, or set ASSENT_DATA to a new one.", "The profile in %s already has data, which a restore would replace.", s.dir))
		}
	})
}

// adopt brings an unpacked backup up to date, and moves its key to where this profile keeps keys.
func (s *Store) adopt(dir string) (*keys, anchor, error) {
	staged := &Store{dir: dir}
	defer staged.disconnect()
	if err := staged.connect(); err != nil {
		return nil, anchor{}, err
	}
	moveKey := func(to KeyStorage) error {
		_, err := staged.pool.ExecContext(context.Background(), `UPDATE profile SET key_storage = ?`, to)
		return err
	}
	if err := moveKey(InFile); err != nil {
		return nil, anchor{}, err
	}
	k, err := staged.loadKeys()
	if err != nil {
		return nil, anchor{}, err
	}
	anchored, err := staged.readAnchor(k)
	if err == nil {
		err = s.keepKey(k)
	}
	if err == nil {
		err = moveKey(k.storage)
	}
	return k, anchored, err
}

func unpack(r io.Reader, passphrase, dir string) error {
	identity, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return errNoPassphrase()
	}
	plain, err := age.Decrypt(r, identity)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return problem.New("Check it and try again.", "That passphrase does not open this backup.")
	}
	if err == nil {
		err = extract(tar.NewReader(plain), dir)
	}
	if _, ofDisk := errors.AsType[*fs.PathError](err); err == nil || ofDisk {
		return err
	}
	return refusal(err, `Choose a whole file that "assent backup" wrote.`, "This is not a backup, or it is damaged or cut short.")
}

// extract takes only the files that a backup holds, so no name in the archive picks a path.
func extract(archive *tar.Reader, dir string) error {
	for _, name := range backupFiles {
		if header, err := archive.Next(); err != nil {
			return err
		} else if header.Name != name {
			return tar.ErrHeader
		}
		f, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = f.ReadFrom(archive)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
