//go:build unix

package opener

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

func reveal(path string) error {
	if runtime.GOOS == "darwin" {
		return launch("-R", path) // Opening the folder itself would start it, if it is an application.
	}
	return launch(filepath.Dir(path) + "/")
}

func launch(arguments ...string) error {
	cmd := exec.Command("xdg-open", arguments...)
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("open", arguments...)
	}
	// The program must outlive an interrupt at our terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		return err
	case <-time.After(time.Second):
		return nil // Some openers stay until the browser quits.
	}
}
