package window

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
	"assent/test/testenv"
	"assent/test/timertest"
)

// zoned sets the window's time zone. Going from twelve hours west to fourteen east is how a real process sees a day pass.
func (s *scene) zoned(zone string, scheduler *timertest.Scheduler) {
	s.Env = []string{"TZ=" + zone, "PATH=" + scheduler.Programs + ":" + testenv.Path()}
}

func TestAWeeklyReportRunsWithTheWindowClosed(t *testing.T) {
	t.Parallel()
	s := settled(t)
	scheduler := timertest.New(t, s.Home)
	s.zoned("Etc/GMT+12", scheduler)
	s.Restart()
	s.press("Schedules")
	s.Role("heading", "No schedules yet").Wait()
	s.look("schedules-empty")

	t.Log("a conversation becomes a schedule, for a time that is half a day away")
	s.press("New conversation")
	s.ask("Write a report on my notes.", modeltest.Say("Nothing to report."))
	s.answered("Nothing to report.")
	s.press("Repeat on a schedule…")
	form := s.Role("dialog", "New schedule")
	form.Role("textbox", "Name").Fill("Weekly report")
	at := time.Now().In(time.FixedZone("", -12*3600)).Add(12 * time.Hour)
	form.Role("combobox", "Hour").Script(nil, `const list = arguments[0];
		list.selectedIndex = arguments[1]; list.dispatchEvent(new Event("change", { bubbles: true }))`, at.Hour())
	form.Role("checkbox", "Mon").Click()
	form.Text("No day of the week is chosen.").Wait()
	form.Role("checkbox", at.Format("Mon")).Click()
	form.Text("Next: " + at.Format("Mon")).Wait()
	s.look("schedule-new")
	form.Text("Model, tools, rules and budget").Click()
	form.Role("combobox", "Tools").Choose("Only those that I tick")
	form.Role("checkbox", "folders").Click()
	s.press("Add a rule…")
	s.Role("dialog", "New rule").Role("textbox", "Folder").Fill(s.folder + "/../Kitchen")
	s.Role("dialog", "New rule").Role("combobox", "Rule").Choose("Block deleting under a folder")
	s.press("Add this rule")
	form.Text("Block deleting under " + s.folder).Wait()
	s.look("schedule-details")
	s.press("Make this schedule")
	s.Text("Every " + at.Format("Monday at ")).Wait()
	require.Empty(t, scheduler.Files())
	s.press("Also while it is closed…")
	s.look("schedule-agree")
	s.press("Allow")
	s.Text("Schedules also run while Assent is closed.").Wait()
	s.Quit()

	s.zoned("Etc/GMT-14", scheduler)
	s.model.Script(s.writing("report.md", "Repaint in March.\n"), modeltest.Say("The report is ready."))
	timer := scheduler.Timers()[0]
	fire := exec.Command(timer.Command[0], timer.Command[1:]...)
	fire.Env = s.Environ()
	out, err := fire.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, []string{"Write a report on my notes."}, s.model.Last().Texts("user"))
	require.NoFileExists(t, s.path("report.md"))

	s.Restart()
	s.waiting(1)
	s.inbox().Click()
	s.Role("heading", "Weekly report").Wait()
	s.press("Creates 1 file")
	s.preview().Text("Repaint in March.").Wait()
	s.press("Apply")
	s.Role("heading", "Nothing waits for you").Wait()
	s.Until("the report", func() error { return exec.Command("test", "-s", s.path("report.md")).Run() })
	require.Equal(t, "Repaint in March.\n", s.read("report.md"))

	t.Log("a failure is in the inbox with its remedy, and can be run again from there")
	s.press("Schedules")
	s.model.Script(modeltest.Step{Status: 401, Body: `{"error":{"message":"bad key"}}`})
	s.press("Run now: Weekly report")
	s.waiting(1)
	s.Text("· Failed").Click()
	s.look("schedules")
	s.inbox().Click()
	s.Text("The run failed on").Wait()
	s.look("inbox-failure")
	s.model.Script(modeltest.Say("All is well."))
	s.press("Run again")
	s.Role("heading", "Nothing waits for you").Wait()
	s.press("Schedules")
	s.Text("· Finished").Wait()

	t.Log("it opens for editing as it was saved")
	s.choose("Options for the schedule Weekly report", "Edit…")
	s.press("Remove: Block deleting")
	s.Role("combobox", "Repeat").Choose("Every month")
	s.press("Save")
	s.Text("On day 1 of every month").Wait()
	s.press("Rules")
	s.Role("heading", "No rules yet").Wait()
}
