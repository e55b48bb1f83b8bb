package stage

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/policy/problem"
)

// namedNotes bounds the paths named as not staged.
const namedNotes = 10

// absorber reads what a command left in the upper layer of one root.
type absorber struct {
	*Draft
	root string
	// gone are the files and links that it took away, and fresh those that it put where nothing was.
	gone, fresh []entry
	notes       []string
}

func (d *Draft) absorb(layers []Layer) (notes []string, err error) {
	for _, layer := range layers {
		if layer.ReadOnly {
			continue
		}
		a := &absorber{Draft: d, root: layer.Path}
		if err := a.folder(layer.Upper, layer.Path, false); err != nil {
			return nil, problem.New("Check that the disk has room, and run it again.", "None of the command's changes could be kept (%w).", err)
		}
		a.findMoves()
		notes = append(notes, a.notes...)
	}
	if more := len(notes) - namedNotes; more > 0 {
		notes = append(notes[:namedNotes], fmt.Sprintf("Nor were %d more.", more))
	}
	return notes, nil
}

// folder absorbs what a folder of the upper layer holds. Opaque says that it stands for all of the folder at path.
func (a *absorber) folder(upper, path string, opaque bool) error {
	if info, err := os.Lstat(upper); err == nil && info.Mode().Perm()&0o700 != 0o700 {
		_ = os.Chmod(upper, 0o700) //nolint:gosec // It is a folder. If this fails, so does listing it.
	}
	found, err := os.ReadDir(upper)
	if err != nil {
		return err
	}
	if opaque = opaque || isOpaque(upper); opaque {
		if err := a.removeOthers(path, found); err != nil {
			return err
		}
	}
	for _, kid := range found {
		info, err := kid.Info()
		if err == nil {
			err = a.one(filepath.Join(upper, kid.Name()), filepath.Join(path, kid.Name()), info, opaque)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *absorber) removeOthers(path string, found []fs.DirEntry) error {
	dir, err := a.at(a.root, path)
	if err != nil {
		return err
	}
	names, err := a.list(a.root, dir)
	kept := map[string]bool{}
	for _, kid := range found {
		kept[kid.Name()] = true
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if !kept[names[i]] {
			err = a.remove(filepath.Join(path, names[i]))
		}
	}
	return err
}

func (a *absorber) remove(path string) error {
	all, err := a.tree(a.root, path)
	if undo.Absent(err) {
		return nil
	}
	for _, e := range all {
		if a.clear(e); !e.After.IsDir() {
			a.gone = append(a.gone, e)
		}
	}
	return err
}

func (a *absorber) one(upper, path string, info fs.FileInfo, opaque bool) error {
	if a.blocked(path) != nil {
		a.notes = append(a.notes, fmt.Sprintf("The change to %q was not kept: the user's rules block it.", path))
		return nil
	}
	e, err := a.at(a.root, path)
	if err != nil {
		return err
	}
	kind := info.Mode().Type()
	if e.After.Exists && (e.After.IsDir() != info.IsDir() || kind&^(fs.ModeDir|fs.ModeSymlink) != 0) {
		if err := a.remove(path); err != nil {
			return err
		}
		e = *a.get(path)
	}
	switch kind {
	case fs.ModeDir:
		a.noteFolder(e, disk.ModeOf(info))
		return a.folder(upper, path, opaque)
	case fs.ModeSymlink:
		return a.link(e, upper)
	case 0:
		return a.file(e, upper, info)
	}
	if !isWhiteout(info) {
		a.notes = append(a.notes, fmt.Sprintf("%q was not kept: it is a pipe, a socket or a device.", path))
	}
	return nil
}

func (a *absorber) noteFolder(e entry, mode fs.FileMode) {
	if !e.After.Exists {
		a.takeStateOf(e, folderEntry(mode))
		return
	}
	// The middle layer may have had a mode that the user has changed since. A copy may lose the group's bit.
	shown := e.After.Mode
	if info, err := os.Lstat(a.set.middleLayerPath(string(e.Path))); err == nil && info.IsDir() {
		shown = disk.ModeOf(info)
	}
	if shown.Perm() != mode.Perm() {
		changed := e
		changed.After.Mode = e.After.Mode&^fs.ModePerm | mode.Perm()
		a.takeStateOf(e, changed)
	}
}

func (a *absorber) link(e entry, upper string) error {
	target, err := os.Readlink(upper)
	if err == nil && (!e.After.IsLink() || e.After.Link != undo.Text(target)) {
		a.arrive(e, entry{Delta: undo.Delta{After: undo.State{Exists: true, Restorable: true, Mode: fs.ModeSymlink, Link: undo.Text(target)}}})
	}
	return err
}

func (a *absorber) arrive(e, arrived entry) {
	if a.takeStateOf(e, arrived); !e.After.Exists {
		a.fresh = append(a.fresh, *a.get(string(e.Path)))
	}
}

func (a *absorber) file(e entry, upper string, info fs.FileInfo) error {
	// A command may not make a program run as its owner, and its files have to be read to be applied.
	mode := info.Mode().Perm() | 0o400 | disk.ModeOf(info)&e.After.Mode&disk.ModeBits
	if mode != disk.ModeOf(info) {
		if err := os.Chmod(upper, mode); err != nil {
			return err
		}
	}
	sum, err := hashOf(os.Open(upper)) //nolint:gosec // Nothing runs that could put a link in its place.
	if err != nil {
		return err
	}
	if e.After.IsFile() {
		a.read(&e, info.Size())
		// The overlay copies a file up as soon as it is opened for writing.
		same := e.After.Hash == sum && e.After.Mode == mode
		if dated := info.ModTime().UnixNano(); same && dated < a.began && dated != e.After.Stamp.Modified {
			a.notes = append(a.notes, fmt.Sprintf("The new date of %q was not kept: a date alone is no change that can be applied.", e.Path))
		}
		if same || a.onlyRefreshed(&e, upper) {
			return nil
		}
	}
	name, path, err := a.newContent()
	if err == nil {
		err = os.Rename(upper, path)
	}
	if err != nil {
		return err
	}
	written := contentEntry(name, info, sum)
	if written.After.Mode = mode; e.After.IsFile() {
		written.From = e.From
	}
	a.arrive(e, written)
	return nil
}

// onlyRefreshed reports whether e is a git index that tracks the same as the one at upper.
func (a *absorber) onlyRefreshed(e *entry, upper string) bool {
	if !undo.IsGitIndex(string(e.Path)) {
		return false
	}
	gistOf := func(file *os.File, err error) undo.Hash {
		if err != nil {
			return undo.Hash{}
		}
		defer file.Close()
		return undo.IndexDigest(file)
	}
	was := gistOf(a.open(*e))
	if a.get(string(e.Path)) == nil {
		e.Gist = was
	}
	return was != undo.Hash{} && was == gistOf(os.Open(upper))
}

func hashOf(file *os.File, err error) (undo.Hash, error) {
	if err != nil {
		return undo.Hash{}, err
	}
	defer file.Close()
	return undo.HashOf(file)
}

// read gives e the hash of its real file, unless that is very large and cannot be like one of the given size.
func (a *absorber) read(e *entry, size int64) {
	if !e.unedited() || e.After.Stamp.Size > limits.UndoFileBytes && e.After.Stamp.Size != size {
		return
	}
	now := time.Now()
	sum, err := hashOf(a.open(*e))
	if err != nil {
		return // It is then held to its size and time.
	}
	// An entry that was there before has an older stamp than this hash.
	if e.After.Hash = sum; a.get(string(e.Path)) == nil {
		if e.Before.Hash = sum; !e.Before.Stamp.Settled(now) {
			e.Before.Stamp.Changed = 0
		}
	}
}

// moveKey is what a file that has gone and a new one must share to be taken for the two ends of a move.
type moveKey struct {
	hash     undo.Hash
	link     bool
	name     string
	modified int64
}

// moveKeys returns the keys by which a file is matched with the other end of a move, the most reliable first. Empty files and
// links are too much alike to be matched by content alone.
func moveKeys(e entry) []moveKey {
	content := moveKey{hash: e.After.Hash}
	if e.After.IsLink() {
		content = moveKey{hash: sha256.Sum256([]byte(e.After.Link)), link: true}
	}
	both, timed, named := content, content, content
	timed.modified, named.name = e.After.Stamp.Modified, filepath.Base(string(e.Path))
	both.modified, both.name = timed.modified, named.name
	if e.After.Stamp.Size == 0 || e.After.IsLink() {
		return []moveKey{both, timed, named}
	}
	return []moveKey{both, timed, named, content}
}

// findMoves turns a deletion and a new file with the same content back into the move that the overlay made a copy of.
func (a *absorber) findMoves() {
	sizes := map[int64]bool{}
	for _, e := range a.fresh {
		sizes[e.After.Stamp.Size] = true
	}
	sources := slices.DeleteFunc(a.gone, func(e entry) bool { return !e.After.IsLink() && (!e.After.IsFile() || !sizes[e.After.Stamp.Size]) })
	candidates := map[moveKey][]*entry{}
	for i := range sources {
		source := sources[i]
		if source.After.IsFile() && source.unedited() {
			var err error
			if source.After.Hash, err = hashOf(a.open(source)); err != nil {
				continue
			}
		}
		for _, like := range moveKeys(source) {
			candidates[like] = append(candidates[like], &sources[i])
		}
	}
	taken := map[*entry]bool{}
	for rank := 0; rank < 4 && len(candidates) > 0; rank++ {
		a.fresh = slices.DeleteFunc(a.fresh, func(e entry) bool {
			likes := moveKeys(e)
			if rank >= len(likes) {
				return false
			}
			queue := candidates[likes[rank]]
			for len(queue) > 0 && taken[queue[0]] {
				queue = queue[1:]
			}
			if candidates[likes[rank]] = queue; len(queue) == 0 {
				return false
			}
			source := *queue[0]
			if taken[queue[0]] = true; source.After.Mode != e.After.Mode {
				source.After, source.Content = e.After, e.Content
			}
			a.takeStateOf(e, source)
			return true
		})
	}
}
