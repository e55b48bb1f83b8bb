package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"assent/policy/problem"
)

const windowProgram = "assent-desktop"

// windowPath finds the window program, which lies beside this one.
func windowPath() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), windowProgram))
	if err != nil {
		return "", problem.New(`Build it with "make build", or see "assent --help" for what works without it.`,
			"The window program, %s, is not in %s.", windowProgram, filepath.Dir(self))
	}
	return path, nil
}

// openWindow runs the window program until it ends.
func openWindow() error {
	path, err := windowPath()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	window := exec.CommandContext(ctx, path)
	window.Stdout, window.Stderr = os.Stdout, os.Stderr
	window.Cancel = func() error { return window.Process.Signal(syscall.SIGTERM) }
	if err := window.Run(); err != nil && ctx.Err() == nil {
		return problem.New(`"assent doctor" may say why.`, "The window ended with an error: %w.", err)
	}
	return nil
}
