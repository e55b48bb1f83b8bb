package chat_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/roster"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/store"
	"assent/store/storetest"
	"assent/test/mcptest"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// host is a real store, gate and loop, with one folder, one conversation and a mock model.
type host struct {
	testing.TB
	*chat.Chat
	store  *store.Store
	roster *roster.Roster
	inbox  *inbox.Inbox
	gate   *gate.Gate
	mock   *modeltest.Server
	// model is what the next turn uses.
	model store.Model
	root  string
	// class is what the next server's tools are accepted as.
	class policy.Class
	id    string
	// verdict answers each question. Empty leaves it waiting.
	verdict inbox.Choice
	// onUpdate, if set, sees each update.
	onUpdate func(chat.Update)

	mu       sync.Mutex
	asked    int
	question inbox.Question
	updates  []chat.Update
}

func setting() store.Record { return store.Record{Kind: store.KindSetting, Summary: "Set up a test."} }

func newHost(t testing.TB, mock *modeltest.Server) *host {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	h := &host{TB: t, store: storetest.Open(t), mock: mock, model: mock.Model(), root: root, class: policy.ReadOnly, verdict: inbox.Approve}
	require.NoError(t, h.store.AddRoot(store.DefaultWorkspace, store.Root{Path: root}, setting()))
	conversation, err := h.store.CreateConversation(store.Conversation{Workspace: store.DefaultWorkspace})
	require.NoError(t, err)
	h.id = conversation.ID

	keeper := undo.New(h.store.Dir(), h.store.Digest)
	noBrowser := func(string) error { return os.ErrInvalid }
	h.roster = roster.New(h.store, keeper, roster.Options{OpenURL: noBrowser, OnChange: func() {}, OnNotice: func(string) {}})
	t.Cleanup(h.roster.Close)
	h.inbox = inbox.New(h.store, inbox.Options{
		OnQuestion: h.answer, OnSettled: func(string) {}, OnChange: func() {},
		OpenURL: noBrowser, Patience: func() time.Duration { return 5 * time.Minute },
	})
	h.gate = gate.New(h.store, h.roster, h.inbox, keeper, 0)
	h.restart()
	return h
}

// restart forgets all that the loop holds in memory.
func (h *host) restart() {
	h.Chat = chat.New(h.store, h.roster, h.inbox, h.gate, func(string) (store.Model, string, error) { return h.model, "dummy", nil })
	h.Cleanup(h.Close)
}

func (h *host) answer(q inbox.Question) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.asked, h.question = h.asked+1, q
	if verdict := h.verdict; verdict != "" {
		go func() {
			_, err := h.inbox.Answer(h.Context(), inbox.Answer{ID: q.ID, Choice: verdict})
			assert.NoError(h, err)
		}()
	}
}

func (h *host) update(u chat.Update) {
	h.updates = append(h.updates, u)
	if h.onUpdate != nil {
		h.onUpdate(u)
	}
}

// addServer adds a reviewed server. Its prompt, if any, is called "review".
func (h *host) addServer(name string, script mcptest.Script) (*mcptest.Server, store.Server) {
	h.Helper()
	remote := mcptest.New(h.TB, script)
	server, err := h.store.AddServer(store.Server{Workspace: store.DefaultWorkspace, Name: name, Entry: remote.HTTP()}, setting())
	require.NoError(h, err)
	setup, err := h.roster.Sync(store.DefaultWorkspace)
	require.NoError(h, err)
	member := setup.ByID(server.ID)
	draft, err := h.roster.Inspect(h.Context(), h.roster.Config(member, store.Reach{}, nil), member, catalog.Subject{Entry: server.Entry})
	require.NoError(h, err)
	var picks []catalog.Pick
	for _, tool := range script.Tools {
		picks = append(picks,
			catalog.Pick{Kind: catalog.KindTool, Name: tool.Name, Choice: catalog.Choice{Traits: policy.Traits{Class: h.class}}})
	}
	if len(script.Prompts) > 0 {
		picks = append(picks,
			catalog.Pick{Kind: catalog.KindPrompt, Name: "review", Choice: catalog.Choice{Traits: policy.Traits{Class: policy.ReadOnly}}})
	}
	if len(script.Resources) > 0 {
		picks = append(picks, catalog.Pick{
			Kind: catalog.KindResources, Name: catalog.ResourcesName, Choice: catalog.Choice{Traits: policy.Traits{Class: policy.ReadOnly}},
		})
	}
	pin, _, err := draft.Accept(picks)
	require.NoError(h, err)
	require.NoError(h, h.store.UpdatePin(store.DefaultWorkspace, server.ID, func(store.Pinned) (store.Pinned, store.Record, error) {
		document, err := catalog.Encode(pin)
		return store.Pinned{Pin: document}, setting(), err
	}))
	return remote, server
}

