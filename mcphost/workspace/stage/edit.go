package stage

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/problem"
)

// nameBytes is the longest name that the usual disks take.
const nameBytes = 255

// rootOf is the folder from which a place is reached. A root may be a single file.
func rootOf(place workspace.Place) string {
	if place.Path == place.Root.Path {
		if info, err := os.Lstat(place.Path); err == nil && !info.IsDir() {
			return filepath.Dir(place.Path)
		}
	}
	return place.Root.Path
}

// Write gives a file the content data, and makes the folders above it. Old is the content that data was made from,
// or nil for a new file: if the real file has any other, that will be a conflict.
func (d *Draft) Write(place workspace.Place, old, data []byte) error {
	e, err := d.target(rootOf(place), place.Path)
	switch {
	case err != nil:
		return err
	case e.After.Exists && !e.After.IsFile():
		return disk.ErrNotFile
	case e.After.Exists != (old != nil):
		return fs.ErrExist
	case e.After.Exists && bytes.Equal(old, data):
		return nil
	}
	var mode *fs.FileMode
	if e.After.Exists {
		mode = &e.After.Mode
	}
	if e.After.Exists && e.unedited() {
		if err := d.noteRead(&e, old); err != nil {
			return err
		}
	}
	written, err := d.store(bytes.NewReader(data), mode, true)
	if err != nil {
		return err
	}
	written.From = e.From
	d.takeStateOf(e, written)
	return nil
}

// noteRead holds the real file behind e to the content that was read from it, and refuses one that is not the user's to replace.
func (d *Draft) noteRead(e *entry, content []byte) error {
	path := string(e.From)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case !disk.Writable(path):
		return fs.ErrPermission
	case !disk.OwnedByUser(info):
		return problem.New("Write to a new file instead.", "%q belongs to another user, and replacing it would make it yours.", path)
	}
	source := e
	if moved := d.get(path); e.From != e.Path && moved != nil {
		source = new(*moved)
		d.put(source)
	}
	// Without its change time, the stamp cannot stand in for the hash.
	source.Before.Hash, source.Before.Stamp.Size, source.Before.Stamp.Changed = sha256.Sum256(content), int64(len(content)), 0
	return nil
}

// target returns the entry of a path that is to be written, once the folders above it are there.
func (d *Draft) target(root, path string) (entry, error) {
	if len(filepath.Base(path)) > nameBytes {
		return entry{}, syscall.ENAMETOOLONG
	}
	if err := d.blocked(path); err != nil {
		return entry{}, err
	}
	if path != root {
		if err := d.makeFolder(root, filepath.Dir(path)); err != nil {
			return entry{}, err
		}
		if err := d.mayChange(root, filepath.Dir(path)); err != nil {
			return entry{}, err
		}
	}
	return d.at(root, path)
}

// mayChange refuses now what the system would refuse on applying: a change to the names in a folder.
func (d *Draft) mayChange(root, dir string) error {
	e, err := d.at(root, dir)
	if err == nil && d.get(dir) == nil && e.After.Exists && !disk.Writable(dir) {
		return fs.ErrPermission
	}
	return err
}

// MakeFolder makes a folder, and any missing ones above it.
func (d *Draft) MakeFolder(place workspace.Place) error {
	return d.makeFolder(rootOf(place), place.Path)
}

func (d *Draft) makeFolder(root, path string) error {
	e, err := d.at(root, path)
	switch {
	case err != nil || e.After.IsDir():
		return err
	case e.After.Exists || path == root:
		return disk.ErrNotFolder
	}
	if e, err = d.target(root, path); err != nil {
		return err
	}
	mode, err := d.newFolderMode()
	if err == nil {
		d.takeStateOf(e, folderEntry(mode))
	}
	return err
}

// newFolderMode makes a folder to see what the umask leaves, as that cannot be read without changing it.
func (d *Draft) newFolderMode() (fs.FileMode, error) {
	if d.folderMode != 0 || d.dryRun {
		return d.folderMode | fs.ModeDir, nil
	}
	_, path, err := d.newContent()
	if err != nil {
		return 0, err
	}
	_ = os.Mkdir(path, 0o777) //nolint:gosec // It stays empty, and Lstat reports a failure.
	info, err := os.Lstat(path)
	if err != nil {
		return 0, storageProblem(err)
	}
	d.folderMode = fs.ModeDir | info.Mode().Perm()
	return d.folderMode, nil
}

