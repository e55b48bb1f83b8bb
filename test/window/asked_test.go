package window

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestWhatServersOfferAndAsk(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.serve("shop", mcptest.Script{
		Tools: []mcptest.Tool{
			{Name: "get_colours", Description: "Get the colours.", Do: mcptest.Elicit, JSON: `{"message":"Which paint do you want?",
				"requestedSchema":{"type":"object","required":["finish","tins"],"properties":{
				"finish":{"type":"string","title":"Finish","enum":["matt","gloss"]},
				"tins":{"type":"integer","title":"Tins","minimum":1}}}}`},
			{Name: "get_account", Description: "Get the account.", Do: mcptest.Elicit,
				JSON: `{"mode":"url","elicitationId":"1","message":"Sign in first.","url":"https://shop.example/sign-in"}`},
			{Name: "get_slogan", Description: "Get a slogan.", Do: mcptest.Sample},
		},
		Prompts:   []json.RawMessage{[]byte(`{"name":"estimate","description":"Estimate a job.","arguments":[{"name":"room","required":true}]}`)},
		Resources: map[string]string{"shop://prices": "White matt costs 60 a tin."},
	})

	t.Log("a form, whose wrong answer can be corrected")
	s.ask("Which colours are there?", calls(use("get_colours")), modeltest.Say("Matt it is."))
	question := s.Role("dialog", "Question from shop")
	question.Text("Which paint do you want?").Wait()
	question.Role("combobox", "Finish").Choose("matt")
	question.Role("textbox", "Tins").Fill("0")
	s.press("Send answer")
	question.Role("alert", "").Wait()
	s.look("elicitation")
	question.Role("textbox", "Tins").Fill("2")
	s.press("Send answer")
	s.answered("Matt it is.")
	require.Contains(t, s.lastResult(), `"finish":"matt"`)
	require.Contains(t, s.lastResult(), `"tins":2`)

	t.Log("a page to open, shown whole and declined")
	s.ask("And my account?", calls(use("get_account")), modeltest.Say("Another time."))
	require.Contains(t, question.Content(), "https://shop.example/sign-in")
	s.look("address")
	s.press("Decline")
	s.answered("Another time.")
	require.Contains(t, s.lastResult(), "decline")

	t.Log("a request for the model, which sees nothing of the conversation")
	s.ask("And a slogan?", calls(use("get_slogan")), modeltest.Say("Fresh walls."), modeltest.Say("There it is."))
	question.Text("Say hello.").Wait()
	s.look("sampling")
	before := len(s.model.Requests())
	s.press("Approve")
	s.answered("There it is.")
	require.Contains(t, s.lastResult(), "Fresh walls.")
	require.NotContains(t, string(s.model.Requests()[before].Body), "colours")

	t.Log("a prompt as a slash command, and a resource")
	s.message().Type("/est")
	s.Role("option", "/estimate").Wait()
	s.look("commands")
	s.Press("Return")
	s.Role("textbox", "room").Type("pantry")
	s.press("Attach prompt")
	s.Role("list", "Attachments").Text("/estimate").Wait()
	s.choose("Add to message", "resource")
	s.press("prices")
	s.look("resource")
	s.press("Attach")
	s.Role("list", "Attachments").Text("prices").Wait()
	s.ask("What will it cost?", modeltest.Say("About 120."))
	s.answered("About 120.")
	sent := s.model.Last().Texts("user")
	require.Contains(t, sent[len(sent)-1], "pantry")
	require.Contains(t, sent[len(sent)-1], "White matt costs 60 a tin.")

	t.Log("a server switched off for this conversation is not offered to the model")
	s.press("Tools")
	s.Role("switch", "shop").Click()
	s.look("switches")
	s.press("Close")
	s.ask("Anything else?", modeltest.Say("No."))
	s.answered("No.")
	require.Empty(t, s.model.Last().Tool("get_slogan").Name)
}
