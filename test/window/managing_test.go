package window

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/mcptest"
	"assent/test/testenv"
)

// browser puts a stand-in for the system's browser on the PATH of the next start. The function
// that it returns waits for a page to be opened, and agrees to what that asks.
func (w *Window) browser() (agree func()) {
	opened := filepath.Join(w.dir, "opened")
	program := w.homeFile("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" >"+opened+".part && mv "+opened+".part "+opened+"\n")
	require.NoError(w.t, os.Chmod(program, 0o700))
	w.Env = append(w.Env, "PATH="+filepath.Dir(program)+":"+testenv.Path())
	return func() {
		w.t.Helper()
		var page []byte
		w.Until("the browser to open", func() (err error) {
			page, err = os.ReadFile(opened)
			return err
		})
		require.NoError(w.t, mcptest.Browse(string(page)))
	}
}

func TestManagingServers(t *testing.T) {
	s := settled(t)
	agree := s.browser()
	s.Restart()

	t.Log("a remote server is signed in to in the middle of its review")
	mail := mcptest.New(t, postOffice())
	auth := mail.Protect()
	s.Call(nil, "AddServer", "mail", mail.HTTP())
	for _, button := range []string{"Servers", "Review mail", "Connect and see its tools", "Sign in"} {
		s.press(button)
	}
	agree()
	s.press("get_time")
	s.Role("combobox", "What it does").Choose("Reads something private")
	s.press("Accept")
	signIns, _ := auth.Counts()
	require.Equal(t, 1, signIns)
	s.press("mail")
	s.Role("searchbox", "Search tools").Fill("current time")
	s.Role("button", "send_mail").WaitGone()
	s.Role("list", "Tools").Text("Reads private data").Wait()

	t.Log("its page says whether the user is signed in")
	s.Text("· Signed in").Wait()
	s.choose("More actions", "Sign out")
	s.Text("· Not signed in").Wait()
	s.Text("Needs sign-in").Wait()
	s.look("server-signed-out")
	s.choose("More actions", "Edit…")
	s.dialog().Text("Connection and sign-in").Click()
	s.Role("combobox", "Sign in").Choose("With client credentials")
	s.Role("textbox", "Private key").Wait()
	s.look("server-sign-in-settings")
	s.press("Cancel")

	t.Log("it is switched off, and removed")
	s.Role("switch", "Use mail").Click()
	s.Text("Switch this server on").Wait()
	s.choose("More actions", "Remove…")
	s.press("Remove")
	s.Text("Connect your other tools").Wait()

	t.Log("a confined server that lacks a folder is given it, beside its log")
	local := mcptest.New(t, postOffice())
	program, command := filepath.Join(s.Home, "server", "program"), local.Command()
	// A script hides the folder's name from review, which would offer it at once.
	script := s.homeFile("server/start.sh", "cd "+local.Dir+" && exec "+program+" "+strings.Join(command[1:], " ")+"\n")
	require.NoError(t, exec.Command("cp", command[0], program).Run())
	s.Call(nil, "AddServer", "local", store.Entry{Command: "sh", Args: []string{script}})
	for _, button := range []string{"Review local", "Start and see its tools", "Allow a folder…"} {
		s.press(button)
	}
	s.PickFolder(local.Dir)
	s.Text("It can read and change " + local.Dir).Wait()
	require.Zero(t, local.Starts(), "it started before the user had agreed")
	s.press("Start and see its tools")
	s.press("Accept")
	s.Text("Ready").Nth(1).Wait()

	t.Log("taking it out of the sandbox shows on its badge, and in History")
	s.press("local")
	s.Role("tab", "Details").Click()
	s.press("Change what it can reach")
	s.Role("switch", "Sandbox").Click()
	s.Text("It runs unconfined").Wait()
	s.press("Start and see its tools")
	s.press("Accept")
	s.Text("Unconfined").Wait()
	s.press("History")
	s.Role("searchbox", "Search history").Fill("unconfined")
	s.Text("You set what local can reach").Wait()
	export := filepath.Join(s.Home, "found.csv")
	s.choose("Export", "Matching records as CSV…")
	s.Pick("Save as", export)
	s.Text("Saved found.csv").Wait()
	saved, err := os.ReadFile(export)
	require.NoError(t, err)
	require.Contains(t, string(saved), "since it runs unconfined")
	require.NotContains(t, string(saved), "You removed the server")
}

func TestSettingsAreKept(t *testing.T) {
	s := settled(t)
	s.press("Settings")
	s.Role("combobox", "Time to answer").Choose("1 minute")
	s.Role("combobox", "Theme").Choose("Dark")
	s.Role("combobox", "Keep the content of History").Choose("7 days")
	s.press("Cancel")
	s.Role("textbox", "Workspace instructions").Fill("Answer in Welsh.")
	s.Press("ctrl+2")
	s.Text("Saved the instructions").Wait()
	s.Restart()
	var overview struct{ Settings, Workspace object }
	s.Call(&overview, "Overview")
	require.Subset(t, overview.Settings, object{"theme": "dark", "questionSeconds": 60.0})
	require.NotContains(t, overview.Settings, "retentionDays")
	require.Equal(t, "Answer in Welsh.", overview.Workspace["instructions"])
}
