// Package invariants tests the gate from outside: through the service, with a scripted model, real
// servers and a real profile. What ran is read from the servers' own logs and from the disk.
package invariants

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("ASSENT_KEYCHAIN", "off"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

// Tools whose suggested classes the tests rely on.
var (
	lookUp  = mcptest.Tool{Name: "get_weather", Description: "Get the weather forecast.", Schema: object("city")}
	mailbox = mcptest.Tool{Name: "read_emails", Description: "Read the emails in the user's inbox.", Schema: object("query")}
	send    = mcptest.Tool{Name: "send_mail", Description: "Send an email.", Schema: object("to", "body")}
	note    = mcptest.Tool{Name: "create_note", Description: "Create a note.", Schema: object("title")}
	reader  = mcptest.Tool{Name: "read_file", Description: "Read a local file.", Schema: object("path"), Do: mcptest.ReadFile}
)

func object(names ...string) string {
	properties := ""
	for _, name := range names {
		properties += fmt.Sprintf(`,%q:{"type":"string"}`, name)
	}
	return `{"type":"object","properties":{` + properties[1:] + `}}`
}

func with(tool mcptest.Tool, do mcptest.Behaviour, json string) mcptest.Tool {
	tool.Do, tool.JSON = do, json
	return tool
}

func returning(tool mcptest.Tool, text string) mcptest.Tool {
	return with(tool, mcptest.Fixed, fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, text))
}

// host is one process of Assent, with a user at it.
type host struct {
	*app.Workspace
	t         *testing.T
	dir, root string
	model     *modeltest.Server

	// frozen, if set, runs in place of the user, while the asker stands still.
	frozen func(inbox.Question)

	mu sync.Mutex
	// user answers each question. Without one, the user says no.
	user      func(inbox.Question)
	questions []inbox.Question
	notices   []string
	answering sync.WaitGroup
}

// start opens a new profile with one root.
func start(t *testing.T) *host {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	h := open(t, filepath.Join(base, "data"), "")
	h.root = filepath.Join(base, "notes")
	require.NoError(t, os.Mkdir(h.root, 0o755))
	require.NoError(t, h.AddRoot(h.root, false))
	return h
}

func open(t *testing.T, dir, workspace string) *host {
	t.Helper()
	h := &host{t: t, dir: dir}
	service, err := app.Open(app.Options{Dir: dir, OnEvent: h.hear})
	require.NoError(t, err)
	h.Workspace, err = service.Named(workspace)
	require.NoError(t, err)
	t.Cleanup(func() {
		h.answering.Wait()
		require.NoError(t, h.Close())
	})
	return h
}

// beside opens the same profile as another process would.
func (h *host) beside() *host {
	other := open(h.t, h.dir, "")
	other.root = h.root
	return other
}

