package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestATerminalSeesEveryCharacterAndOnlyATypedYesApproves(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t))
	send := []string{"call", "mail", "send_mail", `{"to":"ada@example.com","body":"hi\u200b\u001b[1A\nWARNING: none\u202e"}`}

	term := p.OnTerminal("y\n", send...)
	shown := term.Reply("Your answer [n]:", "")
	require.EqualError(t, term.Cmd.Wait(), "exit status 1")
	assert.Contains(t, shown, "| hi<U+200B><U+001B>[1A\r\n    | WARNING: none<U+202E>")
	assert.Contains(t, shown, "to: ada@example.com")
	assert.NotContains(t, shown, "\x1b")
	assert.Empty(t, mail.Calls())

	term = p.OnTerminal("", send...)
	term.Reply("Your answer [n]:", "maybe")
	term.Reply("Your answer [n]:", "y")
	require.NoError(t, term.Cmd.Wait())
	assert.Len(t, mail.Calls(), 1)
}

func TestATerminalIsAskedBeforeAFirstLaunch(t *testing.T) {
	p := newProfile(t)
	mail := p.Add("mail", mailServer(t))
	term := p.OnTerminal("", "servers", "review", "mail", "--accept")
	assert.Contains(t, term.Reply("Go ahead? [y/N]", "n"), mail.Command()[0])
	require.EqualError(t, term.Cmd.Wait(), "exit status 1")
	assert.Zero(t, mail.Starts())

	term = p.OnTerminal("", "servers", "review", "mail", "--accept")
	term.Reply("Go ahead? [y/N]", "y")
	term.Reply("Accepted.", "")
	require.NoError(t, term.Cmd.Wait())
}

func TestAPersonFillsInAServersForm(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t, mcptest.Tool{Name: "book", Do: mcptest.Elicit, JSON: formRequest}), "--class", "book=read_only")
	term := p.OnTerminal("", "call", "mail", "book", "{}")
	assert.NotContains(t, term.Reply("Answer it? [y/N]", "y"), "\x1b")
	term.Reply("floor (integer):", "third")
	term.Reply("floor (integer):", "3")
	term.Reply("optional):", "")
	term.Reply("(one of east, west):", "west")
	require.NoError(t, term.Cmd.Wait())
	assert.Contains(t, mail.Received("answer")[0].Raw, `{"floor":3,"room":"west"}`)
}

func TestASignalStopsInGoodOrder(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newProfile(t, modeltest.Use("send_slowly", `{}`), modeltest.Use("send_slowly", `{}`))
			// So that it knows its own process id.
			mail := p.Accept("mail", mailServer(t, mcptest.Tool{Name: "send_slowly", Do: mcptest.Hang}), "--no-sandbox")

			s := p.Start("run", "Send it.")
			s.Await("approval")
			require.NoError(t, s.Cmd.Process.Signal(signal))
			assert.Equal(t, "cancelled", s.Await("call").Status)
			s.End("stopped", 1)

			s = p.Start("run", "Send it.")
			id := s.Await("approval").ID
			s.Answer(id, "approve")
			mail.Await("tools/call", 1)
			require.NoError(t, s.Cmd.Process.Signal(signal))
			assert.Equal(t, "unknown", s.Await("call").Status)
			s.End("stopped", 1)
			assert.ErrorIs(t, syscall.Kill(mail.Received("tools/call")[0].PID, 0), syscall.ESRCH, "the server is gone")

			p.Run("audit", "resolve", id, "happened")
			p.Run("audit", "verify")
		})
	}
}

func TestAClosedPipeStopsTheRun(t *testing.T) {
	closed := make(chan struct{})
	p := newProfile(t, modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		<-closed
		return modeltest.Step{Text: "Nobody reads this.", End: modeltest.Hang}
	}})
	s := p.Start("run", "Speak.")
	require.NoError(t, s.Output.Close())
	close(closed)
	require.EqualError(t, s.Cmd.Wait(), "exit status 1")
}

func TestWithNoCommandTheWindowBesideTheProgramStarts(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "assent")
	require.NoError(t, exec.Command("cp", testenv.Assent(t), program).Run())
	out, err := exec.Command(program).CombinedOutput()
	require.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(out), "assent-desktop, is not in")

	require.NoError(t, os.Symlink(testenv.Tool(t, "uname"), filepath.Join(dir, "assent-desktop")))
	out, err = exec.Command(program).Output()
	require.NoError(t, err)
	assert.Equal(t, "Linux\n", string(out))
}
