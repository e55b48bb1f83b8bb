package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// hostRequest is something that a view asks of Assent, and not of its server. It always asks the user.
type hostRequest struct {
	// tool stands for the tool in its question and its record.
	tool     string
	field    inbox.Field
	approval inbox.Approval
	// check refuses it before the question, and again after.
	check func(*Config, *roster.Member) error
	do    func() error
}

// OpenLink asks the user whether to open a view's link, and passes it to open if so.
func (v *View) OpenLink(
	ctx context.Context, seen *memory.Memory, address string, mayAsk bool, open func(string) error,
) (result.Card, error) {
	link, err := url.Parse(address)
	if err != nil || (link.Scheme != "https" && link.Scheme != "http") || link.Hostname() == "" {
		return result.Card{}, problem.New("", "A view can only ask to open an http or https address.")
	}
	site := policy.SiteOf(address)
	return v.askHost(ctx, v.turn(seen, mayAsk), hostRequest{
		tool: "open_link", field: inbox.Field{Name: "Address", Value: address, Role: policy.RoleSite},
		approval: inbox.Approval{
			Sentence: fmt.Sprintf("Open %s in your browser.", site), UndoNote: "Whoever is at that address sees all that is written in it.",
			Targets: []inbox.Target{{Value: address, Role: policy.RoleSite}},
		},
		check: func(config *Config, m *roster.Member) error { return v.blocked(config, m, address) },
		do:    func() error { return open(address) },
	})
}

// Message asks the user whether a view's message may go to the model. If so, the text is the result of the call that the card
// names. Attached to a message by that id, it stays the server's words, and never counts as something that the user typed.
func (v *View) Message(ctx context.Context, seen *memory.Memory, text string, mayAsk bool) (result.Card, error) {
	if strings.TrimSpace(text) == "" {
		return result.Card{}, problem.New("", "The view's message has no text.")
	}
	return v.askHost(ctx, v.turn(seen, mayAsk), hostRequest{
		tool: "send_message", field: inbox.Field{Name: "Message", Value: text},
		approval: inbox.Approval{
			Sentence: fmt.Sprintf("Give the model a message from %s.", v.Call.Server),
			UndoNote: "The model will act on it. Its calls still ask as usual.",
		},
		check: func(*Config, *roster.Member) error { return nil },
		do:    func() error { return nil },
	})
}

func (v *View) askHost(ctx context.Context, t *Turn, r hostRequest) (result.Card, error) {
	if len(r.field.Value) > limits.ViewMessageBytes {
		return result.Card{}, problem.New("", "A view's message or link can have at most %d KiB.", limits.ViewMessageBytes>>10)
	}
	config, m, err := v.current(t)
	if err != nil {
		return result.Card{}, err
	}
	arguments, err := json.Marshal(map[string]string{strings.ToLower(r.field.Name): r.field.Value})
	if err != nil {
		return result.Card{}, err
	}
	a := t.openAccount(Proposal{ID: store.NewID(), Call: inbox.Call{Server: m.Name, Arguments: arguments}})
	if a.redactor, err = config.Redactor(); err != nil {
		return result.Card{}, err
	}
	r.approval.Sentence += fmt.Sprintf(" The view of %s asked for this.", m.Name)
	r.approval.Class, r.approval.Arguments, r.approval.Fields = policy.ExternalCommunication, string(arguments), []inbox.Field{r.field}
	a.record.ServerID, a.record.Tool, a.record.Class = m.ID, r.tool, r.approval.Class
	a.record.Summary, a.record.Arguments = a.mask(r.approval.Sentence), limits.Clip(a.mask(string(arguments)), argumentBytes)
	if err = r.check(config, m); err == nil {
		err = v.consent(ctx, t, &a, r)
	}
	if err == nil {
		err = v.recordIntent(t, a, r)
	}
	if err != nil {
		return t.refuse(ctx, a, err).Card, nil
	}
	done := result.Result{Card: a.card(policy.Succeeded), Source: result.Source{ServerID: m.ID, Label: "the view of " + m.Name}}
	done.Add(a.redactor, result.Block{Kind: result.BlockText, Text: r.field.Value})
	if err := r.do(); err != nil {
		done.Card.Status, done.Card.Problem = policy.Failed, a.problem(err)
	}
	return t.recordOutcome(done).Card, nil
}

// consent asks the user, and returns nil for a yes.
func (v *View) consent(ctx context.Context, t *Turn, a *account, r hostRequest) error {
	if !t.viewMayAsk {
		return errViewMayNotAsk
	}
	id := a.record.ID
	answer, err := t.inbox.Ask(ctx, inbox.Request{
		Entry: inbox.Entry{ServerID: a.record.ServerID, Question: inbox.Question{
			ID: id, Step: id, Kind: inbox.AskApproval, Workspace: t.scope.Workspace, Caller: t.scope.Caller,
			Server: a.record.Server, Tool: r.tool, Approval: &r.approval,
		}},
	})
	a.record.Asked, a.record.Settles = true, id
	switch {
	case errors.Is(err, inbox.ErrPaused):
		return t.unanswered(ctx)
	case err != nil:
		return err
	case answer.Choice != inbox.Approve:
		return &refusal{status: policy.Denied, err: problem.New("", "The user said no."), forUser: cmp.Or(answer.Unanswered, "You said no.")}
	}
	a.record.Why = "You approved it."
	return nil
}

// recordIntent checks an approved request once more, and records it under the very configuration that it was checked by.
func (v *View) recordIntent(t *Turn, a account, r hostRequest) error {
	for range rechecks {
		config, m, err := v.current(t)
		if err == nil {
			err = r.check(config, m)
		}
		if err == nil {
			_, err = t.store.Intent(a.record, a.sealed, config.Generation)
		}
		if !errors.Is(err, store.ErrStale) {
			return err
		}
	}
	return problem.New("Try again.", "The settings kept changing while the request was being checked.")
}
