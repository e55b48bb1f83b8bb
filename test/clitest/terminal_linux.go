package clitest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Terminal is a command on a real pseudo-terminal.
type Terminal struct {
	t        testing.TB
	Cmd      *exec.Cmd
	Keyboard *os.File
}

// OnTerminal starts a command on a terminal at which something has already been typed.
func (p *Profile) OnTerminal(typedAhead string, args ...string) *Terminal {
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
	return &Terminal{t, cmd, keyboard}
}

// Reply waits for a prompt, types a line, and returns what was shown until then.
func (term *Terminal) Reply(prompt, line string) string {
	term.t.Helper()
	defer fmt.Fprintln(term.Keyboard, line)
	return term.Await(prompt)
}

// Await returns what is shown up to a prompt.
func (term *Terminal) Await(prompt string) string {
	term.t.Helper()
	var shown []byte
	for b := make([]byte, 1); !strings.HasSuffix(string(shown), prompt); shown = append(shown, b...) {
		_, err := term.Keyboard.Read(b)
		require.NoError(term.t, err, "waiting for %q after:\n%s", prompt, shown)
	}
	term.t.Log(string(shown))
	return string(shown)
}
