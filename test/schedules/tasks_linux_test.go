package schedules

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// shutDownMidRun has the system end a run whose two calls are tasks. The server then finishes them.
func shutDownMidRun(t *testing.T, p *clitest.Profile) *mcptest.Server {
	tools := []mcptest.Tool{{Name: "get_report", Task: true}}
	reports := p.Accept("reports", mcptest.New(t, mcptest.Script{Tasks: mcptest.TasksWork, Tools: tools}), "--class", "get_report=read_only")
	p.Run("schedules", "add", "report", "--cron", halfADayAway(), "Report.")
	p.Env = append(p.Env, tomorrow)
	both := modeltest.Use("get_report", `{"on":"sales"}`)
	both.Calls = append(both.Calls, modeltest.Use("get_report", `{"on":"costs"}`).Calls...)
	p.Model.Script(both)
	due := p.Command("schedules", "due")
	require.NoError(t, due.Start())
	profile := must(store.Open(p.Data))
	defer profile.Close()
	require.Eventually(t, func() bool { return len(must(profile.RunningTasks())) == 2 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, due.Process.Signal(syscall.SIGTERM))
	_ = due.Wait() // Its status says only that it was stopped.
	assert.Equal(t, store.RunFailed, allSchedules(p)[0].Runs[0].Outcome)
	require.Empty(t, reports.Received("tasks/cancel"))

	reports.ChangeQuietly(func(s *mcptest.Script) { s.Tasks = mcptest.TasksEnd })
	return reports
}

func TestTheNextLookAtWhatIsDueFollowsARunsTasks(t *testing.T) {
	p := newProfile(t)
	reports := shutDownMidRun(t, p)
	p.Run("schedules", "due")
	assert.Contains(t, p.Run("tasks", "list"), "No task")
	assert.Equal(t, 2, strings.Count(p.Run("audit", "list", "--tool", "get_report"), "succeeded"))
	assert.Len(t, reports.Calls(), 2)
	assert.Len(t, p.Model.Requests(), 1)
}

func TestAShutdownLeavesARunsTasksRunning(t *testing.T) {
	p := newProfile(t)
	reports := shutDownMidRun(t, p)
	printed := p.Run("tasks", "resume")
	assert.Contains(t, printed, `{"on":"sales"}`)
	assert.Contains(t, printed, `{"on":"costs"}`)
	assert.Len(t, reports.Calls(), 2)
}

func TestARunDoesNotWaitForAServerBeyondItsTime(t *testing.T) {
	p := newProfile(t)
	tools := []mcptest.Tool{{Name: "get_report", Task: true}}
	p.Accept("reports", mcptest.New(t, mcptest.Script{Tasks: mcptest.TasksWork, Tools: tools}), "--class", "get_report=read_only")
	p.Run("schedules", "add", "report", "--cron", "@daily", "--max-time", "1s", "Report.")
	p.Model.Script(modeltest.Use("get_report", "{}"))
	p.Start("schedules", "run", "report").End("step_limit", 1)
	assert.Contains(t, openQuestions(p)[0].Sentence, "its budget of 1 second")
	assert.Contains(t, p.Run("tasks", "list"), "No task")
}
