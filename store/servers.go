package store

import (
	"bytes"
	"cmp"
)

// Pinned is the two documents that the catalog keeps for a server. The store does not read them.
type Pinned struct {
	// Pin is what was reviewed. Drift is what the server has offered since.
	Pin, Drift []byte
}

func (t *tx) servers(workspace string) []Server {
	return collect(t.query(`SELECT document FROM servers WHERE workspace = ? ORDER BY rowid`, workspace), asDocument[Server])
}

func (t *tx) server(workspace, id string) (server Server) {
	if !t.query(`SELECT document FROM servers WHERE workspace = ? AND id = ?`, workspace, id).one(document{&server}) {
		t.fail(notFound("server", id))
	}
	return server
}

// AddServer adds a server, giving it an id if it has none.
func (s *Store) AddServer(server Server, r Record) (Server, error) {
	server.ID = cmp.Or(server.ID, NewID())
	return server, s.configure(server.Workspace, r, func(t *tx) {
		t.workspace(server.Workspace)
		if t.exec(`INSERT OR IGNORE INTO servers VALUES (?, ?, ?, ?)`, server.ID, server.Workspace, server.Name, t.encode(server)) == 0 {
			t.fail(exists("server", server.Name))
		}
	})
}

// UpdateServer replaces the server with that workspace and id.
func (s *Store) UpdateServer(server Server, r Record) error {
	return s.configure(server.Workspace, r, func(t *tx) {
		t.server(server.Workspace, server.ID)
		if t.exec(`UPDATE OR IGNORE servers SET name = ?, document = ? WHERE id = ?`, server.Name, t.encode(server), server.ID) == 0 {
			t.fail(exists("server", server.Name))
		}
	})
}

// RemoveServer removes a server with its pin, its rules, the preferences whose keys
// end in a slash and its id, and its secrets: those named by
// [ServerSecret], and those to which only its entry refers.
func (s *Store) RemoveServer(workspace, id string, r Record) error {
	return s.configure(workspace, r, func(t *tx) {
		removed := t.encode(t.server(workspace, id))
		t.exec(`DELETE FROM servers WHERE id = ?`, id)
		t.exec(`DELETE FROM settings WHERE substr(key, -length(?1)) = ?1`, "/"+id)
		t.exec(`DELETE FROM pins WHERE workspace = ? AND server_id = ?`, workspace, id)
		t.exec(`DELETE FROM rules WHERE workspace = ? AND document ->> 'serverId' = ?`, workspace, id)
		t.exec(`DELETE FROM secrets WHERE workspace = ?1 AND (instr(key, ?2) = 1 OR instr(?3, '${secret:' || key || '}')
			AND NOT EXISTS (SELECT 1 FROM servers WHERE workspace = ?1 AND instr(document, '${secret:' || key || '}')))`,
			workspace, ServerSecret(id, ""), removed)
	})
}

func (t *tx) pins(workspace string) map[string]Pinned {
	pins := map[string]Pinned{}
	var id string
	var p Pinned
	for rows := t.query(`SELECT server_id, pin, drift FROM pins WHERE workspace = ?`, workspace); rows.next(&id, &p.Pin, &p.Drift); {
		pins[id] = p
	}
	return pins
}

// UpdatePin calls update, inside the transaction, with a server's current documents,
// and commits the documents and the record that it returns. If they are the same as
// before, nothing is written or recorded. The server need not have an entry.
func (s *Store) UpdatePin(workspace, serverID string, update func(Pinned) (Pinned, Record, error)) error {
	return s.writeHistory(func(t *tx, k *keys) {
		var old Pinned
		t.workspace(workspace)
		t.query(`SELECT pin, drift FROM pins WHERE workspace = ? AND server_id = ?`, workspace, serverID).one(&old.Pin, &old.Drift)
		if t.err != nil {
			return
		}
		p, r, err := update(old)
		if t.fail(err); bytes.Equal(p.Pin, old.Pin) && bytes.Equal(p.Drift, old.Drift) {
			return
		}
		t.exec(`INSERT OR REPLACE INTO pins VALUES (?, ?, ?, ?)`, workspace, serverID, p.Pin, p.Drift)
		r.Kind = cmp.Or(r.Kind, KindReview)
		t.configured(k, workspace, r)
	})
}
