package server_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/server"
	"assent/store"
	"assent/test/mcptest"
)

// eachFault runs a test for every transport and kind of fault. The cells mostly wait, so they all run at once.
func eachFault(t *testing.T, test func(*testing.T, way, mcptest.Behaviour)) {
	var cells sync.WaitGroup
	for _, w := range append(ways(), way{"json", server.HTTP, mcptest.Modern, true}) {
		for _, fault := range []mcptest.Behaviour{mcptest.Cut, mcptest.Hang, mcptest.Garbage, mcptest.Die} {
			cells.Go(func() { t.Run(w.name+"/"+string(fault), func(t *testing.T) { test(t, w, fault) }) })
		}
	}
	cells.Wait()
}

// requireRecovery does as the gate does: it lists, then calls. The fault may still be
// on its way when this starts, so a read that it hits is tried again.
func requireRecovery(t *testing.T, conn *server.Conn) {
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		inventory, err := conn.List(ctx)
		require.NoError(c, err)
		_, _, err = conn.CallTool(ctx, server.Request{Name: "echo", Epoch: inventory.Epoch})
		require.NoError(c, err)
	}, 30*time.Second, 10*time.Millisecond)
	assert.Equal(t, server.Ready, conn.State().Phase)
}

func named(calls []mcptest.Call, name string) (n int) {
	for _, call := range calls {
		if call.Name == name {
			n++
		}
	}
	return n
}

func TestFaultsDuringDiscovery(t *testing.T) {
	t.Parallel()
	eachFault(t, func(t *testing.T, w way, fault mcptest.Behaviour) {
		opening := map[string]string{mcptest.Legacy: "initialize", mcptest.Modern: "server/discover"}[w.protocol]
		script := tools()
		script.Faults = []mcptest.Fault{
			{On: opening, Do: fault, When: mcptest.BeforeEffect}, {On: "tools/list", Do: fault, When: mcptest.MidAnswer},
		}
		s, config := w.serve(t, script)
		config.Entry.StartSeconds = 2
		conn := open(t, config)
		if inventory, err := conn.List(t.Context()); err == nil {
			assert.Len(t, inventory.Tools, 1)
			assert.Equal(t, server.LastNegotiated{Protocol: w.protocol, Transport: w.transport}, inventory.LastNegotiated)
		} else {
			assert.ErrorContains(t, err, "Mail")
		}
		assert.Empty(t, s.Calls())
		requireRecovery(t, conn)
	})
}

func TestFaultsDuringACall(t *testing.T) {
	t.Parallel()
	for moment, effects := range map[mcptest.Moment]int{mcptest.BeforeEffect: 0, mcptest.AfterEffect: 1, mcptest.MidAnswer: 1} {
		t.Run(string(moment), func(t *testing.T) {
			t.Parallel()
			eachFault(t, func(t *testing.T, w way, fault mcptest.Behaviour) {
				script := tools(mcptest.Tool{Name: "pay"})
				script.Faults = []mcptest.Fault{{On: "tools/call", Do: fault, When: moment}}
				s, config := w.serve(t, script)
				conn := open(t, config)
				_, delivery, err := send(t, conn, server.Request{Name: "pay", Idle: time.Second})
				require.Error(t, err)
				assert.Equal(t, server.MayHaveCommitted, delivery)
				s.Await("effect", effects)
				requireWorks(t, conn)
				assert.Equal(t, 1, named(s.Calls(), "pay"))
				assert.Equal(t, effects, named(s.Effects(), "pay"))
			})
		})
	}
}

// The connection fails on an earlier call. A cut or a death ends the session; a hang need not.
func TestFaultsBeforeDelivery(t *testing.T) {
	t.Parallel()
	eachFault(t, func(t *testing.T, w way, fault mcptest.Behaviour) {
		s, config := w.serve(t, tools(mcptest.Tool{Name: "pay"}, mcptest.Tool{Name: "break", Do: fault}))
		conn := open(t, config)
		epoch, err := conn.Connect(t.Context())
		require.NoError(t, err)
		_, _, err = conn.CallTool(t.Context(), server.Request{Name: "break", Epoch: epoch, Idle: time.Second})
		require.Error(t, err)
		_, delivery, err := conn.CallTool(t.Context(), server.Request{Name: "pay", Epoch: epoch})
		requireRecovery(t, conn)
		if fault == mcptest.Cut || fault == mcptest.Die {
			require.ErrorIs(t, err, server.ErrStale)
		}
		assert.Equal(t, map[server.Delivery]int{server.NeverSent: 0, server.Answered: 1}[delivery], named(s.Calls(), "pay"))
		assert.NotEqual(t, server.MayHaveCommitted, delivery)
	})
}

func TestFaultsDuringCancellation(t *testing.T) {
	t.Parallel()
	eachFault(t, func(t *testing.T, w way, fault mcptest.Behaviour) {
		script := tools(mcptest.Tool{Name: "pay", Do: mcptest.Hang})
		script.Faults = []mcptest.Fault{{On: "notifications/cancelled", Do: fault}}
		s, config := w.serve(t, script)
		conn := open(t, config)
		epoch, err := conn.Connect(t.Context())
		require.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			defer stop()
			s.Await("effect", 1)
		}()
		_, delivery, err := conn.CallTool(ctx, server.Request{Name: "pay", Epoch: epoch})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, server.MayHaveCommitted, delivery)
		s.Await("notifications/cancelled", 1)
		requireRecovery(t, conn)
		assert.Equal(t, 1, named(s.Calls(), "pay"))
	})
}

