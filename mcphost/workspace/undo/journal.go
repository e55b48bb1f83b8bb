package undo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// A commit goes through three phases, after its journal is durable:
//
//  1. All that is new is written under spare names, and all that has to go is renamed to spare names.
//  2. The journal is marked, and everything is renamed into place.
//  3. Modes and times are set, what was discarded is stored or removed, and the journal becomes the record.
//
// No rename overwrites. After a kill, an unmarked journal is rolled back and a marked one carried on.
const (
	// journalFormat 1 had only the deltas.
	journalFormat = 2
	placingMark   = ".placing"
)

type journal struct {
	record
	Format int `json:"format,omitzero"`
	// Bases are the folders from which the paths are reached.
	Bases []Text `json:"bases,omitempty"`
	// Takes run deepest first, and Puts outermost first.
	Takes  []rename   `json:"takes,omitempty"`
	Puts   []rename   `json:"puts,omitempty"`
	Adopts []adoption `json:"adopts,omitempty"`
}

type rename struct {
	From Text `json:"from"`
	To   Text `json:"to"`
	// Discard says that the spare name is removed: a take's once all is in place, a put's on rolling back.
	Discard bool `json:"discard,omitzero"`
	// Direct says that a put starts from the user's own path, and not from a spare name.
	Direct bool `json:"direct,omitzero"`
}

// transaction is a journal being carried out.
type transaction struct {
	journal
	keeper *Keeper
	path   string
	cursor disk.Cursor
}

func (t *transaction) reach(path string) (disk.Entry, error) {
	i := slices.IndexFunc(t.Bases, func(base Text) bool { return policy.Within(path, string(base)) })
	if i < 0 {
		return disk.Entry{}, fs.ErrPermission
	}
	return t.cursor.Reach(string(t.Bases[i]), path)
}

func (t *transaction) lstat(path string) (disk.Entry, fs.FileInfo, error) {
	entry, err := t.reach(path)
	if err != nil {
		return entry, nil, err
	}
	info, err := entry.Lstat()
	return entry, info, err
}

func (t *transaction) exists(path Text) bool {
	_, _, err := t.lstat(string(path))
	return err == nil
}

func (t *transaction) move(from, to string) error {
	source, info, err := t.lstat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		defer t.cursor.Close()
	}
	target, err := t.reach(to)
	if err != nil {
		return err
	}
	return source.MoveTo(target)
}

// moveNear is [transaction.move] for recovery after a kill. The user may since have saved something at the same path, so it may
// use a name beside it.
func (t *transaction) moveNear(from, to string) error {
	err := t.move(from, to)
	for n := 1; errors.Is(err, fs.ErrExist); n++ {
		err = t.move(from, besideName(to, n))
	}
	return err
}

func (t *transaction) mark(placing bool) error {
	path := strings.TrimSuffix(t.path, placingMark)
	if placing {
		path += placingMark
	}
	if err := os.Rename(t.path, path); err != nil {
		return storageProblem(err)
	}
	t.path = path
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // Not every system can sync a folder.
		_ = dir.Close()
	}
	return nil
}

func locked(s State) bool { return s.IsDir() && s.Mode&0o700 != 0o700 }

// unlock lets the owner into each folder that is to be emptied or moved, or to get another mode.
func (t *transaction) unlock() {
	for _, d := range t.Deltas {
		if locked(d.Before) {
			t.setMode(string(d.Path), d.Before.Mode|0o700)
		}
	}
}

// setMode sets a mode and ignores a failure, since a step that needs the mode will report its own.
func (t *transaction) setMode(path string, mode fs.FileMode) {
	if entry, info, err := t.lstat(path); err == nil && info.Mode().Type() == mode.Type() {
		_ = entry.Dir.Chmod(entry.Name, mode&disk.ModeBits)
	}
}

// putInPlace is the second phase. If it fails, it leaves all as the first phase did.
func (t *transaction) putInPlace(resumed bool) error {
	if err := t.mark(true); err != nil {
		return err
	}
	for i, r := range t.Puts {
		var err error
		switch {
		case !resumed:
			err = t.move(string(r.From), string(r.To))
		case t.exists(r.From) && (!r.Direct || !t.exists(r.To)):
			err = t.moveNear(string(r.From), string(r.To))
		}
		if err == nil {
			continue
		}
		for _, done := range slices.Backward(t.Puts[:i]) {
			if err := t.move(string(done.To), string(done.From)); err != nil && !Absent(err) {
				return t.stuck(err)
			}
		}
		if err := t.mark(false); err != nil {
			return err
		}
		return &fs.PathError{Path: string(r.To), Err: err}
	}
	return nil
}

func (t *transaction) stuck(err error) error {
	return problem.New("Mend that, and start Assent again: it will go on from there.",
		"The changes in %q are half made (%w). Nothing is lost: what is missing is beside its place, under a name that starts with .assent.",
		string(t.Bases[0]), err)
}

