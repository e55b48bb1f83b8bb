package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notice is the kernel's seccomp_notif: a system call that waits for our answer.
type notice struct {
	id          uint64
	thread, _   uint32
	call, _     uint32
	instruction uint64
	args        [6]uint64
}

// noticeResponse is the kernel's seccomp_notif_resp.
type noticeResponse struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// watchConnections makes the calling thread's children wait for an answer whenever they make an internet socket or
// connect one. The thread itself must do neither afterwards.
func watchConnections() (*os.File, error) {
	const notify = unix.SECCOMP_RET_USER_NOTIF
	rules := append(always(notify, unix.SYS_CONNECT),
		when(unix.SYS_SOCKET, 0, unix.AF_INET, notify), when(unix.SYS_SOCKET, 0, unix.AF_INET6, notify))
	// The second flag keeps a signal from restarting a call that we have already made in the caller's place.
	fd, err := installFilterWith(rules, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "notices"), err
}

// canWatchConnections is false before Linux 5.19, and where a container or Yama forbids looking into a child.
var canWatchConnections = sync.OnceValue(func() bool {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // Without Yama there is no such file.
	if auditArch() == 0 || bytes.HasPrefix(scope, []byte("3")) {
		return false
	}
	works := make(chan bool, 1)
	onDisposableThread(func() {
		_ = forbidNewPrivileges() // Without it the filter is refused.
		notices, err := watchConnections()
		if err == nil {
			var copied int
			if copied, err = copyDescriptor(os.Getpid(), int(notices.Fd())); err == nil {
				err = unix.Close(copied)
			}
			closeAll(notices)
		}
		works <- err == nil
	})
	return <-works
})

func ioctl(fd, request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

// errProceed, as an answer, lets the caller make its own call.
var errProceed = errors.New("proceed")

// answerNotices answers each waiting call until the file is closed. Any other answer than errProceed is the call's result.
func answerNotices(notices *os.File, answer func(n *notice, waiting func() bool) error) {
	raw, err := notices.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Read(func(fd uintptr) (done bool) {
		for {
			// Receiving blocks whatever the file's mode is.
			poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			if _, err := unix.Poll(poll, 0); err != nil {
				continue
			} else if poll[0].Revents&unix.POLLIN == 0 {
				return poll[0].Revents&unix.POLLHUP != 0
			}
			var n notice
			if ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != nil {
				continue // Its caller was interrupted.
			}
			reply := noticeResponse{id: n.id}
			err := answer(&n, func() bool { return ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)) == nil })
			if errno, ok := errors.AsType[syscall.Errno](err); ok {
				reply.errno = -int32(errno)
			} else if err != nil {
				reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
			}
			_ = ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // It fails only if the caller has died.
		}
	})
}

// destination reads the internet address that a call of connect names.
func (n *notice) destination() (netip.AddrPort, bool) {
	var raw [unix.SizeofSockaddrInet6]byte
	length := int(min(uint32(n.args[2]), uint32(len(raw))))
	local := []unix.Iovec{{Base: &raw[0]}}
	local[0].SetLen(length)
	read, err := unix.ProcessVMReadv(int(n.thread), local, []unix.RemoteIovec{{Base: uintptr(n.args[1]), Len: length}}, 0)
	family, port := binary.NativeEndian.Uint16(raw[:]), binary.BigEndian.Uint16(raw[2:])
	switch {
	case err != nil || port == 0:
	case family == unix.AF_INET && read >= unix.SizeofSockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:8])), port), true
	case family == unix.AF_INET6 && read == unix.SizeofSockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:24])).Unmap(), port), true
	}
	return netip.AddrPort{}, false
}

// socket returns a copy of the socket that a call of connect names.
func (n *notice) socket() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.thread))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(status, []byte("\nTgid:\t"))
	digits, _, _ := bytes.Cut(rest, []byte("\n"))
	pid, err := strconv.Atoi(string(digits))
	if err != nil {
		return 0, err
	}
	return copyDescriptor(pid, int(int32(n.args[0])))
}

func copyDescriptor(pid, fd int) (int, error) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(process) }()
	return unix.PidfdGetfd(process, fd, 0)
}
