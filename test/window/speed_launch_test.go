package window

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// These benchmarks run the programs as shipped, with no driver, and watch the display's pixels.

// unaided prepares a profile that has a folder, a model and a conversation, and a display whose memory is a file.
func unaided(b *testing.B) *Window {
	s := settled(b)
	s.converse(1, 50)
	s.Quit()
	s.startDisplay("-fbdir", s.dir)
	return s.Window
}

// paint starts a program, and returns how long it took until the sidebar's colour showed.
func (w *Window) paint(program string) time.Duration {
	screen, err := os.Open(filepath.Join(w.dir, "Xvfb_screen0"))
	require.NoError(w.t, err)
	defer screen.Close()
	var header [25]uint32 // of an XWD file
	require.NoError(w.t, binary.Read(screen, binary.BigEndian, &header))
	size, height, stride, colours := header[0], header[5], header[12], header[19]
	middle := make([]byte, stride)
	painted := func() bool {
		_, err := screen.ReadAt(middle, int64(size+12*colours+height/2*stride))
		require.NoError(w.t, err)
		return bytes.Count(middle, []byte{0xf2, 0xf4, 0xf4}) > 100
	}
	require.Eventually(w.t, func() bool { return !painted() }, w.Patience, 10*time.Millisecond, "the last window is still there")
	start := time.Now()
	w.app = w.spawn(w.command("env", program))
	for !painted() {
		require.Less(w.t, time.Since(start), w.Patience, "%s painted nothing", program)
		time.Sleep(2 * time.Millisecond)
	}
	return time.Since(start)
}

// memory is the proportional set size of the program and its web processes, in MiB.
func (w *Window) memory() (total float64) {
	for _, text := range readAll(family(w.app.cmd.Process.Pid), "smaps_rollup") {
		_, after, _ := strings.Cut(text, "\nPss:")
		total += float64(number(after)) / 1024
	}
	return total
}

// processorTime is what the living threads of the program and its web processes have used.
func (w *Window) processorTime() (total time.Duration) {
	for _, text := range readAll(family(w.app.cmd.Process.Pid), "task/*/schedstat") {
		total += time.Duration(number(text))
	}
	return total
}

func buildEmptyApp(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "empty")
	build := exec.Command("go", "build", "-tags", "desktop,production,webkit2_41", "-ldflags", "-s -w", "-o", program, "./testdata/empty")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	out, err := build.CombinedOutput()
	require.NoError(b, err, "%s", out)
	return program
}

// uncache has a program read from the disk, as an installed one is. Straight from the linker it is cached in
// such large pieces that nearly all of the file counts as its memory.
func uncache(b *testing.B, program string) {
	file, err := os.Open(program)
	require.NoError(b, err)
	defer file.Close()
	require.NoError(b, file.Sync())
	require.NoError(b, exec.Command("dd", "if="+program, "iflag=nocache", "count=0").Run())
}

// BenchmarkLaunch takes turns between Assent and an empty Wails app. Assent's first paint has the profile's data in it.
func BenchmarkLaunch(b *testing.B) {
	programs := map[string]string{"assent": testenv.Desktop(b), "empty": buildEmptyApp(b)}
	w, all := unaided(b), samples{}
	for _, program := range programs {
		uncache(b, program)
	}
	for b.Loop() {
		for round := range 8 {
			for _, name := range []string{"assent", "empty"} {
				// The first round fills the caches.
				if took := w.paint(programs[name]); round > 0 {
					all.time(name+"-paint", took)
					all.time(name+"-cpu", w.processorTime())
				}
				if round == 1 || round == 2 {
					time.Sleep(3 * time.Second)
					all.add(name+"-MiB", w.memory())
				}
				children := family(w.app.cmd.Process.Pid)
				require.NoError(b, w.app.stop(syscall.SIGTERM))
				require.Eventually(b, func() bool { return strings.Join(readAll(children, "smaps_rollup"), "") == "" }, w.Patience, 10*time.Millisecond)
			}
		}
	}
	all.report(b)
	b.ReportMetric(all.median("assent-paint-ms")/all.median("empty-paint-ms"), "paint-ratio")
	b.ReportMetric(all.median("assent-MiB")/all.median("empty-MiB"), "memory-ratio")
}

// BenchmarkIdle leaves the window in front, with the cursor in the message box.
func BenchmarkIdle(b *testing.B) {
	programs := map[string]string{"assent": testenv.Desktop(b), "empty": buildEmptyApp(b)}
	w, all := unaided(b), samples{}
	for b.Loop() {
		for name, program := range programs {
			w.paint(program)
			w.focus(mainTitle)
			time.Sleep(10 * time.Second) // for what the start left to tidy up
			const span = 5 * time.Second
			before := w.processorTime()
			time.Sleep(span)
			all.add(name+"-%-of-a-core", 100*float64(max(w.processorTime()-before, 0))/float64(span))
			require.NoError(b, w.app.stop(syscall.SIGTERM))
		}
	}
	all.report(b)
}