// Delete removes a file, a link, or a folder with all that it holds. It returns how many things the folder held.
func (d *Draft) Delete(place workspace.Place) (held int, err error) {
	all, err := d.source(place)
	if err != nil {
		return 0, err
	}
	for _, e := range all {
		d.clear(e)
	}
	return len(all) - 1, nil
}

// source returns all that goes from a place that is moved or deleted.
func (d *Draft) source(place workspace.Place) ([]entry, error) {
	if err := d.call.Space.Removable(place); err != nil {
		return nil, err
	}
	all, err := d.tree(place.Root.Path, place.Path)
	for i := 0; i < len(all) && err == nil; i++ {
		err = d.blocked(string(all[i].Path))
	}
	if err != nil {
		return nil, err
	}
	return all, d.mayChange(place.Root.Path, filepath.Dir(place.Path))
}

// Move renames a file, a link or a folder. It copies no bytes, and fails with [fs.ErrExist] rather than overwrite.
func (d *Draft) Move(from, to workspace.Place) error {
	all, err := d.source(from)
	if err != nil {
		return err
	}
	// A new file has no place on any disk yet.
	if i := slices.IndexFunc(all, func(e entry) bool { return e.From != "" }); i >= 0 && !disk.SameDisk(string(all[i].From), to.Path) {
		return syscall.EXDEV
	}
	err = d.carry(all, to, func(e entry) (entry, error) { return e, nil })
	for i := 0; i < len(all) && err == nil; i++ {
		d.clear(all[i])
	}
	return err
}

// Copy copies a file, or a folder with all that it holds. It fails with [fs.ErrExist] rather than overwrite.
func (d *Draft) Copy(from, to workspace.Place) error {
	all, err := d.tree(rootOf(from), from.Path)
	if err != nil {
		return err
	}
	for _, e := range all {
		if _, err := d.call.Space.Locate(string(e.Path)); err != nil && e.After.IsDir() || d.call.Space.Blocked(string(e.Path)) {
			return problem.New("Copy the things beside it one by one.", "%q holds %q, which may not be read.", from.Path, e.Path)
		}
	}
	return d.carry(all, to, func(e entry) (entry, error) {
		switch {
		case e.After.IsDir():
			return folderEntry(e.After.Mode), nil
		case e.After.IsLink():
			return entry{Delta: undo.Delta{After: e.After}}, nil
		case !e.After.IsFile():
			return entry{}, problem.New("Copy the things beside it one by one.", "%q is not an ordinary file.", e.Path)
		}
		file, err := d.open(e)
		if err != nil {
			return entry{}, err
		}
		defer file.Close()
		return d.store(stoppable{d, file}, new(e.After.Mode.Perm()), false)
	})
}

// stoppable is a file whose reading ends with the draft's context.
type stoppable struct {
	*Draft
	file *os.File
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.file.Read(p)
}

// carry recreates a tree under the path to. Bring makes each new entry from the old one.
func (d *Draft) carry(all []entry, to workspace.Place, bring func(entry) (entry, error)) error {
	from := string(all[0].Path)
	if to.Path != from && policy.Within(to.Path, from) {
		return problem.New("Choose a place outside it.", "%q cannot be put into itself.", from)
	}
	for i, e := range all {
		path := to.Path + string(e.Path)[len(from):]
		// Reading a credential file asks first, by its name. Under another name it would not.
		if !d.asked && !e.After.IsDir() && policy.HoldsCredentials(string(e.Path)) && !policy.HoldsCredentials(path) {
			return problem.New("Keep its name, or leave this to the user.",
				"%q holds credentials, and would no longer be guarded as %q.", e.Path, path)
		}
		find := d.at
		if i == 0 {
			find = d.target
		}
		there, err := find(to.Root.Path, path)
		if err == nil && there.After.Exists {
			err = fs.ErrExist
		}
		if err == nil {
			err = d.blocked(path)
		}
		if err == nil {
			e, err = bring(e)
		}
		if err != nil {
			return err
		}
		d.takeStateOf(there, e)
	}
	return nil
}
