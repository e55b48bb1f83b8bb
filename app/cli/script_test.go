package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func newProfile(t *testing.T, steps ...modeltest.Step) *clitest.Profile {
	t.Helper()
	t.Parallel()
	return clitest.New(t, steps...)
}

func TestApprovalsComeOneAtATimeAndOnlyTheirOwnIDAnswers(t *testing.T) {
	p := newProfile(t, modeltest.Step{Calls: []modeltest.Call{
		{Name: "send_mail", Arguments: `{"to":"ada@example.com"}`}, {Name: "send_mail", Arguments: `{"to":"bob@example.com"}`},
	}}, modeltest.Say("Done."))
	mail := p.Accept("mail", mailServer(t))
	s := p.Start("run", "Write to both.")

	first := s.Await("approval")
	s.Answer("forged", "approve")
	fmt.Fprintln(s.Input, "approve")
	s.Answer(first.ID, "deny")
	second := s.Await("approval")
	s.Answer(first.ID, "approve")
	s.Answer(second.ID, "approve")
	s.End("finished", 0)
	require.Len(t, mail.Calls(), 1)
	assert.JSONEq(t, `{"to":"bob@example.com"}`, string(mail.Calls()[0].Arguments))
}

func TestUndoTakesTheIDOfAnApproval(t *testing.T) {
	p := newProfile(t)
	p.Model.Script(modeltest.Step{Calls: []modeltest.Call{p.Writing("a.txt", "A")}}, modeltest.Say("Done."))
	s := p.Start("run", "Write it.")
	id := s.Await("approval").ID
	s.Answer(id, "approve")
	s.End("finished", 0)
	assert.FileExists(t, p.Path("a.txt"))

	assert.Contains(t, p.Run("undo", "--list", id), "created")
	assert.Contains(t, p.Run("undo", id), "Restored")
	assert.NoFileExists(t, p.Path("a.txt"))
}

func TestUndoNamesAConflictAndLeavesTheFile(t *testing.T) {
	p := newProfile(t)
	s := p.Start("call", "folders", "write_file", p.Writing("a.txt", "first").Arguments)
	id := s.Await("approval").ID
	s.Answer(id, "approve")
	s.End("finished", 0)
	require.NoError(t, os.WriteFile(p.Path("a.txt"), []byte("mine"), 0o600))

	out, err := p.Command("undo", id).Output()
	require.EqualError(t, err, "exit status 1")
	assert.Regexp(t, "Conflict at .*a.txt", string(out))
	content, err := os.ReadFile(p.Path("a.txt"))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(content))
}

func TestAGrantBecomesARuleThatCanBeRevoked(t *testing.T) {
	p := newProfile(t, modeltest.Use("echo", `{"body":"1"}`), modeltest.Use("echo", `{"body":"2"}`), modeltest.Say("Done."))
	mail := p.Accept("mail", mailServer(t), "--class", "echo=sensitive_read")
	s := p.Start("run", "Echo twice.")
	s.Answer(s.Await("approval").ID, "grant")
	s.End("finished", 0)
	assert.Len(t, mail.Calls(), 2)

	var id string
	_, err := fmt.Sscanf(p.Run("rules"), "ID USES ENDS RULE\n%s", &id)
	require.NoError(t, err)
	p.Run("rules", "revoke", id)
	assert.Equal(t, "[]\n", p.Run("rules", "--json"))
}

func TestWhatIsShownIsSentAndAnAnswerThatIsNotAllowedDenies(t *testing.T) {
	p := newProfile(t)
	mail := p.Accept("mail", mailServer(t))
	for _, answer := range []string{"grant", "yes", "", "approve"} {
		s := p.Start("call", "mail", "send_mail", "{\"to\": \"ada@example.com\",\n\"count\": 12345678901234567890.10}")
		approval := s.Await("approval")
		assert.Contains(t, string(approval.Arguments), "12345678901234567890.10")
		s.Answer(approval.ID, answer)
		if answer != "approve" {
			assert.Equal(t, "denied", s.Await("call").Status, answer)
			s.End("finished", 1)
			continue
		}
		s.End("finished", 0)
		require.Len(t, mail.Calls(), 1)
		assert.JSONEq(t, string(approval.Arguments), string(mail.Calls()[0].Arguments))
	}
}

