package window

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func (s *scene) review() Element  { return s.Role("dialog", "Review") }
func (s *scene) preview() Element { return s.review().Role("region", "Preview") }

// change is a row of the review's tree.
func (s *scene) change(name string) Element { return s.review().Role("treeitem", name) }

func (s *scene) discard() {
	s.t.Helper()
	s.press("Discard…")
	s.Role("dialog", "Discard all").Role("button", "Discard").Click()
}

func (s *scene) writing(name, content string) modeltest.Step {
	return calls(use("write_file", "path", s.path(name), "content", content))
}

func TestAChangeSetWaitsAndGrows(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.ask("Make a list.", s.writing("list.txt", "Tape\n"), modeltest.Say("Here it is."))
	s.preview().Text("Tape").Wait()
	s.press("Keep talking")
	s.answered("Here it is.")
	s.Text("Changes wait for your review.").Wait()
	s.waiting(1)
	s.look("kept-talking")

	t.Log("the next message adds to it, and it outlives the window")
	s.ask("And a plan, and new notes.", s.writing("plan.txt", "Paint.\n"), s.writing("extra.txt", "More.\n"),
		calls(call("edit_file", "path", s.path("notes.txt"), "edits", []object{{"old_text": "March", "new_text": "May"}})),
		modeltest.Say("Added."))
	s.review().Role("heading", "Creates 3 files, changes 1.").Wait()
	s.Restart()
	require.NoFileExists(t, s.path("list.txt"))

	t.Log("a file that the user has changed since is not overwritten, and what has no tick is dropped")
	s.write("notes.txt", "My own words.\n")
	s.waiting(1)
	s.inbox().Click()
	s.look("inbox-review")
	s.Role("button", "Creates 3 files").Click()
	s.change("Cannot be applied").Wait()
	s.change("extra.txt").CSS(".tick").Click()
	s.change("notes.txt").Click()
	s.look("review-conflict")
	s.press("Apply 2 of 4")
	s.Role("button", "Changes nothing").Click()
	require.Equal(t, "Tape\nPaint.\nMy own words.\n", s.read("list.txt")+s.read("plan.txt")+s.read("notes.txt"))
	require.NoFileExists(t, s.path("extra.txt"))

	t.Log("the conflict waits until it is discarded")
	s.discard()
	s.Role("heading", "Nothing waits for you").Wait()
	require.Equal(t, "My own words.\n", s.read("notes.txt"))
	s.Role("navigation", "Conversations").Text("Make a list.").Click()
	s.card("apply_changes").Text("You discarded the changes.").Wait()
	s.look("discarded")
}

func TestTenThousandChanges(t *testing.T) {
	t.Parallel()
	s := settled(t)
	swatch := image.NewRGBA(image.Rect(0, 0, 480, 300))
	for i := range 480 * 300 {
		swatch.Set(i%480, i/480, color.RGBA{uint8(i % 480 / 2), uint8(100 + i/480/2), 200, 255})
	}
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, swatch))
	s.write("swatch.png", data.String())
	s.ask("Make labels.",
		command("rm swatch.png; mkdir labels; cd labels; echo started; sleep 600"))

	t.Log("a command's output shows while it runs, and Stop leaves its changes for review")
	s.card("run_command").Role("group", "Output").Text("started").Wait()
	s.look("command")
	s.press("Stop")
	s.Role("button", "Review the changes").Wait()
	s.ask("Go on.", command("cd labels; seq -w 0 9999 | xargs touch"), modeltest.Say("Made."))

	t.Log("the tree builds only what is in sight, and works by keyboard")
	s.review().Role("heading", "10000 files").Wait()
	s.preview().Role("img", "swatch.png").Script(nil, "return arguments[0].decode()")
	s.look("review-picture")
	s.change("labels").Click()
	s.Press("End", "space")
	s.change("9999").Wait()
	require.Less(t, s.review().Role("treeitem", "").Count(), 100)
	s.look("review-large")
	s.Press("Home", "space")
	s.press("Apply 9")
	s.card("apply_changes").Text("Done").Wait()
	made, err := os.ReadDir(s.path("labels"))
	require.NoError(t, err)
	require.Len(t, made, 9999)
	require.FileExists(t, s.path("swatch.png"))
}
