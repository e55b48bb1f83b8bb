package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/mcphost/wording"
	"assent/policy"
	"assent/policy/problem"
)

const closedUnanswered = "Assent closed before you answered."

var errUnanswered = problem.New("", "The user has not answered.")

// question is a judged call as the user is asked about it.
func (t *Turn) question(j judged, dialog string) inbox.Entry {
	approval := j.approval()
	return inbox.Entry{
		Question: inbox.Question{
			ID: j.ID, Kind: inbox.AskApproval, Workspace: t.scope.Workspace, Caller: t.scope.Caller, Step: dialog,
			Server: j.member.Name, Tool: j.Tool, Approval: &approval,
		},
		ServerID: j.member.ID, Call: j.proposal.Call, Base: j.change.Base,
		Digest: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", j.digest(), j.change.Base, approval.Sentence, approval.Diff))),
	}
}

func (j judged) approval() inbox.Approval {
	a := inbox.Approval{
		Sentence: cmp.Or(j.change.Sentence, j.sentence()), Class: j.decision.Class, Arguments: string(j.Arguments.Bytes()),
		Diff: j.change.Diff, Warnings: append([]string{}, j.request.Warnings...), Undoable: j.undoable(), UndoNote: j.undoNote(),
	}
	if j.request.MustAsk == policy.AskUnknown {
		a.Warnings = append(a.Warnings, policy.AskUnknown)
	} else {
		a.Why = j.request.MustAsk
	}
	a.Why = strings.TrimSpace(a.Why + " " + j.givingNote())
	if j.change.obstacle != nil {
		a.Why += " It is bound to fail, and if you approve, the model learns why: " + problem.Of(j.change.obstacle).Cause
	}
	a.Ticked = len(a.Warnings) == 0 && a.Why == "" && (a.Undoable || !j.Effect)
	a.Undoable = a.Undoable || j.change.Undo != "" // A change to Assent itself can be taken back, but is never ticked for the user.
	a.Changes, a.Setting = j.change.shown, j.member.Host != nil
	a.Fields, a.Tables = wording.Arguments(j.Arguments.Fields())
	for _, f := range j.Arguments.Fields() {
		if f.Role == policy.RolePath {
			a.Targets = append(a.Targets, inbox.Target{Value: f.Value, Role: f.Role})
		}
	}
	for _, mark := range j.origins.Marks {
		a.Targets = append(a.Targets, inbox.Target{
			Value: cmp.Or(mark.Value, mark.Field), Role: mark.Role, Origin: mark.Sentence(), Trusted: mark.Trusted(), Call: mark.CallID,
		})
	}
	for i, o := range policy.RuleOffers(j.request) {
		a.Offers = append(a.Offers, inbox.OfferedRule{ID: strconv.Itoa(i + 1), Label: o.Label, Block: o.Rule.Block, Grant: o.Grant})
	}
	a.Grantable = a.Class == policy.SensitiveRead || a.Class == policy.ReversibleWrite || j.Traits.VisitOnly ||
		slices.ContainsFunc(a.Offers, func(o inbox.OfferedRule) bool { return o.Grant })
	return a
}

func (j judged) undoable() bool { return j.request.Covered && j.Traits.FileWrite }

func (j judged) undoNote() string {
	switch {
	case !j.Effect || j.change.obstacle != nil:
		return ""
	case j.change.Undo != "":
		return j.change.Undo
	case j.manner.Staged:
		return "This changes nothing until its result is applied."
	case j.undoable():
		return "You can undo this."
	case j.change.coverage.Covered:
		return "You can undo changes to files in your folders, but nothing else that the server does."
	}
	return strings.TrimSpace("Assent cannot undo this. " + j.change.coverage.Why)
}

// Reopen judges a paused question anew, so that it shows what would happen now. One whose call
// can no longer be made is withdrawn, and the error says why. It starts no server.
func (t *Turn) Reopen(ctx context.Context, e inbox.Entry) (inbox.Entry, error) {
	a, err := t.admit(Proposal{ID: e.ID, Call: e.Call})
	var j judged
	if err == nil && a.Review != nil && len(a.Review.Changes) == 0 {
		err = blocked("", "Nothing is left to apply.")
	} else if err == nil {
		j, err = t.judge(ctx, a)
	}
	if why, refused := errors.AsType[*refusal](err); refused && why != errStopped {
		cause := a.problem(err).Cause
		return e, errors.Join(problem.New("", "That question was withdrawn. %s", cause), t.inbox.Withdraw(e, cause))
	} else if err != nil {
		return e, err
	}
	now := t.question(j, e.Step)
	if now.Covers(e) && e.Covers(now) {
		return e, nil
	}
	return t.inbox.Revise(e, now)
}

// Recall returns the reply to a call that has ended, also after a crash.
func (g *Gate) Recall(id string) result.Reply {
	reply := result.Shelf{Store: g.store}.Recall(id)
	if reply.Status != policy.Cancelled {
		return reply
	}
	left, err := g.inbox.Unsettled(id)
	if err != nil || len(left) == 0 {
		return reply
	}
	card := result.Card{ID: id, Server: left[0].Server, Tool: left[0].Tool, Class: left[0].Approval.Class, Status: policy.Waiting}
	card.Summary, card.Why, card.Problem = g.roster.Mask(left[0].Workspace, left[0].Approval.Sentence), closedUnanswered, errUnanswered
	reply = result.Result{Card: card, Unsent: true}.Reply(result.Rendered{}, 0)
	reply.Problem = nil
	return reply
}
