package server_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/server"
	"assent/store"
	"assent/test/mcptest"
)

// These tests give a server, or its sign-in service, a shape that real ones have.

func protected(t *testing.T, shape mcptest.Shape, client store.OAuth) (*mcptest.Auth, server.Config) {
	s, config := streamable().serve(t, tools())
	config.Entry.OAuth = client
	return s.ProtectAs(shape), config
}

func requireSignInState(t *testing.T, config server.Config, wanted server.SignInState) {
	t.Helper()
	state, err := config.SignInState()
	require.NoError(t, err)
	require.Equal(t, wanted, state)
}

func TestARegisteredClientUsesItsExactRedirect(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	redirect := fmt.Sprintf("http://localhost:%d/back", taken.Addr().(*net.TCPAddr).Port)
	_, config := protected(t, mcptest.Shape{ClientID: "ours", Redirect: redirect}, store.OAuth{})
	require.ErrorContains(t, open(t, config).SignIn(t.Context()), "enter its ID and redirect address")

	config.Entry.OAuth = store.OAuth{ClientID: "ours", RedirectURL: "http://0.0.0.0:3118/back"}
	require.ErrorContains(t, open(t, config).SignIn(t.Context()), "not an http address on this computer")

	config.Entry.OAuth.RedirectURL = redirect
	conn := open(t, config)
	require.ErrorContains(t, conn.SignIn(t.Context()), "is not free")
	require.NoError(t, taken.Close())
	require.NoError(t, conn.SignIn(t.Context()))
	requireWorks(t, conn)
}

func TestScopesAreALimit(t *testing.T) {
	auth, config := protected(t, mcptest.Shape{}, store.OAuth{})
	auth.Require("admin")
	require.NoError(t, open(t, config).SignIn(t.Context()))
	requireSignInState(t, config, server.SignedIn)

	config.Entry.OAuth.Scopes = "read"
	requireSignInState(t, config, server.SignedOut)
	conn := open(t, config)
	require.NoError(t, conn.SignIn(t.Context()))
	assert.Equal(t, "read", auth.Asked("scope"))
	_, err := conn.Connect(t.Context())
	require.ErrorContains(t, err, `needs the scope "admin"`)
	assert.False(t, conn.State().SignIn, "signing in again would not help")
	auth.Require("read")
	requireWorks(t, conn)
}

func TestShapesOfMetadata(t *testing.T) {
	for name, c := range map[string]struct {
		shape   mcptest.Shape
		refusal string
	}{
		"an issuer that ends in a slash": {shape: mcptest.Shape{IssuerPath: "/"}},
		"a tenant that ends in a slash":  {shape: mcptest.Shape{IssuerPath: "/tenant/"}},
		"a resource that is a prefix":    {shape: mcptest.Shape{ResourcePath: "/"}},
		"a resource that is exact":       {shape: mcptest.Shape{ResourcePath: "/mcp"}},
		"a prefix of the name only":      {mcptest.Shape{ResourcePath: "/mc", IssuerPath: "/tenant"}, "meant for another address"},
		"no PKCE":                        {mcptest.Shape{NoPKCE: true}, "does not announce PKCE"},
	} {
		t.Run(name, func(t *testing.T) {
			auth, config := protected(t, c.shape, store.OAuth{})
			conn := open(t, config)
			if err := conn.SignIn(t.Context()); c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				requireCounts(t, auth, 0, 0)
			} else {
				require.NoError(t, err)
				requireWorks(t, conn)
			}
		})
	}
}

func TestClientCredentials(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	for _, c := range []struct {
		shape        mcptest.Shape
		right, wrong store.OAuth
		refusal      string
	}{
		{mcptest.Shape{Secret: "right"}, store.OAuth{ClientSecret: "right"}, store.OAuth{ClientSecret: "wrong"}, "Check the client's ID"},
		{mcptest.Shape{Key: public}, store.OAuth{PrivateKey: key}, store.OAuth{PrivateKey: "text"}, "private key cannot be read"},
	} {
		c.shape.ClientID, c.shape.NoPKCE = "robot", true
		c.right.ClientID, c.right.ClientCredentials, c.wrong.ClientID, c.wrong.ClientCredentials = "robot", true, "robot", true
		auth, config := protected(t, c.shape, c.wrong)
		config.OpenURL = func(string) error { panic("no browser is needed") }
		require.ErrorContains(t, open(t, config).SignIn(t.Context()), c.refusal)

		config.Entry.OAuth = c.right
		conn := open(t, config)
		require.NoError(t, conn.SignIn(t.Context()))
		auth.Expire()
		requireWorks(t, conn)
		require.NoError(t, conn.SignOut())
		requireSignInState(t, config, server.SignedOut)
		_, err = conn.Connect(t.Context())
		require.ErrorIs(t, err, server.ErrSignIn)
	}
}

