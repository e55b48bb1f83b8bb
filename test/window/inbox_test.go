package window

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// commandLine shares the window's profile.
func (s *scene) commandLine() *clitest.Profile {
	return &clitest.Profile{T: s.t, Data: s.Profile, Home: s.Home, Root: s.folder, Model: s.model}
}

func (s *scene) inbox() Element { return s.Role("navigation", "Screens").Role("button", "Inbox") }

func (s *scene) waiting(questions int) {
	s.t.Helper()
	s.Role("navigation", "Screens").Role("button", fmt.Sprint("Inbox ", questions)).Wait()
}

func TestAPausedQuestionIsAnsweredAfterARestart(t *testing.T) {
	t.Parallel()
	s := settled(t)
	mail := s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{sendMail}})
	s.inbox().Click()
	s.Role("heading", "Nothing waits for you").Wait()
	s.look("inbox-empty")
	s.press("Start a conversation")
	order := calls(use("send_mail", "to", "shop@example.com", "body", "Two tins of white, please."))
	s.ask("Order paint from shop@example.com.", order)
	s.approval().Text("Pauses in").Wait()
	s.Restart()

	t.Log("it waits in the Inbox and in its conversation, and opens no dialog")
	s.waiting(1)
	s.Role("navigation", "Conversations").Role("img", "Waiting for you").Wait()
	s.Role("navigation", "Conversations").Text("Order paint").Click()
	s.card("send_mail").Text("Waiting for you").Wait()
	s.Text("This turn waits for your answer.").Wait()
	require.Zero(t, s.dialog().Count())
	s.look("paused")

	t.Log("the answer runs the call once, and the turn goes on in sight")
	release := make(chan modeltest.Step)
	defer close(release)
	s.model.Script(modeltest.Step{Func: func(modeltest.Request) modeltest.Step { return <-release }})
	s.press("Open the question")
	s.approval().Text("Paused").Wait()
	s.press("Approve")
	s.card("send_mail").Text("Done").Wait()
	s.Role("button", "Stop").Wait()
	release <- modeltest.Say("It is ordered.")
	s.answered("It is ordered.")
	s.look("resumed")
	require.Len(t, mail.Calls(), 1)
	require.JSONEq(t, order.Calls[0].Arguments, string(mail.Calls()[0].Arguments))
	s.Role("button", "Inbox 1").WaitGone()

	t.Log("History has the call, and the asking only for those who look for it")
	s.press("History")
	s.Text("You approved it.").Wait()
	require.Zero(t, s.Text("You were asked").Count())
	s.Role("combobox", "Kind").Choose("Questions")
	s.Text("You were asked").Wait()
}

func TestQuestionsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := settled(t)
	mail := s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{sendMail}})
	cli := s.commandLine()
	asker := cli.Start("call", "mail", "send_mail", `{"to":"ada@example.com"}`)
	s.waiting(1)
	s.model.Script(calls(use("send_mail", "to", "bo@example.com")))
	cli.Start("run", "--unattended", "Greet Bo").End("waiting", 1)
	s.waiting(2)
	require.Zero(t, s.dialog().Count())

	t.Log("they show in any workspace, and the command that waits gets its answer")
	s.Call(nil, "AddWorkspace", "Work")
	s.choose("Workspace: Default", "Work")
	s.Role("button", "Workspace: Work").Wait()
	s.inbox().Click()
	s.Role("region", "Run by hand").Text("Waiting on the command line").Wait()
	s.Role("region", "Greet Bo").Text("Paused").Wait()
	s.look("inbox")
	s.Role("button", "ada@example.com").Click()
	s.press("Approve")
	require.Equal(t, "succeeded", asker.Await("call").Status)
	require.Len(t, mail.Calls(), 1)

	t.Log("a paused one is judged anew when it is opened")
	s.press("Open the conversation")
	s.Role("button", "Workspace: Default").Wait()
	cli.Run("rules", "add", "block", "sending", "bo@example.com")
	s.press("Open the question")
	s.Text("That question was withdrawn.").Wait()
	s.Role("button", "Inbox 1").WaitGone()
	require.Zero(t, s.dialog().Count())
	require.Len(t, mail.Calls(), 1)
}

