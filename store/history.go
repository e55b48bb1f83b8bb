package store

import (
	"cmp"
	"slices"

	"assent/policy"
	"assent/policy/problem"
)

// writeHistory is [Store.write] for work that needs the keys.
func (s *Store) writeHistory(work func(*tx, *keys)) error {
	k, err := s.loadKeys()
	if err != nil {
		return err
	}
	return s.write(func(t *tx) { work(t, k) })
}

// Intent durably records that a call is about to be sent, with the proposal as it
// was made. It fails with [ErrStale] if the configuration is no longer at that
// generation, and with [ErrSettled] if its question has gone. The call reads as running until [Store.Finish], or until its process dies.
//
// It returns the record as stored: Seq is set, and ID and Time where they were zero.
func (s *Store) Intent(r Record, proposal []byte, generation int64) (Record, error) {
	r.Kind, r.Outcome = cmp.Or(r.Kind, KindCall), Outcome{Status: policy.Running}
	err := s.writeOwning(func(t *tx, k *keys, owner int) {
		if t.generation() != generation {
			t.fail(refusal(ErrStale, "Ask again.", "The folders, rules or servers changed before the call was sent."))
		}
		t.consume(r.Settles, owner)
		r = t.insert(k, r, proposal, owner)
	})
	return r, err
}

// Finish records how the call that this Store's [Store.Intent] began has ended.
// It is queued. Only a call's first outcome counts.
func (s *Store) Finish(id string, o Outcome) {
	if k := s.keys.Load(); k != nil {
		s.enqueue(func(t *tx) { t.finish(k, id, o) })
	}
}

// Append durably records something that is already over, such as a refused call.
// The proposal may be nil. It returns the record as stored.
func (s *Store) Append(r Record, proposal []byte) (Record, error) {
	r.Kind, r.Status = cmp.Or(r.Kind, KindCall), finalStatus(r.Status)
	err := s.writeHistory(func(t *tx, k *keys) {
		if r.Settles != "" {
			t.exec(`DELETE FROM questions WHERE id = ?`, r.Settles)
		}
		r = t.insert(k, r, proposal, 0)
	})
	return r, err
}

// finalStatus returns the status to store for a record that has ended: Running becomes Unknown, since no outcome will follow.
func finalStatus(status policy.Status) policy.Status {
	if status == policy.Running {
		return policy.Unknown
	}
	return status
}

// note records a change.
func (t *tx) note(k *keys, r Record) {
	r.Kind, r.Status = cmp.Or(r.Kind, KindSetting), finalStatus(r.Status)
	t.insert(k, r, nil, 0)
}

