package command

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/testenv"
)

// With "host", the test binary plays an Assent that runs one command, so that a test can kill it.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "host" {
		w := worldAt(os.Args[2], Staged)
		request := w.request(os.Args[3])
		request.Live = func(lines string) { _, _ = os.Stdout.WriteString(lines) }
		_, _ = w.Run(context.Background(), request)
		return
	}
	testenv.Main(m)
}

// TestAsAnOrdinaryUser runs the other tests again, since root meets none of the permissions that a user does.
func TestAsAnOrdinaryUser(t *testing.T) {
	const nobody = 65534
	dir, err := os.MkdirTemp("", "user")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() != 0 || os.Chown(dir, nobody, nobody) != nil {
		t.Skip("the tests already run as an ordinary user")
	}
	binary, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test"), binary, 0o755))
	cmd := exec.Command(filepath.Join(dir, "test"), "-test.skip", "Install|Fuzz")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// world is a user's home, with a root and Assent's data in it.
type world struct {
	*Runner
	home, root string
	mode       Mode
	folders    []Folder

	unreadable, unchangeable []string
}

func worldAt(home string, mode Mode) *world {
	// The root's name has signs that the options of a mount give a meaning to.
	w := &world{Runner: New(filepath.Join(home, "data")), home: home, root: filepath.Join(home, `my, "work": 1`), mode: mode}
	w.folders = []Folder{{Path: w.root}}
	if mode == Staged {
		w.folders[0] = Folder{Path: w.root, Lower: []string{w.inData("lower")}, Upper: w.inData("upper"), Work: w.inData("work")}
	}
	return w
}

func newWorld(t testing.TB, mode Mode) *world {
	t.Helper()
	home, err := os.MkdirTemp("", "home")
	require.NoError(t, err)
	t.Cleanup(func() { _ = RemoveAll(home) })
	t.Setenv("HOME", realPath(home))
	t.Setenv("XDG_CURRENT_DESKTOP", "")
	w := worldAt(realPath(home), mode)
	t.Cleanup(w.Close)
	for _, dir := range []string{w.root, w.inData("lower"), w.inData("upper")} {
		require.NoError(t, os.MkdirAll(dir, 0o755))
	}
	write(t, w.inData("assent.db"), "history")
	write(t, filepath.Join(w.home, ".gitconfig"), "[user]\nname = Test User\nemail = user@example.com\n[github]\ntoken = SECRET\n")
	if mode == Unconfined {
		return w
	}
	if ability := w.Ability([]store.Root{{Path: w.root}}); ability.Mode < mode {
		t.Skip(ability.Why)
	}
	return w
}

func inBothModes(t *testing.T, test func(*testing.T, *world)) {
	t.Run("staged", func(t *testing.T) { test(t, newWorld(t, Staged)) })
	t.Run("confined", func(t *testing.T) { test(t, newWorld(t, Confined)) })
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) inData(name string) string { return filepath.Join(w.data, name) }

func (w *world) request(command string) Request {
	return Request{
		Command: command, Mode: w.mode, Workspace: "one", Scratch: w.inData("scratch"),
		Folders: w.folders, Unreadable: w.unreadable, Unchangeable: w.unchangeable,
	}
}

func (w *world) try(t testing.TB, command string) Result {
	t.Helper()
	result, err := w.Run(t.Context(), w.request(command))
	require.NoError(t, err, result.Output)
	return result
}

// run returns the output of a command that must succeed.
func (w *world) run(t testing.TB, command string) string {
	t.Helper()
	result := w.try(t, command)
	require.Zero(t, result.Status, "%s\n%s", command, result.Output)
	return result.Output
}

// outside runs a command as the user would.
func (w *world) outside(t testing.TB, command string) string {
	t.Helper()
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir = w.root
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func write(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

// contents maps the files under dir to their text, and whatever else is not a folder to "".
func contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var text []byte
		if err == nil && entry.Type().IsRegular() {
			text, err = os.ReadFile(path)
		}
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, dir+"/")] = string(text)
		}
		return err
	}))
	return files
}

// withoutBubblewrap leaves only some of the system's programs on the PATH.
func withoutBubblewrap(t testing.TB, w *world) {
	bin := filepath.Join(w.home, "bin")
	require.NoError(t, os.Mkdir(bin, 0o755))
	for _, name := range []string{"bash", "cat", "sleep"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	t.Setenv("PATH", bin)
}
