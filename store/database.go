package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"

	"assent/policy/problem"
)

// FormatVersion is the number of the last migration, which also sets it as the
// database's user_version so that an ordinary launch need not run goose.
const FormatVersion = 2

const (
	databaseName = "assent.db"
	locksName    = "locks"
	// secure_delete overwrites what is deleted; temp_store keeps it out of temporary files.
	// An early checkpoint lets the log be written over, which syncs in half the time of a log that grows.
	connectionOptions = "_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
		"&_pragma=secure_delete(1)&_pragma=temp_store(MEMORY)&_pragma=journal_size_limit(8388608)&_pragma=wal_autocheckpoint(200)"
)

//go:embed migrations/*.sql
var migrations embed.FS

var configureDriver = sync.OnceFunc(func() {
	_, _ = sqlite.Fdatasync(true) // Where there is no fdatasync, fsync does the same and more.
	sqlite.MustRegisterDeterministicScalarFunction("searchable", 1, searchableSQL)
	sqlite.MustRegisterDeterministicScalarFunction("follows_escape", 2, followsEscapeSQL)
})

func databaseAddress(path string) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return address.String()
}

func (s *Store) path(name ...string) string {
	return filepath.Join(s.dir, filepath.Join(name...))
}

func (s *Store) connect() (err error) {
	if err := s.makeFolder(); err != nil {
		return err
	}
	configureDriver()
	if s.pool, err = sql.Open("sqlite", databaseAddress(s.path(databaseName))+"?"+connectionOptions); err != nil {
		return err
	}
	if current, err := isCurrent(s.pool); err != nil {
		return err
	} else if !current {
		if err := s.migrate(); err != nil {
			return err
		}
	}
	s.conn, err = newSession(s.pool)
	return err
}

// makeFolder leaves a folder and a database file that only their owner can read.
// SQLite gives its other files the database's mode.
func (s *Store) makeFolder() error {
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, locksName), 0o700); err != nil {
		return err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	s.dir = dir
	// Closing any descriptor of a database that this process already
	// has open would drop its locks, so an existing file is never opened here.
	creating.Lock()
	defer creating.Unlock()
	if f, err := os.OpenFile(s.path(databaseName), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(keepPrivate(dir), keepPrivate(s.path(databaseName)))
}

var creating sync.Mutex

func keepPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(path, info.Mode().Perm()&^0o077)
}

// isCurrent reports whether db needs no migration, and refuses a newer one.
func isCurrent(db *sql.DB) (bool, error) {
	var version int
	if err := db.QueryRowContext(context.Background(), `PRAGMA user_version`).Scan(&version); err != nil {
		return false, err
	}
	if version > FormatVersion {
		return false, problem.New("Update Assent to open it. Nothing was changed.",
			"This data was written by a newer release of Assent (format %d; this release reads up to %d).", version, FormatVersion)
	}
	return version == FormatVersion, nil
}

func (s *Store) migrate() error {
	ctx := context.Background()
	unlock, err := s.lockBriefly("migrate")
	if err != nil {
		return err
	}
	defer unlock()
	if current, err := isCurrent(s.pool); err != nil || current {
		return err
	}
	if _, err := s.pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.pool, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
