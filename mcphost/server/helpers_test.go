package server_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"assent/mcphost/sandbox"
	"assent/mcphost/server"
	"assent/store"
	"assent/test/mcptest"
)

// way is a transport with a protocol generation.
type way struct {
	name, transport, protocol string
	plain                     bool
}

func ways() []way {
	return []way{
		{"stdio", server.Stdio, mcptest.Legacy, false},
		{"stdio 2026", server.Stdio, mcptest.Modern, false},
		{"http", server.HTTP, mcptest.Legacy, false},
		{"http 2026", server.HTTP, mcptest.Modern, false},
		{"sse", server.SSE, mcptest.Legacy, false},
	}
}

func eachWay(t *testing.T, test func(*testing.T, way)) {
	for _, w := range ways() {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			test(t, w)
		})
	}
}

// serve returns a scripted server and the settings that reach it.
func (w way) serve(t testing.TB, script mcptest.Script) (*mcptest.Server, server.Config) {
	script.Protocol, script.PlainJSON = w.protocol, w.plain
	s := mcptest.New(t, script)
	entry := map[string]func() store.Entry{server.Stdio: s.Stdio, server.HTTP: s.HTTP, server.SSE: s.SSE}[w.transport]()
	entry.Reach.NoSandbox = true
	return s, settings(t, entry)
}

func stdio() way      { return ways()[0] }
func streamable() way { return ways()[2] }

func settings(t testing.TB, entry store.Entry) server.Config {
	data := t.TempDir()
	return server.Config{
		Name: "Mail", Entry: entry, Secrets: &secrets{}, OpenURL: mcptest.Browse,
		Hidden: data, Home: filepath.Join(data, "home"), LogPath: filepath.Join(data, "logs", "mail.log"),
	}
}

// confine turns the sandbox on, accepting what this computer cannot do.
func confine(t *testing.T, config *server.Config) {
	config.Entry.Reach.NoSandbox = false
	spec, err := config.Spec()
	require.NoError(t, err)
	plan := sandbox.Plan(spec)
	if plan.Layer == sandbox.None {
		t.Skip("this computer cannot confine a server")
	}
	for _, gap := range plan.Gaps {
		config.Accepted = append(config.Accepted, gap.ID)
	}
}

func open(t testing.TB, config server.Config) *server.Conn {
	conn := server.New(config)
	t.Cleanup(conn.Close)
	return conn
}

func tools(list ...mcptest.Tool) mcptest.Script {
	return mcptest.Script{Tools: append(list, mcptest.Tool{Name: "echo"})}
}

// send connects and sends one call.
func send(t testing.TB, conn *server.Conn, r server.Request) (jsontext.Value, server.Delivery, error) {
	t.Helper()
	var err error
	r.Epoch, err = conn.Connect(t.Context())
	require.NoError(t, err)
	return conn.CallTool(t.Context(), r)
}

// say returns the text of a call that must succeed.
func say(t testing.TB, conn *server.Conn, r server.Request) string {
	t.Helper()
	raw, delivery, err := send(t, conn, r)
	require.NoError(t, err)
	require.Equal(t, server.Answered, delivery)
	var result struct{ Content []struct{ Text string } }
	require.NoError(t, json.Unmarshal(raw, &result))
	require.Len(t, result.Content, 1)
	return result.Content[0].Text
}

func requireWorks(t testing.TB, conn *server.Conn) {
	t.Helper()
	require.Equal(t, `{"next":1}`, say(t, conn, server.Request{Name: "echo", Arguments: []byte(`{"next":1}`)}))
	require.Equal(t, server.Ready, conn.State().Phase)
}

// secrets is a secret store in memory.
type secrets struct {
	values sync.Map
	lock   sync.Mutex
}

func (s *secrets) Get(key string) (string, error) {
	value, _ := s.values.Load(key)
	text, _ := value.(string)
	return text, nil
}

func (s *secrets) Set(key, value string) error { s.values.Store(key, value); return nil }
func (s *secrets) Delete(key string) error     { s.values.Delete(key); return nil }

func (s *secrets) Lock(context.Context, string) (func(), error) {
	s.lock.Lock()
	return s.lock.Unlock, nil
}
