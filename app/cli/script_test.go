package cli_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestApprovalsComeOneAtATimeAndOnlyTheirOwnIDAnswers(t *testing.T) {
	p := newProfile(t)
	p.model.Script(modeltest.Step{Calls: []modeltest.Call{p.write("a.txt", "A"), p.write("b.txt", "B")}}, modeltest.Say("Done."))
	s := p.start("run", "Write both.")

	first := s.await("approval")
	s.answer("forged", "approve")
	fmt.Fprintln(s.input, "approve")
	s.answer(first.ID, "deny")
	second := s.await("approval")
	s.answer(first.ID, "approve")
	s.answer(second.ID, "approve")
	s.end("finished", 0)
	assert.NoFileExists(t, p.path("a.txt"))
	assert.FileExists(t, p.path("b.txt"))

	assert.Contains(t, p.run("undo", "--list", second.ID), "created")
	assert.Contains(t, p.run("undo", second.ID), "Restored")
	assert.NoFileExists(t, p.path("b.txt"))
}

func TestUndoNamesAConflictAndLeavesTheFile(t *testing.T) {
	p := newProfile(t)
	s := p.start("call", "folders", "write_file", p.write("a.txt", "first").Arguments)
	id := s.await("approval").ID
	s.answer(id, "approve")
	s.end("finished", 0)
	require.NoError(t, os.WriteFile(p.path("a.txt"), []byte("mine"), 0o600))

	out, err := p.command("undo", id).Output()
	require.EqualError(t, err, "exit status 1")
	assert.Regexp(t, "Conflict at .*a.txt", string(out))
	content, err := os.ReadFile(p.path("a.txt"))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(content))
}

func TestAGrantBecomesARuleThatCanBeRevoked(t *testing.T) {
	p := newProfile(t, modeltest.Use("echo", `{"body":"1"}`), modeltest.Use("echo", `{"body":"2"}`), modeltest.Say("Done."))
	mail := p.accept(mailServer(t), "--class", "echo=sensitive_read")
	s := p.start("run", "Echo twice.")
	s.answer(s.await("approval").ID, "grant")
	s.end("finished", 0)
	assert.Len(t, mail.Calls(), 2)

	var id string
	_, err := fmt.Sscanf(p.run("rules"), "ID USES ENDS RULE\n%s", &id)
	require.NoError(t, err)
	p.run("rules", "revoke", id)
	assert.Equal(t, "[]\n", p.run("rules", "--json"))
}

func TestWhatIsShownIsSentAndAnAnswerThatIsNotAllowedDenies(t *testing.T) {
	p := newProfile(t)
	mail := p.accept(mailServer(t))
	for _, answer := range []string{"grant", "yes", "", "approve"} {
		s := p.start("call", "mail", "send_mail", "{\"to\": \"ada@example.com\",\n\"count\": 12345678901234567890.10}")
		approval := s.await("approval")
		assert.Contains(t, string(approval.Arguments), "12345678901234567890.10")
		s.answer(approval.ID, answer)
		if answer != "approve" {
			assert.Equal(t, "denied", s.await("call").Status, answer)
			s.end("finished", 1)
			continue
		}
		s.end("finished", 0)
		require.Len(t, mail.Calls(), 1)
		assert.JSONEq(t, string(approval.Arguments), string(mail.Calls()[0].Arguments))
	}
}

const formRequest = `{"message":"Which \u001b[2J room?","requestedSchema":{"type":"object","required":["floor","room"],"properties":{
"floor":{"type":"integer"},"quiet":{"type":"boolean"},"room":{"type":"string","enum":["east","west"]}}}}`

func TestAScriptAnswersAServersForm(t *testing.T) {
	p := newProfile(t)
	p.accept(mailServer(t, mcptest.Tool{Name: "book", Do: mcptest.Elicit, JSON: formRequest}), "--class", "book=read_only")
	s := p.start("call", "mail", "book", "{}")
	fmt.Fprintf(s.input, `{"id":%q,"answer":"approve","content":{"floor":3,"room":"east"}}`+"\n", s.await("form").ID)
	s.await("result")
	assert.Contains(t, s.lines.Text(), "east")
	s.end("finished", 0)
}

func TestAModelsTextNeverActsOnATerminal(t *testing.T) {
	const text = "a\x1b]0;title\x07b\u009b2J\u202e\rc\n\t👩‍🔬"
	p := newProfile(t, modeltest.Say(text), modeltest.Say(text))
	assert.Equal(t, "a<U+001B>]0;title<U+0007>b<U+009B>2J<U+202E><U+000D>c\n\t👩‍🔬\n", p.run("run", "Speak."))

	s, joined := p.start("run", "Speak."), ""
	for len(joined) < len(text) {
		joined += s.await("text").Text
		assert.NotRegexp(t, `[\p{Cc}\x{202e}]`, s.lines.Text())
	}
	assert.Equal(t, text, joined)
	s.end("finished", 0)
}

func TestAModelErrorEndsWithItsCause(t *testing.T) {
	p := newProfile(t, modeltest.Step{Status: 401, Body: `{"error":{"message":"bad key"}}`})
	s := p.start("run", "Hello.")
	s.end("error", 1)
	p.model.Script(modeltest.Say("Hello again."))
	assert.Equal(t, "Hello again.\n", p.run("run", "--continue"))
	assert.Equal(t, []string{"Hello."}, p.model.Last().Texts("user"))
}
