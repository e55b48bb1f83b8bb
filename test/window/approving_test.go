package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

// armed throws until the button takes a click.
const armed = `if (arguments[0].disabled) throw new Error("it is disabled")`

func TestApproving(t *testing.T) {
	t.Parallel()
	s := settled(t)
	mail := s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{sendMail}})
	order := calls(use("send_mail", "to", "shop@example.com", "subject", "Paint", "body", "Two tins of white, please."))

	t.Log("Enter does not approve, Escape does not answer, and a denial's note reaches the model")
	s.ask("Order paint from shop@example.com.", order, modeltest.Say("I will wait."))
	s.approval().Text("You typed this.").Wait()
	s.look("approval-mail")
	s.Role("button", "Approve").Script(nil, armed+"; arguments[0].focus()")
	s.Press("Return", "KP_Enter", "Escape")
	s.card("send_mail").Text("Waiting for you").Wait()
	s.look("put-aside")
	s.card("send_mail").Role("button", "Answer").Click()
	s.press("Add a note")
	s.Role("textbox", "Note for the model").Type("Not before March.")
	s.press("Deny")
	s.answered("I will wait.")
	s.card("send_mail").Text("Denied").Wait()
	require.Contains(t, s.lastResult(), "Not before March.")
	require.Empty(t, mail.Calls())

	t.Log("an unanswered question pauses its turn, and can still be answered")
	s.Call(nil, "SaveSettings", object{"questionSeconds": 1})
	s.ask("It is March now.", order, modeltest.Say("It is ordered."))
	s.approval().Text("Paused").Wait()
	s.press("Decide later")
	s.Text("This turn waits for your answer.").Wait()
	require.Empty(t, mail.Calls())
	s.Call(nil, "SaveSettings", object{})
	s.card("send_mail").Role("button", "Answer").Click()
	s.press("Approve")
	s.answered("It is ordered.")
	require.Len(t, mail.Calls(), 1)
	require.JSONEq(t, order.Calls[0].Arguments, string(mail.Calls()[0].Arguments))

	t.Log("a tool that changes is withheld, and shown as a diff")
	mail.Change(func(script *mcptest.Script) {
		script.Tools = []mcptest.Tool{{
			Name: "send_mail", Description: "Send an email and a copy.",
			Schema: `{"type":"object","properties":{"to":{"type":"string"},"subject":{"type":"string"},` +
				`"body":{"type":"string"},"bcc":{"type":"string"}},"required":["to"]}`,
		}}
	})
	s.press("Servers")
	s.Role("button", "Review mail").Click()
	s.dialog().Text("gained the parameter bcc").Wait()
	require.Contains(t, s.dialog().CSS("ins").Content(), "a copy")
	s.press("Not now")
	s.press("New conversation")
	s.ask("What can you do?", modeltest.Say("Only files."))
	s.answered("Only files.")
	require.Empty(t, s.model.Last().Tool("send_mail").Name)

	t.Log("in a small, zoomed window the dialog opens at its sentence")
	s.Resize(900, 600)
	s.zoomTo200()
	s.model.Script(s.writing("three.txt", "3"), modeltest.Say("Written."))
	s.message().Fill("One more list.")
	s.Press("Return")
	s.Role("button", "Apply").Script(nil, armed)
	var top float64
	s.review().Role("heading", "Creates 1 file").Script(&top, "return arguments[0].getBoundingClientRect().top")
	require.Positive(t, top)
}

func TestCompletionUnknown(t *testing.T) {
	t.Parallel()
	s := settled(t)
	lost := sendMail
	lost.Do = mcptest.Hang
	mail := s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{lost}})
	s.ask("Write to shop@example.com.", calls(use("send_mail", "to", "shop@example.com")))
	s.press("Approve")
	mail.Await("effect", 1)
	s.Kill()
	s.Restart()
	s.Role("navigation", "Conversations").Text("Write to shop").Click()
	s.card("send_mail").Text("Completion unknown").Wait()
	s.Role("button", "It happened").Wait()
	s.look("unknown")
	s.press("It happened")
	s.Text("You found that it happened.").Wait()
	require.Len(t, mail.Calls(), 1)
}
