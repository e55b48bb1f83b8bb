package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/server/internal/wire"
	"assent/mcphost/sites"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// Request is a tool call, a resource read or a prompt fetch. Only Name and Epoch are required.
type Request struct {
	// Name is the tool's or prompt's name, or the resource's URI.
	Name string
	// Arguments is a JSON object. It reaches the wire as it is, but for line ends between its tokens on stdio.
	Arguments jsontext.Value
	// Tool is the pinned definition, which says what to repeat in HTTP headers.
	Tool jsontext.Value
	// Epoch is the session whose offer was checked. The request goes to no other.
	Epoch uint64
	// Meta gives members of _meta, afresh for each sending. Its error stops that sending.
	Meta func() (map[string]any, error)
	// Idle and Total default to the entry's times, then to the stated limits. A question pauses Idle.
	Idle, Total time.Duration
	// OnProgress must return quickly.
	OnProgress func(Progress)
	// OnTask is told the id of the task that the call became, at once and at each report on it. [Conn.FollowTask] takes it.
	OnTask func(id string)
	// Elicit and Sample answer the server's questions. Without them it is refused.
	Elicit, Sample Asker
	// AskSite takes the place of the configured [sites.Policy.Ask] while the call is in flight.
	AskSite func(context.Context, sites.Contact)
	// Blocked are hosts that the server is kept from, with their subdomains, beyond the configured ones.
	// That lasts until a later call takes this one's place, since a server can go on working after it has answered.
	Blocked []string
	// OnKeptFrom hears of each connection that is refused while the call is in flight.
	OnKeptFrom func(sites.Site)
}

// Asker turns the raw params of a server's question into the raw result. Its context ends
// with the call, or when the server withdraws the question. An error refuses the question,
// and its text is not shown to the server. One call's questions come one at a time.
type Asker func(ctx context.Context, params jsontext.Value) (jsontext.Value, error)

// Progress is a server's report on a call. Total is zero when it is unknown.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

// CallTool sends a call once and returns its raw result. Only the gate may use it.
func (c *Conn) CallTool(ctx context.Context, r Request) (jsontext.Value, Delivery, error) {
	return c.send(ctx, "tools/call", "name", r)
}

// ReadResource is [Conn.CallTool] for the resource whose URI is r.Name.
func (c *Conn) ReadResource(ctx context.Context, r Request) (jsontext.Value, Delivery, error) {
	r.Arguments = nil
	return c.send(ctx, "resources/read", "uri", r)
}

// GetPrompt is [Conn.CallTool] for a prompt.
func (c *Conn) GetPrompt(ctx context.Context, r Request) (jsontext.Value, Delivery, error) {
	return c.send(ctx, "prompts/get", "name", r)
}

// call is a request in flight, through all its rounds.
type call struct {
	Request
	session *session
	ctx     context.Context
	token   string
	// asking holds a value while a question is open.
	asking chan struct{}
	// The session's lock guards the idle timer and the count of what holds it.
	idle   *time.Timer
	pauses int
	total  *time.Timer
	// expire starts a timer that ends the call.
	expire func(after time.Duration, how string) *time.Timer
	// task is the id of the task that it became, and taskMessage that task's last message. The session's lock guards both.
	task, taskMessage string
}

func (c *Conn) send(ctx context.Context, method, nameField string, r Request) (jsontext.Value, Delivery, error) {
	s := c.sessionAt(r.Epoch)
	if s == nil {
		return nil, NeverSent, c.stale()
	}
	if args := r.Arguments; len(args) > 0 && (args.Kind() != '{' || !args.IsValid()) {
		return nil, NeverSent, problem.New("Correct them and try again.", "The arguments are not one JSON object.")
	}
	request := wire.Request{Method: method, Effect: true}
	if s.mirrorsHeaders() {
		var err error
		if request.Header, err = mirrorHeaders(r); err != nil {
			return nil, NeverSent, problem.New("Tell the server's author.", "%s cannot be called: %w.", r.Name, err)
		}
	}
	select {
	case <-s.listening:
	case <-ctx.Done():
		return nil, NeverSent, context.Cause(ctx)
	}
	s.awaitRoots(ctx)
	k, done := s.begin(ctx, r)
	defer done()
	request.Owner = k
	result, delivery, err := k.rounds(request, nameField)
	if err != nil && ctx.Err() == nil {
		err = s.explain(err)
	}
	if err == nil && c.State().SignIn {
		c.update(func() { // What it may do still works, or another process has signed in.
			if c.current == s {
				c.state = State{Phase: Ready}
			}
		})
	}
	return result, delivery, err
}

