package mcptest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const pollTime = 10 * time.Millisecond

// link is the way back to the client.
type link interface {
	send(message string)
	// begin sends the start of a message and no end.
	begin(part string)
	cut()
	die()
}

// request is any message from the client.
type request struct {
	ID            json.RawMessage
	Method        string
	Result, Error json.RawMessage
	Params        struct {
		Name, URI, Cursor string
		Arguments, Task   json.RawMessage
		TaskID            string
		RequestID         json.RawMessage
		InputResponses    map[string]json.RawMessage
		Meta              struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
	raw    string
	header http.Header
}

// engine is one session, whatever its transport.
type engine struct {
	dir string
	// running maps a request's id to its cancel function, and asked one of ours to its reply's channel.
	running, asked sync.Map
	lastAsked      atomic.Int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quote(text string) string { return string(must(json.Marshal(text))) }

// script is empty once the test has ended and taken its folder away.
func (e *engine) script() *Script {
	script := new(Script)
	data, _ := os.ReadFile(filepath.Join(e.dir, scriptFile))
	_ = json.Unmarshal(data, script)
	return script
}

func (e *engine) log(method string, r *request) {
	file, err := os.OpenFile(filepath.Join(e.dir, logFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcptest:", err)
		return
	}
	defer file.Close()
	_, _ = file.Write(append(must(json.Marshal(Message{Method: method, Raw: r.raw, Header: r.header, PID: os.Getpid()})), '\n'))
}

// accept logs a message, and returns the work of handling it. Accepting in order keeps the log in order.
func (e *engine) accept(ctx context.Context, data []byte, header http.Header) (*request, func(link)) {
	r := &request{raw: string(data), header: header}
	_ = json.Unmarshal(data, r) // What is not JSON is logged as an answer to nothing.
	e.log(cmp.Or(r.Method, "answer"), r)
	ctx, cancel := context.WithCancel(ctx)
	if r.Method != "" && r.ID != nil {
		e.running.Store(string(r.ID), cancel)
	}
	return r, func(l link) {
		defer cancel()
		e.handle(ctx, r, l)
	}
}

func (e *engine) handle(ctx context.Context, r *request, l link) {
	script := e.script()
	fault := e.fault(script, r.Method)
	if fault.Do != Echo && (fault.When == BeforeEffect || r.ID == nil) {
		strike(ctx, fault.Do, l)
		return
	}
	if r.Method == "" || r.ID == nil {
		e.hear(ctx, script, r, l)
		return
	}
	defer e.running.Delete(string(r.ID))
	body := e.answer(ctx, script, r, l)
	// The id comes last, as it does from the TypeScript SDK.
	answer := `{` + body + `,"jsonrpc":"2.0","id":` + string(r.ID) + `}`
	switch {
	case fault.Do != Echo:
		if fault.When == MidAnswer {
			l.begin(answer[:len(answer)/2])
		}
		strike(ctx, fault.Do, l)
	case body != "":
		l.send(answer)
	}
}

func (e *engine) fault(script *Script, method string) Fault {
	for i, fault := range script.Faults {
		if fault.On == method && (fault.Always || os.Mkdir(filepath.Join(e.dir, "struck-"+strconv.Itoa(i)), 0o700) == nil) {
			return fault
		}
	}
	return Fault{}
}

func strike(ctx context.Context, how Behaviour, l link) {
	switch how {
	case Hang:
		<-ctx.Done()
	case Garbage:
		l.send("\x1b[31m<<garbage>>")
	case Cut:
		l.cut()
	default:
		l.die()
	}
}

// hear takes a notification, or the reply to a question of ours.
func (e *engine) hear(ctx context.Context, script *Script, r *request, l link) {
	switch r.Method {
	case "":
		if reply, ok := e.asked.LoadAndDelete(string(r.ID)); ok {
			reply.(chan string) <- string(r.Result) + string(r.Error)
		}
	case "notifications/cancelled":
		if cancel, ok := e.running.Load(string(r.Params.RequestID)); ok {
			cancel.(context.CancelFunc)()
		}
	case "notifications/initialized", "notifications/roots/list_changed":
		if script.AsksRoots {
			e.ask(ctx, l, "roots/list", "{}")
		}
	}
}

func (e *engine) ask(ctx context.Context, l link, method, params string) string {
	id := quote(fmt.Sprint("q", e.lastAsked.Add(1)))
	reply := make(chan string, 1)
	e.asked.Store(id, reply)
	l.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params))
	select {
	case text := <-reply:
		return text
	case <-ctx.Done():
		return ""
	}
}

func refusal(code int, message string) string {
	return fmt.Sprintf(`"error":{"code":%d,"message":%s}`, code, quote(message))
}

// answer returns the result or error member, or "" to stay silent.
func (e *engine) answer(ctx context.Context, script *Script, r *request, l link) string {
	const info = `{"name":"mcptest","version":"1"}`
	about := `"capabilities":` + script.capabilities() + `,"instructions":` + quote(script.Instructions)
	switch {
	case r.Method == "initialize" && !script.modern():
		return fmt.Sprintf(`"result":{"protocolVersion":%q,"serverInfo":%s,%s}`, cmp.Or(script.Protocol, Legacy), info, about)
	case r.Method == "server/discover" && script.modern():
		return fmt.Sprintf(`"result":{"supportedVersions":[%q],"_meta":{"io.modelcontextprotocol/serverInfo":%s},%s}`,
			script.Protocol, info, about)
	case r.Method == "subscriptions/listen" && script.modern():
		e.watch(ctx, script.Notices, l)
		return ""
	case r.Method == "tools/call":
		return e.call(ctx, script, r, l)
	case strings.HasPrefix(r.Method, "tasks/"):
		return e.serveTask(ctx, script, r, l)
	}
	return script.lookUp(r)
}

// watch sends a notice whenever the script asks for another.
func (e *engine) watch(ctx context.Context, sent int, l link) {
	var seen []byte
	for sleep(ctx, pollTime) {
		// Parsing an unchanged script in every session would load the machine.
		now, _ := os.ReadFile(filepath.Join(e.dir, scriptFile))
		if bytes.Equal(now, seen) {
			continue
		}
		seen = now
		if wanted := e.script().Notices; wanted > sent {
			sent = wanted
			l.send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
			e.log("notice", &request{})
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Script) capabilities() string {
	capabilities := `{"tools":{"listChanged":true}`
	if s.Prompts != nil {
		capabilities += `,"prompts":{}`
	}
	if s.Resources != nil || s.Templates != nil {
		capabilities += `,"resources":{}`
	}
	if s.hasTasks() && s.modern() {
		capabilities += `,"extensions":{"` + tasksExtension + `":{}}`
	} else if s.hasTasks() {
		capabilities += `,"tasks":{"cancel":{},"requests":{"tools":{"call":{}}}}`
	}
	return capabilities + "}"
}

// lookUp answers the requests that only read the script.
func (s *Script) lookUp(r *request) string {
	list := func(field string, entries any) string {
		return fmt.Sprintf(`"result":{%q:%s}`, field, must(json.Marshal(entries)))
	}
	switch r.Method {
	case "tools/list":
		return s.toolPage(r.Params.Cursor)
	case "prompts/list":
		return list("prompts", s.Prompts)
	case "resources/templates/list":
		return list("resourceTemplates", s.Templates)
	case "resources/list":
		resources := []map[string]string{}
		for _, uri := range slices.Sorted(maps.Keys(s.Resources)) {
			resources = append(resources, map[string]string{"uri": uri, "name": uri})
		}
		return list("resources", resources)
	case "resources/read":
		if view, ok := s.Views[r.Params.URI]; ok {
			return view.result(r.Params.URI)
		}
		if text, ok := s.Resources[r.Params.URI]; ok {
			return list("contents", []map[string]string{{"uri": r.Params.URI, "mimeType": "text/plain", "text": text}})
		}
		return refusal(-32602, "no such resource")
	case "prompts/get":
		content := map[string]string{"type": "text", "text": r.Params.Name + " " + string(r.Params.Arguments)}
		return list("messages", []map[string]any{{"role": "user", "content": content}})
	}
	return refusal(-32601, "method not found")
}

func (s *Script) toolPage(cursor string) string {
	from, _ := strconv.Atoi(cursor)
	if s.RepeatCursor {
		from = 0
	}
	to := min(from+cmp.Or(s.PageSize, len(s.Tools)), len(s.Tools))
	var entries []string
	for _, tool := range s.Tools[min(from, to):to] {
		entries = append(entries, tool.definition())
	}
	next := ""
	if to < len(s.Tools) {
		next = fmt.Sprintf(`,"nextCursor":"%d"`, to)
	}
	// The long lifetime shows up a client that caches.
	return `"result":{"tools":[` + strings.Join(entries, ",") + `],"ttlMs":3600000` + next + `}`
}
