package store

import (
	"errors"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"assent/policy/problem"
)

// The errors that callers branch on, with [errors.Is]. Each comes inside a [problem.Problem].
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("already exists")
	// ErrStale says that the configuration changed after a decision was made on it.
	ErrStale = errors.New("the configuration has changed")
	// ErrBusy says that a conversation is running, here or in another process.
	ErrBusy = errors.New("in use")
	// ErrNoKey says that the profile's key is locked away or lost.
	ErrNoKey = errors.New("no key")
	// ErrStorage says that the disk or the database failed.
	ErrStorage = errors.New("the storage failed")

	errClosed = errors.New("the profile is closed")
)

// refusal is a problem that matches kind without printing it.
func refusal(kind error, remedy, format string, args ...any) error {
	return problem.New(remedy, format+"%.0w", append(args, kind)...)
}

func notFound(what, name string) error {
	return refusal(ErrNotFound, "Check the spelling; it may also have been removed.", "There is no %s %q.", what, name)
}

func exists(what, name string) error {
	return refusal(ErrExists, "Choose another name, or remove that one first.", "There is already a %s named %q.", what, name)
}

// sqliteCode returns the primary result code in err, or zero.
func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// outOfRoom reports whether a smaller write might succeed. SQLite calls a quota or a size limit an I/O error.
func outOfRoom(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR
}

// explain gives a failure of the disk or the database its cause and remedy.
func (s *Store) explain(err error) error {
	if _, explained := errors.AsType[*problem.Problem](err); explained || err == nil {
		return err
	}
	code, kind := sqliteCode(err), errors.Join(err, ErrStorage)
	_, ofFile := errors.AsType[*fs.PathError](err)
	switch {
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		return refusal(kind, "Free some space and try again. What was saved before is intact.", "The disk that holds %s is full.", s.dir)
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return refusal(kind, "Move that folder aside, then restore a backup with \"assent restore\" or start afresh.",
			"The database in %s is damaged.", s.dir)
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN, errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return refusal(kind, "Make that folder and its files writable, or set ASSENT_DATA to another folder.",
			"Assent cannot write to %s.", s.dir)
	case code == sqlite3.SQLITE_BUSY:
		return refusal(kind, "Wait for it to finish, or close it, and try again.", "Another program is holding the database in %s.", s.dir)
	case code == sqlite3.SQLITE_IOERR, ofFile:
		return refusal(kind, "Check that it is a folder, on a disk that is connected and has free space.",
			"Assent could not use %s: %v.", s.dir, err)
	}
	return err
}
