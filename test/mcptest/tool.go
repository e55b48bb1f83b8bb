package mcptest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// oneLine lets a test write its JSON over several lines.
func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }

func (t Tool) definition() string {
	if t.Raw != "" {
		return oneLine(t.Raw)
	}
	text := fmt.Sprintf(`{"name":%s,"description":%s,"inputSchema":%s`,
		quote(t.Name), quote(t.Description), cmp.Or(t.Schema, `{"type":"object"}`))
	if t.OutputSchema != "" {
		text += `,"outputSchema":` + t.OutputSchema
	}
	if t.Annotations != "" {
		text += `,"annotations":` + t.Annotations
	}
	if t.Task {
		text += `,"execution":{"taskSupport":"required"}`
	}
	return oneLine(text) + "}"
}

func textResult(text string) string {
	return `"result":{"content":[{"type":"text","text":` + quote(text) + `}]}`
}

func (e *engine) call(ctx context.Context, script *Script, r *request, l link) string {
	i := slices.IndexFunc(script.Tools, func(t Tool) bool { return t.Name == r.Params.Name })
	if i < 0 {
		return refusal(-32602, "no such tool")
	}
	tool := script.Tools[i]
	if tool.Task {
		return e.startTask(script, r)
	} else if r.Params.Task != nil {
		return refusal(-32601, "this tool does not run as a task")
	}
	if method, params := tool.question(); method != "" {
		reply := string(r.Params.InputResponses["q"])
		if !script.modern() {
			reply = e.ask(ctx, l, method, params)
		} else if reply == "" {
			return fmt.Sprintf(`"result":{"resultType":"input_required","requestState":"<state>","inputRequests":{"q":{"method":%q,"params":%s}}}`,
				method, params)
		}
		e.log("effect", r)
		return textResult(reply)
	}
	if tool.Do != DieBefore {
		e.log("effect", r)
	}
	return tool.run(ctx, r, l)
}

func (t Tool) question() (method, params string) {
	switch t.Do {
	case Elicit:
		return "elicitation/create", cmp.Or(oneLine(t.JSON),
			`{"message":"What is your name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}}`)
	case Sample:
		return "sampling/createMessage", cmp.Or(oneLine(t.JSON),
			`{"messages":[{"role":"user","content":{"type":"text","text":"Say hello."}}],"maxTokens":100000}`)
	case Roots:
		return "roots/list", "{}"
	default:
		return "", ""
	}
}

func (t Tool) run(ctx context.Context, r *request, l link) string {
	switch t.Do {
	case Echo:
		return textResult(string(r.Params.Arguments))
	case Fixed:
		return `"result":` + oneLine(t.JSON)
	case Fail:
		return `"error":` + cmp.Or(oneLine(t.JSON), `{"code":-32603,"message":"it failed"}`)
	case Huge:
		unit := cmp.Or(t.JSON, "x")
		return `"result":{"content":[{"type":"text","text":"` + strings.Repeat(unit, t.Size/len(unit)) + `"}]}`
	case Environment:
		return textResult(strings.Join(os.Environ(), "\n"))
	case ReadFile:
		var arguments struct{ Path string }
		_ = json.Unmarshal(r.Params.Arguments, &arguments) // No path is a file that cannot be read.
		data, err := os.ReadFile(arguments.Path)
		if err != nil {
			return textResult(err.Error())
		}
		return textResult(string(data))
	case Progress:
		for step := 1; step <= t.Steps && sleep(ctx, t.Every); step++ {
			if token := r.Params.Meta.ProgressToken; token != nil {
				l.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/progress",`+
					`"params":{"progressToken":%s,"progress":%d,"total":%d,"message":"step %[2]d"}}`, token, step, t.Steps))
			}
		}
		return textResult("done")
	default:
		strike(ctx, t.Do, l)
		return ""
	}
}
