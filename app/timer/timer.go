// Package timer has the system's own scheduler start Assent: a systemd user timer, launchd or Task Scheduler.
//
// A profile has one timer, which starts "assent schedules due" at some minutes of every hour, on waking
// and on signing in. That command decides what is due, so the three systems need not agree about
// calendars or summer time, and a timer that fires too often does no harm.
package timer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"assent/policy/problem"
)

// patience bounds one request to the system's scheduler.
const patience = 30 * time.Second

// Job is what a timer starts, and when.
type Job struct {
	// Program is the command-line program, and Profile the data folder. Both are absolute.
	Program, Profile string
	// Minutes are minutes of the hour, sorted.
	Minutes []int
	// Env holds NAME=VALUE pairs. Task Scheduler needs none, since it gives a task the user's own.
	Env []string
}

// name returns the timer's name, which is different for each profile.
func (j Job) name() string { return fmt.Sprintf("assent-%.6x", sha256.Sum256([]byte(j.Profile))) }

func (j Job) command() []string { return []string{j.Program, "schedules", "due", "--data", j.Profile} }

// System is one system's scheduler. Both methods can be repeated.
type System interface {
	// Install makes the profile's timer, or replaces it.
	Install(Job) error
	// Remove takes away the timer of a job's profile, if it has one.
	Remove(Job) error
	// Name is what the user would know it by.
	Name() string
	// Interrupts reports whether Install and Remove end a run that the timer has started.
	Interrupts() bool
}

// For returns the scheduler of an operating system, named as in GOOS.
func For(system string) System {
	switch system {
	case "darwin":
		return launchd{}
	case "windows":
		return taskScheduler{}
	}
	return systemd{}
}

// check refuses what none of the three formats can hold.
func (j Job) check() error {
	for _, text := range slices.Concat(j.command(), j.Env) {
		if strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text) {
			return problem.New("Give it a plainer name.", "%q has a character that the system's scheduler cannot take.", text)
		}
	}
	return nil
}

// run makes a request of the system's scheduler.
func run(program string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err != nil {
		return problem.New("Schedules still run while the window is open.",
			"The system's scheduler could not be used: %s: %.300s (%w).", program, strings.TrimSpace(string(out)), err)
	}
	return nil
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
