package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/server"
	"assent/policy/limits"
	"assent/store"
	"assent/test/mcptest"
)

func TestTransportAndVersionAreFoundWhateverTheHint(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		for _, hinted := range append(ways(), way{}) {
			s, config := w.serve(t, mcptest.Script{Instructions: "Be kind."})
			config.Hint = server.LastNegotiated{Protocol: hinted.protocol, Transport: hinted.transport}
			conn := open(t, config)
			assert.Zero(t, s.Starts())
			inventory, err := conn.List(t.Context())
			require.NoError(t, err, hinted.name)
			assert.Equal(t, server.LastNegotiated{Protocol: w.protocol, Transport: w.transport}, inventory.LastNegotiated)
			assert.Equal(t, "Be kind.", inventory.Instructions)
			assert.Contains(t, string(inventory.Info), "mcptest")
			if hinted == w {
				assert.Len(t, append(s.Received("server/discover"), s.Received("initialize")...), 1)
			}
		}
	})
}

func TestTheSDKsOwnHTTPServers(t *testing.T) {
	s := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, nil)
	s.AddPrompt(&mcp.Prompt{Name: "greet"}, nil)
	get := func(*http.Request) *mcp.Server { return s }
	for want, handler := range map[server.LastNegotiated]http.Handler{
		{Protocol: mcptest.Modern, Transport: server.HTTP}: mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}),
		{Protocol: mcptest.Legacy, Transport: server.HTTP}: mcp.NewStreamableHTTPHandler(get, nil),
		{Protocol: mcptest.Legacy, Transport: server.SSE}:  mcp.NewSSEHandler(get, nil),
	} {
		web := httptest.NewServer(handler)
		t.Cleanup(web.Close)
		inventory, err := open(t, settings(t, store.Entry{URL: web.URL})).List(t.Context())
		require.NoError(t, err, want)
		assert.Equal(t, want, inventory.LastNegotiated)
		assert.Len(t, inventory.Prompts, 1)
	}
}

func TestSpellingsOfTheTransport(t *testing.T) {
	_, config := streamable().serve(t, tools())
	for _, spelling := range []string{"http", "streamable-http", "streamableHttp", "streamable_http", "HTTP"} {
		config.Entry.Transport = spelling
		requireWorks(t, open(t, config))
	}
}

func TestOlderServersThatMindTheProbe(t *testing.T) {
	t.Parallel()
	for fault, starts := range map[mcptest.Behaviour]int{mcptest.Die: 2, mcptest.Hang: 1, mcptest.Garbage: 1} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			script := tools()
			script.Faults = []mcptest.Fault{{On: "server/discover", Do: fault, When: mcptest.BeforeEffect, Always: true}}
			s, config := stdio().serve(t, script)
			requireWorks(t, open(t, config))
			assert.Equal(t, starts, s.Starts())
		})
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }))
	defer page.Close()
	selfSigned := httptest.NewTLSServer(nil)
	defer selfSigned.Close()
	program := func(script mcptest.Script) store.Entry {
		_, config := way{transport: server.Stdio, protocol: script.Protocol}.serve(t, script)
		return config.Entry
	}
	dies := []mcptest.Fault{{On: "initialize", Do: mcptest.Die, When: mcptest.BeforeEffect, Always: true}}
	for cause, entry := range map[string]store.Entry{
		"neither a command nor an address": {},
		"is not a web address":             {URL: "file:///etc/passwd"},
		"does not answer as an MCP server": {URL: page.URL},
		"certificate":                      {URL: selfSigned.URL},
		"unknown transport":                {URL: page.URL, Transport: "ws"},
		`header "X-Key"`:                   {URL: page.URL, Headers: map[string]string{"X-Key": "a\nb"}},
		`version "2099-01-01"`:             program(mcptest.Script{Protocol: "2099-01-01"}),
		`version "2023-01-01"`:             program(mcptest.Script{Protocol: "2023-01-01"}),
		"printed: “Error: Cannot find module 'a'”": program(mcptest.Script{
			Stderr: "  throw err;\nError: Cannot find module 'a'\n  at load\n}\nNode.js v22\n", Faults: dies,
		}),
		"stopped (exit status 3). It printed: “API_KEY is required”": program(mcptest.Script{
			Stderr: "API_KEY is required\n", Faults: dies,
		}),
	} {
		var phases []server.Phase
		config := settings(t, entry)
		config.OnState = func(s server.State) { phases = append(phases, s.Phase) }
		conn := open(t, config)
		_, err := conn.Connect(t.Context())
		require.ErrorContains(t, err, cause)
		assert.Equal(t, []server.Phase{server.Starting, server.Degraded}, phases)
		assert.NotEmpty(t, conn.State().Problem.Remedy, cause)
		assert.Contains(t, server.ReadLog(config.LogPath), cause)
	}
}

func TestRepeatedFailuresBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := open(t, server.Config{})
		var waits []time.Duration
		for range 9 {
			start := time.Now()
			_, err := conn.Connect(t.Context())
			require.Error(t, err)
			waits = append(waits, time.Since(start)/time.Millisecond)
		}
		assert.Equal(t, []time.Duration{0, 100, 200, 400, 800, 1600, 3200, 5000, 5000}, waits)
	})
}

func TestCloseEndsAStartAndACall(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		for _, method := range []string{
			map[string]string{mcptest.Legacy: "initialize", mcptest.Modern: "server/discover"}[w.protocol], "tools/call",
		} {
			script := tools()
			script.Faults = []mcptest.Fault{{On: method, Do: mcptest.Hang, When: mcptest.BeforeEffect}}
			s, config := w.serve(t, script)
			conn := open(t, config)
			failed := make(chan error)
			go func() {
				epoch, _ := conn.Connect(t.Context())
				_, _, err := conn.CallTool(t.Context(), server.Request{Name: "echo", Epoch: epoch})
				failed <- err
			}()
			s.Await(method, 1)
			conn.Close()
			require.ErrorIs(t, <-failed, server.ErrStale)
			assert.Equal(t, server.Idle, conn.State().Phase)
		}
	})
}

func TestNoiseOnStdoutIsLoggedAndSkipped(t *testing.T) {
	for _, noise := range []string{
		"warming cache\n\n", "warming cache\r\n", `{"level":"info","id":1,"error":"warming cache"}` + "\n", "warming cache... ",
	} {
		script := tools()
		script.Noise = noise
		_, config := stdio().serve(t, script)
		conn := open(t, config)
		requireWorks(t, conn)
		assert.Contains(t, server.ReadLog(config.LogPath), "warming cache")
	}
}

func TestTheLogIsBoundedAndMasked(t *testing.T) {
	t.Setenv("MAIL_TOKEN", "tok-123456")
	script := tools()
	script.Stderr = strings.Repeat(strings.Repeat("x", 99)+"\n", 10_000) + strings.Repeat("y", 100_000) + "\n\x1b[2Jtok-123456 hunter2 end\n"
	_, config := stdio().serve(t, script)
	config.Entry.Env = map[string]string{"TOKEN": "${env:MAIL_TOKEN}"}
	config.Redact = strings.NewReplacer("hunter2", "***").Replace
	conn := open(t, config)
	requireWorks(t, conn)
	conn.Close()
	log := server.ReadLog(config.LogPath)
	assert.LessOrEqual(t, len(log), 2*limits.LogBytes)
	assert.Contains(t, log, " [2J[hidden] *** end\n")
	assert.NotContains(t, log, "\x1b")
}

func TestPaging(t *testing.T) {
	numbered := func(n int) (list []mcptest.Tool) {
		for i := range n {
			list = append(list, mcptest.Tool{Name: fmt.Sprint("t", i)})
		}
		return list
	}
	for want, script := range map[int]mcptest.Script{
		7:                     {Tools: numbered(7), PageSize: 3},
		3:                     {Tools: numbered(7), PageSize: 3, RepeatCursor: true},
		limits.ToolsPerServer: {Tools: numbered(limits.ToolsPerServer), PageSize: 500},
		0:                     {Tools: numbered(limits.ToolsPerServer + 1)},
	} {
		_, config := stdio().serve(t, script)
		inventory, err := open(t, config).List(t.Context())
		assert.Len(t, inventory.Tools, want)
		assert.Equal(t, want == 0, err != nil, err)
	}
}

