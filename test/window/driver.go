package window

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

type object = map[string]any

// post sends one WebDriver command, and decodes its value into result unless that is nil.
func (w *Window) post(url string, body object, result any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	client := http.Client{Timeout: w.Patience}
	response, err := client.Post(url, "application/json", bytes.NewReader(data))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%.600s", reply.Value)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply.Value, result)
}

func (w *Window) connect(driver string) error {
	var session struct{ SessionID string }
	if err := w.post(driver+"/session", object{"capabilities": object{}}, &session); err != nil {
		return err
	}
	w.session = driver + "/session/" + session.SessionID
	return nil
}

func (w *Window) script(result any, body string, args ...any) error {
	return w.post(w.session+"/execute/sync", object{"script": body, "args": append([]any{}, args...)}, result)
}

// Script runs a function's body in the page, awaits what it returns, and decodes that into result unless it is nil.
func (w *Window) Script(result any, body string, args ...any) {
	w.t.Helper()
	require.NoError(w.t, w.script(result, body, args...))
}

// WaitFor waits until a function's body returns true in the page.
func (w *Window) WaitFor(body string, args ...any) {
	w.t.Helper()
	w.Until(body, func() error { return w.holds(body, args...) })
}

func (w *Window) holds(body string, args ...any) error {
	var ok bool
	if err := w.script(&ok, body, args...); err != nil || ok {
		return err
	}
	return errors.New("it is false")
}

// load gives the page a library from the pinned tools, unless it has it. The driver's scripts are outside the page's policy.
func (w *Window) load(global, file string) error {
	var loaded bool
	if err := w.script(&loaded, "return arguments[0] in window", global); err != nil || loaded {
		return err
	}
	source, err := os.ReadFile(testenv.Tools("npm", "node_modules", file))
	if err != nil {
		return err
	}
	return w.script(nil, "(function () { const process = { env: {} };\n"+string(source)+"\n}).call(window)")
}

// Violations lists the serious and critical faults of accessibility that axe-core finds on the page.
func (w *Window) Violations() []string {
	w.t.Helper()
	require.NoError(w.t, w.load("axe", "axe-core/axe.min.js"))
	var found []string
	w.Script(&found, `
		const ending = document.getAnimations().filter(a => a.effect.getTiming().iterations !== Infinity);
		return Promise.allSettled(ending.map(a => a.finished))
			.then(() => axe.run(document, { resultTypes: ["violations"], preload: false }))
			.then(report => report.violations
				.filter(v => v.impact === "serious" || v.impact === "critical")
				.flatMap(v => v.nodes.map(n => v.id + " at " + n.html + ": " + n.failureSummary)))`)
	return found
}

// Call calls a method of the service as the page does, for set-up that a test is not about.
func (w *Window) Call(result any, method string, args ...any) {
	w.t.Helper()
	var reply struct{ Result, Problem json.RawMessage }
	w.Script(&reply, "return window.go.desktop.Bridge.Call('', arguments[0], arguments[1])", method, append([]any{}, args...))
	require.Empty(w.t, string(reply.Problem), method)
	if result != nil {
		require.NoError(w.t, json.Unmarshal(reply.Result, result))
	}
}
