package undo

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // The driver named "sqlite".

	"assent/mcphost/workspace/internal/disk"
)

// An SQLite database may have its latest changes in a log beside it, and takes them in at a time of
// its own choosing. Its files can therefore change while its content does not, and the reverse.
const (
	logSuffix      = "-wal"
	logIndexSuffix = "-shm"
)

var companions = [...]string{logSuffix, logIndexSuffix, "-journal"}

// databaseOf returns the database to which path would be a companion.
func databaseOf(path string) (string, bool) {
	for _, suffix := range companions {
		if db, ok := strings.CutSuffix(path, suffix); ok {
			return db, true
		}
	}
	return "", false
}

// withDatabases adds to deltas the unchanged half of each database that has a log, so that both are kept.
func withDatabases(deltas []Delta, after *snapshot) []Delta {
	listed := map[string]bool{}
	for _, d := range deltas {
		listed[string(d.Path)] = true
	}
	for _, d := range deltas {
		other, isLog := strings.CutSuffix(string(d.Path), logSuffix)
		if !isLog {
			other += logSuffix
		}
		if rel, ok := strings.CutPrefix(other, after.path+string(filepath.Separator)); ok && !listed[other] {
			if s := after.top.find(rel); s.IsFile() {
				deltas = append(deltas, Delta{Path: Text(other), Before: s, After: s})
			}
		}
	}
	return deltas
}

// compareDatabases judges each database by its content, where its files are no longer as the call left them.
func (p *plan) compareDatabases() {
	for _, db := range slices.Clone(p.steps) {
		if name, isLog := strings.CutSuffix(db.path, logSuffix); isLog && p.byPath[name] == nil && filepath.Ext(name) != "" {
			if db.before.Stamp.Size > 0 && !db.after.Exists && !db.now.Exists {
				db.refuse("The database %q has taken in these changes, and no copy of it from before was kept.", name)
			}
		}
		if db.conflict != "" || !db.now.IsFile() || db.from != nil || db.to != nil {
			continue
		}
		log := p.companion(db, logSuffix)
		if log == nil {
			continue
		}
		index := p.companion(db, logIndexSuffix)
		if index != nil { // It is only a cache, which SQLite makes anew.
			index.before, index.broken = index.now, false
		}
		if !db.now.matches(db.before) || !log.now.matches(log.before) || log.broken {
			p.compareDatabase(db, log, index)
		}
	}
}

// companion returns the step for a file beside a database, and makes one for a file that has appeared since.
func (p *plan) companion(db *step, suffix string) *step {
	s := p.byPath[db.path+suffix]
	if s != nil {
		return s
	}
	s = &step{path: db.path + suffix, root: db.root, skipped: db.skipped, calls: db.calls}
	if p.look(s); !s.now.IsFile() {
		return nil
	}
	db.group = group{db.path, Database}
	s.group = db.group
	p.add(s)
	return s
}

func (p *plan) compareDatabase(db, log, index *step) {
	stored := func(s State) func(io.Writer) error {
		return func(to io.Writer) error {
			if !s.Exists {
				return nil
			}
			return p.keeper.copyObject(to, s.Hash)
		}
	}
	present := func(s *step) func(io.Writer) error {
		return func(to io.Writer) error {
			file, _, err := disk.Open(s.root, s.path)
			if Absent(err) {
				return nil
			} else if err != nil {
				return err
			}
			defer file.Close()
			return copyPooled(to, file)
		}
	}
	_, left, err1 := p.merged(stored(db.before), stored(log.before))
	_, now, err2 := p.merged(present(db), present(log))
	path, wanted, err3 := p.merged(stored(db.after), stored(log.after))
	if errors.Join(err1, err2, err3) != nil {
		return // Its files are then judged like any others.
	}
	members := slices.DeleteFunc([]*step{db, log, index}, func(s *step) bool { return s == nil })
	if now.Hash == wanted.Hash && db.after.Exists {
		for _, s := range members {
			s.done = true
		}
		return
	}
	for _, s := range members[1:] {
		s.before, s.after, s.broken = s.now, State{}, false
	}
	if db.after.Exists {
		db.content, db.after.Hash, db.after.Stamp.Size = path, wanted.Hash, wanted.Stamp.Size
	}
	if db.broken = db.broken || now.Hash != left.Hash; !db.broken {
		db.before = db.now
	}
}

// merged writes a database and its log to the plan's scratch folder, and has SQLite make one file of them.
func (p *plan) merged(database, log func(io.Writer) error) (path string, s State, err error) {
	if p.scratch == "" {
		p.scratch = filepath.Join(p.keeper.dir, scratchDir, rand.Text())
		if err := os.MkdirAll(p.scratch, 0o700); err != nil {
			return "", s, err
		}
	}
	file, err := os.CreateTemp(p.scratch, "")
	if err != nil {
		return "", s, err
	}
	defer file.Close()
	path = file.Name()
	logFile, err := os.Create(path + logSuffix)
	if err != nil {
		return "", s, err
	}
	if err := errors.Join(database(file), log(logFile), logFile.Close(), checkpoint(path)); err != nil {
		return "", s, err
	}
	if s.Stamp.Size, err = file.Seek(0, io.SeekEnd); err == nil {
		s.Hash, err = HashOf(io.NewSectionReader(file, 0, s.Stamp.Size))
	}
	return path, s, err
}

func checkpoint(path string) error {
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath())
	if err != nil {
		return err
	}
	_, err = db.ExecContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)")
	return errors.Join(err, db.Close())
}
