package window

import (
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// These tests are of the native shell and of the harness, whatever the page shows.

func TestMain(m *testing.M) { testenv.Main(m) }

const callBridge = "return window.go.desktop.Bridge.Call('', arguments[0], arguments[1])"

func TestShell(t *testing.T) {
	w := Open(t, Options{})
	w.Script(nil, `window.events = []; window.runtime.EventsOn("assent", event => window.events.push(event))`)

	t.Log("the menu's shortcuts reach the page")
	w.Press("ctrl+4")
	w.WaitFor(`return events.some(e => e.type === "menu" && e.text === "history")`)

	t.Log("the native picker answers the page")
	folder := filepath.Join(w.Home, "My files")
	require.NoError(t, os.Mkdir(folder, 0o700))
	w.Script(nil, `window.go.desktop.Bridge.Call("", "PickFolder", []).then(reply => window.picked = reply.result)`)
	w.PickFolder(folder)
	w.WaitFor("return window.picked === arguments[0]", folder)

	t.Log("a second start leaves the first window alone")
	out, err := w.x(testenv.Desktop(t))
	require.NoError(t, err, out)
	require.False(t, w.app.ended())

	t.Log("a signal ends it while a picker is open, and the size is kept")
	w.Resize(1000, 640)
	w.Script(nil, `window.go.desktop.Bridge.Call("", "PickFolder", [])`)
	w.awaitNative("Choose a folder")
	w.Dark = true
	w.Restart()
	w.WaitFor(`return innerWidth === 1000 && matchMedia("(prefers-color-scheme: dark)").matches`)

	shot := filepath.Join(t.TempDir(), "window.png")
	w.Screenshot(shot)
	file, err := os.Open(shot)
	require.NoError(t, err)
	defer file.Close()
	size, err := png.DecodeConfig(file)
	require.NoError(t, err)
	require.Equal(t, []int{1000, 640}, []int{size.Width, size.Height})

	t.Log("Quit in the menu ends it cleanly")
	w.Press("ctrl+q")
	require.NoError(t, w.app.stop(syscall.Signal(0)))
}

func TestPageLoadsNothingForeign(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	w := Open(t, Options{})
	w.Script(nil, `
		const url = arguments[0];
		window.refused = new Set();
		document.addEventListener("securitypolicyviolation", e => refused.add(e.effectiveDirective));
		const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
		add("img", { src: url });
		add("iframe", { src: url });
		add("script", { textContent: "window.ran = true" });
		add("form", { action: url }).submit();
		add("p", { id: "styled" }).setAttribute("style", "width: 12px");
		fetch(url).catch(() => {});`, server.URL)
	w.WaitFor(`return ["img-src", "frame-src", "script-src-elem", "form-action", "connect-src"].every(d => refused.has(d))`)
	w.WaitFor(`return !window.ran && getComputedStyle(document.getElementById("styled")).width === "12px"`)
	require.Zero(t, requests.Load())
}

func TestListensOnNoPort(t *testing.T) {
	control, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer control.Close()
	require.NotEmpty(t, ports([]string{"/proc/self"}), "the check sees no port at all")

	w := prepare(t, Options{})
	w.startDisplay("-fbdir", w.dir)
	// Not even where the environment asks for an inspector or a development server.
	w.Env = []string{
		"WEBKIT_INSPECTOR_SERVER=" + freeAddress(t), "WEBKIT_INSPECTOR_HTTP_SERVER=" + freeAddress(t), "devserver=" + freeAddress(t),
	}
	w.paint(testenv.Desktop(t))
	require.Empty(t, ports(family(w.app.cmd.Process.Pid)))
}

func TestWithoutDisplay(t *testing.T) {
	w := prepare(t, Options{Env: []string{"DISPLAY="}})
	_, err := w.x(testenv.Desktop(t))
	require.ErrorContains(t, err, "Start Assent from a graphical desktop")
}

func TestProfileThatCannotOpen(t *testing.T) {
	file := filepath.Join(t.TempDir(), "not-a-folder")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	w := Open(t, Options{Profile: file})
	var reply struct{ Problem struct{ Cause string } }
	w.Script(&reply, callBridge, "Overview", []any{})
	require.Contains(t, reply.Problem.Cause, file)
	w.Text(reply.Problem.Cause).Wait()
}

func TestHarness(t *testing.T) {
	w := Open(t, Options{})
	w.Script(nil, `
		const dialog = document.body.appendChild(document.createElement("dialog"));
		dialog.ariaLabel = "Sample";
		dialog.innerHTML = '<label>Name <input value="old"></label><select aria-label="Size"><option>S<option>L</select>' +
			'<button>Save all</button><button>Save</button><button></button><p></p>';
		dialog.onclick = e => { dialog.lastChild.textContent = "Clicked " + e.target.textContent + "." };
		dialog.showModal();`)
	sample := w.Role("dialog", "Sample")
	name := sample.Role("textbox", "Name")
	name.Fill("Né w")
	name.Type(" A/b_c!")
	require.Equal(t, "Né w A/b_c!", name.Content())
	w.Role("combobox", "Size").Choose("L")
	require.Equal(t, "L", w.CSS("select").Content())
	w.Role("button", "Save").Click()
	w.Text("Clicked Save.").Wait()
	require.Equal(t, 3, w.Role("button", "").Count())
	require.Equal(t, "Save", w.Role("button", "").Nth(-2).Content())
	violations := w.Violations()
	require.Len(t, violations, 1)
	require.Contains(t, violations[0], "button-name")
	w.Press("Escape")
	sample.WaitGone()
}
