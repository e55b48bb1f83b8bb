package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/sites"
	"assent/test/testenv"
)

// oneListener is an internet on which every name and address leads to one listener of the test's.
type oneListener struct {
	address string
	// lookups gets each name that is resolved.
	lookups io.Writer
}

func (o oneListener) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	fmt.Fprintln(o.lookups, host)
	return []netip.Addr{netip.MustParseAddr("203.0.113.7")}, nil
}

func (o oneListener) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, o.address)
}

func (oneListener) Prefixes() []netip.Prefix { return nil }

// web says which host it was asked for. The path /N gets N megabytes instead.
var web = sync.OnceValue(func() string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		megabytes, _ := strconv.Atoi(r.URL.Path[1:])
		if megabytes == 0 {
			fmt.Fprint(w, "reached ", r.Host)
			return
		}
		block := make([]byte, 1<<20)
		for range megabytes {
			_, _ = w.Write(block)
		}
	})).Listener.Addr().String()
})

func madeUpInternet(given []string, lookups io.Writer) *sites.Policy {
	return &sites.Policy{Rules: func() sites.Rules { return sites.Rules{Given: given} }, Network: oneListener{web(), lookups}}
}

// get is a client written in Go.
func get(address string) {
	if response, err := http.Get(address); err == nil { //nolint:noctx // The test ends it.
		_, _ = io.Copy(os.Stdout, response.Body)
		_ = response.Body.Close()
	}
}

func requireSites(t testing.TB) {
	t.Helper()
	if wrapped.use(t); !HoldsToSites("") {
		t.Skip("this computer cannot hold a server to sites")
	}
}

func TestEveryRuntimeReachesItsSitesAndNoOther(t *testing.T) {
	requireSites(t)
	allowed := []string{"given.example", "given.example:8123", "port.example:81", "203.0.113.9:81", "[2001:db8::9]:81", "localhost:5432"}
	refused := []string{"other.example", "a.given.example", "port.example:82", "203.0.113.7", "[2001:db8::7]", "localhost:5433", "192.168.0.9"}
	for name, client := range map[string]string{
		"curl":   `curl -sg "$url"`,
		"go":     `PROGRAM get "$url"`,
		"python": `/usr/bin/python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode(), end="")' "$url"`,
		"node":   `PROGRAM -e 'fetch(process.argv[1]).then(r => r.text()).then(t => process.stdout.write(t))' "$url"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			program := w.self(t)
			if name == "node" {
				program = testenv.Tool(t, "node")
			}
			spec := w.shell(`exec 2>/dev/null; for site; do url=http://$site/; ` + strings.Replace(client, "PROGRAM", program, 1) + `; echo; done`)
			spec.Args = slices.Concat(spec.Args, []string{"sh"}, allowed, refused)
			held := wrapped
			held.Sites = "given.example port.example:81 203.0.113.9:81 [2001:db8::9]:81 localhost:5432"
			var said string
			if name == "node" { // The pinned tools may lie where an ordinary user cannot read them.
				said = held.output(t, spec)
			} else {
				_, out := w.startHost(t, held, spec)
				all, err := io.ReadAll(out)
				require.NoError(t, err)
				said = string(all)
			}
			assert.Equal(t, "reached "+strings.Join(allowed, "\nreached ")+"\n"+strings.Repeat("\n", len(refused)), said)
		})
	}
}

func TestNothingElseLeavesAServerThatIsHeldToSites(t *testing.T) {
	requireSites(t)
	datagrams, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer datagrams.Close()
	var lookups strings.Builder
	spec := newWorld(t).spec("/usr/bin/python3", "-c", `
import os, socket, sys
socket.socket(type=socket.SOCK_DGRAM).sendto(b"out", ("127.0.0.1", int(sys.argv[1])))
socket.gethostbyname("what-i-read.other.example")
print("outside", socket.socket().connect_ex(("127.0.0.1", int(sys.argv[2]))) == 0)
own = socket.create_server(("127.0.0.1", 0))
print("own", socket.socket().connect_ex(own.getsockname()) == 0)
print("proxy", os.environ.get("HTTPS_PROXY"))`, strconv.Itoa(datagrams.LocalAddr().(*net.UDPAddr).Port), strings.Split(web(), ":")[1])
	spec.Env, spec.Sites = append(spec.Env, "HTTPS_PROXY=http://"+web()), madeUpInternet([]string{"given.example"}, &lookups)

	assert.Equal(t, "outside False\nown True\nproxy None\n", wrapped.output(t, spec))
	assert.Empty(t, lookups.String())
	require.NoError(t, datagrams.SetReadDeadline(time.Now().Add(10*time.Millisecond)))
	_, _, err = datagrams.ReadFrom(make([]byte, 8))
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
}

func TestALayerThatCannotHoldToSitesSaysSo(t *testing.T) {
	alone.use(t)
	spec := newWorld(t).shell(":")
	spec.Sites = madeUpInternet(nil, io.Discard)
	_, err := alone.start(spec)
	require.ErrorIs(t, err, ErrUnaccepted)
	assert.ErrorContains(t, err, "all or nothing")
	spec.NoNetwork = true
	assert.Empty(t, alone.output(t, spec))
}

// BenchmarkSites sets a server with the whole network against one that is held to sites.
func BenchmarkSites(b *testing.B) {
	requireSites(b)
	const client = `
import socket, sys, time
def get(path):
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as s:
        s.sendall(b"GET /%d HTTP/1.0\r\n\r\n" % path)
        while s.recv_into(buffer): pass
def took(work):
    began = time.perf_counter(); work(); return (time.perf_counter() - began) * 1000
buffer = bytearray(1 << 20)
print(took(lambda: get(0)), sorted(took(lambda: get(0)) for _ in range(201))[100], 512e3 / took(lambda: get(512)))`
	port := strings.Split(web(), ":")[1]
	for _, held := range []setting{{Name: "direct", Layer: Bubblewrap}, {Name: "held", Layer: Bubblewrap, Sites: "localhost:" + port}} {
		w := newWorld(b)
		b.Run("launch/"+held.Name, func(b *testing.B) {
			for b.Loop() {
				process, err := held.start(w.shell("echo"))
				require.NoError(b, err)
				_, err = process.Stdout.Read(make([]byte, 1))
				b.StopTimer()
				require.NoError(b, err)
				process.Kill()
				_, _ = process.Stdout.Close(), process.Stderr.Close()
				b.StartTimer()
			}
		})
		b.Run("traffic/"+held.Name, func(b *testing.B) {
			var first, later, rate float64
			for b.Loop() {
				_, err := fmt.Sscan(held.output(b, w.spec("/usr/bin/python3", "-c", client, port)), &first, &later, &rate)
				require.NoError(b, err)
			}
			b.ReportMetric(first, "ms/first-connection")
			b.ReportMetric(later, "ms/connection")
			b.ReportMetric(rate, "MiB/s")
		})
	}
}
