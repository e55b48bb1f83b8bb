//go:build install

// Package install checks what "make package" and "make install" produce. Run it with "make test-install", as root.
package install

import (
	"archive/zip"
	"bytes"
	"debug/pe"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

func TestTheDebRunsTheMainJob(t *testing.T) {
	stage := newStage(t)
	run(t, stage, "cp", packaged(t, "assent_*.deb"), "assent.deb")
	run(t, stage, "dpkg-deb", "--extract", "assent.deb", "unpacked")
	requireWhole(t, filepath.Join(stage, "unpacked", "usr"))
	doMainJob(t, stage, "/usr/bin", "dpkg --install assent.deb", "dpkg --remove assent; test ! -e /usr/bin/assent")
}

// The clone holds what is committed, and is gone before the programs run.
func TestAnInstallFromACloneRunsTheMainJob(t *testing.T) {
	stage := newStage(t)
	clone, prefix := filepath.Join(t.TempDir(), "assent"), filepath.Join(stage, "my programs")
	run(t, stage, "git", "clone", "--quiet", "file://"+testenv.Repo(), clone)
	run(t, clone, "make", "install", "PREFIX="+prefix)
	require.NoError(t, os.RemoveAll(clone))
	requireWhole(t, prefix)
	doMainJob(t, stage, filepath.Join(prefix, "bin"), "", "")

	run(t, testenv.Repo(), "make", "uninstall", "PREFIX="+prefix)
	assert.Empty(t, run(t, prefix, "find", "-type", "f"))
}

func TestTheTarballIsAPrefix(t *testing.T) {
	prefix := t.TempDir()
	run(t, prefix, "tar", "-xzf", packaged(t, "assent-*.tar.gz"), "--strip-components=1")
	requireWhole(t, prefix)
}

func TestTheWindowsZipHoldsBothProgramsWithTheirIcon(t *testing.T) {
	path := packaged(t, "assent-*.zip")
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	read := func(name string) []byte {
		content, err := fs.ReadFile(archive, strings.TrimSuffix(filepath.Base(path), ".zip")+"/"+name)
		require.NoError(t, err)
		return content
	}
	assert.Contains(t, string(read("THIRD-PARTY-NOTICES.md")), "github.com/wailsapp/go-webview2")
	assert.NotEmpty(t, read("assent-reader.exe"))
	for name, subsystem := range map[string]uint16{
		"assent.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, "assent-desktop.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_GUI,
	} {
		program, err := pe.NewFile(bytes.NewReader(read(name)))
		require.NoError(t, err)
		assert.Equal(t, subsystem, program.OptionalHeader.(*pe.OptionalHeader64).Subsystem, name)
		require.NotNil(t, program.Section(".rsrc"), name)
		resources, err := program.Section(".rsrc").Data()
		require.NoError(t, err)
		assert.True(t, bytes.Contains(resources, []byte("\x89PNG")), "%s has no icon", name)
	}
}

func run(t *testing.T, dir string, line ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), line[0], line[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s:\n%s", line, out)
	return string(out)
}

func packaged(t *testing.T, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(testenv.Repo("build", "dist", pattern))
	require.Len(t, paths, 1, "run `make clean package`")
	return paths[0]
}

// requireWhole checks what a prefix holds besides the window, which the main job proves.
func requireWhole(t *testing.T, prefix string) {
	t.Helper()
	for pattern, wanted := range map[string][]string{
		"bin/assent-desktop":                         {"\x7fELF"},
		"bin/assent-reader":                          {"\x7fELF"},
		"share/applications/assent.desktop":          {"Icon=assent\n", "assent-desktop"},
		"share/icons/hicolor/scalable/apps/assent.*": {"<svg"},
		"share/icons/hicolor/512x512/apps/assent.*":  {"\x89PNG"},
		"share/bash-completion/completions/assent":   {"complete "},
		"share/zsh/*/_assent":                        {"#compdef assent"},
		"share/fish/*/assent.fish":                   {"complete -c assent"},
		"share/doc/assent/copyright":                 {"MIT"},
		"share/doc/assent/THIRD-PARTY-NOTICES.md":    {"github.com/wailsapp/wails/v2", "modernc.org/sqlite", "svelte", "PDFium"},
	} {
		paths, _ := filepath.Glob(filepath.Join(prefix, pattern))
		require.Len(t, paths, 1, pattern)
		content, err := os.ReadFile(paths[0])
		require.NoError(t, err)
		for _, text := range wanted {
			assert.True(t, bytes.Contains(content, []byte(text)), "%s lacks %q", pattern, text)
		}
	}
	assert.Regexp(t, `^assent version \d`, run(t, prefix, filepath.Join(prefix, "bin", "assent"), "version"))
}

// newStage returns a folder that anyone can read, with the window's tests and the little that they need of a checkout.
func newStage(t *testing.T) string {
	t.Helper()
	require.Zero(t, os.Geteuid(), "only root can install a package and become another user")
	stage, err := os.MkdirTemp("", "install")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(stage)) })
	run(t, testenv.Repo(), "go", "test", "-c", "-o", filepath.Join(stage, "window.test"), "./test/window")
	run(t, testenv.Repo(), "cp", "-r", "--parents", "go.mod", "build/pins", "build/bin/automation.so", stage)
	run(t, stage, "chmod", "-R", "a+rX", ".")
	return stage
}

// doMainJob has an ordinary user do the main job in the window, and use the command line, with the programs in a folder.
func doMainJob(t *testing.T, stage, programs, setUp, tearDown string) {
	t.Helper()
	job := `export ASSENT_TEST_PROGRAMS='` + programs + `' ASSENT_KEYCHAIN=off
		test "$(id -u)" != 0
		./window.test -test.v -test.timeout 10m -test.run '^TestMainJob$'
		PATH=$ASSENT_TEST_PROGRAMS:$PATH
		mkdir ~/papers && echo 'Buy milk.' > ~/papers/note.txt
		assent roots add ~/papers
		assent call folders read_file '{"path":"note.txt"}'
		test -s ~/.local/share/assent/assent.db`
	cmd := exec.CommandContext(t.Context(), testenv.Repo("test", "install", "machine.sh"), stage, setUp, job, tearDown)
	cmd.Env = append(os.Environ(), "ASSENT_TOOLS="+testenv.Tools())
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWNET}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "--- PASS: TestMainJob")
	assert.Contains(t, string(out), "Buy milk.")
}