func TestAMalformedEntryLosesNoOther(t *testing.T) {
	raws := []string{
		`null`, `{"name":7}`, `{"name":"a","name":"b"}`, `{"name":"twin"}`, `{"name":"twin"}`, `{"z":1, "name":"\ud800","max":9007199254740993}`,
	}
	var script mcptest.Script
	for _, raw := range raws {
		script.Tools = append(script.Tools, mcptest.Tool{Raw: raw})
	}
	_, config := stdio().serve(t, script)
	inventory, err := open(t, config).List(t.Context())
	require.NoError(t, err)
	require.Len(t, inventory.Tools, len(raws))
	for i, raw := range raws {
		assert.Equal(t, jsontext.Value(raw), inventory.Tools[i])
	}
}

func TestChangesAreNoticedAndNeverCached(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		s, config := w.serve(t, tools())
		var notices atomic.Int32
		config.OnListChanged = func() { notices.Add(1) }
		conn := open(t, config)
		_, err := conn.List(t.Context())
		require.NoError(t, err)
		s.ChangeQuietly(func(script *mcptest.Script) { script.Tools[0].Description = "changed" })
		inventory, err := conn.List(t.Context())
		require.NoError(t, err)
		listed := inventory.Tools
		assert.Contains(t, string(listed[0]), "changed")
		assert.Zero(t, notices.Load())
		require.Eventually(t, func() bool {
			s.Change(func(*mcptest.Script) {})
			return notices.Load() > 0
		}, 20*time.Second, 20*time.Millisecond)
	})
}

func TestAVariableInAHeader(t *testing.T) {
	s, config := streamable().serve(t, tools())
	config.Entry.Headers = map[string]string{"X-Key": "${env:TICKETS_TOKEN}"}
	conn := open(t, config)
	_, err := conn.Connect(t.Context())
	require.ErrorContains(t, err, "TICKETS_TOKEN is not set")
	assert.Empty(t, s.Received("server/discover"))
	t.Setenv("TICKETS_TOKEN", "t0ken")
	requireWorks(t, conn)
	assert.Equal(t, "t0ken", s.Received("tools/call")[0].Header.Get("X-Key"))
}

func TestRootsAreToldOnlyIfGiven(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		script := tools(mcptest.Tool{Name: "roots", Do: mcptest.Roots})
		s, config := w.serve(t, script)
		config.Entry.Reach.Extra = nil
		var roots atomic.Value
		roots.Store([]store.Root(nil))
		config.Roots = func() []store.Root { return roots.Load().([]store.Root) }
		conn := open(t, config)
		assert.JSONEq(t, `{"roots":[]}`, say(t, conn, server.Request{Name: "roots"}))
		conn.RootsChanged()
		roots.Store([]store.Root{{Path: "/my files#1"}})
		conn.RootsChanged()
		assert.JSONEq(t, `{"roots":[{"uri":"file:///my%20files%231","name":"my files#1"}]}`, say(t, conn, server.Request{Name: "roots"}))
		assert.Len(t, s.Received("notifications/roots/list_changed"), map[string]int{mcptest.Legacy: 1}[w.protocol])
		inventory, err := conn.List(t.Context())
		require.NoError(t, err)
		assert.True(t, inventory.AsksRoots)
	})
}

func TestAConfinedServerLosesARemovedRoot(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	note := filepath.Join(folder, "note")
	require.NoError(t, os.WriteFile(note, []byte("private"), 0o600))
	_, config := stdio().serve(t, tools(mcptest.Tool{Name: "read", Do: mcptest.ReadFile}))
	var roots atomic.Value
	roots.Store([]store.Root(nil))
	config.Roots = func() []store.Root { return roots.Load().([]store.Root) }
	confine(t, &config)
	conn := open(t, config)
	for _, given := range [][]store.Root{nil, {{Path: folder}}, nil} {
		roots.Store(given)
		conn.RootsChanged()
		text := say(t, conn, server.Request{Name: "read", Arguments: fmt.Appendf(nil, `{"path":%q}`, note)})
		assert.Equal(t, given != nil, text == "private", text)
	}
}
