package window

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMainJob(t *testing.T) {
	t.Parallel()
	const (
		key     = "a-dummy-key"
		request = "What files are in my workspace? Summarise them into SUMMARY.md."
		summary = "# Kitchen\n\n- notes.txt: repaint in March\n- budget.csv: 138 in all\n"
	)
	s := firstRun(t, modeltest.Options{Key: key})

	t.Log("first run: a folder and a model")
	s.Role("heading", "Pick a folder").Wait()
	s.look("welcome-folder")
	s.press("Choose a folder")
	s.PickFolder(s.folder)
	s.Role("textbox", "Address").Fill(s.model.URL)
	s.CSS("[type=password]").Fill(key)
	s.press("List models")
	s.Role("combobox", "Model").Choose(modeltest.ID)
	s.model.Script(modeltest.Say("OK"))
	s.press("Test connection")
	s.Text("The connection works.").Wait()
	s.look("welcome-model")
	s.press("Save model")
	s.Role("button", request).Wait()
	s.look("opening")

	t.Log("the reads run, and the write waits for its review")
	s.model.Script(
		calls(use("list_folder", "path", s.folder)),
		calls(use("read_file", "path", s.path("notes.txt")), use("read_file", "path", s.path("budget.csv"))),
		calls(use("write_file", "path", s.path("SUMMARY.md"), "content", summary)),
		modeltest.Say("I summarised both files."),
	)
	s.press(request)
	s.Press("Return")
	s.review().Role("heading", "Creates 1 file.").Wait()
	s.preview().Text("138 in all").Wait()
	s.review().Text("You can undo this.").Wait()
	s.look("review-write")
	require.Contains(t, string(s.model.Last().Body), "brushes,18")
	require.NoFileExists(t, s.path("SUMMARY.md"))
	s.press("Apply")
	s.answered("I summarised both files.")
	require.Equal(t, summary, s.read("SUMMARY.md"))
	s.look("chat")

	t.Log("the published filesystem server is pasted and reviewed")
	require.NoError(t, os.WriteFile(filepath.Join(s.Home, ".npmrc"), []byte("registry="+registry(t)), 0o600))
	s.press("Servers")
	s.press("Add a server")
	s.dialog().Role("textbox", "Command").Fill("npx -y " + testenv.Pinned(t, "@modelcontextprotocol/server-filesystem") + " " + s.folder)
	s.press("Continue")
	s.Role("textbox", "Name").Fill("files")
	s.press("Add and review")
	s.dialog().Text("It can read and change " + s.folder).Wait()
	s.press("Start and see its tools")
	s.dialog().Text("write_file").Wait()
	s.press("Accept")
	s.dialog().WaitGone()

	t.Log("the same job through it, which overwrites the summary")
	s.press("New conversation")
	s.ask("Summarise them again, more briefly.",
		calls(use("files__list_directory", "path", s.folder), use("files__read_text_file", "path", s.path("budget.csv"))),
		calls(use("files__read_text_file", "path", s.path("notes.txt"))),
		calls(use("files__write_file", "path", s.path("SUMMARY.md"), "content", "Paint.\n")),
		modeltest.Say("It is one word now."),
	)
	s.approval().Role("checkbox", "Allow reading under Kitchen, in this conversation").Click()
	s.press("Approve")
	s.approval().Role("heading", "write_file from files").Wait()
	s.look("approval-server")
	require.Contains(t, s.lastResult(), "Repaint the kitchen")
	require.Equal(t, summary, s.read("SUMMARY.md"))
	s.press("Approve")
	s.answered("It is one word now.")
	require.Equal(t, "Paint.\n", s.read("SUMMARY.md"))

	t.Log("Undo brings back what the server overwrote")
	s.card("write_file").Role("button", "Undo").Click()
	s.dialog().Text("- budget.csv: 138 in all").Wait()
	s.look("undo")
	s.press("Undo changes")
	s.Role("button", "Take this undo back").Wait()
	require.Equal(t, summary, s.read("SUMMARY.md"))
	s.press("Done")
	s.card("write_file").Text("Undone").Wait()
	s.look("undone")

	t.Log("after a restart, the conversation and History hold all of it")
	s.Restart()
	s.Role("navigation", "Conversations").Text("What files are in my workspace?").Click()
	s.answered("I summarised both files.")
	s.card("apply_changes").Text("Done").Wait()
	s.press("History")
	for text, times := range map[string]int{
		"folders · list_folder": 1, "folders · read_file": 2, "folders · write_file": 1, "folders · apply_changes · You approved": 1,
		"files · list_directory": 1, "files · write_file · You approved": 1,
		"files · read_text_file · You approved": 1, "files · read_text_file · Your rule": 1,
	} {
		s.Text(text).Wait()
		require.Equal(t, times, s.Text(text).Count(), text)
	}
}
