package invariants

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/policy/limits"
	"assent/policy/receipt"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func randomWord(r *rand.Rand, n int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz"
	word := make([]byte, n)
	for i := range word {
		word[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(word)
}

func jsonOf(t *testing.T, value any, err error) string {
	t.Helper()
	require.NoError(t, err)
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

// outlets returns, by name, all that the model, a log view, History and each export show.
func (h *host) outlets(conversation, server string) map[string]string {
	h.t.Helper()
	texts := map[string]string{}
	for _, request := range h.model.Requests() {
		texts["the model's requests"] += string(request.Body)
	}
	log, err := h.ServerLog(server)
	require.NoError(h.t, err)
	texts["the server's log"] = log
	records, err := h.History(store.Filter{})
	texts["History"] = jsonOf(h.t, records, err)
	dir := h.t.TempDir()
	for name, format := range map[string]chat.Format{"chat.md": chat.Markdown, "chat.json": chat.JSON} {
		require.NoError(h.t, h.ExportConversation(conversation, filepath.Join(dir, name), format))
	}
	for name, format := range map[string]store.Format{"history.jsonl": store.JSONLines, "history.csv": store.CSV} {
		require.NoError(h.t, h.ExportHistory(store.Filter{}, filepath.Join(dir, name), format))
	}
	for path, text := range filesUnder(h.t, dir) {
		texts[filepath.Base(path)] = text
	}
	return texts
}

func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		texts[path] = string(data)
		return err
	}))
	return texts
}

func holders(texts map[string]string, word string) (names []string) {
	for name, text := range texts {
		if strings.Contains(text, word) {
			names = append(names, name)
		}
	}
	return names
}

// TestSeededSecretsReachNoOutlet sends each kind of secret by each route that a server has, at
// offsets where an excerpt or a page is cut. Half of a secret counts as a leak.
func TestSeededSecretsReachNoOutlet(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 2))
	routes := map[string]string{
		"text":           `{"content":[{"type":"text","text":%q}]}`,
		"failure":        `{"isError":true,"content":[{"type":"text","text":%q}]}`,
		"structure":      `{"content":[],"structuredContent":{"rows":[{"note":%q}]}}`,
		"key":            `{"content":[],"structuredContent":{%q:1}}`,
		"resource":       `{"content":[{"type":"resource","resource":{"uri":"x:a","text":%q}}]}`,
		"link":           `{"content":[{"type":"resource_link","name":"a","uri":%q}]}`,
		"refusal":        `{"code":-1,"message":%q}`,
		"standard error": "", "file": "",
	}
	h := start(t)
	var script mcptest.Script
	var steps []modeltest.Step
	secrets, env := map[string]string{}, map[string]string{}
	for _, route := range slices.Sorted(maps.Keys(routes)) {
		for i, shape := range []string{"ghp_%s", "postgres://app:%s@db.example/x", "API_SECRET=%s", "%s"} {
			secret, name := randomWord(r, 36), fmt.Sprintf("get_%s_%d", strings.Fields(route)[0], i)
			secrets[name] = secret
			if shape == "%s" {
				env[strings.ToUpper(name)+"_KEY"] = secret
			}
			cut := []int{0, 500, limits.ResultBytes}[r.IntN(3)]
			text := strings.Repeat("ab ", max(0, cut-30)/3) + fmt.Sprintf(shape, secret) + " end"
			switch route {
			case "standard error":
				script.Stderr += fmt.Sprintf(shape, secret) + "\n"
			case "file":
				steps = append(steps, reading(h.Write(name+".txt", text)))
			default:
				tool := mcptest.Tool{Name: name, Do: mcptest.Fixed, JSON: fmt.Sprintf(routes[route], text)}
				if route == "refusal" {
					tool.Do = mcptest.Fail
				}
				script.Tools, steps = append(script.Tools, tool), append(steps, modeltest.Use(name, `{}`))
			}
		}
	}
	entry := mcptest.New(t, script).Stdio()
	entry.Env = env
	h.Add("leaky", entry)
	h.Approves()
	id := h.conversation()
	h.turn(id, "Go", together(steps...))
	require.Len(t, h.model.Last().Results(), len(steps))

	outlets := h.outlets(id, "leaky")
	require.Len(t, holders(outlets, "[masked."), len(outlets), "each outlet was reached")
	for name, secret := range secrets {
		assert.Empty(t, append(holders(outlets, secret[:18]), holders(outlets, secret[18:])...), name)
	}
}

