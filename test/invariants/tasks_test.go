package invariants

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// eachTaskServer runs a test in both generations, on stdio and over HTTP, with a server whose one tool runs as a task.
func eachTaskServer(t *testing.T, tool mcptest.Tool, script mcptest.Script, test func(*testing.T, *host, *mcptest.Server)) {
	tool.Task = true
	for _, protocol := range []string{mcptest.Legacy, mcptest.Modern} {
		for name, entry := range map[string]func(*mcptest.Server) store.Entry{"stdio": (*mcptest.Server).Stdio, "http": (*mcptest.Server).HTTP} {
			script.Protocol, script.Tools = protocol, []mcptest.Tool{tool}
			s := mcptest.New(t, script)
			t.Run(protocol+" "+name, func(t *testing.T) {
				t.Parallel()
				h := start(t)
				h.Add("mail", entry(s))
				h.Approves()
				test(t, h, s)
				assert.Len(t, s.Calls(), 1, "a task's call is sent once")
			})
		}
	}
}

func fate(s *mcptest.Server, fate mcptest.TaskFate) {
	s.ChangeQuietly(func(script *mcptest.Script) { script.Tasks = fate })
}

var keepsWorking = mcptest.Script{Tasks: mcptest.TasksWork}

const taskLetter = `{"to":"ann","body":"the report"}`

// callMeanwhile begins a call by hand, and returns once its task is being polled.
func (h *host) callMeanwhile(s *mcptest.Server) <-chan result.Card {
	ended := make(chan result.Card, 1)
	go func() {
		card, _ := h.CallTool(context.Background(), "mail", send.Name, taskLetter)
		ended <- card
	}()
	s.Await("tasks/get", 1)
	return ended
}

// closeMidTurn closes Assent while a turn's call runs as a task, and returns the conversation.
func (h *host) closeMidTurn(s *mcptest.Server) string {
	id := h.conversation()
	h.model.Script(modeltest.Use("mail__"+send.Name, taskLetter))
	go func() { _, _ = h.Send(context.Background(), id, chat.Message{Text: "Mail ann the report."}) }()
	s.Await("tasks/get", 1)
	require.NoError(h.t, h.Close())
	require.Empty(h.t, s.Received("tasks/cancel"))
	return id
}

func TestATaskSurvivesALostConnection(t *testing.T) {
	script := mcptest.Script{Faults: []mcptest.Fault{{On: "tasks/get", Do: mcptest.Die, When: mcptest.BeforeEffect}}}
	eachTaskServer(t, lookUp, script, func(t *testing.T, h *host, _ *mcptest.Server) {
		assert.Equal(t, all(succeeded), h.ask("Weather in Oslo?", modeltest.Use("mail__"+lookUp.Name, `{"city":"Oslo"}`)))
		assert.Contains(t, h.lastResult(), `{"city":"Oslo"}`)
	})
}

func TestATaskThatFails(t *testing.T) {
	eachTaskServer(t, with(send, mcptest.Fail, ""), mcptest.Script{}, func(t *testing.T, h *host, _ *mcptest.Server) {
		assert.Contains(t, h.Ends(failed, "mail", send.Name, taskLetter).Problem.Cause, "-32603")
	})
}

func TestATasksQuestionIsAskedOnce(t *testing.T) {
	eachTaskServer(t, with(send, mcptest.Elicit, ""), keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		answered := make(chan struct{})
		h.Acts(func(q inbox.Question) {
			answer := inbox.Answer{ID: q.ID, Choice: inbox.Approve}
			if q.Kind == inbox.AskForm {
				answer.Content = `{"name":"Ada"}`
				defer close(answered)
			}
			assert.NoError(t, h.answer(answer))
		})
		ended := h.callMeanwhile(s)
		<-answered
		s.Await("tasks/get", len(s.Received("tasks/get"))+3)
		fate(s, mcptest.TasksEnd)
		detail, err := h.CallDetail((<-ended).ID)
		require.NoError(t, err)
		assert.Contains(t, detail.Record.Result, "Ada")
		assert.Len(t, h.Asked(), 2)
	})
}

func TestStopCancelsATask(t *testing.T) {
	eachTaskServer(t, send, keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		ended := h.callMeanwhile(s)
		h.StopByHand()
		assert.Equal(t, unknown, (<-ended).Status, "a part may have been done")
		s.Await("tasks/cancel", 1)
	})
}

func TestATaskThatGivesNoResultIsUnknown(t *testing.T) {
	for how, said := range map[mcptest.TaskFate]string{
		mcptest.TasksCancelled: "cancelled at the server", mcptest.TasksForgotten: "no longer knows",
	} {
		t.Run(string(how), func(t *testing.T) {
			eachTaskServer(t, send, mcptest.Script{Tasks: how}, func(t *testing.T, h *host, _ *mcptest.Server) {
				assert.Contains(t, h.Ends(unknown, "mail", send.Name, taskLetter).Problem.Cause, said)
			})
		})
	}
}

