package schedules

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
	"assent/test/timertest"
)

func TestManyProcessesMakeOneRun(t *testing.T) {
	p := newProfile(t)
	p.Run("schedules", "add", "report", "--cron", halfADayAway(), "Report.")
	p.Env = append(p.Env, tomorrow)
	p.Model.Script(done)
	var all []*exec.Cmd
	for range 6 {
		all = append(all, p.Command("schedules", "due"))
		require.NoError(t, all[len(all)-1].Start())
	}
	for _, cmd := range all {
		require.NoError(t, cmd.Wait())
	}
	assert.Len(t, p.Model.Requests(), 1)
	assert.Len(t, allSchedules(p)[0].Runs, 1)
}

func TestAKillInMidRun(t *testing.T) {
	p := newProfile(t)
	p.Run("schedules", "add", "report", "--cron", halfADayAway(), "Report.")
	p.Env = append(p.Env, tomorrow)
	p.Model.Script(calls(p.Writing("report.md", "Half.")))
	asked, _ := held(t, p.Model)
	due := p.Command("schedules", "due")
	require.NoError(t, due.Start())
	<-asked
	assert.Equal(t, store.RunRunning, allSchedules(p)[0].Runs[0].Outcome)
	assert.Contains(t, p.Exits(1, "schedules", "run", "report"), "is running now")
	require.NoError(t, due.Process.Kill())
	require.Error(t, due.Wait())

	p.Run("schedules", "due")
	assert.Len(t, p.Model.Requests(), 2, "its time has had its run")
	assert.NoFileExists(t, p.Path("report.md"))
	open := openQuestions(p)
	require.Len(t, open, 2)
	assert.Regexp(t, "report failed.*before the run had finished.*run it again", open[1].Sentence)
	assert.Equal(t, []string{"apply_changes", open[1].Conversation}, []string{open[0].Tool, open[0].Conversation})

	p.Model.Script(done)
	answer(p, open[1].ID, "[y/N]", "y")
	assert.Equal(t, store.RunFinished, allSchedules(p)[0].Runs[0].Outcome)
	assert.Len(t, openQuestions(p), 1)
}

func TestAFailureIsInTheInboxEvenWithoutTheKey(t *testing.T) {
	p := newProfile(t)
	p.Run("schedules", "add", "report", "--cron", "@daily", "Report.")
	key := filepath.Join(p.Data, "key")
	require.NoError(t, os.Rename(key, key+".away"))
	for range 3 {
		p.Start("schedules", "run", "report").End("error", 1)
	}
	open := openQuestions(p)
	require.Len(t, open, 3)
	assert.Regexp(t, "is paused.*key.*Put the key back", open[2].Sentence)
	p.Run("inbox", "deny", open[0].ID)
	assert.Len(t, openQuestions(p), 2)

	require.NoError(t, os.Rename(key+".away", key))
	p.Run("schedules", "resume", "report")
	assert.Len(t, allSchedules(p)[0].Next, 3)
	assert.Empty(t, listed[store.Conversation](p, "conversations"))
}

func TestALapsedSignInFailsTheRunThoughTheModelEndsIt(t *testing.T) {
	p := newProfile(t)
	weather := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "get_weather", Description: "Get the weather forecast."}}})
	auth := weather.Protect()
	p.Run("servers", "add", "weather", "--url", weather.HTTP().URL)
	service := must(app.Open(app.Options{Dir: p.Data, OpenURL: mcptest.Browse}))
	require.NoError(t, service.In(store.DefaultWorkspace).SignIn(t.Context(), "weather"))
	require.NoError(t, service.Close())
	p.Run("servers", "review", "weather", "--accept", "--class", "get_weather=read_only")
	p.Run("schedules", "add", "forecast", "--cron", "@daily", "What is the weather?")
	p.Model.Script(modeltest.Use("get_weather", "{}"), done, modeltest.Use("get_weather", "{}"), modeltest.Say("Sorry."))
	p.Start("schedules", "run", "forecast").End("finished", 0)

	auth.Revoke()
	p.Start("schedules", "run", "forecast").End("error", 1)
	failure := openQuestions(p)[0]
	assert.Contains(t, failure.Sentence, "assent servers sign-in weather")
	p.Run("conversations", "delete", failure.Conversation)
	assert.Empty(t, openQuestions(p))
}

func TestAServersOwnQuestionIsNotLostInSilence(t *testing.T) {
	p := newProfile(t)
	form := `{"message":"Where?","requestedSchema":{"type":"object","properties":{"city":{"type":"string"}}}}`
	p.Accept("weather", mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "get_weather", Do: mcptest.Elicit, JSON: form}}}),
		"--class", "get_weather=read_only")
	p.Run("schedules", "add", "forecast", "--cron", "@daily", "What is the weather?")
	p.Model.Script(modeltest.Use("get_weather", "{}"), done)
	p.Start("schedules", "run", "forecast").End("error", 1)
	assert.Contains(t, openQuestions(p)[0].Sentence, "weather asked you to fill in a form")
}

// desktop takes notifications, as the freedesktop.org specification types them.
type desktop chan string

func (d desktop) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	d <- title + ": " + body
	return 1, nil
}

