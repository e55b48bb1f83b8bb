package invariants

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/modeltest"
)

// Invariant 6: a question from before a backup cannot run its call a second time.
func TestARestoredBackupHasNoQuestions(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	id := h.leave(mailing("one"))
	var backup bytes.Buffer
	from, err := store.Open(h.Dir)
	require.NoError(t, err)
	_, err = from.Backup(&backup, "passphrase")
	require.NoError(t, err)
	require.NoError(t, from.Close())
	question := h.waiting()[0].ID
	h.model.Script(modeltest.Say("Done."))
	require.NoError(t, h.answer(yes(question)))

	dir := filepath.Join(t.TempDir(), "data")
	to, err := store.Open(dir)
	require.NoError(t, err)
	notes, err := to.Restore(&backup, "passphrase")
	require.NoError(t, err)
	require.NoError(t, to.Close())
	require.Len(t, notes, 1)
	require.Contains(t, notes[0], "Inbox")

	restored := open(t, dir, "")
	restored.model = h.model
	require.Empty(t, restored.waiting())
	require.Error(t, restored.answer(yes(question)))
	restored.turn(id, "Go on")
	require.Len(t, s.Calls(), 1)
}
