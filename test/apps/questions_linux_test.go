package apps

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
)

func TestTheUserDecidesAnEffect(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c := d.connect(mcptest.Modern, "--as", "claude-desktop")
	sending := c.start(t.Context(), "mail__send_mail", toAda)
	q := d.question()
	assert.Equal(t, []string{"This goes to ada@example.com, which you have not approved before."}, q.Warnings)
	assert.Contains(t, d.Run("inbox", "list"), "Claude Desktop: ")
	require.Empty(t, d.mail.Calls())
	shown := d.answer(q, "y")
	assert.Contains(t, shown, "Claude Desktop asks this.")
	assert.NotContains(t, shown, "type")
	assert.False(t, (<-sending).IsError)

	sending = c.start(t.Context(), "mail__send_mail", toAda)
	q = d.question()
	assert.Empty(t, q.Warnings, "the connection remembers the approved recipient")
	d.Run("inbox", "deny", q.ID)
	denied := <-sending
	assert.True(t, denied.IsError)
	assert.Contains(t, denied.text, "The user said no.")
	assert.Len(t, d.mail.Calls(), 1)
}

func TestTheSameCallPicksUpItsQuestionAndRunsOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c := d.connect(mcptest.Legacy, "--wait", "50ms")
	assert.True(t, c.until(waiting, "mail__send_mail", toAda).IsError)
	q := d.question()
	c.until(waiting, "mail__send_mail", `{ "body": "Hell\u006f", "to": "ada@example.com" }`)
	assert.Equal(t, q.ID, d.question().ID)

	d.answer(q, "y")
	d.mail.Await("effect", 1)
	assert.False(t, c.until("Hello", "mail__send_mail", toAda).IsError)
	assert.Empty(t, d.inbox())

	c.until(waiting, "mail__send_mail", toAda) // Once its result is collected, the same call is a new one.
	d.Run("inbox", "deny", d.question().ID)
	assert.True(t, c.until("The user said no.", "mail__send_mail", toAda).IsError)
	assert.Len(t, d.mail.Calls(), 1)
}

func TestAPausedQuestionRunsWhereItIsAnswered(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.pauseQuestionsSoon()
	c := d.connect(mcptest.Modern)
	assert.Contains(t, c.call("mail__send_mail", toAda).text, waiting)
	require.True(t, d.question().Paused)
	d.answer(d.question(), "y")
	collected := c.call("mail__send_mail", toAda)
	assert.False(t, collected.IsError)
	assert.Contains(t, collected.text, "It was not run again.")
	assert.Len(t, d.mail.Calls(), 1)

	require.False(t, c.call("folders__write_file", d.Writing("a.txt", "Draft").Arguments).IsError)
	assert.Contains(t, c.call("folders__apply_changes", `{}`).text, waiting)
	d.answer(d.question(), "y")
	assert.Contains(t, c.call("folders__apply_changes", `{}`).text, "1 file")
	assert.Contains(t, c.call("folders__apply_changes", `{}`).text, "Nothing is staged")
}

func TestAQuestionOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c := d.connect(mcptest.Legacy, "--wait", "50ms")
	c.until(waiting, "mail__send_mail", toAda)
	first := d.question()
	require.NoError(t, c.cmd.Process.Kill())
	c.Close()

	c = d.connect(mcptest.Legacy, "--wait", "50ms")
	c.until(waiting, "mail__send_mail", toAda)
	d.eventually("the question to be taken up", func() bool { return d.question().ID != first.ID })
	require.NoError(t, c.Close())
	require.True(t, d.question().Paused)
	d.answer(d.question(), "y")

	stranger := d.connect(mcptest.Legacy, "--as", "codex", "--wait", "50ms")
	stranger.until(waiting, "mail__send_mail", toAda)
	d.Run("inbox", "deny", d.question().ID)

	collected := d.connect(mcptest.Modern).call("mail__send_mail", toAda)
	assert.False(t, collected.IsError)
	assert.Contains(t, collected.text, "Hello")
	assert.Len(t, d.mail.Calls(), 1)
}

func TestAGrantLastsForItsConnection(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Run("servers", "review", "mail", "--accept", "--class", "get_status=sensitive_read")
	c := d.connect(mcptest.Modern)
	reading := c.start(t.Context(), "mail__get_status", `{}`)
	d.answer(d.question(), "1")
	require.False(t, (<-reading).IsError)
	assert.False(t, c.call("mail__get_status", `{}`).IsError)

	d.connect(mcptest.Modern, "--wait", "50ms").until(waiting, "mail__get_status", `{}`)
	assert.Len(t, d.mail.Calls(), 2)
}

func TestACancelledCallWithdrawsItsQuestion(t *testing.T) {
	t.Parallel()
	d := newDesk(t, mcptest.Tool{Name: "get_forever", Do: mcptest.Hang})
	for i, protocol := range []string{mcptest.Legacy, mcptest.Modern} {
		c := d.connect(protocol)
		ctx, cancel := context.WithCancel(t.Context())
		c.start(ctx, "mail__get_forever", `{}`)
		d.mail.Await("tools/call", i+1)
		c.start(ctx, "mail__send_mail", toAda)
		d.question()
		cancel()
		d.eventually("the question to go", func() bool { return len(d.inbox()) == 0 })
		d.mail.Await("notifications/cancelled", i+1)
	}
	assert.Len(t, d.mail.Calls(), 2)
}

func TestASlowCallIsNotSentAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t, mcptest.Tool{Name: "get_forever", Do: mcptest.Hang})
	c := d.connect(mcptest.Modern, "--wait", "50ms")
	assert.Contains(t, c.call("mail__get_forever", `{}`).text, "Not finished yet")
	d.mail.Await("tools/call", 1)
	assert.Contains(t, c.call("mail__get_forever", `{}`).text, "Not finished yet")
	require.NoError(t, c.Close())
	assert.Len(t, d.Calls(), 1)
}

func TestAnAppsOwnShellCannotApproveItsQuestion(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sending := d.connect(mcptest.Modern, "--as", "gemini").start(t.Context(), "mail__send_mail", toAda)
	q := d.question()
	d.Env = []string{"GEMINI_CLI=1"}
	require.Error(t, d.OnTerminal("y\n", "inbox", "answer", q.ID).Cmd.Wait())
	require.Equal(t, q.ID, d.question().ID)
	require.Empty(t, d.mail.Calls())

	d.Env = nil
	d.answer(q, "y")
	assert.False(t, (<-sending).IsError)
}
