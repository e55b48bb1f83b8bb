package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/store"
	"assent/store/storetest"
	"assent/test/clitest"
	"assent/test/modeltest"
)

// withOldRecord stores a record that has outlived a retention of 30 days, as time passing would.
func withOldRecord(t *testing.T, dir string) string {
	t.Helper()
	s := storetest.OpenDir(t, dir)
	require.NoError(t, s.SetPreference(store.RetentionSetting, "30"))
	r, err := s.Append(store.Record{Time: time.Now().AddDate(0, 0, -31), Summary: "Tell the xylophonist."}, nil)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	return r.ID
}

func database(t *testing.T, dir string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "assent.db"))
	require.NoError(t, err)
	return string(data)
}

func TestCommandsApplyRetention(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, modeltest.Say("Hello."))
	for _, command := range []string{"run Hello?", "roots", "audit list", "audit show ID"} {
		id := withOldRecord(t, p.Data)
		require.Contains(t, database(t, p.Data), "xylophonist")
		assert.NotContains(t, p.Run(strings.Fields(strings.Replace(command, "ID", id, 1))...), "xylophonist")
		assert.NotContains(t, database(t, p.Data), "xylophonist", command)
	}
	assert.Contains(t, p.Run("audit", "retention"), "30 days")
	assert.Contains(t, p.Run("audit", "retention", "0"), "everything")
	p.Run("audit", "verify")
}

func TestAWindowThatStaysOpenAppliesRetention(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s := storetest.OpenDir(t, dir)
		require.NoError(t, s.SetPreference(store.RetentionSetting, "1"))
		r, err := s.Append(store.Record{Summary: "Tell the xylophonist."}, nil)
		require.NoError(t, err)
		service, err := app.Open(app.Options{Dir: dir, Window: true})
		require.NoError(t, err)
		defer func() { require.NoError(t, service.Close()) }()
		for _, want := range []bool{false, true} {
			time.Sleep(13 * time.Hour)
			r, err = s.Get(r.ID)
			require.NoError(t, err)
			assert.Equal(t, want, r.Erased)
		}
	})
}

func TestTheNextCommandFinishesAnInterruptedDeletion(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, modeltest.Say("A xylophonist plays the xylophone."))
	p.Run("run", "Who plays it?")
	s := storetest.OpenDir(t, p.Data)
	conversations, err := s.Conversations(store.DefaultWorkspace)
	require.NoError(t, err)
	require.NoError(t, s.DeleteConversation(conversations[0].ID))
	require.NoError(t, s.Close())
	require.Contains(t, database(t, p.Data), "xylophonist")

	assert.Equal(t, "[]\n", p.Run("conversations", "list", "--json"))
	assert.NotContains(t, database(t, p.Data), "xylophonist")
}
