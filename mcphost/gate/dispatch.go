package gate

import (
	"context"
	"errors"
	"time"

	"assent/mcphost/roster"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// rechecks bounds how often a call is judged anew because the configuration keeps changing.
const rechecks = 50

// intended is a call whose intent is durable. It must now be sent, or be recorded as not sent.
type intended struct {
	consented
	checked roster.CheckedConn
	// recording watches the user's files, and holds them for this call alone. It is nil where the call can change none.
	recording *undo.Recording
}

// recordIntent waits for the call's turn, checks its consent once more, and makes its intent durable
// under the very configuration against which it was checked.
func (t *Turn) recordIntent(ctx context.Context, c consented, place *slot) (i intended, err error) {
	i.consented = c
	began := time.Now()
	if c.approved() || len(c.change.undo.Roots) > 0 {
		t.report(c.waiting(true))
	}
	if place.await(place.after); ctx.Err() != nil {
		return i, errStopped
	} else if anyPaused(place.after) {
		return i, t.deferBehindPaused(&i.account)
	}
	if len(c.change.undo.Roots) > 0 {
		if i.recording, err = t.undo.Begin(ctx, c.change.undo); err != nil {
			return i, err
		}
		defer func() {
			if err != nil {
				_, _ = i.recording.End() // The call was not sent, so there is nothing to undo.
			}
		}()
		if c.change.coverage.Covered && !i.recording.Coverage.Covered {
			return i, blocked("Propose it again.", "It could no longer be undone, as was promised. %s", i.recording.Coverage.Why)
		}
	}
	// An approval does not age while its call waits for another.
	lapses := c.approvedAt.Add(time.Since(began) + limits.ApprovalLife).Round(0)
	// Whatever waited must look at the files again: a link may have been put in the way.
	waited := c.approved() || len(place.after) > 0 || i.recording != nil || c.Traits.InPage
	listedSince := t.firstCall(c.member.ID)
	if c.approved() && c.proposal.Resumes == nil {
		listedSince = roster.Now()
	}
	for range rechecks {
		if i.consented, i.checked, err = t.recheck(ctx, c, listedSince, waited); err != nil {
			return i, err
		}
		if c.approved() && !time.Now().Before(lapses) {
			return i, blocked("Propose it again.", "The approval lapsed before the call could be sent.")
		} else if ctx.Err() != nil {
			return i, errStopped
		}
		_, err = t.store.Intent(i.record, c.sealed, i.config.Generation)
		if errors.Is(err, store.ErrSettled) {
			return i, blocked("Propose it again.", "Its question was withdrawn before the call could be sent.")
		} else if !errors.Is(err, store.ErrStale) {
			return i, err
		}
	}
	return i, problem.New("Try again.", "The settings kept changing while the call was being checked.")
}

// deferBehindPaused pauses a call because an earlier call of its step is paused, and they must run in
// order. Its own question, if it has one, is paused too.
func (t *Turn) deferBehindPaused(a *account) error {
	if id := a.record.Settles; id != "" {
		a.record.Settles = ""
		if err := t.inbox.Release(id); err != nil {
			return err
		}
	}
	return &refusal{status: policy.Waiting, paused: true, err: problem.New("", "An earlier call still waits for an answer.")}
}

// recheck lists the call's server and judges the call once more. It returns the consent under the current
// configuration, provided that the call is still the very one that has it.
func (t *Turn) recheck(ctx context.Context, c consented, listedSince roster.Moment, waited bool) (consented, roster.CheckedConn, error) {
	// Judging first starts no server for what has been forbidden meanwhile, and ends one whose roots or command have changed.
	now, err := t.rejudge(ctx, c.judged, false)
	if err != nil {
		return c, roster.CheckedConn{}, err
	}
	checked, err := t.roster.Open(ctx, now.member, listedSince)
	if err == nil {
		now, err = t.rejudge(ctx, now, waited)
	}
	switch {
	case err != nil:
		return c, checked, err
	case c.Review != nil && now.Review.Digest != c.Review.Digest:
		return c, checked, blocked("Review them again.", "The files changed after the changes were shown, so nothing was applied.")
	case (now.config != c.config || waited) && now.digest() != c.digest():
		return c, checked, blocked("Propose it again.",
			"The tool, its server or the place that it acts on changed before the call could be sent.")
	case c.approved():
		// What the user saw is what is recorded, and what the server is held to.
		now.account, now.change.Base = c.account, c.change.Base
	case now.decision.Verdict != policy.Run:
		return c, checked, blocked("Propose it again, and the user will be asked.",
			"It is no longer allowed without asking. %s", now.decision.Reason)
	}
	c.judged = now
	return c, checked, nil
}
