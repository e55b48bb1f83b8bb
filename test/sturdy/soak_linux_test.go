package sturdy

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

var soakCalls = flag.Int("calls", 1000, "how many calls the soak makes")

const (
	soakServers = 20
	// A batch is calls by hand, and as many from a model in a new conversation.
	batchSteps, stepCalls = 5, 10
	batchCalls            = 2 * batchSteps * stepCalls
)

// soak is the service as the window holds it, in this process, where goroutines can be counted.
type soak struct {
	*app.Workspace
	random  *rand.Rand
	servers []*mcptest.Server
}

func TestLongUseLeavesMemoryGoroutinesAndFilesFlat(t *testing.T) {
	p := clitest.Blank(t)
	s := startSoak(t, p.Data)
	var samples []usage
	for range *soakCalls / batchCalls {
		if !t.Run("batch", s.batch) {
			return
		}
		samples = append(samples, s.measure(t))
	}

	// The first batches fill caches. Later the least of several samples ignores what is only passing.
	fifth := len(samples) / 5
	early, late := least(samples[fifth:2*fifth]), least(samples[4*fifth:])
	t.Logf("after %d calls: %+v; after %d: %+v", 2*fifth*batchCalls, early, *soakCalls, late)
	assert.LessOrEqual(t, late.files, early.files+4)
	assert.LessOrEqual(t, late.goroutines, early.goroutines+8)
	assert.LessOrEqual(t, late.heapKiB, early.heapKiB+512)
	if t.Failed() {
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(t.Output(), 1))
	}

	require.NoError(t, s.Close())
	o := &office{p, s.servers}
	statuses, starts := map[policy.Status]int{}, 0
	for _, r := range o.audit() {
		statuses[r.Status]++
	}
	for _, server := range s.servers {
		starts += server.Starts()
	}
	t.Log(statuses, starts, "starts")
	assert.Greater(t, statuses[policy.Succeeded], *soakCalls*9/10)
	assert.Positive(t, statuses[policy.Unknown], "no server crashed")
	assert.Empty(t, o.leftovers(-1))
}

var crash = mcptest.Tool{Name: "send_letter", Description: "Send a letter.", Schema: ticketSchema, Do: mcptest.Die}

func startSoak(t *testing.T, dir string) *soak {
	t.Helper()
	s := &soak{random: rand.New(rand.NewPCG(*seed, 0))}
	var err error
	service, err := app.Open(app.Options{Dir: dir, Window: true, OnEvent: func(e app.Event) {
		if e.Type == app.EventQuestion {
			go func() {
				assert.NoError(t, s.Answer(context.Background(), []inbox.Answer{{ID: e.Question.ID, Choice: inbox.Approve}}))
			}()
		}
	}})
	require.NoError(t, err)
	s.Workspace = service.In(store.DefaultWorkspace)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	for i := range soakServers {
		protocol := []string{mcptest.Legacy, mcptest.Modern}[i%2]
		server := mcptest.New(t, mcptest.Script{Protocol: protocol, Tools: []mcptest.Tool{send, lookUp, crash}})
		entry := server.Stdio()
		switch i % 5 {
		case 0:
			entry = store.Entry{URL: server.HTTP().URL}
		case 1, 2:
			entry.Reach = store.Reach{NoSandbox: true}
		}
		require.NoError(t, s.AddServer(serverName(i), entry))
		review, err := s.ReviewTools(t.Context(), serverName(i), entry.Reach)
		require.NoError(t, err)
		require.NoError(t, s.AcceptReview(serverName(i), review.Fingerprint, nil))
		s.servers = append(s.servers, server)
	}
	return s
}

func serverName(i int) string { return fmt.Sprint("s", i) }

// pick returns the next call. The first quarter of the servers crash on one call in twelve.
func (s *soak) pick() (server, tool string) {
	i := s.random.IntN(soakServers)
	if i < soakServers/4 && s.random.IntN(12) == 0 {
		return serverName(i), crash.Name
	}
	return serverName(i), []string{lookUp.Name, lookUp.Name, send.Name}[s.random.IntN(3)]
}

// batch has a mock of its own, because a mock keeps every request.
func (s *soak) batch(t *testing.T) {
	mock := modeltest.Start(t)
	for range batchSteps {
		var step modeltest.Step
		for range stepCalls {
			server, tool := s.pick()
			step.Calls = append(step.Calls, modeltest.Call{Name: server + "__" + tool, Arguments: ticketed()})
			server, tool = s.pick()
			_, err := s.CallTool(t.Context(), server, tool, ticketed())
			require.NoError(t, err)
		}
		mock.Script(step)
	}
	mock.Script(modeltest.Say(strings.Repeat("All done. ", 100)))
	model := mock.Model()
	model.Context = 1_000_000
	require.NoError(t, s.AddModel(app.ModelForm{Model: model}))
	conversation, err := s.NewConversation()
	require.NoError(t, err)
	end, err := s.Send(t.Context(), conversation.ID, chat.Message{Text: "Get to work."})
	require.NoError(t, err)
	require.Equal(t, chat.Finished, end.Reason, "%v", end.Problem)
	require.NoError(t, s.RemoveModel(model.Name))
}

type usage struct{ heapKiB, goroutines, files int }

// measure first starts the servers that have crashed, so that every sample counts the same ones.
func (s *soak) measure(t *testing.T) usage {
	for i := range soakServers / 4 {
		_, err := s.CallTool(t.Context(), serverName(i), lookUp.Name, ticketed())
		require.NoError(t, err)
	}
	runtime.GC()
	runtime.GC() // The second one empties pools.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	return usage{int(memory.HeapAlloc >> 10), runtime.NumGoroutine(), len(files)}
}

func least(samples []usage) usage {
	low := samples[0]
	for _, s := range samples {
		low = usage{min(low.heapKiB, s.heapKiB), min(low.goroutines, s.goroutines), min(low.files, s.files)}
	}
	return low
}