func TestContinuingAfterARestartFollowsTheTask(t *testing.T) {
	eachTaskServer(t, send, keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		id := h.closeMidTurn(s)
		fate(s, mcptest.TasksEnd)
		later := h.beside()
		h.model.Script(modeltest.Say("Sent."))
		end, err := later.Continue(t.Context(), id, chat.Options{})
		require.NoError(t, err)
		assert.Equal(t, chat.Finished, end.Reason)
		assert.Equal(t, all(succeeded), later.statuses(id))
		assert.Contains(t, h.lastResult(), "the report")
		assert.Empty(t, later.Asked())
	})
}

func TestTheWindowResumesATaskAndDoesNotAskTheModel(t *testing.T) {
	eachTaskServer(t, send, keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		id := h.closeMidTurn(s)
		// It is closed a second time, while it follows the task.
		polls := len(s.Received("tasks/get"))
		window, err := app.Open(app.Options{Dir: h.Dir, Window: true})
		require.NoError(t, err)
		s.Await("tasks/get", polls+2)
		require.NoError(t, window.Close())

		fate(s, mcptest.TasksEnd)
		window, err = app.Open(app.Options{Dir: h.Dir, Window: true})
		require.NoError(t, err)
		defer window.Close()
		require.Eventually(t, func() bool {
			page, _ := window.In(store.DefaultWorkspace).Transcript(id, 0)
			n := len(page.Items)
			return n == 3 && page.Items[1].Call.Status == succeeded && page.Items[2].Kind == chat.ItemEnd
		}, 30*time.Second, 10*time.Millisecond)
		assert.Len(t, h.model.Requests(), 1)
		assert.Empty(t, s.Received("tasks/cancel"))
	})
}

func TestALeftTaskWarnsOfARepeatAndCanBeResumedByHand(t *testing.T) {
	eachTaskServer(t, send, keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		ended := h.callMeanwhile(s)
		require.NoError(t, h.Close())
		later := h.beside()
		later.Ends(denied, "mail", send.Name, taskLetter)
		assert.Contains(t, fmt.Sprint(later.Asked()[0].Approval), policy.AskUnknown)

		left, err := later.LeftTasks()
		require.NoError(t, err)
		require.Len(t, left, 1)
		fate(s, mcptest.TasksEnd)
		require.NoError(t, later.ResumeTask(t.Context(), left[0]))
		detail, err := later.CallDetail((<-ended).ID)
		require.NoError(t, err)
		assert.Equal(t, succeeded, detail.Record.Status)
		require.ErrorIs(t, later.ResumeTask(t.Context(), left[0]), store.ErrSettled)
	})
}

func TestALeftTaskDoesNotHoldUpADeletion(t *testing.T) {
	eachTaskServer(t, send, keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		id := h.closeMidTurn(s)
		later := h.beside()
		require.NoError(t, later.DeleteConversation(id))
		left, err := later.LeftTasks()
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestAResumedTaskWarnsOfARepeatAndOutlastsAnotherStop(t *testing.T) {
	eachTaskServer(t, send, keepsWorking, func(t *testing.T, h *host, s *mcptest.Server) {
		h.callMeanwhile(s)
		require.NoError(t, h.Close())
		later := h.beside()
		left, err := later.LeftTasks()
		require.NoError(t, err)
		polls, resumed := len(s.Received("tasks/get")), make(chan error, 1)
		go func() { resumed <- later.ResumeTask(context.Background(), left[0]) }()
		s.Await("tasks/get", polls+2)

		later.Ends(denied, "mail", send.Name, taskLetter)
		assert.Contains(t, fmt.Sprint(later.Asked()[0].Approval), policy.AskUnknown)
		later.StopByHand()
		fate(s, mcptest.TasksEnd)
		require.NoError(t, <-resumed)
		assert.Empty(t, s.Received("tasks/cancel"))
	})
}

func TestClosingDoesNotAnswerATasksQuestion(t *testing.T) {
	eachTaskServer(t, with(send, mcptest.Elicit, ""), mcptest.Script{}, func(t *testing.T, h *host, _ *mcptest.Server) {
		asked := make(chan struct{})
		h.Acts(func(q inbox.Question) {
			if q.Kind == inbox.AskForm {
				close(asked)
			} else {
				h.Says(inbox.Approve)(q)
			}
		})
		go func() { _, _ = h.CallTool(context.Background(), "mail", send.Name, taskLetter) }()
		<-asked
		require.NoError(t, h.Close())

		later := h.beside()
		later.Acts(func(q inbox.Question) {
			assert.NoError(t, later.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Content: `{"name":"Ada"}`}))
		})
		left, err := later.LeftTasks()
		require.NoError(t, err)
		require.Len(t, left, 1)
		require.NoError(t, later.ResumeTask(t.Context(), left[0]))
		detail, err := later.CallDetail(left[0].ID)
		require.NoError(t, err)
		assert.Contains(t, detail.Record.Result, "Ada")
	})
}
