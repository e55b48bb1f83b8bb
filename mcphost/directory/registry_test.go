package directory

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParseRegistry checks that an accepted address holds no password, and takes the API's path and query at its end.
func FuzzParseRegistry(f *testing.F) {
	for _, seed := range []string{
		"https://a.example/v0.1/servers/", "http://localhost:8080", "https://u:p@a.example", "https://a.example/?", "https://a.example#",
		"https://v0.1", "https://servers",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		registry, err := ParseRegistry(text)
		if err != nil {
			return
		}
		address, err := url.Parse(string(registry) + "/v0.1/servers?search=a")
		require.NoError(t, err)
		require.Nil(t, address.User)
		require.Regexp(t, `/v0\.1/servers$`, address.Path)
		require.Equal(t, "search=a", address.RawQuery)
	})
}

// FuzzEntry checks that whatever a registry lists is either refused, or has a name and can be ranked.
func FuzzEntry(f *testing.F) {
	f.Add([]byte(`{"server":{"name":"io.github.ada/notes","version":"1.0.0","remotes":[{"type":"sse","url":"https://a.example/sse"}]}}`))
	f.Add([]byte(`{"server":{"name":"com.example/a","packages":[{"registryType":"npm","identifier":"a","version":"1"}]},"_meta":{}}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if entry, err := Registry("https://registry.example").entry(raw); err == nil {
			require.NotEmpty(t, entry.ID)
			require.LessOrEqual(t, len(rank([]listed{{Entry: entry}}, "notes")), 1)
		}
	})
}
