package window

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

const mainTitle = "Assent"

// x runs a program on the window's display.
func (w *Window) x(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env = w.Environ()
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %q: %w: %s", name, args, err, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (w *Window) xdotool(args ...string) {
	w.t.Helper()
	_, err := w.x("xdotool", args...)
	require.NoError(w.t, err)
}

func (w *Window) findNative(title string) (id string, err error) {
	return w.x("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", "^"+title+"$")
}

func (w *Window) awaitNative(title string) (id string) {
	w.t.Helper()
	w.Until("a window called "+title, func() (err error) {
		id, err = w.findNative(title)
		return err
	})
	return id
}

// focus does what a window manager would.
func (w *Window) focus(title string) {
	w.t.Helper()
	w.xdotool("windowfocus", "--sync", w.awaitNative(title))
}

// Press presses real keys, which reach the native menu too. They are named as
// xdotool names them: "Tab", "Return", "Escape", "ctrl+n". The page may not have seen them yet when it returns.
func (w *Window) Press(keys ...string) {
	w.t.Helper()
	w.xdotool(append([]string{"key"}, keys...)...)
}

// PickFolder answers the native folder picker, which a click has opened.
func (w *Window) PickFolder(path string) {
	w.t.Helper()
	w.Pick("Choose a folder", path+"/")
}

// Pick answers the native picker that has this title: "Choose files", "Save as", or the page's own.
func (w *Window) Pick(title, path string) {
	w.t.Helper()
	w.focus(title)
	// GTK gives no sign that it is ready for the next key, so a slow machine gets another try.
	pause := 300 * time.Millisecond
	w.Until("the picker to take "+path, func() error {
		defer func() { pause *= 2 }()
		// Without alt+Home the picker stays on Recent, where nothing can be chosen.
		for _, input := range [][]string{{"key", "alt+Home"}, {"key", "ctrl+l", "ctrl+a"}, {"type", "--", path}, {"key", "Return"}} {
			time.Sleep(pause)
			if w.gone(title, 0) {
				return nil
			}
			w.xdotool(input...)
		}
		if w.gone(title, 5*pause) {
			return nil
		}
		return errors.New("it is still open")
	})
	w.focus(mainTitle)
}

func (w *Window) gone(title string, within time.Duration) bool {
	for deadline := time.Now().Add(within); ; time.Sleep(40 * time.Millisecond) {
		if _, err := w.findNative(title); err != nil || time.Now().After(deadline) {
			return err != nil
		}
	}
}

// Resize sets the size of the whole window, menu bar included.
func (w *Window) Resize(width, height int) {
	w.t.Helper()
	id := w.awaitNative(mainTitle)
	w.xdotool("windowmove", id, "0", "0", "windowsize", id, strconv.Itoa(width), strconv.Itoa(height))
	w.WaitFor("return innerWidth === arguments[0] && Math.abs(arguments[1] - innerHeight) < 50", width, height)
}

// Screenshot writes the window to a PNG file, once the page has been painted.
func (w *Window) Screenshot(path string) {
	w.t.Helper()
	w.Script(nil, "return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 200))))")
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	_, err := w.x("import", "-silent", "-window", w.awaitNative(mainTitle), "png:"+path)
	require.NoError(w.t, err)
}

// Copy puts a file's content on the display's clipboard, as another program would.
func (w *Window) Copy(mime, path string) {
	w.t.Helper()
	w.spawn(w.command("xclip", "-quiet", "-selection", "clipboard", "-target", mime, path))
	w.Until("the clipboard to hold "+path, func() error {
		_, err := w.x("xclip", "-out", "-selection", "clipboard", "-target", mime)
		return err
	})
}

// Drop drags a file from another program's window, and lets go in the middle of this one.
func (w *Window) Drop(path string) {
	w.t.Helper()
	source := w.spawn(w.command("env", built(w.t, "drag"), path))
	w.xdotool("windowmove", "--sync", w.awaitNative("Drag"), "1500", "100")
	w.Script(nil, `window.hovered = false; addEventListener("dragover", () => { hovered = true }, { once: true })`)
	w.xdotool("mousemove", "1550", "150", "mousedown", "1", "mousemove", "1510", "170")
	x := 600
	w.Until("the page to see the drag", func() error {
		x ^= 8
		w.xdotool("mousemove", strconv.Itoa(x), "300")
		return w.holds("return hovered")
	})
	w.Script(nil, `window.dropped = false; addEventListener("drop", () => { dropped = true }, { once: true })`)
	w.xdotool("mouseup", "1")
	w.WaitFor("return dropped")
	_ = source.stop(os.Kill)
}
