package command

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/policy/limits"
	"assent/store"
)

func TestStagedCommandChangesOnlyItsUpperLayer(t *testing.T) {
	w := newWorld(t, Staged)
	for _, name := range []string{"edited", "deleted", "moved", "dir/inner"} {
		write(t, w.path(name), name+"\n")
	}
	before := contents(t, w.root)
	require.NoError(t, os.Link(w.path("moved"), w.inData("lower/arrived")))
	require.NoError(t, unix.Mknod(w.inData("lower/moved"), unix.S_IFCHR, 0))

	w.run(t, `echo more >>edited; echo more >>arrived; rm -r deleted dir; mkdir dir; echo new >dir/new`)
	assert.Equal(t, "arrived:moved\narrived:more\ndir/new:new\nedited:edited\nedited:more\n",
		w.run(t, `grep . * dir/* -d skip | sort -s -t: -k1,1`))
	assert.Equal(t, before, contents(t, w.root))
	assert.Equal(t, map[string]string{"edited": "edited\nmore\n", "arrived": "moved\nmore\n", "deleted": "", "dir/new": "new\n"},
		contents(t, w.inData("upper")))
}

func TestResultHasOutputInOrderAndStatus(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		result := w.try(t, `pwd; id -u; echo two >&2; read -r answer; printf three; exit 7`)
		assert.Equal(t, fmt.Sprintf("%s\n%d\ntwo\nthree\nExit status 7.", w.root, os.Geteuid()), result.Text())
		assert.Equal(t, 128+9, w.try(t, `kill -9 $$`).Status)
		assert.Contains(t, w.try(t, `if then`).Output, "syntax error")
	})
}

func TestOutputIsLive(t *testing.T) {
	w := newWorld(t, Confined)
	request := w.request(`python3 -c '
import os, time
print("waiting")
while not os.path.exists("go"): time.sleep(0.01)
print("done")'`)
	var seen []string
	request.Live = func(lines string) {
		seen = append(seen, lines)
		assert.NoError(t, os.WriteFile(w.path("go"), nil, 0o600))
	}
	_, err := w.Run(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, []string{"waiting\n", "done\n"}, seen)
}

func TestCommandReachesOnlyItsFolders(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		t.Setenv("OPENAI_API_KEY", "SECRET")
		t.Setenv("SSH_AUTH_SOCK", "SECRET")
		t.Setenv("HTTPS_PROXY", "http://127.0.0.1:1/SECRET")
		shelf := filepath.Join(w.home, "shelf")
		write(t, filepath.Join(w.home, "diary"), "SECRET")
		write(t, filepath.Join(shelf, "book"), "book\n")
		w.folders = append([]Folder{{Path: shelf, ReadOnly: true}}, w.folders...)
		port, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer port.Close()
		socket, err := net.Listen("unix", filepath.Join(shelf, "socket"))
		require.NoError(t, err)
		defer socket.Close()

		assert.NotContains(t, w.run(t, `env; cat ~/.gitconfig`), "SECRET")
		assert.Equal(t, "book\n", w.run(t, `cat ../shelf/book`))
		for _, refused := range []string{
			`cat ../diary`, `cat ../data/assent.db`, `ls ../data/upper`,
			`touch ../new`, `touch ../shelf/new`, `touch /usr/new`, `touch /dev/new`,
			`ln -s ../diary link && cat link`, `echo >/dev/tcp/` + strings.Replace(port.Addr().String(), ":", "/", 1),
			`python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("../shelf/socket")'`, fmt.Sprint("kill -0 ", os.Getpid()),
		} {
			assert.NotZero(t, w.try(t, refused).Status, refused)
		}
	})
}

func TestScratchLastsFromOneCommandToTheNext(t *testing.T) {
	w := newWorld(t, Staged)
	w.run(t, `echo a >~/a; echo b >/tmp/b; echo c >/dev/shm/c; mkdir -p /dev/shm/d/e; chmod 0 /dev/shm/d ~ /tmp`)
	assert.Equal(t, "a\nb\n", w.run(t, `cat ~/a /tmp/b; ls /dev/shm`))
	assert.Empty(t, contents(t, w.inData("upper")))
}

func TestCommandsOfOneConversationTakeTurns(t *testing.T) {
	w := newWorld(t, Staged)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			result, err := w.Run(t.Context(), w.request(`mkdir turn && echo x >>count && rmdir turn`))
			assert.NoError(t, err)
			assert.Equal(t, "Exit status 0.", result.Text())
		})
	}
	all.Wait()
	assert.Equal(t, "x\nx\nx\nx\n", w.run(t, `cat count`))
}

