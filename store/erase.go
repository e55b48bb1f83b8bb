package store

// erasing returns the steps that erase the text of some records, and the kept results that no
// conversation holds. The records are given from a query's FROM on. Those that the search
// index does not hold yet, which include all that are still running, are left out.
func (t *tx) erasing(k *keys, from string, args ...any) []step {
	return t.batches(t.query(`SELECT seq, octet_length(arguments) + octet_length(result) +
			(SELECT coalesce(sum(length(piece)), 0) FROM results WHERE call_id = records.id AND +results.conversation = '') `+
		from+` AND erasure IS NULL AND `+indexedRecord, args...),
		func(t *tx, seqs string) { t.eraseRecords(k, seqs) })
}

const indexedRecord = `status <> 'running' AND seq NOT IN (SELECT record FROM links WHERE n > (SELECT indexed_link FROM profile))`

func (t *tx) eraseRecords(k *keys, seqs string) {
	const batch = ` FROM records WHERE seq` + inBatch
	rows := collect(t.query(`SELECT `+recordColumns+`, proposal`+batch, seqs), func(r *row) []any { return append(r.columns(), &r.proposal) })
	t.exec(`INSERT INTO record_search (record_search, rowid, facets, words) SELECT 'delete', `+recordEntry+batch+` ORDER BY seq`, seqs)
	signer := newSigner(k)
	for _, r := range rows {
		t.exec(
			`UPDATE records SET summary = '', arguments = '', why = '', warnings = '', result = '', proposal = NULL, erasure = ? WHERE seq = ?`,
			signer.erasure(&r), r.Seq)
		t.exec(`DELETE FROM results WHERE call_id = ? AND +conversation = ''`, r.ID)
	}
	t.exec(`INSERT INTO record_search (rowid, facets, words) SELECT `+recordEntry+batch+` ORDER BY seq`, seqs)
}

// dropOldPages empties the write-ahead log, which still holds the text that was just erased.
func (s *Store) dropOldPages() error { return s.checkpoint("TRUNCATE") }
