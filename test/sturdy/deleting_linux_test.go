package sturdy

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/store/storetest"
	"assent/test/clitest"
)

func TestAConversationCanBeDeletedOnANearlyFullDisk(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	d := clitest.Mount(t, p.Data)
	s := storetest.OpenDir(t, p.Data)
	c, err := s.CreateConversation(store.Conversation{Workspace: store.DefaultWorkspace})
	require.NoError(t, err)
	require.NoError(t, s.SetSecret(store.DefaultWorkspace, "makes", "the profile's key"))
	for seq := range int64(200) {
		s.AppendMessage(c.ID, store.Message{Seq: seq + 1, Text: "A xylophonist.", Body: []byte(strings.Repeat("xylophonist ", 4000))})
	}
	require.NoError(t, s.Close())

	d.Leave(500_000)
	p.Run("conversations", "delete", c.ID)
	assert.NotContains(t, filesIn(t, p.Data)[database], "xylophonist")
	assert.NoFileExists(t, filepath.Join(p.Data, database+"-wal"))
	p.Run("audit", "verify")
}
