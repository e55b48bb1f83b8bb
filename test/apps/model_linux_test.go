//go:build apps

package apps

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

type object = map[string]any

// move is a scripted model's reply: a call to a tool, or with no tool its last words.
type move struct{ tool, arguments string }

// named puts an app's prefix before one of Assent's tools, whose names hold two underscores. Any other is the app's own.
func (m move) named(prefix string) string {
	if !strings.Contains(m.tool, "__") {
		return m.tool
	}
	return prefix + m.tool
}

// model answers the three apps in their providers' formats. The mocks in modeltest take only what Assent itself sends.
type model struct {
	url string
	// requests has the body of each request that offers tools, which then waits for a move.
	requests chan string
	moves    chan move
	serial   atomic.Int32
}

func startModel(t *testing.T) *model {
	m := &model{requests: make(chan string), moves: make(chan move)}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var format func(move, string) []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		format = anthropicEvents
	case strings.HasSuffix(path, "/responses"):
		format = responsesEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		format = geminiEvents
	default:
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	var request struct{ Tools []json.RawMessage }
	var next move
	if json.Unmarshal(body, &request) == nil && len(request.Tools) > 0 {
		select {
		case m.requests <- string(body):
		case <-r.Context().Done():
			return
		}
		select {
		case next = <-m.moves:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range format(next, fmt.Sprint("call_", m.serial.Add(1))) {
		if kind, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

const finalAnswer = "All done."

func anthropicEvents(next move, id string) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": finalAnswer}, "end_turn"
	if next.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": next.named("mcp__assent__"), "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": next.arguments}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responsesEvents(next move, id string) []object {
	item := object{
		"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": finalAnswer}},
	}
	if next.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": next.tool, "arguments": next.arguments}
	}
	if next.named("ours") != next.tool {
		item["namespace"] = "mcp__assent"
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{
			"id": "resp_" + id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
		}},
	}
}

func geminiEvents(next move, _ string) []object {
	part := object{"text": finalAnswer}
	if next.tool != "" {
		part = object{"functionCall": object{"name": next.named("mcp_assent_"), "args": json.RawMessage(next.arguments)}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
