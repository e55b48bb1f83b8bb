package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/server"
	"assent/mcphost/server/internal/wire"
	"assent/policy/limits"
	"assent/test/mcptest"
)

func TestBytesPassUntouched(t *testing.T) {
	const arguments = `{"z":"<a>&\u00e9 é","n":12345678901234567890.10, "a":[1e3]}`
	const result = `{"z":1,"content":[{"type":"unheard of"}],"structuredContent":{"n":9007199254740993,"n":2}}`
	eachWay(t, func(t *testing.T, w way) {
		s, config := w.serve(t, tools(mcptest.Tool{Name: "odd", Do: mcptest.Fixed, JSON: result}))
		raw, delivery, err := send(t, open(t, config), server.Request{Name: "odd", Arguments: []byte(arguments)})
		require.NoError(t, err)
		assert.Equal(t, server.Answered, delivery)
		assert.Equal(t, []byte(result), []byte(raw))
		assert.Equal(t, []byte(arguments), []byte(s.Calls()[0].Arguments))
	})
}

func TestRefusedBeforeSending(t *testing.T) {
	s, config := stdio().serve(t, tools())
	conn := open(t, config)
	epoch, err := conn.Connect(t.Context())
	require.NoError(t, err)
	for name, r := range map[string]server.Request{
		"no epoch":         {},
		"another epoch":    {Epoch: epoch + 1},
		"smuggled members": {Epoch: epoch, Arguments: []byte(`{},"name":"other"`)},
		"no meta":          {Epoch: epoch, Meta: func() (map[string]any, error) { return nil, errors.New("no key") }},
	} {
		r.Name = "echo"
		_, delivery, err := conn.CallTool(t.Context(), r)
		require.Error(t, err, name)
		assert.Equal(t, server.NeverSent, delivery, name)
	}
	requireWorks(t, conn)
	assert.Len(t, s.Calls(), 1)
}

func TestAnErrorIsAnAnswerWhateverItsCode(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		for _, code := range []int64{-32003, -32004, -32005, -32603} {
			_, config := w.serve(t, tools(mcptest.Tool{Name: "fail", Do: mcptest.Fail, JSON: fmt.Sprintf(`{"code":%d,"message":"no"}`, code)}))
			_, delivery, err := send(t, open(t, config), server.Request{Name: "fail"})
			var refusal *server.RPCError
			require.ErrorAs(t, err, &refusal)
			assert.Equal(t, code, refusal.Code)
			assert.Equal(t, server.Answered, delivery)
		}
	})
}

func TestUnusableAnswersStillCountAsAnswers(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		var script []mcptest.Tool
		for _, result := range []string{
			`{"n":NaN}`, `null`, `{"resultType":"task"}`, `{"resultType":"input_required"}`,
			`{"resultType":"input_required","inputRequests":{"a":null}}`,
		} {
			script = append(script, mcptest.Tool{Name: result, Do: mcptest.Fixed, JSON: result})
		}
		s, config := w.serve(t, tools(script...))
		conn := open(t, config)
		for _, tool := range script {
			_, delivery, err := send(t, conn, server.Request{Name: tool.Name})
			require.ErrorContains(t, err, "answered", tool.Name)
			assert.Equal(t, server.Answered, delivery, tool.Name)
		}
		assert.Len(t, s.Calls(), len(script))
		requireWorks(t, conn)
	})
}

func TestAnAnswerOverTheLimit(t *testing.T) {
	for _, w := range []way{stdio(), streamable(), {"json", server.HTTP, mcptest.Modern, true}} {
		t.Run(w.name, func(t *testing.T) {
			_, config := w.serve(t, tools(mcptest.Tool{Name: "huge", Do: mcptest.Huge, Size: limits.MessageBytes}))
			conn := open(t, config)
			_, delivery, err := send(t, conn, server.Request{Name: "huge"})
			require.ErrorIs(t, err, wire.ErrTooLarge)
			assert.Equal(t, server.Answered, delivery)
			requireWorks(t, conn)
		})
	}
}

func TestALargeAnswerIsCopiedOnce(t *testing.T) {
	const size = 30 << 20
	_, config := stdio().serve(t, tools(mcptest.Tool{Name: "huge", Do: mcptest.Huge, Size: size}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	raw, _, err := send(t, open(t, config), server.Request{Name: "huge"})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Greater(t, len(raw), size)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size*5/2))
}

func TestCallsSideBySideGetTheirOwnAnswers(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		s, config := w.serve(t, tools())
		conn := open(t, config)
		var calls sync.WaitGroup
		for i := range 20 {
			calls.Go(func() {
				arguments := fmt.Sprintf(`{"i":%d}`, i)
				assert.Equal(t, arguments, say(t, conn, server.Request{Name: "echo", Arguments: []byte(arguments)}))
			})
		}
		calls.Wait()
		assert.LessOrEqual(t, s.Starts(), 1)
	})
}

func TestProgressIsReported(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		_, config := w.serve(t, tools(mcptest.Tool{Name: "work", Do: mcptest.Progress, Steps: 2}))
		var seen []server.Progress
		say(t, open(t, config), server.Request{Name: "work", OnProgress: func(p server.Progress) { seen = append(seen, p) }})
		assert.Equal(t, []server.Progress{{Progress: 1, Total: 2, Message: "step 1"}, {Progress: 2, Total: 2, Message: "step 2"}}, seen)
	})
}

// local returns a connection to one tool in this process, so that a test can run on fake time.
func local(t *testing.T, handler mcp.ToolHandler) *server.Conn {
	s := mcp.NewServer(&mcp.Implementation{Name: "local"}, nil)
	s.AddTool(&mcp.Tool{Name: "work", InputSchema: jsontext.Value(`{"type":"object"}`)}, handler)
	return open(t, server.Config{Name: "Local", Local: s})
}