// begin starts a call's clocks, and opens it to progress and questions.
func (s *session) begin(ctx context.Context, r Request) (k *call, done func()) {
	config := &s.conn.config
	r.Idle = cmp.Or(r.Idle, seconds(config.Entry.IdleSeconds, limits.CallIdle))
	r.Total = cmp.Or(r.Total, seconds(config.Entry.TotalSeconds, limits.CallTotal))
	ctx, cancel := context.WithCancelCause(ctx)
	expire := func(after time.Duration, how string) *time.Timer {
		return time.AfterFunc(after, func() {
			cancel(problem.New("If it needs longer, raise its time limits in its settings.", "%s %w: %s %v.", config.Name, ErrTimeout, how, after))
		})
	}
	k = &call{Request: r, session: s, ctx: ctx, asking: make(chan struct{}, 1), idle: expire(r.Idle, "it showed no progress for")}
	k.total, k.expire = expire(r.Total, "the call reached its limit of"), expire
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastToken++
	k.token = strconv.FormatInt(s.lastToken, 10)
	s.calls, s.lastBlocked = append(s.calls, k), r.Blocked
	s.cutBlocked()
	return k, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls = slices.DeleteFunc(s.calls, func(other *call) bool { return other == k })
		k.total.Stop()
		k.idle.Stop()
		k.pauses++ // Nothing starts the timer again.
		cancel(nil)
	}
}

// rounds sends the request, and continues it for as long as the server asks for input.
func (k *call) rounds(request wire.Request, nameField string) ([]byte, Delivery, error) {
	// Once a round has been answered, the request as a whole is no longer unsent.
	unsent := NeverSent
	var next continuation
	var task []byte
	isTool := request.Method == "tools/call"
	if isTool && k.session.mustAskForTask(k.Tool) {
		task = fmt.Appendf(nil, `{"ttl":%d}`, limits.TaskTime.Milliseconds())
	}
	for range limits.RoundsPerCall {
		meta, err := k.meta()
		if err != nil {
			return nil, unsent, problem.Of(err)
		}
		request.Params = rawjson.Object{}.With(nameField, rawjson.Quote(k.Name)).With("arguments", k.Arguments).With("task", task).
			With("inputResponses", next.responses).With("requestState", next.state).With("_meta", meta).Bytes()
		result, delivery, err := k.session.peer.Call(k.ctx, request)
		if delivery == NeverSent {
			return nil, unsent, err
		} else if err != nil {
			return nil, delivery, k.offerAddresses(err)
		}
		unsent = Answered
		if task != nil && member(result, "task") != nil {
			return k.followNewTask(member(result, "task"))
		}
		var complete bool
		if next, complete, err = k.continuation(result); complete {
			return result, Answered, nil
		} else if errors.Is(err, errTask) && isTool {
			return k.followNewTask(result)
		} else if errors.Is(err, errTask) {
			return nil, Answered, wire.ErrMalformed
		} else if err != nil {
			return nil, Answered, err
		}
	}
	return nil, Answered, problem.New("Tell the server's author.",
		"%s still asked for more input after %d rounds.", k.session.conn.config.Name, limits.RoundsPerCall)
}

func (k *call) meta() ([]byte, error) {
	meta := rawjson.Object{}.With("progressToken", []byte(k.token))
	if k.session.stateless() {
		meta = append(meta, statelessMeta()...).With("io.modelcontextprotocol/logLevel", []byte(`"info"`))
	}
	if k.Meta == nil {
		return meta.Bytes(), nil
	}
	members, err := k.Meta()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value, err := json.Marshal(members[name])
		if err != nil {
			return nil, fmt.Errorf("encoding _meta: %w", err)
		}
		meta = meta.With(name, value)
	}
	return meta.Bytes(), nil
}

func (s *session) progressed(params []byte) {
	token := string(bytes.Trim(member(params, "progressToken"), `"`))
	var report func(Progress)
	s.mu.Lock()
	for _, k := range s.calls {
		if k.token == token {
			report = k.OnProgress
			k.restartIdle()
		}
	}
	s.mu.Unlock()
	var progress Progress
	if report != nil && json.Unmarshal(params, &progress, rawjson.Lenient()) == nil {
		progress.Message = s.conn.log.clean([]byte(progress.Message))
		report(progress)
	}
}

func (k *call) restartIdle() {
	if k.pauses == 0 {
		k.idle.Reset(k.Idle)
	}
}

// pause stops the calls' idle timers while a person thinks.
func (s *session) pause(calls ...*call) (resume func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range calls {
		k.pauses++
		k.idle.Stop()
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, k := range calls {
			k.pauses--
			k.restartIdle()
		}
	}
}
