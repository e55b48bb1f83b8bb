package schedules

import (
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/inbox"
	"assent/mcphost/schedule"
	"assent/store"
	"assent/test/clitest"
	"assent/test/modeltest"
)

// clock is fake time. Every wait ends when it is next set.
type clock struct {
	mu     sync.Mutex
	now    time.Time
	waits  []chan time.Time
	onWait func(time.Duration)
}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *clock) After(d time.Duration) <-chan time.Time {
	wait := make(chan time.Time, 1)
	c.mu.Lock()
	c.waits = append(c.waits, wait)
	c.mu.Unlock()
	if c.onWait != nil {
		c.onWait(d)
	}
	return wait
}

func (c *clock) set(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, wait := range c.waits {
		wait <- now
	}
	c.now, c.waits = now, nil
}

func berlin(clock string) time.Time { return in("Europe/Berlin", clock) }

func in(zone, clock string) time.Time {
	return must(time.ParseInLocation("2006-01-02 15:04", clock, must(time.LoadLocation(zone))))
}

// computer is a profile whose services share a fake clock.
type computer struct {
	*clitest.Profile
	*clock
	notified chan string
}

// newComputer has one schedule, "report", which was made at a time.
func newComputer(t *testing.T, cron string, made time.Time) *computer {
	c := &computer{Profile: newProfile(t), clock: &clock{now: made}, notified: make(chan string, 100)}
	c.using(func(w *app.Workspace) {
		must(w.SaveSchedule(app.ScheduleForm{Name: "report", Prompt: "Report.", When: schedule.Choice{Cron: cron}}))
	})
	return c
}

func (c *computer) open(window bool) *app.Workspace {
	notify := func(title, _ string) { c.notified <- title }
	service := must(app.Open(app.Options{Dir: c.Data, Clock: c.clock, Notify: notify, Window: window}))
	c.T.Cleanup(func() { assert.NoError(c.T, service.Close()) })
	return service.In(store.DefaultWorkspace)
}

func (c *computer) using(do func(*app.Workspace)) {
	w := c.open(false)
	do(w)
	assert.NoError(c.T, w.Close())
}

// fire is the system's timer firing at a time. It returns how many requests the model then got.
func (c *computer) fire(now time.Time, steps ...modeltest.Step) int {
	c.set(now)
	c.Model.Script(steps...)
	before := len(c.Model.Requests())
	c.using(func(w *app.Workspace) { require.NoError(c.T, w.RunDue(c.T.Context())) })
	return len(c.Model.Requests()) - before
}

func (c *computer) report() (row app.Schedule) {
	c.using(func(w *app.Workspace) { row = must(w.Schedules())[0] })
	return row
}

var done = modeltest.Say("Done.")

func TestRunsMissedInSleepHappenOnce(t *testing.T) {
	c := newComputer(t, "0 9 * * MON", berlin("2027-01-04 10:00"))
	assert.Zero(t, c.fire(berlin("2027-01-11 08:59")), "a time before it was made is not made up for")
	assert.Equal(t, 1, c.fire(berlin("2027-01-11 09:00"), done))
	assert.Equal(t, "A scheduled run has finished", <-c.notified)
	assert.Equal(t, 1, c.fire(berlin("2027-02-10 14:12"), done), "four Mondays later")
	assert.Zero(t, c.fire(berlin("2027-02-10 14:13")))
	assert.True(t, berlin("2027-02-15 09:00").Equal(c.report().Next[0]))

	t.Log("what it missed while it was paused stays missed")
	c.using(func(w *app.Workspace) { require.NoError(t, w.PauseSchedule("report", true)) })
	assert.Zero(t, c.fire(berlin("2027-02-16 09:00")))
	c.using(func(w *app.Workspace) { require.NoError(t, w.PauseSchedule("report", false)) })
	assert.Zero(t, c.fire(berlin("2027-02-16 10:00")))
}

