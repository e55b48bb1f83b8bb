package invariants

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/policy"
	"assent/store"
)

func TestHistorySaysWhatAnUndoOfAnUndoDid(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.Approves()
	id := h.Ends(policy.Succeeded, "folders", "write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, filepath.Join(h.Root, "a.txt"))).ID
	for range 3 {
		undone, err := h.Undo(t.Context(), app.UndoRequest{ID: id})
		require.NoError(t, err)
		id = undone.ID
	}
	records, err := h.History(store.Filter{Kind: store.KindUndo})
	require.NoError(t, err)
	require.Len(t, records, 3)
	assert.Regexp(t, "^You undid: .*a.txt", records[2].Summary)
	for _, r := range records[:2] {
		assert.Regexp(t, `^You took back an earlier undo, undo-\w+\.$`, r.Summary)
	}
}
