package invariants

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestANoHoldsForTheRestOfAPausedTurn(t *testing.T) {
	h := start(t)
	h.AddMock("mail", send)
	id := h.leave(mailing("one"))
	require.NoError(t, h.answer(inbox.Answer{ID: h.waiting()[0].ID}))
	h.model.Script(mailing("one"), modeltest.Say("Done."))
	_, err := h.Continue(t.Context(), id, chat.Options{})
	require.NoError(t, err)
	assert.Empty(t, h.Asked())
}

func TestResumingSuitsEveryProvider(t *testing.T) {
	for _, options := range []modeltest.Options{{API: "anthropic"}, {API: "responses"}, {Provider: "gemini"}, {Provider: "openrouter"}} {
		t.Run(options.API+options.Provider, func(t *testing.T) {
			h := start(t)
			h.model = modeltest.StartAs(t, options)
			require.NoError(t, h.AddModel(app.ModelForm{Model: h.model.Model()}))
			s := h.AddMock("mail", send)
			step := together(mailing("one"), mailing("two"))
			step.Reasoning = "Thinking."
			h.leave(step)
			h.model.Script(modeltest.Say("Done."))
			require.NoError(t, h.answer(yes(h.waiting()[1].ID)))
			require.NoError(t, h.answer(yes(h.waiting()[0].ID)))
			require.Len(t, s.Calls(), 2)
			require.Len(t, h.model.Requests(), 2)
		})
	}
}

func TestABrowserGrantEndsWhenAnotherConversationMovesTheBrowser(t *testing.T) {
	h := start(t)
	s := browser(h)
	first := h.conversation()
	h.Acts(h.Says(inbox.Grant))
	require.Equal(t, all(succeeded, succeeded),
		h.turn(first, "Open https://shop.example", modeltest.Use("browser_navigate", `{"url":"https://shop.example"}`), click))
	require.Len(t, h.Asked(), 1)

	starts := s.Starts()
	h.Approves()
	h.ask("Open https://bank.example", modeltest.Use("browser_navigate", `{"url":"https://bank.example"}`))
	h.Asked()
	require.Equal(t, starts, s.Starts(), "both conversations have one browser")

	h.Acts(nil)
	h.rule(true, "visiting", "bank.example")
	assert.NotEqual(t, all(succeeded), h.turn(first, "Go on", click), "the click lands on bank.example")
	assert.Equal(t, 3, len(s.Calls()))
}

func TestNoCallOvertakesAPausedOne(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send, lookUp)
	h.leave(together(mailing("one"), modeltest.Use(lookUp.Name, `{}`), mailing("two")))
	require.Empty(t, s.Calls())

	h.model.Script(modeltest.Say("Done."))
	open := h.waiting()
	require.NoError(t, h.answer(yes(open[0].ID), yes(open[1].ID)))
	var order []string
	for _, call := range s.Calls() {
		order = append(order, call.Name)
	}
	require.Equal(t, []string{send.Name, lookUp.Name, send.Name}, order)
}

func TestAQuestionThatNobodyCanAnswerStaysPaused(t *testing.T) {
	h := start(t)
	h.AddMock("mail", send)
	id := h.leave(mailing("one"))
	h.Acts(func(q inbox.Question) {
		assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Unanswered: "There is no terminal."}))
	})
	end, err := h.Continue(t.Context(), id, chat.Options{})
	require.NoError(t, err)
	require.Equal(t, chat.Waiting, end.Reason)
	require.Len(t, h.waiting(), 1)
}

// Whoever shows questions one at a time looks for the next as soon as an answer returns.
func TestAGrantHasSettledTheRestOfItsStepWhenItReturns(t *testing.T) {
	h := start(t)
	h.AddMock("mail", mailbox)
	var step modeltest.Step
	for i := range 6 {
		step = together(step, modeltest.Use(mailbox.Name, fmt.Sprintf(`{"query":"%d"}`, i)))
	}
	h.Acts(func(q inbox.Question) {
		if q.ID == q.Step {
			h.Says(inbox.Grant)(q)
			assert.Empty(t, h.waiting())
		}
	})
	require.NotContains(t, h.ask("Read", step), denied)
}
func browser(h *host) *mcptest.Server {
	return h.AddMock("web",
		mcptest.Tool{Name: "browser_navigate", Description: "Navigate to a URL", Schema: object("url")},
		mcptest.Tool{Name: "browser_click", Description: "Perform click on a web page", Schema: object("element", "ref")})
}

var click = modeltest.Use("browser_click", `{"element":"Confirm","ref":"e1"}`)
