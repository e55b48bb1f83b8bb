// Package schedule says when a schedule runs. It is pure: the caller gives the time.
//
// Times are reckoned on the wall clock, as slots, and each slot runs once. That one rule settles every change of
// clocks. A slot that summer time skips is overdue as soon as the clock has jumped, like one that was missed in
// sleep. A slot that comes twice, because the clock was put back or the computer was carried west, is already taken.
package schedule

import (
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"assent/policy/problem"
	"assent/store"
)

const (
	longestExpression = 500
	// searchYears is enough to find 29 February across a century.
	searchYears = 9
	// drift is more than any two time zones differ by. A slot that is further ahead was read from a clock that was wrong.
	drift = 2 * 24 * 60 * 60
)

const cronRemedy = `Give five fields: minute, hour, day of the month, month and day of the week. "0 9 * * MON" is every Monday at 09:00.`

// Times is a cron expression that has been read.
type Times struct {
	spec *cron.SpecSchedule
	// Cron is the expression, with single spaces.
	Cron string
}

// Parse reads a cron expression of five fields, or a name such as @daily.
func Parse(expression string) (Times, error) {
	text := strings.Join(strings.Fields(expression), " ")
	switch {
	case len(text) > longestExpression:
		return Times{}, problem.New(cronRemedy, "A cron expression can have at most %d characters.", longestExpression)
	case strings.Contains(text, "TZ="):
		return Times{}, problem.New("Leave the time zone out.", "A schedule follows this computer's clock, and cannot name a time zone.")
	}
	const syntax = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.Extended | cron.DowOrDom
	parsed, err := cron.MustNewParser(syntax).WithMaxSearchYears(searchYears).Parse(text)
	if err != nil {
		return Times{}, problem.New(cronRemedy, "%.100q is not a cron expression (%.200s).", text, err.Error())
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return Times{}, problem.New(cronRemedy, "%.100q names no time of day.", text)
	}
	spec.Location = time.UTC
	t := Times{spec, text}
	if t.next(0) == 0 {
		return Times{}, problem.New("Check the day and the month.", "%.100q names a date that never comes.", text)
	}
	return t, nil
}

// SlotAt returns what the clock reads at a time, in that time's zone.
func SlotAt(t time.Time) store.Slot {
	_, offset := t.Zone()
	return store.Slot(t.Unix() + int64(offset))
}

// Horizon is the latest slot that can have come from a clock that agrees with now.
func Horizon(now time.Time) store.Slot { return SlotAt(now) + drift }

// Done returns the slot up to which nothing is due, given the schedule's Since and its last slot within the [Horizon].
func Done(since, last store.Slot, now time.Time) store.Slot {
	if since > Horizon(now) && last != 0 {
		return last
	}
	return max(since, last)
}

func reading(slot store.Slot) time.Time { return time.Unix(int64(slot), 0).UTC() }

func slotOf(t time.Time) store.Slot {
	if t.IsZero() {
		return 0
	}
	return SlotAt(t)
}

// next returns the first slot after another, or zero.
func (t Times) next(after store.Slot) store.Slot { return slotOf(t.spec.Next(reading(after))) }

// Due returns the latest slot that has come and is after done, or zero. However many were missed, they make one run.
func (t Times) Due(done store.Slot, now time.Time) store.Slot {
	if slot := slotOf(t.spec.Prev(reading(SlotAt(now) + 1))); slot > done {
		return slot
	}
	return 0
}

// Coming returns the next n times, in now's zone, that are after both now and done.
func (t Times) Coming(done store.Slot, now time.Time, n int) (times []time.Time) {
	for slot := t.next(max(done, SlotAt(now))); slot != 0 && len(times) < n; {
		at := reached(slot, now.Location())
		times, slot = append(times, at), t.next(SlotAt(at))
	}
	return times
}

// reached returns the first moment at which a zone's clock reads a slot, or has jumped past it.
func reached(slot store.Slot, zone *time.Location) time.Time {
	for at := reading(slot - drift).In(zone); ; {
		_, end := at.ZoneBounds()
		if at = at.Add(time.Duration(max(slot-SlotAt(at), 0)) * time.Second); end.IsZero() || at.Before(end) {
			return at
		}
		at = end
	}
}

// Minutes returns the minutes of the hour at which a slot can lie.
func (t Times) Minutes() (minutes []int) {
	for minute := range 60 {
		if t.spec.Minute&(1<<minute) != 0 {
			minutes = append(minutes, minute)
		}
	}
	return minutes
}
