package contract

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/store"
	"assent/test/testenv"
)

const npmScope = "@modelcontextprotocol/"

// launcher adds a published server under its own name, and accepts it.
type launcher func(h *host, name string, args ...string)

// eachLauncher runs a test on the installed server, and on the one that npx or uvx fetches.
func eachLauncher(t *testing.T, test func(*testing.T, *host, launcher)) {
	t.Parallel()
	for name, launch := range map[string]launcher{"installed": installed, "fetched": fetched} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t), launch)
		})
	}
}

func installed(h *host, name string, args ...string) {
	h.t.Helper()
	h.addLocal(name, store.Entry{Command: "mcp-" + strings.TrimPrefix(name, "mcp-"), Args: args})
}

func fetched(h *host, name string, args ...string) {
	h.t.Helper()
	h.fetch(name, pinned(h.t, name), args...)
}

func fromPyPI(name string) bool { return strings.HasPrefix(name, "mcp-") }

func pinned(t testing.TB, name string) string {
	if fromPyPI(name) {
		return testenv.Pinned(t, name)
	}
	return testenv.Pinned(t, npmScope+name)
}

// fetch has npx or uvx install a package in the server's private home. With no network, the
// registry's files come from a copy of the caches that `make tools` filled.
func (h *host) fetch(name, request string, args ...string) catalog.Review {
	h.t.Helper()
	entry := store.Entry{Command: "npx", Args: append([]string{"-y", request}, args...), Env: map[string]string{"npm_config_offline": "true"}}
	from, to := testenv.Tools("npm", "cache", "_cacache"), ".npm/_cacache"
	if fromPyPI(name) {
		entry = store.Entry{Command: "uvx", Args: append([]string{request}, args...), Env: map[string]string{"UV_OFFLINE": "1"}}
		from, to = testenv.Tools("python", "cache"), ".cache/uv"
	}
	return h.addLocal(name, entry, func(home string) {
		to = filepath.Join(home, to)
		require.NoError(h.t, os.MkdirAll(to, 0o700))
		if exec.Command("cp", "-al", from+"/.", to).Run() != nil { // Links are quicker, within one disk.
			require.NoError(h.t, exec.Command("cp", "-af", from+"/.", to).Run())
		}
		require.NoError(h.t, os.RemoveAll(filepath.Join(to, "environments-v2")))
	})
}

// addLocal gives the server the test's own user, whose home is the folder "user".
func (h *host) addLocal(name string, entry store.Entry, furnish ...func(privateHome string)) catalog.Review {
	h.t.Helper()
	if entry.Env == nil {
		entry.Env = map[string]string{}
	}
	entry.Env["HOME"], entry.Env["PATH"] = h.folder("user"), testenv.Path()
	entry.StartSeconds = 180
	require.NoError(h.t, h.AddServer(name, entry))
	for _, f := range furnish {
		f(filepath.Join(h.Base, "data", "servers", h.server(name).ID, "home"))
	}
	review := h.Accept(name)
	require.False(h.t, h.server(name).Unconfined)
	for _, tool := range review.Tools {
		require.Equal(h.t, catalog.New, tool.Status, "%s: %s", tool.Name, tool.Reason)
	}
	return review
}
