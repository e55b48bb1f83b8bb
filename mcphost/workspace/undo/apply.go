package undo

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
)

var errChanged = errors.New("it has changed since")

// applier turns each path of an undo from Before into After. Every action first
// checks what stands there, so a second run finishes an interrupted first.
type applier struct {
	keeper *Keeper
	undo   record
	failed map[rawText]error
}

// apply returns the cause for each path that it had to leave.
func (k *Keeper) apply(undo record) map[rawText]error {
	a := applier{keeper: k, undo: undo, failed: map[rawText]error{}}
	down := slices.SortedFunc(slices.Values(undo.Deltas), func(x, y delta) int { return cmp.Compare(x.Path, y.Path) })
	up := slices.Clone(down)
	slices.Reverse(up)
	// Files are put back before any is removed, so that one that moved is never
	// in neither place. Only what stands in the way of another goes first.
	a.each(down, func(d delta) bool { return d.Before.isDir() }, unlock)
	replaced := replacedFolders(down)
	a.each(up, func(d delta) bool { return d.retyped() || !d.After.Exists && under(replaced, d.Path) }, remove)
	a.each(down, func(d delta) bool { return d.After.Exists }, a.create)
	for _, s := range newSteps(down) {
		if s.from != nil && !s.after.isDir() && a.failed[rawText(s.path)] != nil {
			a.failed[rawText(s.from.path)] = a.failed[rawText(s.path)]
		}
	}
	a.each(up, func(d delta) bool { return !d.After.Exists }, remove)
	a.each(up, func(d delta) bool { return d.After.isDir() }, setMode)
	return a.failed
}

// retyped reports whether a folder takes the place of something else, or the reverse.
func (d delta) retyped() bool {
	return d.Before.Exists && d.After.Exists && d.Before.isDir() != d.After.isDir()
}

func replacedFolders(deltas []delta) (paths []rawText) {
	for _, d := range deltas {
		if d.retyped() && d.Before.isDir() {
			paths = append(paths, d.Path)
		}
	}
	return paths
}

func under(dirs []rawText, path rawText) bool {
	return slices.ContainsFunc(dirs, func(dir rawText) bool { return policy.Within(string(path), string(dir)) })
}

func (a applier) each(deltas []delta, wanted func(delta) bool, act func(disk.Entry, delta) error) {
	for _, d := range deltas {
		if a.failed[d.Path] != nil || !wanted(d) {
			continue
		}
		i := slices.IndexFunc(a.undo.Roots, func(root rawText) bool { return policy.Within(string(d.Path), string(root)) })
		if i < 0 {
			a.failed[d.Path] = fs.ErrPermission
			continue
		}
		entry, err := disk.Reach(string(a.undo.Roots[i]), string(d.Path))
		if err == nil {
			err = act(entry, d)
			entry.Close()
		}
		if err != nil && (d.After.Exists || !absent(err)) {
			a.failed[d.Path] = err
		}
	}
}

// unlock lets the owner into a folder that is to be emptied, or whose mode is to be restored.
func unlock(entry disk.Entry, _ delta) error {
	if info, err := entry.Lstat(); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 {
		return entry.Dir.Chmod(entry.Name, info.Mode()&disk.ModeBits|0o700)
	}
	return nil
}

func remove(entry disk.Entry, d delta) error {
	now, err := lookAt(entry)
	switch {
	case err != nil:
		return err
	case !now.Exists || now.same(d.After) || now.isDir() && d.After.isDir():
		return nil
	case now.same(d.Before) || now.isDir() && d.Before.isDir():
		return entry.Dir.Remove(entry.Name) // This fails for a folder that is not empty.
	}
	return errChanged
}

func (a applier) create(entry disk.Entry, d delta) error {
	if d.After.isDir() {
		if info, err := entry.Lstat(); err == nil && info.IsDir() {
			return nil
		}
		return entry.Dir.Mkdir(entry.Name, 0o700)
	}
	// The name is the same in a second run, which so clears what the first left behind.
	staged := disk.Entry{Dir: entry.Dir, Name: ".assent-" + tag(a.undo.Call+string(d.Path))}
	_ = entry.Dir.Remove(staged.Name)
	defer func() { _ = entry.Dir.Remove(staged.Name) }()
	if err := a.stage(entry, staged.Name, d.After); err != nil {
		return err
	}
	now, err := lookAt(entry)
	switch {
	case err != nil || now.same(d.After):
		return err
	case now.Exists && now.same(d.Before):
		return entry.Dir.Rename(staged.Name, entry.Name)
	case !now.Exists && (!d.Before.Exists || d.retyped()):
		return staged.MoveTo(entry)
	}
	return errChanged
}

func (a applier) stage(entry disk.Entry, name string, want state) error {
	if want.isLink() {
		return entry.Dir.Symlink(string(want.Link), name)
	}
	object, err := os.Open(a.keeper.objectPath(want.Hash))
	if err != nil {
		return errDamaged
	}
	defer object.Close()
	_, err = entry.Stage(name, verified(object, want.Hash), &want.Mode)
	return err
}

func setMode(entry disk.Entry, d delta) error {
	dir, err := entry.OpenDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Chmod(".", d.After.Mode&disk.ModeBits)
}
