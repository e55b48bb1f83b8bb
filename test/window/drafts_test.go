package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

// stored waits until what a method of the service returns holds a text.
func (s *scene) stored(method, text string) {
	s.t.Helper()
	s.WaitFor(`return go.desktop.Bridge.Call("", arguments[0], []).then(reply => JSON.stringify(reply).includes(arguments[1]))`, method, text)
}

func TestADraftKeepsItsWorkspaceAndItsChoices(t *testing.T) {
	t.Parallel()
	s := settled(t)
	local := modeltest.Start(t, modeltest.Say("Kept here."))
	second := local.Model()
	second.Name = "local"
	s.Call(nil, "AddModel", second)
	s.Call(nil, "AddWorkspace", "Work")
	s.choose("Model: mock", "local")
	s.press("Tools")
	s.Role("switch", "folders").Click()
	s.press("Close")
	s.message().Fill("Something private")
	s.Drop(s.path("notes.txt"))
	s.Role("button", "Remove notes.txt").Wait()

	t.Log("another workspace has an empty box, and the draft waits in its own")
	s.choose("Workspace: Default", "Work")
	s.Role("button", "Workspace: Work").Wait()
	require.Empty(t, s.message().Content())
	require.Zero(t, s.Role("list", "Attachments").Count())
	s.choose("Workspace: Work", "Default")
	s.Role("button", "Remove notes.txt").Wait()
	s.press("Workspace: Default")
	require.NotContains(t, s.Role("menu", "").Content(), "Remove")
	s.stored("Draft", "Something private")

	t.Log("after a restart it still goes to the chosen model, with no tools, and only once")
	s.Restart()
	s.Role("button", "Some tools off").Wait()
	s.doubleClick(s.Role("button", "Send"))
	s.answered("Kept here.")
	require.Empty(t, s.model.Requests())
	require.Empty(t, local.Last().Tool("read_file").Name)
	require.Zero(t, s.Text("Stopped.").Count())

	t.Log("when its model is removed, the conversation says which it will use")
	s.Call(nil, "RemoveModel", "local")
	s.Text("This conversation will go on with mock.").Wait()
	s.ask("And now?", modeltest.Say("Now me."))
	s.answered("Now me.")
	s.press("New conversation")
	s.Role("heading", "What shall we do?").Wait()
	require.Empty(t, s.message().Content())

	t.Log("instructions are saved as they are typed")
	s.press("Settings")
	s.Role("textbox", "Workspace instructions").Type("Be brief.")
	s.stored("Overview", "Be brief.")

	t.Log("and at once when the key of the Quit shortcut goes down, without waiting for a pause")
	s.Script(nil, `window.setTimeout = () => 0`)
	s.Role("textbox", "Workspace instructions").Type(" Be kind.")
	s.Press("ctrl")
	s.stored("Overview", "Be kind.")
}
