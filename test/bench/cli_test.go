// Package bench times the built command line, from launch to exit, at a usual size and at ten times that.
package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// scaled runs a benchmark at a usual size and at ten times that.
func scaled(b *testing.B, usual int, unit string, run func(b *testing.B, size int)) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size, "_", unit), func(b *testing.B) { run(b, size) })
	}
}

// measure times a command that must succeed. Its set-up, which gives the arguments, is not timed.
// The processor time, which a busy machine disturbs less, includes that of local servers.
func measure(b *testing.B, name string, shared *clitest.Profile, setUp func(p *clitest.Profile) []string) {
	b.Run(name, func(b *testing.B) {
		p := *shared
		p.T = b
		var cpu time.Duration
		for b.Loop() {
			b.StopTimer()
			cmd := p.Command(setUp(&p)...)
			cmd.Stdin = strings.NewReader(p.Input)
			b.StartTimer()
			out, err := cmd.CombinedOutput()
			require.NoError(b, err, "%.20000s", out)
			cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
		b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}

func just(args ...string) func(*clitest.Profile) []string {
	return func(*clitest.Profile) []string { return args }
}

// writingTo gives a command the name of a file that does not exist.
func writingTo(name string, args ...string) func(*clitest.Profile) []string {
	return func(p *clitest.Profile) []string {
		require.NoError(p.T, os.RemoveAll(p.Path(name)))
		return slices.Concat(args, []string{p.Path(name)})
	}
}

// answered gives a command whose request the model answers with these steps, and then with a sentence.
func answered(steps []modeltest.Step, args ...string) func(*clitest.Profile) []string {
	return func(p *clitest.Profile) []string {
		p.Model.Script(slices.Concat(steps, []modeltest.Step{modeltest.Say("Done.")})...)
		return args
	}
}

// BenchmarkLaunch is the floor under all the others.
func BenchmarkLaunch(b *testing.B) {
	p := clitest.New(b)
	measure(b, "version", p, just("version"))
	measure(b, "roots list", p, just("roots", "list"))
}

func BenchmarkServers(b *testing.B) {
	scaled(b, 10, "servers", func(b *testing.B, size int) {
		p := clitest.New(b)
		fillServers(b, p, size)
		entries := map[string]any{}
		for i := range size {
			name := fmt.Sprint("server", i)
			entries[name] = map[string]any{"command": "npx", "args": []string{"-y", name}, "env": map[string]string{"API_KEY": "the key of " + name}}
		}
		measure(b, "servers list", p, just("servers", "list"))
		measure(b, "tools", p, just("tools"))
		measure(b, "call", p, just("call", "server0", "get_report_0", `{"id":"7"}`))
		measure(b, "run", p, answered(nil, "run", "What is in report 7?"))
		measure(b, "doctor", p, answered(nil, "doctor"))
		config := p.Put("mcp.json", clitest.Object("mcpServers", entries))
		measure(b, "import", p, func(p *clitest.Profile) []string {
			p.Data = p.T.TempDir()
			p.Run("roots", "add", p.Root)
			return []string{"servers", "import", config}
		})
	})
}

func BenchmarkTools(b *testing.B) {
	scaled(b, 50, "tools", func(b *testing.B, size int) {
		p := clitest.New(b)
		server := p.Accept("office", mcptest.New(b, mcptest.Script{Protocol: mcptest.Modern, Tools: tools(size)}))
		measure(b, "review unchanged", p, just("servers", "review", "office"))
		measure(b, "call", p, just("call", "office", "get_report_0", `{"id":"7"}`))
		measure(b, "run", p, answered(nil, "run", "What is in report 7?"))
		measure(b, "review new", p, func(p *clitest.Profile) []string {
			p.Run("servers", "remove", "office")
			p.Add("office", server)
			return []string{"servers", "review", "office", "--accept"}
		})
	})
}

func BenchmarkTurn(b *testing.B) {
	scaled(b, 20, "steps", func(b *testing.B, size int) {
		p := clitest.New(b)
		var steps []modeltest.Step
		for i := range size {
			steps = append(steps, modeltest.Use("read_file", clitest.Object("path", p.Put(fmt.Sprintf("note%d.txt", i), prose(1, 40)))))
		}
		turn := answered(steps, "run", "--json", "--max-steps", fmt.Sprint(size+1), "Read my note.")
		measure(b, "run", p, turn)
		p.Run(turn(p)...)
		var conversations []store.Conversation
		require.NoError(b, json.Unmarshal([]byte(p.Run("conversations", "--json")), &conversations))
		measure(b, "conversations export", p, writingTo("talk.md", "conversations", "export", conversations[0].ID))
		measure(b, "run continue", p, answered(nil, "run", "--continue", "Go on."))
	})
}

func BenchmarkHistory(b *testing.B) {
	scaled(b, 2000, "records", func(b *testing.B, size int) {
		p := clitest.New(b)
		p.Input = "a passphrase\n"
		fillHistory(b, p, size)
		measure(b, "audit list", p, just("audit", "list"))
		measure(b, "audit list json", p, just("audit", "list", "--json"))
		measure(b, "audit list last", p, just("audit", "list", "--last", "20"))
		measure(b, "audit search", p, just("audit", "list", "--search", "invoice harbour", "--last", "20"))
		measure(b, "audit verify", p, just("audit", "verify"))
		measure(b, "audit export", p, writingTo("history.csv", "audit", "export"))
		measure(b, "stats", p, just("stats"))
		measure(b, "conversations list", p, just("conversations", "list"))
		measure(b, "conversations search", p, just("conversations", "search", "invoice harbour"))
		measure(b, "doctor", p, answered(nil, "doctor"))
		measure(b, "call", p, just("call", "folders", "list_folder", "{}"))
		measure(b, "run", p, answered(nil, "run", "Hello."))
		measure(b, "backup", p, writingTo("assent.backup", "backup"))
		p.Run(writingTo("assent.backup", "backup")(p)...)
		measure(b, "restore", p, func(p *clitest.Profile) []string {
			p.Data = p.T.TempDir()
			return []string{"restore", p.Path("assent.backup")}
		})
	})
}

func BenchmarkFiles(b *testing.B) {
	scaled(b, 200, "files", func(b *testing.B, size int) {
		p := clitest.New(b)
		for i := range size {
			p.Put(filepath.Join("notes", fmt.Sprint(i, ".txt")), prose(i, 300))
		}
		notes := clitest.Object("path", p.Path("notes"))
		measure(b, "list_folder", p, just("call", "folders", "list_folder", notes))
		measure(b, "search_files", p, just("call", "folders", "search_files", `{"text":"xylophone"}`))
		measure(b, "read_file", p, just("call", "folders", "read_file", clitest.Object("path", p.Put("all.txt", prose(0, 100*size)))))
		measure(b, "undo", p, func(p *clitest.Profile) []string {
			return []string{"undo", p.Approving("call", "folders", "delete", notes)[0].ID}
		})
	})
}
