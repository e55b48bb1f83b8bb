//go:build unix

package launch

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"assent/policy/limits"
)

// login remembers the shell's answer briefly: servers that start together share
// one shell, and a runtime installed meanwhile is found at the next try.
var login struct {
	sync.Mutex
	shell, home string
	read        time.Time
	env         map[string]string
}

// loginEnvironment returns what the user's shell exports, or nothing if it does not say in time.
func loginEnvironment() map[string]string {
	const fresh = 10 * time.Second
	login.Lock()
	defer login.Unlock()
	shell, home := cmp.Or(os.Getenv("SHELL"), "/bin/sh"), os.Getenv("HOME")
	if login.shell != shell || login.home != home || time.Since(login.read) > fresh {
		login.env = askShell(shell)
		login.shell, login.home, login.read = shell, home, time.Now()
	}
	return login.env
}

func askShell(shell string) map[string]string {
	ctx, cancel := context.WithTimeout(context.Background(), limits.LoginShellTime)
	defer cancel()
	// Interactive, because version managers add themselves to the interactive profile.
	// The first NUL sets the answer apart from whatever a profile prints.
	cmd := exec.CommandContext(ctx, shell, "-l", "-i", "-c", `printf '\0'; /usr/bin/env -0`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // It must not take over our terminal.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 100 * time.Millisecond
	out, _ := cmd.Output() // A profile may fail and still have set PATH.
	env := map[string]string{}
	for _, pair := range strings.Split(string(out), "\x00")[1:] {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}
