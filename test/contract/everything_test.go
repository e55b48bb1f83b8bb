package contract

import (
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
	"assent/test/modeltest"
	"assent/test/testenv"
)

const everything = "server-everything"

func TestEverythingOnStdio(t *testing.T) {
	eachLauncher(t, func(t *testing.T, h *host, launch launcher) {
		launch(h, everything, "stdio")
		useEverything(t, h)
		assert.Contains(t, h.call(everything, "get-env", values{}).text, h.server(everything).ID, "its home is its own")
	})
}

// The addresses come without a transport, which Assent must find.
func TestEverythingOverHTTP(t *testing.T) {
	t.Parallel()
	for port, way := range map[int]struct{ transport, path string }{3001: {"streamableHttp", "/mcp"}, 3002: {"sse", "/sse"}} {
		t.Run(way.transport, func(t *testing.T) {
			t.Parallel()
			address := fmt.Sprint("127.0.0.1:", port) // Free, since the network is this test's own.
			remote := exec.CommandContext(t.Context(), testenv.Tool(t, "mcp-server-everything"), way.transport)
			remote.Env = []string{"PATH=" + testenv.Path(), fmt.Sprint("PORT=", port)}
			require.NoError(t, remote.Start())
			t.Cleanup(func() { _ = remote.Wait() })
			require.Eventually(t, func() bool {
				conn, err := net.Dial("tcp", address)
				return err == nil && conn.Close() == nil
			}, time.Minute, 20*time.Millisecond)
			h := start(t)
			h.Add(everything, store.Entry{URL: "http://" + address + way.path})
			useEverything(t, h)
		})
	}
}

func useEverything(t *testing.T, h *host) {
	assert.Equal(t, "Echo: héllo\n世界", h.call(everything, "echo", values{"message": "héllo\n世界"}).text)
	h.ends(policy.Invalid, everything, "get-sum", values{"a": "one", "b": 2})
	assert.Equal(t, "image/png", h.call(everything, "get-tiny-image", values{}).block(t, result.BlockImage).MIME)
	assert.Contains(t,
		h.call(everything, "get-structured-content", values{"location": "Chicago"}).block(t, result.BlockJSON).Text, `"temperature":`)
	assert.NotEmpty(t, h.call(everything, "get-resource-reference", values{}).block(t, result.BlockResource).Text)
	// It asks for roots only some time after its handshake.
	assert.Contains(t, h.call(everything, "get-roots-list", values{}).text, "file://"+h.Root)

	link := h.call(everything, "get-resource-links", values{"count": 2}).block(t, result.BlockLink)
	resources, err := h.Resources(t.Context(), everything)
	require.NoError(t, err)
	require.NotEmpty(t, resources)
	for _, uri := range []string{link.URI, resources[0].URI} {
		assert.Equal(t, uri, h.outcome(h.ReadResource(t.Context(), everything, uri)).block(t, result.BlockResource).URI)
	}
	assert.Contains(t, h.outcome(h.GetPrompt(t.Context(), everything, "args-prompt", map[string]string{"city": "Oslo"})).text, "Oslo")

	h.Heard()
	h.call(everything, "trigger-long-running-operation", values{"duration": 0.3, "steps": 3})
	_, progress := h.Heard()
	assert.Contains(t, progress, result.Progress{Done: 2, Total: 3})

	assert.Contains(t, h.call(everything, "trigger-elicitation-request", values{}).text, "Ada")
	questions, _ := h.Heard()
	assert.Equal(t, inbox.AskForm, questions[len(questions)-1].Kind)

	// This tool runs only as a task, which reports its stages and asks a question halfway.
	assert.Contains(t, h.call(everything, "simulate-research-query", values{"topic": "python", "ambiguous": true}).text, "python (snake)")
	_, progress = h.Heard()
	assert.True(t, slices.ContainsFunc(progress, func(p result.Progress) bool { return p.Message != "" }), "%v", progress)

	model := modeltest.Start(t, modeltest.Say("A fine day."))
	require.NoError(t, h.AddModel(app.ModelForm{Model: model.Model()}))
	assert.Contains(t, h.call(everything, "trigger-sampling-request", values{"prompt": "Describe today."}).text, "A fine day.")
	questions, _ = h.Heard()
	assert.Contains(t, questions[len(questions)-1].Message, "Describe today.")

	h.call(everything, "toggle-simulated-logging", values{})
	assert.Eventually(t, func() bool {
		log, _ := h.ServerLog(everything)
		return logged.MatchString(log)
	}, time.Minute, 20*time.Millisecond)
	assert.Zero(t, h.server(everything).Withheld)
}

var logged = regexp.MustCompile(`(?i)level.message`)
