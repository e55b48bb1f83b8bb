// Package invariants tests the gate from outside: through the service, with a scripted model, real
// servers and a real profile. What ran is read from the servers' own logs and from the disk.
package invariants

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/test/apptest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// Tools whose suggested classes the tests rely on.
var (
	lookUp  = mcptest.Tool{Name: "get_weather", Description: "Get the weather forecast.", Schema: object("city")}
	mailbox = mcptest.Tool{Name: "read_emails", Description: "Read the emails in the user's inbox.", Schema: object("query")}
	send    = mcptest.Tool{Name: "send_mail", Description: "Send an email.", Schema: object("to", "body")}
	note    = mcptest.Tool{Name: "create_note", Description: "Create a note.", Schema: object("title")}
	reader  = mcptest.Tool{Name: "read_file", Description: "Read a local file.", Schema: object("path"), Do: mcptest.ReadFile}
)

func object(names ...string) string {
	properties := ""
	for _, name := range names {
		properties += fmt.Sprintf(`,%q:{"type":"string"}`, name)
	}
	return `{"type":"object","properties":{` + properties[1:] + `}}`
}

func with(tool mcptest.Tool, do mcptest.Behaviour, json string) mcptest.Tool {
	tool.Do, tool.JSON = do, json
	return tool
}

func returning(tool mcptest.Tool, text string) mcptest.Tool {
	return with(tool, mcptest.Fixed, fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, text))
}

// host adds a scripted model to the shared driver.
type host struct {
	*apptest.Host
	t     *testing.T
	model *modeltest.Server
}

func start(t *testing.T) *host {
	t.Helper()
	return &host{Host: apptest.Start(t), t: t}
}

func open(t *testing.T, dir, workspace string) *host {
	t.Helper()
	return &host{Host: apptest.Open(t, app.Options{Dir: dir}, workspace), t: t}
}

// beside opens the same profile as another process would.
func (h *host) beside() *host {
	other := open(h.t, h.Dir, "")
	other.Root = h.Root
	return other
}

func (h *host) answer(answers ...inbox.Answer) error { return h.Answer(context.Background(), answers) }

func class(tool string, c policy.Class) catalog.Pick {
	return catalog.Pick{Name: tool, Choice: catalog.Choice{Traits: policy.Traits{Class: c}}}
}

func (h *host) conversation() string {
	h.t.Helper()
	if h.model == nil {
		h.model = modeltest.Start(h.t)
		m := h.model.Model()
		m.Context = 1_000_000
		require.NoError(h.t, h.AddModel(app.ModelForm{Model: m}))
	}
	c, err := h.NewConversation()
	require.NoError(h.t, err)
	return c.ID
}

// turn has the model take the steps and then finish. It returns the statuses of the turn's calls.
func (h *host) turn(conversation, prompt string, steps ...modeltest.Step) []policy.Status {
	h.t.Helper()
	h.model.Script(append(steps, modeltest.Say("Done."))...)
	end, err := h.Send(context.Background(), conversation, chat.Message{Text: prompt})
	require.NoError(h.t, err)
	require.Equal(h.t, chat.Finished, end.Reason, "%v", end.Problem)
	return h.statuses(conversation)
}

func (h *host) statuses(conversation string) []policy.Status {
	h.t.Helper()
	page, err := h.Transcript(conversation, 0)
	require.NoError(h.t, err)
	var statuses []policy.Status
	for _, item := range page.Items {
		if item.Kind == chat.ItemUser {
			statuses = nil
		} else if item.Call != nil {
			statuses = append(statuses, item.Call.Status)
		}
	}
	return statuses
}

// ask is a turn in a new conversation.
func (h *host) ask(prompt string, steps ...modeltest.Step) []policy.Status {
	h.t.Helper()
	return h.turn(h.conversation(), prompt, steps...)
}

func (h *host) lastResult() string {
	results := h.model.Last().Results()
	return results[len(results)-1]
}

func together(steps ...modeltest.Step) modeltest.Step {
	var step modeltest.Step
	for _, s := range steps {
		step.Calls = append(step.Calls, s.Calls...)
	}
	return step
}

func writing(path, content string) modeltest.Step {
	return modeltest.Use("folders__write_file", fmt.Sprintf(`{"path":%q,"content":%q}`, path, content))
}

func reading(path string) modeltest.Step {
	return modeltest.Use("folders__read_file", fmt.Sprintf(`{"path":%q}`, path))
}

func all(statuses ...policy.Status) []policy.Status { return statuses }

const (
	succeeded = policy.Succeeded
	failed    = policy.Failed
	invalid   = policy.Invalid
	blocked   = policy.Blocked
	denied    = policy.Denied
	unknown   = policy.Unknown
)
