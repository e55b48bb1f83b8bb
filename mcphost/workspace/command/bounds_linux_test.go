package command

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestLimitsStopACommand(t *testing.T) {
	for _, c := range []struct {
		name, command, want string
		lower               func(*bounds)
	}{
		{"time", `sleep 600`, "ran for more than", func(b *bounds) { b.time = 500 * time.Millisecond }},
		{
			"processes", `for i in $(seq 30); do (setsid sleep 600 &); done; sleep 600`,
			"more than 20 processes", func(b *bounds) { b.processes = 20 },
		},
		{
			"memory", `for i in 1 2 3; do python3 -c 'import time; x = b"x" * (30 << 20); time.sleep(600)' & done; wait`,
			"more than 64 MiB of memory", func(b *bounds) { b.memory = 64 << 20 },
		},
		{
			"many files", `for i in $(seq 200); do head -c 1M /dev/zero | tee $i >/tmp/$i; sleep 0.05; done`,
			"more than 4 MiB to the disk", func(b *bounds) { b.disk = 4 << 20 },
		},
		{"one file", `head -c 5M /dev/zero >big`, "more than 4 MiB to the disk", func(b *bounds) { b.disk = 4 << 20 }},
		{
			"a full disk", `for i in $(seq 200); do head -c 8M /dev/zero >$i; sleep 0.05; done`,
			"filling the disk", func(b *bounds) { b.reserve = 1 << 60 },
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, Staged)
			c.lower(&w.bounds)
			_, err := w.Run(t.Context(), w.request(c.command))
			assert.ErrorIs(t, err, ErrLimit)
			assert.ErrorContains(t, err, c.want)
			w.bounds.time = time.Minute
			w.run(t, `rm -f *`)
		})
	}
}

func TestSharedMemoryCountsOnce(t *testing.T) {
	w := newWorld(t, Staged)
	w.bounds.memory = 64 << 20
	w.run(t, `python3 -c 'import os, time; x = b"x" * (30 << 20); os.fork(); os.fork(); time.sleep(0.6)'`)
}

// daemon leaves the session, ignores signals, closes its outputs, and holds a lock for as long as it lives.
const daemon = `trap '' TERM HUP; setsid flock /tmp/alive sh -c 'touch /tmp/up; exec sleep 600' >/dev/null 2>&1 &
	until [ -e /tmp/up ]; do sleep 0.01; done; rm /tmp/up; echo ready; `

func (w *world) daemonIsDead(t *testing.T) bool {
	lock := flock.New(filepath.Join(w.inData("scratch"), "tmp", "alive"))
	defer lock.Close()
	free, err := lock.TryLock()
	require.NoError(t, err)
	return free
}

func TestNothingOutlivesACommand(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.run(t, daemon)
		assert.True(t, w.daemonIsDead(t), "after its end")

		ctx, cancel := context.WithCancel(t.Context())
		request := w.request(daemon + `sleep 600`)
		request.Live = func(string) { cancel() }
		result, err := w.Run(ctx, request)
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, "ready\n", result.Text())
		assert.True(t, w.daemonIsDead(t), "after Stop")
	})
}

func TestNothingOutlivesAssent(t *testing.T) {
	w := newWorld(t, Staged)
	pipe := w.inData("scratch/tmp/pipe")
	require.NoError(t, os.MkdirAll(filepath.Dir(pipe), 0o700))
	require.NoError(t, unix.Mkfifo(pipe, 0o600))
	held, err := os.OpenFile(pipe, os.O_RDONLY|unix.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer held.Close()
	host := exec.Command("/proc/self/exe", "host", w.home, `echo kept >file; exec 3>/tmp/pipe; `+daemon+`sleep 600`)
	out, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, host.Process.Kill())
	_ = host.Wait()
	require.Equal(t, "ready", strings.TrimSpace(line))

	require.NoError(t, held.SetReadDeadline(time.Now().Add(30*time.Second)))
	_, err = io.ReadAll(held)
	require.NoError(t, err, "a descendant still holds the pipe")
	assert.Equal(t, "kept\n", w.run(t, `cat file`))
}
