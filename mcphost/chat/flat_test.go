package chat_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/test/modeltest"
)

// BenchmarkLongTurn reports the live heap during one turn of 2,000 steps, each of which reads 30 kB. The first
// replaces a file, so that the gate keeps track of all that is read. The model is a bare one, since a mock keeps every request.
func BenchmarkLongTurn(b *testing.B) {
	for b.Loop() {
		h := newHost(b, modeltest.Start(b))
		path, step := h.write("a.txt", strings.Repeat("Thirty bytes are in this line\n", 1000)), 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := io.ReadAll(r.Body)
			delta := `"content":"So far, reads."},"finish_reason":"stop"`
			if strings.Contains(string(request[:100]), `"tools"`) {
				name, arguments := "folders__read_file", fmt.Sprintf(`{"path":%q,"end_line":%d}`, path, 1000+step)
				if step++; step == 1 {
					name, arguments = "folders__write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, h.write("b.txt", "b"))
				}
				delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"c%d","function":{"name":%q,"arguments":%q}}]},"finish_reason":"tool_calls"`,
					step, name, arguments)
				if step%500 == 0 {
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					b.ReportMetric(float64(memory.HeapAlloc)/1e6, fmt.Sprintf("MB@%04d", step))
				}
			}
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{%s}]}\n\ndata: [DONE]\n\n", delta)
		}))
		h.model.URL = server.URL
		end, err := h.Send(b.Context(), h.id, chat.Message{Text: "Go", Options: chat.Options{MaxSteps: 2000}}, func(chat.Update) {})
		require.NoError(b, err)
		require.Equal(b, chat.StepLimit, end.Reason, end.Problem)
		server.Close()
	}
}
