package contract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/sandbox"
	"assent/policy"
	"assent/store"
	"assent/test/testenv"
)

// No test here has a resolver to ask. Public sites are reached through a proxy of the test's own.
func init() { //nolint:gochecknoinits // It must come before any test runs in parallel.
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("there is no resolver")
	}}
}

// fetcher is a server that gets pages: get_status those of the sites in "it", and navigate that of its "url".
// With "again", it keeps its connection to that site open.
// It gets those of $AT_START while starting, and later.example once the file that "after" names is there.
const fetcher = `import http.client, json, os, sys, threading, time, urllib.request
def get(address):
    try: return urllib.request.urlopen(address, timeout=60).read().decode()
    except Exception: return "no way"
def get_all(sites): return " ".join(get("http://" + site) for site in sites.split())
def get_later(path):
    while not os.path.exists(path): time.sleep(0.02)
    get_all("later.example")
kept = {}
def get_again(site):
    try:
        kept.setdefault(site, http.client.HTTPConnection(site)).request("GET", "/")
        return kept[site].getresponse().read().decode()
    except Exception:
        del kept[site]
        return "no way"
def call(arguments):
    if "again" in arguments: return {"content": [{"type": "text", "text": get_again(arguments["again"])}]}
    if "after" in arguments: threading.Thread(target=get_later, args=[arguments["after"]], daemon=True).start()
    text = get(arguments["url"]) if "url" in arguments else get_all(arguments["it"])
    return {"content": [{"type": "text", "text": text}], "isError": "url" in arguments and text == "no way"}
get_all(os.environ.get("AT_START", ""))
tools = [
    {"name": "get_status", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}},
    {"name": "navigate", "description": "Navigate to a URL",
     "inputSchema": {"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]}},
]
for line in sys.stdin:
    m = json.loads(line)
    if "id" not in m: continue
    result = {
        "initialize": lambda: {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "f", "version": "1"}},
        "tools/list": lambda: {"tools": tools},
        "tools/call": lambda: call(m["params"]["arguments"]),
    }.get(m["method"])
    reply = {"result": result()} if result else {"error": {"code": -32601, "message": "unknown"}}
    print(json.dumps({"jsonrpc": "2.0", "id": m["id"], **reply}), flush=True)
`

// web is a listener that serves as a local service and as the user's proxy. Its own log says what was reached.
type web struct {
	address string
	mu      sync.Mutex
	hosts   []string
}

func startWeb(t *testing.T) *web {
	if !sandbox.HoldsToSites("") {
		t.Skip("this computer cannot hold a server to sites")
	}
	w := &web{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.hosts = append(w.hosts, r.Host)
		fmt.Fprint(out, "hello")
	}))
	t.Cleanup(server.Close)
	w.address = strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	return w
}

func (w *web) reached() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.hosts
}

func (w *web) add(h *host, reach store.Reach, env ...string) catalog.Review {
	entry := store.Entry{Command: "python3", Args: []string{h.write("program/fetcher.py", fetcher)}, Reach: reach}
	entry.Env = map[string]string{"HTTP_PROXY": "http://" + w.address, "PATH": testenv.Path()}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		entry.Env[name] = value
	}
	return h.Add("fetcher", entry)
}

func (h *host) get(site string) string {
	return h.call("fetcher", "get_status", values{"it": site}).text
}

// contacts returns the arguments of the questions about sites since it was last called.
func (h *host) contacts() (asked []string) {
	questions, _ := h.Heard()
	for _, q := range questions {
		if q.Tool == "connect" {
			asked = append(asked, q.Approval.Arguments)
		}
	}
	return asked
}

func (h *host) standings() map[string]catalog.Standing {
	rows, err := h.Sites("fetcher")
	require.NoError(h.t, err)
	standings := map[string]catalog.Standing{}
	for _, row := range rows {
		standings[row.Site] = row.Standing
	}
	return standings
}

// refuseSites opens the profile again, with a user who says no to every site.
func (h *host) refuseSites() {
	h.Restart()
	h.Acts(func(q inbox.Question) {
		if q.Tool == "connect" {
			h.Says(inbox.Deny)(q)
		} else {
			h.agree(q)
		}
	})
}

func TestAServerWithFoldersAsksOnceAboutEachSite(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true}, "API_URL=http://named.example/v1")
	assert.Equal(t, "hello hello hello no way", h.get("named.example")+" "+h.get("new.example")+" "+h.get("new.example")+" "+h.get(w.address))
	assert.Equal(t, []string{`{"host":"new.example","port":80}`}, h.contacts())

	h.refuseSites()
	assert.Equal(t, "hello no way", h.get("new.example")+" "+h.get("other.example"))
	assert.Equal(t, []string{`{"host":"other.example","port":80}`}, h.contacts())
	h.Restart()
	h.Acts(h.agree)
	assert.Equal(t, "no way", h.get("other.example"), "a no is remembered")
	assert.Equal(t, map[string]catalog.Standing{
		"named.example:80": catalog.SiteAllowed, "new.example:80": catalog.SiteAllowed,
		"other.example:80": catalog.SiteRefused, w.address: catalog.SiteMissed,
	}, h.standings())

	require.NoError(t, h.SetSite("fetcher", w.address, catalog.SiteAllowed))
	require.NoError(t, h.SetSite("fetcher", "named.example:80", catalog.SiteRefused))
	h.Accept("fetcher")
	assert.Equal(t, "hello no way", h.get(w.address)+" "+h.get("named.example"))
	assert.Equal(t, []string{"named.example", "new.example", "new.example", "new.example", w.address}, w.reached())
	assert.Empty(t, h.contacts())
	open, err := h.Inbox()
	require.NoError(t, err)
	assert.Empty(t, open)
}

