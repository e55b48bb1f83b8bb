// Package testenv finds what tests that cross packages need: the repository,
// the pinned tools and the built programs. A package that runs other people's
// programs keeps them off the network with
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
package testenv

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Repo returns the path of a file in the repository, or with no arguments its root.
func Repo(elem ...string) string {
	return filepath.Join(append([]string{root()}, elem...)...)
}

var root = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("testenv: tests must start inside the repository")
})

// Tools returns the path of a file in the folder that `make tools` fills.
func Tools(elem ...string) string {
	dir := os.Getenv("ASSENT_TOOLS")
	if dir == "" {
		dir = Repo("build", "tools")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Path returns PATH with the pinned tools first.
func Path() string {
	folders := []string{Tools("node", "bin"), Tools("npm", "node_modules", ".bin"), Tools("python", "bin"), os.Getenv("PATH")}
	return strings.Join(folders, string(os.PathListSeparator))
}

// Tool returns the path of a pinned tool or a system program, and fails the test if it is missing.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, folder := range filepath.SplitList(Path()) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed: run `make tools`", name)
	return ""
}

// Pinned returns a package with its pinned version, as npx or uvx takes it:
// "mcp-server-time" gives "mcp-server-time==2026.10.19".
func Pinned(t testing.TB, name string) string {
	t.Helper()
	for _, manifest := range []string{"package.json", "requirements.txt"} {
		data, err := os.ReadFile(Repo("build", "pins", manifest))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			pin := strings.Replace(strings.Trim(line, " \",\n"), `": "`, "@", 1)
			if strings.HasPrefix(pin, name+"@") || strings.HasPrefix(pin, name+"==") {
				return pin
			}
		}
	}
	t.Fatalf("%s is not pinned in build/pins", name)
	return ""
}

// Offline returns the variables with which npx and uvx run a [Pinned] server
// from the caches that `make tools` filled.
func Offline() []string {
	return []string{
		"npm_config_cache=" + Tools("npm", "cache"),
		"npm_config_offline=true",
		"UV_CACHE_DIR=" + Tools("python", "cache"),
		"UV_OFFLINE=1",
	}
}

// installed names a folder of installed programs. Tests then use those, and build nothing.
func installed() string { return os.Getenv("ASSENT_TEST_PROGRAMS") }

func program(name string) string {
	return filepath.Join(cmp.Or(installed(), Repo("build", "bin")), name)
}

// Assent returns the path of the command-line program, brought up to date.
func Assent(t testing.TB) string {
	t.Helper()
	if err := Make("cli"); err != nil {
		t.Fatal(err)
	}
	return program("assent")
}

// Reader brings the program that reads documents up to date, and links it beside
// the test's own program, where package document looks for it.
func Reader(t testing.TB) {
	t.Helper()
	self, err := os.Executable()
	if err == nil {
		err = Make("reader")
	}
	if err == nil {
		err = os.Symlink(program("assent-reader"), filepath.Join(filepath.Dir(self), "assent-reader"))
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		t.Fatal(err)
	}
}

// Desktop returns the path of the production window program. It is too slow to build from a test.
func Desktop(t testing.TB) string {
	t.Helper()
	path := program("assent-desktop")
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		t.Fatal("assent-desktop is not built: run `make build`")
	}
	return path
}

// Make brings a target of the Makefile up to date, once per test binary.
func Make(target string) error {
	if installed() != "" {
		return nil
	}
	once, _ := made.LoadOrStore(target, sync.OnceValue(func() error {
		if out, err := exec.Command("make", "-s", "-C", Repo(), target).CombinedOutput(); err != nil {
			return fmt.Errorf("make %s: %w\n%s", target, err, out)
		}
		return nil
	}))
	return once.(func() error)()
}

var made sync.Map

// Main runs a package's tests with the pinned tools on PATH, in a network namespace that has
// only loopback and with mounts of their own, and exits. It runs none if it cannot arrange that.
func Main(m *testing.M) {
	code, err := isolate(m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testenv: these tests need namespaces of their own:", err)
		code = 1
	}
	os.Exit(code)
}
