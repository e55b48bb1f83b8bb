package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assent/mcphost/importer"
	"assent/store"
)

const address = "http://127.0.0.1:9/mcp"

type table = map[string]string

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func fixtures(t testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/*/*")
	require.NoError(t, err)
	require.Len(t, paths, 13)
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

func TestEveryDialect(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	type candidate = *importer.Candidate
	const literal = "Bearer dummy-not-a-token"
	bridge := func(c candidate, args ...string) {
		c.Entry = store.Entry{Command: "npx", Args: append([]string{"-y", "mcp-remote", address}, args...)}
		c.Native = &store.Entry{URL: address}
	}
	// Each row says how its dialect differs from the baseline.
	differences := map[string]func(files, tickets candidate){
		"claude-desktop": func(f, k candidate) {
			delete(f.Entry.Env, "FILES_KEY")
			bridge(k, "--header", "Authorization:${TICKETS_AUTH}")
			k.Entry.Env, k.Native.Headers = table{"TICKETS_AUTH": literal}, table{"Authorization": literal}
		},
		"claude-code": func(f, k candidate) {
			f.Entry.Args[1], f.Entry.Env["FILES_LITERAL"] = "${env:NOTES_DIR:-/srv/My Notes}", "$NOT_EXPANDED"
			k.Entry.URL, k.Entry.Transport = "${env:TICKETS_BASE:-http://127.0.0.1:9}/mcp", "http"
		},
		"cursor": func(f, _ candidate) {
			f.Entry.Args[1], f.Entry.EnvFile = "${input:workspaceFolder}/My Notes", "/home/me/files.env"
		},
		"vscode": func(f, k candidate) {
			f.Entry.Args[1], f.Entry.EnvFile = "${input:workspaceFolder}/My Notes", "${input:workspaceFolder}/files.env"
			k.Entry.Transport, k.Entry.Headers["Authorization"] = "http", "Bearer ${input:tickets-token}"
		},
		"windsurf": func(f, _ candidate) {
			f.Entry.Env["FILES_KEY"], f.Entry.OffTools = "${file:/srv/example/files-key.txt}", []string{"remove"}
		},
		"cline": func(f, k candidate) {
			f.Entry.IdleSeconds = 90
			k.Off, k.Entry.Transport, k.Entry.Headers["Authorization"] = true, "http", literal
		},
		"codex": func(f, k candidate) {
			f.Entry.Dir, f.Entry.StartSeconds, f.Entry.IdleSeconds, f.Entry.OffTools = "/srv", 20, 90, []string{"remove"}
			k.Off, k.Entry.OnlyTools = true, []string{"search"}
			k.Entry.Headers["X-Team"], k.Entry.Headers["X-Region"] = "blue", "${env:TICKETS_REGION}"
		},
		"goose": func(f, k candidate) {
			f.Entry.IdleSeconds = 90
			k.Off, k.Entry.Transport, k.Entry.IdleSeconds, k.Entry.OnlyTools = true, "http", 300, []string{"search"}
		},
		"gemini": func(f, k candidate) {
			f.Entry.Dir, f.Entry.IdleSeconds, f.Entry.OffTools = "/srv", 90, []string{"remove"}
			k.Entry.Transport, k.Entry.OnlyTools = "http", []string{"search"}
		},
		"opencode":    func(_, k candidate) { k.Off, k.Entry.OAuth.Off = true, true },
		"opencode-v2": func(_, k candidate) { k.Off = true },
		"zed": func(f, k candidate) {
			delete(f.Entry.Env, "FILES_KEY")
			k.Off, k.Entry.Headers["Authorization"] = true, literal
		},
		"zed-legacy": func(f, k candidate) { delete(f.Entry.Env, "FILES_KEY"); bridge(k) },
	}
	for path := range fixtures(t) {
		dialect := filepath.Base(filepath.Dir(path))
		t.Run(dialect, func(t *testing.T) {
			want := []importer.Candidate{
				{Name: "files", Entry: store.Entry{
					Command: "files-server", Args: []string{"--root", "/srv/My Notes"}, Env: table{"FILES_MODE": "plain", "FILES_KEY": "${env:FILES_KEY}"},
				}},
				{Name: "tickets", Entry: store.Entry{URL: address, Headers: table{"Authorization": "Bearer ${env:TICKETS_TOKEN}"}}},
			}
			differences[dialect](&want[0], &want[1])
			got, err := importer.Read(path)
			require.NoError(t, err)
			assert.Equal(t, dialect == "goose", len(got.Notes) == 1, "only Goose has an entry to skip")
			assert.Equal(t, dialect == "cline" || dialect == "gemini", len(got.Candidates[0].Notes) == 1, "auto-approval is reported")
			for i := range got.Candidates {
				got.Candidates[i].Notes, got.Candidates[i].Inputs = nil, nil
			}
			assert.Equal(t, want, got.Candidates)
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	forms := map[string]func(string) string{
		"BOM":             func(s string) string { return "\ufeff" + s },
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"in a code block": func(s string) string { return "```\n" + s + "```\n" },
		"no-break space": func(s string) string {
			return strings.ReplaceAll(s, `"Authorization": "Bearer `, "\"Authorization\": \"Bearer\u00a0")
		},
		"no final newline": strings.TrimSpace,
		"UTF-16LE":         wide(unicode.LittleEndian),
		"UTF-16BE":         wide(unicode.BigEndian),
	}
	for path, text := range fixtures(t) {
		want, err := importer.Read(path)
		require.NoError(t, err)
		for name, form := range forms {
			got, err := importer.Read(save(t, filepath.Base(path)+".txt", form(text)))
			require.NoError(t, err, "%s as %s", path, name)
			assert.Equal(t, want, got, "%s as %s", path, name)
		}
	}
}

func TestBrokenFileNamesThePlace(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"a.json", "{\n \"é\": 1\n \"b\": 2}", "line 3, column 2"},
		{"a.json", `{"é": "C:\Users\hush"}`, `line 1, column 7: this text has a line break, a tab or a single backslash`},
		{"a.json", "{\n“a”: 1}", "line 2, column 1: JSON needs straight double quotes"},
		{"a.json", `{"a": hush}`, "line 1, column 7: this word needs double quotes"},
		{"a.json", "{\"mcpServers\": {\n", "ends before"},
		{"a.json", "{\"a\": 1,\n  \"a\": 2}", `line 2, column 3: "a" appears twice`},
		{"a.json", "{\n\"caf\xe9\": 1}", "not UTF-8 text, at line 2, column 5"},
		{"a.json", strings.Repeat("[", 5<<20), "nests deeper"},
		{"a.json", " \n", "is empty"},
		{"a.json", `{"theme": "dark", "proxy": {"url": "http://a"}}`, "lists no server"},
		{"a.json", `{"mcpServers": {"a": {"command": "a", "args": "-y b"}}}`, `"args" must be a list`},
		{"a.toml", "[mcp_servers.a]\ncommand = \n", "line 2, column 11"},
		{"a.yaml", "extensions:\n  a: 1\n   b: 2\n", "line 3, column 5"},
		{"a.yaml", "extensions:\n  a:\n    cmd: a\n    args: []\n   b: 2\n", "line 5, column 4"},
		{"a.yaml", "extensions:\n\ta: 1\n", "line 2, column 1"},
	} {
		_, err := importer.Read(save(t, test.name, test.text))
		if assert.ErrorContains(t, err, test.want) {
			assert.NotContains(t, err.Error(), "hush")
		}
	}
}

func TestOneBadEntryDoesNotStopTheRest(t *testing.T) {
	got, err := importer.Read(save(t, "a.yaml",
		"extensions:\n  a: {cmd: a, args: [1.10, 0755], envs: {PORT: 80, NONE: null}}\n  b: {uri: ftp://x}\n"))
	require.NoError(t, err)
	assert.Equal(t, []importer.Candidate{
		{Name: "a", Entry: store.Entry{Command: "a", Args: []string{"1.10", "0755"}, Env: table{"PORT": "80"}}},
	}, got.Candidates)
	assert.Contains(t, got.Notes[0], `"b" was skipped`)
}

func TestProjectsAreKnownByPlace(t *testing.T) {
	path := save(t, ".vscode/mcp.json",
		`{"servers": {"a": {"command": "node", "args": ["./a.js", "${workspaceFolder}/x"], "envFile": ".env"}}}`)
	project := filepath.Dir(filepath.Dir(path))
	got, err := importer.Read(path)
	require.NoError(t, err)
	assert.Equal(t, store.Entry{
		Command: "node", Args: []string{"./a.js", project + "/x"}, Dir: project, EnvFile: filepath.Join(project, ".env"),
	}, got.Candidates[0].Entry)

	got, err = importer.Read(save(t, ".claude.json",
		`{"mcpServers": {"a": {"command": "a"}}, "projects": {"/p": {"mcpServers": {"a": {"command": "./b"}}}, "/q": {}}}`))
	require.NoError(t, err)
	assert.Equal(t, importer.Candidate{Name: "a-2", Entry: store.Entry{Command: "./b", Dir: "/p"}}, got.Candidates[1])
}

func TestFind(t *testing.T) {
	home := t.TempDir()
	for name, value := range (table{"HOME": home, "XDG_CONFIG_HOME": "", "CODEX_HOME": "", "CLAUDE_CONFIG_DIR": ""}) {
		t.Setenv(name, value)
	}
	config, err := os.UserConfigDir()
	require.NoError(t, err)
	want := []importer.Found{
		{Host: "Claude Desktop", Path: filepath.Join(config, "Claude", "claude_desktop_config.json")},
		{Host: "Zed", Path: filepath.Join(home, ".config", "zed", "settings.json")},
		{Host: "Codex", Path: filepath.Join(home, ".codex", "config.toml")},
		{Host: "VS Code", Path: filepath.Join(home, "app", ".vscode", "mcp.json")},
	}
	for _, found := range want {
		require.NoError(t, os.MkdirAll(filepath.Dir(found.Path), 0o700))
		require.NoError(t, os.WriteFile(found.Path, nil, 0o600))
	}
	assert.Equal(t, want, importer.Find(filepath.Join(home, "app")))
}
