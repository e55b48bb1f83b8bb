package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"assent/mcphost/access"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// A change set is applied by one call of the built-in server's apply_changes, which takes the same line as any
// other. Only the host proposes it. Its arguments are the set itself, as it stands when the call is admitted.

// reviews bounds how often a set is shown anew because its files keep changing under the review.
const reviews = 3

// Review puts the conversation's change set to the user, unless rules cover all of it, and says what became of it.
// There are no replies where nothing is staged, or, without again, where the inbox already holds this very set.
// Whatever stays staged is left in the inbox.
func (t *Turn) Review(ctx context.Context, again bool) (replies []result.Reply, err error) {
	if t.scope.App != "" { // Another app's calls come side by side, and a set has one review at a time.
		unlock, err := t.store.Lock(ctx, "review/"+t.scope.Conversation)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	for shown := ""; len(replies) < reviews && ctx.Err() == nil; {
		a, earlier, err := t.pending()
		if err != nil || a.Review == nil || a.Review.Digest == shown {
			return replies, errors.Join(err, t.LeaveReviewInInbox())
		}
		if earlier != nil {
			unchanged := earlier.Base == a.Review.Digest
			if earlier.Answer == nil && unchanged && !again || !t.inbox.Take(*earlier) {
				break
			}
			a.proposal.Resumes, a.record.Settles = earlier, earlier.ID
		}
		var s step
		reply := t.pass(ctx, a, s.add(a))
		if earlier != nil {
			err = t.inbox.Release(earlier.ID)
		}
		if replies, shown = append(replies, reply), a.Review.Digest; err != nil ||
			(reply.Status != policy.Blocked && reply.Status != policy.Failed) {
			return replies, errors.Join(err, t.LeaveReviewInInbox())
		}
	}
	return replies, t.LeaveReviewInInbox()
}

// LeaveReviewInInbox puts the conversation's change set in the inbox as it now stands, and waits for no answer.
func (t *Turn) LeaveReviewInInbox() error {
	a, earlier, err := t.pending()
	switch {
	case err != nil || (earlier != nil && earlier.State != inbox.Paused):
		return err
	case a.Review == nil && earlier != nil:
		return t.inbox.Withdraw(*earlier, "Nothing is left to apply.")
	case a.Review == nil || (earlier != nil && earlier.Base == a.Review.Digest):
		return nil
	}
	j, err := t.judge(context.Background(), a)
	if err != nil {
		return err
	}
	q := t.question(j, a.ID)
	if earlier != nil {
		earlier.Asked = time.Now() // So the question is never older than its set.
		_, err = t.inbox.Revise(*earlier, q)
		return err
	}
	return t.inbox.Leave(q, j.askedRecord(true))
}

func (t *Turn) changeSet() *stage.Set { return t.roster.BuiltIn().Stages.Set(t.scope.Conversation) }

// pending admits the call that would apply the change set, and finds the question about it, if there is one.
// The call has no review where nothing is staged.
func (t *Turn) pending() (a admitted, earlier *inbox.Entry, err error) {
	if earlier, err = t.inbox.ReviewOf(t.scope.Conversation); err != nil {
		return a, nil, err
	}
	if !t.changeSet().Pending() {
		return a, earlier, nil
	}
	if a, err = t.admit(Proposal{ID: store.NewID(), Call: access.ApplyChanges}); err == nil && len(a.Review.Changes) == 0 {
		a.Review = nil
	}
	return a, earlier, err
}

// changeFields gives changes the form of a call's arguments.
func changeFields(changes []undo.Change) (fields []policy.Field) {
	n := 0
	add := func(kind undo.Kind, path, from string) {
		n++
		field := func(name, value string, role policy.Role) policy.Field {
			return policy.Field{Name: "changes." + name, Label: fmt.Sprintf("changes[%d].%s", n, name), Value: value, Role: role}
		}
		if fields = append(fields, field("kind", string(kind), ""), field("path", path, policy.RolePath)); from != "" {
			fields = append(fields, field("from", from, policy.RolePath))
		}
	}
	for _, c := range changes {
		// A rule that allows moving does not cover what else happens to the file.
		if add(c.Kind, c.Path, c.From); c.Edited {
			add(undo.Changed, c.Path, "")
		}
	}
	return fields
}

// judgeReview decides about a change set. A block cannot refuse all of it, since the user must still be able to
// apply the rest or discard it, so each change that a rule blocks is shown as one that cannot be applied.
func (t *Turn) judgeReview(j judged) judged {
	rules, review := j.config.RuleSet, j.Review
	decide := func(changes ...undo.Change) policy.Decision {
		request := j.request
		request.Fields = changeFields(changes)
		return policy.Decide(request, rules)
	}
	j.change = change{Preview: access.Preview{Sentence: review.Sentence, Base: review.Digest, Exact: true}, coverage: review.Coverage}
	j.change.shown, j.request.Covered = slices.Clone(review.Changes), review.Coverage.Covered
	anyBlocked := decide(review.Changes...).Verdict == policy.Block
	var possible []undo.Change
	for i := range j.change.shown {
		c := &j.change.shown[i]
		if anyBlocked {
			if decision := decide(*c); decision.Verdict == policy.Block {
				c.Conflict, j.change.forbidden = decision.Reason, append(j.change.forbidden, c.Path)
			}
		}
		path := string([]rune(c.Path)) // A warning must read the same once JSON has stored it.
		if c.Conflict != "" {
			j.request.Warnings = append(j.request.Warnings, path+": "+c.Conflict)
			continue
		}
		if possible = append(possible, *c); c.Flag != "" {
			j.request.Warnings = append(j.request.Warnings, path+": "+c.Flag)
		}
	}
	if len(j.change.forbidden) > 0 {
		j.change.Sentence = stage.Sentence(possible)
	}
	if t.scope.Redo {
		j.request.MustAsk = askRedo
	}
	j.request.Fields = changeFields(possible)
	j.decision = policy.Decide(j.request, rules)
	if j.decision.Verdict == policy.Block { // Only a rule about this very tool is left.
		j.decision.Verdict = policy.Ask
	}
	if j.decision.Verdict == policy.Ask && len(j.request.Warnings) == 0 && j.request.MustAsk == "" && j.request.Covered {
		if rest, rule := t.withoutAllowedCalls(j, possible); len(rest) == 0 {
			j.decision = policy.Decision{Verdict: policy.Run, Class: j.decision.Class, Reason: rule.Why, Rule: rule.Rule}
		} else if decision := decide(rest...); len(rest) < len(possible) && decision.Verdict == policy.Run {
			j.decision = decision
		}
	}
	return j
}

// withoutAllowedCalls leaves out the changes that were made only by calls which a rule about their own tool allowed, and
// still allows. It also returns the record of one such call.
func (t *Turn) withoutAllowedCalls(j judged, changes []undo.Change) (rest []undo.Change, example store.Record) {
	if !slices.ContainsFunc(j.config.Rules, func(r policy.Rule) bool { return !r.Block && r.ServerID == j.member.ID }) {
		return changes, example
	}
	allowed := map[string]bool{}
	isAllowed := func(call string) bool {
		if _, known := allowed[call]; !known {
			record, _ := t.store.Get(call)
			inForce := func(r policy.Rule) bool { return r.ID == record.Rule && r.Tool != "" && !r.Ended(j.request.Now) }
			if allowed[call] = slices.ContainsFunc(j.config.Rules, inForce); allowed[call] {
				example = record
			}
		}
		return allowed[call]
	}
	for _, c := range changes {
		if len(c.Calls) == 0 || slices.ContainsFunc(c.Calls, func(call string) bool { return !isAllowed(call) }) {
			rest = append(rest, c)
		}
	}
	return rest, example
}

// leavesOut reports whether the user's approval of a review excludes some of the changes that its sentence counts.
func (j judged) leavesOut(yes inbox.Answer) bool {
	return len(yes.Skip) > 0 || slices.ContainsFunc(j.change.shown, func(c undo.Change) bool {
		return c.Flag != "" && c.Conflict == "" &&
			!slices.ContainsFunc(yes.Include, func(path string) bool { return policy.Within(c.Path, path) })
	})
}

// decline acts on any answer to a review but a yes. Only the user's own no discards the changes.
func (t *Turn) decline(ctx context.Context, j judged, q inbox.Entry, answer inbox.Answer) (consented, error) {
	const stay = "The changes are not real yet, and wait in the inbox."
	if answer.Choice == inbox.Deny && answer.Unanswered == "" {
		if err := t.changeSet().Discard(ctx); err != nil {
			return consented{judged: j}, err
		}
		denial := problem.New("", "The user discarded all the changes.")
		if answer.Note != "" {
			denial = problem.New("", "The user discarded all the changes, with this note: %s", answer.Note)
		}
		return consented{judged: j}, &refusal{status: policy.Denied, err: denial, forUser: "You discarded the changes."}
	}
	j.record.Settles = ""
	leftStaged := &refusal{status: policy.Denied, err: problem.New("", "%s %s", answer.Unanswered, stay)}
	if answer.Choice == inbox.Later {
		leftStaged = &refusal{
			status: policy.Waiting, err: problem.New("", "The user has not decided yet. %s", stay), forUser: "You left the changes for later.",
		}
	}
	if err := t.inbox.Release(q.ID); err != nil {
		return consented{judged: j}, err
	}
	return consented{judged: j}, leftStaged
}
