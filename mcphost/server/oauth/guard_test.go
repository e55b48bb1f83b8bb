package oauth

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"assent/store"
)

// fakeNetwork resolves from a table, records each dial, and connects to nothing.
func fakeNetwork(dialled *[]string) Network {
	names := map[string]string{
		"mcp.test": "203.0.113.1", "login.test": "203.0.113.2", "intranet.test": "10.0.0.1", "sso.test": "10.0.0.2",
		"localhost": "127.0.0.1", "rebound.test": "127.0.0.1", "metadata.test": "169.254.169.254",
	}
	return Network{
		Lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			if address, ok := names[host]; ok {
				host = address
			}
			ip, err := netip.ParseAddr(host)
			return []netip.Addr{ip}, err
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			*dialled = append(*dialled, address)
			return nil, errors.New("this dialer is fake")
		},
	}
}

func parse(t *testing.T, address string) *url.URL {
	u, err := url.Parse(address)
	require.NoError(t, err)
	return u
}

func TestAServerCannotSteerSignInInwards(t *testing.T) {
	for _, c := range []struct{ server, target, dials string }{
		{"https://mcp.test", "https://login.test", "203.0.113.2:443"},
		{"https://mcp.test", "http://login.test", ""},
		{"https://mcp.test", "https://sso.test", ""},
		{"https://mcp.test", "http://localhost:8080", ""},
		{"https://mcp.test", "https://rebound.test", ""},
		{"https://mcp.test", "https://metadata.test", ""},
		{"https://mcp.test", "https://[::ffff:10.0.0.2]", ""},
		{"https://mcp.test", "https://[64:ff9b::a00:2]", ""},
		{"https://mcp.test", "https://[fd00::1]", ""},
		{"https://mcp.test", "https://100.64.0.1", ""},
		{"https://mcp.test", "https://0.0.0.0", ""},
		{"https://rebound.test", "https://rebound.test", ""},
		{"https://intranet.test", "https://sso.test", "10.0.0.2:443"},
		{"https://intranet.test", "http://localhost:8080", ""},
		{"http://localhost:3000", "http://localhost:8080", "127.0.0.1:8080"},
		{"http://localhost:3000", "https://metadata.test", ""},
	} {
		for _, proxy := range []string{"", "192.0.2.9:3128"} {
			var dialled, want []string
			network := fakeNetwork(&dialled)
			if c.dials != "" {
				want = []string{c.dials}
			}
			if proxy != "" {
				network.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy})
				if want != nil {
					want = []string{proxy}
				}
			}
			_, err := guardedClient(parse(t, c.server), network).Get(c.target) //nolint:bodyclose // Nothing answers.
			require.Error(t, err)
			assert.Equal(t, want, dialled, "%+v", c)
		}
	}
}

type noSecrets struct{ Secrets }

func (noSecrets) Get(string) (string, error) { return "", nil }

func TestDiscoveryGoesThroughTheGuard(t *testing.T) {
	var dialled []string
	account := New(parse(t, "https://mcp.test/mcp"), store.OAuth{}, noSecrets{}, fakeNetwork(&dialled))
	err := account.SignIn(t.Context(), []string{`Bearer resource_metadata="https://metadata.test/latest"`}, nil)
	require.Error(t, err)
	require.NotEmpty(t, dialled)
	for _, address := range dialled {
		assert.Equal(t, "203.0.113.1:443", address)
	}
}

func TestOnlyASafePageIsOpened(t *testing.T) {
	f := &Account{server: parse(t, "https://mcp.test/mcp")}
	at := func(host string) *grant {
		return &grant{
			ClientID: "ours", Endpoint: oauth2.Endpoint{AuthURL: "https://login.test/authorize", TokenURL: "https://" + host + "/token"},
		}
	}
	require.NoError(t, sameService(at("login.test"), at("login.test")))
	require.NoError(t, f.checkPage(parse(t, "https://login.test/authorize")))
	require.ErrorContains(t, sameService(at("login.test"), at("other.test")), "your client ID")
	for _, page := range []string{"http://login.test", "smb://login.test", "file:///bin/sh", "http://localhost/admin"} {
		require.ErrorContains(t, f.checkPage(parse(t, page)), "not a public https address")
	}
}
