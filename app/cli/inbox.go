package cli

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/apps"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// inboxRow is an open question as --json prints it.
type inboxRow struct {
	ID           string         `json:"id"`
	Kind         inbox.Kind     `json:"kind"`
	Server       string         `json:"server"`
	Tool         string         `json:"tool"`
	Arguments    jsontext.Value `json:"arguments"`
	Warnings     []string       `json:"warnings"`
	Sentence     string         `json:"sentence"`
	Conversation string         `json:"conversation"`
	App          string         `json:"app,omitempty"`
	Workspace    string         `json:"workspace"`
	Asked        time.Time      `json:"asked"`
	Paused       bool           `json:"paused"`
}

func rowOf(q app.InboxItem) inboxRow {
	row := inboxRow{
		ID: q.ID, Kind: q.Kind, Server: q.Server, Tool: q.Tool, Arguments: []byte("{}"), Sentence: q.Server + " asks: " + q.Message,
		Conversation: q.Conversation, App: q.App, Workspace: q.WorkspaceName, Asked: q.Asked, Paused: q.State == inbox.Paused,
	}
	if a := q.Approval; a != nil {
		row.Arguments, row.Warnings, row.Sentence = argumentsOf(a), a.Warnings, a.Sentence
	}
	if f := q.Failure; f != nil {
		row.Sentence, row.Conversation = failureSentence(f), f.Conversation
	}
	return row
}

func (c *cli) inbox() *cobra.Command {
	var skip []string
	answer := command("answer ID", "Show a question, and take your answer", c.action(func(args []string) error {
		if !c.in.interactive() {
			return problem.New("Run it in a terminal, or answer in the window.", "A question can be approved only from a terminal.")
		}
		return c.settle(args, func(s invocation, q inbox.Question) (inbox.Answer, error) {
			if apps.InShellOf(q.App) {
				return inbox.Answer{}, problem.New("Only the user may answer it, in Assent's window or in a terminal outside that app.",
					"%s asked this question, so it cannot be approved from that app's shell.", q.App)
			}
			if len(skip) > 0 && !q.IsReview() {
				return inbox.Answer{}, misused("--skip is only for a change set")
			}
			for i, path := range skip {
				if skip[i] = realPath(path); !slices.ContainsFunc(q.Approval.Changes, func(c undo.Change) bool { return pathNamesChange(skip[i], c) }) {
					return inbox.Answer{}, problem.New("Name a path that the review lists.", "%q is not among the changes.", skip[i])
				}
			}
			if q.App != "" {
				c.err.line("%s asks this.", q.App)
			}
			answer := c.askPerson(s.ctx, s, q, skip...)
			if answer.Unanswered != "" || s.ctx.Err() != nil {
				return answer, problem.New("", "No answer was given, so the question stays open.")
			}
			return answer, nil
		})
	}))
	answer.Flags().StringArrayVar(&skip, "skip", nil, "leave `PATH` out of a change set (repeatable)")
	return c.groupWithDefault("inbox", "List and answer the questions that wait for you",
		c.withJSON(command("list", "List the open questions of every workspace, oldest first", c.withService(c.listInbox))),
		withHelp(answer, "If the program that asked is still waiting, the call runs there. "+
			"Otherwise it is\nchecked again and runs here, and its conversation goes on.",
			"inbox answer 06k3f9x2c4d5e6f7g8h9j0km"),
		command("deny ID", "Say no to a question", c.action(func(args []string) error {
			return c.settle(args, func(invocation, inbox.Question) (inbox.Answer, error) { return inbox.Answer{Choice: inbox.Deny}, nil })
		})))
}

func (c *cli) listInbox(s invocation) error {
	open, err := s.Inbox()
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(q app.InboxItem) bool { return c.workspace != "" && q.WorkspaceName != c.workspace })
	rows := make([]inboxRow, len(open))
	for i, q := range open {
		rows[i] = rowOf(q)
	}
	return list(c, rows, "No question is waiting.", "ID,ASKED,WORKSPACE,QUESTION", func(r inboxRow) []string {
		if r.Kind == inbox.RunFailed { // Its remedy comes last, and must not be cut off.
			return []string{r.ID, when(r.Asked), r.Workspace, r.Sentence}
		}
		return []string{
			r.ID, when(r.Asked), r.Workspace, textIf(len(r.Warnings) > 0, "WARNING: ") + textIf(r.App != "", r.App+": ") + brief(r.Sentence),
		}
	})
}

// settle answers the question that args name. Whatever then becomes of its call or its turn is shown, and is no failure of this command.
func (c *cli) settle(args []string, decide func(invocation, inbox.Question) (inbox.Answer, error)) error {
	return c.work(args, func(s invocation, f *feed) (chat.End, error) {
		q, err := s.OpenQuestion(s.ctx, args[0])
		if err != nil {
			return chat.End{}, err
		}
		if open, _ := s.Inbox(); q.Workspace != store.DefaultWorkspace { // What is suggested next must name its workspace.
			if i := slices.IndexFunc(open, func(item app.InboxItem) bool { return item.ID == q.ID }); i >= 0 {
				c.workspace = open[i].WorkspaceName
			}
		}
		answer, err := decide(s, q)
		if answer.ID, answer.Version, answer.Choice = q.ID, q.Version, cmp.Or(answer.Choice, inbox.Deny); err == nil {
			err = s.Answer(s.ctx, []inbox.Answer{answer})
		}
		if err != nil {
			return chat.End{}, err
		}
		switch end, call := f.last(); {
		case end != nil && end.Reason == chat.Stopped && s.ctx.Err() == nil:
			c.notice("The conversation is kept. To go on: " + c.suggest("run", "--conversation", q.Conversation))
		case end != nil && end.Problem != nil:
			c.notice(end.Problem.Error())
		case q.Failure != nil:
			c.notice("The failure has left the inbox.")
		case q.Site != "":
			c.notice("Your answer holds from now on.")
		case answer.Choice == inbox.Later:
			c.notice("The changes stay in the inbox.")
		case end == nil && call.ID == "":
			c.notice("Your answer went to the program that asked.")
		case end == nil && (call.Status == policy.Succeeded || call.Status == policy.Failed):
			if detail, err := s.CallDetail(call.ID); err == nil {
				f.result(call.ID, detail)
			}
		}
		return chat.End{Reason: chat.Finished}, nil
	})
}
