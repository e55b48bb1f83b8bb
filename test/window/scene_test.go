package window

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// scene is a window, a folder with a few files, and a scripted model.
type scene struct {
	*Window
	folder string
	model  *modeltest.Server
}

const (
	notesText  = "Repaint the kitchen in March.\n"
	budgetText = "item,cost\npaint,120\nbrushes,18\n"
)

// firstRun opens a new profile, which knows of neither the folder nor the model.
func firstRun(t testing.TB, options modeltest.Options) *scene {
	t.Helper()
	s := &scene{model: modeltest.StartAs(t, options), Window: Open(t, Options{})}
	s.folder = filepath.Join(s.Home, "Kitchen")
	s.write("notes.txt", notesText)
	s.write("budget.csv", budgetText)
	return s
}

// settled opens a profile that has the folder and the model.
func settled(t testing.TB) *scene {
	t.Helper()
	s := firstRun(t, modeltest.Options{})
	s.Call(nil, "AddRoot", s.folder, false)
	s.Call(nil, "AddModel", s.model.Model())
	s.message().Wait()
	return s
}

func (s *scene) path(name string) string { return filepath.Join(s.folder, name) }

func (s *scene) write(name, text string) {
	s.t.Helper()
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o600))
}

func (s *scene) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(data)
}

// serve adds a scripted server. Its tools named get_… only read, and the rest have the suggested classes.
func (s *scene) serve(name string, script mcptest.Script) *mcptest.Server {
	s.t.Helper()
	server := mcptest.New(s.t, script)
	s.Call(nil, "AddServer", name, server.HTTP())
	var review struct{ Fingerprint string }
	s.Call(&review, "ReviewTools", name, store.Reach{})
	picks := []object{}
	for _, tool := range script.Tools {
		if strings.HasPrefix(tool.Name, "get_") {
			picks = append(picks, object{"kind": "tool", "name": tool.Name, "class": "read_only"})
		}
	}
	s.Call(nil, "AcceptReview", name, review.Fingerprint, picks)
	return server
}

func (s *scene) message() Element  { return s.Role("textbox", "Message") }
func (s *scene) log() Element      { return s.Role("log", "Conversation") }
func (s *scene) dialog() Element   { return s.CSS("dialog:modal").Nth(-1) }
func (s *scene) approval() Element { return s.Role("dialog", "Approval") }

// card is the latest call to a tool.
func (s *scene) card(tool string) Element { return s.Role("group", "Call to "+tool).Nth(-1) }

func (s *scene) press(button string) {
	s.t.Helper()
	s.Role("button", button).Nth(-1).Click()
}

// choose opens a menu by its button, and picks an item.
func (s *scene) choose(button, item string) {
	s.t.Helper()
	s.press(button)
	s.Role("menu", "").Text(item).Click()
}

// ask sends a message, which the model will answer with these steps.
func (s *scene) ask(text string, steps ...modeltest.Step) {
	s.t.Helper()
	s.model.Script(steps...)
	s.message().Fill(text)
	s.press("Send")
}

// answered waits for a turn that ends with this text.
func (s *scene) answered(text string) {
	s.t.Helper()
	s.log().Text(text).Wait()
	s.Role("button", "Send").Wait()
}

// lastResult is what the model was last told of a call.
func (s *scene) lastResult() string {
	s.t.Helper()
	results := s.model.Last().Results()
	require.NotEmpty(s.t, results)
	return results[len(results)-1]
}

// look checks that what is on show is accessible. With ASSENT_PICTURES set to a folder, it
// also saves pictures there, in both themes and at the usual and the smallest size.
func (s *scene) look(name string) {
	s.t.Helper()
	require.Empty(s.t, s.Violations(), name)
	folder := os.Getenv("ASSENT_PICTURES")
	if folder == "" {
		return
	}
	s.Screenshot(filepath.Join(folder, name+".png"))
	s.Script(nil, `document.documentElement.dataset.theme = "dark"`)
	s.Screenshot(filepath.Join(folder, name+"-dark.png"))
	s.Resize(900, 600)
	s.Screenshot(filepath.Join(folder, name+"-small.png"))
	s.Script(nil, `document.documentElement.dataset.theme = ""`)
	s.Resize(1180, 780)
}

// use is a call with its arguments as names and values in turn.
func use(tool string, pairs ...string) modeltest.Call {
	arguments := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i]] = pairs[i+1]
	}
	text, _ := json.Marshal(arguments) // Strings always encode.
	return modeltest.Call{Name: tool, Arguments: string(text)}
}

func calls(all ...modeltest.Call) modeltest.Step { return modeltest.Step{Calls: all} }

var callID = regexp.MustCompile(`(?:, call |\[untrusted )(\w+)`)

// citing is an answer in which CALL stands for the id of the latest result.
func citing(text string) modeltest.Step {
	return modeltest.Step{Func: func(r modeltest.Request) modeltest.Step {
		results := r.Results()
		return modeltest.Say(strings.ReplaceAll(text, "CALL", callID.FindStringSubmatch(results[len(results)-1])[1]))
	}}
}

var sendMail = mcptest.Tool{
	Name: "send_mail", Description: "Send an email.",
	Schema: `{"type":"object","properties":{"to":{"type":"string"},"subject":{"type":"string"},"body":{"type":"string"}},"required":["to"]}`,
}

func expect(ok bool) error {
	if !ok {
		return errors.New("not yet")
	}
	return nil
}
