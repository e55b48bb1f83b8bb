package sandbox

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"assent/mcphost/sites"
)

// mostConnections bounds the descriptors that one server can make this program hold.
const mostConnections = 512

// connectBroker connects a server in an empty network namespace to its relay. It sees each call of connect, and makes it
// in the server's place, to a listener of its own inside the namespace. That works for any port and any program.
//
// Safety rests on the namespace alone: a call that is let through, or whose address was changed after we read it, leads nowhere.
type connectBroker struct {
	relay *sites.Relay
	// inner returns the sandbox's first process, or zero.
	inner func() int
	life  context.Context
	work  sync.WaitGroup
	// lines holds a value for each connection.
	lines chan struct{}
	// listener is nil until the server first makes an internet socket. Only the goroutine that answers notices uses it.
	listener *net.TCPListener
}

// startConnectBroker serves until the function that it returns is called.
func startConnectBroker(notices *os.File, relay *sites.Relay, inner func() int) (stop func()) {
	life, end := context.WithCancel(context.Background())
	b := &connectBroker{relay: relay, inner: inner, life: life, lines: make(chan struct{}, mostConnections)}
	b.work.Go(func() { answerNotices(notices, b.answer) })
	return func() {
		end()
		stopped := make(chan struct{})
		go func() {
			closeAll(notices)
			b.work.Wait()
			close(stopped)
		}()
		// An open question gets time to be recorded. The wait is bounded because reading the rules can itself end the server.
		select {
		case <-stopped:
		case <-time.After(2 * time.Second):
		}
	}
}

func (b *connectBroker) answer(n *notice, waiting func() bool) error {
	if n.call == unix.SYS_SOCKET {
		if err := b.listen(); err != nil {
			b.relay.Logf("Its way to the network could not be opened: %v.", err)
		}
		return errProceed
	}
	to, ok := n.destination()
	if !ok || b.listener == nil {
		return errProceed
	}
	socket, err := n.socket()
	if err != nil {
		return errProceed
	}
	defer func() { _ = unix.Close(socket) }()
	// Had the caller died meanwhile, its id might have named another process.
	if !waiting() || !isUnconnected(socket) {
		return errProceed
	}
	if address := to.Addr(); (address.IsLoopback() || address.IsUnspecified()) && !b.relay.LeadsOut(to) {
		err := connect(socket, to)
		if errors.Is(err, unix.ECONNREFUSED) || errors.Is(err, unix.EINPROGRESS) && isUnconnected(socket) {
			b.relay.NoteMissed(to)
		}
		return err
	}
	return b.connectToRelay(socket, to)
}

func (b *connectBroker) listen() error {
	if b.listener != nil {
		return nil
	}
	listener, queries, err := openInside(b.inner())
	if err != nil {
		return err
	}
	b.listener = listener
	context.AfterFunc(b.life, func() { _, _ = listener.Close(), queries.Close() })
	b.work.Go(func() {
		for query := make([]byte, 1500); ; {
			n, from, err := queries.ReadFrom(query)
			if err != nil {
				return
			}
			if answer := b.relay.Answer(query[:n]); answer != nil {
				_, _ = queries.WriteTo(answer, from) // A resolver asks again.
			}
		}
	})
	return nil
}

// connectToRelay connects the server's socket to the listener, and hands the other end to the relay.
func (b *connectBroker) connectToRelay(socket int, to netip.AddrPort) error {
	if len(b.lines) == mostConnections {
		b.relay.Logf("A connection was refused, because it has %d open already.", mostConnections)
		return unix.EMFILE
	}
	_ = unix.SetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0) // An IPv4 socket has no such option.
	result := connect(socket, b.listener.Addr().(*net.TCPAddr).AddrPort())
	if result != nil && !errors.Is(result, unix.EINPROGRESS) {
		return result
	}
	_ = b.listener.SetDeadline(time.Now().Add(time.Second)) // A closed listener accepts nothing.
	for {
		conn, err := b.listener.AcceptTCP()
		if err != nil {
			return unix.ECONNREFUSED
		}
		if conn.RemoteAddr().(*net.TCPAddr).Port != localPort(socket) {
			_ = conn.Close() // It did not come through connect, so nothing says where it was going.
			continue
		}
		b.lines <- struct{}{}
		b.work.Go(func() {
			b.relay.Carry(b.life, conn, to)
			<-b.lines
		})
		return result
	}
}

// isUnconnected is false for a socket that is not TCP's.
func isUnconnected(socket int) bool {
	info, err := unix.GetsockoptTCPInfo(socket, unix.IPPROTO_TCP, unix.TCP_INFO)
	return err == nil && info.State == unix.BPF_TCP_CLOSE
}

func connect(socket int, to netip.AddrPort) error {
	if family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); family == unix.AF_INET && to.Addr().Is4() {
		return unix.Connect(socket, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
	}
	return unix.Connect(socket, &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
}

func localPort(socket int) int {
	switch name, _ := unix.Getsockname(socket); name := name.(type) {
	case *unix.SockaddrInet4:
		return name.Port
	case *unix.SockaddrInet6:
		return name.Port
	}
	return 0
}

// resolverFiles take the place of the system's, so that every name but the computer's own is put to the relay.
func resolverFiles() map[string]string {
	name, _ := os.Hostname() // Without one the line is still whole.
	return map[string]string{"/etc/resolv.conf": "nameserver 127.0.0.1\n", "/etc/hosts": "127.0.0.1 localhost " + name + "\n::1 localhost\n"}
}
