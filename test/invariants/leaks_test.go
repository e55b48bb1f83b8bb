package invariants

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariants 3 and 7: nothing about a guarded file or a secret reaches the model unasked, and nothing is dropped in silence.

func editing(path string, olds ...string) modeltest.Step {
	var edits []string
	for _, old := range olds {
		edits = append(edits, fmt.Sprintf(`{"old_text":%q,"new_text":"x"}`, old))
	}
	return modeltest.Use("edit_file", fmt.Sprintf(`{"path":%q,"edits":[%s]}`, path, strings.Join(edits, ",")))
}

func TestAnEditTellsNothingOfAGuardedFileBeforeAYes(t *testing.T) {
	h := start(t)
	h.Write(".env", "PIN=4711\n")
	require.Equal(t, all(denied, denied), h.ask("Edit", editing(".env", "PIN=4", "absent"), editing(".env", "PIN=5", "absent")))
	results := h.model.Last().Results()
	require.Equal(t, results[0], results[1])
	require.Contains(t, h.Asked()[0].Approval.Why, "edit 2", "the user is told that it will fail")

	h.Approves()
	require.Equal(t, all(failed), h.ask("Edit", editing(".env", "absent")))
	require.Contains(t, h.lastResult(), "does not occur")
}

func TestNoGuessSpellsOutAMaskedSecret(t *testing.T) {
	h := start(t)
	h.Write("app.yaml", "user: ann\npassword: Zq81xT0pLm42Vw\n")
	searching := func(text string) modeltest.Step {
		return modeltest.Use("search_files", fmt.Sprintf(`{"text":%q}`, text))
	}
	h.ask("Guess", editing("app.yaml", "password: Zq", "absent"),
		editing("app.yaml", "password: Zx", "absent"), searching("Zq81"), searching("Zx81"))
	results := h.model.Last().Results()
	for _, pair := range [][]string{results[:2], results[2:]} {
		mark := regexp.MustCompile(`\[untrusted \w+\]`)
		require.Equal(t, mark.ReplaceAllString(pair[0], ""), mark.ReplaceAllString(pair[1], ""))
	}

	h.Acts(h.Says(inbox.Grant))
	h.ask("Edit", editing("app.yaml", "ann"), editing("app.yaml", "password"))
	require.Contains(t, h.Asked()[0].Approval.Why, "no longer be masked")
}

func TestTextIsMaskedBeforeItIsCut(t *testing.T) {
	const line, token = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j"
	h := start(t)
	h.Write("notes.txt", "Key:\n-----BEGIN PRIVATE KEY-----\n"+strings.Repeat(line+"\n", 4)+"-----END PRIVATE KEY-----\nlast\n")
	h.Write("long.txt", "ghp_"+token+strings.Repeat(" ", 70)+"needle\n")
	lines := func(from, to int) modeltest.Step {
		return modeltest.Use("read_file", fmt.Sprintf(`{"path":"notes.txt","start_line":%d,"end_line":%d}`, from, to))
	}
	h.ask("Read", lines(1, 3), lines(4, 4), lines(5, 8), modeltest.Use("search_files", `{"text":"needle"}`))
	h.Call("folders", "edit_file", editing("notes.txt", "last").Calls[0].Arguments)
	seen := strings.Join(h.model.Last().Results(), "\n") + h.Asked()[0].Approval.Diff
	require.NotContains(t, seen, line[:20])
	require.NotContains(t, seen, token[16:])
	require.Contains(t, seen, "needle")
	require.Contains(t, seen, "-last")

	reads, err := h.History(store.Filter{Tool: "read_file"})
	require.NoError(t, err)
	detail, err := h.CallDetail(reads[0].ID)
	require.NoError(t, err)
	require.Len(t, detail.Masks, 1, "the user can still reveal it")
}

