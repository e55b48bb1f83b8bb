// Package apptest drives the service as a user would, for the tests that cross packages.
// A [Host] has a real profile and real servers, and answers the questions that they lead to.
package apptest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/testenv"
)

// Main runs a package's tests away from the user's keychain, and with no network but loopback.
func Main(m *testing.M) {
	if err := os.Setenv("ASSENT_KEYCHAIN", "off"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

// Host is one process of Assent, with a user at it. It is closed when the test ends.
type Host struct {
	*app.Workspace
	// Dir is the profile's folder. Root is the workspace's one root, and Base holds both. Only [Start] sets those two.
	Dir, Root, Base string
	// Frozen, if set, runs in place of the user, while the call that asks stands still.
	Frozen func(inbox.Question)
	// Answering counts the answers that are being given.
	Answering sync.WaitGroup

	t         testing.TB
	options   app.Options
	workspace string

	mu sync.Mutex
	// user answers each question. Without one, the user says no.
	user      func(inbox.Question)
	questions []inbox.Question
	progress  []result.Progress
	notices   []string
}

// Start opens a new profile with one root.
func Start(t testing.TB) *Host {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	h := Open(t, app.Options{Dir: filepath.Join(base, "data")}, "")
	h.Base, h.Root = base, filepath.Join(base, "notes")
	require.NoError(t, os.Mkdir(h.Root, 0o755))
	require.NoError(t, h.AddRoot(h.Root, false))
	return h
}

// Open opens a profile in the workspace of that name, or with "" in the default one.
func Open(t testing.TB, options app.Options, workspace string) *Host {
	t.Helper()
	h := &Host{t: t, Dir: options.Dir, options: options, workspace: workspace}
	h.options.OnEvent = h.hear
	h.open()
	t.Cleanup(h.close)
	return h
}

func (h *Host) open() {
	service, err := app.Open(h.options)
	require.NoError(h.t, err)
	h.Workspace, err = service.Named(h.workspace)
	require.NoError(h.t, err)
}

func (h *Host) close() {
	h.Answering.Wait()
	require.NoError(h.t, h.Close())
}

// Restart closes Assent and opens it again.
func (h *Host) Restart() {
	h.close()
	h.open()
}

func (h *Host) hear(e app.Event) {
	if e.Type == app.EventQuestion && h.Frozen != nil {
		h.Frozen(*e.Question)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case e.Type == app.EventNotice:
		h.notices = append(h.notices, e.Text)
	case e.Type == app.EventQuestion:
		h.questions = append(h.questions, *e.Question)
		user := h.user
		if user == nil {
			user = h.Says(inbox.Deny)
		}
		h.Answering.Go(func() { user(*e.Question) })
	case e.Call != nil && e.Call.Progress != nil:
		h.progress = append(h.progress, *e.Call.Progress)
	}
}

// Acts sets how the user deals with each question from now on.
func (h *Host) Acts(user func(inbox.Question)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.user = user
}

// Says returns a user who gives every question the same answer. The question may have gone by then.
func (h *Host) Says(choice inbox.Choice) func(inbox.Question) {
	return func(q inbox.Question) { _ = h.Answer(context.Background(), []inbox.Answer{{ID: q.ID, Choice: choice}}) }
}

// Approves makes the user say yes to everything.
func (h *Host) Approves() { h.Acts(h.Says(inbox.Approve)) }

// ApprovesAfter makes the user do something while the dialog is open, and then say yes.
func (h *Host) ApprovesAfter(meanwhile func()) {
	h.Acts(func(q inbox.Question) {
		meanwhile()
		h.Says(inbox.Approve)(q)
	})
}

// Heard returns the questions and the reports of progress since it, or [Host.Asked], was last called.
func (h *Host) Heard() (questions []inbox.Question, progress []result.Progress) {
	h.mu.Lock()
	defer h.mu.Unlock()
	questions, progress, h.questions, h.progress = h.questions, h.progress, nil, nil
	return questions, progress
}

// Asked is [Host.Heard] for the questions alone.
func (h *Host) Asked() []inbox.Question {
	questions, _ := h.Heard()
	return questions
}

// Notices returns all that the user has been told.
func (h *Host) Notices() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.notices)
}

// AddMock adds and accepts a confined stdio server. Its log's folder is all that it is given.
func (h *Host) AddMock(name string, tools ...mcptest.Tool) *mcptest.Server {
	h.t.Helper()
	s := mcptest.New(h.t, mcptest.Script{Tools: tools})
	h.Add(name, s.Stdio())
	return s
}

// Add adds a server, and accepts its review.
func (h *Host) Add(name string, entry store.Entry) catalog.Review {
	h.t.Helper()
	require.NoError(h.t, h.AddServer(name, entry))
	return h.Accept(name)
}

// Review reviews a server with the reach that Assent suggests, and accepts nothing.
func (h *Host) Review(name string) catalog.Review {
	h.t.Helper()
	launch, err := h.ReviewLaunch(name, nil)
	require.NoError(h.t, err)
	review, err := h.ReviewTools(h.t.Context(), name, launch.Reach)
	log, _ := h.ServerLog(name) // It only explains a failure.
	require.NoError(h.t, err, log)
	return review
}

// Accept reviews a server, and accepts that with the user's picks.
func (h *Host) Accept(name string, picks ...catalog.Pick) catalog.Review {
	h.t.Helper()
	review := h.Review(name)
	require.NoError(h.t, h.AcceptReview(name, review.Fingerprint, picks))
	return review
}

// Call runs a tool by hand.
func (h *Host) Call(server, tool, arguments string) result.Card {
	h.t.Helper()
	call, err := h.CallTool(h.t.Context(), server, tool, arguments)
	require.NoError(h.t, err)
	return call
}

// Ends runs a tool by hand, and requires that it ends with a status.
func (h *Host) Ends(want policy.Status, server, tool, arguments string) result.Card {
	h.t.Helper()
	call := h.Call(server, tool, arguments)
	require.Equal(h.t, want, call.Status, "%s %s: %s %v", tool, arguments, call.Why, call.Problem)
	return call
}

// Write makes a file and the folders above it, and returns its path. A relative name is in the root.
func (h *Host) Write(name, text string) string {
	h.t.Helper()
	path := h.path(name)
	require.NoError(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(h.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Read returns a file's text. A relative name is in the root.
func (h *Host) Read(name string) string {
	h.t.Helper()
	text, err := os.ReadFile(h.path(name))
	require.NoError(h.t, err)
	return string(text)
}

func (h *Host) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.Root, name)
}
