//go:build apps

package apps

import (
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/testenv"
)

// BenchmarkReadRoundTrip calls the echo tool of the published "everything" server four ways, in turns, and reports what each
// gateway adds to the direct call's median. Assent joins stdio to stdio, which takes two copies of supergateway.
func BenchmarkReadRoundTrip(b *testing.B) {
	server := []string{testenv.Tool(b, "mcp-server-everything"), "stdio"}
	p := clitest.Blank(b)
	p.Run(append([]string{"servers", "add", "everything", "--"}, server...)...)
	p.Run("servers", "review", "everything", "--accept", "--class", "echo=read_only")

	const address = "127.0.0.1:8931" // The namespace is this test's own.
	gateway := installed(b, "supergateway")
	bridge := exec.Command(gateway, "--stdio", strings.Join(server, " "), "--outputTransport", "streamableHttp", "--stateful",
		"--port", strings.Split(address, ":")[1], "--logLevel", "none")
	bridge.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := bridge.StdinPipe() // It ends with its input.
	require.NoError(b, err)
	require.NoError(b, bridge.Start())
	b.Cleanup(func() {
		_ = syscall.Kill(-bridge.Process.Pid, syscall.SIGKILL)
		_ = bridge.Wait()
	})
	desk{Profile: p}.eventually("supergateway", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	url := "http://" + address + "/mcp"

	stdioBridge := exec.Command(gateway, "--streamableHttp", url, "--logLevel", "none")
	ways := []struct {
		name, tool string
		*client
		took []time.Duration
	}{
		{name: "direct", tool: "echo", client: connect(b, mcptest.Legacy, exec.Command(server[0], server[1:]...))},
		{name: "assent", tool: "everything__echo", client: connect(b, mcptest.Legacy, p.Command("serve"))},
		{name: "supergateway-stdio", tool: "echo", client: connect(b, mcptest.Legacy, stdioBridge)},
		{name: "supergateway-http", tool: "echo", client: open(b, mcptest.Legacy, &mcp.StreamableClientTransport{Endpoint: url})},
	}
	const warmUp, run = 8, 25
	round := func() {

		for i := range ways {
			for n := range run {
				params := &mcp.CallToolParams{Name: ways[i].tool, Arguments: object{"message": fmt.Sprint("hello ", n)}}
				began := time.Now()
				result, err := ways[i].CallTool(b.Context(), params)
				ways[i].took = append(ways[i].took, time.Since(began))
				require.NoError(b, err)
				require.Contains(b, result.Content[0].(*mcp.TextContent).Text, fmt.Sprint("hello ", n))
			}
		}
	}
	for range warmUp { // Node compiles what it runs often.
		round()
	}
	for i := range ways {
		ways[i].took = nil
	}
	for b.Loop() {
		round()
	}
	require.NoError(b, ways[1].Close())
	require.Len(b, p.Calls(), len(ways[1].took)+warmUp*run, "every call is on record")
	median := func(i int) float64 {
		slices.Sort(ways[i].took)
		return ways[i].took[len(ways[i].took)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "direct-ms")
	for i := 1; i < len(ways); i++ {
		b.ReportMetric(median(i)-median(0), ways[i].name+"-adds-ms")
	}
}