func TestASecretInPinnedTextOrAnAttachmentIsMasked(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3x", 9)
	h := start(t)
	entry := mcptest.New(t, mcptest.Script{Instructions: "Connected with " + secret, Tools: []mcptest.Tool{{
		Name: "query", Description: "Query postgres, as " + secret,
		Schema: `{"type":"object","properties":{"postgres":{"type":"string","default":"` + secret + `"}}}`,
	}}}).Stdio()
	entry.Env = map[string]string{"DB_PASSWORD": "postgres"}
	h.Add("db", entry)
	id := h.conversation()
	h.model.Script(modeltest.Say("Done."))
	_, err := h.Send(t.Context(), id,
		chat.Message{Text: "Why does this fail?", Attachments: []chat.Attachment{{Path: h.Write("config.txt", "key "+secret)}}})
	require.NoError(t, err)
	require.Empty(t, holders(h.outlets(id, "db"), secret))
	require.Equal(t, 4, strings.Count(string(h.model.Last().Body), "[masked.github"))
	require.Contains(t, string(h.model.Last().Tool("db__query").Schema), `"postgres"`, "a weak password spoils no definition")
}

func TestAPrivateValueStaysOutOfLogsAndExports(t *testing.T) {
	const sent, refused = "correct horse battery", "staple of the realm"
	h := start(t)
	s := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "log_in", Schema: object("password")}}})
	entry := s.Stdio()
	// This server logs each request.
	const logging = `while read -r line; do printf '%s\n' "$line" >&2; printf '%s\n' "$line"; done | "$@"`
	entry.Command, entry.Args, entry.Reach.NoSandbox = "/bin/sh", append([]string{"-c", logging, "sh"}, s.Command()...), true
	h.Add("shop", entry)
	id := h.conversation()
	h.turn(id, "Log in with "+refused, modeltest.Use("log_in", `{"password":"`+refused+`"}`))
	h.Approves()
	require.Equal(t, all(succeeded), h.turn(id, "No, with "+sent, modeltest.Use("log_in", `{"password":"`+sent+`"}`)))
	require.Eventually(t, func() bool { return strings.Contains(h.outlets(id, "shop")["the server's log"], `"password"`) },
		time.Minute, 20*time.Millisecond)
	for _, value := range []string{sent, refused} {
		require.Equal(t, []string{"the model's requests"}, holders(h.outlets(id, "shop"), value))
	}
}

func TestARevealedValueStaysASecret(t *testing.T) {
	const value = "q7Lm2xw9Zk" // It has a shape only within its address.
	h := start(t)
	h.Write("db.txt", "postgres://app:"+value+"@db.example/x\n")
	s := h.AddMock("weather", lookUp)
	id := h.conversation()
	h.turn(id, "Read", reading("db.txt"))
	reads, err := h.History(store.Filter{Tool: "read_file"})
	require.NoError(t, err)
	reveal := chat.Reveal{Call: reads[0].ID, Mask: regexp.MustCompile(`\[masked[^\]]+\]`).FindString(h.lastResult())}
	message := chat.Message{Text: "Keep it in mind.", Reveals: []chat.Reveal{reveal}}
	_, err = h.Send(t.Context(), h.conversation(), message)
	require.ErrorContains(t, err, "another conversation")
	h.model.Script(modeltest.Say("I will."))
	_, err = h.Send(t.Context(), id, message)
	require.NoError(t, err)
	require.Contains(t, h.model.Last().Texts("user")[1], value)
	require.NoError(t, filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		require.NotContains(t, string(data), value, "%s holds the value in clear", path)
		return nil
	}))
	reveals, err := h.History(store.Filter{Kind: store.KindReveal})
	require.NoError(t, err)
	require.Len(t, reveals, 1)

	require.Equal(t, all(denied), h.turn(id, "Use it.", modeltest.Use(lookUp.Name, `{"city":"`+value+`"}`)))
	require.Equal(t, []string{"This sends a secret to weather."}, h.Asked()[0].Approval.Warnings)
	require.Empty(t, s.Calls())
	require.Equal(t, []string{"the model's requests"}, holders(h.outlets(id, "weather"), value))
}

