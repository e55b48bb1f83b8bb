package window

import (
	"cmp"
	"errors"
)

// FrameScript runs a function's body inside the frame that the element is, and decodes what it returns into result unless that is nil.
// It is tried again while it throws.
func (e Element) FrameScript(result any, body string, args ...any) {
	e.w.t.Helper()
	e.w.Until("a script in "+e.String(), func() error { return e.frameScript(result, body, args...) })
}

// WaitInFrame waits until a JavaScript expression is true inside the frame that the element is.
func (e Element) WaitInFrame(expression string) {
	e.w.t.Helper()
	e.w.Until(expression, func() error { return e.holdsInFrame(expression) })
}

func (e Element) holdsInFrame(expression string) error {
	return e.frameScript(nil, "if (!("+expression+")) throw new Error('the frame reads: ' + document.body.innerText.slice(0, 300))")
}

func (e Element) frameScript(result any, body string, args ...any) error {
	found, err := e.find()
	if len(found) == 0 {
		return cmp.Or(err, errors.New("no frame matches"))
	}
	enter := func(frame any) error { return e.w.post(e.w.session+"/frame", object{"id": frame}, nil) }
	if err := enter(found[0]); err != nil {
		return err
	}
	return errors.Join(e.w.script(result, body, args...), enter(nil))
}
