package mcptest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/store"
)

const (
	scriptFile = "script.json"
	logFile    = "received.jsonl"
)

// Server is a test's handle on a scripted server.
type Server struct {
	// Dir holds the script and the log. A confined server needs it writable.
	Dir string

	t      testing.TB
	mu     sync.Mutex
	script Script
	web    *web
}

// New writes the script. Nothing runs until a client connects.
func New(t testing.TB, script Script) *Server {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := &Server{Dir: dir, t: t, script: script}
	s.ChangeQuietly(func(*Script) {})
	return s
}

// Change edits the script, and sends a list-changed notice soon after.
func (s *Server) Change(edit func(*Script)) {
	s.ChangeQuietly(func(script *Script) {
		edit(script)
		script.Notices++
	})
}

// ChangeQuietly edits the script and sends no notice. It holds from the next message.
func (s *Server) ChangeQuietly(edit func(*Script)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.script)
	data, err := json.Marshal(s.script)
	require.NoError(s.t, err)
	path := filepath.Join(s.Dir, scriptFile)
	require.NoError(s.t, os.WriteFile(path+".new", data, 0o600))
	require.NoError(s.t, os.Rename(path+".new", path))
}

// Command is the command line of the stdio program.
func (s *Server) Command() []string {
	program, err := os.Executable()
	require.NoError(s.t, err)
	return []string{program, stdioFlag, s.Dir}
}

// Stdio is an entry for the stdio program, confined.
func (s *Server) Stdio() store.Entry {
	command := s.Command()
	return store.Entry{Command: command[0], Args: command[1:], Reach: store.Reach{Extra: []store.Root{{Path: s.Dir}}}}
}

// Message is one line of the server's log.
type Message struct {
	// Method is a JSON-RPC method, "answer" for a reply, or one of the marks "start" and "effect".
	Method string
	// Raw is the message, byte for byte.
	Raw    string
	Header http.Header
	PID    int
}

// Received returns the log's entries for one method, oldest first.
func (s *Server) Received(method string) (messages []Message) {
	data, _ := os.ReadFile(filepath.Join(s.Dir, logFile)) // There is none before the first message.
	for line := range bytes.Lines(data) {
		var m Message
		if json.Unmarshal(line, &m) == nil && m.Method == method {
			messages = append(messages, m)
		}
	}
	return messages
}

// Await waits until the log has n entries for a method.
func (s *Server) Await(method string, n int) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return len(s.Received(method)) >= n }, 30*time.Second, pollTime, "waiting for %d of %s", n, method)
}

// Call is a tools/call as it arrived.
type Call struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Meta      json.RawMessage `json:"_meta"`
}

// Calls returns every tools/call that arrived, continuations included.
func (s *Server) Calls() []Call { return s.calls("tools/call") }

// Effects returns the calls that took effect.
func (s *Server) Effects() []Call { return s.calls("effect") }

// Starts returns how often the stdio program has started.
func (s *Server) Starts() int { return len(s.Received("start")) }

func (s *Server) calls(method string) (calls []Call) {
	for _, m := range s.Received(method) {
		var request struct{ Params Call }
		require.NoError(s.t, json.Unmarshal([]byte(m.Raw), &request))
		calls = append(calls, request.Params)
	}
	return calls
}