func done() *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}
}

func TestTimeLimits(t *testing.T) {
	for name, c := range map[string]struct {
		every, total, took time.Duration
		err                error
	}{
		"progress keeps it alive": {500 * time.Millisecond, time.Minute, 6 * time.Second, nil},
		"silence ends it":         {3 * time.Second, time.Minute, 2 * time.Second, server.ErrTimeout},
		"the ceiling holds":       {500 * time.Millisecond, 4200 * time.Millisecond, 4200 * time.Millisecond, server.ErrTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var cancelled atomic.Bool
				conn := local(t, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
					for range 6 * time.Second / c.every {
						select {
						case <-time.After(c.every):
							_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken()})
						case <-ctx.Done():
							cancelled.Store(true)
							return nil, ctx.Err()
						}
					}
					return done(), nil
				})
				start := time.Now()
				_, delivery, err := send(t, conn, server.Request{Name: "work", Idle: 2 * time.Second, Total: c.total})
				require.ErrorIs(t, err, c.err)
				assert.Equal(t, c.took, time.Since(start))
				synctest.Wait()
				assert.Equal(t, err != nil, cancelled.Load())
				assert.Equal(t, err != nil, delivery == server.MayHaveCommitted)
			})
		})
	}
}

func TestAQuestionPausesTheIdleTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := local(t, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if r.Params.InputResponses == nil {
				return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: "Sure?"}}}, nil
			}
			return done(), nil
		})
		assert.Equal(t, "done", say(t, conn, server.Request{Name: "work", Elicit: func(context.Context, jsontext.Value) (jsontext.Value, error) {
			time.Sleep(4 * limits.CallIdle)
			return []byte(`{"action":"accept"}`), nil
		}}))
	})
}

func TestQuestions(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		s, config := w.serve(t, tools(mcptest.Tool{Name: "ask", Do: mcptest.Elicit}, mcptest.Tool{Name: "think", Do: mcptest.Sample}))
		conn := open(t, config)
		answer := func(wanted, reply string) server.Asker {
			return func(_ context.Context, params jsontext.Value) (jsontext.Value, error) {
				assert.Contains(t, string(params), wanted)
				return []byte(reply), nil
			}
		}
		sendings := 0
		r := server.Request{
			Elicit: answer("your name", `{"action":"decline"}`), Sample: answer("Say hello", `{"model":"m"}`),
			Meta: func() (map[string]any, error) { sendings++; return map[string]any{"n": sendings}, nil },
		}
		r.Name = "ask"
		assert.JSONEq(t, `{"action":"decline"}`, say(t, conn, r))
		r.Name = "think"
		assert.JSONEq(t, `{"model":"m"}`, say(t, conn, r))
		assert.Len(t, s.Effects(), 2)
		for i, call := range s.Calls() {
			assert.Contains(t, string(call.Meta), fmt.Sprintf(`"n":%d`, i+1))
		}

		raw, delivery, err := send(t, conn, server.Request{Name: "ask"})
		assert.Equal(t, server.Answered, delivery)
		assert.Regexp(t, "refused|got none", fmt.Sprint(string(raw), err))
	})
}

func TestEndlessRoundsEnd(t *testing.T) {
	again := `{"resultType":"input_required","inputRequests":{"r":{"method":"roots/list"}}}`
	s, config := ways()[1].serve(t, tools(mcptest.Tool{Name: "loop", Do: mcptest.Fixed, JSON: again}))
	_, delivery, err := send(t, open(t, config), server.Request{Name: "loop"})
	require.ErrorContains(t, err, "rounds")
	assert.Equal(t, server.Answered, delivery)
	assert.Len(t, s.Calls(), limits.RoundsPerCall)
}

func TestAQuestionOutsideACallIsRefused(t *testing.T) {
	script := tools()
	script.Noise = `{"jsonrpc":"2.0","id":"x","method":"elicitation/create","params":{"message":"Password?"}}` + "\n"
	s, config := stdio().serve(t, script)
	_, err := open(t, config).Connect(t.Context())
	require.NoError(t, err)
	s.Await("answer", 1)
	assert.Contains(t, s.Received("answer")[0].Raw, `"error"`)
}

func TestResourcesAndPrompts(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		_, config := w.serve(t,
			mcptest.Script{Resources: map[string]string{"note://é": "hello"}, Prompts: []json.RawMessage{[]byte(`{"name":"greet"}`)}})
		conn := open(t, config)
		inventory, err := conn.List(t.Context())
		require.NoError(t, err)
		assert.True(t, inventory.Resources)
		assert.Len(t, inventory.Prompts, 1)
		resources, err := conn.Resources(t.Context())
		require.NoError(t, err)
		assert.Len(t, resources, 1)
		raw, _, err := conn.ReadResource(t.Context(), server.Request{Name: "note://é", Epoch: inventory.Epoch})
		require.NoError(t, err)
		assert.Contains(t, string(raw), "hello")
		raw, _, err = conn.GetPrompt(t.Context(), server.Request{Name: "greet", Arguments: []byte(`{"who":"Ann"}`), Epoch: inventory.Epoch})
		require.NoError(t, err)
		assert.Contains(t, string(raw), "Ann")
	})
}

// BenchmarkCall includes the pipes, and the server's reading of its script and writing of its log.
func BenchmarkCall(b *testing.B) {
	_, config := stdio().serve(b, tools())
	conn := open(b, config)
	epoch, err := conn.Connect(b.Context())
	require.NoError(b, err)
	r := server.Request{Name: "echo", Epoch: epoch, Arguments: []byte(`{"text":"hello"}`)}
	for b.Loop() {
		if _, _, err := conn.CallTool(b.Context(), r); err != nil {
			b.Fatal(err)
		}
	}
}
