package store

import (
	"time"

	"assent/policy/limits"
	"assent/policy/problem"
)

// A run's process holds its schedule's lock from before the run is stored until its outcome is. So runs never
// overlap, and whoever can take the lock knows that a run which still reads as running has lost its process.
// A slot is taken in the transaction that stores its run, before anything is done, so it can never run twice.

// RunOutcome is how a schedule's run ended.
type RunOutcome string

// The outcomes.
const (
	RunRunning  RunOutcome = "running"
	RunFinished RunOutcome = "finished"
	RunWaiting  RunOutcome = "waiting" // it left a question in the inbox
	RunStopped  RunOutcome = "stopped" // by the user
	RunFailed   RunOutcome = "failed"
)

// Run is one run of a schedule.
type Run struct {
	ID       string `json:"id"`
	Schedule string `json:"schedule"`
	// Conversation is empty if the run could not start, or once that has been deleted.
	Conversation string     `json:"conversation,omitempty"`
	Started      time.Time  `json:"started"`
	Outcome      RunOutcome `json:"outcome"`
	// Cause and Remedy are set for a failure.
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Slot is zero for a run by hand.
	Slot Slot `json:"-"`
}

const runColumns = `SELECT id, schedule, coalesce(conversation, ''), started, outcome, cause, remedy FROM runs `

func runFields(r *Run) []any {
	return []any{&r.ID, &r.Schedule, &r.Conversation, instant{&r.Started}, &r.Outcome, &r.Cause, &r.Remedy}
}

// Runs returns so many of a schedule's latest runs, newest first.
func (s *Store) Runs(schedule string, most int) ([]Run, error) {
	return peeked(s, func(t *tx) []Run {
		return collect(t.query(runColumns+`WHERE schedule = ? ORDER BY rowid DESC LIMIT ?`, schedule, most), runFields)
	})
}

// LastSlot returns the latest slot up to a limit that has had its run, or zero.
func (s *Store) LastSlot(schedule string, limit Slot) (Slot, error) {
	return peeked(s, func(t *tx) (slot Slot) {
		t.query(`SELECT coalesce(max(slot), 0) FROM runs WHERE schedule = ? AND slot <= ?`, schedule, limit).one(&slot)
		return slot
	})
}

// ScheduleOf returns the id of the schedule whose run a conversation is, or nothing.
func (s *Store) ScheduleOf(conversation string) (string, error) {
	return peeked(s, func(t *tx) (id string) {
		t.query(`SELECT schedule FROM runs WHERE conversation = ?`, conversation).one(&id)
		return id
	})
}

const outlivedNote = "outlived_schedule"

// OutlivedSchedule reports whether a conversation is a run that waited for an answer when its schedule was removed.
func (s *Store) OutlivedSchedule(conversation string) (bool, error) {
	return peeked(s, func(t *tx) bool {
		return t.query(`SELECT 1 FROM notes WHERE conversation = ? AND kind = ?`, conversation, outlivedNote).one(new(int))
	})
}

// WaitingRuns returns the conversations of those of a schedule's runs that have a question in the inbox.
func (s *Store) WaitingRuns(schedule string) ([]string, error) {
	return peeked(s, func(t *tx) []string { return t.waitingRuns(schedule) })
}

func (t *tx) waitingRuns(schedule string) []string {
	return collect(t.query(`SELECT DISTINCT conversation FROM questions JOIN runs USING (conversation) WHERE schedule = ?`, schedule),
		func(id *string) []any { return []any{id} })
}

// RunBudget returns the budget of the schedule whose run a conversation is, or the zero budget.
func (s *Store) RunBudget(conversation string) (Budget, error) {
	return peeked(s, func(t *tx) Budget {
		var task Task
		t.query(`SELECT document FROM runs JOIN schedules ON schedules.id = schedule WHERE conversation = ?`, conversation).
			one(document{&task})
		return task.Budget
	})
}

// BeginRun stores a run, and so takes its slot. It needs no key. The caller holds the schedule's lock.
func (s *Store) BeginRun(run Run) error {
	return s.write(func(t *tx) {
		t.exec(`INSERT INTO runs (id, schedule, conversation, slot, started, outcome) VALUES (?, ?, nullif(?, ''), nullif(?, 0), ?, ?)`,
			run.ID, run.Schedule, run.Conversation, run.Slot, run.Started.UnixMicro(), RunRunning)
	})
}

