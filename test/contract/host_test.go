// Package contract runs published servers, at their pinned versions, through the service and its gate.
// Local ones are confined, as they are by default.
package contract

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/test/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// host is the shared driver, with a user who agrees to everything and fills in the published servers' forms.
type host struct {
	*apptest.Host
	t testing.TB
}

func start(t testing.TB) *host {
	t.Helper()
	h := &host{apptest.Start(t), t}
	h.Acts(h.agree)
	return h
}

func (h *host) agree(q inbox.Question) {
	answer := inbox.Answer{ID: q.ID, Choice: inbox.Approve}
	if strings.Contains(q.Schema, `"interpretation"`) {
		answer.Content = `{"interpretation":"snake"}`
	} else if q.Kind == inbox.AskForm {
		answer.Content = `{"name":"Ada"}`
	}
	assert.NoError(h.t, h.Answer(context.Background(), []inbox.Answer{answer}))
}

// write makes a file beside the root, or in it if the name begins with "notes/".
func (h *host) write(name, text string) string { return h.Write(filepath.Join(h.Base, name), text) }

func (h *host) folder(name string) string {
	path := filepath.Join(h.Base, name)
	require.NoError(h.t, os.MkdirAll(path, 0o755))
	return path
}

func (h *host) server(name string) app.ServerRow {
	overview, err := h.Overview()
	require.NoError(h.t, err)
	for _, s := range overview.Servers {
		if s.Name == name {
			return s
		}
	}
	require.FailNow(h.t, "no server is named "+name)
	return app.ServerRow{}
}

type values = map[string]any

// outcome is a call's end with its result.
type outcome struct {
	result.Card
	blocks []result.Block
	text   string
}

func (h *host) outcome(call result.Card, err error) outcome {
	h.t.Helper()
	require.NoError(h.t, err)
	detail, err := h.CallDetail(call.ID)
	require.NoError(h.t, err)
	var texts []string
	for _, block := range detail.Blocks {
		texts = append(texts, block.Text)
	}
	return outcome{call, detail.Blocks, strings.Join(texts, "\n")}
}

// ends runs a tool by hand, and requires a status.
func (h *host) ends(want policy.Status, server, tool string, arguments values) outcome {
	h.t.Helper()
	text, err := json.Marshal(arguments)
	require.NoError(h.t, err)
	return h.outcome(h.Ends(want, server, tool, string(text)), nil)
}

func (h *host) call(server, tool string, arguments values) outcome {
	h.t.Helper()
	return h.ends(policy.Succeeded, server, tool, arguments)
}

func (o outcome) block(t testing.TB, kind result.BlockKind) result.Block {
	t.Helper()
	for _, block := range o.blocks {
		if block.Kind == kind {
			return block
		}
	}
	require.FailNow(t, "the result has no block of the kind "+string(kind), o.text)
	return result.Block{}
}
