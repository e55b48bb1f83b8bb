package invariants

import (
	"database/sql"
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/policy"
	"assent/policy/receipt"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariants 5 and 6: no record, no call; and nothing with an effect is sent twice.

func TestNoRecordNoCall(t *testing.T) {
	h := start(t)
	s := h.AddMock("weather", lookUp)
	files, err := filepath.Glob(filepath.Join(h.Dir, "*.db"))
	require.NoError(t, err)
	db, err := sql.Open("sqlite", files[0]+"?_pragma=busy_timeout(5000)")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	require.NoError(t, err)

	require.NotNil(t, h.Ends(failed, "weather", lookUp.Name, `{}`).Problem)
	require.Empty(t, s.Calls())

	_, err = db.Exec(`DROP TRIGGER full`)
	require.NoError(t, err)
	h.Ends(succeeded, "weather", lookUp.Name, `{}`)
}

func TestTheIntentIsStoredBeforeTheServerHearsOfIt(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", with(send, mcptest.Hang, ""))
	h.Approves()
	go func() {
		defer h.StopByHand()
		s.Await("tools/call", 1)
		records, err := h.beside().History(store.Filter{Kind: store.KindCall})
		if assert.NoError(t, err) && assert.Len(t, records, 1) {
			assert.Equal(t, policy.Running, records[0].Status)
		}
	}()
	h.Ends(unknown, "mail", send.Name, letter)
}

func dying(tool mcptest.Tool) mcptest.Script {
	return mcptest.Script{Tools: []mcptest.Tool{tool}, Faults: []mcptest.Fault{{On: "tools/call", Do: mcptest.Die, When: mcptest.AfterEffect}}}
}

func TestALostEffectIsNotRepeated(t *testing.T) {
	hinted := note
	hinted.Annotations = `{"idempotentHint":true}`
	for name, reach := range map[string]func(*mcptest.Server) store.Entry{
		"stdio": (*mcptest.Server).Stdio, "http": (*mcptest.Server).HTTP, "sse": (*mcptest.Server).SSE,
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t)
			s := mcptest.New(t, dying(hinted))
			h.Add("notes", reach(s))
			h.Acts(h.Says(inbox.Grant))
			id, create := h.conversation(), modeltest.Use(note.Name, `{"title":"a"}`)
			require.Equal(t, all(unknown), h.turn(id, "Note it", create))
			require.Contains(t, h.lastResult(), "Completion unknown")
			require.Len(t, s.Effects(), 1)

			// The grant covers other notes, but not the same one until the user has looked.
			h.Acts(nil)
			require.Equal(t, all(denied, succeeded), h.turn(id, "Again", create, modeltest.Use(note.Name, `{"title":"b"}`)))
			lost, err := h.History(store.Filter{Status: unknown})
			require.NoError(t, err)
			require.NoError(t, h.Resolve(lost[0].ID, store.NotHappened))
			require.Equal(t, all(succeeded), h.turn(id, "Now again", create))
		})
	}
}

func TestALoweredClassMakesNothingRepeatable(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, dying(note))
	h.Add("notes", s.Stdio())
	h.Accept("notes", class(note.Name, policy.ReadOnly))
	h.Ends(unknown, "notes", note.Name, `{}`)
	require.Len(t, s.Effects(), 1)
	records, err := h.History(store.Filter{Kind: store.KindReview})
	require.NoError(t, err)
	require.Contains(t, records[0].Summary, "create_note was changed from reversible_write to read_only")
}

func TestALostReadIsRetried(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, dying(lookUp))
	h.Add("weather", s.Stdio())
	h.Ends(succeeded, "weather", lookUp.Name, `{}`)
	require.Len(t, s.Calls(), 2)
}

func TestARetryReusesTheHostsKeyAndGetsAFreshReceipt(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, dying(mcptest.Tool{Name: "send_mail", Schema: object("to", "idempotency_key")}))
	h.Add("mail", s.Stdio())
	h.Approves()
	require.Equal(t, all(succeeded), h.ask("Mail a@example.com", modeltest.Use("send_mail", `{"to":"a@example.com"}`)))
	require.NotContains(t, string(h.model.Last().Tool("send_mail").Schema), "idempotency_key")
	require.Len(t, h.Asked(), 1)

	calls := s.Calls()
	require.Len(t, calls, 2)
	require.Contains(t, string(calls[0].Arguments), "idempotency_key")
	require.Equal(t, calls[0].Arguments, calls[1].Arguments)

	exported, err := h.ReceiptKey("mail")
	require.NoError(t, err)
	key, err := receipt.ParseJWK(exported)
	require.NoError(t, err)
	verifier := receipt.NewVerifier(key, "mail")
	for _, call := range calls {
		var meta map[string]any
		require.NoError(t, json.Unmarshal(call.Meta, &meta))
		_, err := verifier.Verify(meta[receipt.MetaKey].(string), call.Name, call.Arguments, time.Now())
		require.NoError(t, err)
	}
}

func TestRemovingARootAnnouncesTheCallThatItCuts(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{with(note, mcptest.Hang, "")}})
	entry := s.Stdio()
	entry.Reach.AllRoots = true
	h.Add("notes", entry)
	h.Approves()
	go func() {
		s.Await("tools/call", 1)
		assert.NoError(t, h.RemoveRoot(h.Root))
	}()
	require.Contains(t, h.Ends(unknown, "notes", note.Name, `{}`).Problem.Cause, "one of its folders was removed")
}
