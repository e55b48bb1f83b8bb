package directory_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/directory"
	"assent/mcphost/importer"
	"assent/mcphost/sites"
	"assent/test/registrytest"
)

func ids(entries []directory.Entry) (ids []string) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestEachListedServerIsFixedAndAsksForAllThatItUses(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range directory.Search("") {
		assert.False(t, seen[e.ID] || e.Unvetted || strings.Contains(e.ID, "/"), e.ID)
		seen[e.ID] = true
		assert.NotContains(t, []string{e.Title, e.Description, e.Publisher, e.Website, e.Package, e.Version}, "", e.ID)
		answers := map[string]string{}
		for _, input := range e.Candidate.Inputs {
			answers[input.Key] = "answer-" + input.Key
		}
		entry, secrets := e.Candidate.Fill(answers, false)
		_, floats := importer.Floating(entry)
		assert.False(t, floats, e.ID)
		assert.Contains(t, strings.Join(entry.Args, " "), e.Version)
		assert.NotContains(t, fmt.Sprint(entry), "${input:")
		for _, input := range e.Candidate.Inputs {
			assert.Equal(t, input.Secret, strings.Contains(fmt.Sprint(secrets), answers[input.Key]), input.Key)
			assert.Equal(t, !input.Secret, strings.Contains(fmt.Sprint(entry), answers[input.Key]), input.Key)
		}
		for _, site := range entry.Reach.Sites {
			parsed, err := sites.Parse(site)
			assert.True(t, err == nil && parsed.String() == site && !parsed.Local(), site)
		}
	}
	assert.Greater(t, len(seen), 10)
}

func TestSearchGoesByWhatYouWantToDo(t *testing.T) {
	for words, want := range map[string]string{
		"calendar": "calendar", "cale": "calendar", "send an email": "email", "gmail": "email", "edit my spreadsheets": "excel",
		"make slides": "powerpoint", "outlook": "microsoft-365", "fill in a form on a website": "playwright", "NOTION": "notion",
	} {
		found := ids(directory.Search(words))
		require.NotEmpty(t, found, words)
		assert.Equal(t, want, found[0], words)
	}
	assert.Empty(t, directory.Search("zeppelin"))
}

func server(name, rest string) string {
	return registrytest.Item("active", fmt.Sprintf(`{"name":%q,"description":"Tells\nthe weather.","version":"1.2.0"%s}`, name, rest))
}

const npm = `,"packages":[{"registryType":"npm","identifier":"@acme/weather","version":"1.2.0","transport":{"type":"stdio"}}]`

func TestARegistrysEntriesAreUnvetted(t *testing.T) {
	mock := registrytest.New(t,
		server("com.example/weather", `,"packages":[{"registryType":"nuget","identifier":"Weather","version":"1.2.0"}]`),
		server("io.github.acme/marine-weather", npm), server("io.github.acme/weather\u202e", npm),
		server("io.github.acme/weather-2", `,"packages":7`),
		registrytest.Item("deleted", `{"name":"io.github.acme/weather-malware","version":"1.0.0"`+npm+`}`))
	registry, err := directory.ParseRegistry(mock.URL + "/v0.1/servers/")
	require.NoError(t, err)

	found, err := registry.Search(t.Context(), "the marine Weather")
	require.NoError(t, err)
	require.Equal(t, []string{"io.github.acme/marine-weather", "com.example/weather"}, ids(found.Entries))
	assert.Equal(t, 2, found.Unreadable)
	assert.Len(t, mock.Requests(), 2)
	first, second := found.Entries[0], found.Entries[1]
	assert.Equal(t, []string{"-y", "@acme/weather@1.2.0"}, first.Candidate.Entry.Args)
	assert.Equal(t, mock.URL, first.Candidate.Registry)
	first.Candidate = nil
	assert.Equal(t, directory.Entry{
		ID: first.ID, Title: "marine-weather", Description: "Tells the weather.", Publisher: "acme on GitHub",
		Package: "@acme/weather", Version: "1.2.0", Needs: []string{"Node.js"}, Unvetted: true,
	}, first)
	assert.Equal(t, "example.com", second.Publisher)
	assert.Contains(t, second.Unusable, "nuget")

	for id, listed := range map[string]bool{
		first.ID: true, first.ID + "@1.2.0": true, first.ID + "@9.0.0": false, "io.github.acme/weather-malware": false,
	} {
		if _, err := registry.Find(t.Context(), id); listed {
			assert.NoError(t, err, id)
		} else {
			assert.ErrorContains(t, err, "does not list", id)
		}
	}
}

func TestASearchSaysWhenThereIsMore(t *testing.T) {
	var items []string
	for i := range 101 {
		items = append(items, server(fmt.Sprint("com.example/weather", i), npm))
	}
	found, err := directory.Registry(registrytest.New(t, items...).URL).Search(t.Context(), "weather")
	require.NoError(t, err)
	assert.Len(t, found.Entries, 100)
	assert.True(t, found.More)
}

func TestABadRegistrySaysWhatIsWrong(t *testing.T) {
	elsewhere := registrytest.New(t)
	for want, handler := range map[string]http.HandlerFunc{
		"does not follow":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"MCP Registry API":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
		"HTTP 503":             func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"There is no registry": http.NotFound,
		"larger than":          func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 9<<20)) },
		"points to":            http.RedirectHandler(elsewhere.URL+"/v0.1/servers", http.StatusFound).ServeHTTP,
	} {
		mock := httptest.NewServer(handler)
		_, err := directory.Registry(mock.URL).Search(t.Context(), "weather")
		assert.ErrorContains(t, err, want)
		mock.Close()
	}
	assert.Empty(t, elsewhere.Requests())
	for _, address := range []string{
		"", "example.com", "ftp://example.com", "http://example.com", "https://a:b@example.com", "https://example.com?a",
	} {
		_, err := directory.ParseRegistry(address)
		assert.Error(t, err, address)
	}
}
