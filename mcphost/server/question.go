package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assent/mcphost/server/internal/wire"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

const (
	elicit    = "elicitation/create"
	sample    = "sampling/createMessage"
	listRoots = "roots/list"

	// codeRejected is what the specification's examples answer when the user says no.
	codeRejected = -1
	// codeAddressRequired refuses a request until the user has been to some web pages.
	codeAddressRequired = -32042
	// questionsPerRound bounds the dialogs that one answer can cause.
	questionsPerRound = 16
	// busyWait is the pause before continuing a call that asked for nothing, which is how a server sheds load.
	busyWait = 200 * time.Millisecond
)

var (
	errNobodyToAsk = errors.New("nobody can answer that here")
	errTaskLeft    = errors.New("its task is no longer followed")
)

// Answer implements [wire.Handler]: it serves the requests of servers from before 2026-07-28.
func (s *session) Answer(ctx context.Context, owner any, method string, params []byte) (result []byte, refusal *RPCError) {
	var err error
	switch method {
	case "ping":
		result = []byte("{}")
	case listRoots:
		result, err = s.listRoots()
	case elicit, sample:
		result, err = s.askDuringCall(ctx, owner, method, params)
	default:
		return nil, &RPCError{Code: jsonrpc.CodeMethodNotFound, Message: "method not found"}
	}
	if errors.Is(err, errTaskLeft) {
		return nil, nil // Any answer would settle a question that is for whoever resumes the task.
	} else if err != nil {
		return nil, &RPCError{Code: codeRejected, Message: "the request was refused"}
	}
	return result, nil
}

// askDuringCall puts a question through the call that it belongs to. Where the transport cannot
// tell which that is, all calls in flight wait, and the question moves on if its call ends first.
func (s *session) askDuringCall(ctx context.Context, owner any, method string, params []byte) ([]byte, error) {
	s.mu.Lock()
	calls := slices.DeleteFunc(slices.Clone(s.calls), func(k *call) bool { return owner != nil && owner != any(k) })
	task := rawjson.Text(member(member(member(params, "_meta"), relatedTask), "taskId"))
	ofTask := slices.IndexFunc(s.calls, func(k *call) bool { return task != "" && k.task == task })
	if ofTask >= 0 {
		calls = []*call{s.calls[ofTask]}
	}
	s.mu.Unlock()
	defer s.pause(calls...)()
	for _, k := range slices.Backward(calls) {
		result, err := k.ask(ctx, method, params)
		if ofTask >= 0 && k.ctx.Err() != nil {
			return nil, errTaskLeft
		} else if err == nil || k.ctx.Err() == nil && !errors.Is(err, errNobodyToAsk) {
			return result, err
		}
	}
	s.conn.log.note("Refused " + method + ": it belongs to no call that is running.")
	return nil, errNobodyToAsk
}

func (k *call) ask(ctx context.Context, method string, params []byte) ([]byte, error) {
	asker := map[string]Asker{elicit: k.Elicit, sample: k.Sample}[method]
	if asker == nil || k.ctx.Err() != nil {
		return nil, errNobodyToAsk
	}
	asked, cancel := context.WithCancel(k.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	select {
	case k.asking <- struct{}{}:
		defer func() { <-k.asking }()
	case <-asked.Done():
		return nil, context.Cause(asked)
	}
	result, err := asker(asked, params)
	if err == nil && !result.IsValid() {
		err = errors.New("the answer is not JSON")
	}
	return result, err
}

var errBrowserFirst = errors.New("needs you to finish a step in your browser first")

// offerAddresses puts to the user the pages that a refusal demands. Any other error stays as it is.
// The call is not sent again: nothing says when the user is done, or that a refused call did nothing.
func (k *call) offerAddresses(err error) error {
	refusal, ok := errors.AsType[*RPCError](err)
	if !ok || refusal.Code != codeAddressRequired {
		return err
	}
	pages, _ := elements(member(refusal.Data, "elicitations"))
	pages = slices.DeleteFunc(pages, func(page jsontext.Value) bool { return rawjson.Text(member(page, "mode")) != "url" })
	if len(pages) == 0 || len(pages) > questionsPerRound {
		return err
	}
	defer k.session.pause(k)()
	c := k.session.conn
	for _, page := range pages {
		c.log.note("It asks you to open " + rawjson.Text(member(page, "url")))
		if answer, err := k.ask(k.ctx, elicit, page); err != nil || rawjson.Text(member(answer, "action")) != "accept" {
			return problem.New("Its address is in the server's log.", "%s %w, and its page was not opened.", c.config.Name, errBrowserFirst)
		}
	}
	return problem.New("Try again once that is done.", "%s %w.", c.config.Name, errBrowserFirst)
}

// continuation is what the next round of a call adds to it.
type continuation struct{ responses, state []byte }

// continuation answers what a result asks for, unless it is complete.
func (k *call) continuation(result []byte) (next continuation, complete bool, err error) {
	var kind, questions []byte
	// A result that is no object is for the gate to judge.
	_ = wire.Members(result, func(name string, value []byte) {
		switch {
		case string(value) == "null":
		case name == "resultType":
			kind = value
		case name == "inputRequests":
			questions = value
		case name == "requestState":
			next.state = value
		}
	})
	switch name := k.session.conn.config.Name; {
	case kind == nil, rawjson.Text(kind) == "complete":
		return next, true, nil
	case rawjson.Text(kind) == "task" && k.session.stateless():
		return next, false, errTask
	case rawjson.Text(kind) != "input_required":
		return next, false, problem.New("Check with the service whether it did the work.",
			"%s answered with a kind of result that Assent does not know (%.40q).", name, rawjson.Text(kind))
	case questions == nil && next.state == nil:
		return next, false, wire.ErrMalformed
	}
	defer k.session.pause(k)()
	if questions != nil {
		next.responses, err = k.answerAll(questions)
	}
	if err == nil && next.responses == nil && !wire.Sleep(k.ctx, busyWait) {
		err = context.Cause(k.ctx)
	}
	return next, false, err
}

func (k *call) answerAll(questions []byte) ([]byte, error) {
	var keys []string
	var bodies [][]byte
	err := wire.Members(questions, func(key string, body []byte) { keys, bodies = append(keys, key), append(bodies, body) })
	if err != nil || len(keys) > questionsPerRound {
		return nil, wire.ErrMalformed
	}
	if len(keys) == 0 {
		return nil, nil
	}
	var responses rawjson.Object
	for i, body := range bodies {
		response, err := k.answer(rawjson.Text(member(body, "method")), member(body, "params"))
		if err != nil {
			return nil, err
		}
		responses = responses.With(keys[i], response)
	}
	return responses.Bytes(), nil
}

func (k *call) answer(method string, params []byte) ([]byte, error) {
	if method == listRoots {
		return k.session.listRoots()
	}
	if method != elicit && method != sample {
		return nil, wire.ErrMalformed
	}
	response, err := k.ask(k.session.peer.Context(), method, params)
	switch {
	case err == nil:
		return response, nil
	case k.ctx.Err() != nil:
		return nil, context.Cause(k.ctx)
	case !k.session.live():
		return nil, context.Cause(k.session.peer.Context())
	}
	// This protocol has no way to send a refusal, so the call ends here.
	return nil, problem.New("", "%s needed an answer to go on, and got none: %w.", k.session.conn.config.Name, k.session.conn.mask(err))
}
