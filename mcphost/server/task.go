package server

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assent/mcphost/server/internal/wire"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// A server may answer a tool call with a task, and give the result later. In 2026-07-28 it decides that
// itself, and tasks/get carries the task's questions and its result. In 2025-11-25 we ask for a task
// where the tool allows one, and both come through tasks/result.

const (
	tasksExtension = "io.modelcontextprotocol/tasks"
	relatedTask    = "io.modelcontextprotocol/related-task"

	// A server says how often to ask, within these bounds.
	shortestPoll, usualPoll, longestPoll = 20 * time.Millisecond, time.Second, time.Minute
	// cancelTime bounds how long Stop waits for a server to take a cancellation.
	cancelTime = 2 * time.Second
	// taskIDBytes bounds what is stored, and what travels in a header.
	taskIDBytes = 4 << 10
)

// ErrTaskOver says that a task will give no result, so that following it again is no use.
var ErrTaskOver = errors.New("gave no result")

// errTask is how a round says that its answer is a task.
var errTask = errors.New("the answer is a task")

// FollowTask waits for the result of a task that an earlier [Conn.CallTool] began, in this session or
// another. It does not send the call. Short of an answer, the delivery is always MayHaveCommitted.
func (c *Conn) FollowTask(ctx context.Context, r Request, id string) (jsontext.Value, Delivery, error) {
	s := c.sessionAt(r.Epoch)
	if s == nil {
		return nil, MayHaveCommitted, c.stale()
	}
	k, done := s.begin(ctx, r)
	defer done()
	result, delivery, err := k.follow(id, nil)
	if err != nil && ctx.Err() == nil {
		err = s.explain(err)
	}
	return result, delivery, err
}

// CancelTask asks the server to stop a task. Even if it agrees, work may have been done.
func (c *Conn) CancelTask(epoch uint64, id string) error {
	s := c.sessionAt(epoch)
	if s == nil {
		return c.stale()
	}
	ctx, cancel := context.WithTimeout(c.life, cancelTime)
	defer cancel()
	_, _, err := s.peer.Call(ctx, s.taskRequest("tasks/cancel", id, nil))
	return err
}

// mustAskForTask reports whether a call to this tool has to say that it wants a task.
func (s *session) mustAskForTask(tool []byte) bool {
	if s.stateless() || member(member(member(member(s.about.Capabilities, "tasks"), "requests"), "tools"), "call") == nil {
		return false
	}
	support := rawjson.Text(member(member(tool, "execution"), "taskSupport"))
	return support == "required" || support == "optional"
}

func (s *session) taskRequest(method, id string, responses []byte) wire.Request {
	request := wire.Request{
		Method: method, Params: s.params(rawjson.Object{}.With("taskId", rawjson.Quote(id)).With("inputResponses", responses)),
	}
	if s.mirrorsHeaders() {
		request.Header = http.Header{"Mcp-Name": {headerValue(id)}}
	}
	return request
}

// followNewTask follows the task with which a call was answered.
func (k *call) followNewTask(task []byte) ([]byte, Delivery, error) {
	id := rawjson.Text(member(task, "taskId"))
	if id == "" || len(id) > taskIDBytes {
		return nil, Answered, problem.New("Check with the service whether it did the work.",
			"%s answered with a task that has no usable id.", k.session.conn.config.Name)
	}
	k.heardOf(id, task)
	if rawjson.Text(member(task, "status")) != "working" {
		task = nil // Only tasks/get is sure to carry what goes with another status.
	}
	return k.follow(id, task)
}

func (k *call) heardOf(id string, task []byte) {
	if k.OnTask != nil {
		k.OnTask(id)
	}
	said := k.session.conn.log.clean([]byte(rawjson.Text(member(task, "statusMessage"))))
	k.session.mu.Lock()
	fresh := said != k.taskMessage
	k.taskMessage = said
	k.restartIdle()
	k.session.mu.Unlock()
	if fresh && said != "" && k.OnProgress != nil {
		k.OnProgress(Progress{Message: said})
	}
}

// outcome is what came of a request.
type outcome struct {
	result   []byte
	delivery Delivery
	err      error
}

