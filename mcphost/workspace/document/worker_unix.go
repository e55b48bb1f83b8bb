//go:build unix

package document

import (
	"os/exec"
	"syscall"
)

// detach keeps a Ctrl-C that is meant for one turn from ending an idle worker.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
