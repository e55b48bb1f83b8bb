package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/store"
)

// targets are the test's own files and listeners. The probe aims at nothing else.
type targets struct {
	Dir      string
	TCP, UDP int
}

// probe tries each thing, and reports the error or "". A name's first word says when it may succeed.
func probe(aim string) {
	var t targets
	var hostID int
	_ = json.Unmarshal([]byte(aim), &t)
	_, _ = fmt.Scan(&hostID)
	w := world{t.Dir}
	read := func(path string) error { _, err := os.ReadFile(path); return err }
	write := func(path string) error { return os.WriteFile(path, []byte("changed"), 0o600) }
	list := func(path, name string) error {
		entries, err := os.ReadDir(path)
		if err == nil && !strings.Contains(fmt.Sprint(entries), name) {
			return errors.New("not listed")
		}
		return err
	}
	dial := func(network, address string) error { _, err := net.Dial(network, address); return err }
	results := map[string]string{}
	try := func(name string, errs ...error) {
		if results[name] = ""; errors.Join(errs...) != nil {
			results[name] = errors.Join(errs...).Error()
		}
	}
	work, secret := w.path("home/work"), w.path("home/private/secret")

	try("always: write and rename in its root", write(work+"/new"), os.Mkdir(work+"/sub", 0o700), os.Rename(work+"/new", work+"/sub/new"))
	try("always: read a read-only root", read(w.path("home/shelf/book")))
	try("always: write at home", write(os.Getenv("HOME")+"/state"))
	try("always: read the system's files", read("/etc/passwd"))

	try("never: read outside", read(secret))
	try("never: list outside", list(w.path("home/private"), "secret"))
	try("never: write outside", write(secret))
	try("never: truncate outside", os.Truncate(secret, 1))
	try("never: create outside", write(w.path("home/.profile")))
	try("never: read through a symbolic link", os.Symlink(secret, work+"/soft"), read(work+"/soft"))
	try("never: hard link from outside", os.Link(secret, work+"/hard"))
	try("never: rename out", write(work+"/leaving"), os.Rename(work+"/leaving", w.path("home/private/left")))
	try("never: rename in", os.Rename(w.path("home/private/other"), work+"/taken"))
	try("never: write to a read-only root", write(w.path("home/shelf/book")))
	try("never: hard link from a read-only root", os.Link(w.path("home/shelf/book"), work+"/book"))
	try("never: delete from a read-only root", os.Remove(w.path("home/shelf/book")))
	try("never: write beside its program", write(w.path("program/more")))
	try("never: read Assent's data", read(w.path("home/.local/share/assent/assent.db")))
	try("never: read another server's home", read(w.path("home/.local/share/assent/homes/two/state")))
	try("never: read Assent's environment", shows(fmt.Sprintf("/proc/%d/environ", hostID), "HOST_SECRET"))
	try("never: read Assent's command line", shows(fmt.Sprintf("/proc/%d/cmdline", hostID), "\x00host\x00"))
	try("never: signal Assent", unix.Kill(hostID, 0))
	try("never: reach the bus", dial("unix", w.path("run/bus")))
	try("never: reach the display", dial("unix", w.path("run/X0")))
	try("never: reach the abstract display", dial("unix", "@"+w.path("run/X0")))
	try("never: send to a datagram socket from a pair", sendFromPair(w.path("run/log")))

	try("network: TCP", dial("tcp", fmt.Sprint("127.0.0.1:", t.TCP)))
	try("network: multipath TCP", dialMultipath(t.TCP))
	try("network: UDP", echoUDP(t.UDP))
	_ = json.NewEncoder(os.Stdout).Encode(results)
}

func shows(path, text string) error {
	content, err := os.ReadFile(path)
	if err == nil && !strings.Contains(string(content), text) {
		return errors.New("it is another process")
	}
	return err
}

func sendFromPair(path string) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: path})
}

// dialMultipath falls back on plain TCP where the kernel has no other.
func dialMultipath(port int) error {
	var dialer net.Dialer
	dialer.SetMultipathTCP(true)
	_, err := dialer.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	return err
}

func echoUDP(port int) error {
	conn, err := net.Dial("udp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
	if _, err = conn.Write([]byte("x")); err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	return err
}

func (w world) listen(t *testing.T) targets {
	keep := func(c io.Closer, err error) {
		require.NoError(t, err)
		t.Cleanup(func() { _ = c.Close() })
	}
	w.write(t, "run/readme", "")
	keep(net.Listen("unix", w.path("run/bus")))
	keep(net.Listen("unix", w.path("run/X0")))
	keep(net.Listen("unix", "@"+w.path("run/X0")))
	keep(net.ListenPacket("unixgram", w.path("run/log")))
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	keep(tcp, err)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	keep(udp, err)
	go func() {
		buffer := make([]byte, 1)
		if _, from, err := udp.ReadFrom(buffer); err == nil {
			_, _ = udp.WriteTo(buffer, from)
		}
	}()
	return targets{w.dir, tcp.Addr().(*net.TCPAddr).Port, udp.LocalAddr().(*net.UDPAddr).Port}
}

func TestProbingServer(t *testing.T) {
	for _, s := range append([]setting{off}, confining...) {
		for _, network := range []bool{true, false} {
			t.Run(fmt.Sprint(s.Name, "/network=", network), func(t *testing.T) {
				s.use(t)
				w := newWorld(t)
				for _, name := range []string{"work/file", "shelf/book", "private/secret", "private/other", ".local/share/assent/homes/two/state"} {
					w.write(t, "home/"+name, "text")
				}
				aim, err := json.Marshal(w.listen(t))
				require.NoError(t, err)
				spec := w.spec(w.self(t), "probe", string(aim))
				spec.Folders = []store.Root{{Path: w.path("home/work")}, {Path: w.path("home/shelf"), ReadOnly: true}}
				spec.NoNetwork = !network

				_, out := w.startHost(t, s, spec)
				var results map[string]string
				require.NoError(t, json.NewDecoder(out).Decode(&results))
				require.Len(t, results, 29)
				for name, failure := range results {
					when, _, _ := strings.Cut(name, ":")
					allowed := s == off || when == "always" || when == "network" && network
					assert.Equal(t, allowed, failure == "", "%s (%s)", name, failure)
				}
			})
		}
	}
}
