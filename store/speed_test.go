package store

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/policy"
)

var historySize = flag.Int("records", 100_000, "how many records BenchmarkHistory holds")

func openForBenchmark(b *testing.B, dir string) *Store {
	b.Helper()
	b.Setenv("ASSENT_KEYCHAIN", "off")
	s, err := Open(dir)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, s.Close()) })
	return s
}

func typicalCall(i int) Record {
	return Record{
		Kind: KindCall, Workspace: DefaultWorkspace, Conversation: fmt.Sprint("conversation", i/50),
		Turn: NewID(), ServerID: "id", Server: fmt.Sprint("server", i%20),
		Tool: fmt.Sprint("tool", i%301), Class: policy.ReadOnly, Summary: fmt.Sprintf("Read the file report%d.txt.", i%5000),
		Arguments: fmt.Sprintf(`{"path":"/home/ada/report%d.txt"}`, i%5000), Digest: fmt.Sprintf("%064d", i), Identity: fmt.Sprintf("%064d", i),
		Why: "It only reads.", Outcome: Outcome{Status: policy.Succeeded, Result: "Quarterly figures rose in every region but one.", RunMS: 1.5},
	}
}

func BenchmarkOpen(b *testing.B) {
	dir := openForBenchmark(b, b.TempDir()).Dir()
	for b.Loop() {
		s, err := Open(dir)
		require.NoError(b, err)
		require.NoError(b, s.Close())
	}
}

func BenchmarkGeneration(b *testing.B) {
	s := openForBenchmark(b, b.TempDir())
	for b.Loop() {
		if _, err := s.Generation(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkIntent includes the sync. With TMPDIR in memory it shows the rest.
func BenchmarkIntent(b *testing.B) {
	s := openForBenchmark(b, b.TempDir())
	call := typicalCall(1)
	for b.Loop() {
		r, err := s.Intent(call, []byte(call.Arguments), 1)
		b.StopTimer()
		require.NoError(b, err)
		s.Finish(r.ID, call.Outcome)
		require.NoError(b, s.commitQueue(lazily))
		b.StartTimer()
	}
}

func BenchmarkHistory(b *testing.B) {
	s := openForBenchmark(b, b.TempDir())
	start := time.Now().Add(-time.Duration(*historySize) * time.Minute)
	require.NoError(b, s.writeHistory(func(t *tx, k *keys) {
		for i := range *historySize {
			r := typicalCall(i)
			r.Time = start.Add(time.Duration(i) * time.Minute)
			t.insert(k, r, []byte(r.Arguments), 0)
		}
	}))
	require.NoError(b, s.anchorAndIndex())
	for name, f := range map[string]Filter{
		"open": {}, "tool": {Server: "server3", Tool: "tool7"},
		"no match": {Status: policy.Denied}, "oldest day": {Until: start.Add(24 * time.Hour)},
		"rare word": {Text: "report4711"}, "common word": {Text: "quarterly"}, "unfinished word": {Text: "quart"},
	} {
		f.Workspace = DefaultWorkspace
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.List(f)
				require.NoError(b, err)
			}
		})
	}
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			v, err := s.Verify(nil)
			require.NoError(b, err)
			require.Equal(b, Intact, v.Integrity)
		}
	})
}

func BenchmarkMessages(b *testing.B) {
	s := openForBenchmark(b, b.TempDir())
	var c Conversation
	for i := range 100_000 {
		if i%5000 == 0 {
			var err error
			c, err = s.CreateConversation(Conversation{Workspace: DefaultWorkspace})
			require.NoError(b, err)
		}
		text := fmt.Sprintf("Please compare the quarterly figures in report%d with those of the year before.", i%977)
		s.AppendMessage(c.ID, Message{Seq: int64(i + 1), Text: text, Body: []byte(text)})
	}
	require.NoError(b, s.anchorAndIndex())
	b.Run("search 100000", func(b *testing.B) {
		for b.Loop() {
			matches, err := s.Search(DefaultWorkspace, "quarterly repo", 0)
			require.NoError(b, err)
			require.NotEmpty(b, matches)
		}
	})
	b.Run("load 5000", func(b *testing.B) {
		for b.Loop() {
			messages, err := s.Messages(c.ID, 0, 0)
			require.NoError(b, err)
			require.Len(b, messages, 5000)
		}
	})
}
