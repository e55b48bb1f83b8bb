package undo

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace/internal/disk"
)

// State is what stands at a path. The zero State is nothing.
type State struct {
	Exists bool `json:"exists,omitzero"`
	// Restorable says that the state is known in full: a file's content is stored, a
	// folder was listed, a link was read. A pipe or a device is never kept.
	Restorable bool        `json:"kept,omitzero"`
	Mode       fs.FileMode `json:"mode,omitzero"`
	// Hash is zero unless the file was read.
	Hash  Hash       `json:"hash,omitzero"`
	Link  Text       `json:"link,omitzero"`
	Stamp disk.Stamp `json:"stamp,omitzero"`
}

// IsFile reports whether s is an ordinary file.
func (s State) IsFile() bool { return s.Exists && s.Mode.IsRegular() }

// IsDir reports whether s is a folder.
func (s State) IsDir() bool { return s.Mode.IsDir() }

// IsLink reports whether s is a symbolic link.
func (s State) IsLink() bool { return s.Mode&fs.ModeSymlink != 0 }

func (s State) hashed() bool { return s.Hash != Hash{} }

// Same compares type, mode, content and a link's target. Files that were not read must have the very same stamp.
func (s State) Same(other State) bool {
	return s.matches(other) && (!s.IsFile() || s.hashed() && other.hashed() || s.Stamp == other.Stamp)
}

// matches is [State.Same] for a file that may have been renamed, linked or restored, which keeps only its size and time.
func (s State) matches(other State) bool {
	switch {
	case s.Exists != other.Exists || s.Mode != other.Mode || s.Link != other.Link:
		return false
	case !s.IsFile():
		return true
	case s.hashed() && other.hashed():
		return s.Hash == other.Hash
	}
	return s.Stamp.Size == other.Stamp.Size && s.Stamp.Modified == other.Stamp.Modified
}

// identical reports whether two states are of one file, which at most was renamed or given another mode.
func (s State) identical(other State) bool {
	other.Mode = other.Mode.Type() | s.Mode&disk.ModeBits
	return s.matches(other) && s.Stamp.Inode == other.Stamp.Inode && s.Stamp.Modified == other.Stamp.Modified
}

// StateOf describes what stands at an entry, following no link and reading no file. Info is nil where nothing does.
func StateOf(entry disk.Entry) (State, fs.FileInfo, error) {
	info, err := entry.Lstat()
	if Absent(err) {
		return State{}, nil, nil
	} else if err != nil {
		return State{}, nil, err
	}
	s := State{Exists: true, Restorable: info.IsDir(), Mode: disk.ModeOf(info), Stamp: disk.StampOf(info)}
	if s.IsLink() {
		var target string
		target, err = entry.Dir.Readlink(entry.Name)
		s.Mode, s.Link, s.Restorable = fs.ModeSymlink, Text(target), true
	}
	return s, info, err
}

// node is a state with, for a folder, all that it holds, sorted by name.
type node struct {
	name string
	State
	// settled says that an equal stamp proves equal content, or for a folder equal names.
	settled bool
	// likelyStored says that the content has to be read again, but is probably in the storage and so needs no room.
	likelyStored bool
	kids         []node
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

// find returns the state under n at a path relative to it.
func (n *node) find(rel string) State {
	for name := range strings.SplitSeq(rel, string(filepath.Separator)) {
		i, found := slices.BinarySearchFunc(n.kids, name, func(kid node, name string) int { return strings.Compare(kid.name, name) })
		if !found {
			return State{}
		}
		n = &n.kids[i]
	}
	return n.State
}

// watchedPath is a path to watch, and the root through which it is reached.
type watchedPath struct{ root, path string }

// base is the folder from which the watched path is reached. A root may be a single file.
func (at watchedPath) base() string {
	if at.path != at.root {
		return at.root
	}
	if info, err := os.Lstat(at.root); err == nil && !info.IsDir() {
		return filepath.Dir(at.root)
	}
	return at.root
}

// snapshot is what stood at a watched path, and under it.
type snapshot struct {
	watchedPath
	top     node
	entries int
	// wire, if any, has been watching since before each folder was listed.
	wire *disk.Tripwire
}

func (s *snapshot) walk(visit func(dir string, n *node)) { s.top.walk(filepath.Dir(s.path), visit) }

// compare appends what differs between two nodes of one name in dir, parents first.
func compare(deltas []Delta, dir string, before, after *node) []Delta {
	if !before.Same(after.State) {
		path := filepath.Join(dir, max(before.name, after.name))
		deltas = append(deltas, Delta{Path: Text(path), Before: before.State, After: after.State})
	}
	a, b := before.kids, after.kids
	// Nothing can be said about what a folder holds if it could not be listed.
	if len(a)+len(b) == 0 || before.IsDir() && !before.Restorable || after.IsDir() && !after.Restorable {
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
