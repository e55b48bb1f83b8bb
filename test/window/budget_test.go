package window

import (
	"testing"

	"assent/test/modeltest"
)

func TestPricesAndASchedulesBudgetAreKeptAndLimitTheCost(t *testing.T) {
	s := settled(t)
	editModel := func() {
		s.press("Settings")
		s.Role("button", "mock").Click()
		s.press("More options")
	}
	editModel()
	s.Role("textbox", "Input price").Fill("2,5")
	s.press("Save model")
	s.Text("prices for input and output").Wait()
	s.Role("textbox", "Cached input price").Fill("0.05")
	s.Role("textbox", "Output price").Fill("10")
	s.look("model-prices")
	s.press("Save model")
	s.Role("dialog", "Edit mock").WaitGone()
	editModel()
	s.WaitFor(`return [...document.querySelectorAll(".prices input")].map(input => input.value).join() === "2.5,0.05,10"`)
	s.press("Cancel")

	s.press("New conversation")
	s.ask("Look around.", modeltest.Say("Nothing new."))
	s.answered("Nothing new.")
	s.press("Repeat on a schedule…")
	form := s.Role("dialog", "New schedule")
	form.Role("textbox", "Name").Fill("Look")
	form.Text("Model, tools, rules and budget").Click()
	form.Role("combobox", "Time").Choose("5 minutes")
	form.Role("combobox", "Cost").Choose("$0.10")
	s.look("schedule-budget")
	s.press("Make this schedule")

	s.model.Script(modeltest.Step{Events: []string{
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"folders__list_folder","arguments":"{}"}}]}}]}`,
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":41000}}`, "[DONE]",
	}})
	s.press("Run now: Look")
	s.waiting(1)
	s.inbox().Click()
	s.Text("budget of $0.10").Wait()
	s.look("schedule-over-budget")
}
