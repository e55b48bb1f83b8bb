package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/apps"
	"assent/mcphost/chat/toolbox"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	// watchEvery is how soon an app hears of a change that another process made to the tools.
	watchEvery = 500 * time.Millisecond
	// drainTime is how long the requests that came just before the end of the input have to be answered, or cancelled.
	drainTime = 250 * time.Millisecond
	// everyTool is the one tool that the SDK knows. Its registry would refuse schemas that review accepts, and could neither
	// take a call to an unlisted tool nor tell the gate of one to a withheld tool.
	everyTool = "gate"
)

// Options say whom a connection serves.
type Options struct {
	Workspace string
	// As names the app. Where it is empty, the app's own word is taken.
	As string
	// Wait, unless it is zero, is how long a request is held, in place of the app's own limit.
	Wait time.Duration
	// Idle, unless it is zero, takes the place of [DefaultIdle].
	Idle    time.Duration
	Version string
	// OnProblem hears of what fails outside any request.
	OnProblem func(error)
}

// connection serves one app.
type connection struct {
	options Options
	server  *mcp.Server
	// configTurn is a turn outside any conversation, which only tells the configuration.
	configTurn *gate.Turn
	calls      conversation
	// requests counts the calls that the app waits for.
	requests atomic.Int32

	identify sync.Once
	limits   apps.Limits

	mu sync.Mutex
	// tools is nil until the app is known. told is the list that it last got or was told to get.
	tools *toolList
	told  []*mcp.Tool
}

// Serve speaks MCP until the input or ctx ends. Open questions and staged changes are then left in the inbox.
func (g Gateway) Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	closing := func() { end(inbox.ErrClosing) }
	defer closing()
	defer context.AfterFunc(ctx, closing)()

	c := &connection{options: options, configTurn: g.Gate.Begin(gate.Scope{Workspace: options.Workspace})}
	c.calls.Gateway, c.calls.life, c.calls.workspace, c.calls.idle = g, life, options.Workspace, cmp.Or(options.Idle, DefaultIdle)
	config, err := c.configTurn.SyncConfig()
	if err != nil {
		return err
	}
	available, err := toolbox.AvailableIn(config)
	if err != nil {
		return err
	}
	c.server = mcp.NewServer(&mcp.Implementation{Name: apps.ServerName, Title: "Assent", Version: options.Version}, &mcp.ServerOptions{
		Instructions: instructions(available), Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	c.announce()
	c.server.AddReceivingMiddleware(c.route)
	session, err := c.server.Connect(life, newStdio(in, out, func() {
		c.awaitRequests()
		closing()
	}), nil)
	if err != nil {
		return err
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		c.watch(life)
		_ = session.Close() // Wait reports what went wrong.
	})
	if err = session.Wait(); err != nil && life.Err() == nil {
		err = problem.New("", "The connection to the app ended: %w.", err)
	} else {
		err = nil
	}
	closing()
	watching.Wait()
	return errors.Join(err, c.calls.close())
}

// awaitRequests gives the last messages a moment. A cancellation among them must still withdraw its question.
func (c *connection) awaitRequests() {
	const step = drainTime / 10
	for waited := time.Duration(0); waited < drainTime && (waited == 0 || c.requests.Load() > 0); waited += step {
		time.Sleep(step)
	}
}

// announce registers the SDK's one tool, anew. That makes it tell a connected app that the list has changed.
func (c *connection) announce() { c.server.AddTool(define(everyTool, "", "", ""), c.answer) }

// watch does what is due between requests, until the connection ends.
func (c *connection) watch(life context.Context) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for last := ""; ; {
		select {
		case <-ticker.C:
		case <-life.Done():
			return
		}
		if err := errors.Join(c.announceChanges(), c.calls.endTurnWhenIdle()); err != nil && err.Error() != last {
			last = err.Error()
			c.options.OnProblem(err)
		}
	}
}

func (c *connection) announceChanges() error {
	c.mu.Lock()
	before, told := c.tools, c.told
	c.mu.Unlock()
	if before == nil || told == nil {
		return nil
	}
	c.calls.Roster.Settle(c.options.Workspace)
	now, err := c.currentTools()
	if err == nil && c.noteListSent(now.listed) {
		c.announce()
	}
	return err
}

// noteListSent notes the list that the app is about to have, and reports whether it is another.
func (c *connection) noteListSent(list []*mcp.Tool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := !reflect.DeepEqual(c.told, list)
	c.told = list
	return changed
}