func TestTheCallsOfAStepAreOneList(t *testing.T) {
	t.Parallel()
	s := settled(t)
	office := s.serve("office", mcptest.Script{Tools: []mcptest.Tool{sendMail, {
		Name: "append_rows", Description: "Append rows to a sheet.",
		Schema: `{"type":"object","properties":{"sheet":{"type":"string"},"rows":{"type":"array","items":{"type":"object"}}}}`,
	}}})
	rows := modeltest.Call{Name: "append_rows", Arguments: `{"sheet":"March","rows":[` +
		strings.Repeat(`{"item":"paint","cost":120,"shop":"Hill & Sons"},`, 11) + `{"item":"brushes","cost":18,"shop":"Market"}]}`}
	s.ask("Book it, and tell ada@example.com.",
		calls(use("send_mail", "to", "ada@example.com", "body", "It is booked."),
			rows, use("send_mail", "to", "eve@example.net", "body", "Hello")),
		modeltest.Say("Two of three."))

	t.Log("what cannot be undone starts with no tick, and the button stays where it is")
	const place = "return JSON.stringify(arguments[0].getBoundingClientRect())"
	var before, after string
	s.Role("button", "Deny all 3").Script(&before, place)
	s.approval().Role("alert", "").Text("eve@example.net").Wait()
	s.Role("checkbox", "ada@example.com").Click()
	s.Role("checkbox", "append_rows").Click()
	s.look("list")
	s.Role("list", "Calls").Role("button", "append_rows").Click()
	s.approval().Role("table", "").Role("cell", "brushes").Wait()
	s.look("list-table")
	s.Role("button", "Approve 2, deny 1").Script(&after, place)
	require.Equal(t, before, after)
	s.press("Approve 2, deny 1")
	s.answered("Two of three.")
	require.Len(t, office.Calls(), 2)
	require.Contains(t, string(office.Calls()[0].Arguments), "ada@example.com")

	t.Log("150 calls take three clicks")
	var many []modeltest.Call
	for i := range 150 {
		many = append(many, use("append_rows", "sheet", fmt.Sprint("Week ", i)))
	}
	s.ask("Every week.", calls(many...), modeltest.Say("All but one."))
	s.Role("heading", "150 calls").Wait()
	s.CSS("[aria-label='All calls']").Click()
	s.CSS("[aria-label=Calls] input").Nth(-1).Click()
	s.look("list-long")
	s.dialog().CSS("footer").Role("button", "Approve 149, deny 1").Click()
	s.answered("All but one.")
	require.Len(t, office.Calls(), 2+149)
	require.NotContains(t, string(office.Calls()[2+148].Arguments), "Week 149")
}

func TestAFileInAResultCanBeSaved(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.serve("shop",
		mcptest.Script{Tools: []mcptest.Tool{{Name: "get_plan", Description: "Get the plan.", Do: mcptest.Fixed, JSON: `{"content":[
		{"type":"resource","resource":{"uri":"shop://plans/kitchen.dwg","mimeType":"application/octet-stream","blob":"AAECAw=="}}]}`}}})
	s.ask("Fetch the plan.", calls(use("get_plan")), modeltest.Say("I cannot read it."))
	s.answered("I cannot read it.")
	s.card("get_plan").Text("could not be given a file").Wait()
	s.card("get_plan").Role("button", "").Click()
	s.press("Save kitchen.dwg")
	s.Pick("Save as", s.path("plan.dwg"))
	s.Text("Saved plan.dwg").Wait()
	s.look("saved")
	saved, err := os.ReadFile(s.path("plan.dwg"))
	require.NoError(t, err)
	require.Equal(t, []byte{0, 1, 2, 3}, saved)
}
