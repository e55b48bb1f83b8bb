package window

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

// These tests are of how the window fits into the desktop around it.

func TestZoomIsKept(t *testing.T) {
	w := Open(t, Options{})
	w.Resize(900, 600)
	w.Press("ctrl+minus")
	w.WaitFor("return innerWidth === 1000")
	w.Press("ctrl+plus", "ctrl+KP_Add", "ctrl+equal")
	w.WaitFor("return innerWidth === 720")
	w.Restart()
	w.WaitFor("return innerWidth === 720")
}

func TestFollowsTheColourScheme(t *testing.T) {
	w := prepare(t, Options{Env: []string{"GSETTINGS_BACKEND=keyfile"}})
	prefer := func(scheme string) {
		out, err := w.x("gsettings", "set", "org.gnome.desktop.interface", "color-scheme", scheme)
		require.NoError(t, err, out)
	}
	const dark, light = "rgb(28, 28, 31)", "rgb(253, 253, 252)"
	const shows = "return getComputedStyle(document.body).backgroundColor === arguments[0]"
	prefer("prefer-dark")
	w.start()
	w.WaitFor(shows, dark)
	prefer("default")
	w.WaitFor(shows, light)

	t.Log("the setting wins, and reaches the native parts, which the media query reports")
	w.Call(nil, "SaveSettings", object{"theme": "dark"})
	w.WaitFor(`return matchMedia("(prefers-color-scheme: dark)").matches`)
	w.Call(nil, "SaveSettings", object{})
	w.WaitFor(shows, light)
}

// notifications stands in for the desktop's service, and passes on each title with its body.
type notifications chan string

func (n notifications) Notify(
	_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32,
) (uint32, *dbus.Error) {
	n <- title + ". " + body
	return 1, nil
}

// startBus starts a session bus that has no service but notifications, for the program's next start.
func (w *Window) startBus() notifications {
	config := filepath.Join(w.dir, "bus.conf")
	require.NoError(w.t, os.WriteFile(config, []byte(`<busconfig><listen>unix:dir=`+w.dir+`</listen>
		<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	daemon := w.command("dbus-daemon", "--nofork", "--print-address", "--config-file", config)
	daemon.Stdout = nil
	out, err := daemon.StdoutPipe()
	require.NoError(w.t, err)
	w.spawn(daemon)
	address, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(w.t, err)
	address = strings.TrimSpace(address)
	w.Env = append(w.Env, "DBUS_SESSION_BUS_ADDRESS="+address)

	bus, err := dbus.Connect(address)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = bus.Close() })
	const name = "org.freedesktop.Notifications"
	shown := make(notifications, 10)
	require.NoError(w.t, bus.Export(shown, "/org/freedesktop/Notifications", name))
	_, err = bus.RequestName(name, 0)
	require.NoError(w.t, err)
	return shown
}

func TestNotifiesOnlyInTheBackground(t *testing.T) {
	s := settled(t)
	shown := s.startBus()
	s.Restart()
	write := calls(use("write_file", "path", s.path("private.md"), "content", ""))
	s.ask("Write it", write, modeltest.Say("As you wish."))
	s.discard()
	s.answered("As you wish.")
	require.Empty(t, shown)

	left := make(chan struct{})
	s.ask("Again", modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		<-left
		return write
	}}, modeltest.Say("Again."))
	s.spawn(s.command("display", "-title", "Another", "xc:white"))
	s.focus("Another")
	s.WaitFor("return !document.hasFocus()")
	close(left)
	s.Until("a notification", func() error { return expect(len(shown) > 0) })
	text := <-shown
	require.Contains(t, text, "Assent needs your answer")
	require.NotContains(t, text, "private")

	t.Log("so does a question from another process")
	s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{sendMail}})
	s.commandLine().Start("call", "mail", "send_mail", `{"to":"ada@example.com"}`)
	s.Until("a second notification", func() error { return expect(len(shown) > 0) })
	require.Contains(t, <-shown, "waiting in the Inbox")
}
