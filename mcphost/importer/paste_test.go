package importer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/importer"
	"assent/store"
)

func paste(t *testing.T, text string) importer.Candidate {
	t.Helper()
	preview, err := importer.Parse(text)
	require.NoError(t, err, text)
	require.Len(t, preview.Candidates, 1, text)
	return preview.Candidates[0]
}

func command(words ...string) store.Entry { return store.Entry{Command: words[0], Args: words[1:]} }

func TestPaste(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	notes := command("npx", "-y", "@acme/notes-mcp")
	withEnv := notes
	withEnv.Env = table{"MODE": "a b", "KEY": "${env:MY_KEY}"}
	const entry = `{"command": "npx", "args": ["-y", "@acme/notes-mcp"]}`
	for _, test := range []struct {
		text, name string
		want       store.Entry
	}{
		{"$ npx -y @acme/notes-mcp # the server", "notes", notes},
		{"```bash\r\n# Run it\r\nnpx -y \\\r\n  @acme/notes-mcp\r\n```", "notes", notes},
		{`MODE="a b" KEY=$MY_KEY npx -y @acme/notes-mcp`, "notes", withEnv},
		{`python3 ~/diary/main.py '$5' "a|b"`, "diary", command("python3", "/home/me/diary/main.py", "$5", "a|b")},
		{`"C:\Program Files\node.exe" C:\tools\new.js`, "new", command(`C:\Program Files\node.exe`, `C:\tools\new.js`)},
		{"https://mcp.tickets.example/mcp?a=1&b=2\n", "tickets", store.Entry{URL: "https://mcp.tickets.example/mcp?a=1&b=2"}},
		{`{"mcpServers": {"n": ` + entry + `}}`, "n", notes},
		{`"mcpServers": {"n": ` + entry + `}`, "n", notes},
		{`"n": ` + entry + `, // mine`, "n", notes},
		{"Add this:\n```json\n" + entry + "\n```\nThen restart.", "notes", notes},
		{`{"command": "npx -y @acme/notes-mcp"}`, "notes", notes},
		{"[mcp_servers.n]\ncommand = 'npx'\nargs = ['-y', '@acme/notes-mcp']", "n", notes},
		{`claude mcp add n -s user -e "MODE=a b" --env KEY=$MY_KEY -- npx -y @acme/notes-mcp`, "n", withEnv},
		{`claude mcp add n npx -y @acme/notes-mcp`, "n", notes},
		{"claude mcp add-json n '{\n" + entry[1:] + "'", "n", notes},
		{`code --add-mcp '{"name": "n", ` + entry[1:] + `'`, "n", notes},
		{`claude mcp add --transport sse n ` + address + ` --header "X-Team: blue"`, "n", store.Entry{
			URL: address, Transport: "sse", Headers: table{"X-Team": "blue"},
		}},
		{`codex mcp add n --url ` + address, "n", store.Entry{URL: address}},
		{`{"n": {"type": "Streamable-HTTP", "url": "` + address + `", "headers": {"X-Key": "${TICKETS_TOKEN}"}}}`, "n",
			store.Entry{URL: address, Transport: "http", Headers: table{"X-Key": "${env:TICKETS_TOKEN}"}}},
		{`{"n": {"command": "a", "args": ["${secret:OTHER}"]}}`, "n", command("a", "$${secret:OTHER}")},
	} {
		got := paste(t, test.text)
		assert.Equal(t, test.want, got.Entry, test.text)
		assert.Equal(t, test.name, got.Name, test.text)
	}
}

func TestPasteRefusesWhatNeedsAShell(t *testing.T) {
	for text, want := range (table{
		"cd app && node a.js": "needs a shell", "\nserver $(cat key)": "line 2: it needs a shell", `server "open`: "not closed",
		"A=1": "no command", " \n": "is empty", `"n": {"command" "a"}`: "line 1, column 17",
	}) {
		_, err := importer.Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestPlaceholdersAreAskedFor(t *testing.T) {
	c := paste(t, `API_TOKEN=<your token> server --root /path/to/notes`)
	missing := c.Missing(nil)
	require.Len(t, missing, 2)
	entry, secrets := c.Fill(table{missing[0].Key: " hush\n", missing[1].Key: "/srv/${env:X}"}, false)
	assert.Equal(t,
		store.Entry{Command: "server", Args: []string{"--root", "/srv/$${env:X}"}, Env: table{"API_TOKEN": "${secret:API_TOKEN}"}}, entry)
	assert.Equal(t, table{"API_TOKEN": "hush"}, secrets)
}

func TestFill(t *testing.T) {
	for _, test := range []struct {
		file    string
		answers table
		header  string
		secrets table
	}{
		{"vscode/mcp.json", table{"tickets-token": "hush"}, "Bearer ${secret:TICKETS_TOKEN}", table{"TICKETS_TOKEN": "hush"}},
		{"vscode/mcp.json", nil, "Bearer ${env:TICKETS_TOKEN}", table{}},
		{"goose/config.yaml", table{"env:TICKETS_TOKEN": "hush"}, "Bearer ${secret:TICKETS_TOKEN}", table{"TICKETS_TOKEN": "hush"}},
		{"goose/config.yaml", nil, "Bearer ${env:TICKETS_TOKEN}", table{}},
		{"claude-desktop/claude_desktop_config.json", nil, "Bearer ${secret:AUTHORIZATION}", table{"AUTHORIZATION": "dummy-not-a-token"}},
	} {
		preview, err := importer.Read("testdata/" + test.file)
		require.NoError(t, err)
		entry, secrets := preview.Candidates[1].Fill(test.answers, true)
		assert.Equal(t, test.header, entry.Headers["Authorization"], test.file)
		assert.Equal(t, test.secrets, secrets, test.file)
	}
}

func TestBridgeWithUnknownOptionsIsKept(t *testing.T) {
	assert.Equal(t, &store.Entry{URL: address, Transport: "sse"},
		paste(t, "npx mcp-remote@latest "+address+" 3334 --transport sse-only").Native)
	assert.Nil(t, paste(t, "npx mcp-remote "+address+" --static-oauth-client-info {}").Native)
}

func FuzzParse(f *testing.F) {
	for _, text := range fixtures(f) {
		f.Add(text)
	}
	f.Add(`A=<key> claude mcp add -H "a: b" n -- docker run -e TOKEN=x image`)
	f.Add(`code --add-mcp '{"command": "cmd", "args": ["/c", "npx", "mcp-remote", "--header"]}'`)
	f.Fuzz(func(t *testing.T, text string) {
		preview, err := importer.Parse(text)
		require.Equal(t, err == nil, len(preview.Candidates) > 0)
		for _, c := range preview.Candidates {
			require.NotEmpty(t, c.Name)
			require.NotEqual(t, c.Entry.Command == "", c.Entry.URL == "")
			entry, _ := c.Fill(nil, true)
			if fixed, err := importer.FixVersion(entry, "1.2.3"); err == nil {
				_, floating := importer.Floating(fixed)
				require.False(t, floating)
			}
		}
	})
}
