package stage

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

// Call is a call that adds to a set.
type Call struct {
	ID string
	// Space is the real roots.
	Space workspace.Space
	// Unchangeable are the files and folders in which the user's rules block changes.
	Unchangeable []string
}

// Draft is one call's changes, which join the set all together or not at all. Its methods take places
// that were resolved in [Draft.Space], and fail with the errors of a disk, or with a problem.
type Draft struct {
	*table
	ctx    context.Context
	set    *Set
	call   Call
	cursor disk.Cursor
	// made are the contents that the draft has stored, under names that start with prefix.
	made   []string
	prefix string
	// dryRun says that no content is stored, as the draft is only to be looked at.
	dryRun bool
	// asked says that the user sees this very call before it is made.
	asked bool
	// began is the disk's time at which a command started. What has changed after that, it may not have seen.
	began      int64
	folderMode fs.FileMode
}

func (s *Set) newDraft(ctx context.Context, below *table, call Call) *Draft {
	return &Draft{table: newTable(below), ctx: ctx, set: s, call: call, prefix: rand.Text()[:10]}
}

// Edit adds what edit does to the set. After an error the set is as it was.
func (s *Set) Edit(ctx context.Context, call Call, edit func(*Draft) error) error {
	return s.change(ctx, func(snap *snapshot) error { return s.newDraft(ctx, snap.table, call).join(snap, edit) })
}

func (d *Draft) join(snap *snapshot, edit func(*Draft) error) error {
	defer d.cursor.Close()
	err := edit(d)
	if err == nil && len(d.entries) > 0 {
		err = d.set.save(snap, line{Put: slices.Collect(maps.Values(d.entries))})
	}
	needed := map[string]bool{}
	for _, e := range d.entries {
		needed[e.Content] = err == nil && !e.unedited()
	}
	for _, name := range d.made {
		if !needed[name] {
			_ = os.Remove(d.set.contentPath(name)) // It goes with the set at the latest.
		}
	}
	return err
}

// unedited reports whether the entry has no content of its own.
func (e *entry) unedited() bool { return e.Content == "" }

// Space returns the roots as they would be after the set and the draft so far.
func (d *Draft) Space() workspace.Space { return d.call.Space.Under(overlay{d.table, d.set}) }

// Paths lists what the draft changes.
func (d *Draft) Paths() []string { return slices.Sorted(maps.Keys(d.entries)) }

