package window

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestALongTaskIsFollowedSteeredAndPausedAtItsBudget(t *testing.T) {
	s := settled(t)
	for n := range 12 {
		s.write(fmt.Sprintf("quotes/quote%02d.txt", n), fmt.Sprint("Tiles for ", 100+n, " euros."))
	}
	s.press("Settings")
	s.Role("combobox", "Tokens").Choose("100K")
	s.Role("combobox", "Cost").Choose("$1.00")
	s.Text("The limit on cost does not hold for mock").Wait()
	s.look("budget-settings")
	s.press("New conversation")

	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	steps := []modeltest.Step{
		modeltest.Use("checklist", `{"items":[{"text":"Find the quotes","done":true},{"text":"Read each"},{"text":"Compare them"}]}`),
		calls(use("for_each", "instruction", "Give the price.", "folder", s.path("quotes"))),
	}
	for n := range 12 {
		steps = append(steps, modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
			if n >= 8 {
				<-held
			}
			return modeltest.Say("About 100 euros.")
		}})
	}
	costly := modeltest.Step{Events: []string{
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"folders__list_folder","arguments":"{}"}}]}}]}`,
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":95000}}`, "[DONE]",
	}}
	s.ask("Compare my quotes", append(steps, costly)...)
	s.card("for_each").Text("8 of 12 files").Wait()
	s.Until("every file is begun", func() error { return expect(len(s.model.Requests()) == 14) })
	s.Role("group", "Checklist").Text("1 of 3 done").Wait()
	s.Text("of 100K tokens").Wait()
	s.Role("img", "Running").Wait()

	queue := func(text string) {
		s.message().Fill(text)
		s.press("Queue")
		s.Role("list", "Queued messages").Text(text).Wait()
		s.Call(nil, "Overview") // It follows the message over the bridge.
	}
	queue("Never mind")
	s.press("Take this message back")
	s.WaitFor(`return document.querySelector("textarea").value === "Never mind"`)
	queue("In pounds, please")
	s.look("long-running")
	release()

	s.log().Text("This turn has used its budget of 100,000 tokens.").Wait()
	s.log().Text("In pounds, please").Wait()
	require.Equal(t, "Compare my quotes|In pounds, please", strings.Join(s.model.Last().Texts("user"), "|"))
	s.Role("img", "Paused").Wait()
	s.look("long-paused")
	s.model.Script(modeltest.Say("The first is cheapest."))
	s.press("Continue")
	s.answered("The first is cheapest.")
	s.Role("img", "Paused").WaitGone()
}
