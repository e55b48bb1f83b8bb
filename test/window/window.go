// Package window drives the production window as a person would, under Xvfb.
// Run `make build` first, and call [testenv.Main] from TestMain.
//
//	w := window.Open(t, window.Options{})
//	w.Role("button", "Choose a folder").Click()
//	w.PickFolder(folder)
//	w.Text(folder).Wait()
//
// Every action waits for its element, and fails the test with the page's text if it does not come.
package window

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// Options say how to start the program.
type Options struct {
	// Profile is the data folder. The default is a new one.
	Profile string
	// Dark makes the system's theme dark.
	Dark bool
	// Env is added to the program's environment, which holds nothing of the test's but PATH.
	Env []string
}

// Window is the running program. A change to its options takes effect at [Window.Restart].
type Window struct {
	Options
	// Home is the program's home folder.
	Home string
	// Patience is how long anything may take. It is generous, for loaded machines.
	Patience time.Duration

	t       testing.TB
	dir     string
	display string
	app     *process
	driver  *process
	session string // the WebDriver session's address
}

// Open starts the program on a display of its own, and waits for its page. The test's end closes it.
func Open(t testing.TB, options Options) *Window {
	t.Helper()
	w := prepare(t, options)
	w.start()
	return w
}

func prepare(t testing.TB, options Options) *Window {
	t.Helper()
	w := &Window{Options: options, Patience: 45 * time.Second, t: t, dir: scratch(t)}
	w.Home = filepath.Join(w.dir, "home")
	w.Profile = cmp.Or(w.Profile, filepath.Join(w.dir, "profile"))
	require.NoError(t, os.Mkdir(w.Home, 0o700))
	require.NoError(t, os.Mkdir(w.programs(), 0o700))
	w.startDisplay()
	t.Cleanup(func() {
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(w.dir, "log"))
			t.Logf("the programs' output:\n%s", log)
		}
	})
	return w
}

// scratch is not t.TempDir, whose long names leave no room for a socket's.
func scratch(t testing.TB) string {
	dir, err := os.MkdirTemp("", "window")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Environ is the program's environment. A command run with it shares the profile.
func (w *Window) Environ() []string {
	theme := "Adwaita"
	if w.Dark {
		theme += ":dark"
	}
	return append([]string{
		"PATH=" + w.programs() + ":" + testenv.Path(), "HOME=" + w.Home, "ASSENT_DATA=" + w.Profile, "ASSENT_KEYCHAIN=off", "LANG=C.UTF-8",
		"DISPLAY=" + w.display, "GTK_THEME=" + theme, "GSETTINGS_BACKEND=memory", "NO_AT_BRIDGE=1",
		// With no address a bus would be launched, and left behind.
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(w.dir, "no-bus"),
	}, w.Env...)
}

// programs is the first folder on the program's PATH, for stand-ins.
func (w *Window) programs() string { return filepath.Join(w.dir, "bin") }

func (w *Window) startDisplay(options ...string) {
	// An abstract socket alone, which belongs to the test's network namespace.
	cmd := w.command("Xvfb",
		append(options, "-displayfd", "1", "-screen", "0", "1920x1200x24", "-noreset", "-nolisten", "tcp", "-nolisten", "unix")...)
	cmd.Stdout = nil
	out, err := cmd.StdoutPipe()
	require.NoError(w.t, err)
	w.spawn(cmd)
	number, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(w.t, err, "Xvfb did not start")
	w.display = ":" + strings.TrimSpace(number)
}

func (w *Window) start() {
	w.t.Helper()
	inspector := freeAddress(w.t)
	w.app = w.spawn(w.command("env", "LD_PRELOAD="+built(w.t, "automation.so"), "WEBKIT_INSPECTOR_SERVER="+inspector, testenv.Desktop(w.t)))
	w.awaitNative(mainTitle)
	driver := freeAddress(w.t)
	_, port, _ := net.SplitHostPort(driver)
	w.driver = w.spawn(w.command("WebKitWebDriver", "--host=127.0.0.1", "--port="+port, "--target="+inspector))
	w.Until("a WebDriver session", func() error { return w.connect("http://" + driver) })
	w.WaitFor(`return document.readyState === "complete" && !!window.go`)
	w.focus(mainTitle)
}

// Quit ends the program as logging out would, and requires a clean exit.
func (w *Window) Quit() {
	w.t.Helper()
	require.NoError(w.t, w.app.stop(syscall.SIGTERM))
	_ = w.driver.stop(syscall.SIGKILL)
}

// Kill ends the program as a crash would.
func (w *Window) Kill() {
	_ = w.app.stop(syscall.SIGKILL)
	_ = w.driver.stop(syscall.SIGKILL)
}

// Restart quits, unless the program has ended, and starts it again on the same profile.
func (w *Window) Restart() {
	w.t.Helper()
	if !w.app.ended() {
		w.Quit()
	}
	w.start()
}

// Until waits for try to succeed.
func (w *Window) Until(what string, try func() error) {
	w.t.Helper()
	deadline := time.Now().Add(w.Patience)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) || w.app.ended() {
			var page string
			_ = w.script(&page, "return document.body.innerText")
			w.t.Fatalf("waiting for %s: %v\nthe page reads:\n%s", what, err, page)
		}
		time.Sleep(40 * time.Millisecond)
	}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// built returns a helper's path: automation.so, which lets the driver in, or drag.
func built(t testing.TB, name string) string {
	require.NoError(t, testenv.Make("build/bin/"+name))
	return testenv.Repo("build", "bin", name)
}

// command prepares a program that logs to the test, and dies with it even if it times out.
func (w *Window) command(name string, args ...string) *exec.Cmd {
	log, err := os.OpenFile(filepath.Join(w.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = log.Close() })
	cmd := exec.Command("setpriv", append([]string{"--pdeathsig", "TERM", testenv.Tool(w.t, name)}, args...)...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = w.Environ(), w.Home, log, log
	return cmd
}

type process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

func (w *Window) spawn(cmd *exec.Cmd) *process {
	require.NoError(w.t, cmd.Start())
	p := &process{cmd: cmd, done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	w.t.Cleanup(func() { _ = p.stop(syscall.SIGTERM) })
	return p
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *process) stop(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal)
	select {
	case <-p.done:
		return p.err
	case <-time.After(30 * time.Second):
		_ = p.cmd.Process.Kill()
		<-p.done
		return fmt.Errorf("%v did not end it", signal)
	}
}
