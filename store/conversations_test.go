package store_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

func converse(tb testing.TB, s *store.Store, workspace string, texts ...string) string {
	tb.Helper()
	c := must(s.CreateConversation(store.Conversation{Workspace: workspace, Title: "A talk"}))(tb)
	for i, text := range texts {
		s.AppendMessage(c.ID, store.Message{Seq: int64(i + 1), Role: "user", Text: text, Body: []byte(text)})
	}
	return c.ID
}

func TestMessagesPageTruncateAndStaySearchable(t *testing.T) {
	s := storetest.Open(t)
	id := converse(t, s, home, "one", "two", "three", "four")
	page := func(before int64, limit int) (texts []string) {
		for _, m := range must(s.Messages(id, before, limit))(t) {
			texts = append(texts, string(m.Body))
		}
		return texts
	}
	assert.Equal(t, []string{"three", "four"}, page(0, 2))
	assert.Equal(t, []string{"one", "two"}, page(3, 5))
	assert.Equal(t, []store.Match{{Conversation: id, Title: "A talk", Seq: 3, Snippet: "three"}}, must(s.Search(home, "three", 0))(t))

	require.NoError(t, s.SwitchVersion(id, store.VersionSwitch{From: 3}))
	s.AppendMessage(id, store.Message{Seq: 3, Text: "edited", Body: []byte("edited")})
	s.AppendMessage(id, store.Message{Seq: 1, Text: "replaced", Body: []byte("replaced")})
	assert.Equal(t, []string{"replaced", "two", "edited"}, page(0, 0))
	for text, count := range map[string]int{"one": 0, "three": 0, "two": 1, "edited": 1, "replaced": 1} {
		assert.Len(t, must(s.Search(home, text, 0))(t), count, text)
	}
}

func TestTheLatestConversationHasTheLatestMessage(t *testing.T) {
	s := storetest.Open(t)
	require.Empty(t, must(s.Conversations(home))(t))
	first, second := converse(t, s, home), converse(t, s, home)
	assert.Equal(t, second, must(s.Conversations(home))(t)[0].ID)
	s.AppendMessage(first, store.Message{Seq: 1})

	generation := must(s.Generation())(t)
	must(s.UpdateConversation(first, func(c *store.Conversation) { c.Draft = "unsent" }))(t)
	assert.Equal(t, generation, must(s.Generation())(t))
	updated := must(s.UpdateConversation(first, func(c *store.Conversation) { c.Off = []string{"mail"} }))(t)
	assert.Greater(t, must(s.Generation())(t), generation)
	assert.Equal(t, updated, must(s.Conversations(home))(t)[0])
	assert.Equal(t, "unsent", updated.Draft)
}

func TestOneProcessRunsAConversation(t *testing.T) {
	s := storetest.Open(t)
	other, id := storetest.OpenDir(t, s.Dir()), converse(t, s, home)
	unlock := must(s.LockConversation(id))(t)
	_, err := other.LockConversation(id)
	require.ErrorIs(t, err, store.ErrBusy)
	require.ErrorIs(t, other.DeleteConversation(id), store.ErrBusy)
	s.AppendMessage(id, store.Message{Seq: 1})
	unlock()
	defer must(other.LockConversation(id))(t)()
	assert.Len(t, must(other.Messages(id, 0, 0))(t), 1)
}

func TestSearchTakesWordsAsPeopleTypeThem(t *testing.T) {
	s := storetest.Open(t)
	converse(t, s, home, "Résumé for Ada", "mail ada@example.com AND ring", "明日の会議は東京です", strings.Repeat("İ filler ", 90)+"needle here")
	converse(t, s, must(s.AddWorkspace(store.Workspace{Name: "work"}, change))(t).ID, "Ada at work")
	for text, count := range map[string]int{
		"ada": 1, "resume": 1, "résu": 1, "ada@example.com": 1, "AND": 1, "ada NOT ring": 0,
		"会議": 1, "京東": 0, `"ring`: 1, "ring ?": 1, "  ": 0, "*": 0,
	} {
		assert.Len(t, must(s.Search(home, text, 0))(t), count, text)
	}
	assert.Regexp(t, "^….{20,30}needle here$", must(s.Search(home, "Needle", 0))(t)[0].Snippet)
}

func FuzzSearchIsNeverSyntax(f *testing.F) {
	s := storetest.Open(f)
	converse(f, s, must(s.AddWorkspace(store.Workspace{Name: "work"}, change))(f).ID, "private")
	for _, seed := range []string{`x") OR words: ("private`, "a\x00b", "facets:w*", "^(-{", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Empty(t, must(s.Search(home, text, 0))(t))
		must(s.List(store.Filter{Text: text}))(t)
	})
}

func TestKeptResults(t *testing.T) {
	s := storetest.Open(t)
	want := []store.Result{{CallID: "b", Conversation: "c", Body: bytes.Repeat([]byte{0, 0xff, 7}, 1<<20+1)}, {
		CallID: "a", Conversation: "c", Body: []byte("small"),
	}}
	for _, r := range append(want, store.Result{CallID: "by hand", Body: []byte("alone")}) {
		s.PutResult(r.CallID, r.Conversation, string(r.Body[:2]), "", string(r.Body[2:]))
	}
	var got []store.Result
	for _, id := range must(s.ResultIDs("c"))(t) {
		got = append(got, must(s.Result(id))(t))
	}
	assert.Equal(t, want[0].Body[:64<<10], must(s.ResultStart("b", func([]byte) bool { return true }))(t))
	assert.Equal(t, want, got)
	assert.Equal(t, "alone", string(must(s.Result("by hand"))(t).Body))
}

func TestDeletingLeavesNoTextOnTheDisk(t *testing.T) {
	for name, remove := range map[string]func(s *store.Store, conversation string) error{
		"conversation": (*store.Store).DeleteConversation,
		"workspace":    func(s *store.Store, _ string) error { return s.RemoveWorkspace("w", change) },
	} {
		t.Run(name, func(t *testing.T) {
			s := storetest.Open(t)
			must(s.AddWorkspace(store.Workspace{ID: "w", Name: "work"}, change))(t)
			converse(t, s, home, "stays here")
			r := call("send")
			r.Workspace, r.Conversation, r.Arguments = "w", converse(t, s, "w", "about xylophonist"), "xylophonist"
			must(s.AddRule(policy.Rule{Workspace: "w", Conversation: r.Conversation, Tool: "xylophonist"}, change))(t)
			r = begin(t, s, r)
			require.ErrorIs(t, remove(s, r.Conversation), store.ErrBusy)
			s.Finish(r.ID, store.Outcome{Status: policy.Succeeded, Result: "xylophonist"})
			body := strings.Repeat("xylophonist ", 5000)
			s.PutResult(r.ID, r.Conversation, body)
			require.Len(t, must(s.Search("w", "xylophonist", 0))(t), 1)

			require.NoError(t, remove(s, r.Conversation))
			finishDeletions(t, s)
			s.PutResult(r.ID, r.Conversation, body)
			s.AppendMessage(r.Conversation, store.Message{Seq: 2, Text: "late xylophonist"})
			assert.True(t, must(s.Get(r.ID))(t).Erased)
			assert.Len(t, must(s.Search(home, "stays", 0))(t), 1)
			requireIntact(t, s)
			assert.NotContains(t, onDisk(t, s.Dir()), "ylophonist")
		})
	}
}