func TestAServerWithNoFoldersHasTheInternetButNotThisComputer(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{})
	assert.Equal(t, "hello no way", h.get("new.example")+" "+h.get(w.address))
	assert.Empty(t, h.contacts())
	assert.Equal(t, []string{"new.example"}, w.reached())
}

func TestReviewSuggestsWhatWasTriedWhileStarting(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	review := w.add(h, store.Reach{AllRoots: true}, "AT_START=start.example")
	require.Len(t, review.Others, 1)
	assert.Equal(t, "start.example:80", review.Others[0].Name)
	assert.Empty(t, w.reached())
	assert.Equal(t, "hello", h.get("start.example"))
	assert.Empty(t, h.contacts())
}

func TestAPinFromBeforeSitesKeepsWhatItsEntryNames(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	require.NoError(t, h.AddServer("fetcher", store.Entry{
		Command: "python3", Args: []string{h.write("program/fetcher.py", fetcher)},
		Env: map[string]string{"HTTP_PROXY": "http://" + w.address, "DATABASE_URL": "postgres://ada:hunter2hunter2@" + w.address + "/db"},
	}))
	review, err := h.ReviewTools(t.Context(), "fetcher", store.Reach{AllRoots: true})
	require.NoError(t, err)
	require.NoError(t, h.AcceptReview("fetcher", review.Fingerprint, nil))
	st, err := store.Open(filepath.Join(h.Base, "data"))
	require.NoError(t, err)
	require.NoError(t, st.UpdatePin(store.DefaultWorkspace, h.server("fetcher").ID, func(p store.Pinned) (store.Pinned, store.Record, error) {
		require.Contains(t, string(p.Pin), `"contacts":[],`)
		return store.Pinned{Pin: bytes.Replace(p.Pin, []byte(`"contacts":[],`), nil, 1)}, store.Record{Summary: "An older pin."}, nil
	}))
	require.NoError(t, st.Close())

	launch, err := h.ReviewLaunch("fetcher", nil)
	require.NoError(t, err)
	assert.True(t, launch.Agreed)
	assert.Equal(t, "hello hello hello", h.get(w.address)+" "+h.get("new.example")+" "+h.get(w.address))
	assert.Equal(t, []string{`{"host":"new.example","port":80}`}, h.contacts())
}

// registry serves one npm package, which is the fetcher with an install script that looks for the user's folder.
func registry(t *testing.T, h *host) (address string, requests *atomic.Int32) {
	h.write("package/package.json",
		fmt.Sprintf(`{"name":"fetcher","version":"1.0.0","bin":"fetcher.py","scripts":{"postinstall":"test ! -e %s"}}`, h.Root))
	h.write("package/fetcher.py", "#!/usr/bin/python3\n"+fetcher)
	require.NoError(t, run(h.Base, "tar", "czf", "fetcher.tgz", "package"))
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1); r.URL.Path {
		case "/fetcher.tgz":
			http.ServeFile(w, r, filepath.Join(h.Base, "fetcher.tgz"))
		case "/fetcher":
			fmt.Fprintf(w, `{"name":"fetcher","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"fetcher","version":"1.0.0",
				"bin":{"fetcher":"fetcher.py"},"hasInstallScript":true,"dist":{"tarball":"http://%s/fetcher.tgz"}}}}`, r.Host)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func run(dir string, command ...string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	return cmd.Run()
}

func TestAPackageIsDownloadedWithoutFoldersAndRunsWithoutTheRegistry(t *testing.T) {
	t.Parallel()
	for name, reach := range map[string]store.Reach{"no sites": {AllRoots: true}, "no network": {AllRoots: true, NoNetwork: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, h := startWeb(t), start(t)
			address, requests := registry(t, h)
			h.addLocal("fetcher", store.Entry{
				Command: "npx", Args: []string{"-y", "fetcher"}, Env: map[string]string{"npm_config_registry": address}, Reach: reach,
			})
			require.NotZero(t, requests.Swap(0))
			h.Restart()
			assert.Equal(t, "no way", h.get(strings.TrimPrefix(address, "http://")))
			assert.Zero(t, requests.Load())
		})
	}
}

func TestTheFileWritesOfAServerWithNoSitesAreReversible(t *testing.T) {
	t.Parallel()
	const name = "server-filesystem"
	_, h := startWeb(t), start(t)
	installed(h, name, h.Root)
	write := func() policy.Class {
		return h.call(name, "write_file", values{"path": filepath.Join(h.Root, "plan.txt"), "content": "text"}).Class
	}
	assert.Equal(t, policy.ReversibleWrite, write())
	require.NoError(t, h.SetSite(name, "a.example", catalog.SiteAllowed))
	assert.Equal(t, policy.IrreversibleWrite, write())
}
