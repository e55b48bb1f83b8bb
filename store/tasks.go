package store

import (
	"time"

	"assent/policy"
	"assent/policy/limits"
)

// A running call may have become a task at its server. It then outlives its process: its
// owner becomes 0, and whichever process adopts it follows the task and records the outcome.

const (
	runningTasks = runningRecords + ` AND task IS NOT NULL`
	leftTasks    = runningRecords + ` AND owner = 0`
)

// followable is the condition, with the oldest time as its parameter, under which a running call waits to be adopted.
const followable = `task IS NOT NULL AND time > ?`

func oldestTask() int64 { return time.Now().Add(-limits.TaskLife).UnixMicro() }

func taskPurpose(callID string) string { return "task\x00" + callID }

// KeepTask durably notes the id of the task that a running call has become.
func (s *Store) KeepTask(callID, taskID string) error {
	return s.writeHistory(func(t *tx, k *keys) {
		t.exec(`UPDATE records SET task = ? WHERE id = ? AND status = 'running'`, k.seal([]byte(taskID), taskPurpose(callID)), callID)
	})
}

// RunningTasks returns the calls of every workspace that run as tasks, whether or not a process follows them.
func (s *Store) RunningTasks() (running []Record, err error) {
	err = s.read(func(t *tx) { running = t.records(`FROM ` + runningTasks) })
	return running, err
}

// LeftTasks returns the calls of every workspace whose tasks no process follows, oldest first.
func (s *Store) LeftTasks() (left []Record, err error) {
	s.recoverOrphans()
	err = s.read(func(t *tx) { left = t.records(`FROM ` + leftTasks + ` ORDER BY seq`) })
	return left, err
}

// AdoptTask makes this process the owner of one of the [Store.LeftTasks], or fails with [ErrSettled].
// The task's id is empty if it is damaged, so that the call can still be ended.
func (s *Store) AdoptTask(callID string) (r Record, taskID string, err error) {
	err = s.writeOwning(func(t *tx, k *keys, owner int) {
		var sealed []byte
		if !t.query(`SELECT task FROM `+leftTasks+` AND id = ?`, callID).one(&sealed) {
			t.fail(refusal(ErrSettled, "", "That task has ended, or is being followed already."))
		}
		plain, _ := k.open(sealed, taskPurpose(callID))
		t.exec(`UPDATE records SET owner = ? WHERE id = ?`, owner, callID)
		r, taskID = t.record(callID), string(plain)
	})
	return r, taskID, err
}

// giveUpTasks ends the left tasks of something that is being deleted. Their servers are not told.
func (t *tx) giveUpTasks(k *keys, column, id string) {
	for _, callID := range collect(t.query(`SELECT id FROM `+leftTasks+` AND `+column+` = ?`, id), itself[string]) {
		t.finish(k, callID, Outcome{Status: policy.Unknown, Result: "Its task was no longer followed."})
	}
}
