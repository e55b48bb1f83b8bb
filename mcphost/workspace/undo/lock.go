package undo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"assent/policy/problem"
)

// Locks are files, so they bind every process and end with their holder. They
// are taken in this order: roots by path, a first snapshot, storage, the ledger.
const (
	// storageLock is shared by all who rely on stored content, and held alone to sweep it.
	storageLock = "storage"
	ledgerLock  = "ledger"
	// A lock is tried again and again, since the system's own wait cannot be interrupted.
	lockRetry = 5 * time.Millisecond
)

// tag makes any text fit for a file's name.
func tag(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func storageProblem(err error) error {
	return problem.New("Check that the disk has room, and that Assent's data folder can be written to.",
		"Undo's storage cannot be used (%w).", err)
}

func (k *Keeper) lockFile(name string) (*flock.Flock, error) {
	dir := filepath.Join(k.dir, "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, storageProblem(err)
	}
	return flock.New(filepath.Join(dir, name)), nil
}

// lock waits for a lock, until ctx ends.
func (k *Keeper) lock(ctx context.Context, name string, alone bool) (func(), error) {
	file, err := k.lockFile(name)
	if err != nil {
		return nil, err
	}
	try := file.TryRLockContext
	if alone {
		try = file.TryLockContext
	}
	switch _, err := try(ctx, lockRetry); {
	case err == nil:
		return func() { _ = file.Close() }, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	default:
		return nil, storageProblem(err)
	}
}

// lockAndRecover locks roots, and then finishes whatever a stopped or killed process left unfinished there.
func (k *Keeper) lockAndRecover(ctx context.Context, roots []string) (release func(), err error) {
	if release, err = k.lockRoots(ctx, roots); err != nil {
		return nil, err
	}
	if err := errors.Join(k.resumeIn(roots), k.closeCallsIn(ctx, roots)); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Lock takes a lock of the given name that binds every process. It comes before all of undo's own.
func (k *Keeper) Lock(ctx context.Context, name string) (release func(), err error) {
	return k.lock(ctx, "named-"+tag(name), true)
}

// lockRoots takes an exclusive lock on each root and a shared lock on the folders above it, so that nested roots exclude
// each other and siblings do not. It also takes a shared lock on the storage.
func (k *Keeper) lockRoots(ctx context.Context, roots []string) (release func(), err error) {
	alone := map[string]bool{}
	for _, root := range roots {
		for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			alone[filepath.Dir(dir)] = false
		}
	}
	for _, root := range roots {
		alone[root] = true
	}
	var held []func()
	release = func() {
		for _, unlock := range held {
			unlock()
		}
	}
	for _, path := range slices.Sorted(maps.Keys(alone)) {
		unlock, err := k.lock(ctx, tag(path), alone[path])
		if err != nil {
			release()
			return nil, err
		}
		held = append(held, unlock)
	}
	unlock, err := k.lock(ctx, storageLock, false)
	if err != nil {
		release()
		return nil, err
	}
	held = append(held, unlock)
	return release, nil
}
