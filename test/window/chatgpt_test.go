package window

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestContinuingWithChatGPT(t *testing.T) {
	s := firstRun(t, modeltest.Options{API: "responses", Provider: "chatgpt"})
	agree := s.browser()
	s.Env = append(s.Env, "ASSENT_CHATGPT_URL="+s.model.ChatGPT.URL)
	s.Restart()
	s.press("Choose a folder")
	s.PickFolder(s.folder)
	s.Role("button", "Continue with ChatGPT").Wait()
	s.look("chatgpt-offer")
	s.press("Continue with ChatGPT")
	s.Text("Finish signing in in your browser.").Wait()
	s.look("chatgpt-waiting")
	agree()
	s.Text("using your ChatGPT plan").Wait()
	s.WaitFor(`return [...document.querySelectorAll("select")].some(select => select.selectedOptions[0]?.text === "Mock One")`)
	s.look("chatgpt-welcome")
	s.press("Got it")
	s.press("Save model")

	s.Text("Using ChatGPT plan").Wait()
	s.ask("Hello", modeltest.Step{Status: http.StatusTooManyRequests, Body: `{"error":{"code":"subscription_sharing_usage_limit_exceeded"}}`})
	s.Text("ChatGPT usage limit reached.").Wait()
	s.log().Role("button", "Manage usage").Wait()
	s.look("chatgpt-limit")

	s.press("Settings")
	s.press("Sign out")
	s.Text("You signed out of ChatGPT.").Wait()
	s.Role("button", "Continue with ChatGPT").Wait()
	s.look("chatgpt-signed-out")
	require.Equal(t, 1, s.model.ChatGPT.State().Revocations)
}
