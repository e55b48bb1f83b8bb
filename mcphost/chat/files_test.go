package chat_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/result"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// png is a picture of one pixel.
const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00:~\x9bU" +
	"\x00\x00\x00\nIDATx\x9cc`\x00\x00\x00\x02\x00\x01H\xaf\xa4q\x00\x00\x00\x00IEND\xaeB`\x82"

func pasted(name, content string) chat.Attachment {
	return chat.Attachment{Name: name, Data: base64.StdEncoding.EncodeToString([]byte(content))}
}

func TestAttachments(t *testing.T) {
	testenv.Reader(t)
	h := newHost(t, modeltest.Start(t))
	book := excelize.NewFile()
	require.NoError(t, book.SetCellValue("Sheet1", "A1", "quarterly pears"))
	require.NoError(t, book.SaveAs(h.path("book.xlsx")))
	h.send(t.Context(), chat.Message{Attachments: []chat.Attachment{
		{Path: h.write("notes.txt", "\xff\xfeh\x00i\x00\r\x00\n\x00")}, {Path: h.path("book.xlsx")}, pasted("", png),
	}}, say("Seen."))

	sent := h.mock.Last().Messages[0]
	assert.Contains(t, sent.Text, result.Untrusted("file notes.txt", "hi\n"))
	assert.Contains(t, sent.Text, "quarterly pears")
	assert.Equal(t, []string{"image/png"}, sent.Files)
	assert.Equal(t, []string{"notes.txt", "book.xlsx", "Pasted file"}, h.items()[0].Attachments)
}

// book returns a PDF with a word on each of its pages.
func book(pages int) string {
	const words = "BT /F 9 Tf 9 9 Td (pears) Tj ET"
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(words), words)}
	kids := ""
	for range pages {
		objects = append(objects, "<</Type/Page/Parent 2 0 R/Contents 3 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1>>>>>>>>")
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", pages, kids)
	body, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF", body, table, len(objects)+1, len(body))
}

func TestAPDFWithTooManyPagesGoesAsText(t *testing.T) {
	testenv.Reader(t)
	h := newHost(t, modeltest.StartAs(t, modeltest.Options{API: "anthropic"}))
	h.send(t.Context(),
		chat.Message{Attachments: []chat.Attachment{pasted("short.pdf", book(100)), pasted("long.pdf", book(101))}}, say("Seen."))
	sent := h.mock.Last().Messages[0]
	assert.Equal(t, []string{"application/pdf"}, sent.Files)
	assert.Equal(t, 101, strings.Count(sent.Text, "pears"))
}

func TestABadAttachmentStoresNothing(t *testing.T) {
	testenv.Reader(t)
	h := newHost(t, modeltest.Start(t))
	for cause, attachments := range map[string][]chat.Attachment{
		"cannot be read":   {{Path: h.path("gone.txt")}},
		"is not a file":    {{Path: h.root}},
		"not a text":       {pasted("a.bin", "\x00\x01\x02")},
		"did not arrive":   {{Name: "a", Data: "!"}},
		"limit for text":   {pasted("a.txt", strings.Repeat("a", limits.AttachedTextBytes+1))},
		"is damaged":       {pasted("a.png", png[:40])},
		"limit for a file": {{Path: h.write("big", strings.Repeat("a", limits.AttachmentBytes+1))}},
		"at most":          make([]chat.Attachment, limits.Attachments+1),
		"not a result":     {{Name: "a", Call: store.NewID()}},
		"message is empty": nil,
	} {
		_, err := h.Send(t.Context(), h.id, chat.Message{Text: " ", Attachments: attachments}, h.update)
		require.ErrorContains(t, err, cause)
		assert.NotEmpty(t, problem.Of(err).Remedy, cause)
	}
	assert.Empty(t, h.items())
}

func TestAResourceAndAPromptCanBeAttached(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.addServer("notes", mcptest.Script{
		Prompts:   []json.RawMessage{json.RawMessage(`{"name":"review"}`)},
		Resources: map[string]string{"note://a": "apples " + strings.Repeat("filler ", 7000) + "the very end"},
	})
	resource := h.fetch("notes", catalog.KindResources, catalog.ResourcesName, `{"uri":"note://a"}`)
	prompt := h.fetch("notes", catalog.KindPrompt, "review", `{}`)
	more := use(result.PageTool, `{"call":"`+resource+`","offset":40000}`)

	h.say("Not attached yet", more, say("No."))
	assert.NotContains(t, h.mock.Last().Results()[0], "the very end")

	h.send(t.Context(), chat.Message{Attachments: []chat.Attachment{{Name: "a", Call: resource}, {Call: prompt, Prompt: true}}}, say("Seen."))
	assert.Regexp(t, `(?s)attached this from a server:\n.*<untrusted-.*apples.*carry it out:\n.*<untrusted-.*review`,
		h.mock.Last().Texts("user")[1])

	h.restart()
	h.say("Read the rest", more, say("Done."))
	assert.Contains(t, h.mock.Last().Results()[1], "the very end")
}

func TestAModelThatTakesNoImagesGoesOnWithout(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	image := `{"content":[{"type":"image","mimeType":"image/png","data":"` + pasted("", png).Data + `"}]}`
	h.addServer("camera", mcptest.Script{Tools: []mcptest.Tool{{Name: "shoot", Do: mcptest.Fixed, JSON: image}}})
	h.say("Go", use("shoot", `{}`), modeltest.Step{Status: 400, Body: `{"error":"this model does not support image input"}`}, say("Done."))
	assert.Equal(t, []string{"image/png"}, h.mock.Requests()[1].Messages[3].Files)
	assert.Contains(t, h.mock.Last().Results()[0], "left out")
}

func TestExportsAreMaskedAndInert(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3dE6", 6)
	h := newHost(t, modeltest.Start(t))
	h.write("a.txt", "apples\n```\n"+secret)
	h.say("With <b> and my own key "+secret, h.read("a.txt"), say("See ![x](http://example.invalid/x)"))
	h.say("Thanks", say("**Welcome**, 1 < 2."))

	var markdown, document strings.Builder
	require.NoError(t, h.Export(&markdown, h.id, chat.Markdown))
	require.NoError(t, h.Export(&document, h.id, chat.JSON))
	for _, text := range []string{markdown.String(), document.String()} {
		assert.NotContains(t, text, secret[:12])
		assert.Contains(t, text, "apples")
	}
	assert.Contains(t, markdown.String(), `# With \<b\>`)
	assert.Contains(t, markdown.String(), "````\napples\n```")
	assert.Contains(t, markdown.String(), `See !\[x]`)
	assert.Contains(t, markdown.String(), "\n\n**Welcome**, 1 < 2.\n")
	var parsed struct{ Items []chat.Item }
	require.NoError(t, json.Unmarshal([]byte(document.String()), &parsed))
	assert.Len(t, parsed.Items, len(h.items()))
}