// rollBack takes back the first phase. It does nothing to a journal that is still marked.
func (t *transaction) rollBack() error {
	if strings.HasSuffix(t.path, placingMark) {
		return nil
	}
	for _, r := range slices.Backward(t.Takes) {
		if !t.exists(r.To) {
			continue
		}
		if err := t.moveNear(string(r.To), string(r.From)); err != nil {
			return t.stuck(err)
		}
	}
	for _, r := range t.Puts {
		if r.Discard {
			t.remove(r.From)
		}
	}
	for _, d := range slices.Backward(t.Deltas) {
		if locked(d.Before) {
			t.setMode(string(d.Path), d.Before.Mode)
		}
	}
	return os.Remove(t.path)
}

// remove deletes a spare file and ignores a failure, since the change is complete without that.
func (t *transaction) remove(spare Text) {
	if entry, err := t.reach(string(spare)); err == nil {
		_ = entry.RemoveAll()
	}
}

// finish is the third phase.
func (t *transaction) finish() error {
	t.adopt()
	for _, r := range t.Takes {
		if r.Discard {
			t.remove(r.To)
		}
	}
	asPlanned := true
	for i := range slices.Backward(t.Deltas) {
		d := &t.Deltas[i]
		mode := t.setModeAndTime(*d)
		asPlanned, d.After.Mode = asPlanned && mode == d.After.Mode, mode
	}
	filed := filepath.Join(t.keeper.dir, recordsDir, strings.TrimSuffix(filepath.Base(t.path), placingMark))
	if !asPlanned && t.keeper.save(filed, t.record) == nil {
		return os.Remove(t.path)
	}
	// Renaming needs no room, so a full disk cannot leave the changes without their record.
	if err := errors.Join(os.MkdirAll(filepath.Dir(filed), 0o700), os.Rename(t.path, filed)); err != nil {
		return storageProblem(err)
	}
	return nil
}

// setModeAndTime returns the mode that the path ends with, which on some disks is not the one asked for.
func (t *transaction) setModeAndTime(d Delta) fs.FileMode {
	want := d.After
	if !want.IsFile() && !want.IsDir() {
		return want.Mode
	}
	entry, info, err := t.lstat(string(d.Path))
	if err != nil || info.Mode().Type() != want.Mode.Type() || want.IsFile() && info.Size() != want.Stamp.Size {
		return want.Mode // The user has changed it since a kill.
	}
	switch modified := time.Unix(0, want.Stamp.Modified); {
	case want.IsDir() && want.Stamp.Modified == 0:
		want.Mode |= info.Mode() & fs.ModeSetgid // A folder that never was before inherits this.
	case !info.ModTime().Equal(modified) && (want.IsFile() || !d.Before.IsDir()):
		_ = entry.Dir.Chtimes(entry.Name, time.Time{}, modified)
	}
	if disk.ModeOf(info) != want.Mode {
		_ = entry.Dir.Chmod(entry.Name, want.Mode&disk.ModeBits)
		if info, err = entry.Lstat(); err != nil {
			return want.Mode
		}
	}
	return disk.ModeOf(info)
}

// Recover ends what a process began and did not live to end: each undo and change set becomes whole
// or absent, and each call gets its record. With none, it costs a look at two folders.
func (k *Keeper) Recover(ctx context.Context) error {
	journals, err := k.find(journalDir, "")
	for _, path := range journals {
		rec, unreadable := read[record](path)
		if errors.Is(unreadable, fs.ErrNotExist) { // It was alive, and has moved on.
			continue
		} else if unreadable != nil {
			err = errors.Join(err, unreadable, os.Remove(path))
			continue
		}
		release, busy := k.lockRoots(ctx, rec.roots())
		if busy != nil {
			return busy
		}
		err = errors.Join(err, k.resumeIn(rec.roots()))
		release()
	}
	return errors.Join(err, k.catchUp(ctx, ""))
}

// resumeIn finishes the journals of some roots. The caller holds their locks, so the processes that began them must have died.
func (k *Keeper) resumeIn(roots []string) error {
	journals, err := k.find(journalDir, "")
	for _, path := range journals {
		// A journal waits for a drive that is not connected.
		if j, unreadable := read[journal](path); unreadable == nil && overlap(j.roots(), roots) && allPresent(j.roots()) {
			err = errors.Join(err, k.resume(path, j))
		}
	}
	return err
}

func (k *Keeper) resume(path string, j journal) error {
	if j.Format < journalFormat {
		return k.resumeDeltas(path, j.record)
	}
	t := &transaction{journal: j, keeper: k, path: path}
	defer t.cursor.Close()
	if !strings.HasSuffix(path, placingMark) {
		return t.rollBack()
	}
	if err := t.putInPlace(true); err != nil {
		return errors.Join(explain(err), t.rollBack())
	}
	return t.finish()
}

// resumeDeltas finishes an undo of format 1, by planning again what is left of it.
func (k *Keeper) resumeDeltas(path string, rec record) error {
	var roots []store.Root
	for _, root := range rec.roots() {
		roots = append(roots, store.Root{Path: root})
	}
	p := k.newPlan(newSteps(rec.Deltas), roots)
	defer p.close()
	p.examine()
	p.settle()
	p.makeMissing()
	rec.Deltas = nil
	if err := p.commit(context.Background(), rec); err != nil {
		return err
	}
	return os.Remove(path)
}
