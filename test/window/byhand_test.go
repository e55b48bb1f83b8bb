package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestWithoutAWorkingModel(t *testing.T) {
	t.Parallel()
	const key = "a-dummy-key"
	s := firstRun(t, modeltest.Options{Key: key})
	s.Role("heading", "Pick a folder").Wait()
	s.Drop(s.folder)
	s.Role("heading", "Choose a model").Wait()
	s.press("Skip for now")
	s.Role("heading", "No model yet").Wait()
	s.look("no-model")

	t.Log("a tool runs from a form, through the same gate")
	s.press("Run a tool by hand")
	s.Role("button", "write_file").Wait()
	s.look("tools")
	s.press("write_file")
	s.choose("Choose path", s.folder)
	s.Role("textbox", "path").Type("/list.txt")
	s.Role("textbox", "content").Fill("Tape\nRoller\n")
	s.press("Run")
	s.approval().Text("Run by hand").Wait()
	require.NoFileExists(t, s.path("list.txt"))
	s.press("Approve")
	s.card("write_file").Text("Done").Wait()
	require.Equal(t, "Tape\nRoller\n", s.read("list.txt"))
	s.look("tool-form")
	s.Role("textbox", "path").Fill(s.Home + "/outside.txt")
	s.press("Run")
	s.card("write_file").Text("Blocked").Wait()
	require.NoFileExists(t, s.Home+"/outside.txt")
	s.press("Close")

	t.Log("a wrong address and a wrong key say so, and the prompt is kept")
	const prompt = "How much paint do I need?"
	s.ask(prompt)
	closed := freeAddress(t)
	s.Role("textbox", "Address").Fill("http://" + closed + "/v1")
	s.Role("textbox", "Model").Fill(modeltest.ID)
	s.press("Save model")
	s.dialog().WaitGone()
	require.Equal(t, prompt, s.message().Content())
	s.press("Send")
	s.Role("alert", "").Text(closed).Wait()
	s.look("wrong-address")
	s.press("Model settings")
	s.Role("textbox", "Address").Fill(s.model.URL)
	s.CSS("[type=password]").Fill("a-wrong-key")
	s.press("Save model")
	s.press("Try again")
	s.Role("alert", "").Text("key").Wait()
	s.press("Model settings")
	s.CSS("[type=password]").Fill(key)
	s.press("Save model")
	s.model.Script(modeltest.Say("Two tins."))
	s.press("Try again")
	s.answered("Two tins.")
	require.Equal(t, []string{prompt}, s.model.Last().Texts("user"))
}
