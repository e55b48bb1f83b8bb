package store

import (
	"context"
	"os"

	"github.com/gofrs/flock"
)

// Another app's connection can last for days. It holds its conversation's lock only while it makes calls, so that
// the conversation can be deleted in between. A second lock says that the connection lives.

func (s *Store) connectionLock(conversation string) *flock.Flock {
	return s.lockFile("store/connection/" + conversation)
}

// MarkConnected says that a new conversation's connection lives, until end is called or this process dies.
func (s *Store) MarkConnected(ctx context.Context, conversation string) (end func(), err error) {
	lock := s.connectionLock(conversation)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, s.explain(err)
	}
	return func() {
		_ = lock.Close()
		_ = os.Remove(lock.Path()) // An empty file is all that could stay.
	}, nil
}

// Connected reports whether a conversation's connection lives. Where that cannot be told, it is taken to.
func (s *Store) Connected(conversation string) bool {
	lock := s.connectionLock(conversation)
	free, _ := lock.TryRLock()
	if free {
		_ = lock.Close()
		_ = os.Remove(lock.Path()) // A connection that has ended never comes back.
	}
	return !free
}

// AwaitConversation is [Store.LockConversation] for a caller that can wait.
func (s *Store) AwaitConversation(ctx context.Context, id string) (unlock func(), err error) {
	lock := s.conversationLock(id)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, s.explain(err)
	}
	return func() {
		s.flushInBackground()
		_ = lock.Close()
	}, nil
}
