// Package changes holds the built command line to what it promises of change sets, commands and undo.
// A scripted model makes the calls, real programs carry them out, and the disk says what happened.
package changes

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// desk is a profile with one root, and a user whom git knows.
type desk struct{ *clitest.Profile }

func newDesk(t *testing.T) desk {
	t.Helper()
	t.Parallel()
	return deskOn(clitest.Blank(t))
}

func deskOn(p *clitest.Profile) desk {
	p.T.Helper()
	d := desk{p.SetUp()}
	d.shell(`mkdir -p ~; git config --global user.name "Ada Lovelace"; git config --global user.email ada@example.com`)
	return d
}

// shell runs a script in the root as the user, and returns what it printed.
func (d desk) shell(script string) string {
	d.T.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = d.Root, d.Environ()
	out, err := cmd.CombinedOutput()
	require.NoError(d.T, err, "%s", out)
	return string(out)
}

func (d desk) read(name string) string {
	d.T.Helper()
	data, err := os.ReadFile(d.Path(name))
	require.NoError(d.T, err)
	return string(data)
}

// files lists the root's files and links.
func (d desk) files() []string {
	d.T.Helper()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.state())), func(name string) bool { return strings.HasSuffix(name, "/") })
}

// state returns all that the root holds: modes, and for files their bytes and times.
func (d desk) state() map[string]string {
	d.T.Helper()
	state := map[string]string{}
	require.NoError(d.T, filepath.WalkDir(d.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(d.Root, path)
		info, err := entry.Info()
		switch {
		case err != nil:
		case info.IsDir():
			state[name+"/"] = info.Mode().String()
		case info.Mode().IsRegular():
			state[name] = fmt.Sprint(info.Mode(), " ", info.ModTime().UnixNano(), " ", d.read(name))
		default:
			state[name], err = os.Readlink(path)
		}
		return err
	}))
	return state
}

// addPython adds a confined server that has the root, and whose tool [python] calls.
func (d desk) addPython() {
	d.T.Helper()
	source, err := os.ReadFile("testdata/server.py")
	require.NoError(d.T, err)
	d.Run("servers", "add", "python", "--folders", "--no-network", "--", testenv.Tool(d.T, "python3"), "-c", string(source))
	d.Run("servers", "review", "python", "--accept", "--class", "update_files=irreversible_write")
}

func (d desk) python(code string) modeltest.Call {
	return use("python__update_files", "text", fmt.Sprintf("import os; os.chdir(%q)\n%s", d.Root, code))
}

func use(tool string, pairs ...any) modeltest.Call {
	return modeltest.Call{Name: tool, Arguments: clitest.Object(pairs...)}
}

func command(script string) modeltest.Call { return use("run_command", "command", script) }

func write(path, content string) modeltest.Call {
	return use("write_file", "path", path, "content", content)
}

func edit(path, old, text string) modeltest.Call {
	return use("edit_file", "path", path, "edits", []map[string]string{{"old_text": old, "new_text": text}})
}

// plan has the model make some calls, one in each reply, and then end its turn.
func (d desk) plan(calls ...modeltest.Call) {
	for _, call := range calls {
		d.Model.Script(modeltest.Step{Calls: []modeltest.Call{call}})
	}
	d.Model.Script(modeltest.Say("Done."))
}

// heard returns all that the model has been told in the latest conversation.
func (d desk) heard() string {
	last := d.Model.Last()
	return strings.Join(append(last.Results(), last.Texts("user")...), "\n")
}

// lastResult returns the latest result that the model was given.
func (d desk) lastResult() string {
	results := d.Model.Last().Results()
	return results[len(results)-1]
}

// event is what the tests read of a line of --json, and of a row of the inbox.
type event struct {
	Type, ID, Server, Tool, Status, Reason, Sentence, Summary, Conversation string
	Staged, Undoable                                                        bool
	Changed                                                                 int
	Warnings, Notices                                                       []string
	Offers                                                                  []struct{ ID, Label string }
	Arguments                                                               struct {
		Changes []struct{ Kind, Path, From string }
	}
	Problem struct{ Cause, Remedy string }
}

