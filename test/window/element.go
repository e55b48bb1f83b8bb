package window

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// step narrows a search. Its fields are read by findScript.
type step struct {
	Role, Text, CSS string
	Index           int
}

// findScript returns what the steps match. An open modal dialog hides the rest,
// as it does from a person, and a whole match wins over a partial one.
const findScript = `
	const library = window.TestingLibraryDom;
	const shown = e => e.getClientRects().length > 0 && getComputedStyle(e).visibility === "visible";
	const modal = [...document.querySelectorAll("dialog:modal")].pop();
	const search = (root, { Role, Text, CSS }, whole) => {
		const matches = text => whole ? text.trim() === Text : text.includes(Text);
		if (CSS) return [...root.querySelectorAll(CSS)];
		if (Role) return library.queryAllByRole(root, Role, Text ? { name: matches } : {});
		return library.queryAllByText(root, matches);
	};
	let root = document.body, found = [];
	for (const step of arguments[0]) {
		if (!root) return [];
		const reachable = whole => search(root, step, whole).filter(e => shown(e) && (!modal || modal.contains(e)));
		found = reachable(true);
		if (found.length === 0) found = reachable(false);
		if (step.Index !== 0) found = [found.at(step.Index)].filter(Boolean);
		root = found[0];
	}
	return found;`

// elementKey is WebDriver's name for an element's id.
const elementKey = "element-6066-11e4-a52e-4f735466cecf"

// Element describes something visible. It is looked up afresh at each use, and means the first match.
type Element struct {
	w     *Window
	steps []step
}

// Role finds by ARIA role and accessible name, or part of it. An empty name matches any.
func (w *Window) Role(role, name string) Element { return Element{w: w}.Role(role, name) }

// Text finds the element whose own text is, or else holds, this text.
func (w *Window) Text(text string) Element { return Element{w: w}.Text(text) }

// CSS finds by selector, for what has no role, such as a password field.
func (w *Window) CSS(selector string) Element { return Element{w: w}.CSS(selector) }

// Role is [Window.Role] within the element.
func (e Element) Role(role, name string) Element { return e.then(step{Role: role, Text: name}) }

// Text is [Window.Text] within the element.
func (e Element) Text(text string) Element { return e.then(step{Text: text}) }

// CSS is [Window.CSS] within the element.
func (e Element) CSS(selector string) Element { return e.then(step{CSS: selector}) }

// Nth picks a match by its place from 0, or from the end with -1.
func (e Element) Nth(index int) Element {
	e.steps = slices.Clone(e.steps)
	e.steps[len(e.steps)-1].Index = index
	return e
}

func (e Element) then(s step) Element { return Element{e.w, append(slices.Clone(e.steps), s)} }

func (e Element) String() string { return fmt.Sprintf("%+v", e.steps) }

func (e Element) find() (found []map[string]string, err error) {
	if err := e.w.load("TestingLibraryDom", "@testing-library/dom/dist/@testing-library/dom.umd.min.js"); err != nil {
		return nil, err
	}
	err = e.w.script(&found, findScript, e.steps)
	return found, err
}

// with waits until the element is there and the action succeeds on it.
func (e Element) with(action func(ref map[string]string) error) {
	e.w.t.Helper()
	e.w.Until(e.String(), func() error {
		found, err := e.find()
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return errors.New("nothing matches")
		}
		return action(found[0])
	})
}

// act sends a WebDriver command to the element once it is enabled.
func (e Element) act(command string, body object) {
	e.w.t.Helper()
	e.with(func(ref map[string]string) error {
		// The driver does not scroll to what is inside the window but hidden by a scrolling box.
		err := e.w.script(nil, `
			if (arguments[0].matches(":disabled, [aria-disabled=true]")) throw new Error("it is disabled");
			arguments[0].scrollIntoView({ block: "nearest" })`, ref)
		if err != nil {
			return err
		}
		return e.w.post(e.w.session+"/element/"+ref[elementKey]+"/"+command, body, nil)
	})
}

// Wait waits until the element shows.
func (e Element) Wait() {
	e.w.t.Helper()
	e.with(func(map[string]string) error { return nil })
}

// WaitGone waits until nothing matches.
func (e Element) WaitGone() {
	e.w.t.Helper()
	e.w.Until(e.String()+" to go", func() error {
		found, err := e.find()
		if err == nil && len(found) > 0 {
			err = errors.New(strconv.Itoa(len(found)) + " still match")
		}
		return err
	})
}

// Count says how many match now.
func (e Element) Count() (count int) {
	e.w.t.Helper()
	e.w.Until(e.String(), func() error {
		found, err := e.find()
		count = len(found)
		return err
	})
	return count
}

// Click clicks the element with the mouse.
func (e Element) Click() {
	e.w.t.Helper()
	e.act("click", object{})
}

// Type focuses the element and adds the text, key by key, as far as a US keyboard has the keys.
func (e Element) Type(text string) {
	e.w.t.Helper()
	e.act("value", object{"text": text})
}

// Fill replaces a field's text at once, as pasting does. Any character will do.
func (e Element) Fill(text string) {
	e.w.t.Helper()
	e.Script(nil, `
		const [field, text] = arguments;
		field.focus();
		if (document.activeElement !== field) throw new Error("it takes no focus");
		field.select();
		document.execCommand(text ? "insertText" : "delete", false, text);`, text)
}

// Choose picks the option of a select element that has this label.
func (e Element) Choose(label string) {
	e.w.t.Helper()
	e.Script(nil, `
		const [select, label] = arguments;
		select.selectedIndex = [...select.options].find(option => option.label === label).index;
		for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));`, label)
}

// Content returns a field's value, or any other element's visible text.
func (e Element) Content() (text string) {
	e.w.t.Helper()
	e.Script(&text, `const e = arguments[0]; return e.matches("input, textarea, select") ? e.value : e.innerText`)
	return text
}

// Script is [Window.Script] with the element as the first argument. It is tried again while it throws.
func (e Element) Script(result any, body string, args ...any) {
	e.w.t.Helper()
	e.with(func(ref map[string]string) error { return e.w.script(result, body, append([]any{ref}, args...)...) })
}
