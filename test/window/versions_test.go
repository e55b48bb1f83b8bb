package window

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestNoAnswerIsLost(t *testing.T) {
	t.Parallel()
	s := settled(t)
	refusal := modeltest.Step{Status: http.StatusUnauthorized, Body: `{"error":"bad key"}`}
	s.Drop(s.path("notes.txt"))
	s.Role("button", "Remove notes.txt").Wait()
	s.ask("Which colour?", calls(use("read_file", "path", s.path("colours.txt"))), modeltest.Say("Sage green."))
	s.answered("Sage green.")

	t.Log("a failed call says why, once")
	s.card("read_file").Role("button", "").Click()
	s.card("read_file").Text("Arguments").Wait()
	require.Equal(t, 1, strings.Count(s.card("read_file").Content(), "does not exist"))
	require.NotContains(t, s.card("read_file").Content(), "List its folder")

	t.Log("the answer stays if the model fails, and can be gone back to if it does not")
	s.model.Script(refusal, modeltest.Say("Ochre."))
	s.press("Regenerate")
	s.Text("The earlier answer is still here").Wait()
	s.answered("Sage green.")
	s.look("restored")
	s.press("Try again")
	s.answered("Ochre.")
	s.Text("Version 2 of 2").Wait()
	s.press("Previous version")
	s.answered("Sage green.")
	s.look("versions")

	t.Log("an edit can drop an attachment, and outlives a failure")
	s.press("Edit message")
	s.Role("textbox", "Edited message").Fill("Which finish?")
	s.look("editing-attachments")
	s.press("Remove notes.txt")
	s.model.Script(refusal, modeltest.Step{Text: "Like this:\n```\nmatt", End: modeltest.Hang})
	s.press("Resend")
	s.Text("Version 1 of 3").Wait()
	s.press("Try again")
	s.log().Text("matt").Wait()
	require.Equal(t, []string{"Which finish?"}, s.model.Last().Texts("user"))

	t.Log("a kill keeps what had streamed, and it goes on as one answer")
	s.WaitFor(`return go.desktop.Bridge.Call("", "SearchConversations", ["matt", 0]).then(reply => reply.result?.length === 1)`)
	s.Kill()
	s.Restart()
	s.Role("button", "Which colour?").Click() // Its name may end in "Paused" by now, and its menu's name holds it too.
	s.model.Script(modeltest.Say(" emulsion\n```\nA `List<String>` of one."))
	s.press("Continue")
	s.answered("of one.")
	require.Equal(t, 1, s.Role("article", "Answer").Count())
	require.Equal(t, "matt emulsion", strings.TrimSpace(s.log().CSS(".code code").Content()))

	t.Log("an export has the format that was chosen, whatever its name")
	formats := map[string]string{"JSON": `"kind": "assistant"`, "Markdown": "```\nmatt emulsion\n```\nA `List<String>` of one.\n"}
	for format, want := range formats {
		path := filepath.Join(s.Home, "as-"+format)
		s.choose("Options for Which colour?", "Export as "+format)
		s.Pick("Save as", path)
		s.Text("Saved as-" + format).Wait()
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(text), want)
	}
}

func TestSearchShowsMoreOnDemand(t *testing.T) {
	t.Parallel()
	s := settled(t)
	for i := range 22 {
		var conversation struct{ ID string }
		s.model.Script(modeltest.Say("Primer first, and then more primer."))
		s.Call(&conversation, "NewConversation")
		s.Call(nil, "Send", conversation.ID, object{"text": fmt.Sprintf("Wall %02d needs primer", i)})
	}
	s.Role("button", "Wall 00").Wait()
	s.Resize(900, 600)
	s.WaitFor(`return innerWidth === 900 && document.querySelector("nav[aria-label=Conversations]").offsetHeight > innerHeight / 2`)

	results := s.Role("navigation", "Search results")
	s.Role("searchbox", "Search conversations").Fill("prim wall")
	results.Role("button", "Wall 21").Wait()
	require.Zero(t, results.Role("button", "Wall 00").Count())
	s.look("search-results")
	s.press("Show more")
	results.Role("button", "Wall 00").Click()
	s.log().Text("Wall 00 needs primer").Wait()
}