func (t *tx) insert(k *keys, record Record, proposal []byte, owner int) Record {
	c, r := t.openChain(k), row{Record: record}
	r.ID, r.Time, r.Resolution, r.Erased = cmp.Or(r.ID, NewID()), orNow(r.Time), "", false
	t.query(`SELECT coalesce(max(seq), 0) + 1 FROM records`).one(&r.Seq)
	if len(r.Warnings) > 0 {
		r.warnings = t.encode(r.Warnings)
	}
	if len(proposal) > 0 {
		r.proposal = k.seal(proposal, proposalPurpose(r.ID))
	}
	inserted := t.exec(`INSERT INTO records (seq, id, time, kind, workspace, conversation, turn, server_id, server, tool, class, digest,
		identity, effect, asked, rule, wait_ms, owner, status, run_ms, summary, arguments, why, warnings, result, proposal)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		r.Seq, r.ID, r.Time.UnixMicro(), string(r.Kind), r.Workspace,
		r.Conversation, r.Turn, r.ServerID, r.Server, r.Tool, string(r.Class), r.Digest,
		r.Identity, r.Effect, r.Asked, r.Rule, r.WaitMS, int64(owner), string(r.Status),
		r.RunMS, r.Summary, r.Arguments, r.Why, r.warnings, r.Result, r.proposal)
	if inserted == 0 {
		t.fail(refusal(ErrExists, "Make a new request.", "The history already has a record %q.", r.ID))
	}
	asked, answered := c.contents(&r)
	t.extend(r.Seq, opening, r.opening(asked))
	if r.Status != policy.Running {
		t.extend(r.Seq, ending, r.ending(answered))
	}
	return r.Record
}

func (t *tx) finish(k *keys, id string, o Outcome) {
	var r row
	if !t.query(`SELECT seq FROM records WHERE id = ? AND status = 'running'`, id).one(&r.Seq) {
		return
	}
	r.Outcome = o
	r.Status = finalStatus(r.Status)
	t.exec(`UPDATE records SET status = ?, run_ms = ?, result = ?, task = NULL WHERE seq = ?`, string(r.Status), r.RunMS, r.Result, r.Seq)
	t.extend(r.Seq, ending, r.ending(t.openChain(k).answered(&r)))
}

// Resolve records, once, what the user found had become of a call whose completion was unknown.
func (s *Store) Resolve(id string, resolution Resolution) error {
	if resolution != Happened && resolution != NotHappened {
		return problem.New(`Say "happened" or "not_happened".`, "%q is not a resolution.", resolution)
	}
	s.recoverOrphans()
	return s.writeHistory(func(t *tx, k *keys) {
		r := row{Record: t.record(id)}
		if r.Status != policy.Unknown || r.Resolution != "" {
			t.fail(problem.New("Only a call whose completion is unknown can be resolved, and only once.",
				"The outcome of %s is already settled.", id))
		}
		r.Resolution = resolution
		t.exec(`UPDATE records SET resolution = ? WHERE seq = ?`, resolution, r.Seq)
		t.openChain(k)
		t.extend(r.Seq, resolving, r.resolving())
	})
}

// Unresolved returns the calls with that [Record.Identity] whose completion is
// unknown and which the user has not resolved, oldest first. A task that still runs counts as one.
func (s *Store) Unresolved(workspace, serverID, tool, identity string) ([]Record, error) {
	var found []Record
	look := func(t *tx) {
		found = t.records(`FROM records INDEXED BY unsettled WHERE `+unsettled+
			` AND identity = ? AND workspace = ? AND server_id = ? AND tool = ? ORDER BY seq`, identity, workspace, serverID, tool)
	}
	running := func(r Record) bool { return r.Status == policy.Running }
	err := s.read(look)
	if err == nil && slices.ContainsFunc(found, running) {
		s.recoverOrphans()
		err = s.read(look)
	}
	var tasks []string
	if err == nil && slices.ContainsFunc(found, running) {
		err = s.read(func(t *tx) { tasks = collect(t.query(`SELECT id FROM `+runningTasks), itself[string]) })
	}
	return slices.DeleteFunc(found, func(r Record) bool { return running(r) && !slices.Contains(tasks, r.ID) }), err
}

// CountUnresolved counts a workspace's calls whose completion is unknown and which the user has not resolved.
func (s *Store) CountUnresolved(workspace string) (n int, err error) {
	s.recoverOrphans()
	err = s.read(func(t *tx) {
		t.query(`SELECT count(*) FROM records INDEXED BY unsettled WHERE `+unsettled+` AND status = 'unknown' AND workspace = ?`,
			workspace).one(&n)
	})
	return n, err
}

func proposalPurpose(id string) string { return "proposal\x00" + id }

// Proposal decrypts a record's proposal, which is not masked. It fails with
// [ErrNotFound] if there never was one, or it was erased.
func (s *Store) Proposal(id string) ([]byte, error) {
	var sealed []byte
	err := s.readUnqueued(func(t *tx) {
		if !t.query(`SELECT proposal FROM records WHERE id = ?`, id).one(&sealed) {
			t.fail(notFound("record", id))
		} else if len(sealed) == 0 || t.beingDeleted(id) {
			t.fail(refusal(ErrNotFound, "Only calls have one, until their content is erased.", "The record %s holds no proposal.", id))
		}
	})
	if err != nil {
		return nil, err
	}
	k, err := s.loadKeys()
	if err != nil {
		return nil, err
	}
	return k.open(sealed, proposalPurpose(id))
}
