package undo

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// share is how much of the cap may be filled, in eighths. Whole roots leave
// room for the built-in server's writes, and both for what a call leaves behind.
type share int64

const (
	tidyShare share = 5
	rootShare share = 6
	pathShare share = 7
	fullShare share = 8
)

// indexLife is how long the snapshot of a root outlives its last use, once room is short.
const indexLife = 30 * 24 * time.Hour

// ledger counts the storage, so that no call has to. Each sweep sets it right.
type ledger struct {
	Used, Cap int64
	// Swept is what the last sweep left.
	Swept int64
	// Due asks for a sweep as soon as nobody relies on the storage.
	Due bool
}

func (l ledger) room(s share) int64 { return max(0, l.Cap/8*int64(s)-l.Used) }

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
func (k *Keeper) reserve(wanted int64, s share) (granted int64, err error) {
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

// SetCap sets the cap for every process. The oldest changes are dropped to meet it.
func (k *Keeper) SetCap(bytes int64) error {
	if bytes < 1<<20 {
		return problem.New("Choose 1 MiB or more.", "A cap of %d bytes leaves undo no room.", bytes)
	}
	defer k.tidy()
	return k.update(func(l *ledger) { l.Cap, l.Due = bytes, bytes < l.Cap })
}

// Forget drops a conversation's changes, and the copies that only they need.
// While a call or a snapshot is under way, the copies go when a later call ends.
func (k *Keeper) Forget(conversation string) error {
	paths, err := k.find(recordsDir, "-s"+tag(conversation))
	if err != nil || len(paths) == 0 || conversation == "" {
		return err
	}
	if err := removeAll(paths); err != nil {
		return storageProblem(err)
	}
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
	records, err := k.find(recordsDir, "")
	indexes, err2 := k.find(indexesDir, "")
	for _, root := range writable(inUse) {
		indexes = slices.DeleteFunc(indexes, func(path string) bool { return path == k.indexPath(root) })
	}
	if err := errors.Join(err, err2, removeAll(records), removeAll(indexes), k.sweep()); err != nil {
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

// tidy sweeps, if that is due and nobody relies on the storage just now.
// Failing only leaves it fuller, which Covers reports.
func (k *Keeper) tidy() {
	if l := k.ledger(); !l.Due && (l.room(tidyShare) > 0 || l.Used < l.Swept+l.Cap/32) {
		return
	}
	file, err := k.lockFile(storageLock)
	if err != nil {
		return
	}
	defer file.Close()
	if got, _ := file.TryLock(); got {
		_ = k.sweep()
	}
}

// marks is the set of files in the storage that stay, and their size.
type marks struct {
	keeper *Keeper
	paths  map[string]bool
	bytes  int64
}

// admit marks a record or an index with the contents that it names, unless the total would pass limit.
func (m *marks) admit(path string, states []state, limit int64) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	added := map[string]int64{path: info.Size()}
	for _, s := range states {
		if s.isFile() && s.Kept {
			added[m.keeper.objectPath(s.Hash)] = s.Stamp.Size
		}
	}
	total := m.bytes
	for path, size := range added {
		if !m.paths[path] {
			total += onDisk(size)
		}
	}
	if total > limit {
		return false
	}
	for path := range added {
		m.paths[path] = true
	}
	m.bytes = total
	return true
}

func recordStates(path string) (states []state) {
	rec, _ := readRecord(path) // A damaged record holds on to nothing.
	for _, d := range rec.Deltas {
		states = append(states, d.Before, d.After)
	}
	return states
}

func indexStates(path string) (states []state) {
	if top := readIndex(path); top != nil {
		top.walk("", func(_ string, n *node) { states = append(states, n.state) })
	}
	return states
}

// mark chooses what stays: unfinished undos, the newest change, the snapshots,
// and then changes from new to old. Where room is short, those get half of what is left.
func (k *Keeper) mark(l ledger) (*marks, error) {
	journals, err1 := k.find(journalDir, "")
	records, err2 := k.find(recordsDir, "")
	indexes, err3 := k.find(indexesDir, "")
	m := &marks{keeper: k, paths: map[string]bool{}}
	for _, path := range journals {
		m.admit(path, recordStates(path), math.MaxInt64)
	}
	slices.Reverse(records)
	if len(records) > 0 {
		m.admit(records[0], recordStates(records[0]), l.Cap)
	}
	short := l.room(tidyShare) == 0
	for _, path := range indexes {
		if info, err := os.Stat(path); err == nil && (!short || time.Since(info.ModTime()) < indexLife) {
			m.admit(path, indexStates(path), l.Cap)
		}
	}
	limit := l.Cap
	if short {
		limit = m.bytes + (l.Cap/8*int64(rootShare)-m.bytes)/2
	}
	for _, path := range records {
		if !m.admit(path, recordStates(path), max(limit, m.bytes)) {
			break
		}
	}
	return m, errors.Join(err1, err2, err3)
}

// sweep deletes all that is not marked. The caller holds the storage alone.
func (k *Keeper) sweep() error {
	m, err := k.mark(k.ledger())
	if err != nil {
		return err
	}
	// Contents go last, so that an interrupted sweep leaves nothing that names a missing one.
	for _, dir := range []string{recordsDir, indexesDir, journalDir, "objects"} {
		err := filepath.WalkDir(filepath.Join(k.dir, dir), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !m.paths[path] {
				err = os.Remove(path)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return k.update(func(l *ledger) { l.Used, l.Swept, l.Due = m.bytes, m.bytes, false })
}
