package contract

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/policy"
)

func TestFilesystem(t *testing.T) {
	const name = "server-filesystem"
	eachLauncher(t, func(t *testing.T, h *host, launch launcher) {
		plan, other := h.write("notes/plan.txt", "first"), h.write("elsewhere/other.txt", "beside the roots")
		launch(h, name, h.Root, filepath.Dir(other))
		assert.Contains(t, h.call(name, "read_text_file", values{"path": plan}).text, "first")
		h.ends(policy.Blocked, name, "read_text_file", values{"path": h.write("user/secret.txt", "hush")})

		wrote := h.call(name, "write_file", values{"path": plan, "content": "second"})
		assert.Equal(t, "second", h.Read(plan))
		assert.Equal(t, 1, wrote.Changed)
		_, err := h.Undo(t.Context(), app.UndoRequest{ID: wrote.ID})
		require.NoError(t, err)
		assert.Equal(t, "first", h.Read(plan))

		// By now it has been told its roots, which take the place of its arguments.
		assert.Contains(t, h.call(name, "read_text_file", values{"path": other}).text, "beside the roots")
		require.NoError(t, h.SetRootReadOnly(h.Root, true))
		h.ends(policy.Blocked, name, "write_file", values{"path": plan, "content": "third"})
	})
}

func TestFilesystemWithNoArgumentsHasTheRootsByItsFirstCall(t *testing.T) {
	t.Parallel()
	const name = "server-filesystem"
	h := start(t)
	installed(h, name)
	assert.Contains(t, h.call(name, "list_allowed_directories", values{}).text, h.Root)
}

const memory = "server-memory"

func remember(h *host, name string) {
	h.t.Helper()
	h.call(memory, "create_entities", values{"entities": []values{{"name": name, "entityType": "person", "observations": []string{}}}})
}

// The server writes beside its own code.
func TestInstalledMemory(t *testing.T) {
	t.Parallel()
	h := start(t)
	installed(h, memory)
	remember(h, "Ada")
	h.Restart()
	assert.Contains(t, h.call(memory, "read_graph", values{}).text, "Ada")
}

// floating asks for the newest version, up to the one that the caches hold.
func floating(t *testing.T, name string) (request, version string) {
	pin := pinned(t, name)
	version = pin[strings.LastIndexAny(pin, "@=")+1:]
	return strings.TrimSuffix(strings.TrimSuffix(pin, version), "==") + "<=" + version, version
}

func TestFetchedMemoryKeepsItsDataThroughImportAndAFixedVersion(t *testing.T) {
	t.Parallel()
	const earlier, download = `{"type":"entity","name":"Grace","entityType":"person","observations":[]}`, "user/.npm/_npx/0f/node_modules/" +
		npmScope + memory
	h := start(t)
	h.write(download+"/package.json", "{}")
	original := h.write(download+"/dist/memory.jsonl", earlier)
	request, version := floating(t, memory)
	review := h.fetch(memory, request)
	require.Equal(t, version, review.Installed)
	require.NotEqual(t, version, review.Version, "what it says of itself is not its package's version")
	remember(h, "Ada")

	require.NoError(t, h.FixVersion(memory, review.Installed))
	assert.Empty(t, h.Accept(memory).Installed)
	graph := h.call(memory, "read_graph", values{}).text
	assert.Contains(t, graph, "Grace")
	assert.Contains(t, graph, "Ada")
	assert.Equal(t, earlier, h.Read(original))
}

func TestGit(t *testing.T) {
	const name = "mcp-server-git"
	eachLauncher(t, func(t *testing.T, h *host, launch launcher) {
		git := func(args ...string) string {
			out, err := exec.Command("git", append([]string{"-C", h.Root}, args...)...).CombinedOutput()
			require.NoError(t, err, "%s", out)
			return string(out)
		}
		git("init", "-q")
		h.write("user/.gitconfig", "[user]\n\tname = Ada Lovelace\n\temail = ada@example.com\n[credential]\n\thelper = store\n")
		h.write("notes/plan.txt", "first")
		launch(h, name, "--repository", h.Root)
		assert.Contains(t, h.call(name, "git_status", values{"repo_path": h.Root}).text, "plan.txt")
		h.call(name, "git_add", values{"repo_path": h.Root, "files": []string{"plan.txt"}})
		h.call(name, "git_commit", values{"repo_path": h.Root, "message": "Add the plan"})
		assert.Equal(t, "Ada Lovelace <ada@example.com> Add the plan\n", git("log", "--format=%an <%ae> %s"))
	})
}

func TestTime(t *testing.T) {
	const name = "mcp-server-time"
	use := func(t *testing.T, h *host) {
		noon := values{"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
		assert.Contains(t, h.call(name, "convert_time", noon).text, "T21:00:00+09:00")
		assert.Contains(t, h.ends(policy.Failed, name, "get_current_time", values{"timezone": "Nowhere/Land"}).text, "Nowhere/Land")
	}
	t.Parallel()
	t.Run("installed", func(t *testing.T) {
		h := start(t)
		installed(h, name)
		use(t, h)
	})
	t.Run("fetched", func(t *testing.T) {
		h := start(t)
		request, version := floating(t, name)
		assert.Equal(t, version, h.fetch(name, request).Installed)
		use(t, h)
	})
}
