package stage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/store"
)

// Layer is how a command is to see one root: as an overlay mount, unless it is read-only.
type Layer struct {
	Path     string
	ReadOnly bool
	// Lower has the layers that show the set, top first, and ends with Path. Upper and Work are empty.
	Lower       []string
	Upper, Work string
}

// Run lays the set out for overlay mounts, has run do its work in them, and adds what that left in
// the upper layers to the set, also where run fails. It returns sentences on what could not be added.
// The time that it takes grows with what changed since the last run, and not with the roots.
func (s *Set) Run(ctx context.Context, call Call, run func([]Layer) error) (notes []string, err error) {
	err = s.change(ctx, func(snap *snapshot) error {
		d := s.newDraft(ctx, snap.table, call)
		scratch := filepath.Join(s.dir, "run")
		defer func() { _ = disk.RemoveAll(scratch) }()
		layers, err := d.makeLayers(snap, scratch)
		if err != nil {
			return storageProblem(err)
		}
		failed := run(layers)
		// What a stopped command has done so far is still its work.
		d.ctx = context.WithoutCancel(ctx)
		return errors.Join(failed, d.join(snap, func(d *Draft) (err error) {
			notes, err = d.absorb(layers)
			return err
		}))
	})
	return notes, err
}

// makeLayers makes the layers for each root.
func (d *Draft) makeLayers(snap *snapshot, scratch string) (layers []Layer, err error) {
	// A kill may have left the upper layers of a command whose end nobody saw.
	if err := errors.Join(disk.RemoveAll(scratch), d.updateMiddle(snap)); err != nil {
		return nil, err
	}
	roots := d.call.Space.Roots()
	for i, root := range roots {
		info, err := os.Lstat(root.Path)
		if err != nil || d.call.Space.Blocked(root.Path) || !root.ReadOnly && inWritable(root, roots) {
			continue
		}
		layer := Layer{Path: root.Path, ReadOnly: root.ReadOnly || !info.IsDir()}
		if !layer.ReadOnly {
			layer.Lower = []string{root.Path}
			if _, err := os.Lstat(d.set.middleLayerPath(root.Path)); err == nil {
				layer.Lower = []string{d.set.middleLayerPath(root.Path), root.Path}
			}
			layer.Upper, layer.Work = filepath.Join(scratch, fmt.Sprint("upper", i)), filepath.Join(scratch, fmt.Sprint("work", i))
			if err := errors.Join(os.MkdirAll(layer.Upper, 0o700),
				os.Mkdir(layer.Work, 0o700), os.Chmod(layer.Upper, info.Mode().Perm())); err != nil {
				return nil, err
			}
			if info, err = os.Lstat(layer.Upper); err != nil {
				return nil, err
			}
			d.began = disk.StampOf(info).Changed
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// inWritable reports whether the nearest root around root is writable, and so shows it already.
func inWritable(root store.Root, roots []store.Root) bool {
	nearest := store.Root{ReadOnly: true}
	for _, other := range roots {
		if other.Path != root.Path && len(other.Path) > len(nearest.Path) && policy.Within(root.Path, other.Path) {
			nearest = other
		}
	}
	return !nearest.ReadOnly
}

// middleLayerPath is where a path lies in the middle layer, which shows the set with hard links and whiteouts.
// The overlay never writes to a lower layer, so a link there keeps the real file safe.
func (s *Set) middleLayerPath(path string) string { return filepath.Join(s.dir, "middle", path) }

// updateMiddle brings the middle layer up to the snapshot, by the paths that were touched since it last was.
func (d *Draft) updateMiddle(snap *snapshot) error {
	mark := filepath.Join(d.set.dir, "middle-at")
	noted, _ := os.ReadFile(mark) // Without it, the layer is made anew.
	var seen int
	var id string
	if _, err := fmt.Sscan(string(noted), &seen, &id); err != nil || id+"\n" != snap.id || seen > len(snap.touched) {
		seen = 0
		if err := disk.RemoveAll(d.set.middleLayerPath("")); err != nil {
			return err
		}
	}
	if seen == len(snap.touched) {
		return nil
	}
	m := mirror{Draft: d, touched: setOf(snap.touched[seen:]), ways: map[string]map[string]bool{}}
	for path := range m.touched {
		link(m.ways, path)
	}
	if err := m.update(string(filepath.Separator), false); err != nil {
		return err
	}
	return os.WriteFile(mark, fmt.Append(nil, len(snap.touched), " ", snap.id), 0o600)
}

// mirror updates the middle layer. Doing so twice is harmless, so a kill needs no more than that.
type mirror struct {
	*Draft
	touched map[string]bool
	// ways has the names in each folder that lead to a touched path.
	ways map[string]map[string]bool
}

// update makes the layer show a path. Fresh says that its folder in the layer is new, and so empty.
func (m mirror) update(path string, fresh bool) error {
	if err := context.Cause(m.ctx); err != nil {
		return err
	}
	e, at := m.get(path), m.set.middleLayerPath(path)
	if e != nil && !e.After.IsDir() {
		if !fresh && !m.touched[path] {
			return nil
		}
		if !fresh {
			if err := disk.RemoveAll(at); err != nil {
				return err
			}
		}
		return m.place(e, at)
	}
	names := m.names(path)
	if e == nil && len(names) == 0 {
		return disk.RemoveAll(at)
	}
	if info, err := os.Lstat(at); err == nil && info.IsDir() {
		names, fresh = slices.Collect(maps.Keys(m.ways[path])), false
		_ = os.Chmod(at, 0o700) //nolint:gosec // It is a folder. If this fails, so does what needs it.
	} else if err := errors.Join(os.RemoveAll(at), os.Mkdir(at, 0o700)); err != nil {
		return err
	} else {
		fresh = true
	}
	for _, name := range names {
		if err := m.update(filepath.Join(path, name), fresh); err != nil {
			return err
		}
	}
	// The top layer that has a folder gives it its mode.
	mode := fs.FileMode(0o700)
	if e != nil {
		mode = e.After.Mode
	} else if place, err := m.call.Space.Locate(path); err == nil {
		if info, err := m.call.Space.Lstat(place); err == nil && info.IsDir() {
			mode = info.Mode()
		}
	}
	return os.Chmod(at, mode&disk.ModeBits)
}

func (m mirror) place(e *entry, at string) error {
	switch {
	case e.After.IsLink():
		return os.Symlink(string(e.After.Link), at)
	case !e.After.IsFile():
		return whiteout(at)
	}
	file, err := m.open(*e)
	if err != nil {
		return whiteout(at) // The moved file has gone, which the review will say.
	}
	defer file.Close()
	if hardLink(file, at) == nil {
		return nil
	}
	// The data folder is on another disk, or the file is another user's.
	copied, err := os.OpenFile(at, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, file)
	modified := time.Unix(0, e.After.Stamp.Modified)
	return errors.Join(err, copied.Chmod(e.After.Mode&disk.ModeBits), copied.Close(), os.Chtimes(at, time.Time{}, modified))
}
