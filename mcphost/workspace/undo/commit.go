package undo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy/problem"
)

var errChanged = errors.New("it has changed since")

// commit takes the steps that are due, all or none, and stores them as rec. The caller holds the locks on rec's roots.
func (p *plan) commit(ctx context.Context, rec record) error {
	t := &transaction{keeper: p.keeper, journal: journal{record: rec, Format: journalFormat}}
	defer t.cursor.Close()
	fresh := p.arrange(&t.journal)
	p.cursor.Close()
	t.path = filepath.Join(p.keeper.dir, journalDir, rec.name())
	if err := p.keeper.save(t.path, t.journal); err != nil {
		return storageProblem(err)
	}
	t.unlock()
	err := p.write(ctx, t, fresh)
	if err == nil {
		err = p.takeAway(t)
	}
	if err == nil {
		err = t.putInPlace(false)
	}
	if err != nil {
		return errors.Join(explain(err), t.rollBack())
	}
	return t.finish()
}

// newItem is a file, link or folder that has to be written, and the path at which that is done.
type newItem struct {
	*step
	at string
}

// arrange turns the steps into a journal's deltas and renames. What a folder holds goes along with it where it can.
func (p *plan) arrange(j *journal) (fresh []newItem) {
	spares := 0
	spare := func(s *step) string {
		spares++
		return filepath.Join(p.anchor(s), fmt.Sprintf(".assent-%s-%d", tag(j.Call), spares))
	}
	carried := func(s *step) bool { return s != nil && s.renames() && s.movesWithParent() && s.parent.renames() }
	waiting := map[*step]string{}
	for _, s := range slices.Backward(p.steps) {
		inLeaving := s.parent != nil && s.parent.leaves()
		switch {
		case !s.leaves() || carried(s.to) || s.discards() && inLeaving && s.parent.discards():
		case !s.discards() && !inLeaving && !s.after.Exists:
			waiting[s] = s.path // Nothing needs its place, so it goes straight to its new one.
		default:
			waiting[s] = spare(s)
			j.Takes = append(j.Takes, rename{From: Text(s.path), To: Text(waiting[s]), Discard: s.discards()})
		}
	}
	written := map[*step]string{}
	for _, s := range p.steps {
		if !s.due() {
			continue
		}
		j.add(s)
		if s.discards() && waiting[s] == "" {
			waiting[s] = filepath.Join(waiting[s.parent], filepath.Base(s.path))
		}
		if s.discards() && s.adopted {
			j.Adopts = append(j.Adopts, adoption{Text(waiting[s]), s.now.Hash})
		}
		switch inside, ok := written[s.parent]; {
		case !s.arrives() || carried(s):
		case s.renames():
			j.Puts = append(j.Puts, rename{From: Text(waiting[s.from]), To: Text(s.path), Direct: waiting[s.from] == s.from.path})
		case ok:
			written[s] = filepath.Join(inside, filepath.Base(s.path))
			fresh = append(fresh, newItem{s, written[s]})
		default:
			written[s] = spare(s)
			fresh = append(fresh, newItem{s, written[s]})
			j.Puts = append(j.Puts, rename{From: Text(written[s]), To: Text(s.path), Discard: true})
		}
	}
	return fresh
}

// anchor is the nearest folder above a step that is there throughout, and so on the same disk.
func (p *plan) anchor(s *step) string {
	anchor := filepath.Dir(s.path)
	for dir := anchor; len(dir) > len(s.root); dir = filepath.Dir(dir) {
		if above := p.byPath[dir]; above != nil && (above.leaves() || above.arrives()) {
			anchor = filepath.Dir(dir)
		}
	}
	return anchor
}

func (j *journal) add(s *step) {
	d := Delta{Path: Text(s.path), Before: s.now, After: s.after, Calls: s.calls}
	if s.from != nil && s.from.due() {
		d.From = Text(s.from.path)
	}
	if s.renames() {
		d.After.Stamp.Inode = s.from.now.Stamp.Inode
	}
	j.Deltas = append(j.Deltas, d)
	if !slices.Contains(j.Bases, Text(s.root)) {
		j.Bases = append(j.Bases, Text(s.root))
	}
}

