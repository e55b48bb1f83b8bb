// Package timertest stands in for systemctl, launchctl and schtasks, so that no test touches a real service manager.
//
//	scheduler := timertest.New(t, home) // put scheduler.Programs first on PATH
//
// A stand-in is strict: it reads the timer's files as its system would, shares no code with the product, and refuses any
// request, setting or order of requests that it does not know.
package timertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Timer is what a system would start, and at which minutes of each hour.
type Timer struct {
	Command, Env []string
	Minutes      []int
}

// state is what a scheduler has read, and what of that it has been told to run.
type state struct {
	Broken         bool
	Loaded, Active map[string]Timer
	Enabled        map[string]bool
}

var programs = map[string]func(s *state, home string, args []string) error{
	"systemctl": systemctl, "launchctl": launchctl, "schtasks": schtasks,
}

func statePath(home string) string { return filepath.Join(home, "scheduler.json") }

func load(home string) (s state, err error) {
	data, err := os.ReadFile(statePath(home))
	return s, errors.Join(err, json.Unmarshal(data, &s))
}

func (s state) save(home string) error {
	data, err := json.Marshal(s)
	return errors.Join(err, os.WriteFile(statePath(home), data, 0o600))
}

// The stand-ins are the test binary itself, started under their names.
func init() {
	program := programs[filepath.Base(os.Args[0])]
	if program == nil {
		return
	}
	home := os.Getenv("HOME")
	s, err := load(home)
	if s.Broken {
		err = errors.New("Failed to connect")
	} else if err == nil {
		err = errors.Join(program(&s, home, os.Args[1:]), s.save(home))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Scheduler is the stand-ins of one home folder.
type Scheduler struct {
	// Programs is the folder that holds them.
	Programs string
	t        testing.TB
	home     string
}

// New makes stand-ins for programs that are started with that HOME.
func New(t testing.TB, home string) *Scheduler {
	s := &Scheduler{t.TempDir(), t, home}
	self, err := os.Executable()
	require.NoError(t, errors.Join(err, os.MkdirAll(home, 0o700)))
	for name := range programs {
		require.NoError(t, os.Symlink(self, filepath.Join(s.Programs, name)))
	}
	require.NoError(t, state{Loaded: map[string]Timer{}, Active: map[string]Timer{}, Enabled: map[string]bool{}}.save(home))
	return s
}

// Break makes every request fail from now on.
func (s *Scheduler) Break() { require.NoError(s.t, state{Broken: true}.save(s.home)) }

// Timers returns those that fire both now and after a restart.
func (s *Scheduler) Timers() (timers []Timer) {
	now, err := load(s.home)
	require.NoError(s.t, err)
	for _, name := range slices.Sorted(maps.Keys(now.Active)) {
		require.True(s.t, now.Enabled[name], "%s would not outlast a restart", name)
		timers = append(timers, now.Active[name])
	}
	return timers
}

// Files returns the units, agents and tasks that lie under the home folder.
func (s *Scheduler) Files() (files []string) {
	require.NoError(s.t, filepath.WalkDir(s.home, func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".timer", ".service", ".plist", ".xml"}, filepath.Ext(path)) {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func unknown(args []string) error { return fmt.Errorf("unknown request %q", args) }