// changes returns a review's list, with the root left out of its paths.
func (d desk) changes(review event) (lines []string) {
	for _, c := range review.Arguments.Changes {
		line := c.Kind + " " + c.Path
		if c.From != "" {
			line = c.Kind + " " + c.From + " to " + c.Path
		}
		lines = append(lines, strings.ReplaceAll(line, d.Root+"/", ""))
	}
	return lines
}

func (d desk) inbox() (open []event) {
	d.T.Helper()
	require.NoError(d.T, json.Unmarshal([]byte(d.Run("inbox", "list", "--json")), &open))
	return open
}

// answerer gives the members of the answer to an approval, or none to close the input.
type answerer func(event) []any

func answering(answer string, more ...any) answerer {
	return func(event) []any { return append([]any{"answer", answer}, more...) }
}

var (
	approve, deny, later          = answering("approve"), answering("deny"), answering("later")
	closeInput           answerer = func(event) []any { return nil }
)

// outcome is how a command with --json went.
type outcome struct {
	approvals, calls []event
	done             event
	status           int
}

// statuses returns each call's tool and status.
func (o outcome) statuses() (lines []string) {
	for _, call := range o.calls {
		lines = append(lines, call.Tool+" "+call.Status)
	}
	return lines
}

func (o outcome) last() event { return o.calls[len(o.calls)-1] }

// follow answers a running command until it ends.
func (d desk) follow(s *clitest.Script, answer answerer) (o outcome) {
	d.T.Helper()
	for line, ok := s.Next(); ok; line, ok = s.Next() {
		d.T.Logf("%.1500s", line.Line)
		var e event
		require.NoError(d.T, json.Unmarshal([]byte(line.Line), &e))
		switch e.Type {
		case "approval":
			if o.approvals = append(o.approvals, e); !reply(s, e.ID, answer(e)) {
				require.NoError(d.T, s.Input.Close())
			}
		case "call":
			o.calls = append(o.calls, e)
		case "done":
			o.done = e
		}
	}
	o.status, _ = s.Wait()
	return o
}

func reply(s *clitest.Script, id string, members []any) bool {
	if members != nil {
		fmt.Fprintln(s.Input, clitest.Object(append(members, "id", id)...))
	}
	return members != nil
}

// turn has the model make some calls in a new conversation.
func (d desk) turn(answer answerer, calls ...modeltest.Call) outcome {
	d.T.Helper()
	d.plan(calls...)
	return d.follow(d.Start("run", "Get to work."), answer)
}

// nextTurn has it make some in the latest conversation.
func (d desk) nextTurn(answer answerer, calls ...modeltest.Call) outcome {
	d.T.Helper()
	d.plan(calls...)
	return d.follow(d.Start("run", "--continue", "Go on."), answer)
}

// resume takes up the latest turn, which the model ends if it is asked.
func (d desk) resume(answer answerer) outcome {
	d.T.Helper()
	d.plan()
	return d.follow(d.Start("run", "--continue"), answer)
}

// byHand makes one call with no model, and approves it.
func (d desk) byHand(call modeltest.Call) outcome {
	d.T.Helper()
	server, tool, named := strings.Cut(call.Name, "__")
	if !named {
		server, tool = "folders", call.Name
	}
	return d.follow(d.Start("call", server, tool, call.Arguments), approve)
}

// review requires that a turn had one dialog, which was its review, and returns it.
func (d desk) review(o outcome) event {
	d.T.Helper()
	require.Len(d.T, o.approvals, 1)
	require.Equal(d.T, "folders apply_changes", o.approvals[0].Server+" "+o.approvals[0].Tool)
	return o.approvals[0]
}