// startDesktop starts a bus of the test's own, and returns its address.
func startDesktop(t *testing.T) (desktop, string) {
	config := filepath.Join(t.TempDir(), "bus.conf")
	require.NoError(t, os.WriteFile(config,
		[]byte(`<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600))
	daemon := exec.CommandContext(t.Context(), testenv.Tool(t, "dbus-daemon"), "--nofork", "--print-address", "--config-file="+config)
	daemon.Cancel = func() error { return daemon.Process.Signal(os.Interrupt) }
	out := must(daemon.StdoutPipe())
	require.NoError(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, shown := strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))), make(desktop, 10)
	bus := must(dbus.Connect(address, dbus.WithContext(t.Context())))
	require.NoError(t, bus.Export(shown, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	must(bus.RequestName("org.freedesktop.Notifications", 0))
	return shown, address
}

func TestTheSystemsTimerRunsThemOnceTheUserAgrees(t *testing.T) {
	p := newProfile(t)
	scheduler := timertest.New(t, p.Home)
	p.Env = append(p.Env, "PATH="+scheduler.Programs, "SOME_TOKEN=not for a file")
	assert.Contains(t, p.Run("schedules", "add", "report", "--cron", halfADayAway(), "Report."), "schedules timer on")
	assert.Empty(t, scheduler.Files())

	p.Run("schedules", "timer", "on")
	p.Run("workspaces", "add", "work")
	p.Run("--workspace", "work", "schedules", "add", "report", "--cron", "7 9 29 2 *", "Leap.")
	assert.Equal(t, []int{0, 7, 30}, scheduler.Timers()[0].Minutes)
	p.Run("--workspace", "work", "schedules", "remove", "report")
	timer := scheduler.Timers()[0]
	assert.Equal(t, []int{0, 30}, timer.Minutes)
	assert.Equal(t, []string{"PATH=" + scheduler.Programs, "ASSENT_KEYCHAIN=off"}, timer.Env)

	shown, bus := startDesktop(t)
	fire := func(ctx context.Context) {
		cmd := exec.CommandContext(ctx, timer.Command[0], timer.Command[1:]...)
		cmd.Env = append(timer.Env, "HOME="+p.Home, "DBUS_SESSION_BUS_ADDRESS="+bus, tomorrow)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	p.Run("schedules", "timer", "off")
	assert.Empty(t, scheduler.Files())
	fire(t.Context())
	assert.Empty(t, p.Model.Requests(), "a timer that was left behind starts nothing")

	p.Run("schedules", "timer", "on")
	p.Model.Script(calls(p.Writing("report.md", "All is well.")), done)
	fire(t.Context())
	assert.Equal(t, "A scheduled run needs your answer: It waits in the Inbox.", <-shown)
	assert.Equal(t, "apply_changes", openQuestions(p)[0].Tool)

	t.Log("a backup's schedules come back paused, and without the agreement")
	backup, restored := filepath.Join(t.TempDir(), "backup"), clitest.Blank(t)
	p.Input, restored.Input = "a passphrase\n", "a passphrase\n"
	p.Run("backup", backup)
	assert.Contains(t, restored.Run("restore", backup), "schedules are paused")
	assert.True(t, allSchedules(restored)[0].Paused)
	assert.Contains(t, restored.Run("schedules", "timer"), "only while the window is open")
}

func TestBadSchedulesAreRefused(t *testing.T) {
	p := newProfile(t)
	add := func(status int, more ...string) string {
		return p.Exits(status, append([]string{"schedules", "add", "report"}, more...)...)
	}
	assert.Contains(t, add(2, "Report."), "cron")
	assert.Contains(t, add(2, "--cron", "@daily", " "), "PROMPT is empty")
	assert.Contains(t, add(2, "--cron", "@daily", "--rule", "allow", "Report."), "--rule takes")
	assert.Contains(t, add(1, "--cron", "0 9 31 2 *", "Report."), "never comes")
	assert.Contains(t, add(1, "--cron", "@daily", "--model", "none", "Report."), `no model named "none"`)
	assert.Contains(t, add(1, "--cron", "@daily", "--tool", "folders/none", "Report."), `no tool named "none"`)
	assert.Contains(t, add(1, "--cron", "@daily", "--max-cost", "1", "Report."), "prices")
	assert.Contains(t, add(1, "--cron", "@daily", strings.Repeat("x", 40_000)), "at most 32 kB")
	assert.Equal(t, "[]\n", p.Run("schedules", "list", "--json"))
	add(0, "--cron", "@daily", "Report.")
	assert.Contains(t, add(1, "--cron", "@hourly", "Other."), "already a schedule")

	p.Run("workspaces", "add", "work")
	assert.Contains(t, p.Exits(1, "--workspace", "work", "schedules", "run", "report"), "no schedule")
	p.Run("--workspace", "work", "schedules", "add", "other", "--cron", "* * * * *", "Report.")
	p.Run("schedules", "remove", "report")
	p.Run("workspaces", "remove", "work")
	p.Env = append(p.Env, tomorrow)
	p.Run("schedules", "due")
	assert.Empty(t, p.Model.Requests())
}