func TestNoChangeOfClocksDoublesARun(t *testing.T) {
	c := newComputer(t, "30 2 * * *", berlin("2027-03-27 12:00"))
	assert.Equal(t, 1, c.fire(berlin("2027-03-28 03:00"), done), "02:30 never came")
	assert.Zero(t, c.fire(berlin("2027-03-28 03:30")))

	first := in("UTC", "2027-10-31 00:30").In(berlin("2027-01-01 00:00").Location())
	assert.Equal(t, 1, c.fire(first, done))
	assert.Zero(t, c.fire(first.Add(time.Hour)), "02:30 came twice")
	assert.Zero(t, c.fire(in("America/Los_Angeles", "2027-10-31 02:30")), "a flight west")
	assert.Zero(t, c.fire(berlin("2027-03-28 03:00")), "a clock that was put far back")
	assert.Zero(t, c.fire(berlin("2027-10-31 12:00")), "and put right")

	t.Log("deleting a run's conversation does not free its time, and a clock that was far ahead does not end the schedule")
	c.Run("conversations", "delete", c.report().Runs[0].Conversation)
	assert.Equal(t, 1, c.fire(berlin("2035-01-01 12:00"), done))
	assert.Zero(t, c.fire(berlin("2027-10-31 13:00")))
	assert.Equal(t, 1, c.fire(berlin("2027-11-01 02:30"), done))
}

func TestTheOpenWindowRunsThemAndALongRunSkipsItsNextTime(t *testing.T) {
	c := newComputer(t, "0 * * * *", berlin("2027-01-04 08:30"))
	waiting := make(chan struct{}, 100)
	c.onWait = func(time.Duration) { waiting <- struct{}{} }
	window := c.open(true)
	<-waiting
	asked, release := held(t, c.Model)
	c.set(berlin("2027-01-04 09:00"))
	<-asked
	assert.Zero(t, c.fire(berlin("2027-01-04 10:00")), "another process must not overlap it")
	assert.ErrorIs(t, window.RemoveSchedule("report"), store.ErrBusy)
	release()
	assert.Equal(t, "A scheduled run has finished", <-c.notified)
	assert.Zero(t, c.fire(berlin("2027-01-04 10:01")))
	require.NoError(t, window.Close())

	t.Log("closing the window in mid-run is a failure that says so")
	asked, _ = held(t, c.Model)
	c.set(berlin("2027-01-04 11:00"))
	window = c.open(true)
	<-asked
	require.NoError(t, window.Close())
	assert.Equal(t, "A scheduled run failed", <-c.notified)
	assert.Contains(t, openQuestions(c.Profile)[0].Sentence, "Assent was closed")
}

func TestThreeFailuresInARowPauseIt(t *testing.T) {
	c := newComputer(t, "0 * * * *", berlin("2027-01-04 00:30"))
	refused := modeltest.Step{Status: http.StatusUnauthorized, Body: `{"error":{"message":"bad key"}}`}
	for hour, step := range []modeltest.Step{refused, refused, done, refused, refused} {
		c.fire(berlin("2027-01-04 01:00").Add(time.Duration(hour)*time.Hour), step)
		require.False(t, c.report().Paused)
		<-c.notified
	}
	c.fire(berlin("2027-01-04 06:00"), refused)
	assert.Equal(t, "A schedule was paused", <-c.notified)
	assert.Zero(t, c.fire(berlin("2027-01-04 07:00")))

	w := c.open(false)
	open := must(w.Inbox())
	require.Len(t, open, 5)
	assert.True(t, open[4].Failure.Paused)
	assert.Contains(t, open[4].Failure.Remedy, "key")
	c.Model.Script(done)
	var answers []inbox.Answer
	for _, q := range open {
		answers = append(answers, inbox.Answer{ID: q.ID, Choice: inbox.Approve})
	}
	require.NoError(t, w.Answer(t.Context(), answers))
	assert.Error(t, w.Answer(t.Context(), answers), "a second click runs nothing")
	assert.Empty(t, must(w.Inbox()))
	row := c.report()
	assert.Equal(t, []any{false, store.RunFinished}, []any{row.Paused, row.Runs[0].Outcome})
}

func TestAMissedRunWaitsForTheNetwork(t *testing.T) {
	c := newComputer(t, "0 9 * * *", berlin("2027-01-04 08:00"))
	// Only this test uses that loopback address, so nothing else can take the port meanwhile.
	const address = "127.0.15.1:8015"
	model := must(url.Parse(c.Model.URL))
	c.Run("models", "remove", "mock")
	c.Run("models", "add", "mock", "--api", "chat", "--url", "http://"+address+model.Path, "--model", modeltest.ID, "--context", "100000")
	link := &http.Server{Handler: c.Model.Handler}
	t.Cleanup(func() { _ = link.Close() })
	c.onWait = func(d time.Duration) {
		if d < time.Minute { // Any other wait is for the next minute.
			listener := must(net.Listen("tcp", address))
			go func() { _ = link.Serve(listener) }()
			c.set(c.Now())
		}
	}
	assert.Equal(t, 1, c.fire(berlin("2027-01-04 12:00"), done))
	assert.Equal(t, store.RunFinished, c.report().Runs[0].Outcome)
}