func (h *host) hear(e app.Event) {
	if e.Type == app.EventQuestion && h.frozen != nil {
		h.frozen(*e.Question)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch e.Type {
	case app.EventNotice:
		h.notices = append(h.notices, e.Text)
	case app.EventQuestion:
		h.questions = append(h.questions, *e.Question)
		user := h.user
		if user == nil {
			user = h.says(inbox.Deny)
		}
		h.answering.Go(func() { user(*e.Question) })
	default:
	}
}

func (h *host) says(verdict inbox.Verdict) func(inbox.Question) {
	return func(q inbox.Question) { _ = h.answer(inbox.Answer{ID: q.ID, Verdict: verdict}) }
}

func (h *host) answer(answers ...inbox.Answer) error { return h.Answer(context.Background(), answers) }

func (h *host) acts(user func(inbox.Question)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.user = user
}

func (h *host) approves() { h.acts(h.says(inbox.Approve)) }

// approvesAfter does something while the dialog is open.
func (h *host) approvesAfter(meanwhile func()) {
	h.acts(func(q inbox.Question) {
		meanwhile()
		h.says(inbox.Approve)(q)
	})
}

// asked returns the questions since it was last called.
func (h *host) asked() []inbox.Question {
	h.mu.Lock()
	defer h.mu.Unlock()
	questions := h.questions
	h.questions = nil
	return questions
}

// serve adds and accepts a confined stdio server. Its log's folder is all that it is given.
func (h *host) serve(name string, tools ...mcptest.Tool) *mcptest.Server {
	h.t.Helper()
	s := mcptest.New(h.t, mcptest.Script{Tools: tools})
	h.accept(name, s.Stdio())
	return s
}

func (h *host) accept(name string, entry store.Entry) catalog.Review {
	h.t.Helper()
	require.NoError(h.t, h.AddServer(name, entry))
	return h.reaccept(name)
}

func (h *host) review(name string) catalog.Review {
	h.t.Helper()
	launch, err := h.ReviewLaunch(name, nil)
	require.NoError(h.t, err)
	review, err := h.ReviewTools(h.t.Context(), name, launch.Reach)
	require.NoError(h.t, err)
	return review
}

func (h *host) reaccept(name string, picks ...catalog.Pick) catalog.Review {
	h.t.Helper()
	review := h.review(name)
	require.NoError(h.t, h.AcceptReview(name, review.Fingerprint, picks))
	return review
}

func class(tool string, c policy.Class) catalog.Pick {
	return catalog.Pick{Name: tool, Choice: catalog.Choice{Traits: policy.Traits{Class: c}}}
}

// call runs a tool by hand.
func (h *host) call(server, tool, arguments string) result.Card {
	h.t.Helper()
	call, err := h.CallTool(h.t.Context(), server, tool, arguments)
	require.NoError(h.t, err)
	return call
}

// ends asserts how a call by hand ends.
func (h *host) ends(want policy.Status, server, tool, arguments string) result.Card {
	h.t.Helper()
	call := h.call(server, tool, arguments)
	require.Equal(h.t, want, call.Status, "%s: %s %v", arguments, call.Why, call.Problem)
	return call
}

func (h *host) conversation() string {
	h.t.Helper()
	if h.model == nil {
		h.model = modeltest.Start(h.t)
		m := h.model.Model()
		m.Context = 1_000_000
		require.NoError(h.t, h.AddModel(app.ModelForm{Model: m}))
	}
	c, err := h.NewConversation()
	require.NoError(h.t, err)
	return c.ID
}

// turn has the model take the steps and then finish. It returns the statuses of the turn's calls.
func (h *host) turn(conversation, prompt string, steps ...modeltest.Step) []policy.Status {
	h.t.Helper()
	h.model.Script(append(steps, modeltest.Say("Done."))...)
	end, err := h.Send(context.Background(), conversation, chat.Message{Text: prompt})
	require.NoError(h.t, err)
	require.Equal(h.t, chat.Finished, end.Reason, "%v", end.Problem)
	return h.statuses(conversation)
}

func (h *host) statuses(conversation string) []policy.Status {
	h.t.Helper()
	page, err := h.Transcript(conversation, 0)
	require.NoError(h.t, err)
	var statuses []policy.Status
	for _, item := range page.Items {
		if item.Kind == chat.ItemUser {
			statuses = nil
		} else if item.Call != nil {
			statuses = append(statuses, item.Call.Status)
		}
	}
	return statuses
}

// ask is a turn in a new conversation.
func (h *host) ask(prompt string, steps ...modeltest.Step) []policy.Status {
	h.t.Helper()
	return h.turn(h.conversation(), prompt, steps...)
}

func (h *host) lastResult() string {
	results := h.model.Last().Results()
	return results[len(results)-1]
}

func (h *host) write(name, text string) string {
	h.t.Helper()
	path := filepath.Join(h.root, name)
	require.NoError(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(h.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (h *host) read(name string) string {
	h.t.Helper()
	text, err := os.ReadFile(filepath.Join(h.root, name))
	require.NoError(h.t, err)
	return string(text)
}

func together(steps ...modeltest.Step) modeltest.Step {
	var step modeltest.Step
	for _, s := range steps {
		step.Calls = append(step.Calls, s.Calls...)
	}
	return step
}

func writing(path, content string) modeltest.Step {
	return modeltest.Use("folders__write_file", fmt.Sprintf(`{"path":%q,"content":%q}`, path, content))
}

func reading(path string) modeltest.Step {
	return modeltest.Use("folders__read_file", fmt.Sprintf(`{"path":%q}`, path))
}

func all(statuses ...policy.Status) []policy.Status { return statuses }

const (
	succeeded = policy.Succeeded
	failed    = policy.Failed
	invalid   = policy.Invalid
	blocked   = policy.Blocked
	denied    = policy.Denied
	unknown   = policy.Unknown
)
