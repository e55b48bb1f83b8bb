package undo

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// indexLife is how long the snapshot of a root outlives its last use, once room is short.
	indexLife = 30 * 24 * time.Hour
	// recentTurn is how long a turn's changes come before all else. To make room, undo stops
	// covering new calls, and says so, before it drops what the user has only just seen done.
	recentTurn = time.Hour
)

// tidy sweeps, if that is due and nobody relies on the storage just now.
// Failing only leaves it fuller, which Covers reports.
func (k *Keeper) tidy() {
	l := k.ledger()
	short := l.room(tidyShare) == 0 && (l.Used >= l.Swept+l.Cap/32 || age(k.sweptPath()) > recentTurn)
	if !l.Due && !short && (l.Used == 0 || !k.isFormat1()) {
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

// sweptPath is an empty file that a new storage and each sweep write. Since then, recent turns may have become old.
func (k *Keeper) sweptPath() string { return filepath.Join(k.dir, "swept") }

// isFormat1 reports whether the storage is as an earlier version left it, and so may have credentials in clear.
func (k *Keeper) isFormat1() bool {
	_, err := os.Lstat(k.sweptPath())
	return err != nil
}

func (k *Keeper) noteSwept() error { return writeFile(k.sweptPath(), strings.NewReader(""), false) }

func age(path string) time.Duration {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return time.Since(info.ModTime())
}

// marks is the set of files in the storage that stay, and their size.
type marks struct {
	keeper *Keeper
	paths  map[string]bool
	bytes  int64
}

// admit marks records or indexes with the contents that they name, all or none, unless the total would pass limit.
func (m *marks) admit(paths []string, states func(path string) []State, limit int64) bool {
	added := map[string]int64{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			added[path] = info.Size()
		}
		for _, s := range states(path) {
			if s.IsFile() && s.Restorable {
				added[m.keeper.objectPath(s.Hash)] = s.Stamp.Size
			}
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

func recordStates(path string) (states []State) {
	rec, _ := read[record](path) // A damaged record holds on to nothing.
	for _, d := range rec.Deltas {
		states = append(states, d.Before, d.After)
	}
	return states
}

func indexStates(path string) (states []State) {
	if top := readIndex(path); top != nil {
		top.walk("", func(_ string, n *node) { states = append(states, n.State) })
	}
	return states
}

// byTurn groups records, which come oldest first, by turn. Turns and their records are returned newest first.
func byTurn(records []string) (turns [][]string) {
	at := map[string]int{}
	for _, path := range slices.Backward(records) {
		i, known := at[turnOf(path)]
		if !known {
			i, at[turnOf(path)], turns = len(turns), len(turns), append(turns, nil)
		}
		turns[i] = append(turns[i], path)
	}
	return turns
}

// mark chooses what stays: what is unfinished, the recent turns, the snapshots, and then turns from
// new to old. A turn stays or goes whole. Where room is short, old turns get half of what is left.
func (k *Keeper) mark(l ledger) (*marks, error) {
	journals, err1 := k.find(journalDir, "")
	open, err2 := k.find(openDir, "")
	records, err3 := k.find(recordsDir, "")
	indexes, err4 := k.find(indexesDir, "")
	m := &marks{keeper: k, paths: map[string]bool{}}
	m.admit(slices.Concat(journals, open), recordStates, math.MaxInt64)
	turns := byTurn(records)
	for newest := true; len(turns) > 0 && (newest || age(turns[0][0]) < recentTurn); newest, turns = false, turns[1:] {
		m.admit(turns[0], recordStates, l.Cap)
	}
	short := l.room(tidyShare) == 0
	for _, path := range indexes {
		if !short || age(path) < indexLife {
			m.admit([]string{path}, indexStates, l.Cap)
		}
	}
	limit := l.Cap
	if short {
		limit = m.bytes + (l.Cap/8*int64(rootShare)-m.bytes)/2
	}
	for _, turn := range turns {
		if !m.admit(turn, recordStates, max(limit, m.bytes)) {
			break
		}
	}
	return m, errors.Join(err1, err2, err3, err4)
}

// sweep deletes all that is not marked. The caller holds the storage alone.
func (k *Keeper) sweep() error {
	m, err := k.mark(k.ledger())
	if err != nil {
		return err
	}
	// Contents go last, so that an interrupted sweep leaves nothing that names a missing one.
	for _, dir := range []string{recordsDir, indexesDir, journalDir, openDir, scratchDir, "objects"} {
		err := filepath.WalkDir(filepath.Join(k.dir, dir), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !m.paths[strings.TrimSuffix(path, sealedSuffix)] {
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
	if err := k.update(func(l *ledger) { l.Used, l.Swept, l.Due = m.bytes, m.bytes, false }); err != nil {
		return err
	}
	if k.isFormat1() {
		if err := k.sealOld(); err != nil {
			return err
		}
	}
	return k.noteSwept()
}
