package store

// CallEndingIn returns the id of the one call in a workspace whose id ends so. Where several do, none is found.
func (s *Store) CallEndingIn(workspace, end string) (id string, err error) {
	err = s.read(func(t *tx) {
		ids := collect(t.query(`SELECT id FROM records WHERE id IN (SELECT id FROM records WHERE substr(id, -length(?1)) = ?1)
			AND workspace = ?2 AND kind = ?3`, end, workspace, string(KindCall)), itself[string])
		if len(ids) != 1 {
			t.fail(notFound("call", end))
			return
		}
		id = ids[0]
	})
	return id, err
}
