package stage_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
)

// again runs the test in another process, which gets dir as its home. It reports whether this is that process.
func again(t *testing.T, as *syscall.SysProcAttr, prepare func(dir string)) bool {
	if os.Getenv("STAGE_AGAIN") != "" {
		return true
	}
	dir, err := os.MkdirTemp("", "again") //nolint:usetesting // Another user has to reach it.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	binary, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test"), binary, 0o755))
	require.NoError(t, os.Chmod(dir, 0o777))
	prepare(dir)
	child := exec.CommandContext(t.Context(), filepath.Join(dir, "test"), "-test.run=^"+t.Name()+"$")
	child.Dir, child.Env, child.SysProcAttr = dir, append(os.Environ(), "STAGE_AGAIN=1", "HOME="+dir, "TMPDIR="+dir), as
	out, err := child.CombinedOutput()
	if child.ProcessState == nil {
		t.Skip(err)
	}
	require.NoError(t, err, "%s", out)
	return false
}

func TestPermissionsAsAnOrdinaryUser(t *testing.T) {
	const nobody = 65534
	if !again(t, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, func(dir string) {
		tree.Write(t, dir, tree.Files{"root/theirs": "theirs", "root/outer/closed/file": "theirs", "root/outer/mine": ""})
		require.NoError(t, os.Chmod(dir+"/root/theirs", 0o666))
		_, _ = os.Chown(dir+"/root", nobody, nobody), os.Chown(dir+"/root/outer", nobody, nobody) // Only an administrator gets further.
	}) {
		return
	}
	d := newDesk(t, nil)
	d.root = filepath.Join(os.Getenv("HOME"), "root")
	tree.Write(t, d.root, tree.Files{"old/locked/file": "x", "kept/locked/file": "y"})
	require.NoError(t, os.Chmod(d.path("old/locked"), 0o555))
	require.NoError(t, os.Chmod(d.path("kept/locked"), 0o555))
	before := tree.Exact(t, d.root)

	_, err := d.try("write theirs mine")
	require.ErrorContains(t, err, "another user")
	_, err = d.try("write kept/locked/new x")
	require.ErrorIs(t, err, fs.ErrPermission)

	d.stage("delete old", "copy kept twin", "move kept moved", "move theirs renamed", "delete outer/closed")
	assert.Equal(t, "theirsy\n",
		d.shell().run("cat renamed moved/locked/file; mkdir -m 0 shut; chmod 700 shut; echo > shut/f; chmod 500 shut"))
	applied, call := d.apply(stage.Consent{})
	assert.Equal(t, []string{"deleted outer/closed ?", "deleted outer/closed/file ?"}, d.lines(applied.Left))
	d.holds(tree.Files{
		"renamed": "theirs", "outer/closed/file": "theirs", "outer/mine": "", "twin/locked/file": "y", "moved/locked/file": "y", "shut/f": "\n",
	})
	d.undo(call)
	assert.Equal(t, before, tree.Exact(t, d.root))
	require.NoError(t, d.set().Discard(t.Context()))
	d.isEmpty()
}

func TestAFullDiskLosesNothing(t *testing.T) {
	if !again(t, &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}, func(string) {}) {
		return
	}
	d := newDesk(t, nil)
	for _, dir := range []string{d.root, d.data} {
		if err := syscall.Mount("small", dir, "tmpfs", 0, "size=1m"); err != nil {
			t.Skip(err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	}
	large := strings.Repeat("x", 600<<10)
	files := tree.Files{"a": "first", "b": "b", "filler": large}
	tree.Write(t, d.root, files)
	d.stage("write a second", "move b c", "write z "+large)
	_, err := d.try("write y " + large)
	require.ErrorIs(t, err, syscall.ENOSPC)
	d.shows("changed a", "moved b c", "created z")

	_, err = d.set().Apply(t.Context(), d.space(), stage.Consent{Digest: d.review().Digest, Call: "call"})
	require.ErrorContains(t, err, "has no room")
	d.holds(files)
	require.NoError(t, os.Remove(d.path("filler")))
	d.apply(stage.Consent{})
	d.holds(tree.Files{"a": "second", "c": "b", "z": large})
}