func TestAFixedTokenCannotBeSignedOutOf(t *testing.T) {
	_, config := streamable().serve(t, tools())
	config.Entry.Headers = map[string]string{"Authorization": "Bearer fixed"}
	requireSignInState(t, config, server.FixedToken)
	require.ErrorContains(t, open(t, config).SignOut(), "remove its Authorization header")
}

// message is what a gateway looks at.
type message struct {
	ID     jsontext.Value
	Method string
	Params struct{ Cursor *string }
}

// behindGateway puts a proxy before a server. Intercept reports whether it has answered a message itself.
func behindGateway(t *testing.T, config *server.Config, intercept func(http.ResponseWriter, *http.Request, message) bool) {
	target, err := url.Parse(config.Entry.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var m message
		if json.Unmarshal(body, &m) != nil || !intercept(w, r, m) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(gateway.Close)
	config.Entry.URL = gateway.URL + target.Path
}

func TestAGatewayThatRefusesOnlyTheProbe(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusUnauthorized} {
		_, config := streamable().serve(t, tools())
		behindGateway(t, &config, func(w http.ResponseWriter, _ *http.Request, m message) bool {
			if m.Method == "server/discover" {
				w.WriteHeader(status)
			}
			return m.Method == "server/discover"
		})
		requireWorks(t, open(t, config))
	}
}

func TestAnEmptyCursor(t *testing.T) {
	for second, wanted := range map[string]int{
		`"result":{"tools":[{"name":"b"}]}`:                        2,
		`"result":{"tools":[{"name":"a","x":1}],"nextCursor":""}`:  1,
		`"error":{"code":-32602,"message":"that is not a cursor"}`: 1,
	} {
		_, config := streamable().serve(t, tools())
		behindGateway(t, &config, func(w http.ResponseWriter, _ *http.Request, m message) bool {
			body := `"result":{"tools":[{"name":"a"}],"nextCursor":""}`
			if m.Params.Cursor != nil {
				body = second
			}
			if m.Method == "tools/list" {
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, m.ID, body)
			}
			return m.Method == "tools/list"
		})
		inventory, err := open(t, config).List(t.Context())
		require.NoError(t, err)
		assert.Len(t, inventory.Tools, wanted, second)
	}
}

func TestASubscriptionIsOpenedAgain(t *testing.T) {
	s, config := ways()[3].serve(t, tools())
	var tries, changes atomic.Int32
	config.OnListChanged = func() { changes.Add(1) }
	behindGateway(t, &config, func(w http.ResponseWriter, r *http.Request, m message) bool {
		if m.Method != "subscriptions/listen" {
			return false
		}
		switch tries.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":%s}}\n\n", m.ID)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			return false
		}
		return true
	})
	requireWorks(t, open(t, config))
	s.Await("subscriptions/listen", 1)
	require.Eventually(t, func() bool { return changes.Load() == 3 }, 30*time.Second, time.Millisecond, "each gap counts as a change")
}

func TestAHeaderMarkMustBeReachedThroughProperties(t *testing.T) {
	const marked = `{"type":"string","x-mcp-header":"Region"}`
	_, config := ways()[3].serve(t, mcptest.Script{Tools: []mcptest.Tool{
		{Name: "items", Schema: `{"properties":{"a":{"items":` + marked + `}}}`},
		{Name: "choice", Schema: `{"anyOf":[{"properties":{"a":` + marked + `}}]}`},
		{Name: "reference", Schema: `{"properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":` + marked + `}}`},
		{Name: "good", Schema: `{"properties":{"a":` + marked + `,"x-mcp-header":{"description":"x-mcp-header","default":` + marked + `}}}`},
	}})
	inventory, err := open(t, config).List(t.Context())
	require.NoError(t, err)
	require.Len(t, inventory.Tools, 1)
	assert.Contains(t, string(inventory.Tools[0]), `"good"`)
}

func TestARefusalThatDemandsAPage(t *testing.T) {
	s, config := stdio().serve(t, tools(mcptest.Tool{Name: "files", Do: mcptest.Fail, JSON: `{"code":-32042,"message":"More is needed.",
		"data":{"elicitations":[{"mode":"url","elicitationId":"1","url":"https://files.example/connect","message":"Connect."}]}}`}))
	conn := open(t, config)
	for action, said := range map[string]string{"accept": "Try again once that is done", "decline": "its page was not opened"} {
		_, delivery, err := send(t, conn,
			server.Request{Name: "files", Elicit: func(_ context.Context, page jsontext.Value) (jsontext.Value, error) {
				assert.Contains(t, string(page), "https://files.example/connect")
				return fmt.Appendf(nil, `{"action":%q}`, action), nil
			}})
		require.ErrorContains(t, err, said)
		assert.True(t, delivery == server.Answered && server.Refused(err))
	}
	assert.Len(t, s.Calls(), 2)
	assert.Contains(t, server.ReadLog(config.LogPath), "https://files.example/connect")
}