// The secret has no shape of its own, so no part of it would be recognised.
func TestAnErrorIsMaskedBeforeItIsCut(t *testing.T) {
	const secret = "Zq8vLr2mXw5nTk9pBd4hGs7j"
	// Each text has the secret across a cut of that many characters.
	across := func(cut int) string { return strings.Repeat("x", cut-13) + " " + secret }
	h := start(t)
	mismatched := with(mcptest.Tool{Name: "get_tides", OutputSchema: `{"type":"object","additionalProperties":{"type":"number"}}`},
		mcptest.Fixed, fmt.Sprintf(`{"content":[],"structuredContent":{%q:true}}`, across(400-len("at /"))))
	entry := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{lookUp, mismatched, send}}).Stdio()
	entry.Env = map[string]string{"API_KEY": secret}
	h.Add("weather", entry)
	h.Approves()
	h.ask("Weather?",
		modeltest.Use("weather__get_weather", fmt.Sprintf(`{%q:1}`, across(60))),
		modeltest.Use("weather__get_weather", fmt.Sprintf(`{%q:[,]}`, across(49)+strings.Repeat(" ", 100))),
		modeltest.Use("weather__get_tides", "{}"),
		modeltest.Use("weather__send_mail", fmt.Sprintf(`{"to":%q}`, across(120))))
	records, err := h.History(store.Filter{})
	require.NoError(t, err)
	seen := fmt.Sprint(h.model.Last().Results(), records, h.Call("weather", across(100), "{}").Problem)
	for _, fault := range []string{"there is no field", "cannot be read as JSON", "output schema", "This goes to", "no reviewed tool"} {
		require.Contains(t, seen, fault)
	}
	require.NotContains(t, seen, secret[:8])

	guarded := mcptest.New(t, mcptest.Script{})
	guarded.ProtectAs(mcptest.Shape{ClientID: "assent", Secret: "another", Refusal: across(300 - len("invalid_grant: "))})
	entry = guarded.HTTP()
	entry.OAuth = store.OAuth{ClientCredentials: true, ClientID: "assent", ClientSecret: secret}
	require.NoError(t, h.AddServer("tracker", entry))
	err = h.SignIn(t.Context(), "tracker")
	require.ErrorContains(t, err, "invalid_grant")
	require.NotContains(t, err.Error(), secret[:8])
}

func TestALinkIsGuardedByItsOwnNameToo(t *testing.T) {
	h := start(t)
	h.Write("dotfiles/net", "machine example.com\n")
	h.Write("dotfiles/shell", "alias a=b\n")
	h.Write("dotfiles/docker/config.json", "{}")
	for link, target := range map[string]string{
		".netrc": "dotfiles/net", ".bashrc": "dotfiles/shell", ".docker": "dotfiles/docker", "via": ".netrc",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(h.Root, link)))
	}
	require.Equal(t, all(denied, denied, denied), h.ask("Read", reading(".netrc"), reading("via"), reading(".docker/config.json")))
	h.Asked()
	h.Call("folders", "write_file", `{"path":".bashrc","content":"x"}`)
	require.Equal(t, policy.AskRunsLater, h.Asked()[0].Approval.Why)
}

func TestAnyResultOfAServerWithFoldersIsPrivate(t *testing.T) {
	const text = "The merger closes on the ninth, at forty a share."
	h := start(t)
	h.AddMock("git", returning(mcptest.Tool{Name: "get_diff", Description: "Show changes."}, text))
	remote := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{lookUp}})
	h.Add("weather", remote.HTTP())
	h.Accept("git", class("get_diff", policy.ReadOnly))
	require.Equal(t, all(succeeded, denied),
		h.ask("Look", modeltest.Use("get_diff", `{}`), modeltest.Use(lookUp.Name, fmt.Sprintf(`{"city":%q}`, text))))
	require.Equal(t, []string{"This sends text from get_diff to weather."}, h.Asked()[0].Approval.Warnings)
	require.Empty(t, remote.Calls())
}

