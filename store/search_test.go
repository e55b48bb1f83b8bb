package store_test

import (
	"archive/zip"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

func TestSearchGoesByConversation(t *testing.T) {
	s := storetest.Open(t)
	older := converse(t, s, home, "the kitchen budget", "paint for the kitchen", "and tiles")
	must(s.UpdateConversation(older, func(c *store.Conversation) { c.Title = "Rénovation plans" }))(t)
	newer := converse(t, s, home, slices.Repeat([]string{"kitchen again"}, 150)...)
	found := func(text string, limit int) (ids []string) {
		for _, m := range must(s.Search(home, text, limit))(t) {
			ids = append(ids, m.Conversation)
		}
		return ids
	}
	assert.Equal(t, []string{newer, older}, found("kitchen", 0))
	assert.Equal(t, []string{newer}, found("kitchen", 1))
	for _, text := range []string{"budg kitch", "tiles budget", "plans renovation", "renovation paint"} {
		assert.Equal(t, []string{older}, found(text, 0), text)
	}
	assert.Empty(t, found("tiles again", 0))
	assert.Equal(t, "the kitchen budget", must(s.Search(home, "budget kitchen", 0))(t)[0].Snippet)
}

func TestAnAttachmentOfFormat1IsFoundByItsName(t *testing.T) {
	archive, dir := must(zip.OpenReader("testdata/format1.zip"))(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))
	require.NoError(t, archive.Close())
	db := must(sql.Open("sqlite", filepath.Join(dir, "assent.db")))(t)
	must(db.ExecContext(t.Context(), `UPDATE messages SET role = 'user', body = ?`, []byte(`{"attached":[{"name":"xylophonist.pdf"}]}`)))(t)
	require.NoError(t, db.Close())

	s := storetest.OpenDir(t, dir)
	assert.Len(t, must(s.Search(home, "xylophonist ada", 0))(t), 1)
	require.NoError(t, s.DeleteConversation("talk"))
	finishDeletions(t, s)
	requireIntact(t, s)
	assert.NotContains(t, onDisk(t, dir), "ylophonist")
}

func TestHistoryFindsALaterLineAndAnID(t *testing.T) {
	s := storetest.Open(t)
	must(s.AddWorkspace(store.Workspace{ID: "w", Name: "work"}, change))(t)
	add := func(workspace, arguments string) string {
		r := call("send")
		r.Workspace, r.Arguments, r.Status = workspace, arguments, policy.Succeeded
		return must(s.Append(r, nil))(t).ID
	}
	letter, other, elsewhere := add(home, `{"body":"Dear Ada,\nIce cream\r\n\tÉclairs"}`), add(home, `{"body":"nice"}`), add("w", `{}`)
	for text, want := range map[string][]string{
		"ice": {letter}, "cream ice": {letter}, "eclair ada ice": {letter}, "nice cream": {letter}, "ice tea": nil,
		other: {other}, " " + elsewhere + ":": {elsewhere},
	} {
		var listed, streamed []string
		filter := store.Filter{Workspace: home, Text: text}
		for _, r := range must(s.List(filter))(t) {
			listed = append(listed, r.ID)
		}
		for r, err := range s.Records(filter) {
			require.NoError(t, err)
			streamed = append(streamed, r.ID)
		}
		assert.Equal(t, want, listed, text)
		assert.Equal(t, want, streamed, text)
	}
}

func TestAVersionThatIsSetAsideIsHiddenAndThenErased(t *testing.T) {
	s := storetest.Open(t)
	id := converse(t, s, home, "stays", "about xylophonist")
	first, second := &store.Version{Original: "turn"}, &store.Version{Original: "turn", Number: 1}
	require.NoError(t, s.SwitchVersion(id, store.VersionSwitch{From: 2, SetAside: first, Put: []store.Message{{Seq: 2, Text: "harpist"}}}))
	assert.Empty(t, must(s.Search(home, "xylophonist", 0))(t))
	require.ErrorIs(t, s.SwitchVersion(id, store.VersionSwitch{From: 2, Show: second}), store.ErrNotFound)
	require.NoError(t, s.SwitchVersion(id, store.VersionSwitch{From: 2, SetAside: second, Show: first}))
	assert.Len(t, must(s.Search(home, "xylophonist", 0))(t), 1)
	assert.Equal(t, map[string]int{"turn": 2}, must(s.VersionCounts(id))(t))

	require.NoError(t, s.DeleteConversation(id))
	finishDeletions(t, s)
	requireIntact(t, s)
	assert.NotContains(t, onDisk(t, s.Dir()), "arpist")
}

func TestNoTwoWorkspacesReadTheSame(t *testing.T) {
	s := storetest.Open(t)
	first := must(s.AddWorkspace(store.Workspace{Name: "Café plans"}, change))(t)
	for _, name := range []string{"Default", "café PLANS", "Cafe\u0301  plans", first.ID} {
		_, err := s.AddWorkspace(store.Workspace{Name: name}, change)
		require.ErrorIs(t, err, store.ErrExists, name)
	}
}
