package sites_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"assent/mcphost/sites"
	"assent/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// world is a made-up network, with a user who gives one answer to every question. It dials nothing.
type world struct {
	names map[string]string
	// serve is the far end of every connection.
	serve func(net.Conn)

	mu                    sync.Mutex
	rules                 sites.Rules
	answer                func(context.Context) bool
	looked, dialed, asked []string
}

func (w *world) note(list *[]string, item string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(*list, item)
}

func (w *world) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, _ error) {
	w.note(&w.looked, host)
	for address := range strings.FieldsSeq(w.names[host]) {
		found = append(found, netip.MustParseAddr(address))
	}
	return found, nil
}

func (w *world) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	w.note(&w.dialed, address)
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		if w.serve != nil {
			w.serve(far)
		}
	}()
	return near, nil
}

func (*world) Prefixes() []netip.Prefix {
	return []netip.Prefix{netip.MustParsePrefix("2001:db8:1::5/64")}
}

func (w *world) relay(env ...string) *sites.Relay {
	return sites.New(sites.Policy{
		Network: w,
		Rules: func() sites.Rules {
			w.mu.Lock()
			defer w.mu.Unlock()
			return w.rules
		},
		Ask: func(ctx context.Context, c sites.Contact) {
			if w.note(&w.asked, c.String()); w.answer != nil && w.answer(ctx) {
				w.note(&w.rules.Given, c.String())
			}
		},
	}, nil, append([]string{"HTTP_PROXY=", "HTTPS_PROXY=", "ALL_PROXY=", "NO_PROXY="}, env...))
}

func query(t testing.TB, host string) []byte {
	question := dnsmessage.Question{Name: dnsmessage.MustNewName(host + "."), Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET}
	packed, err := (&dnsmessage.Message{Questions: []dnsmessage.Question{question}}).Pack()
	require.NoError(t, err)
	return packed
}

// connect does what a server and its sandbox would, and returns the server's end.
func connect(t *testing.T, relay *sites.Relay, host string, port uint16) net.Conn {
	t.Helper()
	address, err := netip.ParseAddr(host)
	if err != nil {
		var reply dnsmessage.Message
		require.NoError(t, reply.Unpack(relay.Answer(query(t, host))))
		address = netip.AddrFrom4(reply.Answers[0].Body.(*dnsmessage.AResource).A)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	inner, err := listener.AcceptTCP()
	require.NoError(t, err)
	var carrying sync.WaitGroup
	carrying.Go(func() { relay.Carry(t.Context(), inner, netip.AddrPortFrom(address, port)) })
	t.Cleanup(carrying.Wait)
	return conn
}

func heard(conn net.Conn) string {
	defer conn.Close()
	text, _ := io.ReadAll(conn)
	return string(text)
}

func TestWhatIsResolvedAskedAndDialed(t *testing.T) {
	names := map[string]string{
		"a.example": "203.0.113.1", "loop.example": "127.0.0.1", "mapped.example": "::ffff:127.0.0.1", "link.example": "169.254.0.9",
		"firm.example": "10.0.0.5", "mixed.example": "10.0.0.5 203.0.113.1", "near.example": "2001:db8:1::9", "nat.example": "64:ff9b::a00:5",
		"nas.local": "192.168.0.9",
	}
	given := func(list ...string) sites.Rules { return sites.Rules{Given: list} }
	open := sites.Rules{Open: true}
	for name, c := range map[string]struct {
		rules                 sites.Rules
		yes                   bool
		host                  string
		asked, looked, dialed string
	}{
		"given":                 {rules: given("a.example"), host: "A.Example", looked: "a.example", dialed: "203.0.113.1:443"},
		"new, and no":           {host: "a.example", asked: "a.example:443"},
		"new, and yes":          {yes: true, host: "a.example", asked: "a.example:443", looked: "a.example", dialed: "203.0.113.1:443"},
		"another port":          {rules: given("a.example:80"), host: "a.example", asked: "a.example:443"},
		"its bare address":      {rules: given("a.example"), host: "203.0.113.1", asked: "203.0.113.1:443"},
		"refused":               {rules: sites.Rules{Open: true, Refused: []string{"a.example:443"}}, yes: true, host: "a.example"},
		"blocked by a rule":     {rules: sites.Rules{Given: []string{"a.example"}, Blocked: []string{"example"}}, yes: true, host: "a.example"},
		"open":                  {rules: open, host: "a.example", looked: "a.example", dialed: "203.0.113.1:443"},
		"open, local address":   {rules: open, yes: true, host: "10.0.0.5"},
		"open, local name":      {rules: open, yes: true, host: "nas.local"},
		"open, leads inside":    {rules: open, yes: true, host: "firm.example", looked: "firm.example"},
		"open, leads next door": {rules: open, host: "near.example", looked: "near.example"},
		"open, translated":      {rules: open, host: "nat.example", looked: "nat.example"},
		"open, partly inside":   {rules: open, host: "mixed.example", looked: "mixed.example", dialed: "203.0.113.1:443"},
		"given, loopback":       {rules: given("loop.example"), yes: true, host: "loop.example", looked: "loop.example"},
		"given, mapped":         {rules: given("mapped.example"), yes: true, host: "mapped.example", looked: "mapped.example"},
		"given, link-local":     {rules: given("link.example"), yes: true, host: "link.example", looked: "link.example"},
		"given, inside, no":     {rules: given("firm.example"), host: "firm.example", looked: "firm.example", asked: "10.0.0.5:443"},
		"given with address":    {rules: given("firm.example", "10.0.0.5"), host: "firm.example", looked: "firm.example", dialed: "10.0.0.5:443"},
		"given local name":      {rules: given("nas.local"), host: "nas.local", looked: "nas.local", dialed: "192.168.0.9:443"},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{names: names, rules: c.rules, answer: func(context.Context) bool { return c.yes }}
			heard(connect(t, w.relay(), c.host, 443))
			w.mu.Lock()
			defer w.mu.Unlock()
			assert.Equal(t, []string{c.asked, c.looked, c.dialed},
				[]string{strings.Join(w.asked, " "), strings.Join(w.looked, " "), strings.Join(w.dialed, " ")})
		})
	}
}

