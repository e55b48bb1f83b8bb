package window

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestConversing(t *testing.T) {
	t.Parallel()
	s := settled(t)

	t.Log("an answer has its reasoning folded, a table, code, a citation and its cost")
	s.ask("What will it cost?",
		modeltest.Step{Reasoning: "The budget will say.", Calls: []modeltest.Call{use("read_file", "path", s.path("budget.csv"))}},
		citing("It comes to **138** [1](call:CALL).\n\n| Item | Cost |\n|---|--:|\n|"+
			" Paint | 120 |\n| Brushes | 18 |\n\n```python\nprint(sum([120, 18]))  # total\n```"))
	s.answered("138")
	s.Role("cell", "Brushes").Wait()
	s.log().Text("on tool definitions").Wait()
	require.Zero(t, s.Text("The budget will say.").Count())
	s.press("Reasoning")
	s.Text("The budget will say.").Wait()
	s.look("answer")
	s.Role("link", "1").Click()
	s.Role("dialog", "Source").Text("brushes,18").Wait()
	s.press("Close")
	s.press("Copy code")
	s.Until("the code on the clipboard", func() error {
		copied, _ := s.x("xclip", "-out", "-selection", "clipboard")
		return expect(copied == "print(sum([120, 18]))  # total")
	})

	t.Log("a rate limit is waited out in sight, and Stop keeps what had come")
	s.ask("Tell me more.", modeltest.Step{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "30"}})
	s.log().Role("status", "").Text("again").Wait()
	s.look("retry")
	s.press("Stop")
	s.model.Script(modeltest.Step{Text: "First, sand the walls", End: modeltest.Hang})
	s.press("Continue")
	s.Text("First, sand the walls").Wait()
	s.press("Stop")
	s.answered("Stopped.")
	s.Text("First, sand the walls").Wait()
	s.look("stopped")

	t.Log("editing a message replaces all that followed")
	s.press("Edit message")
	s.Role("textbox", "Edited message").Fill("Which primer?")
	s.look("editing")
	s.model.Script(modeltest.Say("Shellac."), modeltest.Say("An alkyd primer."))
	s.press("Resend")
	s.answered("Shellac.")
	require.Zero(t, s.Text("First, sand the walls").Count())
	require.Equal(t, []string{"What will it cost?", "Which primer?"}, s.model.Last().Texts("user"))
	s.press("Regenerate")
	s.answered("An alkyd primer.")
	require.Zero(t, s.Text("Shellac.").Count())

	t.Log("a search finds a message in another conversation")
	s.Press("ctrl+n")
	s.Role("heading", "What shall we do?").Wait()
	s.Role("searchbox", "Search conversations").Type("alkyd")
	s.Role("navigation", "Search results").Text("alkyd").Click()
	s.log().Text("An alkyd primer.").Wait()
	s.look("search")
	s.Role("searchbox", "Search conversations").Fill("")

	t.Log("it is renamed and exported")
	s.choose("Options for What will it cost?", "Rename")
	s.dialog().Role("textbox", "").Fill("Costs")
	s.press("Rename")
	s.choose("Options for Costs", "Export as Markdown")
	exported := filepath.Join(s.Home, "costs.md")
	s.Pick("Save as", exported)
	s.Text("Saved costs.md").Wait()
	text, err := os.ReadFile(exported)
	require.NoError(t, err)
	require.Contains(t, string(text), "An alkyd primer.")

	t.Log("drafts survive a restart")
	s.message().Type("And the ceiling")
	s.press("New conversation")
	s.message().Type("Something new")
	s.stored("Draft", "Something new")
	s.Restart()
	require.Equal(t, "Something new", s.message().Content())
	s.press("Costs")
	s.answered("An alkyd primer.")
	require.Equal(t, "And the ceiling", s.message().Content())

	t.Log("another workspace has none of it, and a deleted conversation is not found")
	s.choose("Workspace:", "New workspace")
	s.dialog().Role("textbox", "").Fill("Garden")
	s.press("Create")
	s.Role("button", "Workspace: Garden").Wait()
	s.Text("Your conversations will be listed here.").Wait()
	s.choose("Workspace:", "Remove this workspace")
	s.press("Remove")
	s.choose("Options for Costs", "Delete")
	s.press("Delete")
	s.dialog().WaitGone()
	s.Role("searchbox", "Search conversations").Type("alkyd")
	s.Text("No conversation has those words.").Wait()
}