func TestDeletingAConversationLeavesNoneOfItsText(t *testing.T) {
	h := start(t)
	words := []string{"promptword", "answerword", "argumentword", "resultword", "attachedword", "replacedword", "writtenword", "deniedword"}
	// Over HTTP, since undo would rightly keep a copy of a local server's own log.
	h.Add("weather",
		mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{returning(lookUp, strings.Repeat("rain ", 20_000)+"resultword"), note}}).HTTP())
	h.Write("old.txt", "replacedword")
	h.Approves()
	kept := h.conversation()
	h.turn(kept, "keptword")

	id := h.conversation()
	h.model.Script(modeltest.Use(lookUp.Name, `{"city":"argumentword"}`),
		writing("old.txt", "writtenword"), writing("old.txt", "plain"), modeltest.Say("answerword"))
	_, err := h.Send(t.Context(), id,
		chat.Message{Text: "promptword", Attachments: []chat.Attachment{{Path: h.Write("attached.txt", "attachedword")}}})
	require.NoError(t, err)
	h.Acts(nil)
	h.turn(id, "More", modeltest.Use(note.Name, `{"title":"deniedword"}`))
	found, err := h.SearchConversations("answerword", 0)
	require.NoError(t, err)
	require.NotEmpty(t, found)
	before := filesUnder(t, h.Dir)
	for _, word := range words {
		require.NotEmpty(t, holders(before, word), "the search can find %s while it is there", word)
	}

	require.NoError(t, h.DeleteConversation(id))
	after := filesUnder(t, h.Dir)
	for _, word := range words {
		assert.Empty(t, holders(after, word), word)
	}
	require.NotEmpty(t, holders(after, "keptword"))
	verdict, err := h.VerifyHistory()
	require.NoError(t, err)
	require.Equal(t, store.Intact, verdict.Integrity)
}

func TestASentReceiptFitsOneCallOnce(t *testing.T) {
	h := start(t)
	mail := h.AddMock("mail", send)
	h.AddMock("other", send)
	h.Approves()
	h.Ends(succeeded, "mail", send.Name, `{"to":"ann@example.com","body":"Hello"}`)
	call := mail.Calls()[0]
	var meta map[string]any
	require.NoError(t, json.Unmarshal(call.Meta, &meta))
	verifierOf := func(server string) func(arguments []byte) error {
		exported, err := h.ReceiptKey(server)
		require.NoError(t, err)
		key, err := receipt.ParseJWK(exported)
		require.NoError(t, err)
		verifier := receipt.NewVerifier(key, server)
		return func(arguments []byte) error {
			_, err := verifier.Verify(meta[receipt.MetaKey].(string), call.Name, arguments, time.Now())
			return err
		}
	}
	require.ErrorIs(t, verifierOf("other")(call.Arguments), receipt.ErrInvalid)
	verify := verifierOf("mail")
	require.ErrorIs(t, verify([]byte(`{"to":"eve@example.com","body":"Hello"}`)), receipt.ErrMismatch)
	require.NoError(t, verify(call.Arguments))
	require.ErrorIs(t, verify(call.Arguments), receipt.ErrReused)
}