const formRequest = `{"message":"Which \u001b[2J room?","requestedSchema":{"type":"object","required":["floor","room"],"properties":{
"floor":{"type":"integer"},"quiet":{"type":"boolean"},"room":{"type":"string","enum":["east","west"]}}}}`

func TestAScriptAnswersAServersForm(t *testing.T) {
	p := newProfile(t)
	p.Accept("mail", mailServer(t, mcptest.Tool{Name: "book", Do: mcptest.Elicit, JSON: formRequest}), "--class", "book=read_only")
	s := p.Start("call", "mail", "book", "{}")
	fmt.Fprintf(s.Input, `{"id":%q,"answer":"approve","content":{"floor":3,"room":"east"}}`+"\n", s.Await("form").ID)
	assert.Contains(t, s.Await("result").Line, "east")
	s.End("finished", 0)
}

func TestAModelsTextNeverActsOnATerminal(t *testing.T) {
	const text = "a\x1b]0;title\x07b\u009b2J\u202e\rc\n\t👩‍🔬"
	p := newProfile(t, modeltest.Say(text), modeltest.Say(text))
	assert.Equal(t, "a<U+001B>]0;title<U+0007>b<U+009B>2J<U+202E><U+000D>c\n\t👩‍🔬\n", p.Run("run", "Speak."))

	s, joined := p.Start("run", "Speak."), ""
	for len(joined) < len(text) {
		piece := s.Await("text")
		joined += piece.Text
		assert.NotRegexp(t, `[\p{Cc}\x{202e}]`, piece.Line)
	}
	assert.Equal(t, text, joined)
	s.End("finished", 0)
}

func TestAModelErrorEndsWithItsCause(t *testing.T) {
	p := newProfile(t, modeltest.Step{Status: 401, Body: `{"error":{"message":"bad key"}}`})
	s := p.Start("run", "Hello.")
	s.End("error", 1)
	p.Model.Script(modeltest.Say("Hello again."))
	assert.Equal(t, "Hello again.\n", p.Run("run", "--continue"))
	assert.Equal(t, []string{"Hello."}, p.Model.Last().Texts("user"))
}

func TestAnExpiredQuestionEndsTheRunAndContinueAsksAgain(t *testing.T) {
	t.Setenv("ASSENT_KEYCHAIN", "off")
	p := clitest.New(t)
	setWait := func(seconds int) {
		service, err := app.Open(app.Options{Dir: p.Data})
		require.NoError(t, err)
		require.NoError(t, service.In(store.DefaultWorkspace).SaveSettings(app.Settings{QuestionSeconds: seconds}))
		require.NoError(t, service.Close())
	}
	mail := p.Accept("mail", mailServer(t))
	p.Model.Script(modeltest.Use("send_mail", `{"to":"ada@example.com"}`),
		modeltest.Step{Calls: []modeltest.Call{p.Writing("a.txt", "A")}}, modeltest.Say("Done."))

	setWait(1)
	s := p.Start("run", "Send it, and note that.")
	assert.Equal(t, "expired", s.Await("call").Status)
	s.End("expired", 1)
	assert.Empty(t, mail.Calls())

	setWait(0)
	s = p.Start("run", "--continue")
	s.Answer(s.Await("approval").ID, "approve")
	s.Answer(s.Await("approval").ID, "later")
	s.End("finished", 0)
	assert.Len(t, mail.Calls(), 1)

	setWait(1)
	s = p.Start("run", "--continue")
	assert.Equal(t, "expired", s.Await("call").Status)
	s.End("expired", 1)
	assert.NoFileExists(t, p.Path("a.txt"))

	setWait(0)
	assert.Len(t, p.Approving("run", "--continue"), 1)
	assert.FileExists(t, p.Path("a.txt"))
}

func TestAnAnswerIsPrintedWholeAfterThinkingThatWasTakenForIt(t *testing.T) {
	const call = `<tool_call>{"name":"folders__list_folder","arguments":{}}</tool_call>`
	p := newProfile(t, modeltest.Say("I could use "+call+", but need not.</think>It is noon."), modeltest.Say("Hm.</think>It is late."))
	assert.Contains(t, p.Run("run", "What time is it?"), "\nIt is noon.")
	assert.Equal(t, 1, strings.Count(p.Run("run", "And now?"), "It is late."))
}