// write makes all that is new, under spare names and durably, before anything of the user's is touched.
func (p *plan) write(ctx context.Context, t *transaction, fresh []newItem) error {
	syncEach := len(fresh) <= syncedOneByOne
	for _, m := range fresh {
		entry, err := t.reach(m.at)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
		case m.after.IsDir():
			err = entry.Dir.Mkdir(entry.Name, 0o700)
		case m.after.IsLink():
			err = entry.Dir.Symlink(string(m.after.Link), entry.Name)
		default:
			var old fs.FileInfo
			if m.now.IsFile() {
				_, old, _ = p.stateAt(m.root, m.path)
			}
			err = entry.Write(old, func(file *os.File) error { return p.fill(file, m.step, syncEach) })
		}
		if err != nil {
			return &fs.PathError{Path: m.path, Err: err}
		}
	}
	for i := 0; i < len(t.Bases) && !syncEach; i++ {
		dir, err := os.Open(string(t.Bases[i]))
		if err == nil {
			err = errors.Join(disk.Flush(dir), dir.Close())
		}
		if err != nil {
			return &fs.PathError{Path: string(t.Bases[i]), Err: err}
		}
	}
	return nil
}

func (p *plan) fill(file *os.File, s *step, sync bool) error {
	if err := p.copyContent(file, s); err != nil {
		return err
	}
	_ = file.Chmod(s.after.Mode & disk.ModeBits) // A disk that has no modes refuses.
	if sync {
		return file.Sync()
	}
	return nil
}

func (p *plan) copyContent(to io.Writer, s *step) error {
	if s.content == "" {
		return p.keeper.copyObject(to, s.after.Hash)
	}
	content, err := os.Open(s.content)
	if err != nil {
		return errDamaged
	}
	defer content.Close()
	return copyPooled(to, verified(content, s.after.Hash))
}

// takeAway renames all that has to go. Only then does it check what it is about to discard,
// so that no save can slip in between the check and the change.
func (p *plan) takeAway(t *transaction) error {
	for _, r := range t.Takes {
		err := t.move(string(r.From), string(r.To))
		if err == nil && r.Discard {
			err = p.checkTaken(t, r)
		}
		if err != nil {
			return &fs.PathError{Path: string(r.From), Err: err}
		}
	}
	return nil
}

func (p *plan) checkTaken(t *transaction, r rename) error {
	s := p.byPath[string(r.From)]
	expected := true
	check := func(path string, now State) {
		was := p.byPath[s.path+path[len(r.To):]]
		expected = expected && was != nil && was.due() && (now.IsDir() && was.now.IsDir() || now.matches(was.now))
	}
	if s.now.IsDir() {
		if err := p.keeper.walk(context.Background(), s.root, string(r.To), check); err != nil {
			return err
		}
	} else {
		entry, err := t.reach(string(r.To))
		if err != nil {
			return err
		}
		now, _, err := StateOf(entry)
		if err != nil {
			return err
		}
		check(string(r.To), now)
	}
	if !expected {
		return errChanged
	}
	return nil
}

// explain turns the failure of a commit that was rolled back into a cause and a remedy.
func explain(err error) error {
	failure, ok := err.(*fs.PathError) //nolint:errorlint // Only the outermost error has the user's path.
	if !ok {
		return err
	}
	path, cause := failure.Path, failure.Err
	switch {
	case errors.Is(cause, errChanged), errors.Is(cause, fs.ErrExist), Absent(cause):
		return problem.New("Look at the changes again.", "Nothing was changed, because %q changed at that very moment.", path)
	case errors.Is(cause, syscall.ENOSPC), errors.Is(cause, syscall.EDQUOT):
		return problem.New("Free some space, and try again.", "Nothing was changed, because the disk is full and has no room for %q.", path)
	case errors.Is(cause, fs.ErrPermission), errors.Is(cause, syscall.EROFS):
		return problem.New("Check its permissions and those of its folder, or leave it out.",
			"Nothing was changed, because the system does not allow changing %q.", path)
	case errors.Is(cause, syscall.EXDEV):
		return problem.New("Leave it out, and move it with the system's file manager.",
			"Nothing was changed, because %q would have to move to another disk.", path)
	}
	return problem.New("Leave it out, and try again.", "Nothing was changed, because %q could not be written (%w).", path, cause)
}
