package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/store"
)

func TestALongTaskLetsGoOfItsFolders(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	roots := []store.Root{{Path: root}}
	keeper := undo.New(t.TempDir(), func(data []byte) (string, error) { return fmt.Sprintf("%x", data), nil })
	require.NoError(t, keeper.Prepare(t.Context(), roots, nil))
	synctest.Test(t, func(t *testing.T) {
		begin := func(call string) (*undo.Recording, error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			t.Cleanup(cancel)
			return keeper.Begin(ctx, undo.Scope{Call: call, Roots: roots})
		}
		recording, err := keeper.Begin(t.Context(), undo.Scope{Call: "task", Roots: roots})
		require.NoError(t, err)
		w := &watch{recording: recording}
		w.becameTask()
		require.NoError(t, os.WriteFile(filepath.Join(root, "early.txt"), nil, 0o600))
		_, err = begin("too soon")
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.Sleep(limits.CallTotal)
		other, err := begin("other")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(root, "other.txt"), nil, 0o600))
		_, err = other.End()
		require.NoError(t, err)

		done := w.end(false)
		require.NoError(t, done.unrecorded)
		require.Len(t, done.changes, 1, "the other call's change is not the task's")
		require.Contains(t, done.notices[0], "first 30 minutes")
	})
}
