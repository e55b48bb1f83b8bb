package sturdy

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/test/clitest"
	"assent/test/window"
)

// Runs, calls, changes of settings and checks all go at once, while the window makes calls of its own.
func TestEightCommandsBesideTheWindow(t *testing.T) {
	// Each step's write is reviewed by itself, since the next step calls a server that needs the real files.
	const rounds, steps, callsPerStep, reviewsPerStep = 3, 2, 6, 1
	o := newOffice(clitest.Blank(t))
	o.keepBusy()
	w := window.Open(t, window.Options{Profile: o.Data})

	var crowd sync.WaitGroup
	repeat := func(command func(round int)) {
		crowd.Go(func() {
			for round := range rounds {
				command(round)
			}
		})
	}
	succeeds := func(args ...string) {
		out, err := o.Command(args...).CombinedOutput()
		assert.NoError(t, err, "%s: %s", args, out)
	}
	for _, server := range []string{"confined", "free", "remote"} {
		repeat(func(int) {
			outcome := o.Start("call", server, "send_mail", ticketed()).Finish()
			assert.Zero(t, outcome.Status, outcome.Said)
		})
		repeat(func(int) {
			assert.Contains(t, o.Start("run", "--max-steps", fmt.Sprint(steps), "Get to work.").Finish().Said, "limit of steps")
		})
	}
	repeat(func(round int) { succeeds("workspaces", "add", fmt.Sprint("other", round)) })
	repeat(func(int) { succeeds("audit", "verify") })
	for range rounds {
		callFromThePage(w, "confined", "get_weather", ticketed())
	}
	crowd.Wait()

	calls := o.audit()
	require.Len(t, calls, rounds*(3+3*steps*(callsPerStep+reviewsPerStep)+1))
	for _, r := range calls {
		assert.Equal(t, policy.Succeeded, r.Status, "%+v", r)
	}
	assert.Contains(t, o.Run("workspaces", "list"), fmt.Sprint("other", rounds-1))
	w.Quit()
}

func callFromThePage(w *window.Window, args ...string) {
	w.Script(nil, `return window.go.desktop.Bridge.Call("", "CallTool", arguments[0])`, args)
}
