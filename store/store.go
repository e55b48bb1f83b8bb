// Package store keeps a profile: its configuration, conversations, secrets and
// history, in one SQLite database that several processes share.
//
// Most writes are durable when they return. Those documented as queued return at
// once and are committed in order: by the next other write, by [Store.Flush] or
// [Store.FlushSoon], before a read in this process, at [Store.Close], and
// otherwise within a few milliseconds. A queued write that fails is kept and tried
// again, and no later write succeeds before it does, but for deleting, which may make room for it.
//
// A Store is safe for concurrent use. A function that it calls inside a
// transaction must not use the Store, except for its keys.
package store

import (
	"crypto/rand"
	"database/sql"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"assent/policy/problem"
)

// Store is an open profile.
type Store struct {
	dir string
	// pool serves long reads, so that they never hold up a call.
	pool *sql.DB

	mu   sync.Mutex // guards conn and slot
	conn *dbConn    // serves writes and short reads; nil once closed
	slot *slot      // taken by the first intent

	queue queue

	keyMu sync.Mutex // held while the keys load; taken before mu
	keys  atomic.Pointer[keys]

	settleMu sync.Mutex // held while settling; taken before mu
	settler  alarm
	// unanchored says that this process has added links since it last anchored.
	unanchored atomic.Bool
}

// slot marks this process as alive for as long as it holds the lock.
type slot struct {
	number int
	lock   *flock.Flock
}

// DefaultDir returns the folder that ASSENT_DATA names, or else the platform's usual one.
func DefaultDir() (string, error) {
	if dir := os.Getenv("ASSENT_DATA"); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := platformDataDir()
	if err != nil {
		return "", problem.New("Set ASSENT_DATA to a folder of your own.", "Assent cannot tell where to keep its data: %w.", err)
	}
	return filepath.Join(base, "assent"), nil
}

func platformDataDir() (string, error) {
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		return os.UserCacheDir() // LocalAppData: a live database must not roam.
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Open opens the profile in dir, making it if need be, and settles the calls
// that a dead process left running. It reads the keychain only if there are any.
func Open(dir string) (*Store, error) {
	s := &Store{dir: dir}
	if err := s.connect(); err != nil {
		s.disconnect()
		return nil, s.explain(err)
	}
	s.recoverOrphans()
	return s, nil
}

// Dir returns the profile's folder, absolute and with links resolved.
func (s *Store) Dir() string { return s.dir }

// Close commits what is queued and anchors the history. Closing twice is harmless.
func (s *Store) Close() error {
	s.queue.alarm.stop()
	wrote := s.settler.stop()
	err := s.commitQueue(durably)
	if err == nil && (wrote || s.unanchored.Load()) {
		err = s.anchorAndIndex()
	}
	s.settleMu.Lock()
	defer s.settleMu.Unlock()
	s.disconnect()
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

func (s *Store) disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil {
		s.conn.close()
		s.conn = nil
	}
	if s.pool != nil {
		_ = s.pool.Close() // Everything is committed; at worst the log is folded in at the next launch.
	}
	if s.slot != nil {
		_ = s.slot.lock.Close()
		s.slot = nil
	}
}

// NewID returns a random identifier. Later ones sort after earlier ones, to the
// millisecond, which keeps an index of them cheap to extend.
func NewID() string {
	var b [17]byte
	binary.BigEndian.PutUint64(b[:], uint64(time.Now().UnixMilli()))
	_, _ = rand.Read(b[8:]) // It never fails.
	return idEncoding().EncodeToString(b[2:])
}

var idEncoding = sync.OnceValue(func() *base32.Encoding {
	return base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")
})
