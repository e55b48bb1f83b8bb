package importer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/importer"
	"assent/store"
)

func TestExtractSecrets(t *testing.T) {
	shaped := "ghp_" + strings.Repeat("aB3x", 9)
	plain := table{"MAX_TOKENS": "4000", "KEY_FILE": "/k", "GOOGLE_CREDENTIALS": "/home/me/k.json",
		"USE_AUTH": "true", "A_TOKEN": "${env:A}", "B_TOKEN": "${secret:API_KEY}"}
	entry := store.Entry{
		Args: []string{"--api-key", "one", "--token=two", "-e", "DB_PASSWORD=three", "--header",
			"Authorization: Bearer four", "postgres://me:f@ve@db/shop", shaped, "--port", "80"},
		Env:     table{"slackBotToken": "six"},
		Headers: table{"X-Api-Key": "seven", "Accept": "text/plain"},
		URL:     "https://a.example/mcp?team=blue&apiKey=eight",
		OAuth:   store.OAuth{ClientID: "id", ClientSecret: "nine"},
	}
	for name, value := range plain {
		entry.Env[name] = value
	}
	got, secrets := importer.ExtractSecrets(entry)

	assert.Equal(t, "one", entry.Args[1], "the caller's entry is unchanged")
	assert.Subset(t, got.Env, plain)
	assert.NotContains(t, secrets, "API_KEY", "a key in use is not reused")
	var values, pairs []string
	for key, value := range secrets {
		values, pairs = append(values, value), append(pairs, "${secret:"+key+"}", value)
	}
	assert.ElementsMatch(t, []string{"one", "two", "three", "four", "f@ve", "six", "seven", "eight", "nine", shaped}, values)
	restore := strings.NewReplacer(pairs...).Replace
	assert.Equal(t, strings.Join(entry.Args, " "), restore(strings.Join(got.Args, " ")))
	assert.Equal(t, entry.URL, restore(got.URL))

	again, more := importer.ExtractSecrets(got)
	assert.Equal(t, got, again)
	assert.Empty(t, more)
}

func TestFloatingCommandsCanBeFixed(t *testing.T) {
	for line, want := range (table{
		"npx -y @acme/notes /srv":               "npx -y @acme/notes@1.2.3 /srv",
		"npx --registry http://r notes@latest":  "npx --registry http://r notes@1.2.3",
		"npx --package=notes@^1 serve":          "npx --package=notes@1.2.3 serve",
		"cmd /c npx.cmd notes@1":                "cmd /c npx.cmd notes@1.2.3",
		"pnpm dlx notes":                        "pnpm dlx notes@1.2.3",
		"/usr/bin/bunx notes":                   "/usr/bin/bunx notes@1.2.3",
		"uvx --python 3.12 notes[pdf]>=1":       "uvx --python 3.12 notes[pdf]==1.2.3",
		"uvx --from notes@latest serve":         "uvx --from notes==1.2.3 serve",
		"pipx run notes":                        "pipx run notes==1.2.3",
		"docker run -i --rm -e KEY r:5000/a/b":  "docker run -i --rm -e KEY r:5000/a/b:1.2.3",
		"docker run --network=none b:latest go": "docker run --network=none b:1.2.3 go",
	}) {
		entry := command(strings.Fields(line)...)
		_, floating := importer.Floating(entry)
		assert.True(t, floating, line)
		fixed, err := importer.FixVersion(entry, "1.2.3")
		require.NoError(t, err)
		assert.Equal(t, command(strings.Fields(want)...), fixed)
		_, floating = importer.Floating(fixed)
		assert.False(t, floating, want)
	}
	for _, line := range []string{"node a.js", "npx ./local", "npx -y", "docker run b@sha256:0f", "uvx --from /srv/app serve"} {
		_, floating := importer.Floating(command(strings.Fields(line)...))
		assert.False(t, floating, line)
	}
	for _, version := range []string{"latest", "1", "1.2.3 --evil", ""} {
		_, err := importer.FixVersion(command("npx", "notes"), version)
		assert.ErrorContains(t, err, "not an exact version")
	}
}
