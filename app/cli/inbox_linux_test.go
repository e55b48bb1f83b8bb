package cli_test

import (
	"encoding/json"
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

const (
	answerPrompt = "Your answer [n]:"
	toAda        = `{"to":"ada@example.com","body":"Hello"}`
)

type openQuestion struct {
	ID, Server, Tool, Conversation string
	Arguments                      json.RawMessage
	Warnings                       []string
}

func inboxOf(p *clitest.Profile) (open []openQuestion) {
	require.NoError(p.T, json.Unmarshal([]byte(p.Run("inbox", "list", "--json")), &open))
	return open
}

func kill(t *testing.T, s *clitest.Script) {
	require.NoError(t, s.Cmd.Process.Kill())
	s.Wait()
}

func TestAnUnattendedRunLeavesItsQuestionInTheInbox(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t))
	p.Model.Script(modeltest.Use("send_mail", toAda), modeltest.Say("It is sent."))
	p.Start("run", "--unattended", "Greet her").End("waiting", 1)
	q := inboxOf(p)[0]
	assert.Equal(t, "mail send_mail", q.Server+" "+q.Tool)
	assert.JSONEq(t, toAda, string(q.Arguments))
	assert.Len(t, q.Warnings, 1)
	assert.Contains(t, p.Run("conversations"), q.Conversation)

	p.Input = "y\n"
	assert.Contains(t, p.Exits(1, "inbox", "answer", q.ID), "only from a terminal")
	require.Empty(t, mail.Calls())

	term := p.OnTerminal("", "inbox", "answer", q.ID)
	assert.Contains(t, term.Reply(answerPrompt, "y"), "to: ada@example.com")
	term.Await("It is sent.")
	require.NoError(t, term.Cmd.Wait())
	assert.Len(t, mail.Calls(), 1)
	assert.Empty(t, inboxOf(p))
	p.Run("audit", "verify")
}

func TestDenyingNeedsNoTerminal(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t))
	asker := p.Start("call", "mail", "send_mail", toAda)
	p.Run("inbox", "deny", asker.Await("approval").ID)
	assert.Equal(t, "denied", asker.Await("call").Status)
	asker.Wait()

	p.Model.Script(modeltest.Use("send_mail", toAda))
	p.Start("run", "--unattended", "Greet her").End("waiting", 1)
	id := inboxOf(p)[0].ID
	p.Run("inbox", "deny", id)
	p.Exits(1, "inbox", "deny", id)
	p.Model.Script(modeltest.Say("Very well."))
	p.Run("run", "--continue")
	results := p.Model.Last().Results()
	assert.Contains(t, results[len(results)-1], "The user said no")
	assert.Empty(t, mail.Calls())
}

// Two processes say yes at once, while the asker lives, has died, or dies with the answer in hand.
func TestARacedQuestionRunsOnceWheneverItsAskerIsKilled(t *testing.T) {
	for _, stage := range []string{"never", "asking", "answered", "sent"} {
		t.Run(stage, func(t *testing.T) {
			p := newProfile(t)
			mail := p.Accept("mail", mailServer(t))
			if stage == "sent" {
				mail.ChangeQuietly(func(s *mcptest.Script) {
					for i := range s.Tools {
						s.Tools[i].Do = mcptest.Hang
					}
				})
			}
			p.Model.Script(modeltest.Use("send_mail", toAda), modeltest.Say("Sent."))
			asker := p.Start("run", "Greet her")
			id := asker.Await("approval").ID
			racers := []*clitest.Terminal{p.OnTerminal("", "inbox", "answer", id), p.OnTerminal("", "inbox", "answer", id)}
			for _, racer := range racers {
				racer.Await(answerPrompt)
			}
			switch stage {
			case "asking":
				kill(t, asker)
			case "answered":
				require.NoError(t, asker.Cmd.Process.Signal(syscall.SIGSTOP))
			}
			statuses := make(chan int)
			for _, racer := range racers {
				fmt.Fprintln(racer.Keyboard, "y")
				go func() {
					_ = racer.Cmd.Wait()
					statuses <- racer.Cmd.ProcessState.ExitCode()
				}()
			}
			first := <-statuses
			if stage == "answered" {
				kill(t, asker)
			}
			assert.ElementsMatch(t, []int{0, 1}, []int{first, <-statuses})
			switch mail.Await("tools/call", 1); stage {
			case "never":
				asker.End("finished", 0)
			case "sent":
				kill(t, asker)
				assert.EqualValues(t, "unknown", p.Calls()[0].Status)
			}
			assert.Empty(t, inboxOf(p))
			assert.Len(t, mail.Calls(), 1)
			p.Run("audit", "verify")
		})
	}
}
