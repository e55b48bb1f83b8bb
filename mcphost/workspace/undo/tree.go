package undo

import (
	"io/fs"
	"path/filepath"

	"assent/mcphost/workspace/internal/disk"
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
	// settled says that an equal stamp proves equal content, or for a folder equal names.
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
	// wire, if any, has been watching since before each folder was listed.
	wire *disk.Tripwire
}

func (s *snapshot) walk(visit func(dir string, n *node)) { s.top.walk(filepath.Dir(s.path), visit) }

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
	if len(a) == len(b) && &a[0] == &b[0] {
		return deltas // They are the same listing.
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
