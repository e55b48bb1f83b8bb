package store

import (
	"context"
	"errors"
	"time"

	"assent/policy"
)

// TimerSetting is the key of the setting that is not empty once the user has agreed to runs with the window closed.
const TimerSetting = "schedule-timer"

// Slot is a reading of the wall clock, in seconds as if the clock were in UTC. It names a scheduled time
// whatever the time zone does meanwhile.
type Slot int64

// Task is what a schedule does, and when.
type Task struct {
	Prompt string `json:"prompt"`
	// Proposed says that a model wrote the prompt, and that the user has not changed it since.
	Proposed bool   `json:"proposed,omitzero"`
	Cron     string `json:"cron"`
	// Model is a model's name, or empty for the default.
	Model string `json:"model,omitempty"`
	// Limited says that a run has only Tools. Each is a server's id, or that, a slash and a tool's name.
	Limited bool     `json:"limited,omitzero"`
	Tools   []string `json:"tools,omitempty"`
	Budget  Budget   `json:"budget,omitzero"`
}

// Schedule is a task that runs again and again. It belongs to one workspace.
type Schedule struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	Task
	Paused bool `json:"paused"`
	// Failures counts the runs that have failed since the last that did not.
	Failures int `json:"failures"`
	// Since is when it was made, given other times or resumed, or when its last run ended. No earlier slot is due.
	Since Slot `json:"-"`
}

const scheduleColumns = `SELECT id, workspace, name, document, paused, failures, since FROM schedules `

func scheduleFields(s *Schedule) []any {
	return []any{&s.ID, &s.Workspace, &s.Name, document{&s.Task}, &s.Paused, &s.Failures, &s.Since}
}

// Schedules lists the schedules of every workspace, oldest first.
func (s *Store) Schedules() ([]Schedule, error) {
	return peeked(s, func(t *tx) []Schedule { return collect(t.query(scheduleColumns+`ORDER BY rowid`), scheduleFields) })
}

// Schedule finds a workspace's schedule by its id, or else by its name.
func (s *Store) Schedule(workspace, idOrName string) (Schedule, error) {
	return peeked(s, func(t *tx) Schedule { return t.schedule(workspace, idOrName) })
}

func (t *tx) schedule(workspace, idOrName string) (s Schedule) {
	found := t.query(scheduleColumns+`WHERE workspace = ?1 AND ?2 IN (id, name) ORDER BY id <> ?2`, workspace, idOrName)
	if !found.one(scheduleFields(&s)...) {
		t.fail(notFound("schedule", idOrName))
	}
	return s
}

// AddSchedule adds a schedule together with its rules.
func (s *Store) AddSchedule(schedule Schedule, rules []policy.Rule, r Record) error {
	return s.configure(schedule.Workspace, r, func(t *tx) {
		t.workspace(schedule.Workspace)
		if t.exec(`INSERT OR IGNORE INTO schedules (id, workspace, name, paused, since, document) VALUES (?, ?, ?, 0, ?, ?)`,
			schedule.ID, schedule.Workspace, schedule.Name, schedule.Since, t.encode(schedule.Task)) == 0 {
			t.fail(exists("schedule", schedule.Name))
		}
		t.addScheduleRules(schedule, rules)
		s.markHome(t)
	})
}

// UpdateSchedule changes a schedule's name and task, adds some rules and revokes others. Since counts only if the times change.
func (s *Store) UpdateSchedule(schedule Schedule, add []policy.Rule, revoke []string, r Record) error {
	return s.configure(schedule.Workspace, r, func(t *tx) {
		before := t.schedule(schedule.Workspace, schedule.ID)
		if schedule.Proposed = before.Proposed && before.Prompt == schedule.Prompt; before.Cron == schedule.Cron {
			schedule.Since = before.Since
		}
		if t.exec(`UPDATE OR IGNORE schedules SET name = ?, since = ?, document = ? WHERE id = ?`,
			schedule.Name, schedule.Since, t.encode(schedule.Task), schedule.ID) == 0 {
			t.fail(exists("schedule", schedule.Name))
		}
		t.exec(`DELETE FROM rules WHERE document ->> 'schedule' = ? AND id IN (SELECT value FROM json_each(?))`, schedule.ID,
			t.encode(revoke))
		t.addScheduleRules(schedule, add)
	})
}

