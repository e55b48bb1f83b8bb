package store_test

import (
	"archive/zip"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

// Each format has a profile in testdata, which is never written again.
func TestEveryFormatOpensWhole(t *testing.T) {
	for version := 1; version <= store.FormatVersion; version++ {
		archive, dir := must(zip.OpenReader(fmt.Sprintf("testdata/format%d.zip", version)))(t), t.TempDir()
		require.NoError(t, os.CopyFS(dir, archive))
		require.NoError(t, archive.Close())
		s := storetest.OpenDir(t, dir)
		requireIntact(t, s)

		c := must(s.Config(home))(t)
		assert.Equal(t, "small", c.Models[0].ID)
		assert.Equal(t, "/home/ada/Documents", c.Roots[0].Path)
		assert.Equal(t, "mail-server", c.Servers[0].Entry.Command)
		assert.NotEmpty(t, c.Pins["m1"].Pin)
		assert.True(t, c.Rules[0].Block)
		assert.Equal(t, "not a real token", must(s.Secret(home, "token"))(t))

		assert.True(t, must(s.Get("erased"))(t).Erased)
		assert.Equal(t, store.Happened, must(s.Get("resolved"))(t).Resolution)
		assert.Equal(t, policy.Unknown, must(s.Get("interrupted"))(t).Status)
		assert.Contains(t, string(must(s.Proposal("sent"))(t)), "proposed-4711")
		assert.Equal(t, "Delivered.", string(must(s.Result("sent"))(t).Body))
		assert.Len(t, must(s.Search(home, "ada 会議", 0))(t), 1)

		assert.True(t, must(s.Get("sent"))(t).Effect)
		if version >= 2 {
			assert.Equal(t, "Send it?", string(must(s.Questions())(t)[0].Document))
			assert.Len(t, must(s.Notes("talk", "page"))(t), 1)
			assert.True(t, must(s.Get("lowered"))(t).Effect)
		}

		require.NoError(t, s.DeleteConversation("talk"))
		assert.Empty(t, must(s.Questions())(t))
		finishDeletions(t, s)
		assert.Empty(t, must(s.List(store.Filter{Text: "Delivered"}))(t))
		requireIntact(t, s)
	}
}
