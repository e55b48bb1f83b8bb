package stage_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
)

var rootFiles = flag.Int("files", 100_000, "how many files the benchmarks' large root holds")

func fileName(i int) string { return fmt.Sprintf("%d/%d/file%d.txt", i/2500, i/50%50, i) }

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail for this process.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLargeRoot times the parts of a change set's life, all in one large root.
func BenchmarkLargeRoot(b *testing.B) {
	files := tree.Files{"film": ""}
	for i := range *rootFiles {
		files[fileName(i)] = fmt.Sprintln("content", i)
	}
	root := newDesk(b, files)
	require.NoError(b, os.Truncate(root.path("film"), 5<<30))
	run := func(name string, bench func(*testing.B, desk)) {
		b.Run(name, func(b *testing.B) {
			bench(b, desk{TB: b, root: root.root, data: tree.New(b, nil), conversation: "talk"}.cached())
		})
	}
	stageMany := func(d desk, n int, action func(i int) string) {
		actions := make([]string, n)
		for i := range actions {
			actions[i] = action(i)
		}
		_, err := d.try(actions...)
		require.NoError(d, err)
	}
	move := func(i int) string { return fmt.Sprintf("move %s sorted/%d/%d.txt", fileName(i), i%13, i) }
	for _, c := range []struct {
		name   string
		n      int
		action func(int) string
	}{
		{"2000 moves", 2000, move},
		{"2000 deletions", 2000, func(i int) string { return "delete " + fileName(i) }},
		{"a move of a folder of 2500 files", 1, func(int) string { return "move 0 renamed" }},
		{"a move of 5 GB", 1, func(int) string { return "move film archive/film" }},
	} {
		for _, timed := range []string{"apply", "undo"} {
			run(timed+" "+c.name, func(b *testing.B, d desk) {
				var used time.Duration
				defer func() { b.ReportMetric(float64(used.Milliseconds())/float64(b.N), "processor-ms/op") }()
				part := func(name string, do func()) {
					if name == timed {
						start := processorTime()
						b.StartTimer()
						defer func() {
							b.StopTimer()
							used += processorTime() - start
						}()
					}
					do()
				}
				b.StopTimer()
				for range b.N {
					require.NoError(b, d.keeper().CleanUp(b.Context(), nil)) // Each round stores its copies anew.
					stageMany(d, c.n, c.action)
					consent := stage.Consent{Digest: d.review().Digest, Call: rand.Text()}
					part("apply", func() {
						_, err := d.set().Apply(b.Context(), d.space(), consent)
						require.NoError(b, err)
					})
					part("undo", func() { d.undo(undo.Target{Call: consent.Call}) })
				}
			})
		}
	}
	for _, n := range []int{150, 10_000} {
		run(fmt.Sprint("review ", n, " moves"), func(b *testing.B, d desk) {
			for stageMany(d, n, move); b.Loop(); {
				d.review()
			}
		})
	}
	for _, n := range []int{0, 10_000} {
		run(fmt.Sprint("a command that writes one file, after ", n, " moves"), func(b *testing.B, d desk) {
			stageMany(d, n, move)
			s := d.shell()
			for s.run("true"); b.Loop(); {
				s.run("echo $RANDOM$RANDOM > 0/0/new")
			}
		})
	}
}
