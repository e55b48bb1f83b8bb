package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestAViewThatPollsIsPaused(t *testing.T) {
	t.Parallel()
	s := settled(t)
	server := s.serve("chart", withView(t, `async function main() { for (let n = 0; n < 101; n++) await call("get_report", {}) }`))
	s.ask("Chart it.", calls(use("chart__get_chart")), modeltest.Say("Here."))
	s.view().Text("so Assent paused it").Wait()
	require.Len(t, server.Calls(), 1+100)
	s.look("view-paused")
	s.press("Let it go on")
	server.Await("tools/call", 1+101)
}

func TestTheWindowRecoversFromAViewThatLoops(t *testing.T) {
	t.Parallel()
	s := settled(t)
	server := s.serve("chart", withView(t, `function main() { show("Ready") }
		addEventListener("message", async ({ data }) => { if (data.loop) for (await call("get_report", {}); ; ); })`))
	s.ask("Chart it.", calls(use("chart__get_chart")), modeltest.Say("Here."))
	s.answered("Here.")
	s.frame().WaitInFrame(`document.body.innerText.includes("Ready")`)
	s.model.Script(modeltest.Step{End: modeltest.Hang}) // So that further keys start no second turn.
	asked := len(s.model.Requests())
	s.Script(nil, `document.activeElement.blur(); setTimeout(() => frames[0].postMessage({ loop: true }, "*"), 500)`)
	server.Await("tools/call", 2)

	// The driver cannot follow the page into its new process. Only there does the message box have the focus again.
	s.Patience *= 2
	s.Until("a message to reach the model", func() error {
		s.xdotool("key", "--delay", "300", "x", "Return")
		return expect(len(s.model.Requests()) > asked)
	})
	require.NotContains(t, string(s.model.Last().Body), "Chart it.")
	require.Len(t, server.Calls(), 2)
}