// fetch makes a call by hand, and returns its id.
func (h *host) fetch(server string, kind catalog.Kind, name, arguments string) string {
	h.Helper()
	turn := h.gate.Begin(gate.Scope{Workspace: store.DefaultWorkspace, Memory: memory.ByHand(h.store, arguments)})
	result := turn.Run(h.Context(),
		[]gate.Proposal{{ID: store.NewID(), Call: inbox.Call{Server: server, Kind: kind, Name: name, Arguments: []byte(arguments)}}})[0]
	require.Equal(h, policy.Succeeded, result.Status, result.Text)
	return result.ID
}

func (h *host) path(name string) string { return filepath.Join(h.root, name) }

func (h *host) write(name, content string) string {
	h.Helper()
	require.NoError(h, os.WriteFile(h.path(name), []byte(content), 0o600))
	return h.path(name)
}

// say sends a message that the model answers with the steps, and requires the turn to finish.
func (h *host) say(text string, steps ...modeltest.Step) {
	h.Helper()
	end := h.send(h.Context(), chat.Message{Text: text}, steps...)
	require.Equal(h, chat.Finished, end.Reason, end.Problem)
}

func (h *host) send(ctx context.Context, m chat.Message, steps ...modeltest.Step) chat.End {
	h.Helper()
	h.mock.Script(steps...)
	end, err := h.Send(ctx, h.id, m, h.update)
	require.NoError(h, err)
	return end
}

// goOn continues the turn, and requires it to finish.
func (h *host) goOn(steps ...modeltest.Step) {
	h.Helper()
	h.mock.Script(steps...)
	end, err := h.Continue(h.Context(), h.id, chat.Options{}, h.update)
	require.NoError(h, err)
	require.Equal(h, chat.Finished, end.Reason, end.Problem)
}

func (h *host) items() []chat.Item {
	h.Helper()
	var all []chat.Item
	for before := int64(0); ; {
		page, err := h.Transcript(h.id, before)
		require.NoError(h, err)
		if all, before = append(page.Items, all...), page.Earlier; before == 0 {
			return all
		}
	}
}

// outline returns the transcript, an item to a line.
func (h *host) outline() []string {
	h.Helper()
	var lines []string
	for _, item := range h.items() {
		switch {
		case item.Call != nil:
			lines = append(lines, item.Call.Tool+" "+string(item.Call.Status))
		case item.End != nil:
			lines = append(lines, string(item.End.Reason))
		default:
			lines = append(lines, string(item.Kind)+": "+item.Text)
		}
	}
	return lines
}

// shown returns what a window would hold that had applied every update.
func (h *host) shown() []chat.Item {
	var items []chat.Item
	at := map[string]int{}
	for _, u := range h.updates {
		switch u.Kind {
		case chat.UpdateItem:
			if i, ok := at[u.Item.Key]; ok {
				items[i] = *u.Item
			} else {
				at[u.Item.Key], items = len(items), append(items, *u.Item)
			}
		case chat.UpdateText:
			items[at[u.Key]].Text += u.Text
		case chat.UpdateReasoning:
			items[at[u.Key]].Reasoning += u.Text
		case chat.UpdateTruncate:
			for len(items) > 0 && items[len(items)-1].Seq >= u.Seq {
				delete(at, items[len(items)-1].Key)
				items = items[:len(items)-1]
			}
		case chat.UpdateWaiting, chat.UpdateSpending, chat.UpdateReload:
		}
	}
	return items
}