// Base stands for what really is at the paths that the draft changes.
func (d *Draft) Base() string {
	digest := sha256.New()
	for _, path := range d.Paths() {
		before := d.entries[path].Before
		fmt.Fprintln(digest, strconv.Quote(path), before.Exists, before.Mode, before.Hash, before.Stamp)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// at returns the entry that a path has, or else one that leaves it as it is. The caller may change that copy.
func (d *Draft) at(root, path string) (entry, error) {
	e, hidden := d.lookup(path)
	if e != nil {
		return *e, nil
	}
	unchanged := entry{Delta: undo.Delta{Path: undo.Text(path)}}
	if hidden != nil {
		return unchanged, nil //nolint:nilerr // What is hidden is absent.
	}
	at, err := d.cursor.Reach(root, path)
	if err == nil {
		unchanged.Before, _, err = undo.StateOf(at)
	}
	if unchanged.After = unchanged.Before; unchanged.Before.Exists {
		unchanged.From = unchanged.Path
		unchanged.Stale = d.began != 0 && !unchanged.Before.IsDir() && unchanged.Before.Stamp.Changed > d.began
	}
	if undo.Absent(err) {
		err = nil
	}
	return unchanged, err
}

// takeStateOf makes e's path hold what other's path holds.
func (d *Draft) takeStateOf(e, other entry) {
	e.After, e.From, e.Content = other.After, other.From, other.Content
	calls := slices.Concat(e.Calls, other.Calls, []string{d.call.ID})
	slices.Sort(calls)
	e.Calls = slices.Compact(calls)
	d.put(&e)
}

func (d *Draft) clear(e entry) { d.takeStateOf(e, entry{}) }

// walk visits e and all that is under it, parents first. Visit must leave the folders that it is given in place.
func (d *Draft) walk(root string, e entry, visit func(entry) error) error {
	if err := context.Cause(d.ctx); err != nil || !e.After.Exists {
		return err
	}
	if err := visit(e); err != nil || !e.After.IsDir() {
		return err
	}
	names, err := d.list(root, e)
	for i := 0; i < len(names) && err == nil; i++ {
		var kid entry
		if kid, err = d.at(root, filepath.Join(string(e.Path), names[i])); err == nil {
			err = d.walk(root, kid, visit)
		}
	}
	return err
}

// list returns, sorted, the names that a folder may hold.
func (d *Draft) list(root string, folder entry) ([]string, error) {
	names := d.names(string(folder.Path))
	if folder.showsReal() {
		dir, err := disk.OpenFolder(root, string(folder.Path))
		if err != nil {
			return nil, err
		}
		defer dir.Close()
		onDisk, err := dir.Names()
		if err != nil {
			return nil, err
		}
		names = append(names, onDisk...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// tree returns the entries at and under a path, parents first. There is at least one.
func (d *Draft) tree(root, path string) (all []entry, err error) {
	top, err := d.at(root, path)
	if err == nil && !top.After.Exists {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, err
	}
	err = d.walk(root, top, func(e entry) error {
		if all = append(all, e); len(all) > limits.UndoEntries {
			return tooMany()
		}
		return nil
	})
	return all, err
}

// blocked refuses a path that the user's rules keep changes out of.
func (d *Draft) blocked(path string) error {
	if d.call.Space.Blocked(path) ||
		slices.ContainsFunc(d.call.Unchangeable, func(folder string) bool { return policy.Covers(folder, path) }) {
		return problem.New("Do not try another way round it.", "The user's rules block changing %q.", path)
	}
	return nil
}

// newContent returns a free name for a content, and its path.
func (d *Draft) newContent() (name, path string, err error) {
	if len(d.made) == 0 {
		if err := os.MkdirAll(d.set.contentPath(""), 0o700); err != nil {
			return "", "", storageProblem(err)
		}
	}
	name = d.prefix + strconv.Itoa(len(d.made))
	d.made = append(d.made, name)
	return name, d.set.contentPath(name), nil
}

// store keeps content for a file of the given mode, and returns an entry that has it. A nil mode is that of any new file.
func (d *Draft) store(content io.Reader, mode *fs.FileMode, durable bool) (entry, error) {
	if d.dryRun {
		return entry{Delta: undo.Delta{After: undo.State{Exists: true}}, Content: "none"}, nil
	}
	name, path, err := d.newContent()
	if err != nil {
		return entry{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // The folder is private, and this shows the umask.
	if err != nil {
		return entry{}, storageProblem(err)
	}
	sum, err := undo.HashOf(io.TeeReader(content, file))
	if err == nil && mode != nil {
		err = file.Chmod(*mode & disk.ModeBits)
	}
	if err == nil && durable {
		err = file.Sync()
	}
	info, unseen := file.Stat()
	if err = errors.Join(err, unseen, file.Close()); err != nil {
		return entry{}, storageProblem(err)
	}
	return contentEntry(name, info, sum), nil
}

func contentEntry(name string, info fs.FileInfo, sum undo.Hash) entry {
	stamp := disk.Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	return entry{Delta: undo.Delta{After: undo.State{Exists: true, Mode: disk.ModeOf(info), Hash: sum, Stamp: stamp}}, Content: name}
}

func folderEntry(mode fs.FileMode) entry {
	return entry{Delta: undo.Delta{After: undo.State{Exists: true, Restorable: true, Mode: mode}}}
}

// open opens the file that an entry leaves at its path.
func (d *Draft) open(e entry) (*os.File, error) {
	if e.Content != "" {
		return os.Open(d.set.contentPath(e.Content))
	}
	place, err := d.call.Space.Locate(string(e.From))
	if err != nil {
		return nil, err
	}
	file, _, err := d.call.Space.Open(place)
	return file, err
}
