package sandbox

import (
	"errors"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object. Windows kills its processes when the last handle closes, as it does when we die.
type tree struct {
	job    windows.Handle
	closed sync.Once
}

func startTree(p *plan, cmd *exec.Cmd) (*tree, error) {
	if p.spec.Job != nil {
		// Elsewhere a job joins its two outputs itself, with the system's shell.
		cmd.Stderr = cmd.Stdout
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		// Suspended, so that it starts nothing before it is in the job.
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
		err = throughCmd(cmd)
	}
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		if err = t.adopt(cmd.Process.Pid); err != nil {
			err = errors.Join(err, cmd.Process.Kill(), cmd.Process.Release())
		}
	}
	if err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

// throughCmd starts a batch file by way of the system's own cmd.exe, with a command line that is quoted for it.
func throughCmd(cmd *exec.Cmd) error {
	if !isBatch(cmd.Path) {
		return nil
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine, err = batchLine(cmd.Args)
	return err
}

func (t *tree) adopt(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// terminate kills, because a process without a console cannot be asked to end.
func (t *tree) terminate() { t.release() }

func (t *tree) kill() { t.release() }

func (t *tree) release() {
	t.closed.Do(func() { _ = windows.CloseHandle(t.job) })
}