// behind puts a proxy before a server. Its intercept reports whether it answered a request itself.
func behind(t *testing.T, config *server.Config, intercept func(http.ResponseWriter, *http.Request) bool) *httptest.Server {
	target, err := url.Parse(config.Entry.URL)
	require.NoError(t, err)
	forward := &httputil.ReverseProxy{
		FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", target.Host },
	}
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		if !intercept(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	config.Entry.URL = proxy.URL + target.Path
	return proxy
}

func TestWhatAStatusProves(t *testing.T) {
	for status, want := range map[int]server.Delivery{
		307: server.MayHaveCommitted, 400: server.Answered, 401: server.MayHaveCommitted, 403: server.MayHaveCommitted, 404: server.Answered,
		408: server.MayHaveCommitted, 429: server.Answered, 500: server.MayHaveCommitted,
		502: server.MayHaveCommitted, 504: server.MayHaveCommitted,
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			_, config := ways()[3].serve(t, tools())
			var posts atomic.Int32
			behind(t, &config, func(w http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("Mcp-Name") != "pay" {
					return false
				}
				posts.Add(1)
				http.Redirect(w, r, "/mcp", status)
				return true
			})
			conn := open(t, config)
			_, delivery, err := send(t, conn, server.Request{Name: "pay"})
			require.Error(t, err)
			assert.Equal(t, want, delivery)
			assert.EqualValues(t, 1, posts.Load())
			requireWorks(t, conn)
		})
	}
}

func TestARefusedDialIsNeverSent(t *testing.T) {
	for _, w := range ways()[2:] {
		s, config := w.serve(t, tools())
		proxy := behind(t, &config, func(http.ResponseWriter, *http.Request) bool { return false })
		conn := open(t, config)
		epoch, err := conn.Connect(t.Context())
		require.NoError(t, err)
		s.Await(map[string]string{mcptest.Legacy: "stream", mcptest.Modern: "subscriptions/listen"}[w.protocol], 1)
		require.NoError(t, proxy.Listener.Close())
		_, delivery, err := conn.CallTool(t.Context(), server.Request{Name: "echo", Epoch: epoch})
		require.ErrorContains(t, err, "cannot be reached")
		assert.Equal(t, server.NeverSent, delivery)
		assert.Equal(t, server.Degraded, conn.State().Phase)
	}
}

func TestAnIdempotencyHeaderDoesNotMakeTheLibraryResend(t *testing.T) {
	s, config := ways()[3].serve(t, tools(mcptest.Tool{Name: "pay", Do: mcptest.Cut}))
	config.Entry.Headers = map[string]string{"Idempotency-Key": "1"}
	conn := open(t, config)
	for range 5 { // Leave connections to use again, which is when net/http replays.
		requireWorks(t, conn)
	}
	_, delivery, _ := send(t, conn, server.Request{Name: "pay"})
	assert.Equal(t, server.MayHaveCommitted, delivery)
	assert.Equal(t, 1, named(s.Calls(), "pay"))
}

func TestAnExpiredSession(t *testing.T) {
	for _, w := range []way{streamable(), ways()[4]} {
		s, config := w.serve(t, tools())
		conn := open(t, config)
		old, err := conn.Connect(t.Context())
		require.NoError(t, err)
		s.ForgetSessions()
		_, delivery, err := conn.CallTool(t.Context(), server.Request{Name: "echo", Epoch: old})
		require.ErrorIs(t, err, server.ErrStale)
		assert.Equal(t, server.MayHaveCommitted, delivery)
		assert.Equal(t, server.Idle, conn.State().Phase)
		requireWorks(t, conn)
		assert.Len(t, s.Calls(), 1)
		assert.Empty(t, s.Received("initialize")[1].Header.Get("Mcp-Session-Id"))

		s.ForgetSessions()
		inventory, err := conn.List(t.Context())
		require.NoError(t, err)
		assert.Equal(t, old+2, inventory.Epoch)
	}
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer other.Close()
	for name, handler := range map[string]http.HandlerFunc{
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		},
		"endpoint": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
		},
	} {
		first := httptest.NewServer(handler)
		entry := store.Entry{URL: first.URL, Headers: map[string]string{"X-Key": "secret"}}
		if name == "endpoint" {
			entry.Transport = "sse"
		}
		_, err := open(t, settings(t, entry)).Connect(t.Context())
		require.ErrorContains(t, err, "another site", name)
		first.Close()
	}
	assert.Zero(t, visits.Load())
}

func TestARedirectWithinTheOriginIsLearnt(t *testing.T) {
	_, config := streamable().serve(t, tools())
	behind(t, &config, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/mcp" {
			http.Redirect(w, r, "/mcp", http.StatusTemporaryRedirect)
		}
		return r.URL.Path != "/mcp"
	})
	config.Entry.URL += "/"
	requireWorks(t, open(t, config))
}

func TestHeadersRepeatMarkedArguments(t *testing.T) {
	const tool = `{"name":"echo","inputSchema":{"properties":{
		"a":{"type":"string","x-mcp-header":"A"},"n":{"properties":{"b":{"type":"integer","x-mcp-header":"B"}}}}}}`
	s, config := ways()[3].serve(t, tools(mcptest.Tool{Name: "bad", Schema: `{"properties":{"a":{"type":"string","x-mcp-header":"A: b"}}}`}))
	conn := open(t, config)
	say(t, conn, server.Request{Name: "echo", Tool: []byte(tool), Arguments: []byte(`{"a":"x\r\nEvil: 1","n":{"b":7}}`)})
	header := s.Received("tools/call")[0].Header
	assert.Equal(t, "=?base64?eA0KRXZpbDogMQ==?=", header.Get("Mcp-Param-A"))
	assert.Equal(t, "7", header.Get("Mcp-Param-B"))
	inventory, err := conn.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, inventory.Tools, 1)
	assert.Equal(t, 1, strings.Count(server.ReadLog(config.LogPath), `"bad" is left out`))
}
