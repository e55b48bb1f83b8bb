package upgrade

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

// The profile's own ids.
const (
	conversation = "06he3kj1p2e0ye085sreczsp"
	privateCall  = "06he3kj1szkbgvfweht4y4ms"
	longCall     = "06he3kj293n8hghe1ptpna68"
	changeCall   = "06he3kj34pqwjp0gdgqhaepb"
	moveCall     = "06he3kj36gsebja3e7hqd281"
	deleteCall   = "06he3kj39rb5y36yghfnpz4n"
)

const (
	storedSecret = "not-a-real-token-4711"
	privateValue = "private-word-0815"
)

func TestAFormat1ProfileOpensWhole(t *testing.T) {
	p := unpacked(t)
	requireHistory(t, p)
	requireConversation(t, p)
	requireRules(t, p)
	assert.Contains(t, notes(p), "Buy ink. Post the letter. (token of 21 characters)")
	p.Model.Script(modeltest.Say("Here."))
	p.Run("doctor")

	for _, call := range []string{deleteCall, moveCall, changeCall} {
		p.Run("undo", call)
	}
	assert.Equal(t, "The first plan.\n", content(t, p.Path("plan.txt")))
	assert.Equal(t, "A loose page.\n", content(t, p.Path("loose.txt")))
	assert.Equal(t, "An old letter.\n", content(t, p.Path("old.txt")))
	assert.NoFileExists(t, p.Path("filed.txt"))
	requireIntact(p)

	p.Run("conversations", "delete", conversation)
	assert.NotContains(t, p.Run("audit", "show", privateCall), "Buy ink.")
	requireIntact(p)
}

// A format-1 backup holds neither the copies kept for undo nor what servers stored.
func TestAFormat1BackupOpensWhole(t *testing.T) {
	p := restored(t)
	requireHistory(t, p)
	requireConversation(t, p)
	requireRules(t, p)
	assert.Contains(t, notes(p), "Notes: Post the letter. (token of 21 characters)")

	written := p.Approving("call", "folders", "write_file", p.Writing("new.txt", "New.").Arguments)
	p.Run("undo", written[len(written)-1].ID)
	assert.NoFileExists(t, p.Path("new.txt"))
	requireIntact(p)
}

func requireIntact(p *clitest.Profile) {
	p.Run("audit", "verify", "--checkpoint", p.Home+"/checkpoint.json")
}

func requireHistory(t *testing.T, p *clitest.Profile) {
	t.Helper()
	requireIntact(p)
	var calls []string
	for _, r := range p.Calls() {
		calls = append(calls, r.Tool+" "+string(r.Status))
	}
	require.Equal(t, []string{
		"add_note succeeded", "read_notes succeeded", "read_file succeeded", "read_manual succeeded",
		"write_file succeeded", "write_file succeeded", "write_file denied",
		"read_file succeeded", "write_file succeeded", "move succeeded", "delete succeeded", "add_note expired",
	}, calls)
	shown := p.Run("audit", "show", privateCall)
	assert.Contains(t, shown, "Buy ink.")
	assert.NotContains(t, shown, privateValue)
	assert.Contains(t, p.Run("audit", "show", privateCall, "--proposal"), privateValue)
	assert.Contains(t, p.Run("conversations", "search", "tidy"), conversation)
	assert.Regexp(t, `/srv/ada/Taxes +read-only`, p.Run("roots"))
	assert.Regexp(t, `/srv/ada/Taxes +read and write`, p.Run("--workspace", "taxes", "roots"))
}

// requireConversation takes up the paused turn, and checks what the model is sent of the earlier ones.
func requireConversation(t *testing.T, p *clitest.Profile) {
	t.Helper()
	p.Model.Script(modeltest.Use("read_more", clitest.Object("call", longCall, "offset", 80_000)), modeltest.Say("Noted."))
	require.Len(t, p.Approving("run", "--continue"), 1)

	sent := p.Model.Last()
	assert.Contains(t, sent.System, "Amounts are in euros.")
	assert.Len(t, sent.Texts("user"), 3)
	assert.Contains(t, sent.Texts("assistant"), "The folder is tidy.")
	results := sent.Results()
	assert.Contains(t, results[len(results)-1], "The manual ends.")
	earlier := strings.Join(results[:len(results)-1], "\n")
	for _, text := range []string{"Notes: Buy ink.", "uses the token [masked.", "The manual begins.", "The manual ends."} {
		assert.Contains(t, earlier, text)
	}
	assert.NotContains(t, string(sent.Body), storedSecret)

	p.Run("conversations", "export", conversation, p.Home+"/export.md")
	exported := content(t, p.Home+"/export.md")
	assert.Contains(t, exported, "The drafts are written.")
	assert.NotContains(t, exported, privateValue)
}

// requireRules runs with no way to answer, so only what a rule allows can happen.
func requireRules(t *testing.T, p *clitest.Profile) {
	t.Helper()
	p.Model.Script(modeltest.Step{Calls: []modeltest.Call{
		{Name: "notes__read_notes", Arguments: "{}"}, p.Writing("Drafts/two.txt", "Granted."), p.Writing("Reports/two.txt", "Allowed."),
	}}, modeltest.Say("Written."))
	p.Run("run", "--continue", "Write two more.")
	assert.Contains(t, strings.Join(p.Model.Last().Results(), "\n"), "Post the letter. (token")
	assert.Equal(t, "Granted.", content(t, p.Path("Drafts/two.txt")))
	assert.Equal(t, "Allowed.", content(t, p.Path("Reports/two.txt")))

	p.Exits(1, "call", "folders", "write_file", p.Writing("Drafts/three.txt", "Outside the conversation.").Arguments)
	assert.NoFileExists(t, p.Path("Drafts/three.txt"))
	blocked := p.Start("call", "folders", "write_file", p.Writing("Private/new.txt", "Approved.").Arguments).Finish()
	require.Len(t, blocked.Calls, 1)
	assert.Equal(t, "blocked", blocked.Calls[0].Status)
	assert.NoFileExists(t, p.Path("Private/new.txt"))
}

// notes returns what the server has in its private home.
func notes(p *clitest.Profile) string {
	s := p.Start("call", "notes", "read_notes", "{}")
	s.Answer(s.Await("approval").ID, "approve")
	result := s.Await("result")
	s.End("finished", 0)
	return result.Line
}
