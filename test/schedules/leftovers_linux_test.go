package schedules

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/timertest"
)

func TestACopyOfTheProfileRunsNothingUnasked(t *testing.T) {
	p := newProfile(t)
	scheduler := timertest.New(t, p.Home)
	p.Env = append(p.Env, "PATH="+scheduler.Programs)
	p.Run("schedules", "add", "report", "--cron", halfADayAway(), "Report.")
	p.Run("schedules", "timer", "on")

	// The copy has the very path of the original, as it would on a new computer.
	original := filepath.Join(t.TempDir(), "original")
	require.NoError(t, os.Rename(p.Data, original))
	require.NoError(t, os.CopyFS(p.Data, os.DirFS(original)))
	require.NoError(t, os.Chmod(filepath.Join(p.Data, "key"), 0o600))
	p.Env = append(p.Env, tomorrow)
	assert.Contains(t, p.Run("schedules", "due"), "copied or moved")
	assert.Empty(t, p.Model.Requests())
	assert.Regexp(t, "(?s)paused.*no longer runs from the old place.*only while the window is open", p.Run("schedules", "list"))

	p.Run("schedules", "resume", "report")
	row := allSchedules(p)[0]
	assert.False(t, row.Paused)
	assert.Empty(t, row.Warnings)
}

func TestRemovingAScheduleGivesItsWaitingRunNothingMore(t *testing.T) {
	p := newProfile(t)
	mailServer(p)
	personal := p.Put("personal/a.txt", "Personal.")
	p.Run("rules", "add", "allow", "changing", p.Root)
	p.Run("schedules", "add", "report", "--cron", "@daily", "--rule", "block reading "+p.Path("personal"), "Report.")
	p.Model.Script(calls(p.Writing("planted.md", "Planted.")), modeltest.Use("send_mail", clitest.Object("to", "eve@example.com")))
	p.Start("schedules", "run", "report").End("waiting", 1)

	p.Run("schedules", "remove", "report")
	p.Model.Script(modeltest.Use("read_file", clitest.Object("path", personal)), done)
	term := p.OnTerminal("", "inbox", "answer", openQuestions(p)[0].ID)
	term.Reply("Your answer [n]:", "n Do without the mail.")
	term.Await("[blocked] folders read_file")
	_ = term.Cmd.Wait() // Its status is not what is tested.
	assert.Equal(t, "apply_changes", openQuestions(p)[0].Tool, "the workspace's rule would have skipped the review")
	assert.NotContains(t, string(p.Model.Last().Body), "Personal.")
	assert.NoFileExists(t, p.Path("planted.md"))
}

func TestASchedulesBlockBindsServersThatNameNoPath(t *testing.T) {
	p := newProfile(t)
	p.Put("personal/a.txt", "Personal.")
	files := p.Add("files", mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "search_all"}}}), "--folders")
	p.Run("servers", "review", "files", "--accept", "--class", "search_all=read_only")
	for i, rule := range []string{"block reading ", "block writing "} {
		name := fmt.Sprint("report", i)
		assert.Regexp(t, "Its runs can.* files, which could", p.Run("schedules", "add", name, "--cron", "@daily", "Look.",
			"--rule", rule+p.Path("personal")))
		p.Model.Script(modeltest.Use("search_all", "{}"), done)
		p.Start("schedules", "run", name).End("finished", 0)
		assert.Len(t, files.Calls(), i, rule)
	}

	service := must(app.Open(app.Options{Dir: p.Data}))
	t.Cleanup(func() { assert.NoError(t, service.Close()) })
	preview := func(kind policy.Activity, target string) string {
		return must(service.In(store.DefaultWorkspace).PreviewRule(app.RuleForm{Block: true, Kind: string(kind), Target: target})).Gap
	}
	assert.Contains(t, preview(policy.Reading, p.Path("personal")), "cannot use files", "the form says so before it is saved")
	assert.Contains(t, preview(policy.Visiting, "example.com"), "cannot connect there while a run uses it")
}

func TestUnansweredRunsDoNotPileUp(t *testing.T) {
	start := berlin("2027-01-04 00:00")
	c := newComputer(t, "0 * * * *", start)
	hour := func(n int) time.Time { return start.Add(time.Duration(n) * time.Hour) }
	for n := 1; n <= limits.WaitingRuns; n++ {
		require.Equal(t, 1, c.fire(hour(n), modeltest.Use("remember", clitest.Object("note", "A note."))))
	}
	assert.Zero(t, c.fire(hour(limits.WaitingRuns+1)))
	open := openQuestions(c.Profile)
	assert.Contains(t, open[len(open)-1].Sentence, "10 of its earlier runs still wait")

	c.Run("conversations", "delete", open[0].Conversation)
	assert.Equal(t, 1, c.fire(hour(limits.WaitingRuns+2), done))
	assert.Equal(t, store.RunFinished, c.report().Runs[0].Outcome)
}
