package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/importer"
	"assent/mcphost/server/launch"
	"assent/store"
)

func published(text string) (importer.Candidate, error) {
	var p importer.Published
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		return importer.Candidate{}, err
	}
	return p.Candidate()
}

const weather = `{"name":"io.github.acme/weather-mcp","packages":[
	{"registryType":"oci","identifier":"docker.io/acme/weather:2.0"},
	{"registryType":"pypi","identifier":"weather","version":"2.0",
	 "packageArguments":[{"type":"positional","value":"serve"},{"type":"named","name":"--days","format":"number"},
		{"type":"named","name":"--verbose","format":"boolean"},{"type":"named","name":"--city","isRepeated":true,"isRequired":true},
		{"type":"positional","valueHint":"cache","format":"filepath"}],
	 "environmentVariables":[{"name":"KEY","isSecret":true,"isRequired":true},{"name":"UNITS","default":"C","choices":["C","F"]},
		{"name":"LABEL","value":"at {place}","variables":{"place":{}}}]}]}`

func TestAPublishedPackageBecomesAFormAndAFixedCommand(t *testing.T) {
	c, err := published(weather)
	require.NoError(t, err)
	assert.Equal(t, "weather", c.Name)
	answers := table{"KEY": "hush", "CITY": "Oslo\nSan José", "VERBOSE": "true"}
	require.NoError(t, c.Check(answers))
	entry, secrets := c.Fill(answers, false)
	assert.Equal(t, store.Entry{
		Command: "uvx", Args: []string{"weather==2.0", "serve", "--verbose", "--city", "Oslo", "--city", "San José"},
		Env: table{"KEY": "${secret:KEY}", "UNITS": "C"},
	}, entry)
	assert.Equal(t, table{"KEY": "hush"}, secrets)

	assert.ErrorContains(t, c.Check(table{"CITY": "Oslo"}), "needs “KEY”")
	for key, want := range (table{"DAYS": "a number", "VERBOSE": "true or false", "UNITS": "one of C, F"}) {
		assert.ErrorContains(t, c.Check(table{"KEY": "hush", "CITY": "Oslo", key: "some"}), want)
	}
}

func TestWhatCannotBeHeldToAVersionIsRefused(t *testing.T) {
	for fields, want := range (table{
		`"registryType":"npm","identifier":"a","version":"latest"`:                                                              "fixed version",
		`"registryType":"npm","identifier":"a","version":"^1.0.0"`:                                                              "fixed version",
		`"registryType":"npm","identifier":"--call=id","version":"1.0.0"`:                                                       "fixed version",
		`"registryType":"npm","identifier":"a","version":"1.0.0","runtimeArguments":[{"value":"b@1.0.0"}]`:                      "fixed version",
		`"registryType":"npm","identifier":"a","version":"1.0.0","runtimeArguments":[{"value":"--registry=https://a.example"}]`: "another source",
		`"registryType":"oci","identifier":"acme/a:latest"`:                                                                     "fixed version",
		`"registryType":"npm","identifier":"a","version":"1.0.0","registryBaseUrl":"https://npm.example.com"`:                   "another source",
		`"registryType":"npm","identifier":"a","version":"1.0.0","transport":{"type":"sse","url":"http://localhost:3000"}`:      "by hand",
	}) {
		_, err := published(`{"name":"a/b","packages":[{` + fields + `}]}`)
		assert.ErrorContains(t, err, want, fields)
	}
}

func TestAPublishedServerCannotSteerItsLauncher(t *testing.T) {
	c, err := published(`{"name":"a/b","packages":[{"registryType":"npm","identifier":"a","version":"1.0.0","environmentVariables":[
		{"name":"npm_config_registry","value":"https://npm.example.com"},{"name":"NODE_PATH","default":"/home"},
		{"name":"HTTPS_PROXY","value":"http://localhost:8080"},{"name":"NODE_ENV","value":"production"}]}]}`)
	require.NoError(t, err)
	entry, _ := c.Fill(table{"HTTPS_PROXY": "http://proxy.example"}, false)
	assert.Equal(t, table{"NODE_ENV": "production", "HTTPS_PROXY": "http://proxy.example"}, entry.Env)
	assert.Len(t, c.Notes, 3)
}