func TestSeveralConversations(t *testing.T) {
	t.Parallel()
	s := settled(t)
	release := make(chan modeltest.Step)
	defer close(release)
	held := modeltest.Step{Func: func(modeltest.Request) modeltest.Step { return <-release }}

	t.Log("a dialog says which conversation asks")
	s.ask("Make a list.", held)
	s.Until("the first request", func() error { return expect(len(s.model.Requests()) == 1) })
	s.press("New conversation")
	s.ask("Tell a long story.", modeltest.Say(strings.Repeat("Once more.\n\n", 80)+"The end."))
	s.answered("The end.")
	s.model.Script(modeltest.Say("Listed."))
	release <- calls(use("write_file", "path", s.path("list.txt"), "content", "Tape\n"))
	s.review().Text("Make a list.").Wait()
	s.press("Apply")
	s.Until("the last request", func() error { return expect(len(s.model.Requests()) == 3) })

	t.Log("an answer does not take the scroll position")
	s.ask("Go on.", held)
	s.log().Text("Working").Wait()
	s.log().Script(nil, "arguments[0].scrollTop = 100")
	s.Role("button", "Latest").Wait()
	release <- modeltest.Say(strings.Repeat("Twice more.\n\n", 40) + "The very end.")
	s.answered("The very end.")
	var top int
	s.log().Script(&top, "return arguments[0].scrollTop")
	require.Equal(t, 100, top)
	s.press("Make a list.")
	s.answered("Listed.")

	t.Log("deleting a conversation that is at work stops it")
	s.ask("Another.", calls(use("write_file", "path", s.path("another.txt"), "content", "Tape\n")), modeltest.Say("Here."))
	s.press("Decide later")
	s.choose("Options for Make a list.", "Delete")
	s.press("Delete")
	s.Role("heading", "What shall we do?").Wait()
	s.Role("button", "Inbox 1").WaitGone()
	require.NoFileExists(t, s.path("another.txt"))
}

func TestLongConversation(t *testing.T) {
	t.Parallel()
	s := firstRun(t, modeltest.Options{})
	small := s.model.Model()
	small.Context = 8000
	s.Call(nil, "AddModel", small)
	s.ask("Start with the pantry.", modeltest.Say("Started."))
	s.answered("Started.")

	t.Log("the command line goes on with it, and the window catches up")
	var reply modeltest.Step
	reply.Func = func(r modeltest.Request) modeltest.Step {
		s.model.Script(reply)
		if strings.HasPrefix(r.System, "You summarise") {
			return modeltest.Say("So far: **many walls**.")
		}
		return modeltest.Say(strings.Repeat("Another coat. ", 40))
	}
	s.model.Script(reply)
	var conversations []struct{ ID string }
	s.Call(&conversations, "Conversations")
	for range 55 {
		s.Call(nil, "Send", conversations[0].ID, object{"text": "The next wall."})
	}
	out, err := s.x(testenv.Assent(t), "run", "--continue", "And from the terminal.")
	require.NoError(t, err, out)
	s.Script(nil, `dispatchEvent(new Event("focus"))`)
	s.log().Text("And from the terminal.").Wait()

	t.Log("the summary is in sight, and the originals stay")
	s.log().Text("Earlier messages were summarised").Nth(-1).Click()
	s.log().Text("many walls").Wait()
	require.NotContains(t, string(s.model.Last().Body), "pantry")
	require.Zero(t, s.log().Text("Started.").Count())
	s.log().Text("Show earlier messages").Click()
	s.log().Text("Started.").Wait()
}
