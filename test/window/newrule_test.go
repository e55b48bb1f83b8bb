package window

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

// doubleClick presses the real mouse button twice on an element, with time between for the page to change.
func (s *scene) doubleClick(e Element) {
	s.t.Helper()
	var place [2]int
	e.Script(&place, `const box = arguments[0].getBoundingClientRect();
		return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2 + outerHeight - innerHeight)]`)
	// The first click may disable the element, and a disabled one gets pointer events but no mouse events.
	s.Script(nil, `window.released = 0; addEventListener("pointerup", () => released++, true)`)
	s.xdotool("mousemove", "--window", s.awaitNative(mainTitle), strconv.Itoa(place[0]), strconv.Itoa(place[1]),
		"click", "--repeat", "2", "--delay", "200", "1")
	s.WaitFor("return released === 2")
}

func TestWritingARuleInAdvance(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.write("Private/diary.txt", "Dear diary.\n")
	s.press("Rules")
	s.look("rules-empty")

	t.Log("a mistake is named, and what was typed stays")
	s.press("New rule…")
	s.Role("textbox", "Folder").Fill(s.path("Privat"))
	s.press("Make this rule")
	s.dialog().Text("does not exist").Wait()
	s.Role("textbox", "Folder").Type("e")
	s.look("rule-new")
	s.press("Make this rule")
	s.Text("Nothing there is read").Wait()

	s.press("New rule…")
	s.Role("combobox", "Rule").Choose("Allow writing under a folder")
	s.Role("textbox", "Folder").Fill(s.folder)
	s.Role("combobox", "How long").Choose("A week")
	s.look("rule-new-allow")
	s.press("Make this rule")
	s.Role("list", "Allowed without asking").Wait()
	s.look("rules-written")

	s.press("New conversation")
	s.ask("Read my diary.", calls(use("read_file", "path", s.path("Private/diary.txt"))), modeltest.Say("I may not."))
	s.answered("I may not.")
	require.NotContains(t, s.lastResult(), "Dear diary")
}

func TestADoubleClickRevokesOneRule(t *testing.T) {
	t.Parallel()
	s := settled(t)
	for _, site := range []string{"a.example", "b.example", "c.example"} {
		s.Call(nil, "AddRule", object{"block": true, "kind": "visiting", "target": site})
	}
	s.press("Rules")
	s.doubleClick(s.Role("button", "Revoke: Block visiting a.example."))
	s.Text("Block visiting a.example.").WaitGone()
	var rules []object
	s.Call(&rules, "Rules")
	require.Len(t, rules, 2)
}

func TestRemovingAFolderThatIsStillReached(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.write("Taxes/2026.txt", "Owed: 120.\n")
	s.Call(nil, "AddRoot", s.path("Taxes"), true)
	s.press("Folders")
	s.press("Remove Taxes")
	s.dialog().Text("Assent itself can still read and change it").Wait()
	s.look("folder-still-reached")
	s.dialog().Role("button", "Remove").Click()
	s.Text("Removed Taxes.").Wait()
	s.press("Rules")
	s.Text("Block reading under " + s.path("Taxes")).Wait()
}
