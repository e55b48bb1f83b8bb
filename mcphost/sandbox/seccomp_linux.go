package sandbox

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data. An argument's is that of its low half.
const (
	offsetCall = 0
	offsetArch = 4
	offsetArgs = 16
	// firstX32Call begins a second numbering of the same calls on amd64.
	firstX32Call = 0x40000000
)

const (
	permit = unix.SECCOMP_RET_ALLOW
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	// pretend does nothing and reports success.
	pretend = unix.SECCOMP_RET_ERRNO
)

// rule answers a system call, or only those whose argument arg, under mask, equals value.
// The first rule that matches decides.
type rule struct {
	call             uint32
	arg, mask, value uint32
	answer           uint32
}

func always(answer uint32, calls ...uint32) []rule {
	rules := make([]rule, len(calls))
	for i, call := range calls {
		rules[i] = rule{call: call, answer: answer}
	}
	return rules
}

func when(call, arg, value, answer uint32) rule {
	return rule{call: call, arg: arg, mask: ^uint32(0), value: value, answer: answer}
}

// auditArch is zero on processors that the filter was not written for.
func auditArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	}
	return 0
}

// commonRules shut the kernel's keyring, and io_uring, whose work no filter sees.
func commonRules() []rule {
	return always(absent, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP)
}

// namespaceRules refuse a new user namespace. In one, a program could leave
// the mounts that guard a path behind, and then rename what they covered.
func namespaceRules() []rule {
	return append(always(absent, unix.SYS_CLONE3), // Its flags are out of a filter's sight. Programs fall back on clone.
		rule{call: unix.SYS_CLONE, mask: unix.CLONE_NEWUSER, value: unix.CLONE_NEWUSER, answer: refuse},
		rule{call: unix.SYS_UNSHARE, mask: unix.CLONE_NEWUSER, value: unix.CLONE_NEWUSER, answer: refuse})
}

// landlockOnlyRules stand in for the namespaces that Landlock lacks.
func landlockOnlyRules(group int) []rule {
	return slices.Concat(
		always(refuse, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD, unix.SYS_PERF_EVENT_OPEN,
			unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
			unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK),
		[]rule{
			when(unix.SYS_PRLIMIT64, 0, 0, permit), {call: unix.SYS_PRLIMIT64, answer: refuse},
			// No process leaves the watchdog's group. One that believes it has a
			// group of its own must not end the server by signalling "its" group.
			when(unix.SYS_SETPGID, 1, uint32(group), permit), when(unix.SYS_KILL, 0, 0, pretend),
		},
		always(pretend, unix.SYS_SETPGID, unix.SYS_SETSID),
	)
}

// socketRules switch the network off by address family, which covers UDP and
// multipath TCP on every kernel. Local sockets stay only where Landlock guards them.
func socketRules(network, guardedLocal bool) []rule {
	var rules []rule
	if guardedLocal {
		rules = append(rules, when(unix.SYS_SOCKET, 0, unix.AF_UNIX, permit))
	} else {
		// A datagram pair can still send to any named socket. SOCK_RAW makes one too.
		const typeBits = 0xe
		rules = append(rules, rule{call: unix.SYS_SOCKETPAIR, arg: 1, mask: typeBits, value: unix.SOCK_DGRAM, answer: refuse})
	}
	if network {
		for _, family := range []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} {
			rules = append(rules, when(unix.SYS_SOCKET, 0, family, permit))
		}
	}
	return append(rules, rule{call: unix.SYS_SOCKET, answer: refuse})
}

func compile(rules []rule) []unix.SockFilter {
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(test uint16, value uint32, n uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: n}
	}
	answer := func(k uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: k} }

	code := []unix.SockFilter{
		load(offsetArch), skipUnless(unix.BPF_JEQ, auditArch(), 2),
		load(offsetCall), skipUnless(unix.BPF_JGE, firstX32Call, 1), answer(absent),
	}
	for _, r := range rules {
		if r.mask == 0 {
			code = append(code, skipUnless(unix.BPF_JEQ, r.call, 1), answer(r.answer))
			continue
		}
		code = append(code, skipUnless(unix.BPF_JEQ, r.call, 5),
			load(offsetArgs+8*r.arg), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: r.mask},
			skipUnless(unix.BPF_JEQ, r.value, 1), answer(r.answer), load(offsetCall))
	}
	return append(code, answer(permit))
}

// filterFile holds a filter for bubblewrap to install once it has built the sandbox.
func filterFile(rules []rule) (*os.File, error) {
	code, err := binary.Append(nil, binary.NativeEndian, compile(rules))
	if err != nil {
		return nil, err
	}
	return memoryFile(code)
}

// installFilter binds the calling thread and its children.
func installFilter(rules []rule) error {
	_, err := installFilterWith(rules, 0)
	return err
}

// installFilterWith returns the descriptor that the flags ask for, if they ask for one.
func installFilterWith(rules []rule, flags uintptr) (int, error) {
	code := compile(rules)
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, fmt.Errorf("installing the system call filter: %w", errno)
	}
	return int(fd), nil
}
