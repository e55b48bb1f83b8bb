package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Once a server has answered a call with a task, the call is never sent again. The task's id is stored with
// the call's record, which stays running when Assent closes or dies, until some process resumes it.

// The pause between tries at reaching a task's server doubles, from the first to the longest.
const firstTaskPause, longestTaskPause = 100 * time.Millisecond, 5 * time.Second

// task is what a call knows of the task that it became. Its id is empty until there is one.
type task struct {
	id string
	// heard is when its server last reported on it.
	heard time.Time
	// onBegin is called when it gets its id.
	onBegin func()
}

// noteTask returns the function that is called when the server turns the request into a task.
func (t *Turn) noteTask(c consented, known *task) func(string) {
	return func(id string) {
		if known.id == "" {
			_ = t.store.KeepTask(c.ID, id) // Without it, only a restart would lose sight of the task.
			known.onBegin()
		}
		known.id, known.heard = id, time.Now()
	}
}

// awaitTask follows a task through lost connections, for as long as a call may be idle. The exchange is how it was last seen.
func (t *Turn) awaitTask(ctx context.Context, c consented, checked *roster.CheckedConn, known *task, x exchange) exchange {
	patience := cmp.Or(time.Duration(c.member.Entry.IdleSeconds)*time.Second, limits.CallIdle)
	lostAt, triedAt := time.Now(), time.Now()
	for pause := time.Duration(0); !x.answered; pause = min(max(2*pause, firstTaskPause), longestTaskPause) {
		// Patience runs from the loss, and not from the last report, since which the computer may have slept.
		// It starts afresh only after a try that worked for a while.
		if known.heard.Sub(triedAt) > longestTaskPause {
			lostAt, pause = time.Now(), 0
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		if errors.Is(context.Cause(ctx), inbox.ErrClosing) {
			return exchange{err: inbox.ErrClosing, lost: true, left: true}
		}
		if ctx.Err() != nil || isPermanent(x.err) || time.Since(lostAt) > patience {
			x.err, x.lost = cmp.Or(x.err, ctx.Err()), true
			x.taskCancelled = checked != nil && checked.Use(func(conn *server.Conn, epoch uint64) error {
				return conn.CancelTask(epoch, known.id)
			}) == nil
			return x
		}
		triedAt = time.Now()
		checked, x = t.followTask(ctx, c, known)
	}
	return x
}

var errServerGone = problem.New("", "Its server was changed, switched off or removed while the task ran.")

// followTask connects anew and follows the task. It returns a nil connection if it could not connect.
func (t *Turn) followTask(ctx context.Context, c consented, known *task) (_ *roster.CheckedConn, x exchange) {
	config, err := t.SyncConfig()
	if err != nil {
		return nil, exchange{err: err}
	}
	m := config.ByID(c.member.ID)
	if m == nil || !m.Active() {
		return nil, exchange{err: errServerGone}
	}
	checked, err := t.roster.Open(ctx, m, 0)
	if err != nil {
		return nil, exchange{err: err}
	}
	x.err = checked.Use(func(conn *server.Conn, epoch uint64) (err error) {
		var delivery server.Delivery
		x.raw, delivery, err = conn.FollowTask(ctx, t.serverRequest(c, nil, known, epoch), known.id)
		x.answered = delivery == server.Answered
		return err
	})
	return &checked, x
}

// CheckTask fails where the server of a task that was left running cannot be reached now, but may be later.
func (g *Gate) CheckTask(ctx context.Context, record store.Record) error {
	setup, err := g.roster.Sync(record.Workspace)
	if err != nil {
		return err
	}
	if m := setup.ByID(record.ServerID); m != nil && m.Active() {
		_, err = g.roster.Open(ctx, m, 0)
	}
	return err
}

// ResumeTask takes a call that was left running as a task through the remaining stages. It sends no call, so it asks
// for no consent. It fails with [store.ErrSettled] if the task has ended, or another process follows it.
func (t *Turn) ResumeTask(ctx context.Context, callID string) (result.Reply, error) {
	record, id, err := t.store.AdoptTask(callID)
	if err != nil {
		return result.Reply{}, err
	}
	a, err := t.readmit(record)
	if a.record = record; id == "" {
		err = problem.New("", "The stored id of its task is damaged.")
	}
	if err != nil {
		card := a.card(policy.Unknown)
		card.Problem = a.problem(problem.New("Check with the service whether it happened.",
			"Completion unknown: its task could not be followed after Assent had closed. %s", problem.Of(err).Cause))
		return t.recordOutcome(result.Result{Card: card}), nil
	}
	c := consented{judged: judged{admitted: a}}
	t.report(c.waiting(false))
	c.keptFrom = &unreachedSites{}
	s := sent{consented: c, exchange: t.awaitTask(ctx, c, nil, &task{id: id}, exchange{})}
	if s.took = time.Since(record.Time); a.Effect && a.member.Local() && len(a.member.Roots) > 0 {
		s.unrecorded = problem.New("", "Assent was closed while it ran.")
	}
	return t.recordOutcome(t.normalise(ctx, s)), nil
}

// readmit finds a recorded call's pin and arguments again, which say how its result is checked and masked.
func (t *Turn) readmit(record store.Record) (admitted, error) {
	config, err := t.SyncConfig()
	if err != nil {
		return admitted{}, err
	}
	m := config.ByID(record.ServerID)
	if m == nil {
		return admitted{}, errServerGone
	}
	arguments, err := t.store.Proposal(record.ID)
	if err != nil {
		return admitted{}, err
	}
	return t.admit(Proposal{ID: record.ID, Call: inbox.Call{Server: m.Name, Name: record.Tool, Arguments: arguments}})
}
