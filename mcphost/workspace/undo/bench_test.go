package undo_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
)

var rootFiles = flag.Int("files", 100_000, "how many files the benchmarks' large root holds")

func manyFiles(n int) tree.Files {
	files := tree.Files{}
	for i := range n {
		files[fmt.Sprintf("%d/%d/file%d.txt", i/2500, i/50%50, i)] = fmt.Sprintln("content", i)
	}
	return files
}

// BenchmarkOneWrite times all that undo adds to one small write in a large
// root, beside a shadow git repository that commits before and after it.
func BenchmarkOneWrite(b *testing.B) {
	root, data := tree.New(b, manyFiles(*rootFiles)), tree.New(b, nil)
	n := 0
	write := func(d desk) func() {
		return func() { n++; d.write(tree.Files{"0/0/file0.txt": fmt.Sprintln(n)}) }
	}
	b.Run("other server", func(b *testing.B) {
		d, start := desk{b, root, data}, time.Now()
		require.NoError(b, d.keeper().Prepare(b.Context(), d.roots(), nil))
		first := time.Since(start)
		for d.call(write(d)); b.Loop(); {
			d.call(write(d))
		}
		b.ReportMetric(first.Seconds(), "s/first-snapshot")
	})
	b.Run("shadow git", func(b *testing.B) {
		env := append(os.Environ(), "GIT_DIR="+b.TempDir(), "GIT_WORK_TREE="+root, "GIT_CONFIG_GLOBAL="+os.DevNull)
		git := func(args ...string) {
			config := []string{"-c", "user.name=shadow", "-c", "user.email=shadow@localhost", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
			cmd := exec.CommandContext(b.Context(), "git", append(config, args...)...)
			cmd.Dir, cmd.Env = root, env
			out, err := cmd.CombinedOutput()
			require.NoError(b, err, "%s", out)
		}
		commit := func() {
			git("add", "-A")
			git("commit", "-q", "--allow-empty", "-m", "checkpoint")
		}
		git("init", "-q")
		commit()
		for commit(); b.Loop(); {
			commit()
			write(desk{b, root, data})()
			commit()
		}
	})
}
