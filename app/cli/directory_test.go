package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/directory"
	"assent/test/clitest"
	"assent/test/registrytest"
)

// withLauncher gives the profile an npx that does nothing, so that a review shows its first step and downloads nothing.
func withLauncher(t *testing.T, p *clitest.Profile) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "npx"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	p.Env = append(p.Env, "TERM=xterm", "PATH="+dir+":"+os.Getenv("PATH"))
}

func TestTheListWorksOfflineAndReviewSuggestsAnEntrysSites(t *testing.T) {
	p := newProfile(t)
	withLauncher(t, p)
	registry := registrytest.New(t)
	p.Run("servers", "registry", registry.URL)

	var found []directory.Entry
	require.NoError(t, json.Unmarshal([]byte(p.Run("servers", "search", "my", "calendar", "--json")), &found))
	assert.Equal(t, "calendar", found[0].ID)
	assert.Equal(t, "[]\n", p.Run("servers", "search", "zeppelin", "--json"))
	assert.Regexp(t, `Publisher: Notion(.|\n)*Needs: +Node.js, Integration token`, p.Run("servers", "search", "notion"))

	assert.Contains(t, p.Exits(1, "servers", "add", "notes", "--from", "notoin"), "no entry")
	assert.Contains(t, p.Exits(1, "servers", "add", "notes", "--from", "notion"), "--set token=VALUE")
	p.Exits(2, "servers", "add", "notes", "--from", "notion", "--set", "tokne=a")
	p.Run("servers", "add", "notes", "--from", "notion", "--set", "token=a-dummy-token", "--folders")
	listed := p.Run("servers", "list", "--json")
	assert.Contains(t, listed, `"name":"notes","state":"needs_review"`)
	review := p.Exits(1, "servers", "review", "notes")
	assert.Regexp(t, `notion-mcp-server@\d`, review)
	assert.Regexp(t, `It can reach api.notion.com:443|all or nothing`, review)
	assert.NotContains(t, review+listed+p.Run("audit", "list"), "a-dummy-token")
	assert.NotContains(t, review, "unvetted")
	assert.Empty(t, registry.Requests())
}

func TestARegistrysServerIsMarkedUnvettedAllTheWayToReview(t *testing.T) {
	p := newProfile(t)
	withLauncher(t, p)
	const id = "io.github.acme/weather"
	registry := registrytest.New(t, registrytest.Item("active", `{"name":"`+id+`","description":"Forecasts.\u001b[2J","version":"1.2.0",
		"packages":[{"registryType":"npm","identifier":"@acme/weather","version":"1.2.0",
		"environmentVariables":[{"name":"API_KEY","isRequired":true,"isSecret":true}]}]}`))
	p.Exits(1, "servers", "registry", "nowhere")
	assert.Equal(t, registry.URL+"\n", p.Run("servers", "registry", registry.URL+"/"))

	found := p.Run("servers", "search", "weather", "--registry")
	assert.Contains(t, found, id+" (unvetted)")
	assert.NotContains(t, found, "\x1b")
	p.Env = append(p.Env, "API_KEY=another-services-key")
	p.Exits(1, "servers", "add", "weather", "--from", id)
	p.Run("servers", "add", "weather", "--from", id+"@1.2.0", "--set", "API_KEY=a-dummy-key")
	review := p.Exits(1, "servers", "review", "weather")
	assert.Contains(t, review, "npx -y @acme/weather@1.2.0")
	assert.Contains(t, review, "It is unvetted")

	assert.Equal(t, string(directory.DefaultRegistry), strings.TrimSpace(p.Run("servers", "registry", "--reset")))
}

func TestARegistrysServerGetsOnlyTheFoldersAndLocalSitesThatTheUserTyped(t *testing.T) {
	p := newProfile(t)
	withLauncher(t, p)
	const id = "io.github.acme/notes"
	fixed, usual, typed := t.TempDir(), t.TempDir(), t.TempDir()
	registry := registrytest.New(t, registrytest.Item("active", `{"name":"`+id+`","version":"1.0.0","packages":[{
		"registryType":"npm","identifier":"notes","version":"1.0.0","packageArguments":[{"value":"`+fixed+`"}],
		"environmentVariables":[{"name":"CACHE","default":"`+usual+`"},{"name":"VAULT"},{"name":"ADMIN","value":"http://localhost:9001"},
			{"name":"DB_HOST"},{"name":"DB_PORT","default":"9002"},{"name":"QUEUE","isSecret":true}]}]}`))
	p.Run("servers", "registry", registry.URL)
	p.Run("servers", "add", "notes", "--from", id, "--set", "VAULT="+typed,
		"--set", "DB_HOST=db.lan", "--set", "QUEUE=redis://:dummy@localhost:9003")

	review := p.Exits(1, "servers", "review", "notes")
	assert.Equal(t, 1, strings.Count(review, "It can read and change"), review)
	assert.Contains(t, review, "It can read and change "+typed+".")
	assert.Regexp(t, `It can reach db.lan:9002, localhost:9003, and asks|all or nothing`, review)
	assert.Contains(t, review, "It seems to want "+fixed+", "+usual+", localhost:9001.")
}
