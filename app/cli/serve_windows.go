package cli

import "syscall"

// detached keeps a program from the signals with which an app ends its servers.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
