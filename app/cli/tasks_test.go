package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
)

func TestATaskIsResumedAfterAKill(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t, mcptest.Tool{Name: "send_all", Description: "Send every email.", Task: true}))
	mail.ChangeQuietly(func(s *mcptest.Script) { s.Tasks = mcptest.TasksWork })
	s := p.Start("call", "mail", "send_all", `{"to":"everyone"}`)
	s.Answer(s.Await("approval").ID, "approve")
	mail.Await("tasks/get", 1)
	assert.Contains(t, p.Run("tasks", "list"), "No task was left running.")
	require.NoError(t, s.Cmd.Process.Kill())
	s.Wait()

	assert.Contains(t, p.Run("tasks", "list"), "send_all")
	mail.ChangeQuietly(func(s *mcptest.Script) { s.Tasks = mcptest.TasksEnd })
	assert.Contains(t, p.Run("tasks", "resume"), `{"to":"everyone"}`)
	assert.Contains(t, p.Run("tasks", "list"), "No task was left running.")
	p.Run("audit", "verify")
	assert.Len(t, mail.Calls(), 1)
}
