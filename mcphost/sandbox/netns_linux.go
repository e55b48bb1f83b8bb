package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// openInside listens for connections and for DNS queries in the network namespace of a process.
// A socket stays in the namespace where it was made, whoever holds it.
func openInside(pid int) (*net.TCPListener, net.PacketConn, error) {
	stream, datagram, err := socketsInside(pid)
	if err != nil {
		return nil, nil, err
	}
	tcp, udp := os.NewFile(uintptr(stream), "connections"), os.NewFile(uintptr(datagram), "names")
	defer closeAll(tcp, udp)
	// Some resolvers give up on a computer whose only address is loopback.
	address := [4]byte{198, 18, 0, 1}
	alias, err := unix.NewIfreq("lo:1")
	if err != nil {
		return nil, nil, err
	}
	const dnsPort = 53
	if err := errors.Join(
		alias.SetInet4Addr(address[:]), unix.IoctlIfreq(datagram, unix.SIOCSIFADDR, alias),
		unix.Bind(stream, &unix.SockaddrInet4{Addr: address}), unix.Listen(stream, unix.SOMAXCONN),
		unix.Bind(datagram, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: dnsPort}),
	); err != nil {
		return nil, nil, err
	}
	listener, err := net.FileListener(tcp)
	if err != nil {
		return nil, nil, err
	}
	queries, err := net.FilePacketConn(udp)
	if err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	return listener.(*net.TCPListener), queries, nil
}

// madeSockets is what the child of [forkForSockets] reports.
type madeSockets struct {
	stream, datagram uintptr
	err              syscall.Errno
}

// socketsInside makes a TCP and a UDP socket in a process's network namespace. Only a process with one thread may
// enter the user namespace that owns it, so a child does that. Starting this program again would take far longer.
func socketsInside(pid int) (stream, datagram int, err error) {
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	if err != nil {
		return 0, 0, err
	}
	defer closeAll(network)
	owner, err := unix.IoctlRetInt(int(network.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return 0, 0, err
	}
	defer closeAll(os.NewFile(uintptr(owner), "owner"))
	shared, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = unix.Munmap(shared) }()
	made := (*madeSockets)(unsafe.Pointer(&shared[0]))
	made.err = unix.ECHILD

	// The child has no runtime to handle a signal.
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	runtime.LockOSThread()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before) // It fails only for a wrong first argument.
	child, errno := forkForSockets(uintptr(owner), network.Fd(), made)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	runtime.UnlockOSThread()
	if errno != 0 {
		return 0, 0, errno
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(int(child), nil, 0, nil)
	}
	if made.err != 0 {
		return 0, 0, made.err
	}
	return int(made.stream), int(made.datagram), nil
}

// forkForSockets forks a child that shares our descriptors, makes the sockets and exits.
// The child must not allocate, grow its stack or call anything that could.
//
//go:nosplit
//go:norace
func forkForSockets(user, network uintptr, made *madeSockets) (child uintptr, err syscall.Errno) {
	child, _, err = syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_FILES|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if err != 0 || child != 0 {
		return child, err
	}
	// This fails where we are in that user namespace already. Otherwise the next step fails too.
	_, _, _ = syscall.RawSyscall6(unix.SYS_SETNS, user, unix.CLONE_NEWUSER, 0, 0, 0, 0)
	_, _, err = syscall.RawSyscall6(unix.SYS_SETNS, network, unix.CLONE_NEWNET, 0, 0, 0, 0)
	if err == 0 {
		made.stream, _, err = syscall.RawSyscall6(unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0, 0, 0, 0)
	}
	if err == 0 {
		made.datagram, _, err = syscall.RawSyscall6(unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0, 0, 0, 0)
	}
	made.err = err
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 0, 0, 0, 0, 0, 0)
	}
}
