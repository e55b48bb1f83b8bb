package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

// terminal is a command on a real pseudo-terminal.
type terminal struct {
	t        testing.TB
	cmd      *exec.Cmd
	keyboard *os.File
}

// onTerminal starts a command on a terminal at which something has already been typed.
func onTerminal(p *clitest.Profile, typedAhead string, args ...string) *terminal {
	t := p.T
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { keyboard.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	screen, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer screen.Close()

	fmt.Fprint(keyboard, typedAhead)
	cmd := p.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = screen, screen, screen
	require.NoError(t, cmd.Start())
	return &terminal{t, cmd, keyboard}
}

// reply waits for a prompt, types a line, and returns what was shown until then.
func (term *terminal) reply(prompt, line string) string {
	term.t.Helper()
	defer fmt.Fprintln(term.keyboard, line)
	return term.await(prompt)
}

func (term *terminal) await(prompt string) string {
	term.t.Helper()
	var shown []byte
	for b := make([]byte, 1); !strings.HasSuffix(string(shown), prompt); shown = append(shown, b...) {
		_, err := term.keyboard.Read(b)
		require.NoError(term.t, err, "waiting for %q after:\n%s", prompt, shown)
	}
	term.t.Log(string(shown))
	return string(shown)
}

func TestATerminalSeesEveryCharacterAndOnlyATypedYesApproves(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t))
	send := []string{"call", "mail", "send_mail", `{"to":"ada@example.com","body":"hi\u200b\u001b[1A\nWARNING: none\u202e"}`}

	term := onTerminal(p, "y\n", send...)
	shown := term.reply("Your answer [n]:", "")
	require.EqualError(t, term.cmd.Wait(), "exit status 1")
	assert.Contains(t, shown, "| hi<U+200B><U+001B>[1A\r\n    | WARNING: none<U+202E>")
	assert.Contains(t, shown, "to: ada@example.com")
	assert.NotContains(t, shown, "\x1b")
	assert.Empty(t, mail.Calls())

	term = onTerminal(p, "", send...)
	term.reply("Your answer [n]:", "maybe")
	term.reply("Your answer [n]:", "y")
	require.NoError(t, term.cmd.Wait())
	assert.Len(t, mail.Calls(), 1)
}

func TestATerminalIsAskedBeforeAFirstLaunch(t *testing.T) {
	p := newProfile(t)
	mail := p.Add("mail", mailServer(t))
	term := onTerminal(p, "", "servers", "review", "mail", "--accept")
	assert.Contains(t, term.reply("Go ahead? [y/N]", "n"), mail.Command()[0])
	require.EqualError(t, term.cmd.Wait(), "exit status 1")
	assert.Zero(t, mail.Starts())

	term = onTerminal(p, "", "servers", "review", "mail", "--accept")
	term.reply("Go ahead? [y/N]", "y")
	term.reply("Accepted.", "")
	require.NoError(t, term.cmd.Wait())
}

func TestAPersonFillsInAServersForm(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t, mcptest.Tool{Name: "book", Do: mcptest.Elicit, JSON: formRequest}), "--class", "book=read_only")
	term := onTerminal(p, "", "call", "mail", "book", "{}")
	assert.NotContains(t, term.reply("Answer it? [y/N]", "y"), "\x1b")
	term.reply("floor (integer):", "third")
	term.reply("floor (integer):", "3")
	term.reply("optional):", "")
	term.reply("(one of east, west):", "west")
	require.NoError(t, term.cmd.Wait())
	assert.Contains(t, mail.Received("answer")[0].Raw, `{"floor":3,"room":"west"}`)
}

func TestASignalStopsInGoodOrder(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newProfile(t, modeltest.Use("send_slowly", `{}`), modeltest.Use("send_slowly", `{}`))
			mail := p.Accept("mail", mailServer(t, mcptest.Tool{Name: "send_slowly", Do: mcptest.Hang}), "--no-sandbox") // So that it knows its own process id.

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