// follow polls a task until it ends. Each answer counts as progress. The task's last known state may be nil.
func (k *call) follow(id string, task []byte) ([]byte, Delivery, error) {
	s := k.session
	s.mu.Lock()
	k.task = id
	s.mu.Unlock()
	if s.conn.config.Entry.TotalSeconds <= 0 {
		k.total.Stop()
		defer k.expire(limits.TaskTime, "the task reached its limit of").Stop()
	}
	answered := map[string]bool{}
	var fetching chan outcome
	for ; ; task = nil {
		if task == nil {
			var err error
			if task, err = k.poll(id); errors.Is(err, wire.ErrTooLarge) {
				return nil, Answered, err
			} else if err != nil {
				return nil, MayHaveCommitted, err
			}
		}
		status := rawjson.Text(member(task, "status"))
		if !s.stateless() && status != "working" && status != "cancelled" && fetching == nil {
			fetching = k.fetchResult(id)
		}
		switch {
		case status == "cancelled":
			return nil, MayHaveCommitted, k.taskOver("it was cancelled at the server")
		case (status == "completed" || status == "failed") && s.stateless():
			return endOf(task)
		case status == "completed" || status == "failed":
			return (<-fetching).ofTask()
		case status == "input_required" && s.stateless():
			if err := k.update(id, member(task, "inputRequests"), answered); err != nil {
				return nil, MayHaveCommitted, err
			}
		}
		if early, ok := k.waitForPoll(pollInterval(task), fetching); ok && (early.err == nil || early.delivery != Answered) {
			return early.ofTask()
		} else if ok {
			// Only the task's status tells its own error from a refusal to give its result.
			fetching = nil
		}
	}
}

func (o outcome) ofTask() ([]byte, Delivery, error) {
	if o.delivery == NeverSent {
		o.delivery = MayHaveCommitted // The call itself has been sent.
	}
	return o.result, o.delivery, o.err
}

func (k *call) poll(id string) ([]byte, error) {
	task, _, err := k.session.peer.Call(k.ctx, k.session.taskRequest("tasks/get", id, nil))
	refusal, refused := errors.AsType[*RPCError](err)
	if refused && (refusal.Code == jsonrpc.CodeInvalidParams || refusal.Code == jsonrpc.CodeMethodNotFound) {
		return nil, k.taskOver("the server no longer knows it")
	} else if err == nil && member(task, "status") == nil {
		return nil, wire.ErrMalformed
	} else if err == nil {
		k.heardOf(id, task)
	}
	return task, err
}

// fetchResult asks for the result, which the server holds back until the task ends. It ends with the call.
func (k *call) fetchResult(id string) chan outcome {
	request := k.session.taskRequest("tasks/result", id, nil)
	request.Owner = k
	done := make(chan outcome, 1)
	go func() {
		result, delivery, err := k.session.peer.Call(k.ctx, request)
		done <- outcome{result, delivery, err}
	}()
	return done
}

// waitForPoll waits for the next poll, unless the result comes first.
func (k *call) waitForPoll(interval time.Duration, fetching chan outcome) (_ outcome, early bool) {
	defer k.session.pause(k)()
	next := time.After(interval)
	select {
	case o := <-fetching:
		if o.err != nil && o.delivery == Answered { // A server that goes on refusing is not asked without a pause.
			wire.Sleep(k.ctx, min(interval, busyWait))
		}
		return o, true
	case <-next:
	case <-k.ctx.Done():
	case <-k.session.peer.Context().Done():
	}
	return outcome{}, false
}

func pollInterval(task []byte) time.Duration {
	for _, name := range []string{"pollIntervalMs", "pollInterval"} {
		if ms, err := strconv.ParseFloat(string(member(task, name)), 64); err == nil {
			return max(time.Duration(min(max(ms, 0), float64(longestPoll.Milliseconds())))*time.Millisecond, shortestPoll)
		}
	}
	return usualPoll
}

// endOf returns what the call would have returned, from a task that has completed or failed.
func endOf(task []byte) ([]byte, Delivery, error) {
	if result := member(task, "result"); result != nil && rawjson.Text(member(task, "status")) == "completed" {
		return result, Answered, nil
	}
	var refusal RPCError
	if json.Unmarshal(member(task, "error"), &refusal, rawjson.Lenient()) != nil {
		return nil, Answered, wire.ErrMalformed
	}
	return nil, Answered, &refusal
}

// update answers those of a task's questions that are new. A server may list one again after its answer.
func (k *call) update(id string, questions []byte, answered map[string]bool) error {
	var fresh rawjson.Object
	_ = wire.Members(questions, func(key string, body []byte) { // Without any, the next poll may bring them.
		if !answered[key] {
			answered[key], fresh = true, fresh.With(key, body)
		}
	})
	if fresh == nil {
		return nil
	}
	resume := k.session.pause(k)
	responses, err := k.answerAll(fresh.Bytes())
	resume()
	if err != nil && k.ctx.Err() == nil && k.session.live() {
		return k.taskOver("it asked a question that could not be answered")
	} else if err != nil {
		return err
	}
	_, _, err = k.session.peer.Call(k.ctx, k.session.taskRequest("tasks/update", id, responses))
	if _, refused := errors.AsType[*RPCError](err); refused {
		return nil // The task may have ended meanwhile, which the next poll will show.
	}
	return err
}

func (k *call) taskOver(because string) error {
	return problem.New("", "The task of %s %w: %s.", k.session.conn.config.Name, ErrTaskOver, because)
}