func TestUsersOwnProgramsRunReadOnly(t *testing.T) {
	w := newWorld(t, Staged)
	program := func(name, script string) string {
		path := filepath.Join(w.home, name)
		write(t, path, "#!/bin/sh\n"+script+"\n")
		require.NoError(t, os.Chmod(path, 0o755))
		return path
	}
	program(".pyenv/shims/snake", "exec "+program(".pyenv/versions/9/bin/snake", "echo snake"))
	program("bin/own", "echo own")
	write(t, filepath.Join(w.home, "bin/.env"), "SECRET")
	write(t, filepath.Join(w.home, "taxes/return"), "SECRET")
	require.NoError(t, os.Symlink(program("taxes/sum", "echo sum"), filepath.Join(w.home, "bin/sum-up")))
	t.Setenv("PATH", fmt.Sprintf("%[1]s/.pyenv/shims:%[1]s/bin:%[1]s/.local/bin:%[1]s:%s", w.home, os.Getenv("PATH")))

	assert.Equal(t, "snake\nown\nsum\n2\n3\n", w.run(t, `snake; own; sum-up; python3 -c 'print(1+1)'; node -p '1+2+""'`))
	assert.NotContains(t, w.try(t, `cat ../bin/.env ../taxes/return ../.gitconfig`).Output, "SECRET")
	assert.NotZero(t, w.try(t, `touch ../bin/new`).Status)

	program(".local/bin/late", "echo late")
	assert.Equal(t, "late\n", w.run(t, `late`))
	w.unreadable = []string{filepath.Join(w.home, "bin"), filepath.Join(w.home, ".pyenv/versions")}
	assert.NotZero(t, w.try(t, `own || snake`).Status)
}

func TestRenamingAFolderWorksOrSaysHow(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		for i, rename := range []string{`python3 -c 'import os; os.rename("a", "b")'`, `node -e 'fs.renameSync("a", "b")'`} {
			write(t, w.path(fmt.Sprint(i, "/a/file")), "text\n")
			if result := w.try(t, fmt.Sprint("cd ", i, "; ", rename)); result.Status != 0 {
				require.Equal(t, Staged, w.mode, result.Output)
				assert.Contains(t, result.Text(), "Use the move tool, mv")
				w.run(t, fmt.Sprint("cd ", i, "; mv a b"))
			}
			assert.Equal(t, "b\ntext\n", w.run(t, fmt.Sprint("cd ", i, "; ls; cat b/file")))
		}
	})
}

func TestBadRequestsAreRefused(t *testing.T) {
	w := newWorld(t, Staged)
	for want, change := range map[string]func(*Request){
		"is empty":        func(r *Request) { r.Command = " " },
		"longer than":     func(r *Request) { r.Command = strings.Repeat("x", limits.CommandBytes+1) },
		"zero byte":       func(r *Request) { r.Command = "a\x00" },
		"do not fit":      func(r *Request) { r.Folders = []Folder{{Path: w.root}} },
		"id of a":         func(r *Request) { r.Workspace = "../one" },
		"cannot be found": func(r *Request) { r.Folders = []Folder{{Path: w.path("gone"), ReadOnly: true}} },
		"blocks reading":  func(r *Request) { r.Unreadable = []string{w.home} },
		"could not be set": func(r *Request) {
			r.Folders = []Folder{{Path: w.root, Upper: w.inData("gone"), Work: w.inData("work")}}
		},
	} {
		request := w.request(`touch ran`)
		change(&request)
		_, err := w.Run(t.Context(), request)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, contents(t, w.root))
	assert.Empty(t, contents(t, w.inData("upper")))
}

func TestRootThatHoldsTheDataIsConfinedOnly(t *testing.T) {
	w := newWorld(t, Confined)
	ability := w.Ability([]store.Root{{Path: w.root}, {Path: w.home}})
	assert.Equal(t, Confined, ability.Mode)
	assert.Contains(t, ability.Why, "holds Assent's own data")

	w.folders = []Folder{{Path: w.home}}
	assert.Equal(t, "scratch\n", w.run(t, `ls data; echo text >new`))
	assert.FileExists(t, filepath.Join(w.home, "new"))
}

func TestRootWithAnotherDiskInItIsConfinedOnly(t *testing.T) {
	w := newWorld(t, Staged)
	root := filepath.Join(w.home, "media")
	write(t, filepath.Join(root, "disk/covered"), "")
	if unix.Mount("disk", filepath.Join(root, "disk"), "tmpfs", 0, "") != nil {
		t.Skip("this user cannot mount")
	}
	defer func() { _ = unix.Unmount(filepath.Join(root, "disk"), unix.MNT_DETACH) }()
	ability := w.Ability([]store.Root{{Path: root}})
	assert.Equal(t, Confined, ability.Mode)
	assert.Contains(t, ability.Why, "another disk")
}

func TestWithoutBubblewrapACommandRunsOnlyAsUnconfined(t *testing.T) {
	w := newWorld(t, Unconfined)
	withoutBubblewrap(t, w)
	ability := w.Ability([]store.Root{{Path: w.root}})
	assert.Equal(t, Unconfined, ability.Mode)
	assert.NotEmpty(t, ability.Why)
	assert.Equal(t, "text\n", w.run(t, `echo text >new; cat new >&2`))

	request := w.request(`echo text >ran`)
	request.Mode = Confined
	_, err := w.Run(t.Context(), request)
	assert.ErrorIs(t, err, ErrWeaker)
	request.Mode, request.Unreadable = Unconfined, []string{w.path("new")}
	_, err = w.Run(t.Context(), request)
	assert.ErrorContains(t, err, "a rule blocks")
	assert.NoFileExists(t, w.path("ran"))
}
