package undo

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"assent/policy/limits"
	"assent/store"
)

// capShare is how much of the cap may be filled, in eighths. Snapshots leave room for
// what only a diff needs, and both for what a call leaves behind or a change set replaces.
type capShare int64

const (
	tidyShare capShare = 5
	rootShare capShare = 6
	diffShare capShare = 7
	fullShare capShare = 8
)

// ledger counts the storage, so that no call has to. Each sweep sets it right.
type ledger struct {
	Used, Cap int64
	// Swept is what the last sweep left.
	Swept int64
	// Due asks for a sweep as soon as nobody relies on the storage.
	Due bool
}

func (l ledger) room(s capShare) int64 { return max(0, l.Cap/8*int64(s)-l.Used) }

func (k *Keeper) ledger() ledger {
	l := ledger{Cap: limits.UndoBytes}
	if data, err := os.ReadFile(filepath.Join(k.dir, "ledger")); err == nil {
		_, _ = binary.Decode(data, binary.LittleEndian, &l) // A short file leaves l as it is.
	}
	return l
}

func (k *Keeper) update(change func(*ledger)) error {
	release, err := k.lock(context.Background(), ledgerLock, true)
	if err != nil {
		return err
	}
	defer release()
	l := k.ledger()
	if l.Used == 0 && k.isFormat1() { // An empty storage is of any format.
		if err := k.noteSwept(); err != nil {
			return err
		}
	}
	change(&l)
	// Written in place: its size never changes, and it lies within one disk block.
	file, err := os.OpenFile(filepath.Join(k.dir, "ledger"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(binary.Write(file, binary.LittleEndian, l), file.Close())
}

func (k *Keeper) account(bytes int64) error {
	if bytes == 0 {
		return nil
	}
	return k.update(func(l *ledger) { l.Used += bytes })
}

// reserve sets aside as much of wanted as the share allows.
func (k *Keeper) reserve(wanted int64, s capShare) (granted int64, err error) {
	err = k.update(func(l *ledger) {
		granted = min(wanted, l.room(s))
		l.Used += granted
	})
	return granted, err
}

// Usage returns the size of the storage and its cap.
func (k *Keeper) Usage() Usage {
	l := k.ledger()
	return Usage{Bytes: l.Used, CapBytes: l.Cap}
}

// Forget drops a conversation's changes, and the copies that only they need.
// While a call or a snapshot is under way, the copies go when a later call ends.
func (k *Keeper) Forget(conversation string) error {
	records, err1 := k.find(recordsDir, "-s"+tag(conversation))
	open, err2 := k.find(openDir, "-s"+tag(conversation))
	if err := errors.Join(err1, err2); err != nil || len(records)+len(open) == 0 || conversation == "" {
		return err
	}
	if err := errors.Join(k.forgetReplaced(records), removeAll(records), removeAll(open)); err != nil {
		return storageProblem(err)
	}
	return k.sweepSoon()
}

// forgetReplaced makes the snapshots let go of what the records replaced or deleted. A snapshot
// is saved only now and then, so it would hold on to a file long after that has gone. A file that
// merely has the same name is copied again before the next call.
func (k *Keeper) forgetReplaced(records []string) error {
	replaced := map[string]bool{}
	for _, path := range records {
		rec, _ := read[record](path) // A damaged record names nothing.
		for _, d := range rec.Deltas {
			replaced[filepath.Base(string(d.Path))] = true
		}
	}
	indexes, err := k.find(indexesDir, "")
	for _, path := range indexes {
		top, changed := readIndex(path), false
		if top == nil {
			continue
		}
		top.walk("", func(_ string, n *node) {
			if n.IsFile() && replaced[n.name] {
				n.Restorable, n.settled, changed = false, false, true
			}
		})
		if changed {
			err = errors.Join(err, k.writeIndex(path, readSummary(path), top))
		}
	}
	return err
}

// Retain drops the snapshots of all but the given roots, and the copies that only they need.
func (k *Keeper) Retain(inUse []store.Root) error {
	indexes, err := k.unusedIndexes(inUse)
	if err != nil || len(indexes) == 0 {
		return err
	}
	if err := removeAll(indexes); err != nil {
		return storageProblem(err)
	}
	return k.sweepSoon()
}

func (k *Keeper) unusedIndexes(inUse []store.Root) ([]string, error) {
	indexes, err := k.find(indexesDir, "")
	for _, root := range writable(inUse) {
		indexes = slices.DeleteFunc(indexes, func(path string) bool { return path == k.indexPath(root) })
	}
	return indexes, err
}

func (k *Keeper) sweepSoon() error {
	defer k.tidy()
	return k.update(func(l *ledger) { l.Due = true })
}

// CleanUp drops every recorded change, and the snapshots of all but the given
// roots. It waits for calls and snapshots that are under way.
func (k *Keeper) CleanUp(ctx context.Context, inUse []store.Root) error {
	release, err := k.lock(ctx, storageLock, true)
	if err != nil {
		return err
	}
	defer release()
	records, err1 := k.find(recordsDir, "")
	open, err2 := k.find(openDir, "")
	indexes, err3 := k.unusedIndexes(inUse)
	if err := errors.Join(err1, err2, err3, removeAll(slices.Concat(records, open, indexes)), k.sweep()); err != nil {
		return storageProblem(err)
	}
	return nil
}

func removeAll(paths []string) error {
	var errs []error
	for _, path := range paths {
		errs = append(errs, os.RemoveAll(path))
	}
	return errors.Join(errs...)
}
