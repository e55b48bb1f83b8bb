package window

import (
	"fmt"
	"testing"
	"time"

	"assent/test/modeltest"
)

// BenchmarkReview times a review of so many new files: from the model's last reply to the painted dialog, and a tick on all of them.
func BenchmarkReview(b *testing.B) {
	bySize(b, 1000, func(b *testing.B, s *scene, size int, all samples) {
		for b.Loop() {
			for range 3 {
				replied := make(chan time.Time, 1)
				s.Script(nil, stopwatch+`window.asked = shown("dialog", "Creates").then(Date.now)`)
				s.ask("Make labels", command(fmt.Sprintf("seq %d | xargs touch", size)), modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
					replied <- time.Now()
					return modeltest.Say("Made.")
				}})
				var painted int64
				s.Script(&painted, "return asked")
				all.time("open", time.UnixMilli(painted).Sub(<-replied))
				var ms float64
				s.Script(&ms, stopwatch+`
					const start = performance.now(), end = shown("dialog footer", "Apply 0 of");
					document.querySelector("[role=treeitem] .tick").click();
					return end.then(() => performance.now() - start)`)
				all.add("tick-ms", ms)
				s.discard()
				s.answered("Made.")
			}
		}
	})
}
