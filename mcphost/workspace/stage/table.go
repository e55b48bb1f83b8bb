package stage

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/undo"
)

// entry is one changed path. Before is what really stood there when it was first touched. From is
// the real file or folder that After is, or was edited from; it is Path itself for an edit in place.
//
// Every path that a change reaches has an entry, also each one in a moved or deleted folder.
// An entry never changes once it is in a table.
type entry struct {
	undo.Delta
	// Content names the file that has After's bytes. Without it, they are those at From.
	Content string    `json:"content,omitempty"`
	Stale   bool      `json:"stale,omitzero"`
	Gist    undo.Hash `json:"gist,omitzero"`
}

// table is a set of entries, which may lie over another.
type table struct {
	entries map[string]*entry
	below   *table

	indexed sync.Once
	// kids has the names in each folder that are, or lead to, an entry.
	kids map[string]map[string]bool
}

func newTable(below *table) *table { return &table{entries: map[string]*entry{}, below: below} }

func (t *table) get(path string) *entry {
	if e := t.entries[path]; e != nil || t.below == nil {
		return e
	}
	return t.below.get(path)
}

// put adds an entry. It may be called only while nobody else reads the table.
func (t *table) put(e *entry) {
	t.entries[string(e.Path)] = e
	if t.kids != nil {
		link(t.kids, string(e.Path))
	}
}

// link notes a path in the index of its folder, and so on upwards.
func link(kids map[string]map[string]bool, path string) {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		names, known := kids[dir]
		if !known {
			names = map[string]bool{}
			kids[dir] = names
		}
		if names[filepath.Base(path)] = true; known {
			return
		}
	}
}

// names lists what in a folder is, or leads to, an entry. A name may come twice.
func (t *table) names(dir string) []string {
	t.indexed.Do(func() {
		t.kids = map[string]map[string]bool{}
		for path := range t.entries {
			link(t.kids, path)
		}
	})
	names := slices.Collect(maps.Keys(t.kids[dir]))
	if t.below != nil {
		names = append(names, t.below.names(dir)...)
	}
	return names
}

// lookup returns a path's entry. Without one, it fails if a change above the path hides what is really there.
func (t *table) lookup(path string) (*entry, error) {
	if e := t.get(path); e != nil {
		return e, nil
	}
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		switch above := t.get(dir); {
		case above == nil || above.showsReal():
		case above.After.Exists && !above.After.IsDir():
			return nil, disk.ErrNotFolder
		default:
			return nil, fs.ErrNotExist
		}
	}
	return nil, nil //nolint:nilnil // The path is as it really is.
}

// resolveNames returns the paths that an answer's paths stand for. A name that is not UTF-8 reaches
// the user through JSON, and comes back with U+FFFD for each bad byte.
func (t *table) resolveNames(paths []string) (meant []string) {
	var mended map[string][]string
	for _, path := range paths {
		if mended == nil && strings.Contains(path, "\uFFFD") {
			mended = map[string][]string{}
			for path := range t.entries {
				for ; !utf8.ValidString(path); path = filepath.Dir(path) {
					if shown := string([]rune(path)); !slices.Contains(mended[shown], path) {
						mended[shown] = append(mended[shown], path)
					}
				}
			}
		}
		if meant = append(meant, mended[path]...); mended[path] == nil || t.entries[path] != nil {
			meant = append(meant, path)
		}
	}
	return meant
}

// showsReal reports whether the entry is a folder in which the real one's files show.
func (e *entry) showsReal() bool { return e.Before.IsDir() && e.After.IsDir() }

// overlay shows a table to package workspace.
type overlay struct {
	*table
	set *Set
}

func (o overlay) In(dir string) []string { return o.names(dir) }

func (o overlay) At(path string) (*workspace.Item, error) {
	e, err := o.lookup(path)
	switch {
	case e == nil:
		return nil, err
	case !e.After.Exists:
		return nil, fs.ErrNotExist
	}
	item := &workspace.Item{Info: info{filepath.Base(path), e}, Link: string(e.After.Link), Source: string(e.From), Merged: e.showsReal()}
	if e.Content != "" {
		item.Content = o.set.contentPath(e.Content)
	}
	return item, nil
}

// info describes what an entry leaves at its path.
type info struct {
	name string
	*entry
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.After.Stamp.Size }
func (i info) Mode() fs.FileMode  { return i.After.Mode }
func (i info) ModTime() time.Time { return time.Unix(0, i.After.Stamp.Modified) }
func (i info) IsDir() bool        { return i.After.IsDir() }
func (i info) Sys() any           { return nil }