// currentTools returns the tools that the app may use now. It reads only the pins, so it waits for no server.
func (c *connection) currentTools() (*toolList, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	config, err := c.configTurn.SyncConfig()
	if err != nil || (c.tools != nil && c.tools.config == config) {
		return c.tools, err
	}
	now, err := newOffer(config, c.limits)
	if err == nil {
		c.tools = now
	}
	return now, err
}

// knownTools returns the tool list whose names the app uses in its calls. The gate decides whether a tool may still be used.
func (c *connection) knownTools() (*toolList, error) {
	c.mu.Lock()
	known := c.tools
	c.mu.Unlock()
	if known != nil {
		return known, nil
	}
	return c.currentTools()
}

// identifyApp settles which app this is, at its first request for tools.
func (c *connection) identifyApp(client *mcp.Implementation) {
	c.identify.Do(func() {
		name := c.options.As
		if name == "" && client != nil {
			name = client.Name
		}
		c.calls.app, c.limits = apps.Identify(name)
		c.limits.Wait = cmp.Or(c.options.Wait, c.limits.Wait)
	})
}

// calledName is the key under which a request's context holds the name of the tool that was called.
type calledName struct{}

// route lists the tools itself, and sends every call to [everyTool].
func (c *connection) route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
		switch r := r.(type) {
		case *mcp.ListToolsRequest:
			c.identifyApp(r.ClientInfo())
			c.calls.Roster.Settle(c.options.Workspace)
			o, err := c.currentTools()
			if err != nil {
				return nil, err
			}
			c.noteListSent(o.listed)
			return &mcp.ListToolsResult{Tools: o.listed, Cacheable: mcp.Cacheable{CacheScope: "private"}}, nil
		case *mcp.CallToolRequest:
			if r.Params != nil {
				ctx, r.Params.Name = context.WithValue(ctx, calledName{}, r.Params.Name), everyTool
			}
		}
		return next(ctx, method, r)
	}
}

// answer handles a tool call. It returns a refusal as a result and not as an error, so that the app's model gets to read it.
func (c *connection) answer(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c.requests.Add(1)
	defer c.requests.Add(-1)
	c.identifyApp(r.ClientInfo())
	o, err := c.knownTools()
	if err != nil {
		return outcome{err: err}.answer(), nil
	}
	name, _ := ctx.Value(calledName{}).(string)
	arguments := []byte(r.Params.Arguments)
	if name == callTool {
		var inner struct {
			Name      string         `json:"name"`
			Arguments jsontext.Value `json:"arguments"`
		}
		if json.Unmarshal(arguments, &inner) != nil || inner.Name == "" {
			return misfit(name), nil
		}
		name, arguments = inner.Name, inner.Arguments
	}
	if toolbox.IsHostTool(name) {
		return c.hostTool(name, arguments), nil
	}
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	return c.calls.do(ctx, inbox.Call{Alias: o.alias(name), Arguments: arguments}, c.limits.Wait, &request{progressOf(ctx, r)}).answer(), nil
}

// progressOf passes a server's reports on, if the app asked for them. The protocol lets them only grow.
func progressOf(ctx context.Context, r *mcp.CallToolRequest) func(result.Progress) {
	var mu sync.Mutex
	token, reached := r.Params.GetProgressToken(), -1.0
	return func(p result.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if token != nil && p.Done > reached {
			reached = p.Done
			// An app that cannot be reached ends the connection.
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message,
			})
		}
	}
}

// hostTool answers a call that never leaves the process.
func (c *connection) hostTool(name string, text []byte) *mcp.CallToolResult {
	var arguments struct {
		Query  string `json:"query"`
		Call   string `json:"call"`
		Offset int    `json:"offset"`
	}
	switch err := json.Unmarshal(text, &arguments); {
	case err == nil && name == toolbox.FindTool && arguments.Query != "":
		o, err := c.currentTools()
		if err != nil {
			return outcome{err: err}.answer()
		}
		return say(o.find(arguments.Query))
	case err != nil || name != result.PageTool || arguments.Call == "" || arguments.Offset < 0:
		return misfit(name)
	}
	_, seen := c.calls.stored()
	if seen == nil {
		return refuse("Error: no call has been made on this connection.")
	}
	page, err := seen.Page(arguments.Call, arguments.Offset, limits.ResultBytes)
	if err != nil {
		return refuse("Error: " + err.Error() + ".")
	}
	return say(page)
}

func misfit(name string) *mcp.CallToolResult {
	return refuse("The arguments do not fit the schema of " + name + ". Correct them and call it again.")
}
