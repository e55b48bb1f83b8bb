package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/result"
	"assent/mcphost/server"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/problem"
)

// normalise says truthfully what became of a request, and makes its result safe to keep and show.
func (t *Turn) normalise(ctx context.Context, s sent) result.Result {
	if s.left {
		return result.Result{Card: s.waiting(false)}
	}
	content, meta, err := s.read(ctx, document.Reader{Data: t.store.Dir()})
	content.AddMasked(s.aftermath.Masked)
	for i, block := range content.Blocks {
		content.Blocks[i].PassedOn = block.Kind == result.BlockAudio && t.scope.App != ""
	}
	r := result.Result{Card: s.card(policy.Succeeded), Content: content}
	r.Card.Changed, r.Card.RunMS = undo.Count(slices.Concat(s.changes, s.aftermath.Changes)), milliseconds(s.took)
	r.Card.Summary, r.Card.Staged = cmp.Or(s.aftermath.Sentence, r.Card.Summary), s.manner.Staged && err == nil
	source, notices := s.files.Source(s.Call, meta)
	r.Source = source
	for _, notice := range slices.Concat(notices, s.aftermath.Notices, s.notices) {
		r.Card.Notices = append(r.Card.Notices, s.mask(notice))
	}
	if len(content.Secrets) > 0 {
		r.Whole, r.Lines = false, [3]int{}
	}
	r.ServerID, r.Label = s.member.ID, cmp.Or(r.Label, s.Tool)
	// An error too can hold part of what was asked for.
	r.Sensitive = r.Sensitive || s.item.Choice.Class == policy.SensitiveRead || s.item.Kind == catalog.KindResources
	if r.Secrets = slices.Concat(s.private, r.Secrets); s.request.Browser {
		s.notePage(content, err)
	}
	if s.approved() {
		r.Approved = slices.DeleteFunc(slices.Clone(s.Arguments.Fields()), func(f policy.Field) bool {
			return f.Role != policy.RoleSite && f.Role != policy.RoleRecipient
		})
	}
	// Another server's words never become the headline of a card, where they would pass for Assent's.
	if cause := ""; err != nil && s.member.BuiltIn && json.Unmarshal(meta[folders.MetaCause], &cause) == nil && cause != "" {
		// The remedy is for whoever asked, which for a review or a call by hand is the user.
		if (s.Review != nil || t.scope.Conversation == "") && len(content.Blocks) > 0 {
			cause = content.Blocks[0].Text
		}
		err = problem.New("", "%s", cause)
	}
	if err != nil {
		r.Path, r.Version, r.Unsent = "", "", !s.answered && !s.lost && ctx.Err() == nil
		r.Card.Status, err = s.failure(ctx, err)
		r.Card.Problem = s.problem(err)
	} else if s.unrecorded != nil {
		r.Card.Problem = problem.New("", "Its changes cannot be undone: %s", problem.Of(s.unrecorded).Cause)
	}
	t.noteUnreachedSites(&r.Card, s)
	t.addViewParts(&r, s, meta)
	return r
}

// read returns the masked content of the server's answer, and an error unless that is a good result.
func (s sent) read(ctx context.Context, reader document.Reader) (content result.Content, _ result.Meta, _ error) {
	if refusal, ok := errors.AsType[*server.RPCError](s.err); ok && s.answered {
		content.Add(s.redactor, result.Block{Kind: result.BlockText, Text: refusal.Message})
		return content, nil, problem.New("", "The server answered with an error (code %d).", refusal.Code)
	} else if s.err != nil && s.answered && !server.Refused(s.err) {
		return content, nil, result.Unusable(problem.Of(s.err).Cause)
	} else if s.err != nil {
		return content, nil, s.err
	}
	parser := result.Parser{Redactor: s.redactor, Schema: s.item.Output(),
		FileText: func(ctx context.Context, name string, data []byte) (string, error) {
			text, err := reader.Read(ctx, name, data)
			return text.Content, err
		}}
	return parser.Parse(ctx, s.raw)
}

// failure returns the status of a call that has no good result, and what to say of it.
func (s sent) failure(ctx context.Context, err error) (policy.Status, error) {
	stopped := ctx.Err() != nil
	switch {
	case s.lost && s.manner.Staged && stopped:
		return policy.Cancelled, problem.New("", "It was stopped. Whatever it had changed waits for review.")
	// An error that answers a second sending says nothing about the first.
	case s.lost && s.Effect && !s.manner.Staged:
		cause := problem.Of(err).Cause
		if stopped && s.taskCancelled {
			cause = "It was stopped, and the server took the request to cancel its task."
		} else if stopped {
			cause = "It was stopped after it had been sent."
		}
		return policy.Unknown, problem.New("Check whether it happened before doing it again.",
			"Completion unknown: the call may or may not have taken effect. %s", cause)
	case s.aftermath.Blocked:
		return policy.Blocked, err
	case stopped && !s.answered:
		return policy.Cancelled, problem.New("", "It was stopped before it could have an effect.")
	}
	return policy.Failed, err
}
