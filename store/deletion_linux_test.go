package store_test

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

func TestKilledWhileErasingNothingShowsAndTheNextProcessFinishes(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		require.NoError(t, storetest.OpenDir(t, dir).FinishDeletions(t.Context(), func(store.Deletion) error {
			_, err := fmt.Println("erasing")
			return err
		}))
		return
	}
	s := storetest.Open(t)
	id := longConversation(t, s, home, 400)
	require.NoError(t, s.DeleteConversation(id))
	for _, after := range []int{20, 90, 130} {
		cmd := child(t, s.Dir())
		lines := bufio.NewScanner(must(cmd.StdoutPipe())(t))
		require.NoError(t, cmd.Start())
		lines.Scan()
		run(t, s, call("meanwhile"))
		time.Sleep(time.Duration(after) * time.Millisecond)
		_, _ = cmd.Process.Kill(), cmd.Wait() // A quick machine has finished by now.
		requireUnseen(t, s, home, id)
	}
	finishDeletions(t, s)
	requireIntact(t, s)
	require.NoError(t, s.Close())
	assert.NotContains(t, onDisk(t, s.Dir()), "ylophonist")
}

func TestAWriteThatHasNoRoomDoesNotBlockDeleting(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		succeeds(t, child(t, t.TempDir()))
		return
	}
	s := storetest.OpenDir(t, dir)
	old, current := longConversation(t, s, home, 40), converse(t, s, home, "first")
	r := call("send")
	r.Conversation = current
	r = begin(t, s, r)
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	signal.Ignore(syscall.SIGXFSZ)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 3 << 20, Max: usual.Max}))
	s.PutResult(r.ID, current, string(make([]byte, 4<<20)))
	s.Finish(r.ID, store.Outcome{Status: policy.Succeeded, Result: "xylophonist"})
	s.AppendMessage(current, store.Message{Seq: 2})
	require.ErrorContains(t, s.Flush(), "free space")

	assert.Len(t, must(s.Conversations(home))(t), 2)
	assert.Len(t, must(s.Messages(current, 0, 0))(t), 2)
	require.NoError(t, s.DeleteConversation(old))
	finishDeletions(t, s)
	assert.Len(t, must(s.Messages(current, 0, 0))(t), 2, "what is queued is kept")
	require.NoError(t, s.DeleteConversation(current))
	finishDeletions(t, s)
	assert.Empty(t, must(s.Conversations(home))(t))
	require.NoError(t, s.Flush(), "the result that had no room went with its conversation")
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	assert.Equal(t, policy.Succeeded, must(s.Get(r.ID))(t).Status)
	requireIntact(t, s)
	assert.NotContains(t, onDisk(t, dir), "ylophonist")
}
