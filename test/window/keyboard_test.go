package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

// keys presses real keys, one at a time, each once the page has seen the last.
func (s *scene) keys(keys ...string) {
	s.t.Helper()
	for _, key := range keys {
		s.Script(nil, `window.released = new Promise(done => addEventListener("keyup", () => setTimeout(done), { once: true, capture: true }))`)
		s.Press(key)
		s.Script(nil, "return released")
	}
}

// tabTo presses Tab until the element has the focus. Every stop on the way must be in sight, and show that it has the focus.
func (s *scene) tabTo(target Element) {
	s.t.Helper()
	target.Script(nil, `if (arguments[0].disabled) throw new Error("it is disabled"); window.target = arguments[0]`)
	for tabs := range 60 {
		var focus struct {
			Arrived bool
			Unseen  string
		}
		s.Script(&focus, `
			const e = document.activeElement, box = e.getBoundingClientRect();
			const marked = e.matches("input, textarea") || [null, "::after"].some(part => getComputedStyle(e, part).outlineStyle !== "none");
			const inSight = box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
			return { arrived: e === target, unseen: e.tabIndex < 0 || marked && inSight ? "" : e.outerHTML }`)
		if tabs > 0 {
			require.Empty(s.t, focus.Unseen)
		}
		if focus.Arrived {
			return
		}
		s.keys("Tab")
	}
	s.t.Fatalf("Tab does not reach %s", target)
}

func (s *scene) operate(role, name string) {
	s.t.Helper()
	s.tabTo(s.Role(role, name))
	s.keys("space")
}

func (s *scene) enter(field Element, text string) {
	s.t.Helper()
	s.tabTo(field)
	s.xdotool("key", "ctrl+a", "type", "--", text)
	s.WaitFor("return document.activeElement.value === arguments[0]", text)
}

func TestKeyboardAlone(t *testing.T) {
	s := firstRun(t, modeltest.Options{})
	mail := mcptest.New(t, postOffice())

	t.Log("first run")
	s.operate("button", "Choose a folder")
	s.PickFolder(s.folder)
	s.enter(s.Role("textbox", "Address"), s.model.URL)
	s.enter(s.Role("textbox", "Model"), modeltest.ID)
	s.keys("Return")
	s.message().Wait()

	t.Log("add and review a server")
	s.Press("ctrl+1")
	s.operate("button", "Add a server")
	s.enter(s.Role("textbox", "Command, address or JSON"), mail.HTTP().URL)
	s.keys("ctrl+Return")
	s.enter(s.Role("textbox", "Name"), "mail")
	s.keys("Return")
	s.operate("button", "Connect and see its tools")
	s.operate("switch", "Use delete_mail")
	s.operate("button", "Accept")
	s.Text("3 tools").Wait()

	t.Log("tabs, a menu and a dialog, which gives the focus back")
	s.operate("button", "mail")
	s.tabTo(s.Role("tab", "Tools"))
	s.keys("Right")
	s.Role("region", "What it can reach").Wait()
	s.operate("button", "More actions")
	s.keys("Down", "Return")
	s.Role("dialog", "Edit mail").Wait()
	s.keys("Escape")
	s.WaitFor(`return document.activeElement.ariaLabel === "More actions"`)

	t.Log("ask, and apply with a rule")
	s.model.Script(calls(use("write_file", "path", s.path("plan.md"), "content", "Paint.")), modeltest.Say("Written."))
	s.Press("ctrl+n")
	s.enter(s.message(), "Plan it")
	s.keys("Return")
	s.tabTo(s.review().Role("checkbox", ""))
	s.keys("space")
	s.operate("button", "Apply")
	s.answered("Written.")
	require.Equal(t, "Paint.", s.read("plan.md"))

	t.Log("revoke the rule, and read why the call ran")
	s.Press("ctrl+3")
	s.operate("button", "Revoke")
	s.Text("No rules yet").Wait()
	s.Press("ctrl+4")
	s.operate("button", "plan.md")
	s.Text("Why was this allowed?").Wait()

	t.Log("zoomed, the sidebar comes out for the focus")
	s.Resize(900, 600)
	s.zoomTo200()
	s.operate("button", "Folders")
	s.operate("switch", "Read-only: Kitchen")
	s.WaitFor(`return document.activeElement.ariaChecked === "true"`)
}
