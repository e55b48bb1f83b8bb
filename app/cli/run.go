package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy/problem"
	"assent/store"
)

// runOptions is what "assent run" was asked for.
type runOptions struct {
	resume       bool
	conversation string
	model        string
	files        []string
	chat.Options
}

func (c *cli) run() *cobra.Command {
	var t runOptions
	cmd := command("run [PROMPT]", "Ask the model to do something", c.action(func(args []string) error {
		prompt := strings.Join(args, "")
		switch {
		case strings.TrimSpace(prompt) == "" && len(t.files) == 0 && !t.resume && t.conversation == "":
			return misused("PROMPT is missing")
		}
		c.unattended = t.Unattended
		return c.work(args, func(s invocation, _ *feed) (chat.End, error) {
			end, err := t.take(s, prompt)
			return c.resumable(end), err
		})
	}))
	flags := cmd.Flags()
	flags.BoolVar(&t.resume, "continue", false, "go on with the workspace's latest conversation; without a prompt, finish its last turn")
	flags.StringVar(&t.conversation, "conversation", "", "go on with the conversation that has this `ID`")
	flags.StringVar(&t.model, "model", "", "use the model with this `NAME` from here on")
	flags.StringArrayVar(&t.files, "attach", nil, "send a `FILE` with the prompt (repeatable)")
	flags.IntVar(&t.MaxSteps, "max-steps", 0, "pause after `N` replies from the model, in place of the default budget")
	budgetFlags(flags, &t.Budget)
	flags.BoolVar(&t.Unattended, "unattended", false, "ask nothing: leave each question in the inbox, and end there")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("max-steps") && t.MaxSteps < 1 {
			return misused("--max-steps must be at least 1")
		}
		return nil
	}
	cmd.MarkFlagsMutuallyExclusive("continue", "conversation")
	return withHelp(c.withJSON(cmd), askingHelp+"\n\n"+stagingHelp,
		`run "Which invoices in my folder are unpaid?"`, `run --continue "Write that to unpaid.md"`, `run --attach photo.jpg "What is this?"`)
}

const askingHelp = `A call that needs your approval asks in the terminal. With --json it prints an
"approval" event, which a line on standard input answers:

  {"id":"...","answer":"approve"}      or "deny", or "grant"

Anywhere else it is denied. No flag approves everything.`

// stagingHelp is true of run alone: call has no conversation, so it stages nothing.
const stagingHelp = `Changes to your files are staged, and asked about once, when the turn ends.
Where nobody can be asked, they wait in the inbox.`

func (t runOptions) take(s invocation, prompt string) (chat.End, error) {
	if !t.resume && t.conversation == "" {
		s.WarmLikelyServer(prompt)
	}
	conversation, err := t.open(s)
	if err != nil {
		return chat.End{}, err
	}
	if t.model != "" {
		conversation.Model = t.model
		if err := s.UpdateConversation(conversation); err != nil {
			return chat.End{}, err
		}
	}
	if strings.TrimSpace(prompt) == "" && len(t.files) == 0 {
		return s.Continue(s.ctx, conversation.ID, t.Options)
	}
	message := chat.Message{Text: prompt, Options: t.Options}
	for _, file := range t.files {
		path, err := filepath.Abs(file)
		if err != nil {
			return chat.End{}, err
		}
		message.Attachments = append(message.Attachments, chat.Attachment{Name: filepath.Base(path), Path: path})
	}
	end, err := s.Send(s.ctx, conversation.ID, message)
	if err != nil && !t.resume && t.conversation == "" {
		_ = s.DeleteConversation(conversation.ID) // It holds nothing, and would hide the latest from --continue.
	}
	return end, err
}

func (t runOptions) open(s invocation) (none store.Conversation, err error) {
	if t.model != "" {
		if _, err := findModel(s, t.model); err != nil {
			return none, err
		}
	}
	if !t.resume && t.conversation == "" {
		return s.NewConversation()
	}
	all, err := s.Conversations()
	if err != nil {
		return none, err
	}
	for _, conversation := range all {
		if t.resume || conversation.ID == t.conversation {
			return conversation, nil
		}
	}
	if t.resume {
		return none, problem.New("Leave out --continue to start one.", "This workspace has no conversation to continue.")
	}
	return none, noSuch("conversation", t.conversation, "conversations list")
}

// work runs something that may call tools: it shows what happens, puts the
// questions, and ends with the "done" event whatever goes wrong.
func (c *cli) work(args []string, do func(invocation, *feed) (chat.End, error)) error {
	f := newFeed(c)
	c.onEvent = f.hear
	var end chat.End
	err := c.serve(args, func(s invocation) (err error) {
		ctx, cancel := context.WithCancelCause(s.ctx)
		defer cancel(nil)
		s.ctx = ctx
		var unanswerable error
		stop := f.questions.putTo(s, func(err error) {
			unanswerable = err
			cancel(inbox.ErrClosing)
		})
		end, err = do(s, f)
		stop()
		return cmp.Or(unanswerable, err)
	})
	switch {
	case errors.Is(err, errStopped):
		end.Reason = chat.Stopped
	case err != nil:
		end.Reason = chat.Failed
	case end.Problem != nil:
		err = end.Problem
	}
	end.Problem = problem.Of(err)
	f.done(end)
	return err
}

// resumable gives a turn that did not finish its cause, and the command that takes it up again.
func (c *cli) resumable(end chat.End) chat.End {
	if end.Reason == chat.Finished {
		return end
	}
	why := *cmp.Or(end.Problem, problem.Of(errStopped))
	if end.Reason != chat.Failed {
		why.Remedy = "" // It speaks of the window's button.
	}
	if end.Reason == chat.Expired || end.Reason == chat.Waiting {
		why.Remedy = "It waits in the inbox: " + c.suggest("inbox", "list") + "."
	}
	why.Remedy = strings.TrimSpace(why.Remedy + " The conversation is kept. To go on: " + c.suggest("run", "--continue"))
	end.Problem = &why
	return end
}
