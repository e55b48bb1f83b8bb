package window

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestAttaching(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.write("wall.png", string(picture(t)))
	s.write("program.bin", "\x00\x01\x02\xff")

	t.Log("a dropped file that cannot be attached says so, and nothing typed is lost")
	s.Drop(s.path("program.bin"))
	s.Role("button", "Remove program.bin").Wait()
	s.ask("Is this wall ready?")
	s.Role("alert", "").Text("program.bin").Wait()
	require.Equal(t, "Is this wall ready?", s.message().Content())
	s.look("attachment-refused")
	s.press("Remove program.bin")

	t.Log("a picked file, a pasted picture and a pasted file reach the model")
	s.choose("Add to message", "Attach files")
	s.Pick("Choose files", s.path("notes.txt"))
	s.Role("button", "Remove notes.txt").Wait()
	s.write("50% off.txt", "Brushes are cheap this week.")
	s.write("copied", (&url.URL{Scheme: "file", Path: s.path("50% off.txt")}).String()+"\r\n")
	s.write("words", " Or not?")
	paste := func(mime, name string) {
		s.Copy(mime, s.path(name))
		s.message().Click()
		s.Press("End", "ctrl+v")
	}
	paste("image/png", "wall.png")
	s.Role("button", "Remove Picture.png").Wait()
	paste("text/uri-list", "copied")
	s.Role("button", "Remove 50% off.txt").Wait()
	paste("UTF8_STRING", "words")
	s.WaitFor(`return document.activeElement.value === "Is this wall ready? Or not?"`)
	s.model.Script(modeltest.Say("It looks ready."))
	s.press("Send")
	s.answered("It looks ready.")
	s.look("attached")
	sent := s.model.Last().Messages[0]
	require.Contains(t, sent.Text, notesText)
	require.Contains(t, sent.Text, "Brushes are cheap this week.")
	require.Equal(t, []string{"image/png"}, sent.Files)

	t.Log("editing the message keeps its attachments")
	s.press("Edit message")
	s.Role("textbox", "Edited message").Fill("Is it dry?")
	s.model.Script(modeltest.Say("Quite dry."))
	s.press("Resend")
	s.answered("Quite dry.")
	require.Equal(t, []string{"image/png"}, s.model.Last().Messages[0].Files)
}
