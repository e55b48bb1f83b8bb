package store

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// DefaultWorkspace is the id and the name of the workspace that always exists.
const DefaultWorkspace = "default"

func workspaceFields(w *Workspace) []any { return []any{&w.ID, &w.Name, &w.Instructions} }

// Workspaces lists the workspaces, oldest first.
func (s *Store) Workspaces() ([]Workspace, error) {
	return peeked(s, func(t *tx) []Workspace {
		return collect(t.query(`SELECT id, name, instructions FROM workspaces ORDER BY rowid`), workspaceFields)
	})
}

// Workspace finds a workspace by its id, or else by its name.
func (s *Store) Workspace(idOrName string) (Workspace, error) {
	return peeked(s, func(t *tx) (w Workspace) {
		if !t.query(`SELECT id, name, instructions FROM workspaces WHERE ?1 IN (id, name) ORDER BY id <> ?1`,
			idOrName).one(workspaceFields(&w)...) {
			t.fail(notFound("workspace", idOrName))
		}
		return w
	})
}

// workspace fails the transaction if there is none with that id.
func (t *tx) workspace(id string) (w Workspace) {
	if !t.query(`SELECT id, name, instructions FROM workspaces WHERE id = ?`, id).one(workspaceFields(&w)...) {
		t.fail(notFound("workspace", id))
	}
	return w
}

// AddWorkspace adds a workspace, giving it an id if it has none.
func (s *Store) AddWorkspace(w Workspace, r Record) (Workspace, error) {
	w.ID = cmp.Or(w.ID, NewID())
	return w, s.configure(w.ID, r, func(t *tx) {
		if t.refuseTakenName(w); t.exec(`INSERT OR IGNORE INTO workspaces VALUES (?, ?, ?)`, w.ID, w.Name, w.Instructions) == 0 {
			t.fail(exists("workspace", w.Name))
		}
	})
}

// refuseTakenName fails the transaction if a reader, or [Store.Workspace], could take w's name for another workspace.
func (t *tx) refuseTakenName(w Workspace) {
	plain := func(name string) string { return strings.Join(strings.Fields(norm.NFKC.String(name)), " ") }
	for _, other := range collect(t.query(`SELECT id, name, instructions FROM workspaces WHERE id <> ?`, w.ID), workspaceFields) {
		if strings.EqualFold(plain(other.Name), plain(w.Name)) || other.ID == w.Name {
			t.fail(exists("workspace", w.Name))
		}
	}
}

// UpdateWorkspace changes a workspace's name and instructions.
func (s *Store) UpdateWorkspace(w Workspace, r Record) error {
	return s.configure(w.ID, r, func(t *tx) {
		if t.workspace(w.ID).Name != w.Name {
			t.refuseTakenName(w)
		}
		if t.exec(`UPDATE OR IGNORE workspaces SET name = ?, instructions = ? WHERE id = ?`, w.Name, w.Instructions, w.ID) == 0 {
			t.fail(exists("workspace", w.Name))
		}
	})
}

func (t *tx) roots(workspace string) []Root {
	return collect(t.query(`SELECT path, read_only FROM roots WHERE workspace = ? ORDER BY rowid`, workspace),
		func(r *Root) []any { return []any{&r.Path, &r.ReadOnly} })
}

// AddRoot adds a root, or fails with [ErrExists].
func (s *Store) AddRoot(workspace string, root Root, r Record) error {
	return s.configure(workspace, r, func(t *tx) {
		t.workspace(workspace)
		if t.exec(`INSERT OR IGNORE INTO roots VALUES (?, ?, ?)`, workspace, root.Path, root.ReadOnly) == 0 {
			t.fail(refusal(ErrExists, "Remove it first to add it differently.", "The folder %s is already in this workspace.", root.Path))
		}
	})
}

// UpdateRoot changes whether a root is read-only.
func (s *Store) UpdateRoot(workspace string, root Root, r Record) error {
	return s.configure(workspace, r, func(t *tx) {
		if t.exec(`UPDATE roots SET read_only = ? WHERE workspace = ? AND path = ?`, root.ReadOnly, workspace, root.Path) == 0 {
			t.fail(notFound("added folder", root.Path))
		}
	})
}

// RemoveRoot removes a root, and the pin of its AGENTS.md.
func (s *Store) RemoveRoot(workspace, path string, r Record) error {
	return s.configure(workspace, r, func(t *tx) {
		t.exec(`DELETE FROM skills WHERE workspace = ? AND document ->> 'root' = ?`, workspace, path)
		if t.exec(`DELETE FROM roots WHERE workspace = ? AND path = ?`, workspace, path) == 0 {
			t.fail(notFound("added folder", path))
		}
	})
}
