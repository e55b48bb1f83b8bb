// Package contract runs published servers, at their pinned versions, through the service and its gate.
// Local ones are confined, as they are by default.
package contract

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
	"assent/test/testenv"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("ASSENT_KEYCHAIN", "off"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

// host is a profile with one root, and a user who agrees to everything.
type host struct {
	*app.Workspace
	t          testing.TB
	base, root string

	mu        sync.Mutex
	events    []app.Event
	answering sync.WaitGroup
}

func start(t testing.TB) *host {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	h := &host{t: t, base: base}
	h.root = h.folder("notes")
	h.open()
	t.Cleanup(func() {
		h.answering.Wait()
		require.NoError(t, h.Close())
	})
	require.NoError(t, h.AddRoot(h.root, false))
	return h
}

func (h *host) open() {
	service, err := app.Open(app.Options{Dir: filepath.Join(h.base, "data"), OnEvent: h.hear})
	require.NoError(h.t, err)
	h.Workspace = service.In(store.DefaultWorkspace)
}

// restart closes Assent and opens it again.
func (h *host) restart() {
	h.answering.Wait()
	require.NoError(h.t, h.Close())
	h.open()
}

func (h *host) hear(e app.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, e)
	if q := e.Question; q != nil {
		answer := inbox.Answer{ID: q.ID, Verdict: inbox.Approve}
		if strings.Contains(q.Schema, `"interpretation"`) {
			answer.Content = `{"interpretation":"snake"}`
		} else if q.Kind == inbox.AskForm {
			answer.Content = `{"name":"Ada"}`
		}
		h.answering.Go(func() { assert.NoError(h.t, h.Answer(context.Background(), []inbox.Answer{answer})) })
	}
}

// heard returns the questions and the reports of progress since it was last called.
func (h *host) heard() (questions []inbox.Question, progress []result.Progress) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.events {
		if e.Question != nil {
			questions = append(questions, *e.Question)
		} else if e.Call != nil && e.Call.Progress != nil {
			progress = append(progress, *e.Call.Progress)
		}
	}
	h.events = nil
	return questions, progress
}

func (h *host) folder(name string) string {
	path := filepath.Join(h.base, name)
	require.NoError(h.t, os.MkdirAll(path, 0o755))
	return path
}

func (h *host) write(name, text string) string {
	path := filepath.Join(h.folder(filepath.Dir(name)), filepath.Base(name))
	require.NoError(h.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (h *host) read(path string) string {
	text, err := os.ReadFile(path)
	require.NoError(h.t, err)
	return string(text)
}

func (h *host) server(name string) app.Server {
	overview, err := h.Overview()
	require.NoError(h.t, err)
	for _, s := range overview.Servers {
		if s.Name == name {
			return s
		}
	}
	require.FailNow(h.t, "no server is named "+name)
	return app.Server{}
}

func (h *host) add(name string, entry store.Entry) catalog.Review {
	h.t.Helper()
	require.NoError(h.t, h.AddServer(name, entry))
	return h.accept(name)
}

// review takes the reach that Assent suggests.
func (h *host) review(name string) catalog.Review {
	h.t.Helper()
	launch, err := h.ReviewLaunch(name, nil)
	require.NoError(h.t, err)
	review, err := h.ReviewTools(h.t.Context(), name, launch.Reach)
	log, _ := h.ServerLog(name)
	require.NoError(h.t, err, log)
	return review
}

func (h *host) accept(name string) catalog.Review {
	h.t.Helper()
	review := h.review(name)
	require.NoError(h.t, h.AcceptReview(name, review.Fingerprint, nil))
	return review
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
	o := h.outcome(h.CallTool(h.t.Context(), server, tool, string(text)))
	require.Equal(h.t, want, o.Status, "%s: %v %s %s", tool, o.Problem, o.Why, o.text)
	return o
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
