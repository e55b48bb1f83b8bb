package gate

import (
	"fmt"
	"time"

	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
)

// watch is undo's recording of a call that is being sent. While it lasts, nothing else may change the call's folders through Assent,
// and whatever the user changes there is taken for the call's doing. So a task is watched no longer than an ordinary call can run.
type watch struct {
	// recording is nil where the call can change none of the user's files.
	recording *undo.Recording
	// limit is set once the call has become a task. If it fires, it ends the recording, and sends the outcome to early.
	limit *time.Timer
	early chan watched
}

// watched is what a call did to the user's files.
type watched struct {
	changes []undo.Change
	// unrecorded says why they cannot be undone, and notices what undo leaves out.
	unrecorded error
	notices    []string
}

// becameTask starts the time limit. It must not be called twice.
func (w *watch) becameTask() {
	if w.recording == nil {
		return
	}
	w.early = make(chan watched, 1)
	w.limit = time.AfterFunc(limits.CallTotal, func() {
		changes, err := w.recording.End()
		notice := fmt.Sprintf("Undo covers only its first %.0f minutes, and not what it changed later.", limits.CallTotal.Minutes())
		w.early <- watched{changes, err, []string{notice}}
	})
}

// end ends the recording, unless the time limit has. Unfinished says that the server may still be at work.
func (w *watch) end(unfinished bool) (done watched) {
	if w.limit != nil && !w.limit.Stop() {
		return <-w.early
	} else if w.recording != nil {
		w.recording.Unfinished = unfinished
		done.changes, done.unrecorded = w.recording.End()
	}
	return done
}
