package undo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
)

// state is what stands at a path. The zero state is nothing.
type state struct {
	Exists bool `json:"exists,omitzero"`
	// Kept says that the state is known in full: a file's content is stored, a
	// folder was listed, a link was read. A pipe or a device is never kept.
	Kept  bool        `json:"kept,omitzero"`
	Mode  fs.FileMode `json:"mode,omitzero"`
	Hash  hash        `json:"hash,omitzero"`
	Link  rawText     `json:"link,omitzero"`
	Stamp disk.Stamp  `json:"stamp,omitzero"`
}

func (s state) isFile() bool { return s.Exists && s.Mode.IsRegular() }
func (s state) isDir() bool  { return s.Mode.IsDir() }
func (s state) isLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// same compares what undo restores: type, mode, content and a link's target.
func (s state) same(other state) bool {
	switch {
	case s.Exists != other.Exists || s.Mode != other.Mode || s.Link != other.Link:
		return false
	case !s.isFile():
		return true
	case s.Kept && other.Kept:
		return s.Hash == other.Hash
	}
	return s.Stamp == other.Stamp
}

// node is a state with, for a folder, all that it holds, sorted by name.
type node struct {
	name string
	state
	// settled says that an equal stamp proves equal content.
	settled bool
	kids    []node
}

// walk visits n and all under it. It builds no paths, as few visitors need one.
func (n *node) walk(dir string, visit func(dir string, n *node)) {
	visit(dir, n)
	if len(n.kids) > 0 {
		dir = filepath.Join(dir, n.name)
	}
	for i := range n.kids {
		n.kids[i].walk(dir, visit)
	}
}

// spot is a path to watch, and the root through which it is reached.
type spot struct{ root, path string }

// snapshot is what stood at a spot, and under it.
type snapshot struct {
	spot
	top     node
	entries int
}

func (s *snapshot) walk(visit func(dir string, n *node)) { s.top.walk(filepath.Dir(s.path), visit) }

var errTooMany = errors.New("it holds too many files")

// scanner lists a tree, taking the content of unchanged files from an earlier snapshot.
type scanner struct {
	ctx     context.Context
	hidden  string
	entries atomic.Int64
	slots   chan struct{}
	busy    sync.WaitGroup
}

// scan describes what stands at a spot now. It reads no file: those that differ
// from old are not yet kept.
func (k *Keeper) scan(ctx context.Context, at spot, old *node) (*snapshot, error) {
	snap := &snapshot{spot: at, top: node{name: filepath.Base(at.path)}}
	entry, err := disk.Reach(at.root, at.path)
	if absent(err) {
		return snap, nil
	}
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	info, err := entry.Lstat()
	if absent(err) {
		return snap, nil
	}
	if err != nil {
		return nil, err
	}
	s := &scanner{ctx: ctx, hidden: k.data(), slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	snap.top.describe(entry, info.Mode(), disk.StampOf(info), old)
	if info.IsDir() {
		s.descend(entry, at.path, &snap.top, old)
		s.busy.Wait()
	}
	if snap.entries = int(s.entries.Load()); snap.entries > limits.UndoEntries {
		return nil, errTooMany
	}
	return snap, ctx.Err()
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, disk.ErrNotFolder)
}

func (n *node) describe(entry disk.Entry, mode fs.FileMode, stamp disk.Stamp, old *node) {
	n.state = state{Exists: true, Mode: mode & (fs.ModeType | disk.ModeBits), Stamp: stamp}
	switch {
	case n.isLink():
		target, err := entry.Dir.Readlink(entry.Name)
		n.Mode, n.Link, n.Kept = fs.ModeSymlink, rawText(target), err == nil
	case n.isFile() && old != nil && old.isFile() && old.settled && old.Stamp == stamp:
		n.Hash, n.Kept, n.settled = old.Hash, old.Kept, true
	}
}

// descend lists a folder, on another goroutine if one is free.
func (s *scanner) descend(entry disk.Entry, path string, n, old *node) {
	if path == s.hidden {
		n.Kept = true
		return
	}
	if s.ctx.Err() != nil || s.entries.Load() > limits.UndoEntries {
		return
	}
	dir, err := entry.OpenDir()
	if err != nil {
		return
	}
	select {
	case s.slots <- struct{}{}:
		s.busy.Go(func() {
			s.list(dir, path, n, old)
			<-s.slots
		})
	default:
		s.list(dir, path, n, old)
	}
}

func (s *scanner) list(dir *os.Root, path string, n, old *node) {
	defer dir.Close()
	infos, err := disk.List(dir)
	if err != nil {
		return
	}
	s.entries.Add(int64(len(infos)))
	n.Kept, n.kids = true, make([]node, len(infos))
	var earlier []node
	if old != nil {
		earlier = old.kids
	}
	for i, info := range infos {
		kid, entry := &n.kids[i], disk.Entry{Dir: dir, Name: info.Name()}
		kid.name = entry.Name
		for len(earlier) > 0 && earlier[0].name < kid.name {
			earlier = earlier[1:]
		}
		var was *node
		if len(earlier) > 0 && earlier[0].name == kid.name {
			was = &earlier[0]
		}
		kid.describe(entry, info.Mode(), disk.StampOf(info), was)
		if kid.isDir() {
			s.descend(entry, filepath.Join(path, kid.name), kid, was)
		}
	}
}

// compare appends what differs between two nodes of one name in dir, parents first.
func compare(deltas []delta, dir string, before, after *node) []delta {
	if !before.same(after.state) {
		path := filepath.Join(dir, max(before.name, after.name))
		deltas = append(deltas, delta{Path: rawText(path), Before: before.state, After: after.state})
	}
	a, b := before.kids, after.kids
	// Nothing can be said about what a folder holds if it could not be listed.
	if len(a)+len(b) == 0 || before.isDir() && !before.Kept || after.isDir() && !after.Kept {
		return deltas
	}
	dir = filepath.Join(dir, max(before.name, after.name))
	var nothing node
	for len(a)+len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].name < b[0].name:
			deltas, a = compare(deltas, dir, &a[0], &nothing), a[1:]
		case len(a) == 0 || b[0].name < a[0].name:
			deltas, b = compare(deltas, dir, &nothing, &b[0]), b[1:]
		default:
			deltas, a, b = compare(deltas, dir, &a[0], &b[0]), a[1:], b[1:]
		}
	}
	return deltas
}
