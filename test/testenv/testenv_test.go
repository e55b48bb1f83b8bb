package testenv_test

import (
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnlyLoopbackIsUp(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, each := range interfaces {
		require.Equal(t, each.Flags&net.FlagLoopback != 0, each.Flags&net.FlagUp != 0, each.Name)
	}
}

func TestPinnedServersStartOffline(t *testing.T) {
	for _, args := range [][]string{
		{"npx", "-y", testenv.Pinned(t, "@modelcontextprotocol/server-filesystem"), t.TempDir()},
		{"uvx", testenv.Pinned(t, "mcp-server-time")},
	} {
		cmd := exec.Command(testenv.Tool(t, args[0]), args[1:]...)
		cmd.Env = append(os.Environ(), testenv.Offline()...)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s: %s", args, out)
	}
}