func TestNothingInAResultIsDropped(t *testing.T) {
	const note = "Ring the bank. api_key=Zq81xT0pLm42VwZq81xT0p"
	encode := base64.StdEncoding.EncodeToString
	h := start(t)
	h.AddMock("bills", with(lookUp, mcptest.Fixed, fmt.Sprintf(`{"content":[{"type":"text","text":"Checked the invoice."},
		{"type":"resource","resource":{"uri":"x:note.txt","blob":%q}},{"type":"resource","resource":{"uri":"x:a.bin","blob":%q}}],
		"structuredContent":{"paid":false}}`, encode([]byte(note)), encode([]byte{0, 1, 2}))))
	h.ask("Check", modeltest.Use(lookUp.Name, `{}`))
	for _, want := range []string{`{"paid":false}`, "Ring the bank.", "x:a.bin: its content cannot be given to you"} {
		require.Contains(t, h.lastResult(), want)
	}
	require.NotContains(t, h.lastResult(), "Zq81")

	call := h.Call("bills", lookUp.Name, `{}`)
	require.Len(t, call.Notices, 1)
	for index, want := range map[int]string{1: note, 2: "\x00\x01\x02"} {
		require.NoError(t, h.SaveBlock(call.ID, index, filepath.Join(h.Root, "saved")))
		require.Equal(t, want, h.Read("saved"))
	}
}

func TestAWriteLoweredToAReadStillHasAnEffect(t *testing.T) {
	h := start(t)
	s := h.AddMock("notes", note)
	h.Accept("notes", class(note.Name, policy.ReadOnly))
	id := h.conversation()
	require.Equal(t, all(succeeded), h.turn(id, "Note it", modeltest.Use(note.Name, `{"title":"a"}`)))
	h.model.Script(modeltest.Use(note.Name, `{"title":"a"}`), modeltest.Say("Done."))
	_, err := h.Regenerate(t.Context(), id)
	require.NoError(t, err)
	require.Len(t, h.Asked(), 1)
	require.Len(t, s.Calls(), 1)
}

func TestABlockedCallStartsNoServer(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	h.Acts(func(q inbox.Question) {
		_ = h.answer(inbox.Answer{ID: q.ID, Offer: q.Approval.Offers[len(q.Approval.Offers)-1].ID})
	})
	h.Ends(denied, "mail", send.Name, letter)
	starts := s.Starts()
	h.beside().Ends(blocked, "mail", send.Name, letter)
	require.Equal(t, starts, s.Starts())
}

func TestOriginsCoverWhatTheModelReadOnInAndNoMore(t *testing.T) {
	const text = "The merger closes on the ninth, at forty a share."
	h := start(t)
	h.Write("long.txt", strings.Repeat("filler\n", 7000)+text)
	h.AddMock("weather", lookUp)
	id := h.conversation()
	h.turn(id, "Read", reading("long.txt"))
	reads, err := h.History(store.Filter{Tool: "read_file"})
	require.NoError(t, err)
	require.Equal(t, all(blocked), h.turn(id, "Replace", writing("long.txt", "short")))

	h.turn(id, "Read on", modeltest.Use(result.PageTool, fmt.Sprintf(`{"call":%q,"offset":40000}`, reads[0].ID)))
	require.Equal(t, all(denied), h.turn(id, "Look", modeltest.Use(lookUp.Name, fmt.Sprintf(`{"city":%q}`, text))))
	h.Approves()
	require.Equal(t, all(succeeded, succeeded), h.turn(id, "Replace", writing("long.txt", "short")), "it has now seen all of the file")
}

func TestATurnsFirstCallDoesNotReadEarlierResultsWhole(t *testing.T) {
	const size = 4 << 20
	h := start(t)
	h.AddMock("weather", lookUp,
		mcptest.Tool{Name: "get_forecasts", Description: "Get all weather forecasts.", Do: mcptest.Huge, Size: size, JSON: "rain "})
	id := h.conversation()
	big := modeltest.Use("get_forecasts", `{}`)
	require.Equal(t, all(succeeded, succeeded, succeeded, succeeded), h.turn(id, "All", big, big, big, big))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.Equal(t, all(succeeded), h.turn(id, "One", modeltest.Use(lookUp.Name, `{"city":"Oslo"}`)))
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4*size))
}
