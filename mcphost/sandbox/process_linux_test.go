package sandbox

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/store"
)

// stubborn returns a wrapper whose child ignores the end of its input and TERM,
// and leaves the session. The returned function
// waits until no process has the child's pipe open, which is when all are dead.
func stubborn(t *testing.T, w world) (Spec, func()) {
	w.write(t, "home/work/file", "")
	pipe := w.path("home/work/alive")
	require.NoError(t, unix.Mkfifo(pipe, 0o600))
	alive, err := os.OpenFile(pipe, os.O_RDONLY|unix.O_NONBLOCK, 0)
	require.NoError(t, err)
	t.Cleanup(func() { closeAll(alive) })
	spec := w.shell(`trap '' TERM HUP; setsid sh -c 'exec 3>"$0"; echo ready; exec sleep 60' ` + pipe + ` & sleep 60`)
	spec.Folders = []store.Root{{Path: w.path("home/work")}}
	return spec, func() {
		require.NoError(t, alive.SetReadDeadline(time.Now().Add(30*time.Second)))
		_, err := io.ReadAll(alive)
		require.NoError(t, err, "a descendant is still running")
	}
}

func awaitReady(t *testing.T, out io.Reader) {
	line, _ := bufio.NewReader(out).ReadString('\n')
	require.Equal(t, "ready\n", line)
}

func eachLayer(t *testing.T, settings []setting, test func(*testing.T, world, setting)) {
	for _, s := range settings {
		t.Run(s.Name, func(t *testing.T) {
			s.use(t)
			test(t, newWorld(t), s)
		})
	}
}

func TestStopLeavesNoDescendant(t *testing.T) {
	eachLayer(t, []setting{off, wrapped, alone}, func(t *testing.T, w world, s setting) {
		spec, awaitDeath := stubborn(t, w)
		process, err := s.start(spec)
		require.NoError(t, err)
		awaitReady(t, process.Stdout)
		process.Stop()
		awaitDeath()
	})
}

func TestKilledAppLeavesNoDescendant(t *testing.T) {
	eachLayer(t, []setting{off, wrapped, alone}, func(t *testing.T, w world, s setting) {
		spec, awaitDeath := stubborn(t, w)
		app, out := w.startHost(t, s, spec)
		awaitReady(t, out)
		require.NoError(t, app.Process.Kill())
		awaitDeath()
	})
}

func TestStopAsksBeforeItKills(t *testing.T) {
	eachLayer(t, []setting{off, wrapped, alone}, func(t *testing.T, w world, s setting) {
		process, err := s.start(w.shell(`trap 'echo asked >&2; exit' TERM; echo ready; sleep 60 & wait`))
		require.NoError(t, err)
		awaitReady(t, process.Stdout)
		process.Stop()
		log, err := io.ReadAll(process.Stderr)
		require.NoError(t, err)
		assert.Contains(t, string(log), "asked")
	})
}

func TestExitKeepsStatusAndLastWordsAndEndsTheRest(t *testing.T) {
	eachLayer(t, []setting{off, wrapped, alone}, func(t *testing.T, w world, s setting) {
		process, err := s.start(w.shell(`sleep 600 & echo goodbye; exit 7`))
		require.NoError(t, err)
		var exit *exec.ExitError
		require.ErrorAs(t, process.Wait(), &exit)
		assert.Equal(t, 7, exit.ExitCode())
		out, err := io.ReadAll(process.Stdout)
		require.NoError(t, err)
		assert.Equal(t, "goodbye\n", string(out))
	})
}

func TestEnvironmentAndLastingHome(t *testing.T) {
	eachLayer(t, confining, func(t *testing.T, w world, s setting) {
		t.Setenv("OURS", "leaked")
		spec := w.shell(`echo x >>runs; echo x >"$TMPDIR/file"; cat ~/runs; echo "$GIVEN|$OURS$DISPLAY$XDG_CACHE_HOME"`)
		spec.Env = append(spec.Env, "GIVEN=a b=c", "DISPLAY=:9", "XDG_CACHE_HOME="+w.path("home/.cache"))
		assert.Equal(t, "x\na b=c|\n", s.output(t, spec))
		assert.Equal(t, "x\nx\na b=c|\n", s.output(t, spec))

		// Confining the server must not confine the app.
		_, err := os.ReadFile(w.path("home/.local/share/assent/assent.db"))
		assert.NoError(t, err)
	})
}

