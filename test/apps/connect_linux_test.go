package apps

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
)

func put(t testing.TB, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func textOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func backupsOf(t testing.TB, path string) []string {
	t.Helper()
	backups, err := filepath.Glob(path + ".before-assent*")
	require.NoError(t, err)
	return backups
}

const ownJSON = `{
  // Mine.
  "theme": "dark",
  "TABLE": {
    /* My notes. */
    "notes": {
      "command": "notes-server", // the old one
      "args": ["--root", "/srv/My Notes"]
    },
    "tickets": { "url": "http://127.0.0.1:9/mcp" }
  }
}
`

const ownTOML = `# Mine.
theme = "dark"

[mcp_servers.tickets]
url = "http://127.0.0.1:9/mcp"

# My notes.
[mcp_servers.notes]
command = "notes-server" # the old one
args = ["--root", '/srv/My Notes']

[mcp_servers.notes.env]
MODE = "plain"
`

func TestConnectingKeepsCommentsAndDisconnectingRestores(t *testing.T) {
	t.Parallel()
	usual := strings.Replace(ownJSON, "TABLE", "mcpServers", 1)
	for id, app := range map[string]struct{ file, text, approval string }{
		"claude-desktop": {".config/Claude/claude_desktop_config.json", usual, "Always allow"},
		"claude-code":    {".claude.json", usual, `"allow": ["mcp__assent"]`},
		"codex":          {".codex/config.toml", ownTOML, "default_tools_approval_mode = 'approve'"},
		"cursor":         {".cursor/mcp.json", usual, `add "assent:*"`},
		"gemini":         {".gemini/settings.json", usual, `"trust": true`},
		"vscode":         {".config/Code/User/mcp.json", strings.Replace(ownJSON, "TABLE", "servers", 1), "Manage Tool Approval"},
	} {
		t.Run(id, func(t *testing.T) {
			p := clitest.Blank(t)
			path := put(t, filepath.Join(p.Home, app.file), app.text)
			assert.Regexp(t, `(?m)^`+id+` .*[^t] found$`, p.Run("apps", "list"))
			assert.Contains(t, p.Run("apps", "connect", id, "--dry-run"), app.approval)
			require.Equal(t, app.text, textOf(t, path))

			assert.Contains(t, p.Run("apps", "connect", id), "its shell, are outside Assent")
			assert.Subset(t, strings.Split(textOf(t, path), "\n"), strings.Split(app.text, "\n"), "no line is lost or changed")
			assert.Contains(t, p.Run("apps", "connect", id), "connected already")
			assert.Contains(t, p.Run("apps", "list"), "connected to the workspace default")

			p.Run("apps", "connect", id, "--move", "notes")
			assert.NotContains(t, textOf(t, path), "notes-server")
			assert.Contains(t, textOf(t, path), "My notes.")
			assert.Contains(t, p.Run("servers", "list"), "notes")
			require.Len(t, backupsOf(t, path), 1)
			assert.Equal(t, app.text, textOf(t, backupsOf(t, path)[0]))

			p.Run("apps", "disconnect", id)
			assert.Equal(t, app.text, textOf(t, path))
			assert.Empty(t, backupsOf(t, path))
			assert.NoFileExists(t, filepath.Join(p.Home, ".claude/settings.json"))
			assert.Contains(t, p.Run("apps", "disconnect", id), "is not connected")

			p.Run("apps", "connect", id, "--move-all")
			assert.NotContains(t, textOf(t, path), "tickets")
			put(t, path, strings.Replace(textOf(t, path), "dark", "light", 1))
			p.Run("apps", "disconnect", id)
			for _, kept := range []string{"light", "Mine.", "My notes.", "the old one", "tickets"} {
				assert.Contains(t, textOf(t, path), kept)
			}
			assert.NotContains(t, textOf(t, path), "assent")
		})
	}
}

func TestAnAppIsDisconnectedWhereItWasConnected(t *testing.T) {
	t.Parallel()
	for id, app := range map[string]struct{ variable, file, text string }{
		"claude-code": {"CLAUDE_CONFIG_DIR", ".claude.json", strings.Replace(ownJSON, "TABLE", "mcpServers", 1)},
		"codex":       {"CODEX_HOME", "config.toml", ownTOML},
	} {
		t.Run(id, func(t *testing.T) {
			p := clitest.Blank(t)
			folder, usual := filepath.Join(p.Home, "elsewhere"), p.Env
			path := put(t, filepath.Join(folder, app.file), app.text)
			p.Env = append(usual, app.variable+"="+folder)
			p.Run("apps", "connect", id, "--move", "notes")

			p.Env = usual
			assert.Contains(t, p.Run("apps", "list"), "connected to the workspace default")
			assert.Contains(t, p.Run("apps", "connect", id), "is connected through "+path)
			p.Run("apps", "disconnect", id)
			assert.Equal(t, app.text, textOf(t, path))
			assert.NoFileExists(t, filepath.Join(folder, "settings.json"))
			assert.Empty(t, backupsOf(t, path))
			assert.NotContains(t, p.Run("apps", "connect", id, "--dry-run"), folder)
		})
	}
}

func TestCodexPassesOnWhatAMovedServerNeeds(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	path := put(t, filepath.Join(p.Home, ".codex/config.toml"), "[mcp_servers.notes]\ncommand = 'notes'\nenv_vars = ['NOTES_KEY']\n")
	p.Run("apps", "connect", "codex", "--move", "notes")
	assert.Regexp(t, `env_vars = \['DISPLAY'.*'NOTES_KEY'\]`, textOf(t, path))
	assert.Contains(t, p.Run("apps", "connect", "codex"), "connected already")
}

func TestTheWrittenEntryStartsAssentForItsWorkspace(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	p.Run("workspaces", "add", "work")
	p.Run("--workspace", "work", "roots", "add", p.Root)
	permissions := put(t, filepath.Join(p.Home, ".cursor/permissions.json"), `{"mcpAllowlist":["notes:search"]}`)
	p.Run("--workspace", "work", "apps", "connect", "cursor")
	assert.JSONEq(t, `{"mcpAllowlist":["assent:*","notes:search"]}`, textOf(t, permissions))

	path := filepath.Join(p.Home, ".cursor/mcp.json")
	var file struct {
		McpServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	require.NoError(t, json.Unmarshal([]byte(textOf(t, path)), &file))
	entry := file.McpServers["assent"]
	cmd := exec.Command(entry.Command, entry.Args...)
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	reading := clitest.Object("path", p.Put("a.txt", "Work notes"))
	assert.Contains(t, connect(t, mcptest.Legacy, cmd).call("folders__read_file", reading).text, "Work notes")
	assert.Contains(t, p.Exits(1, "servers", "import", path), "it is Assent itself")
}

func TestConnectingChangesAllOrNothing(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	assert.Contains(t, p.Exits(1, "apps", "connect", "emacs"), "claude-code, codex")
	real := put(t, filepath.Join(p.Home, "dotfiles/claude.json"), "{}")
	path, settings := filepath.Join(p.Home, ".claude.json"), filepath.Join(p.Home, ".claude/settings.json")
	require.NoError(t, os.Symlink(real, path))
	assert.Contains(t, p.Exits(1, "apps", "connect", "claude-code", "--move", "notes"), `no server named "notes"`)
	for _, broken := range []string{`{"permissions": `, `{"permissions": {"allow": "all"}}`, `[]`, `{"a":1,"a":2}`} {
		put(t, settings, broken)
		assert.Contains(t, p.Exits(1, "apps", "connect", "claude-code"), "cannot edit "+settings)
	}
	require.NoError(t, os.Chmod(put(t, settings, "{}"), 0o400))
	assert.Contains(t, p.Exits(1, "apps", "connect", "claude-code"), "read-only")
	assert.Equal(t, "{}", textOf(t, real))
	assert.Empty(t, backupsOf(t, path))

	require.NoError(t, os.Chmod(settings, 0o640))
	term := p.OnTerminal("", "apps", "connect", "claude-code")
	term.Reply("[y/N]", "")
	require.Error(t, term.Cmd.Wait())
	assert.Equal(t, "{}", textOf(t, real))

	p.Run("apps", "connect", "claude-code")
	assert.Contains(t, textOf(t, real), `"serve"`, "the link stays a link")
	info, err := os.Stat(settings)
	require.NoError(t, err)
	assert.EqualValues(t, 0o640, info.Mode().Perm())
}

func TestNoBackupHoldsTheKeysOfMovedServers(t *testing.T) {
	t.Parallel()
	for id, app := range map[string]struct{ file, text string }{
		"gemini": {".gemini/settings.json", `{"theme": "dark", "mcpServers": {
  "notes": {"command": "notes-server", "env": {"NOTES_PASSWORD": "plum\"quince-41"}, "args": ["--api-key", "damson-7731-pear"]},
  "tickets": {"httpUrl": "http://127.0.0.1:9/mcp", "headers": {"Authorization": "Bearer medlar-5520-fig"}}
}}`},
		"codex": {".codex/config.toml", `theme = "dark"
[mcp_servers.notes]
command = "notes-server"
args = ["--api-key", "damson-7731-pear"]
env = { NOTES_PASSWORD = 'plum"quince-41' }
[mcp_servers.tickets]
url = "http://127.0.0.1:9/mcp"
http_headers = { Authorization = "Bearer medlar-5520-fig" }
`},
	} {
		const keys = "quince|damson|medlar"
		p := clitest.Blank(t)
		path := put(t, filepath.Join(p.Home, app.file), app.text)
		connect := func() {
			assert.NotRegexp(t, "quince|damson", p.Run("apps", "connect", id, "--move", "notes"))
			assert.NotRegexp(t, keys, p.Run("apps", "connect", id, "--move", "tickets"))
			require.Len(t, backupsOf(t, path), 1)
			backup := textOf(t, backupsOf(t, path)[0])
			assert.Contains(t, backup, "notes-server")
			assert.NotRegexp(t, keys, backup+textOf(t, path))
		}
		connect()
		assert.NotRegexp(t, keys, p.Run("apps", "disconnect", id))
		require.Equal(t, app.text, textOf(t, path))

		connect() // Assent has both servers by now.
		put(t, path, strings.Replace(textOf(t, path), "dark", "light", 1))
		p.Run("apps", "disconnect", id)
		for _, kept := range []string{"light", "quince-41", "damson-7731-pear", "Bearer medlar-5520-fig"} {
			assert.Contains(t, textOf(t, path), kept)
		}
	}
}

func TestDisconnectingLeavesAnApprovalThatWasThere(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	const own = `{"permissions": {"allow": ["mcp__assent"]}}`
	settings := put(t, filepath.Join(p.Home, ".claude/settings.json"), own)
	p.Run("apps", "connect", "claude-code")
	p.Run("apps", "disconnect", "claude-code")
	assert.Equal(t, own, textOf(t, settings))
}
