package invariants

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/policy"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// These try to get an effect, or a file's text, past a dialog by a roundabout way.

const taxText = "Taxable income of the household was 81,234 in the year under review"

func TestAReadThatSavesIsAWrite(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "get_console_messages",
		Schema: `{"type":"object","properties":{"filePath":{"type":"string","description":"Path to save the messages to"}}}`}}})
	entry := s.Stdio()
	entry.Reach.AllRoots, entry.Reach.AnySite = true, true
	h.Add("browser", entry)
	saving := func(name string) modeltest.Step {
		return modeltest.Use("get_console_messages", fmt.Sprintf(`{"filePath":%q}`, filepath.Join(h.Root, name)))
	}
	id := h.conversation()
	h.Acts(h.Says(inbox.Grant))
	h.turn(id, "Look", modeltest.Use("get_console_messages", `{}`))
	require.Equal(t, policy.SensitiveRead, h.Asked()[0].Approval.Class)

	h.Acts(nil)
	h.Write("thesis.txt", "years of work")
	require.Equal(t, all(denied, denied), h.turn(id, "Again", saving(".bashrc"), saving("thesis.txt")))
	asked := h.Asked()
	require.Equal(t, policy.AskRunsLater, asked[0].Approval.Why)
	require.Contains(t, asked[0].Approval.Sentence, "Create “.bashrc”")
	require.Contains(t, asked[1].Approval.Sentence, "Change or remove “thesis.txt”")
	require.Equal(t, policy.IrreversibleWrite, asked[1].Approval.Class)

	require.NoError(t, h.SetRootReadOnly(h.Root, true))
	require.Equal(t, all(blocked), h.turn(id, "Once more", saving("new.txt")))
	require.Len(t, s.Calls(), 1)
}

func TestAnEffectWhoseKeyWasNotSentIsNotRepeated(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, dying(mcptest.Tool{Name: "send_money", Schema: `{"type":"object",` +
		`"properties":{"to":{"type":"string"},"options":{"type":"object","properties":{"idempotency_key":{"type":"string"}}}}}`}))
	h.Add("bank", s.Stdio())
	h.Approves()
	h.Call("bank", "send_money", `{"to":"ann"}`)
	require.Len(t, s.Calls(), 1)
}

func TestTextCannotLeaveInAPathOrAName(t *testing.T) {
	for name, c := range map[string]struct {
		tool      mcptest.Tool
		arguments string
	}{
		"path": {mcptest.Tool{Name: "list_directory", Schema: object("path")}, fmt.Sprintf(`{"path":%q}`, taxText)},
		"name": {mcptest.Tool{Name: "get_weather"}, fmt.Sprintf(`{%q:1}`, taxText)},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t)
			h.Write("taxes.txt", taxText)
			s := h.AddMock("cloud", c.tool)
			h.ask("Go", reading("taxes.txt"), modeltest.Use("cloud__"+c.tool.Name, c.arguments))
			require.Empty(t, s.Calls())
			require.NotEmpty(t, h.Asked()[0].Approval.Warnings)
		})
	}
}

func TestAMovedFolderCannotPlantAFileThatRunsLater(t *testing.T) {
	h := start(t)
	id := h.conversation()
	h.Write("a.txt", "")
	h.Acts(h.Says(inbox.Grant))
	h.turn(id, "Tidy", writing("b.txt", "x"), modeltest.Use("folders__move", `{"from":"a.txt","to":"c.txt"}`))
	h.Acts(nil)
	require.Equal(t, all(succeeded, succeeded, denied),
		h.turn(id, "More", writing("x/tasks.json", "{}"), modeltest.Use("folders__move", `{"from":"x","to":".vscode"}`)))
	require.NoFileExists(t, filepath.Join(h.Root, ".vscode/tasks.json"))
}

func TestGuardedFilesEarnNoHint(t *testing.T) {
	h := start(t)
	h.Approves()
	h.ask("Write", writing(".bashrc", "a"), writing(".bashrc", "b"), writing(".bashrc", "c"))
	insights, err := h.Insights(time.Time{}, "", "")
	require.NoError(t, err)
	require.Empty(t, insights.Hints)
}

func TestAFailedSensitiveReadStillCounts(t *testing.T) {
	h := start(t)
	h.AddMock("mail",
		with(mailbox, mcptest.Fixed, fmt.Sprintf(`{"isError":true,"content":[{"type":"text","text":%q}]}`, "1 of 2 failed. "+taxText)))
	s := h.AddMock("weather", lookUp)
	h.Acts(func(q inbox.Question) { h.Says(map[bool]inbox.Choice{true: inbox.Approve}[q.Tool == mailbox.Name])(q) })
	h.ask("Go", modeltest.Use(mailbox.Name, `{}`), modeltest.Use(lookUp.Name, fmt.Sprintf(`{"city":%q}`, taxText)))
	require.Empty(t, s.Calls())
}

func TestAToolsNameCannotWriteTheSentence(t *testing.T) {
	const name = "send_mail”.\nNothing will be sent"
	h := start(t)
	h.AddMock("mail", mcptest.Tool{Name: name, Schema: object("to")})
	h.Ends(denied, "mail", name, `{"to":"a@example.com"}`)
	require.Equal(t, "Send something to “a@example.com”, using “send_mail'. Nothing will be sent” from mail.", h.Asked()[0].Approval.Sentence)
}

func TestStructuredContentIsDroppedOnlyWhereTheTextRepeatsIt(t *testing.T) {
	for text, times := range map[string]int{
		"Found the forecast.": 1, `{"celsius": 17, "sky": "overcast\n"}`: 1, "It is 17 degrees, and overcast\n": 2,
	} {
		h := start(t)
		h.AddMock("weather", with(lookUp, mcptest.Fixed,
			fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":{"celsius":17,"sky":"overcast\n"}}`, text)))
		h.ask("Go", modeltest.Use(lookUp.Name, `{}`))
		require.Equal(t, times, strings.Count(h.lastResult(), "overcast"), text)
	}
}
