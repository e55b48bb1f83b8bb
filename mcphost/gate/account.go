package gate

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// What History keeps in the clear is bounded. The whole proposal is sealed beside it.
const (
	argumentBytes = 4 << 10
	excerptBytes  = 500
	nameBytes     = 256
)

// account is what the card and the history say of a call so far. Each stage passes on a fuller copy,
// also when it fails, so that a refusal is recorded with all that was known.
type account struct {
	proposal Proposal
	record   store.Record
	// sealed is the proposal that History keeps encrypted.
	sealed []byte
	// redactor is nil only where the workspace could not be read. It knows the call's private values too.
	redactor *redact.Redactor
	private  []redact.Secret
}

func (a account) mask(text string) string {
	if a.redactor == nil {
		return text
	}
	masked, _ := a.redactor.Redact(text)
	return masked
}

func (a account) card(status policy.Status) result.Card {
	card := result.CardOf(a.record)
	card.Status = status
	return card
}

// waiting returns the card of a call that has not ended.
func (a account) waiting(queued bool) result.Card {
	card := a.card(policy.Running)
	card.Queued = queued
	return card
}

// problem is an error as it may be shown and stored.
func (a account) problem(err error) *problem.Problem {
	masked := problem.Masked(err, a.mask)
	return &problem.Problem{Cause: limits.Clip(masked.Cause, argumentBytes), Remedy: masked.Remedy}
}

// refusal ends a proposal before it is sent.
type refusal struct {
	status policy.Status
	// err is for the model. forUser takes its place on the card and in the history, unless it is empty.
	err     error
	forUser string
	// paused says that the call waits for a question in the inbox.
	paused bool
}

func (r *refusal) Error() string { return r.err.Error() }
func (r *refusal) Unwrap() error { return r.err }

func blocked(remedy, format string, args ...any) error {
	return &refusal{status: policy.Blocked, err: problem.New(remedy, format, args...)}
}

func invalid(err error) error { return &refusal{status: policy.Invalid, err: err} }

var errStopped = &refusal{status: policy.Cancelled, err: problem.New("", "It was stopped before it was sent.")}

// refuse records and reports a proposal that was not sent.
func (t *Turn) refuse(ctx context.Context, a account, err error) result.Reply {
	why, ok := errors.AsType[*refusal](err)
	if !ok && ctx.Err() != nil {
		why = errStopped
	} else if !ok {
		why = &refusal{status: policy.Failed, err: err}
	}
	cause := a.problem(why.err)
	if a.record.Why = why.forUser; why.forUser == "" {
		a.record.Why = cause.Cause
	}
	a.record.Outcome = store.Outcome{Status: why.status, Result: limits.Clip(cause.Cause, excerptBytes)}
	r := result.Result{Card: a.card(why.status), Unsent: true, Content: result.Content{Secrets: a.private}}
	r.Card.Problem = cause
	if _, err := t.store.Append(a.record, a.sealed[:min(len(a.sealed), limits.ArgumentBytes)]); err != nil {
		r.Card.Problem = problem.Of(err)
	} else {
		t.scope.Memory.Keep(r, "")
	}
	reply := r.Reply(result.Rendered{}, 0)
	if reply.Paused = why.paused; r.Card.Problem == cause && (why.status == policy.Denied || why.status == policy.Waiting || why.paused) {
		reply.Problem = nil // Why says it all.
	}
	t.report(reply.Card)
	return reply
}

// recordOutcome records and reports the end of a call that was sent. One that is left running as a task has none yet.
func (t *Turn) recordOutcome(r result.Result) result.Reply {
	if r.Card.Status == policy.Running {
		return result.Reply{Card: r.Card, Text: "Assent closed while the call ran as a task. It has not ended, so do not make it again."}
	}
	rendered := r.Render()
	r.Size, r.Shown = len(rendered.Text), limits.Boundary(rendered.Text, cmp.Or(t.scope.ResultBytes, limits.ResultBytes))
	if rendered.Withheld > 0 {
		r.Card.Notices = append(r.Card.Notices, "The model could not be given a file in this result. You can open the call and save it.")
	}
	excerpt := limits.Clip(rendered.Text, excerptBytes)
	if p := r.Card.Problem; p != nil {
		said := rendered.Text
		if rest, repeats := strings.CutPrefix(said, p.Cause); repeats { // The rest of that line is a remedy for the model.
			_, said, _ = strings.Cut(rest, "\n")
		}
		excerpt = limits.Clip(strings.TrimSpace(p.Cause+" "+limits.Clip(said, excerptBytes)), excerptBytes)
	}
	t.store.Finish(r.Card.ID, store.Outcome{Status: r.Card.Status, Result: excerpt, RunMS: r.Card.RunMS})
	t.scope.Memory.Keep(r, rendered.Text)
	t.report(r.Card)
	return r.Reply(rendered, r.Shown)
}

// LimitResults sets how much of each result's text the proposer of the next calls gets. No call may be running.
func (t *Turn) LimitResults(bytes int) { t.scope.ResultBytes = bytes }

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