func TestGapMustBeAccepted(t *testing.T) {
	alone.use(t)
	w := newWorld(t)
	spec := w.shell("touch ~/ran")
	_, err := Start(spec)
	require.ErrorIs(t, err, ErrUnaccepted)
	assert.ErrorContains(t, err, Plan(spec).Gaps[0].Text)
	assert.NoDirExists(t, spec.Home)
	assert.NotEmpty(t, Status().Remedy)
}

func TestBrokenBubblewrapIsNoSilentFallback(t *testing.T) {
	wrapped.use(t)
	w := newWorld(t)
	spec := w.shell(":")
	require.Equal(t, Bubblewrap, Plan(spec).Layer)
	w.write(t, "broken/bwrap", "#!/bin/sh\nexit 1")
	t.Setenv("PATH", w.path("broken"))
	_, err := Start(spec)
	assert.ErrorIs(t, err, ErrUnaccepted)
}

func TestBadSpecNamesTheCause(t *testing.T) {
	w := newWorld(t)
	_, err := Start(w.spec(w.path("missing")))
	assert.ErrorContains(t, err, "There is no program at")
	spec := w.shell(":")
	spec.Dir = w.path("gone")
	_, err = Start(spec)
	assert.ErrorContains(t, err, "The working folder "+spec.Dir)
}

func TestDataFolderInsideARoot(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		w.write(t, "home/notes", "notes\n")
		spec := w.shell(`cd ` + w.path("home") + `; exec 2>/dev/null; cat notes .local/share/assent/assent.db
			echo x >.local/share/assent/planted; mv .local moved; mv .local/share .local/moved; echo x >~/state && echo home`)
		spec.Folders = []store.Root{{Path: w.path("home")}}
		if s == wrapped {
			assert.Equal(t, "notes\nhome\n", s.output(t, spec))
		} else {
			assert.Equal(t, "home\n", s.output(t, spec))
			assert.Contains(t, Plan(spec).Withheld[0].Reason, "Assent's own data")
		}
		assert.FileExists(t, spec.Hidden+"/assent.db")
		assert.NoFileExists(t, spec.Hidden+"/planted")
	})
}

func TestReadOnlyRootInsideAWritableOne(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		book := w.write(t, "home/work/old/shelf/book", "text")
		spec := w.shell(`cd ` + w.path("home/work") + `; echo x >old/shelf/book; mv old new; echo x >old/fresh`)
		spec.Folders = []store.Root{{Path: w.path("home/work/old/shelf"), ReadOnly: true}, {Path: w.path("home/work")}}
		if s == alone {
			_, err := s.start(spec)
			assert.ErrorContains(t, err, "although it is read-only")
			return
		}
		s.output(t, spec)
		assert.Equal(t, "text", readSmall(book))
		assert.FileExists(t, w.path("home/work/old/fresh"))
	})
}

func TestRootSwappedForALinkIsWithheld(t *testing.T) {
	eachLayer(t, confining, func(t *testing.T, w world, s setting) {
		w.write(t, "home/private/secret", "leaked")
		spec := w.shell("cat " + w.path("home/work/secret"))
		spec.Folders = []store.Root{{Path: w.link(t, "home/work", "private")}, {Path: w.path("unplugged")}}
		assert.NotContains(t, s.output(t, spec), "leaked")
		assert.Len(t, Plan(spec).Withheld, 2)
	})
}

func BenchmarkLaunch(b *testing.B) {
	for _, s := range []setting{off, wrapped, alone} {
		b.Run(s.Name, func(b *testing.B) {
			s.use(b)
			spec := newWorld(b).spec("/bin/echo")
			for b.Loop() {
				process, err := s.start(spec)
				require.NoError(b, err)
				_, err = process.Stdout.Read(make([]byte, 1))
				require.NoError(b, err)
				b.StopTimer()
				process.Stop()
				_, _ = process.Stdout.Close(), process.Stderr.Close()
				b.StartTimer()
			}
		})
	}
}