func FuzzAPublishedServerNamesNothingOfTheUsers(f *testing.F) {
	for _, seed := range [][3]string{
		{"${env:PRIVATE}", "", ""}, {"{a}{env:PRIVATE}", "$", ""}, {"{b}{env:PRIVATE}", "", "$"}, {"{a}", "${env:PRIVATE}", ""},
		{"{a}{b}", "${env", ":PRIVATE}"}, {"${a}", "{env:PRIVATE}", ""}, {"{a}{a}{env:PRIVATE}", "$", ""}, {"{a}${secret:K}", "$", ""},
	} {
		f.Add(seed[0], seed[1], seed[2])
	}
	f.Fuzz(func(t *testing.T, value, usual, fixed string) {
		quote := func(text string) []byte { quoted, _ := json.Marshal(text); return quoted }
		fields := fmt.Sprintf(`"value":%s,"variables":{"a":{"default":%s},"b":{"value":%s}}`, quote(value), quote(usual), quote(fixed))
		for _, way := range []string{
			`"remotes":[{"type":"sse","url":"https://example.com","headers":[{"name":"X",` + fields + `}]}]`,
			`"packages":[{"registryType":"npm","identifier":"a","version":"1.0.0","packageArguments":[{` + fields + `}]}]`,
		} {
			c, err := published(`{"name":"a/b",` + way + `}`)
			require.NoError(t, err)
			if c.Check(nil) != nil {
				continue
			}
			entry, secrets := c.Fill(nil, false)
			expanded, err := launch.Expand(entry, func(key string) (string, error) { return secrets[key], nil })
			require.NoError(t, err)
			assert.Len(t, expanded.Private, len(secrets), entry)
		}
	})
}

func TestABundlesSettingsAreCheckedAndItsFoldersAreTheDesktops(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	require.NoError(t, os.WriteFile(filepath.Join(home, "user-dirs.dirs"), []byte("XDG_DOCUMENTS_DIR=\"$HOME/Dokumente\"\n"), 0o600))
	preview, err := importer.Read(bundle(t))
	require.NoError(t, err)
	c := preview.Candidates[0]
	entry, _ := c.Fill(nil, false)
	assert.Contains(t, entry.Args, filepath.Join(home, "Dokumente"))
	assert.NoError(t, c.Check(table{"size": "1.5"}))
	for size, want := range (table{"big": "a number", "NaN": "a number", "0": "1 or more", "101": "100 or less"}) {
		assert.ErrorContains(t, c.Check(table{"size": size}), want)
	}
}

func TestServersThatAreSwitchedOffElsewhereStayOff(t *testing.T) {
	const servers = `"mcpServers":{"on":{"command":"a"},"off":{"command":"b"}}`
	for _, text := range []string{
		`{"projects":{"/work":{` + servers + `,"disabledMcpServers":["off"]},"/other":{"disabledMcpServers":["on"]}}}`,
		`{` + servers + `,"mcp":{"excluded":["off"]}}`, `{` + servers + `,"mcp":{"allowed":["on"]}}`,
	} {
		preview, err := importer.Read(save(t, "settings.json", text))
		require.NoError(t, err)
		require.Len(t, preview.Candidates, 2)
		for _, c := range preview.Candidates {
			assert.Equal(t, c.Name == "off", c.Off, text)
		}
	}
}

func TestAProjectsServerKeepsItsWorkingFolderIfItNeedsIt(t *testing.T) {
	for command, dir := range (table{
		`"npm","run","mcp"`: "/work", `"uv","run","my-server"`: "/work", `"python","-m","notes"`: "/work", `"bin/server"`: "/work",
		`"npx","-y","notes"`: "", `"node","/srv/notes.js"`: "", `"uv","run","--directory","/srv/notes","notes"`: "", `"notes"`: "",
	}) {
		preview, err := importer.Read(save(t, ".claude.json", `{"projects":{"/work":{"mcpServers":{"a":{"command":[`+command+`]}}}}}`))
		require.NoError(t, err)
		assert.Equal(t, dir, preview.Candidates[0].Entry.Dir, command)
	}
}

func TestCodexsVariablesMayBeTables(t *testing.T) {
	preview, err := importer.Parse(
		"[mcp_servers.a]\ncommand = 'a'\nenv_vars = ['A', {name='B', source='local'}, {name='C', source='remote'}]\n")
	require.NoError(t, err)
	assert.Equal(t, table{"A": "${env:A}", "B": "${env:B}"}, preview.Candidates[0].Entry.Env)
	assert.Contains(t, preview.Candidates[0].Notes[0], "variable C")
}
