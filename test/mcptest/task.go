package mcptest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tasks are files, so that they outlive a session and a restart. The mock refuses whatever the generation's rules do not allow.

// TaskFate is what becomes of a server's tasks.
type TaskFate string

// The fates.
const (
	TasksEnd       TaskFate = ""
	TasksWork      TaskFate = "work"
	TasksCancelled TaskFate = "cancelled"
	TasksForgotten TaskFate = "forgotten"
)

const tasksExtension = "io.modelcontextprotocol/tasks"

func (s *Script) hasTasks() bool {
	return slices.ContainsFunc(s.Tools, func(t Tool) bool { return t.Task })
}

func (s *Script) task(id, status string) string {
	times := `"ttl":60000,"pollInterval":20`
	if s.modern() {
		times = `"ttlMs":60000,"pollIntervalMs":20`
	}
	return fmt.Sprintf(`"taskId":%q,"status":%q,"statusMessage":"It is %[2]s.","createdAt":"2026-01-01T00:00:00Z",`+
		`"lastUpdatedAt":"2026-01-01T00:00:00Z",%s`, id, status, times)
}

func (e *engine) taskFile(id, part string) string {
	return filepath.Join(e.dir, "task-"+filepath.Base(id)+"."+part)
}

func (e *engine) readTask(id, part string) string {
	data, _ := os.ReadFile(e.taskFile(id, part))
	return string(data)
}

func (e *engine) writeTask(id, part, text string) {
	path := e.taskFile(id, part)
	if os.WriteFile(path+".new", []byte(text), 0o600) == nil {
		_ = os.Rename(path+".new", path) // It fails only once the test has ended.
	}
}

func (e *engine) startTask(script *Script, r *request) string {
	if script.modern() && (r.Params.Task != nil || !strings.Contains(r.raw, tasksExtension)) {
		return refusal(-32021, "the tasks extension is required")
	} else if !script.modern() && r.Params.Task == nil {
		return refusal(-32601, "this tool runs only as a task")
	}
	id := rand.Text()
	e.writeTask(id, "call", r.raw)
	e.log("effect", r)
	if script.modern() {
		return `"result":{"resultType":"task",` + script.task(id, "working") + `}`
	}
	return `"result":{"task":{` + script.task(id, "working") + `}}`
}

// taskState returns a task's status, with its question or its last word. The status is empty for an unknown task.
func (e *engine) taskState(ctx context.Context, script *Script, id string) (status, method, body string) {
	call := new(request)
	if json.Unmarshal([]byte(e.readTask(id, "call")), call) != nil || script.Tasks == TasksForgotten {
		return "", "", ""
	}
	tool := script.Tools[slices.IndexFunc(script.Tools, func(t Tool) bool { return t.Name == call.Params.Name })]
	method, params := tool.question()
	switch reply := e.readTask(id, "reply"); {
	case script.Tasks == TasksCancelled || e.readTask(id, "cancelled") != "":
		return "cancelled", "", refusal(-32603, "it was cancelled")
	case method != "" && (reply == "" || script.Tasks == TasksWork): // An answer may take a while to show.
		return "input_required", method, params
	case script.Tasks == TasksWork:
		return "working", "", ""
	case method != "":
		return "completed", "", textResult(reply)
	case tool.Do == Fail:
		return "failed", "", tool.run(ctx, call, nil)
	}
	return "completed", "", tool.run(ctx, call, nil)
}

func (e *engine) serveTask(ctx context.Context, script *Script, r *request, l link) string {
	id := r.Params.TaskID
	status, method, body := e.taskState(ctx, script, id)
	switch modern := script.modern(); {
	case modern && !strings.Contains(r.raw, tasksExtension):
		return refusal(-32021, "the tasks extension is required")
	case modern && r.header != nil && r.header.Get("Mcp-Name") != id:
		return refusal(-32020, "Mcp-Name must be the task's id")
	case status == "":
		return refusal(-32602, "no such task")
	case r.Method == "tasks/cancel":
		e.writeTask(id, "cancelled", "yes")
		return `"result":{` + script.task(id, "cancelled") + `}`
	case r.Method == "tasks/update" && modern:
		e.writeTask(id, "reply", string(r.Params.InputResponses["q"]))
		return `"result":{"resultType":"complete"}`
	case r.Method == "tasks/result" && !modern:
		return e.taskResult(ctx, id, l)
	case r.Method != "tasks/get":
		return refusal(-32601, "method not found")
	case modern && method != "":
		return fmt.Sprintf(`"result":{%s,"inputRequests":{"q":{"method":%q,"params":%s}}}`, script.task(id, status), method, body)
	case modern && (status == "completed" || status == "failed"):
		return `"result":{"resultType":"complete",` + script.task(id, status) + `,` + body + `}`
	}
	return `"result":{` + script.task(id, status) + `}`
}

// taskResult holds its answer back until the task has ended, and puts the task's question meanwhile.
func (e *engine) taskResult(ctx context.Context, id string, l link) string {
	for sleep(ctx, pollTime) {
		switch status, method, body := e.taskState(ctx, e.script(), id); {
		case status == "":
			return refusal(-32602, "no such task")
		case method != "" && e.readTask(id, "reply") == "":
			related := fmt.Sprintf(`{"_meta":{"io.modelcontextprotocol/related-task":{"taskId":%q}},`, id)
			e.writeTask(id, "reply", e.ask(ctx, l, method, related+body[1:]))
		case status != "working" && status != "input_required":
			return body
		}
	}
	return ""
}