// EndRun stores a run's outcome, and reports whether that has paused its schedule. The slots up to now are passed over.
func (s *Store) EndRun(run Run, now Slot) (paused bool, err error) {
	err = s.write(func(t *tx) {
		t.exec(`UPDATE schedules SET since = ? WHERE id = ?`, now, run.Schedule)
		paused = t.endRun(run)
	})
	return paused, err
}

func (t *tx) endRun(run Run) (paused bool) {
	t.exec(`UPDATE runs SET outcome = ?, cause = ?, remedy = ?, in_inbox = ? WHERE id = ?`,
		run.Outcome, run.Cause, run.Remedy, run.Outcome == RunFailed, run.ID)
	switch run.Outcome {
	case RunFailed:
		t.exec(`UPDATE schedules SET failures = failures + 1 WHERE id = ?`, run.Schedule)
		return t.exec(`UPDATE schedules SET paused = 1 WHERE id = ? AND failures >= ? AND NOT paused`, run.Schedule,
			limits.ScheduleFailures) > 0
	case RunFinished, RunWaiting:
		t.exec(`UPDATE schedules SET failures = 0 WHERE id = ?`, run.Schedule)
	}
	return false
}

// ErrRunCutShort is the failure of a run whose process ended first.
var ErrRunCutShort = &problem.Problem{
	Cause:  "Assent was closed, or the computer shut down, before the run had finished.",
	Remedy: "Open its conversation to see how far it got and to go on from there, or run it again.",
}

// SettleLostRuns fails the runs whose processes have died, and returns them.
func (s *Store) SettleLostRuns() (lost []Run, err error) {
	running, err := s.Running()
	for _, run := range running {
		if lock := s.lockFile(scheduleLockName(run.Schedule)); err == nil && isTrue(lock.TryLock()) {
			var found bool
			if found, err = s.SettleLostRun(run.Schedule); found {
				lost = append(lost, run)
			}
			_ = lock.Close()
		}
	}
	return lost, err
}

// SettleLostRun is [Store.SettleLostRuns] for one schedule, whose lock the caller holds.
func (s *Store) SettleLostRun(schedule string) (found bool, err error) {
	err = s.write(func(t *tx) {
		var run Run
		t.query(runColumns+`WHERE schedule = ? ORDER BY rowid DESC LIMIT 1`, schedule).one(runFields(&run)...)
		if run.Outcome == RunRunning {
			run.Outcome, run.Cause, run.Remedy, found = RunFailed, ErrRunCutShort.Cause, ErrRunCutShort.Remedy, true
			t.endRun(run)
		}
	})
	return found, err
}

// latestRuns is the condition of each schedule's latest run, which is the only one that can be running.
const latestRuns = `rowid IN (SELECT (SELECT max(rowid) FROM runs WHERE schedule = schedules.id) FROM schedules)`

// Running returns the runs that have no outcome yet.
func (s *Store) Running() ([]Run, error) {
	return peeked(s, func(t *tx) []Run {
		return collect(t.query(runColumns+`WHERE `+latestRuns+` AND outcome = ?`, RunRunning), runFields)
	})
}

// FailedRuns returns the failures that are in the inbox, oldest first.
func (s *Store) FailedRuns() ([]Run, error) {
	return peeked(s, func(t *tx) []Run { return collect(t.query(runColumns+`WHERE in_inbox ORDER BY rowid`), runFields) })
}

// DismissRuns takes failures out of the inbox: all of them, or none with [ErrSettled].
func (s *Store) DismissRuns(ids ...string) error {
	return s.write(func(t *tx) {
		for _, id := range ids {
			if t.exec(`UPDATE runs SET in_inbox = 0 WHERE id = ? AND in_inbox`, id) == 0 {
				t.fail(settled())
			}
		}
	})
}

// RunsMark returns a text that changes whenever a run begins, ends or leaves the inbox.
func (s *Store) RunsMark() (string, error) {
	return peeked(s, func(t *tx) (mark string) {
		t.query(`SELECT coalesce(group_concat(id || outcome), '') || coalesce((SELECT group_concat(id) FROM runs WHERE in_inbox), '')
			FROM runs WHERE ` + latestRuns).one(&mark)
		return mark
	})
}

// forgetRun erases what a run says of a conversation that is being deleted.
func (t *tx) forgetRun(conversation string) {
	t.exec(`UPDATE runs SET cause = '', remedy = '', in_inbox = 0 WHERE conversation = ?`, conversation)
}
