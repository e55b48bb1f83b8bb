package undo

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
	"assent/policy/problem"
)

var errTooMany = errors.New("it holds too many files")

// Absent reports whether an error means that nothing stands at a path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, disk.ErrNotFolder)
}

// scanner lists a tree, taking the content of unchanged files from an earlier snapshot.
type scanner struct {
	ctx     context.Context
	start   time.Time
	hidden  string
	entries atomic.Int64
	slots   chan struct{}
	busy    sync.WaitGroup
	// wire, unless it is nil, starts watching each folder before the folder is listed.
	wire *disk.Tripwire
	// changedFolders, if not nil, holds the only folders in or under which anything has changed.
	changedFolders map[string]bool
}

// scan describes what stands at a watched path now. It reads no file: those that differ
// from old, which may be nil, are not yet kept.
func (k *Keeper) scan(ctx context.Context, at watchedPath, old *node) (*snapshot, error) {
	return k.scanner(ctx).scan(at, old)
}

// walk lists what stands at a path in a root and all under it, parents first. It reads no file.
func (k *Keeper) walk(ctx context.Context, root, path string, visit func(path string, s State)) error {
	snap, err := k.scan(ctx, watchedPath{root, path}, nil)
	if errors.Is(err, errTooMany) {
		return problem.New("Take the things inside it one by one.", "%q holds more than %d files.", path, limits.UndoEntries)
	} else if err != nil {
		return err
	}
	snap.walk(func(dir string, n *node) {
		if n.Exists {
			visit(filepath.Join(dir, n.name), n.State)
		}
	})
	return nil
}

func (k *Keeper) scanner(ctx context.Context) *scanner {
	return &scanner{ctx: ctx, start: time.Now(), hidden: k.data(), slots: make(chan struct{}, 4*runtime.GOMAXPROCS(0))}
}

// scanAndWatch is scan, and also watches the folders where the system can, so that [Keeper.rescan] can skip the unchanged ones.
func (k *Keeper) scanAndWatch(ctx context.Context, at watchedPath, old *node) (*snapshot, error) {
	s := k.scanner(ctx)
	s.wire = disk.NewTripwire()
	snap, err := s.scan(at, old)
	if err != nil && s.wire != nil {
		s.wire.Close()
	}
	return snap, err
}

// rescan describes what stands at a snapshot's watched path now. With a tripwire it looks only where that was tripped.
func (k *Keeper) rescan(before *snapshot) (*snapshot, error) {
	ctx := context.Background()
	if before.wire == nil {
		return k.scan(ctx, before.watchedPath, &before.top)
	}
	if folders, sure := before.wire.Finish(); sure {
		s := k.scanner(ctx)
		s.changedFolders = map[string]bool{}
		for _, dir := range folders {
			for ; !s.changedFolders[dir]; dir = filepath.Dir(dir) {
				s.changedFolders[dir] = true
			}
		}
		after, err := s.scan(before.watchedPath, &before.top)
		// A file with other names has changed in other folders too.
		if err != nil || !slices.ContainsFunc(filesToStore(before, after), func(file pending) bool { return disk.Linked(file.path) }) {
			return after, err
		}
	}
	return k.scan(ctx, before.watchedPath, &before.top)
}

func (s *scanner) scan(at watchedPath, old *node) (*snapshot, error) {
	snap := &snapshot{watchedPath: at, top: node{name: filepath.Base(at.path)}, wire: s.wire}
	entry, err := disk.Reach(at.root, at.path)
	if err == nil {
		defer entry.Close()
		err = inFolder(entry, func(dir disk.Folder) error {
			err := snap.top.describe(dir, entry.Name, old)
			s.descend(dir, entry.Name, at.path, &snap.top, old)
			return err
		})
	}
	s.busy.Wait()
	if err != nil && !Absent(err) {
		return nil, err
	}
	if snap.entries = int(s.entries.Load()); snap.entries > limits.UndoEntries {
		return nil, errTooMany
	}
	return snap, s.ctx.Err()
}

func inFolder(entry disk.Entry, act func(disk.Folder) error) error {
	dir, err := entry.Folder()
	if err != nil {
		return err
	}
	defer dir.Close()
	return act(dir)
}

// describe sets n to what stands at a name, with old's content if that is surely the same.
func (n *node) describe(dir disk.Folder, name string, old *node) error {
	mode, stamp, err := dir.Lstat(name)
	if err != nil {
		return err
	}
	n.State = State{Exists: true, Mode: mode, Stamp: stamp}
	switch {
	case n.IsLink():
		target, err := dir.Readlink(name)
		n.Mode, n.Link, n.Restorable = fs.ModeSymlink, Text(target), err == nil
	case n.IsFile() && old != nil && old.IsFile() && old.settled && old.Stamp == stamp:
		n.Hash, n.Restorable, n.settled = old.Hash, old.Restorable, true
	case n.IsFile() && old != nil:
		n.likelyStored = old.Restorable && old.Stamp.Size == stamp.Size && old.Stamp.Modified == stamp.Modified
	}
	return nil
}

// descend lists n if it is a folder, on another goroutine if one is free.
func (s *scanner) descend(parent disk.Folder, name, path string, n, old *node) {
	if !n.IsDir() || s.ctx.Err() != nil || s.entries.Load() > limits.UndoEntries {
		return
	}
	if path == s.hidden {
		n.Restorable = true
		return
	}
	if s.changedFolders != nil && !s.changedFolders[path] && old != nil && old.IsDir() && old.Restorable && old.Stamp == n.Stamp {
		n.Restorable, n.kids, n.settled = true, old.kids, old.settled
		return
	}
	dir, err := parent.Open(name)
	if err != nil {
		return
	}
	if s.wire != nil {
		s.wire.Add(dir, path)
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

// list fills in what a folder holds. If it cannot, the folder is not kept.
func (s *scanner) list(dir disk.Folder, path string, n, old *node) {
	defer dir.Close()
	names, err := namesIn(dir, n, old)
	if err != nil {
		return
	}
	s.entries.Add(int64(len(names)))
	var earlier []node
	if old != nil {
		earlier = old.kids
	}
	kids := make([]node, len(names))
	for i, name := range names {
		for len(earlier) > 0 && earlier[0].name < name {
			earlier = earlier[1:]
		}
		var was *node
		if len(earlier) > 0 && earlier[0].name == name {
			was = &earlier[0]
		}
		kid := &kids[i]
		kid.name = name
		if err := kid.describe(dir, name, was); err != nil && !Absent(err) {
			return
		}
		if kid.IsDir() {
			s.descend(dir, name, filepath.Join(path, name), kid, was)
		}
	}
	n.Restorable, n.kids, n.settled = true, kids, n.Stamp.Settled(s.start)
}

// namesIn lists a folder in order, from the earlier snapshot if no name can have changed.
func namesIn(dir disk.Folder, n, old *node) ([]string, error) {
	if old == nil || !old.IsDir() || !old.settled || old.Stamp != n.Stamp || !dir.StampIsReliable() {
		names, err := dir.Names()
		slices.Sort(names)
		return names, err
	}
	names := make([]string, len(old.kids))
	for i := range old.kids {
		names[i] = old.kids[i].name
	}
	return names, nil
}
