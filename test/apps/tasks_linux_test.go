package apps

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
)

func TestATaskOutlivesItsConnection(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"told to end": syscall.SIGTERM, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			bulk := d.Accept("bulk", mcptest.New(t, mcptest.Script{Tasks: mcptest.TasksWork, Tools: []mcptest.Tool{{Name: "send_all", Task: true}}}))
			c := d.connect(mcptest.Modern)
			c.start(t.Context(), "bulk__send_all", toAda)
			d.answer(d.question(), "y")
			bulk.Await("tasks/get", 1)
			require.NoError(t, c.cmd.Process.Signal(signal))
			d.eventually("the task to be left", func() bool { return strings.Contains(d.Run("tasks", "list"), "send_all") })

			bulk.ChangeQuietly(func(s *mcptest.Script) { s.Tasks = mcptest.TasksEnd })
			collected := d.connect(mcptest.Legacy).call("bulk__send_all", toAda)
			assert.False(t, collected.IsError)
			assert.Contains(t, collected.text, "Hello")
			assert.Len(t, bulk.Calls(), 1)
			assert.Empty(t, bulk.Received("tasks/cancel"))
		})
	}
}