func TestWaitingConnectionsShareAQuestionAndLoseNothing(t *testing.T) {
	sent := make(chan struct{})
	w := &world{
		answer: func(context.Context) bool { <-sent; return true },
		serve:  func(far net.Conn) { _, _ = io.CopyN(far, far, 5) },
	}
	relay := w.relay()
	first, second := connect(t, relay, "203.0.113.1", 443), connect(t, relay, "203.0.113.1", 443)
	fmt.Fprint(first, "first")
	fmt.Fprint(second, "other")
	close(sent)
	assert.Equal(t, "first other", heard(first)+" "+heard(second))
	assert.Len(t, w.asked, 1)
}

func TestAQuestionEndsWithItsConnection(t *testing.T) {
	asked, ended := make(chan struct{}), make(chan struct{})
	w := &world{answer: func(ctx context.Context) bool {
		close(asked)
		<-ctx.Done()
		close(ended)
		return false
	}}
	conn := connect(t, w.relay(), "a.example", 443)
	<-asked
	require.NoError(t, conn.Close())
	<-ended
}

func TestTheUsersProxyIsToldOnlyOfTheAllowedSite(t *testing.T) {
	w := &world{rules: sites.Rules{Given: []string{"a.example"}}, serve: func(far net.Conn) {
		if r, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
			fmt.Fprintf(far, "HTTP/1.1 200 OK\r\n\r\n%s %s %s", r.Method, r.RequestURI, r.Header.Get("Proxy-Authorization"))
		}
	}}
	relay := w.relay("HTTPS_PROXY=http://ada:pw@proxy.lan:3128", "http_proxy=proxy.lan:8080")
	assert.Equal(t, "CONNECT a.example:443 Basic YWRhOnB3", heard(connect(t, relay, "a.example", 443)))
	plain := connect(t, relay, "a.example", 80)
	fmt.Fprint(plain, "GET http://other.example/page?q=1 HTTP/1.1\r\nHost: other.example\r\n\r\n")
	assert.Contains(t, heard(plain), "GET http://a.example/page?q=1")
	assert.Empty(t, heard(connect(t, relay, "proxy.lan", 3128)))
	assert.Equal(t, []string{"proxy.lan:3128", "proxy.lan:8080"}, w.dialed)
}

func TestNamed(t *testing.T) {
	args := []string{
		"-y", "--registry", "https://mirror.example", "@scope/server@1.2", "postgresql://ada:p@ss@localhost/db", "--api=https://API.example/v1",
		"--host", "0.0.0.0", "--port", "8000", "file:///home/ada", "s3://bucket/key", "notes.txt", "node:20", "cache.example:6379",
	}
	env := map[string]string{
		"PGHOST": "10.0.0.5", "IMAP_HOST": "mail.example", "IMAP_PORT": "993", "SOME_HOST": "localhost",
		"HTTPS_PROXY": "http://proxy.example:3128", "MONGO": "mongodb://a.example:1,b.example/db",
	}
	assert.Equal(t, []string{
		"10.0.0.5:5432", "a.example:1", "api.example:443", "b.example:27017", "cache.example:6379", "localhost:5432", "mail.example:993",
	}, sites.Named(args, env))
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"A.example.", "[::1]:80", "::ffff:10.0.0.1", "https://bücher.example/x", "0x7f.1", "a:0", "*.example"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sites.Named([]string{text}, map[string]string{"HOST": text})
		if site, err := sites.Parse(text); err == nil {
			again, err := sites.Parse(site.String())
			require.NoError(t, err)
			require.Equal(t, site, again)
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add(query(f, "a.example"))
	relay := new(world).relay()
	f.Fuzz(func(t *testing.T, packet []byte) {
		if answer := relay.Answer(packet); answer != nil {
			require.Equal(t, packet[:2], answer[:2], "the answer has the query's id")
		}
	})
}
