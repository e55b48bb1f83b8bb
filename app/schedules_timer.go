package app

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"assent/app/timer"
	"assent/mcphost/schedule"
	"assent/policy/problem"
	"assent/store"
)

// Timer says whether schedules run while the window is closed.
type Timer struct {
	On bool `json:"on"`
	// Means names what starts them on this system.
	Means string `json:"means"`
}

func systemTimer() timer.System { return timer.For(runtime.GOOS) }

// installedTimer describes the timer as it was last installed, and is empty unless the user has agreed to one.
func (s *Service) installedTimer() string {
	settings, _ := s.store.Settings() // What cannot be read was not agreed to.
	return settings[store.TimerSetting]
}

func (s *Service) timerAgreed() bool { return s.installedTimer() != "" }

// Timer implements [SchedulesAPI].
func (s scheduleService) Timer() (Timer, error) {
	return Timer{s.timerAgreed(), systemTimer().Name()}, nil
}

// SetTimer implements [SchedulesAPI].
func (s scheduleService) SetTimer(on bool) error {
	unlock, err := s.store.Lock(s.life, store.TimerSetting)
	if err != nil {
		return err
	}
	defer unlock()
	job := timer.Job{Profile: s.store.Dir()}
	if !on {
		// The agreement ends first, so that a timer which cannot be removed starts nothing.
		record := s.settingRecord("You let schedules run only while the window is open.")
		if err := s.store.SetSetting(store.TimerSetting, "", record); err != nil {
			return err
		}
		s.changed()
		return systemTimer().Remove(job)
	}
	if job, err = s.timerJob(); err != nil {
		return err
	}
	if err := systemTimer().Install(job); err != nil {
		return err
	}
	record := s.settingRecord("You let schedules run while the window is closed.")
	return s.applyConfig(s.store.AgreeToTimer(describeJob(job), record))
}

// updateTimer makes the system's timer fit the schedules, if the user has agreed to one.
func (s *Service) updateTimer() error {
	if !s.timerAgreed() {
		return nil
	}
	unlock, err := s.store.Lock(s.life, store.TimerSetting)
	if err != nil {
		return err
	}
	defer unlock()
	job, err := s.timerJob()
	if installed := s.installedTimer(); err != nil || installed == "" || installed == describeJob(job) {
		return err
	}
	if running, err := s.store.Running(); err != nil {
		return err
	} else if len(running) > 0 && systemTimer().Interrupts() {
		return problem.New("It is changed when the window next opens.", "The system's timer cannot be changed during a run.")
	}
	if err := systemTimer().Install(job); err != nil {
		return err
	}
	return s.store.SetPreference(store.TimerSetting, describeJob(job))
}

// describeJob returns a description of a timer's job, for comparing. It leaves out the environment, which differs between the
// window and each terminal.
func describeJob(job timer.Job) string {
	return fmt.Sprintf("%q %q %v", job.Program, job.Profile, job.Minutes)
}

func (s *Service) timerJob() (job timer.Job, err error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return job, err
	}
	if job.Program, err = exec.LookPath(filepath.Join(filepath.Dir(self), "assent")); err != nil {
		return job, problem.New("Install Assent again.", "The command-line program, assent, is not in %s.", filepath.Dir(self))
	}
	// Clocks change on the hour, so a look then finds a slot that summer time has skipped.
	job.Profile, job.Minutes = s.store.Dir(), []int{0}
	all, err := s.store.Schedules()
	for _, stored := range all {
		if times, err := schedule.Parse(stored.Cron); err == nil {
			job.Minutes = append(job.Minutes, times.Minutes()...)
		}
	}
	job.Minutes = slices.Compact(slices.Sorted(slices.Values(job.Minutes)))
	// Servers need the user's PATH. No other variable is copied into a file, since it may hold a secret.
	for _, name := range []string{"PATH", "ASSENT_KEYCHAIN"} {
		if value := os.Getenv(name); value != "" {
			job.Env = append(job.Env, name+"="+value)
		}
	}
	return job, err
}