func (t *tx) addScheduleRules(schedule Schedule, rules []policy.Rule) {
	for _, rule := range rules {
		rule.Workspace, rule.Schedule = schedule.Workspace, schedule.ID
		t.addNewRule(rule)
	}
}

func (t *tx) addNewRule(rule policy.Rule) {
	rule.ID, rule.Created = NewID(), orNow(rule.Created)
	t.exec(`INSERT INTO rules (id, workspace, document) VALUES (?, ?, ?)`, rule.ID, rule.Workspace, t.encode(rule))
}

// PauseSchedule pauses or resumes a schedule. What it missed while it was paused is not made up for.
func (s *Store) PauseSchedule(schedule Schedule, paused bool, now Slot, r Record) error {
	return s.configure(schedule.Workspace, r, func(t *tx) {
		t.schedule(schedule.Workspace, schedule.ID)
		t.exec(`UPDATE schedules SET paused = ?1, failures = 0, since = ?2 WHERE id = ?3 AND paused <> ?1`, paused, now, schedule.ID)
		s.markHome(t)
	})
}

// RemoveSchedule removes a schedule with its rules. Its conversations stay. It fails with [ErrBusy] during a
// run, which would otherwise go on under the workspace's rules.
func (s *Store) RemoveSchedule(schedule Schedule, r Record) error {
	unlock, err := s.LockSchedule(schedule)
	if err != nil {
		return err
	}
	defer unlock()
	return s.configure(schedule.Workspace, r, func(t *tx) {
		t.schedule(schedule.Workspace, schedule.ID)
		t.bindWaitingRuns(schedule.ID)
		t.exec(`DELETE FROM rules WHERE document ->> 'schedule' = ?`, schedule.ID)
		t.exec(`DELETE FROM schedules WHERE id = ?`, schedule.ID)
	})
}

// bindWaitingRuns keeps a run that still waits for an answer from gaining by the removal of its schedule. It would
// otherwise go on, once answered, without the schedule's blocks and with all that the workspace allows.
func (t *tx) bindWaitingRuns(schedule string) {
	blocks := collect(t.query(`SELECT document FROM rules WHERE document ->> 'schedule' = ? AND document ->> 'block'`, schedule),
		asDocument[policy.Rule])
	for _, conversation := range t.waitingRuns(schedule) {
		t.exec(`INSERT INTO notes VALUES (?, ?, x'')`, conversation, outlivedNote)
		for _, rule := range blocks {
			rule.Schedule, rule.Conversation = "", conversation
			t.addNewRule(rule)
		}
	}
}

// scheduleLockPatience outlasts a process that has taken a schedule's lock only to see whether it is free.
const scheduleLockPatience = 500 * time.Millisecond

func scheduleLockName(id string) string { return "store/schedule/" + id }

// LockSchedule claims the right to run a schedule, or fails with [ErrBusy].
func (s *Store) LockSchedule(schedule Schedule) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), scheduleLockPatience)
	defer cancel()
	if unlock, err = s.Lock(ctx, scheduleLockName(schedule.ID)); errors.Is(err, context.DeadlineExceeded) {
		// The time may have run out before the first try, on a busy computer.
		if lock := s.lockFile(scheduleLockName(schedule.ID)); isTrue(lock.TryLock()) {
			return func() { _ = lock.Close() }, nil
		}
		err = refusal(ErrBusy, "Wait for that run to end, or stop it.", "The schedule %s is running now.", schedule.Name)
	}
	return unlock, err
}

func isTrue(held bool, _ error) bool { return held }
