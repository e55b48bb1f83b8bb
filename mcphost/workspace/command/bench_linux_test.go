package command

import (
	"fmt"
	"testing"
	"time"
)

// fillRoot writes 100,000 files in 10,000 folders, and ten guarded files.
func fillRoot(b *testing.B, w *world) {
	for i := range 100_000 {
		write(b, w.path(fmt.Sprintf("tree/%d/%d/file%d.txt", i/1000, i/10, i)), "text\n")
	}
	for i := range 10 {
		write(b, w.path(fmt.Sprintf("tree/%d/.env", i)), "KEY=1\n")
	}
}

// reportFastest adds the figure that other work on the computer disturbs least.
func reportFastest(b *testing.B, work func(round int)) {
	fastest := time.Hour
	for i := 0; b.Loop(); i++ {
		start := time.Now()
		work(i)
		fastest = min(fastest, time.Since(start))
	}
	b.ReportMetric(fastest.Seconds()*1000, "ms-fastest")
}

// BenchmarkLargeRoot reports the time of a whole command that does nothing, and for real work the ratio to its time outside.
func BenchmarkLargeRoot(b *testing.B) {
	w := newWorld(b, Staged)
	fillRoot(b, w)
	b.Run("first command", func(b *testing.B) {
		reportFastest(b, func(int) {
			fresh := worldAt(w.home, Staged)
			fresh.run(b, `:`)
			fresh.Close()
		})
	})
	w.run(b, `:`)
	b.Run("later command", func(b *testing.B) {
		reportFastest(b, func(i int) {
			write(b, w.path(fmt.Sprint("tree/5/55/new", i)), "")
			w.run(b, `:`)
		})
	})
	for i := range 300 {
		write(b, w.path(fmt.Sprintf("tests/test_%d.py", i)),
			"import unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(sum(range(100000)), 4999950000)\n")
		write(b, w.path(fmt.Sprintf("src/%d.c", i%30)), fmt.Sprintf("#include <stdio.h>\nint f%d(void) { return puts(\"x\"); }\n", i))
	}
	w.outside(b, `git init -q; git add tests src tree/1?; git commit -qm first; echo /tree >.git/info/exclude`)
	for _, work := range [][2]string{
		{"python tests", `python3 -m unittest discover -s tests`},
		{"C build", `cd src; cc -O2 -c *.c; rm *.o`},
		{"git status", `git status --short`},
		{"read every file", `grep -rl needle tree; true`},
	} {
		b.Run(work[0], func(b *testing.B) {
			var inside, outside time.Duration
			for b.Loop() {
				start := time.Now()
				w.outside(b, work[1])
				middle := time.Now()
				w.run(b, work[1])
				outside, inside = outside+middle.Sub(start), inside+time.Since(middle)
			}
			b.ReportMetric(float64(inside)/float64(outside), "x-outside")
			b.ReportMetric(float64(inside.Milliseconds())/float64(b.N), "ms-inside")
		})
	}
}
