// Package apps tests Assent as the gate for other apps. The tests with the tag "apps" use the real ones.
package apps

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	patience = time.Minute
	toAda    = `{"to":"ada@example.com","body":"Hello"}`
	waiting  = "Waiting for approval, not run."
)

// desk is a profile with a root, a mail server and no model.
type desk struct {
	*clitest.Profile
	mail *mcptest.Server
}

func newDesk(t testing.TB, more ...mcptest.Tool) desk {
	p := clitest.Blank(t)
	p.Run("roots", "add", p.Root)
	tools := append([]mcptest.Tool{
		{Name: "send_mail", Schema: `{"type":"object","properties":{"to":{"type":"string"},"body":{"type":"string"}}}`},
		{Name: "get_status", Description: "Says whether the mail service is up."},
	}, more...)
	var flags []string
	for _, tool := range tools[1:] {
		flags = append(flags, "--class", tool.Name+"=read_only")
	}
	return desk{p, p.Accept("mail", mcptest.New(t, mcptest.Script{Tools: tools, Instructions: "Mail goes out at once."}), flags...)}
}

// pauseQuestionsSoon has whoever asks give up waiting after a second.
func (d desk) pauseQuestionsSoon() {
	profile, err := store.Open(d.Data)
	require.NoError(d.T, err)
	require.NoError(d.T, profile.SetPreference("question-seconds", "1"))
	require.NoError(d.T, profile.Close())
}

type question struct {
	ID, App, Server, Tool, Conversation string
	Arguments                           json.RawMessage
	Warnings                            []string
	Paused                              bool
}

func (d desk) inbox() (open []question) {
	require.NoError(d.T, json.Unmarshal([]byte(d.Run("inbox", "list", "--json")), &open))
	return open
}

func (d desk) eventually(what string, holds func() bool) {
	d.T.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(d.T, time.Now().Before(deadline), "waiting for %s", what)
	}
}

// question waits until one question is open.
func (d desk) question() question {
	d.T.Helper()
	var open []question
	d.eventually("a question", func() bool { open = d.inbox(); return len(open) > 0 })
	require.Len(d.T, open, 1)
	return open[0]
}

// answer types an answer as a person does, and returns what they were shown.
func (d desk) answer(q question, typed string) string {
	d.T.Helper()
	term := d.OnTerminal("", "inbox", "answer", q.ID)
	shown := term.Reply("]:", typed)
	require.NoError(d.T, term.Cmd.Wait())
	return shown
}

// client is another app, made with the Go SDK.
type client struct {
	*mcp.ClientSession
	t        testing.TB
	cmd      *exec.Cmd
	changes  chan struct{}
	progress chan float64
}

func (d desk) connect(protocol string, flags ...string) *client {
	return connect(d.T, protocol, d.Command(append([]string{"serve"}, flags...)...))
}

func connect(t testing.TB, protocol string, cmd *exec.Cmd) *client {
	cmd.Stderr = os.Stderr
	c := open(t, protocol, &mcp.CommandTransport{Command: cmd, TerminateDuration: patience})
	c.cmd = cmd
	return c
}

func open(t testing.TB, protocol string, transport mcp.Transport) *client {
	c := &client{t: t, changes: make(chan struct{}, 100), progress: make(chan float64, 100)}
	app := mcp.NewClient(&mcp.Implementation{Name: "Notes App", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { c.changes <- struct{}{} },
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { c.progress <- r.Params.Progress },
	})
	var err error
	c.ClientSession, err = app.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

type reply struct {
	*mcp.CallToolResult
	text string
}

// start makes a call, whose reply is empty if the request fails.
func (c *client) start(ctx context.Context, name, arguments string) <-chan reply {
	replies := make(chan reply, 1)
	go func() {
		params := &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)}
		params.SetProgressToken(name)
		result, err := c.CallTool(ctx, params)
		if err != nil {
			replies <- reply{text: err.Error()}
			return
		}
		var text strings.Builder
		for _, content := range result.Content {
			if content, ok := content.(*mcp.TextContent); ok {
				text.WriteString(content.Text)
			}
		}
		replies <- reply{result, text.String()}
	}()
	return replies
}

func (c *client) call(name, arguments string) reply {
	c.t.Helper()
	r := <-c.start(c.t.Context(), name, arguments)
	require.NotNil(c.t, r.CallToolResult, r.text)
	return r
}

// until repeats a call while it is said to go on, as a model is told to, up to an answer that holds some text.
func (c *client) until(text, name, arguments string) reply {
	c.t.Helper()
	for {
		r := c.call(name, arguments)
		if strings.Contains(r.text, text) {
			return r
		}
		require.Regexp(c.t, "^(Not finished yet|Waiting for approval)", r.text)
	}
}

func (c *client) names() (names []string) {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	require.NoError(c.t, err)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}
