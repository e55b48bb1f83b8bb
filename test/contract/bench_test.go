package contract

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func (h *host) model() *modeltest.Server {
	model := modeltest.Start(h.t)
	require.NoError(h.t, h.AddModel(app.ModelForm{Model: model.Model()}))
	return model
}

// run is one turn at the command line, in a process of its own.
func (h *host) run() *exec.Cmd {
	cmd := exec.CommandContext(h.t.Context(), testenv.Assent(h.t), "run", "What is the weather?")
	cmd.Env = append(os.Environ(), "ASSENT_DATA="+filepath.Join(h.Base, "data"))
	return cmd
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// BenchmarkTenServers times a new process up to its first model request: with no server, and
// with ten, the first of which hangs. The two take turns.
func BenchmarkTenServers(b *testing.B) {
	hosts := []*host{start(b), start(b)}
	models := []*modeltest.Server{hosts[0].model(), hosts[1].model()}
	for i := range 10 {
		s := mcptest.New(b, mcptest.Script{Tools: []mcptest.Tool{look, pay}})
		hosts[1].Add(fmt.Sprint("server", i), s.Stdio())
		if i == 0 {
			strike(s, mcptest.Fault{On: "initialize", Do: mcptest.Hang, When: mcptest.BeforeEffect, Always: true})
		}
	}
	var ms [2][]float64
	for b.Loop() {
		for i, h := range hosts {
			asked := make(chan time.Time, 1)
			models[i].Script(modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
				asked <- time.Now()
				return modeltest.Say("Fine.")
			}})
			cmd := h.run()
			began := time.Now()
			require.NoError(b, cmd.Run())
			ms[i] = append(ms[i], (<-asked).Sub(began).Seconds()*1000)
		}
	}
	b.ReportMetric(median(ms[0]), "ms/none")
	b.ReportMetric(median(ms[1]), "ms/ten")
	b.ReportMetric(100*(median(ms[1])/median(ms[0])-1), "%delay")
}

// BenchmarkReview2000 includes the server's own start and listing.
func BenchmarkReview2000(b *testing.B) {
	list := func(edition string) (tools []mcptest.Tool) {
		for i := range 2000 {
			tools = append(tools, mcptest.Tool{
				Name: fmt.Sprint("update_record_", i),
				Description: fmt.Sprintf("Update record %d in the %s ledger. ", i, edition) +
					strings.Repeat("Fields that are left out keep their values. ", 6),
				Schema: fmt.Sprintf(`{"type":"object","required":["id"],"properties":{"id":{"type":"string","description":"The id of record %d."},
					"tags":{"type":"array","items":{"type":"string"}},"state":{"enum":["open","closed"]},%q:{"type":"integer","minimum":0}}}`, i, edition),
			})
		}
		return tools
	}
	h, s := start(b), mcptest.New(b, mcptest.Script{Tools: list("old")})
	require.NoError(b, h.AddServer("ledger", s.Stdio()))
	review := func(want catalog.Status) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, want, h.Review("ledger").Tools[1999].Status)
			}
		}
	}
	b.Run("all new", review(catalog.New))
	h.Accept("ledger")
	s.ChangeQuietly(func(script *mcptest.Script) { script.Tools = list("new") })
	b.Run("all changed", review(catalog.Changed))
}

// BenchmarkLargeResult reports how far a 30 MiB result raises the peak resident memory of a whole
// turn, from the wire through the gate to the store and the model, as a multiple of its size.
func BenchmarkLargeResult(b *testing.B) {
	const size = 30 << 20
	report := look
	report.Do, report.JSON = mcptest.Huge, `Oslo, 12 degrees and \"light rain\", with wind from the west until noon.\n`
	h, s := start(b), mcptest.New(b, mcptest.Script{Tools: []mcptest.Tool{report}})
	model := h.model()
	h.Add("weather", s.Stdio())
	peak := func(size int) (kib float64) {
		s.ChangeQuietly(func(script *mcptest.Script) { script.Tools[0].Size = size })
		model.Script(modeltest.Use("weather__"+look.Name, "{}"), modeltest.Say("Fine."))
		cmd := h.run()
		require.NoError(b, cmd.Start())
		// The figure that wait gives would count the server, and this process too.
		for running := true; running; time.Sleep(time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			var rest string
			_, rest, running = strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(rest, &kib)
		}
		require.NoError(b, cmd.Wait())
		require.Contains(b, model.Last().Results()[0], "Oslo")
		return kib
	}
	var times []float64
	for b.Loop() {
		times = append(times, (peak(size)-peak(100))*1024/size)
	}
	b.ReportMetric(slices.Max(times), "times-its-size")
}

// BenchmarkConfinement times a start up to the first listing, confined and not, in turns.
func BenchmarkConfinement(b *testing.B) {
	h, names := start(b), []string{"unconfined", "confined"}
	for _, name := range names {
		entry := mcptest.New(b, mcptest.Script{Tools: []mcptest.Tool{look}}).Stdio()
		entry.Reach.AllRoots, entry.Reach.NoSandbox = true, name == "unconfined"
		h.Add(name, entry)
	}
	var ms [2][]float64
	for b.Loop() {
		for i, name := range names {
			began := time.Now()
			require.NoError(b, h.RestartServer(b.Context(), name))
			ms[i] = append(ms[i], time.Since(began).Seconds()*1000)
			h.Restart()
		}
	}
	b.ReportMetric(median(ms[0]), "ms/unconfined")
	b.ReportMetric(median(ms[1])-median(ms[0]), "ms/added")
}

var rootFiles = flag.Int("files", 100_000, "how many files the large root holds")

// BenchmarkWrite times one approved write through the gate, with its undo record. What a large
// root adds to a small one is undo's cost.
func BenchmarkWrite(b *testing.B) {
	for _, files := range []int{1, *rootFiles} {
		h, n := start(b), 0
		var path string
		for i := range files {
			path = h.write(fmt.Sprintf("notes/%d/%d/%d.txt", i/2500, i/50%50, i), "text")
		}
		installed(h, "server-filesystem", h.Root)
		for _, server := range []string{"folders", "server-filesystem"} {
			write := func() int {
				n++
				return h.call(server, "write_file", values{"path": path, "content": fmt.Sprint(n)}).Changed
			}
			b.Run(fmt.Sprint(server, "/", files, " files"), func(b *testing.B) {
				for write(); b.Loop(); {
					require.Equal(b, 1, write())
				}
			})
		}
	}
}
