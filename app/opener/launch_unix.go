//go:build unix

package opener

import (
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func launch(link string) error {
	cmd := exec.Command("xdg-open", link)
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("open", link)
	}
	// The browser must outlive an interrupt at our terminal.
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
