package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockRetry = 10 * time.Millisecond
	// lockPatience outlasts a holder that is waiting for the keychain.
	lockPatience = 2 * keychainPatience
)

// lockFile names a lock's file. The system releases it when its holder dies.
func (s *Store) lockFile(name string) *flock.Flock {
	sum := sha256.Sum256([]byte(name))
	return flock.New(s.path(locksName, hex.EncodeToString(sum[:12])))
}

// Lock waits for the lock of that name, which excludes other goroutines and other processes.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock := s.lockFile(name)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, s.explain(err)
	}
	return func() { _ = lock.Close() }, nil
}

// lockBriefly takes one of the store's own locks, which nobody holds for long.
func (s *Store) lockBriefly(name string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	unlock, err = s.Lock(ctx, "store/"+name)
	if errors.Is(err, context.DeadlineExceeded) {
		err = refusal(ErrBusy, "Close it and try again.", "Another copy of Assent is holding %s and does not let go.", s.dir)
	}
	return unlock, err
}

// unlessBusy does work on the history under a lock, or leaves it to whoever holds that.
func (s *Store) unlessBusy(lock *flock.Flock, work func(*keys) error) error {
	if held, err := lock.TryLock(); !held {
		return s.explain(err)
	}
	defer func() { _ = lock.Close() }()
	k, err := s.loadKeys()
	if err != nil {
		return err
	}
	return work(k)
}

// LockConversation claims the right to run a conversation, or fails at once with
// [ErrBusy]. Unlocking commits the queue, so that the next holder sees every message.
func (s *Store) LockConversation(id string) (unlock func(), err error) {
	lock := s.conversationLock(id)
	if held, err := lock.TryLock(); err != nil {
		return nil, s.explain(err)
	} else if !held {
		return nil, refusal(ErrBusy, "Wait for it to finish, or stop it there.",
			"This conversation is already running, here or in another window or command.")
	}
	return func() {
		s.flushInBackground()
		_ = lock.Close()
	}, nil
}

func (s *Store) conversationLock(id string) *flock.Flock {
	return s.lockFile("store/conversation/" + id)
}
