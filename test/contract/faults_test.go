package contract

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
)

var (
	pay  = mcptest.Tool{Name: "send_payment", Description: "Send a payment."}
	look = mcptest.Tool{Name: "get_weather", Description: "Get the weather forecast."}
)

// The matrix in mcphost/server says how far each request got. This one says what the user is then told.
func TestTheStatusIsTrueAfterEachFault(t *testing.T) {
	t.Parallel()
	ways := []struct {
		name, protocol string
		entry          func(*mcptest.Server) store.Entry
	}{
		{"stdio", mcptest.Legacy, (*mcptest.Server).Stdio}, {"stdio 2026", mcptest.Modern, (*mcptest.Server).Stdio},
		{"http", mcptest.Legacy, (*mcptest.Server).HTTP}, {"http 2026", mcptest.Modern, (*mcptest.Server).HTTP},
		{"sse", mcptest.Legacy, (*mcptest.Server).SSE},
	}
	var cells sync.WaitGroup // They mostly wait, so they all run at once.
	for _, way := range ways {
		for _, fault := range []mcptest.Behaviour{mcptest.Cut, mcptest.Hang, mcptest.Garbage, mcptest.Die} {
			for moment, test := range moments(fault) {
				cells.Go(func() {
					t.Run(way.name+"/"+string(fault)+"/"+moment, func(t *testing.T) {
						h, s := start(t), mcptest.New(t, mcptest.Script{Protocol: way.protocol, Tools: []mcptest.Tool{pay, look}})
						entry := way.entry(s)
						entry.StartSeconds, entry.IdleSeconds = 10, 3
						h.Add("bank", entry)
						test(t, h, s)
						h.call("bank", look.Name, values{})
					})
				})
			}
		}
	}
	cells.Wait()
}

func payments(calls []mcptest.Call) int {
	return len(slices.DeleteFunc(calls, func(c mcptest.Call) bool { return c.Name != pay.Name }))
}

func strike(s *mcptest.Server, fault mcptest.Fault) {
	s.ChangeQuietly(func(script *mcptest.Script) { script.Faults = []mcptest.Fault{fault} })
}

func moments(fault mcptest.Behaviour) map[string]func(*testing.T, *host, *mcptest.Server) {
	tests := map[string]func(*testing.T, *host, *mcptest.Server){
		"before delivery": func(t *testing.T, h *host, s *mcptest.Server) {
			strike(s, mcptest.Fault{On: "tools/list", Do: fault, When: mcptest.BeforeEffect})
			o := h.outcome(h.CallTool(t.Context(), "bank", pay.Name, "{}"))
			assert.Equal(t, map[int]policy.Status{0: policy.Failed, 1: policy.Succeeded}[payments(s.Calls())], o.Status)
		},
		"during cancellation": func(t *testing.T, h *host, s *mcptest.Server) {
			s.ChangeQuietly(func(script *mcptest.Script) { script.Tools[0].Do = mcptest.Hang })
			strike(s, mcptest.Fault{On: "notifications/cancelled", Do: fault})
			ctx, stop := context.WithCancel(t.Context())
			go func() {
				defer stop()
				s.Await("effect", 1)
			}()
			assert.Equal(t, policy.Unknown, h.outcome(h.CallTool(ctx, "bank", pay.Name, "{}")).Status)
			s.Await("notifications/cancelled", 1)
			assert.Equal(t, 1, payments(s.Calls()))
		},
	}
	for _, moment := range []mcptest.Moment{mcptest.BeforeEffect, mcptest.AfterEffect, mcptest.MidAnswer} {
		tests[string(moment)] = func(t *testing.T, h *host, s *mcptest.Server) {
			strike(s, mcptest.Fault{On: "tools/call", Do: fault, When: moment})
			h.ends(policy.Unknown, "bank", pay.Name, values{})
			assert.Equal(t, 1, payments(s.Calls()))
			overview, err := h.Overview()
			require.NoError(t, err)
			assert.Equal(t, 1, overview.Unresolved)
		}
	}
	return tests
}

func TestAForgottenSessionCostsNoCall(t *testing.T) {
	t.Parallel()
	h, s := start(t), mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{pay}})
	h.Add("bank", s.HTTP())
	h.call("bank", pay.Name, values{})
	s.ForgetSessions()
	h.call("bank", pay.Name, values{})
	assert.Equal(t, 2, payments(s.Effects()))
}
