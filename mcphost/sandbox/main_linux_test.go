package sandbox

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// The test binary plays three parts: the tests, a host that calls Start as an ordinary user, and a probing server.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "host":
		if err := host(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) == 3 && os.Args[1] == "probe":
		probe(os.Args[2])
	case len(os.Args) == 3 && os.Args[1] == "get":
		get(os.Args[2])
	default:
		testenv.Main(m)
	}
}

// setting is one way in which a computer confines servers.
type setting struct {
	Name  string
	Layer Layer
	// ABI, if set, limits Landlock to what an older kernel has.
	ABI int
	// Sites, if set, lists those to which the server is held on a made-up internet, with spaces between.
	Sites string
}

var (
	off       = setting{Name: "off", Layer: None}
	wrapped   = setting{Name: "bubblewrap", Layer: Bubblewrap}
	alone     = setting{Name: "landlock", Layer: Landlock}
	confining = []setting{wrapped, alone, {Name: "older landlock", Layer: Landlock, ABI: abiScopes}}
)

// use makes this process find the setting's layer, and skips the test where the computer lacks it.
func (s setting) use(t testing.TB) {
	t.Helper()
	if s.Layer == Landlock {
		t.Setenv("PATH", "")
	}
	if sys := examine(""); s.Layer != None && (sys.layer != s.Layer || sys.abi < abiScopes) {
		t.Skipf("this computer has no %s with Landlock %d", s.Layer, abiScopes)
	}
}

func (s setting) start(spec Spec) (*Process, error) {
	spec.Unconfined = s.Layer == None
	spec.Accepted = []string{"file-details"}
	if s.Sites != "" {
		spec.Sites = madeUpInternet(strings.Fields(s.Sites), io.Discard)
	}
	if s.ABI == 0 {
		return Start(spec)
	}
	p := newPlan(spec, system{layer: s.Layer, abi: s.ABI})
	if err := p.makeHome(); err != nil {
		return nil, err
	}
	return p.run()
}

// output runs a server to its end, and returns all that it wrote.
func (s setting) output(t testing.TB, spec Spec) string {
	t.Helper()
	process, err := s.start(spec)
	require.NoError(t, err)
	defer process.Stop()
	require.Equal(t, s.Layer, process.Confinement.Layer)
	out, err := io.ReadAll(io.MultiReader(process.Stdout, process.Stderr))
	require.NoError(t, err)
	return string(out)
}

type order struct {
	Setting setting
	Spec    Spec
}

func host() error {
	var o order
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return err
	}
	process, err := o.Setting.start(o.Spec)
	if err != nil {
		return err
	}
	if process.Confinement.Layer != o.Setting.Layer {
		return fmt.Errorf("the layer is %s", process.Confinement.Layer)
	}
	fmt.Fprintln(process.Stdin, os.Getpid())
	_, err = io.Copy(os.Stdout, io.MultiReader(process.Stdout, process.Stderr))
	return err
}

// world is a test's own folder, holding a user's home with Assent's data in it.
type world struct{ dir string }

func newWorld(t testing.TB) world {
	t.Helper()
	dir, err := os.MkdirTemp("", "box") // short, for socket paths, and reachable by another user
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	w := world{dir}
	w.write(t, "home/.local/share/assent/assent.db", "history")
	return w
}

func (w world) path(name string) string { return filepath.Join(w.dir, name) }

func (w world) write(t testing.TB, name, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	require.NoError(t, os.WriteFile(w.path(name), []byte(content), 0o755))
	return w.path(name)
}

func (w world) link(t testing.TB, name, target string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	require.NoError(t, os.Symlink(target, w.path(name)))
	return w.path(name)
}

func (w world) spec(program string, args ...string) Spec {
	data := w.path("home/.local/share/assent")
	return Spec{Program: program, Args: args, Env: []string{"PATH=/usr/bin:/bin", "HOME=" + w.path("home")},
		Hidden: data, Home: filepath.Join(data, "homes", "one")}
}

func (w world) shell(script string) Spec { return w.spec("/bin/sh", "-c", script) }

// self copies the test binary to where an ordinary user can run it.
func (w world) self(t testing.TB) string {
	t.Helper()
	if path := w.path("program/test"); exists(path) {
		return path
	}
	binary, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	return w.write(t, "program/test", string(binary))
}

// startHost starts the server from another process, which is never root.
func (w world) startHost(t *testing.T, s setting, spec Spec) (*exec.Cmd, *bufio.Reader) {
	t.Helper()
	const nobody = 65534
	cmd := exec.Command(w.self(t), "host")
	cmd.Dir, cmd.Stderr = w.dir, os.Stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOST_SECRET=1"}
	if os.Geteuid() == 0 && os.Chown(w.dir, nobody, nobody) == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		require.NoError(t, filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }))
	}
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	require.NoError(t, json.NewEncoder(in).Encode(order{s, spec}))
	return cmd, bufio.NewReader(out)
}
