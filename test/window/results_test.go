package window

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

func picture(t *testing.T) []byte {
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, 160, 90))))
	return data.Bytes()
}

func TestResultsAndUndo(t *testing.T) {
	t.Parallel()
	s := settled(t)
	token := "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	s.serve("shop", mcptest.Script{Tools: []mcptest.Tool{
		{Name: "get_swatch", Description: "Get a swatch.", Do: mcptest.Fixed, JSON: `{"content":[
			{"type":"text","text":"The stock system's token is ` + token + `"},
			{"type":"image","mimeType":"image/png","data":"` + base64.StdEncoding.EncodeToString(picture(t)) + `"}]}`},
		{Name: "get_price", Description: "Get a price.", Do: mcptest.Fail},
		{Name: "get_stock", Description: "Get the stock.", Do: mcptest.Progress, Steps: 10_000, Every: 50 * time.Millisecond},
	}})

	t.Log("a card shows progress, a failure, a picture, and a secret only as its mask")
	s.ask("Look at the shop.", calls(use("get_swatch"), use("get_price"), use("no_such_tool")), calls(use("get_stock")))
	s.card("get_stock").Role("progressbar", "").Wait()
	s.card("get_price").Text("answered with an error").Wait()
	s.look("progress")
	s.press("Stop")
	s.answered("Stopped.")
	s.card("get_swatch").Role("button", "").Click()
	s.card("get_swatch").Role("img", "A picture from shop").Script(nil, "return arguments[0].decode()")
	require.NotContains(t, s.log().Content(), token)
	require.NotContains(t, string(s.model.Last().Body), token)
	s.look("result")
	s.press("Reveal")
	s.dialog().Role("button", "Reveal").Click()
	s.dialog().WaitGone()
	s.Role("list", "Attachments").Text("Reveals").Wait()
	require.Empty(t, s.message().Content())

	t.Log("a file that can run programs says so")
	s.ask("Tidy up.",
		calls(use("read_file", "path", s.path("notes.txt"))),
		calls(
			modeltest.Call{Name: "edit_file", Arguments: `{"path":"` + s.path("notes.txt") + `","edits":[{"old_text":"March","new_text":"April"}]}`},
			use("delete", "path", s.path("budget.csv")),
			use("write_file", "path", s.path(".git/hooks/pre-commit"), "content", "true\n"),
		),
		modeltest.Say("Tidied."))
	s.preview().Role("alert", "").Text("It is left out unless you tick it.").Wait()
	s.press("Apply 3 of 4")
	s.answered("Tidied.")
	s.log().Text("Revealed").Wait()
	require.Contains(t, string(s.model.Last().Body), token)
	require.NotContains(t, s.log().Content(), token)
	require.NoFileExists(t, s.path("budget.csv"))
	require.NoFileExists(t, s.path(".git/hooks/pre-commit"))

	t.Log("undoing it keeps what the user changed since, and can itself be undone")
	s.write("notes.txt", "My own words.\n")
	s.card("apply_changes").Role("button", "Undo").Click()
	s.dialog().Text("has changed since").Wait()
	s.look("undo-conflict")
	s.press("Undo changes")
	s.Role("button", "Take this undo back").Wait()
	s.look("undo-result")
	require.Equal(t, budgetText, s.read("budget.csv"))
	require.Equal(t, "My own words.\n", s.read("notes.txt"))
	beside, err := filepath.Glob(s.path("notes?*.txt"))
	require.NoError(t, err)
	require.Len(t, beside, 1)
	old, err := os.ReadFile(beside[0])
	require.NoError(t, err)
	require.Equal(t, notesText, string(old))
	s.press("Take this undo back")
	s.press("Undo changes")
	s.press("Done")
	require.NoFileExists(t, s.path("budget.csv"))
}
