package store

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"assent/policy/problem"
)

// Restore fills this profile from a backup, and puts its key in this computer's keychain. It refuses a
// profile that holds anything, and then changes nothing. The notes are sentences on what the user must know.
func (s *Store) Restore(r io.Reader, passphrase string) (notes []string, err error) {
	err = s.withStaging(func(staging string) error {
		if err := s.checkEmpty(); err != nil {
			return err
		}
		if err := unpack(r, passphrase, staging); err != nil {
			return err
		}
		staged := &Store{dir: staging}
		defer staged.disconnect()
		k, anchored, err := s.adoptKey(staged)
		if err != nil {
			return err
		}
		if err := s.checkEmpty(); err != nil {
			return err
		}
		// Servers come first: until the database is copied, an interrupted restore can be tried again.
		if notes, err = s.adoptServers(staged); err != nil {
			return err
		}
		if notes, err = staged.dropQuestions(notes); err != nil {
			return err
		}
		if notes, err = staged.pauseSchedules(notes); err != nil {
			return err
		}
		staged.disconnect()
		if err := s.copyDatabase(copier.NewRestore, filepath.Join(staging, databaseName)); err != nil {
			return err
		}
		s.keys.Store(k)
		if err := s.writeAnchor(k, anchored); err != nil {
			return err
		}
		return s.configure(ProfileScope, Record{Summary: "Restored this profile from a backup."}, func(*tx) {})
	})
	return notes, s.explain(err)
}

// dropQuestions empties a backup's inbox: a question may have been answered since, and its call must not run twice.
func (s *Store) dropQuestions(notes []string) ([]string, error) {
	var dropped bool
	err := s.write(func(t *tx) { dropped = t.exec(`DELETE FROM questions`) > 0 })
	if dropped {
		notes = append(notes,
			"The questions that waited in the Inbox were left out, since they may have been answered after the backup was made.")
	}
	return notes, err
}

func (s *Store) checkEmpty() error {
	const anything = `SELECT 1 FROM records WHERE kind <> ? UNION ALL SELECT 1 FROM conversations UNION ALL SELECT 1 FROM secrets`
	return s.read(func(t *tx) {
		if t.query(anything, KindErase).one(new(int)) {
			t.fail(refusal(ErrExists, "Move that folder aside first, or set ASSENT_DATA to a new one.",
				"The profile in %s already has data, which a restore would replace.", s.dir))
		}
	})
}

// adoptKey brings an unpacked backup up to date, and moves its key to where this profile keeps keys.
func (s *Store) adoptKey(staged *Store) (*keys, anchor, error) {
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

// adoptServers moves the servers' folders in, and points their commands and pins at the new place.
// A folder that is there already may hold newer data, so it is set aside.
func (s *Store) adoptServers(staged *Store) (notes []string, err error) {
	origin, err := fileVault(staged.dir).get(originItem)
	if errors.Is(err, fs.ErrNotExist) {
		return s.markNotRestored(staged)
	} else if err != nil {
		return nil, err
	}
	folders, _ := os.ReadDir(staged.path(serversName)) // There is none if no server ever ran.
	for _, folder := range folders {
		place := s.path(serversName, folder.Name())
		if aside := place + ".before-" + NewID(); os.Rename(place, aside) == nil {
			notes = append(notes, fmt.Sprintf("A server's folder was already there. It is now %s.", aside))
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(place), 0o700), os.Rename(staged.path(serversName, folder.Name()), place)); err != nil {
			return nil, err
		}
	}
	return notes, staged.write(func(t *tx) {
		inJSON := func(dir string) string { return strings.Trim(t.encode(dir+string(filepath.Separator)), `"`) }
		from, to := inJSON(origin), inJSON(s.path(serversName))
		t.exec(`UPDATE servers SET document = replace(document, ?, ?)`, from, to)
		t.exec(`UPDATE pins SET pin = CAST(replace(CAST(pin AS TEXT), ?, ?) AS BLOB)`, from, to)
	})
}

// notRestoredName is an empty file in the folder of a server whose own data a backup did not hold.
const notRestoredName = "not-restored"

// markNotRestored follows a backup of the first release, which held nothing of the servers' folders.
func (s *Store) markNotRestored(staged *Store) (notes []string, err error) {
	servers, err := peeked(staged, func(t *tx) []Server { return collect(t.query(`SELECT document FROM servers`), asDocument[Server]) })
	for _, server := range servers {
		folder := s.path(serversName, filepath.Base(server.ID))
		if _, absent := os.Stat(folder); absent == nil || server.Entry.Command == "" {
			continue
		}
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, notRestoredName), nil, 0o600)); err != nil {
			return nil, err
		}
		notes = append(notes, s.CheckRestored(server).Error())
	}
	return notes, err
}

// CheckRestored returns a problem for a server that was restored without what it had stored, until the user has seen to that.
func (s *Store) CheckRestored(server Server) error {
	mark := s.path(serversName, filepath.Base(server.ID), notRestoredName)
	if _, err := os.Stat(mark); err != nil {
		return nil //nolint:nilerr // Without the mark, all is well.
	}
	remedy := fmt.Sprintf("If you have the old data folder, copy what is in its %s to the same place here. Then delete %s.",
		filepath.Join(serversName, server.ID), mark)
	return problem.New(remedy,
		"The backup was made by an earlier release, so it had nothing that %s stored for itself, and no bundle.", server.Name)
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
	_, ofLink := errors.AsType[*os.LinkError](err)
	if _, ofDisk := errors.AsType[*fs.PathError](err); err == nil || ofDisk || ofLink {
		return err
	}
	return refusal(err, `Choose a whole file that "assent backup" wrote.`, "This is not a backup, or it is damaged or cut short.")
}
