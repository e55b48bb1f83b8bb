package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"assent/mcphost/inbox"
	"assent/policy/limits"
	"assent/store"
)

// Clock is the time as schedules see it.
type Clock interface {
	// Now is in the computer's time zone.
	Now() time.Time
	After(time.Duration) <-chan time.Time
}

type systemClock struct{}

// Now reads the zone anew where it can, since Go reads it once and the window may stay open through a journey.
func (systemClock) Now() time.Time {
	if _, fixed := os.LookupEnv("TZ"); !fixed {
		data, _ := os.ReadFile("/etc/localtime") // Without it, the zone of the launch holds.
		if zone, err := time.LoadLocationFromTZData("Local", data); err == nil {
			return time.Now().In(zone)
		}
	}
	return time.Now()
}

func (systemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

func (s *Service) clock() Clock { return cmp.Or[Clock](s.options.Clock, systemClock{}) }

func (s *Service) now() time.Time { return s.clock().Now() }

// pauseIfCopied pauses the schedules if this profile is a copy of another. It must run before anything reads the schedules or
// the timer.
func (s *Service) pauseIfCopied() {
	if paused, _ := s.store.PauseIfCopied(); paused { // Nothing falls due while this fails.
		s.notice("Assent's data has been copied or moved, so its schedules are paused. Resume those that should run here.")
	}
}

// dueSlot returns the slot for which a schedule should run now, or zero.
func (s *Service) dueSlot(stored store.Schedule, now time.Time) (store.Slot, error) {
	times, done, err := s.timesOf(stored, now)
	if err != nil || stored.Paused {
		return 0, err
	}
	return times.Due(done, now), nil
}

// dueSchedules returns the schedules of every workspace that should run now.
func (s *Service) dueSchedules() (due []store.Schedule, err error) {
	if _, err := s.store.PauseIfCopied(); err != nil { // It may have failed at launch.
		return nil, err
	}
	lost, err := s.store.SettleLostRuns()
	if len(lost) > 0 {
		s.announce(store.RunFailed, false)
	}
	all, unread := s.store.Schedules()
	for _, stored := range all {
		slot, unknown := s.dueSlot(stored, s.now())
		if err = errors.Join(err, unknown); slot != 0 {
			due = append(due, stored)
		}
	}
	return due, errors.Join(err, unread)
}

// RunDue runs the schedules that are due, and those that fall due meanwhile, since the system starts no second
// copy of a command that is still running. It also follows the tasks that earlier runs left.
// A run's failure is in the inbox, and is no error here.
func (s *Service) RunDue(ctx context.Context) (err error) {
	s.runSchedules(ctx, false, func(failure error) { err = errors.Join(err, failure) })
	return err
}

// runSchedulesWhileOpen runs the schedules for as long as the window is open.
func (s *Service) runSchedulesWhileOpen() {
	var told string
	tell := func(err error) {
		if err != nil && err.Error() != told && s.life.Err() == nil {
			told = err.Error()
			s.notice("Schedules may not run on time. " + told)
		}
	}
	tell(s.updateTimer()) // Assent may have moved.
	s.runSchedules(s.life, true, tell)
}

// runSchedules starts the schedules that are due. It checks the wall clock each minute instead of setting a timer for each,
// because timers stand still while the computer sleeps.
func (s *Service) runSchedules(ctx context.Context, stay bool, report func(error)) {
	type ending struct {
		schedule string
		err      error
	}
	ended := make(chan ending)
	// What ends these runs is the system or a closing window, and never the user's Stop. So their servers' tasks go on.
	closing, cutShort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutShort(nil)
	defer context.AfterFunc(ctx, func() { cutShort(inbox.ErrClosing) })()
	// tried keeps a schedule that is running elsewhere, or cannot start, from being tried again within the minute.
	running, tried := map[string]bool{}, map[string]bool{}
	// The window follows every task in its upkeep. Following is nil when there is nothing more to wait for.
	var following chan error
	if !stay {
		following = make(chan error)
		go func(done chan<- error) { done <- s.resumeTasksOfRuns(closing) }(following)
	}
	for ctx.Err() == nil {
		now := s.now()
		due, err := s.dueSchedules()
		report(err)
		for _, stored := range due {
			if !running[stored.ID] && !tried[stored.ID] && len(running) < limits.RunsAtOnce {
				running[stored.ID], tried[stored.ID] = true, true
				go func() {
					_, err := s.In(stored.Workspace).scheduleService.run(closing, stored, true)
					ended <- ending{stored.ID, err}
				}()
			}
		}
		if len(running) == 0 && following == nil && !stay {
			return
		}
		select {
		case e := <-ended:
			delete(running, e.schedule)
			if !errors.Is(e.err, store.ErrBusy) && !errors.Is(e.err, store.ErrNotFound) && !errors.Is(e.err, inbox.ErrClosing) {
				report(e.err)
			}
		case err := <-following:
			following = nil
			report(err)
		case <-s.clock().After(now.Truncate(time.Minute).Add(time.Minute).Sub(now)):
			clear(tried)
		case <-ctx.Done():
		}
	}
	for range running {
		<-ended
	}
	if following != nil {
		<-following
	}
}
