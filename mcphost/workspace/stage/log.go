package stage

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/policy/problem"
)

// A log starts with a line that is a random id, by which a reader tells it from an earlier one of the
// same set. Each further line is one change to the set, whole or, without its newline, absent.
const logName = "log"

type line struct {
	Put  []*entry    `json:"put,omitempty"`
	Drop []undo.Text `json:"drop,omitempty"`
	// Applying is written before the set is applied. The next line says what came of that.
	Applying *applying `json:"applying,omitempty"`
}

type applying struct {
	Call string `json:"call"`
	// Left are the paths that stay staged if the call goes through.
	Left []undo.Text `json:"left,omitempty"`
}

func texts(paths []string) []undo.Text {
	all := make([]undo.Text, len(paths))
	for i, path := range paths {
		all[i] = undo.Text(path)
	}
	return all
}

func dropping(paths []string) line { return line{Drop: texts(paths)} }

// snapshot is a set after some lines of its log. It never changes.
type snapshot struct {
	*table
	id       string
	size     int64
	applying *applying
	// touched has the paths of all those lines, in order.
	touched []string
}

func (s *Set) logPath() string { return filepath.Join(s.dir, logName) }

// next returns a copy of the snapshot, for more lines to be added.
func (snap *snapshot) next() *snapshot {
	next := &snapshot{table: newTable(nil), id: snap.id, size: snap.size, applying: snap.applying, touched: slices.Clip(snap.touched)}
	next.entries = maps.Clone(snap.entries)
	return next
}

func (snap *snapshot) add(l line) {
	for _, e := range l.Put {
		snap.put(e)
		snap.touched = append(snap.touched, string(e.Path))
	}
	for _, path := range l.Drop {
		delete(snap.entries, string(path))
		snap.touched = append(snap.touched, string(path))
	}
	snap.applying = l.Applying
}

// load reads what is new in the log.
func (s *Set) load() (*snapshot, error) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	snap, err := readLog(s.logPath(), s.store.read[s.dir])
	if err != nil {
		return nil, problem.New("Discard them, and ask for the work again.", "The changes that wait for review cannot be read (%w).", err)
	}
	if s.store.read[s.dir] = snap; snap.id == "" {
		delete(s.store.read, s.dir)
	}
	return snap, nil
}

func readLog(path string, known *snapshot) (*snapshot, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &snapshot{table: newTable(nil)}, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return readLines(file, known)
}

func readLines(log io.ReadSeeker, known *snapshot) (*snapshot, error) {
	lines := bufio.NewReader(log)
	id, err := lines.ReadString('\n')
	if errors.Is(err, io.EOF) {
		return &snapshot{table: newTable(nil)}, nil
	} else if err != nil {
		return nil, err
	}
	if known == nil || known.id != id {
		known = &snapshot{table: newTable(nil), id: id, size: int64(len(id))}
	}
	if _, err := log.Seek(known.size, io.SeekStart); err != nil {
		return nil, err
	}
	lines.Reset(log)
	for snap := known; ; {
		data, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return snap, nil
		}
		var l line
		if err = errors.Join(err, json.Unmarshal(data, &l)); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(l.Put, func(e *entry) bool { return e == nil || !filepath.IsAbs(string(e.Path)) }) {
			return nil, errors.New("an entry has no path")
		}
		if snap == known {
			snap = known.next()
		}
		snap.add(l)
		snap.size += int64(len(data))
	}
}

// save adds a line to the log, less the entries that change nothing. The caller holds the lock.
func (s *Set) save(snap *snapshot, l line) error {
	next := snap.next()
	next.add(l)
	idle := dropping(next.noOps())
	idle.Applying = l.Applying
	next.add(idle)
	l.Put = slices.DeleteFunc(slices.Clone(l.Put), func(e *entry) bool { return next.entries[string(e.Path)] == nil })
	l.Drop = append(l.Drop, idle.Drop...)
	switch {
	case len(next.entries) == 0:
		return s.remove()
	case len(next.entries) > limits.UndoEntries:
		return tooMany()
	}
	if err := s.write(next, l); err != nil {
		return storageProblem(err)
	}
	// Build the snapshot as another process would from this line, which lacks the entries that were added and dropped at once.
	next.touched = next.touched[:len(snap.touched)]
	next.add(l)
	s.store.mu.Lock()
	s.store.read[s.dir] = next
	s.store.mu.Unlock()
	s.release(next.touched[len(snap.touched):], snap, next)
	return nil
}

func tooMany() error {
	return problem.New("Have the changes so far applied, and do the rest in smaller parts.",
		"One change set can hold no more than %d files and folders.", limits.UndoEntries)
}

// noOps lists the entries that leave their path as it was, and that no move depends on.
func (t *table) noOps() (paths []string) {
	for path, e := range t.entries {
		moved := e.From != "" && e.From != e.Path && !e.After.IsDir()
		if !moved && e.Before.Same(e.After) {
			paths = append(paths, path)
		}
	}
	if !slices.ContainsFunc(paths, func(path string) bool { return t.entries[path].Before.Exists && !t.entries[path].Before.IsDir() }) {
		return paths
	}
	sources := map[undo.Text]bool{}
	for _, e := range t.entries {
		sources[e.From] = sources[e.From] || e.From != e.Path && !e.After.IsDir()
	}
	return slices.DeleteFunc(paths, func(path string) bool { return sources[undo.Text(path)] })
}

func (s *Set) write(snap *snapshot, l line) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if snap.id == "" {
		snap.id = rand.Text() + "\n"
		data = append([]byte(snap.id), data...)
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.logPath(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// A kill or a full disk may have left part of a line.
	if err = file.Truncate(snap.size); err == nil {
		_, err = file.WriteAt(append(data, '\n'), snap.size)
	}
	if err = errors.Join(err, file.Sync()); err != nil {
		_ = file.Truncate(snap.size)
	}
	snap.size += int64(len(data)) + 1
	return errors.Join(err, file.Close())
}

// release removes the contents that only the old entries of paths needed.
func (s *Set) release(paths []string, old, now *snapshot) {
	needed := map[string]bool{"": true}
	for _, path := range paths {
		if e := now.entries[path]; e != nil {
			needed[e.Content] = true
		}
	}
	for _, path := range paths {
		if e := old.entries[path]; e != nil && !needed[e.Content] {
			_ = os.Remove(s.contentPath(e.Content)) // It goes with the set at the latest.
		}
	}
}

// conclude writes down what came of applying the set. Undo's record is the one truth about that, also after a kill.
func (s *Set) conclude(ctx context.Context, snap *snapshot) (*snapshot, error) {
	applied, err := s.store.keeper.RecoverCall(ctx, snap.applying.Call)
	if err != nil {
		return nil, err
	}
	var outcome line
	if applied {
		outcome = dropping(allBut(snap.table, snap.applying.Left))
	}
	if err := s.save(snap, outcome); err != nil {
		return nil, err
	}
	return s.load()
}

func allBut(t *table, left []undo.Text) []string {
	paths := maps.Clone(t.entries)
	for _, path := range left {
		delete(paths, string(path))
	}
	return slices.Collect(maps.Keys(paths))
}
