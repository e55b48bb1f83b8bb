package model

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/limits"
	"assent/policy/rawjson"
	"assent/store"
)

const streamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"

// piped returns a thread whose requests all get the same bytes over a connection
// in memory, which fake time needs.
func piped(t testing.TB, api, answer string) *Thread {
	t.Helper()
	c, err := New(store.Model{API: api, URL: "http://127.0.0.1/v1", ID: "any"}, "dummy")
	require.NoError(t, err)
	t.Cleanup(c.Close)
	c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			for in := bufio.NewReaderSize(far, 64<<10); ; {
				req, err := http.ReadRequest(in)
				if err != nil {
					return
				}
				_, _ = io.Copy(io.Discard, req.Body)
				_, _ = io.WriteString(far, answer)
			}
		}()
		return near, nil
	}
	thread := c.Thread(ThreadOptions{})
	thread.Add(Message{Role: User, Text: "Go."})
	return thread
}

func TestASilentModelTimesOut(t *testing.T) {
	for _, answer := range []string{"", streamHead + "\r\ndata: {}\n\n"} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := piped(t, Chat, answer).Reply(t.Context(), Watcher{})
			require.ErrorContains(t, err, "did not answer in time")
			assert.Equal(t, limits.ModelIdle, time.Since(start))
		})
	}
}

func TestKeepAlivesAreASignOfLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		thread := piped(t, Chat, "")
		thread.client.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			near, server := net.Pipe()
			go func() {
				defer server.Close()
				_, _ = server.Read(make([]byte, 64<<10))
				_, _ = io.WriteString(server, streamHead+"\r\n")
				for range 4 {
					time.Sleep(limits.ModelIdle / 2)
					_, _ = io.WriteString(server, ": reading the prompt\n\n")
				}
				_, _ = io.WriteString(server, `data: {"choices":[{"delta":{"content":"Hi"}}]}`+"\n\ndata: [DONE]\n\n")
			}()
			return near, nil
		}
		reply, err := thread.Reply(t.Context(), Watcher{})
		require.NoError(t, err)
		assert.Equal(t, "Hi", reply.Message.Text)
	})
}

func TestAStreamLeftOpenAfterItsEndIsWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer := streamHead + "\r\n" + `data: {"choices":[{"delta":{"content":"Hi"}}]}` + "\r\n\r\n: comment\n\ndata: [DONE]\n\n"
		reply, err := piped(t, Chat, answer).Reply(t.Context(), Watcher{})
		require.NoError(t, err)
		assert.Equal(t, "Hi", reply.Message.Text)
	})
}

func TestWaitsDoubleWhenOverloadComesInTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer := streamHead + "\r\n" + `data: {"type":"error","error":{"type":"overloaded_error"}}` + "\n\n"
		var waits []time.Duration
		_, err := piped(t, Anthropic, answer).Reply(t.Context(),
			Watcher{Retry: func(_ string, wait time.Duration) { waits = append(waits, wait) }})
		require.ErrorContains(t, err, "overloaded")
		assert.Equal(t, []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}, waits)
	})
}

// FuzzEvents checks that whatever a provider streams can be sent back as valid JSON.
func FuzzEvents(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"a"},1],` +
		`"tool_calls":[{"function":{"name":"a","arguments":"{"},"extra_content":{"a":1}}]},"finish_reason":"stop"}]}`)
	f.Add(`{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"x"}}` + "\n" +
		`{"type":"response.output_text.delta","delta":"a"}`)
	f.Add(`{"type":"content_block_start","content_block":{"type":"redacted_thinking","data":"x"}}` + "\n" +
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","input":[]}}`)
	f.Add(`{"message":{"thinking":"a","tool_calls":[{"function":{"name":"a","arguments":{"b":1}}}]},"done":true}`)
	f.Fuzz(func(t *testing.T, events string) {
		for _, api := range []dialect{chatAPI{}, responsesAPI{}, anthropicAPI{}, ollamaAPI{}} {
			thread, d := piped(t, Chat, ""), &draft{}
			thread.client.dialect = api
			decoder := thread.client.dialect.decoder(d)
			for event := range strings.Lines(events) {
				_, _ = decoder.event([]byte(event))
			}
			decoder.finish()
			thread.Add(thread.complete(d).Message)
			thread.Add(Message{Role: Tools})
			body := jsontext.Value(closeList(thread.body, "]}"))
			require.True(t, body.IsValid(rawjson.Lenient()), "%s", body)
		}
	})
}

// BenchmarkRound is one request and its reply, with the two messages that follow from it.
func BenchmarkRound(b *testing.B) {
	events := `data: {"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"echo","arguments":"{\"text\":\"hi\"}"}}]}}]}` + "\n\n" +
		`data: {"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":9,"completion_tokens":9}}` + "\n\ndata: [DONE]\n\n"
	result := Message{Role: Tools, Results: []Result{{Text: strings.Repeat("result ", 20)}}}
	for _, messages := range []int{50, 1000} {
		b.Run(fmt.Sprint(messages, " messages"), func(b *testing.B) {
			thread := piped(b, Chat, fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", streamHead, len(events), events))
			round := func() {
				reply, err := thread.Reply(b.Context(), Watcher{})
				require.NoError(b, err)
				thread.Add(reply.Message)
				thread.Add(result)
			}
			for range messages / 2 {
				round()
			}
			size := len(thread.body)
			for b.Loop() {
				round()
				thread.body = thread.body[:size]
			}
		})
	}
}
