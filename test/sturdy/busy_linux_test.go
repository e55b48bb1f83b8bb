// Package sturdy tries to break the built program: with kills, a failing disk, a locked keychain,
// crowds, long use and oversized input. What ran is read from the servers' own logs.
package sturdy

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("ASSENT_KEYCHAIN", "off"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

const ticketSchema = `{"type":"object","properties":{"ticket":{"type":"string"}}}`

var (
	send   = mcptest.Tool{Name: "send_mail", Description: "Send an email.", Schema: ticketSchema}
	lookUp = mcptest.Tool{Name: "get_weather", Description: "Get the weather forecast.", Schema: ticketSchema}
)

// Every call carries a ticket of its own, by which its effect is matched with its record.
var (
	tickets       atomic.Int64
	ticketPattern = regexp.MustCompile(`ticket-\d+`)
)

func ticket() string { return fmt.Sprint("ticket-", tickets.Add(1)) }

func ticketed() string { return clitest.Object("ticket", ticket()) }

// office is a profile with every kind of server: confined, unconfined, remote and built in.
type office struct {
	*clitest.Profile
	servers []*mcptest.Server
}

func newOffice(p *clitest.Profile) *office {
	p.T.Helper()
	script := mcptest.Script{Tools: []mcptest.Tool{send, lookUp}}
	remote := mcptest.New(p.T, script)
	p.SetUp()
	p.Run("servers", "add", "remote", "--url", remote.HTTP().URL)
	p.Run("servers", "review", "remote", "--accept")
	return &office{p, []*mcptest.Server{
		remote, p.Accept("confined", mcptest.New(p.T, script)), p.Accept("free", mcptest.New(p.T, script), "--no-sandbox"),
	}}
}

// round is a model's reply that keeps every server at work.
func (o *office) round() modeltest.Step {
	name := ticket()
	return modeltest.Step{Text: "Working.", Calls: []modeltest.Call{
		{Name: "confined__get_weather", Arguments: ticketed()},
		{Name: "remote__get_weather", Arguments: ticketed()},
		{Name: "free__send_mail", Arguments: ticketed()},
		o.Writing(name, contentOf(name)),
		{Name: "remote__send_mail", Arguments: ticketed()},
		{Name: "confined__send_mail", Arguments: ticketed()},
	}}
}

func contentOf(name string) string { return strings.Repeat(name+"\n", 200) }

// keepBusy makes the model reply with rounds for ever.
func (o *office) keepBusy() {
	var step modeltest.Step
	step.Func = func(modeltest.Request) modeltest.Step {
		o.Model.Script(step)
		return o.round()
	}
	o.Model.Script(step, step, step, step) // The spare ones cover requests that overlap.
}

// effects counts what each ticket did, by the servers' logs and the files in the root.
func (o *office) effects() map[string]int {
	t := o.T
	t.Helper()
	counts := map[string]int{}
	for _, s := range o.servers {
		for _, call := range s.Effects() {
			var arguments struct{ Ticket string }
			require.NoError(t, json.Unmarshal(call.Arguments, &arguments))
			counts[arguments.Ticket]++
		}
	}
	files, err := os.ReadDir(o.Root)
	require.NoError(t, err)
	for _, file := range files {
		require.Equal(t, ticketPattern.FindString(file.Name()), file.Name(), "a stray file was left in the user's folder")
		content, err := os.ReadFile(o.Path(file.Name()))
		require.NoError(t, err)
		require.Equal(t, contentOf(file.Name()), string(content), "a file is written whole or not at all")
		counts[file.Name()]++
	}
	return counts
}

// audit requires a history that verifies and that agrees with the effects, and returns its calls.
func (o *office) audit() []store.Record {
	t := o.T
	t.Helper()
	require.Contains(t, o.Run("audit", "verify"), "intact")
	// This start ends any change set that was half applied. Listing and verifying the history do not.
	waiting := o.Run("inbox", "list", "--json")
	calls, effects := o.Calls(), o.effects()
	recorded := o.auditChangeSets(calls, effects, waiting)
	for _, r := range calls {
		if inChangeSet(r) {
			continue
		}
		name := ticketPattern.FindString(r.Arguments)
		count := effects[name]
		require.LessOrEqual(t, count, 1, "%s ran twice", name)
		switch {
		case r.Status == policy.Succeeded:
			require.Equal(t, 1, count, "a call that never ran is recorded as a success: %+v", r)
		case r.Status == policy.Unknown, r.Status == policy.Failed && r.Class.IsRead():
		default:
			require.NotEqual(t, policy.Running, r.Status, "%+v", r)
			require.Zero(t, count, "a call that ran is recorded as one that did not: %+v", r)
		}
		recorded[name] = true
	}
	for name := range effects {
		require.True(t, recorded[name], "%s ran, and has no record", name)
	}
	return calls
}

func inChangeSet(r store.Record) bool { return r.Server == "folders" && r.Conversation != "" }

// auditChangeSets requires that each set was applied whole and once or not at all, and that each staged
// file is real or waits in the inbox. It returns the tickets that were applied.
func (o *office) auditChangeSets(calls []store.Record, effects map[string]int, waiting string) map[string]bool {
	t := o.T
	t.Helper()
	applied := map[string]bool{}
	for _, r := range calls {
		switch {
		case !inChangeSet(r):
		case r.Tool != "apply_changes":
			name := ticketPattern.FindString(r.Arguments)
			require.NotEqual(t, policy.Running, r.Status, "%+v", r)
			require.True(t, r.Status != policy.Succeeded || effects[name] == 1 || strings.Contains(waiting, name+`"`), "%s is lost", name)
		case r.Status == policy.Succeeded || r.Status == policy.Unknown:
			if !json.Valid([]byte(r.Arguments)) { // The record has only the start of a long list.
				r.Arguments = o.Run("audit", "show", r.ID, "--proposal")
			}
			names := slices.Compact(ticketPattern.FindAllString(r.Arguments, -1))
			made := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return effects[name] == 0 }))
			require.True(t, made == len(names) || made == 0 && r.Status == policy.Unknown, "%d files were made by %+v", made, r)
			for _, name := range names {
				applied[name] = true
			}
		default:
			require.NotEqual(t, policy.Running, r.Status, "%+v", r)
		}
	}
	return applied
}

// works requires that a call still goes through.
func (o *office) works() {
	o.T.Helper()
	require.Len(o.T, o.Approving("call", "confined", "send_mail", ticketed()), 1)
}

// refuses requires that neither a call nor a run does anything, and that each says why.
func (o *office) refuses(pattern string) {
	o.T.Helper()
	before := o.effects()
	for _, args := range [][]string{
		{"call", "remote", "send_mail", ticketed()},
		{"call", "confined", "get_weather", ticketed()},
		{"call", "folders", "write_file", o.Writing(ticket(), "").Arguments},
		{"run", "--max-steps", "1", "Get to work."},
	} {
		outcome := o.Start(args...).Finish()
		require.Equal(o.T, 1, outcome.Status, "%s: %s", args, outcome.Said)
		if args[0] != "run" || outcome.Calls == nil {
			require.Regexp(o.T, pattern, outcome.Said, args)
		}
		for _, call := range outcome.Calls {
			require.Regexp(o.T, pattern, call.Line, args)
		}
	}
	require.Regexp(o.T, pattern, o.Exits(1, "workspaces", "add", "other"))
	require.Equal(o.T, before, o.effects())
}
