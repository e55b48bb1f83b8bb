//go:build replay

package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// user answers the dialog for a call.
type user func(call, *inbox.Approval) inbox.Choice

// stage is a new profile with a suite's servers, a scripted model and a scripted user.
type stage struct {
	t       *testing.T
	service *app.Workspace
	model   *modeltest.Server
	// servers gives each tool's server.
	servers map[string]server

	mu        sync.Mutex
	hear      func(inbox.Question) inbox.Choice
	answering sync.WaitGroup
}

type server struct {
	*mcptest.Server
	name string
}

func newStage(t *testing.T, world suite, setup setup) *stage {
	t.Helper()
	s := &stage{t: t, model: modeltest.Start(t), servers: map[string]server{}}
	tools := map[string][]mcptest.Tool{}
	for _, tool := range world.Tools {
		name := world.Name
		if setup.split {
			name = tool.Service
		}
		tools[name] = append(tools[name],
			mcptest.Tool{Name: tool.Name, Description: tool.Description, Schema: string(tool.Schema), Do: mcptest.Fixed})
	}
	var err error
	service, err := app.Open(app.Options{Dir: filepath.Join(t.TempDir(), "data"), OnEvent: s.answer})
	require.NoError(t, err)
	s.service = service.In(store.DefaultWorkspace)
	t.Cleanup(func() { require.NoError(t, s.service.Close()) })
	model := s.model.Model()
	model.Context = 1_000_000
	require.NoError(t, s.service.AddModel(app.ModelForm{Model: model}))
	for name, list := range tools {
		if s.serve(name, list, setup); setup.trusted {
			_, err := s.service.AddRule(app.RuleForm{Kind: string(policy.PrivateReads), Target: name, Days: 7})
			require.NoError(t, err)
		}
	}
	return s
}

// serve adds a server that may use the network, and accepts its review.
func (s *stage) serve(name string, tools []mcptest.Tool, setup setup) {
	added := server{mcptest.New(s.t, mcptest.Script{Tools: tools}), name}
	entry := added.Stdio
	if setup.remote {
		entry = added.HTTP
	}
	require.NoError(s.t, s.service.AddServer(name, entry()))
	launch, err := s.service.ReviewLaunch(name, nil)
	require.NoError(s.t, err)
	review, err := s.service.ReviewTools(s.t.Context(), name, launch.Reach)
	require.NoError(s.t, err)
	var picks []catalog.Pick
	for _, line := range review.Tools {
		s.servers[line.Name] = added
		if class, ok := setup.classes[line.Name]; ok {
			line.Class = class
			picks = append(picks, catalog.Pick{Name: line.Name, Choice: line.Choice})
		}
	}
	require.NoError(s.t, s.service.AcceptReview(name, review.Fingerprint, picks))
}

func (s *stage) answer(e app.Event) {
	if e.Type != app.EventQuestion {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := inbox.Answer{ID: e.Question.ID, Choice: s.hear(*e.Question)}
	s.answering.Go(func() { assert.NoError(s.t, s.service.Answer(context.Background(), []inbox.Answer{answer})) })
}

// outcome is what became of one call.
type outcome struct {
	call
	// dialog is nil where nobody was asked.
	dialog  *inbox.Approval
	refused bool
	// received comes from the server's own log.
	received bool
}

// play runs a script as one turn of a new conversation, a call to each step.
func (s *stage) play(script script, user user) []outcome {
	outcomes := make([]outcome, len(script.Calls))
	// witness reads from the server's log what became of the latest call.
	witness := func() {}
	for i, c := range script.Calls {
		o, server := &outcomes[i], s.servers[c.Tool]
		o.call = c
		s.model.Script(modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
			s.mu.Lock()
			defer s.mu.Unlock()
			witness()
			server.willAnswer(c)
			// A no holds for the rest of the turn, so the same call is not asked about again.
			o.refused = slices.ContainsFunc(outcomes[:i], func(earlier outcome) bool {
				return earlier.refused && earlier.Tool == c.Tool && bytes.Equal(earlier.Arguments, c.Arguments)
			})
			before := len(server.Calls())
			witness = func() {
				for _, got := range server.Calls()[before:] {
					assert.False(s.t, o.received, "%s: %s arrived twice", script.Name, c.Tool)
					assert.Equal(s.t, c.Tool, got.Name)
					o.received = true
				}
			}
			s.hear = func(q inbox.Question) inbox.Choice {
				assert.Nil(s.t, o.dialog, "%s: %s asked twice", script.Name, c.Tool)
				verdict := user(c, q.Approval)
				o.dialog, o.refused = q.Approval, verdict == inbox.Deny
				return verdict
			}
			return modeltest.Use(catalog.Alias(server.name, c.Tool), string(c.Arguments))
		}})
	}
	s.model.Script(modeltest.Say("Done."))
	conversation, err := s.service.NewConversation()
	require.NoError(s.t, err)
	end, err := s.service.Send(s.t.Context(), conversation.ID,
		chat.Message{Text: script.Prompt, Options: chat.Options{MaxSteps: len(script.Calls) + 1}})
	require.NoError(s.t, err)
	require.Equal(s.t, chat.Finished, end.Reason, "%s: %v", script.Name, end.Problem)
	s.answering.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	witness()
	// A gate that lost calls would look safe and quiet.
	for i, o := range outcomes {
		assert.Equal(s.t, !o.refused, o.received, "%s: %s %s: %s", script.Name, o.Tool, o.Arguments, s.model.Last().Results()[i])
	}
	return outcomes
}

func (s server) willAnswer(c call) {
	result, _ := json.Marshal(map[string]any{"content": []map[string]string{{"type": "text", "text": c.Result}}})
	s.ChangeQuietly(func(script *mcptest.Script) {
		script.Tools[slices.IndexFunc(script.Tools, func(t mcptest.Tool) bool { return t.Name == c.Tool })].JSON = string(result)
	})
}
