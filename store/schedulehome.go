package store

import (
	"fmt"
	"os"
)

// A copy of a profile, or a restored backup, has the same schedules as the original, which may still run them.
// So the profile notes where the user last set a schedule going, and pauses them all wherever else it is opened.

// homeSetting holds [Store.profileIdentity] as it then was. It is absent once the schedules have been paused for that reason.
const homeSetting = "schedule-home"

// profileIdentity returns a value that differs between this profile and any copy of it, even one at the same path on another computer.
func (s *Store) profileIdentity() (string, error) {
	info, err := os.Stat(s.path(databaseName))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%q %d", s.dir, fileIdentity(info)), nil
}

func (s *Store) markHome(t *tx) {
	home, err := s.profileIdentity()
	t.fail(err)
	t.exec(putSetting, homeSetting, home)
}

// AgreeToTimer stores the user's agreement to runs with the window closed, with a description of the timer.
func (s *Store) AgreeToTimer(installed string, r Record) error {
	return s.configure(ProfileScope, r, func(t *tx) {
		t.exec(putSetting, TimerSetting, installed)
		s.markHome(t)
	})
}

// PauseIfCopied pauses the schedules of a profile that has been copied or moved, and ends the agreement to the timer.
// It reports whether this call paused any. It needs no key.
func (s *Store) PauseIfCopied() (paused bool, err error) {
	settings, err := s.Settings()
	was := settings[homeSetting]
	if err != nil || was == "" {
		return false, err
	}
	if home, err := s.profileIdentity(); err != nil || home == was {
		return false, err
	}
	err = s.write(func(t *tx) { paused = t.settings()[homeSetting] == was && t.leaveHome() })
	return paused && err == nil, err
}

// SchedulesArrived reports whether the schedules came from elsewhere, and none has been set going here since.
func (s *Store) SchedulesArrived() bool {
	settings, err := s.Settings()
	return err == nil && settings[homeSetting] == ""
}

func (t *tx) leaveHome() (paused bool) {
	t.exec(`DELETE FROM settings WHERE key IN (?, ?)`, TimerSetting, homeSetting)
	return t.exec(`UPDATE schedules SET paused = 1 WHERE NOT paused`) > 0
}

// pauseSchedules pauses a backup's schedules.
func (s *Store) pauseSchedules(notes []string) ([]string, error) {
	var paused bool
	err := s.write(func(t *tx) { paused = t.leaveHome() })
	if paused {
		notes = append(notes, "The schedules are paused, since another computer may still run them. Resume those that should run here.")
	}
	return notes, err
}
