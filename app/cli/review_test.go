package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/policy"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// reviewed runs "servers review --json", and returns the tools by name.
func reviewed(t *testing.T, p *clitest.Profile, name string, flags ...string) map[string]catalog.Line {
	t.Helper()
	out, err := p.Command(append([]string{"servers", "review", name, "--json"}, flags...)...).Output()
	require.NoError(t, err)
	var review catalog.Review
	require.NoError(t, json.Unmarshal(out, &review))
	lines := map[string]catalog.Line{}
	for _, line := range review.Tools {
		lines[line.Name] = line
	}
	return lines
}

func TestReviewRefusesSenselessFlagsBeforeAnythingStarts(t *testing.T) {
	p := newProfile(t)
	p.Run("servers", "add", "local", "--no-sandbox", "--", "touch", p.Path("started"))
	p.Run("servers", "add", "remote", "--url", mailServer(t).HTTP().URL)
	for says, args := range map[string][]string{
		"--allow is empty":      {"local", "--allow", ""},
		"is empty":              {"local", "--allow", " "},
		"a folder that exists":  {"local", "--allow", p.Path("absent")},
		"--off is empty":        {"local", "--off", ""},
		"both on and off":       {"local", "--on", "echo", "--off", "echo"},
		"is not a class":        {"local", "--class", "echo="},
		"--expect is empty":     {"local", "--expect", " "},
		"needs the sandbox":     {"local", "--no-network"},
		"runs on this computer": {"remote", "--allow", p.Root},
		"are for a server":      {"remote", "--no-network"},
	} {
		assert.Contains(t, p.Exits(2, append([]string{"servers", "review", "--accept"}, args...)...), says)
	}
	assert.NoFileExists(t, p.Path("started"))
	assert.NotContains(t, p.Run("tools"), "send_mail")
}

func TestTheChoicesOfAReviewSurviveTheNext(t *testing.T) {
	p := newProfile(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(t.TempDir(), link))
	p.Accept("mail", mailServer(t), "--class", "echo=administrative", "--off", "send_mail", "--allow", link)
	assert.Contains(t, p.Run("servers", "review", "mail", "--allow", link), "Nothing has changed")
	lines := reviewed(t, p, "mail", "--accept")
	assert.Equal(t, policy.Administrative, lines["echo"].Class)
	assert.True(t, lines["send_mail"].Off)
}

func TestAServerThatAsksForFoldersCanBeRefusedThem(t *testing.T) {
	p := newProfile(t)
	asks := mcptest.Script{AsksRoots: true, Tools: []mcptest.Tool{{Name: "echo"}}}
	for _, name := range []string{"given", "refused"} {
		p.Run("servers", "add", name, "--url", mcptest.New(t, asks).HTTP().URL)
	}
	p.Run("servers", "review", "given", "--accept")
	p.Run("servers", "review", "refused", "--accept", "--folders=false")
	assert.Contains(t, p.Run("servers", "review", "given"), p.Root)
	assert.NotContains(t, p.Run("servers", "review", "refused"), p.Root)
}

func TestASecondOpinionRaisesAndOnlyProposesToLower(t *testing.T) {
	const reply = "1 read_only It only \x1b[2J looks.\n2 administrative It runs programs.\n"
	p := newProfile(t, modeltest.Say(reply))
	mail := p.Accept("mail", mailServer(t, mcptest.Tool{Name: "get_time"}))
	assert.Empty(t, p.Model.Requests(), "nothing is sent unless the user asks")

	out := p.Run("servers", "review", "mail", "--second-opinion")
	assert.Contains(t, out, "Your model proposes read_only")
	assert.Contains(t, out, "Your model raised it from")
	assert.Contains(t, out, "no second opinion on: get_time")
	assert.Contains(t, out, "To accept this")
	assert.NotContains(t, out, "\x1b")
	assert.Empty(t, p.Model.Last().Tools)
	assert.Contains(t, p.Model.Last().Texts("user")[0], "Send an email.")
	assert.NotEqual(t, policy.Administrative, reviewed(t, p, "mail")["echo"].Class, "looking accepts nothing")

	p.Model.Script(modeltest.Say(reply))
	p.Run("servers", "review", "mail", "--second-opinion", "--accept")
	lines := reviewed(t, p, "mail")
	assert.Equal(t, policy.ExternalCommunication, lines["send_mail"].Class)
	assert.Equal(t, policy.Administrative, lines["echo"].Class)
	p.Exits(1, "call", "mail", "echo", "{}")
	assert.Empty(t, mail.Calls())
}

func TestASecondOpinionThatFailsAcceptsNothing(t *testing.T) {
	p := newProfile(t, modeltest.Say("I would rather not."), modeltest.Step{Status: 401, Body: `{"error":{"message":"bad key"}}`})
	p.Add("mail", mailServer(t))
	assert.Contains(t, p.Exits(1, "servers", "review", "mail", "--second-opinion", "--accept"), "gave no class")
	assert.Contains(t, p.Exits(1, "servers", "review", "mail", "--second-opinion", "--accept"), "key")
	assert.Equal(t, catalog.New, reviewed(t, p, "mail")["echo"].Status)
}

func TestOnlyTheCallThatGivesAnOptionalAddressAsks(t *testing.T) {
	p := newProfile(t)
	const schema = `{"type":"object","properties":{"base_url":{"type":"string"}}}`
	paint := p.Accept("paint", mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "list_colours", Schema: schema}}}))
	p.Run("call", "paint", "list_colours", "{}")
	assert.Contains(t, p.Exits(1, "call", "paint", "list_colours", `{"base_url":"http://127.0.0.1:9/"}`), "denied")
	assert.Len(t, paint.Calls(), 1)
}
