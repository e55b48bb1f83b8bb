package document

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach keeps a worker from opening a console window, and from hearing Ctrl-C.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
