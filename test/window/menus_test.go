package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestAMenuInADialog(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.Resize(900, 600)
	s.write("Invoices/january.txt", "Paid.\n")
	s.ask("File the invoices.", s.writing("Invoices/february.txt", "Due."), modeltest.Say("Filed."))
	menu := s.Role("menu", "")
	open := func() {
		s.press("Other choices")
		s.WaitFor(`return !!document.activeElement.closest("[role=menu]")`)
	}

	t.Log("the dialog does not clip it")
	open()
	s.WaitFor(`return [...document.querySelectorAll("[role^=menuitem]")].every(item => {
		const { x, y, width, height } = item.getBoundingClientRect()
		return item.contains(document.elementFromPoint(x + width / 2, y + height / 2))
	})`)
	s.look("review-menu")

	t.Log("Escape closes the menu alone, and gives the focus back to its button")
	s.Press("Escape")
	menu.WaitGone()
	s.WaitFor(`return document.activeElement.matches("dialog:modal [aria-haspopup=menu]")`)

	t.Log("so does a click outside it")
	open()
	s.dialog().CSS("h2").Click()
	menu.WaitGone()

	t.Log("the keys choose an item")
	open()
	s.Press("End")
	s.WaitFor(`return document.activeElement === [...document.querySelectorAll("[role^=menuitem]")].at(-1)`)
	s.Press("Return")
	menu.WaitGone()
	s.dialog().Wait()
	require.NoFileExists(t, s.path("Invoices/february.txt"))
	require.Empty(t, s.Violations())
}
