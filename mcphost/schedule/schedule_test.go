package schedule_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/schedule"
	"assent/store"
)

func parse(t *testing.T, expression string) schedule.Times {
	t.Helper()
	times, err := schedule.Parse(expression)
	require.NoError(t, err)
	return times
}

func at(t *testing.T, zone, clock string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	moment, err := time.ParseInLocation("2006-01-02 15:04", clock, location)
	require.NoError(t, err)
	return moment
}

// live looks at the clock each minute, and returns when it would have run.
func live(times schedule.Times, from time.Time, span time.Duration) (ran []time.Time) {
	done := schedule.SlotAt(from)
	for now := from; now.Before(from.Add(span)); now = now.Add(time.Minute) {
		if slot := times.Due(done, now); slot != 0 {
			done, ran = slot, append(ran, now)
		}
	}
	return ran
}

func TestDaylightSavingNeitherSkipsNorDoubles(t *testing.T) {
	for _, c := range []struct{ zone, from, cron, want string }{
		{"Europe/Berlin", "2027-03-27 00:00", "30 2 * * *", "27 02:30 +01, 28 03:00 +02, 29 02:30 +02"},
		{"Europe/Berlin", "2027-10-30 00:00", "30 2 * * *", "30 02:30 +02, 31 02:30 +02, 01 02:30 +01"},
		{"America/New_York", "2027-11-06 00:00", "30 1 * * *", "06 01:30 -04, 07 01:30 -04, 08 01:30 -05"},
		{"America/Santiago", "2027-09-03 12:00", "0 0 * * *", "04 00:00 -04, 05 01:00 -03, 06 00:00 -03"},
	} {
		var got []string
		for _, ran := range live(parse(t, c.cron), at(t, c.zone, c.from), 70*time.Hour) {
			got = append(got, ran.Format("02 15:04 -07"))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), c.zone)
	}
}

func TestTheTimesShownAreTheTimesRun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	starts := []time.Time{
		at(t, "Europe/Berlin", "2027-03-27 20:00"), at(t, "Europe/Berlin", "2027-10-30 20:00"),
		at(t, "Australia/Lord_Howe", "2027-10-02 20:00"), at(t, "Australia/Lord_Howe", "2027-04-03 20:00"),
		at(t, "Pacific/Apia", "2011-12-29 20:00"),
	}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 60 {
		times := parse(t, pick("0", "15", "*/20", "10,45")+" "+pick("*", "2", "1-3", "*/2", "0,9")+" * * *")
		from := starts[random.IntN(len(starts))]
		ran := live(times, from, 36*time.Hour)
		require.NotEmpty(t, ran)
		for i, shown := range times.Coming(0, from, len(ran)) {
			require.True(t, shown.Equal(ran[i]), "%s from %s: shown %s, ran %s", times.Cron, from, shown, ran[i])
		}
	}
}

func TestAWrongClockNeitherRepeatsARunNorEndsTheSchedule(t *testing.T) {
	times, monday := parse(t, "0 9 * * MON"), at(t, "Europe/Berlin", "2027-01-04 09:00")
	ran := schedule.SlotAt(monday)
	due := func(since, last store.Slot, now time.Time) store.Slot {
		return times.Due(schedule.Done(since, last, now), now)
	}
	assert.Zero(t, due(ran, 0, time.Unix(86400, 0)), "a flat battery")
	assert.Zero(t, due(ran, ran, at(t, "America/New_York", "2027-01-04 09:00")), "a flight west")
	next := monday.AddDate(0, 0, 7)
	assert.Equal(t, schedule.SlotAt(next), due(schedule.SlotAt(monday.AddDate(5, 0, 0)), ran, next), "a clock that was years ahead")
}

func TestPlainChoices(t *testing.T) {
	for expression, words := range map[string]string{
		"0 * * * *": "every hour, on the hour", "20 * * * *": "every hour, at 20 past", "@daily": "every day at 00:00",
		"5 7 * * MON-FRI": "every weekday at 07:05", "0  9 * * 1": "every Monday at 09:00", "0 9 * * 7": "every Sunday at 09:00",
		"0 18 * * 1,3,5": "every Monday, Wednesday and Friday at 18:00", "0 9 15 * *": "on day 15 of every month at 09:00",
		"0 9 L * *": "on the last day of every month at 09:00", "0 9 31 * *": "", "0 9 1 * 1": "", "*/5 * * * *": "", "0 9 1-31 * 1": "",
		"0 9 * 6 *": "", "0 9 * * 5#2": "", "0 9 */2 * *": "", "0 9 29 2 *": "",
	} {
		times := parse(t, expression)
		if assert.Equal(t, words == "", times.Choice().Repeat == schedule.Custom, expression); words != "" {
			assert.Equal(t, words, times.String())
		}
	}
}

func TestBadExpressionsAreNamed(t *testing.T) {
	for expression, cause := range map[string]string{
		"": "not a cron expression", "every monday": "not a cron expression", "0 0 9 * * 1": "not a cron expression", "61 9 * * *": "61",
		"0 9 30 2 *": "never comes", "@every 5m": "no time of day", "TZ=UTC 0 9 * * *": "time zone", strings.Repeat("1,", 400): "at most",
	} {
		_, err := schedule.Parse(expression)
		assert.ErrorContains(t, err, cause, expression)
	}
}

// Whatever is accepted has times to come, and its plain choice has the very same.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"0 9 * * MON", "@weekly", "0 9 L * *", "*/7 1-5 1,15 JAN 7", "0 0 15W * 5#L", "0 9 ? * 5-1", "3 * * * *",
	} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, expression string) {
		times, err := schedule.Parse(expression)
		if err != nil {
			return
		}
		same, err := times.Choice().Times()
		require.NoError(t, err)
		coming := times.Coming(0, now, 10)
		require.Equal(t, coming, same.Coming(0, now, 10))
		for _, moment := range coming {
			require.Equal(t, schedule.SlotAt(moment), times.Due(0, moment))
		}
	})
}
