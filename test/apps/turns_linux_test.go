package apps

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
)

func TestAPauseLeavesTheChangeSetInTheInbox(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	busy := d.connect(mcptest.Modern, "--idle", "1h")
	require.False(t, busy.call("folders__write_file", d.Writing("busy.txt", "Draft").Arguments).IsError)
	require.Empty(t, d.inbox())

	c := d.connect(mcptest.Modern, "--as", "cursor", "--idle", "1ms")
	require.False(t, c.call("folders__write_file", d.Writing("a.txt", "Draft").Arguments).IsError)
	first := d.question()
	assert.Equal(t, "Cursor apply_changes", first.App+" "+first.Tool)

	require.False(t, c.call("folders__write_file", d.Writing("b.txt", "Draft").Arguments).IsError)
	d.eventually("the review to grow", func() bool { return len(d.question().Arguments) > len(first.Arguments) })
	d.answer(d.question(), "y")
	assert.FileExists(t, d.Path("b.txt"))
	assert.NoFileExists(t, d.Path("busy.txt"))
	assert.Regexp(t, "(?s)It was not run again.*2 files", c.call("folders__apply_changes", `{}`).text)
}

func TestAConnectedAppsConversationCanBeDeleted(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c := d.connect(mcptest.Modern, "--idle", "1ms")
	require.False(t, c.call("folders__write_file", d.Writing("a.txt", "Draft").Arguments).IsError)
	deleted := d.question().Conversation
	d.eventually("its turn to end", func() bool { return d.Command("conversations", "delete", deleted).Run() == nil })
	require.Empty(t, d.inbox())

	assert.True(t, c.call("folders__read_file", clitest.Object("path", d.Path("a.txt"))).IsError, "its change set went with it")
	sending := c.start(t.Context(), "mail__send_mail", toAda)
	assert.NotEqual(t, deleted, d.question().Conversation)
	d.answer(d.question(), "y")
	assert.False(t, (<-sending).IsError)
	d.Run("audit", "verify")
}

func TestALaterTurnPicksUpWhatAnotherConnectionLeft(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	leaving, staying := d.connect(mcptest.Modern, "--wait", "50ms"), d.connect(mcptest.Modern, "--idle", "1ms")
	leaving.until(waiting, "mail__send_mail", toAda)
	asked := d.question()
	require.False(t, staying.call("folders__write_file", d.Writing("a.txt", "Draft").Arguments).IsError)
	d.eventually("its turn to end", func() bool { return len(d.inbox()) == 2 })
	require.NoError(t, leaving.Close())
	d.answer(asked, "y")
	assert.Contains(t, staying.call("mail__send_mail", toAda).text, "It was not run again.")
	assert.Len(t, d.mail.Calls(), 1)
}
