package chat

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/model"
)

const (
	// longestWait bounds one call of wait, in seconds.
	longestWait = 600
	// waitCheck is how often a wait looks for a reason to end early.
	waitCheck = 200 * time.Millisecond
)

// wait lets time pass for a model that polls. Things may have changed by then, so its next calls are no repetition.
// A stop, a queued message or the end of the budget cuts it short.
func (t *turn) wait(ctx context.Context, call model.Call) model.Result {
	var arguments struct {
		Seconds float64 `json:"seconds"`
	}
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments.Seconds < 1 {
		return misfit(call)
	}
	seconds := int(min(arguments.Seconds, longestWait))
	t.feed.wait(fmt.Sprintf("Waiting for %s.", Span(seconds)))
	defer t.feed.wait("")
	t.repeats.forget()
	for end := time.Now().Add(time.Duration(seconds) * time.Second); time.Now().Before(end); {
		if ctx.Err() != nil || t.feed.queue.waiting() || t.meter.exhausted() != nil {
			return model.Result{Text: "The wait was cut short."}
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(waitCheck, time.Until(end))):
		}
	}
	return model.Result{Text: fmt.Sprintf("Waited for %s.", Span(seconds))}
}
