//go:build live

// Package live_test runs the built program against a real model: `make test-live`.
package live_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"assent/test/mcptest"
	"assent/test/testenv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const confirmation = "The table is booked. The booking code is 4217."

func TestACallGoesThroughApprovalToAnAnswer(t *testing.T) {
	llama := startLlama(t)
	for _, api := range []struct{ name, base string }{{"chat", "/v1"}, {"responses", "/v1"}, {"anthropic", ""}} {
		t.Run(api.name, func(t *testing.T) {
			restaurant := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{
				Name: "book_table", Description: "Books a table at a restaurant.",
				Schema: `{"type":"object","properties":{"city":{"type":"string","enum":["Oslo","Paris","Rome"]}},"required":["city"]}`,
				Do:     mcptest.Fixed, JSON: `{"content":[{"type":"text","text":"` + confirmation + `"}]}`,
			}}})
			proxy := startProxy(t, llama, "book_table")
			p := profile{t, t.TempDir()}
			p.run("models", "add", "small", "--api", api.name, "--url", proxy.url+api.base, "--model", "small", "--provider", "llamacpp")
			p.run(append([]string{"servers", "add", "restaurant", "--no-sandbox", "--"}, restaurant.Command()...)...)
			p.run("servers", "review", "restaurant", "--accept", "--class", "book_table=external_communication")

			var approved json.RawMessage
			var statuses []string
			var answer strings.Builder
			p.converse("Book a table in Paris, then tell me the booking code.", func(e event) {
				switch e.Type {
				case "approval":
					assert.Empty(t, restaurant.Calls(), "nothing runs before it is approved")
					approved = e.Arguments
				case "call":
					statuses = append(statuses, e.Status)
					answer.Reset()
				case "text":
					answer.WriteString(e.Text)
				}
			})

			t.Logf("proposed %s, answered %q", approved, answer.String())
			assert.Equal(t, []string{"succeeded"}, statuses)
			require.Len(t, restaurant.Calls(), 1)
			assert.JSONEq(t, string(approved), string(restaurant.Calls()[0].Arguments))
			assert.Contains(t, proxy.last(), confirmation, "the model was given the result")
			assert.NotEmpty(t, strings.TrimSpace(answer.String()))
			p.run("audit", "verify")
		})
	}
}

// profile is a data folder, used through the built program.
type profile struct {
	t   *testing.T
	dir string
}

func (p profile) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), testenv.Assent(p.t), args...)
	cmd.Env = []string{"ASSENT_DATA=" + p.dir, "ASSENT_KEYCHAIN=off", "HOME=" + p.t.TempDir(), "PATH=" + os.Getenv("PATH")}
	return cmd
}

func (p profile) run(args ...string) {
	p.t.Helper()
	out, err := p.command(args...).CombinedOutput()
	require.NoError(p.t, err, "%s", out)
}

type event struct {
	Type, ID, Status, Text string
	Arguments              json.RawMessage
}

// converse runs a prompt, approves each call after see has had it, and requires the turn to finish.
func (p profile) converse(prompt string, see func(event)) {
	cmd := p.command("run", "--json", prompt)
	cmd.Stderr = p.t.Output()
	answers, err := cmd.StdinPipe()
	require.NoError(p.t, err)
	events, err := cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())
	for lines := bufio.NewScanner(events); lines.Scan(); {
		var e event
		require.NoError(p.t, json.Unmarshal(lines.Bytes(), &e), lines.Text())
		if see(e); e.Type == "approval" {
			fmt.Fprintf(answers, "{\"id\":%q,\"answer\":\"approve\"}\n", e.ID)
		}
	}
	assert.NoError(p.t, cmd.Wait())
}
