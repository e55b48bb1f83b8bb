//go:build unix

package timer_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app/timer"
	"assent/test/timertest"
)

// computer gives the test a home, and a PATH that has only the stand-ins.
func computer(t *testing.T) (*timertest.Scheduler, timer.Job) {
	home := t.TempDir()
	scheduler := timertest.New(t, home)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("PATH", scheduler.Programs)
	job := timer.Job{
		Program: filepath.Join(home, "My Apps & <é>", "assent"), Profile: filepath.Join(home, `it's $HOME; a\b\`), Minutes: []int{0, 5, 30},
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(job.Program), 0o700))
	require.NoError(t, os.WriteFile(job.Program, []byte("#!/bin/sh\n"), 0o700))
	return scheduler, job
}

func TestEachSystemStartsExactlyTheCommand(t *testing.T) {
	for _, name := range []string{"linux", "darwin", "windows"} {
		t.Run(name, func(t *testing.T) {
			scheduler, job := computer(t)
			if name != "windows" {
				job.Profile, job.Env = job.Profile+` "100%h"`, []string{`PATH=/a b:/"c":/100%h:/$d`}
			}
			system := timer.For(name)
			require.NoError(t, system.Remove(job), "removing what is not there")
			require.NoError(t, system.Install(job))
			command := []string{job.Program, "schedules", "due", "--data", job.Profile}
			want := timertest.Timer{Command: command, Env: job.Env, Minutes: job.Minutes}
			assert.Equal(t, []timertest.Timer{want}, scheduler.Timers())

			job.Minutes = nil
			for minute := range 60 {
				job.Minutes = append(job.Minutes, minute)
			}
			require.NoError(t, system.Install(job))
			want.Minutes = job.Minutes
			assert.Equal(t, []timertest.Timer{want}, scheduler.Timers(), "a second install replaces the first")

			other := job
			other.Profile = t.TempDir()
			require.NoError(t, system.Install(other))
			require.Len(t, scheduler.Timers(), 2)
			require.NoError(t, system.Remove(other))
			assert.Equal(t, []timertest.Timer{want}, scheduler.Timers())
			require.NoError(t, system.Remove(job))
			assert.Empty(t, scheduler.Timers())
			assert.Empty(t, scheduler.Files())
		})
	}
}

func TestARefusalLeavesNothingBehind(t *testing.T) {
	for _, name := range []string{"linux", "darwin", "windows"} {
		scheduler, job := computer(t)
		injected := job
		injected.Profile += "\nExecStartPre=/bin/false"
		assert.ErrorContains(t, timer.For(name).Install(injected), "cannot take")
		scheduler.Break()
		assert.ErrorContains(t, timer.For(name).Install(job), "still run while the window is open")
		assert.Empty(t, scheduler.Files(), name)
	}
}

// "verify" reads the files that it is given, and speaks to no service manager.
func TestSystemdAcceptsTheUnits(t *testing.T) {
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	scheduler, job := computer(t)
	job.Env = []string{"PATH=/a b:/100%"}
	require.NoError(t, timer.For("linux").Install(job))
	cmd := exec.Command(analyze, append([]string{"--user", "--man=no", "verify"}, scheduler.Files()...)...)
	private := t.TempDir()
	cmd.Env = []string{"HOME=" + private, "XDG_RUNTIME_DIR=" + private, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + private + "/none"}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.NotContains(t, string(out), "assent-", "a setting that systemd ignores is only a warning")
}
