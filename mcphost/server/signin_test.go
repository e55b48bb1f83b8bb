package server_test

import (
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/server"
	"assent/mcphost/server/oauth"
	"assent/test/mcptest"
)

func signedIn(t *testing.T, w way) (*mcptest.Server, *mcptest.Auth, server.Config, *server.Conn) {
	s, config := w.serve(t, tools())
	auth := s.Protect()
	conn := open(t, config)
	_, err := conn.Connect(t.Context())
	require.ErrorIs(t, err, server.ErrSignIn)
	require.True(t, conn.State().SignIn)
	requireCounts(t, auth, 0, 0)
	require.NoError(t, conn.SignIn(t.Context()))
	requireWorks(t, conn)
	return s, auth, config, conn
}

func requireCounts(t *testing.T, auth *mcptest.Auth, signIns, refreshes int) {
	t.Helper()
	gotSignIns, gotRefreshes := auth.Counts()
	require.Equal(t, [2]int{signIns, refreshes}, [2]int{gotSignIns, gotRefreshes})
}

func TestSignInLastsUntilSignOut(t *testing.T) {
	for _, w := range ways()[2:] {
		_, auth, config, conn := signedIn(t, w)
		other := open(t, config)
		requireWorks(t, other)
		requireCounts(t, auth, 1, 0)
		require.NoError(t, conn.SignOut())
		_, err := conn.Connect(t.Context())
		require.ErrorIs(t, err, server.ErrSignIn)
		_, err = other.List(t.Context())
		require.ErrorIs(t, err, server.ErrSignIn)
	}
}

func TestOneRefreshIsShared(t *testing.T) {
	s, auth, config, conn := signedIn(t, streamable())
	other := open(t, config) // Like another process, it shares only the store.
	requireWorks(t, other)
	for round := 1; round <= 2; round++ {
		auth.Expire()
		var calls sync.WaitGroup
		for _, c := range []*server.Conn{conn, conn, conn, conn, other, other} {
			calls.Go(func() {
				_, err := c.List(t.Context()) // As the gate does before a call.
				assert.NoError(t, err)
				requireWorks(t, c)
			})
		}
		calls.Wait()
		requireCounts(t, auth, 1, round)
	}
	assert.Len(t, s.Calls(), 14)
}

func TestATokenPastItsTimeIsRenewedBeforeUse(t *testing.T) {
	_, auth, config, _ := signedIn(t, streamable())
	saved, err := config.Secrets.Get(oauth.Key)
	require.NoError(t, err)
	require.NoError(t, config.Secrets.Set(oauth.Key, regexp.MustCompile(`"expiry":"\d+`).ReplaceAllString(saved, `"expiry":"2001`)))
	requireWorks(t, open(t, config))
	requireCounts(t, auth, 1, 1)
}

func TestANewSignInHoldsAtOnce(t *testing.T) {
	for name, withdraw := range map[string]func(*mcptest.Auth){
		"revoked":     (*mcptest.Auth).Revoke,
		"wider scope": func(a *mcptest.Auth) { a.Require("write") },
	} {
		t.Run(name, func(t *testing.T) {
			s, auth, config, conn := signedIn(t, streamable())
			s.Await("stream", 1)
			other := open(t, config)
			requireWorks(t, other)
			s.Await("stream", 2)
			withdraw(auth)
			for _, c := range []*server.Conn{conn, other} {
				_, delivery, err := send(t, c, server.Request{Name: "echo"})
				require.ErrorIs(t, err, server.ErrSignIn)
				assert.Equal(t, server.Answered, delivery)
				assert.True(t, server.Refused(err))
				assert.True(t, c.State().SignIn)
			}
			require.NoError(t, conn.SignIn(t.Context()))
			requireWorks(t, conn)
			requireWorks(t, other)
			auth.Require("read")
			requireWorks(t, conn)
		})
	}
}

func TestATokenStaysWithItsServer(t *testing.T) {
	_, _, config, _ := signedIn(t, streamable())
	elsewhere := mcptest.New(t, tools())
	config.Entry = elsewhere.HTTP()
	requireWorks(t, open(t, config))
	assert.Empty(t, elsewhere.Received("tools/call")[0].Header.Get("Authorization"))
}

func TestTheCallbackTakesOnlyItsOwnState(t *testing.T) {
	s, config := streamable().serve(t, tools())
	s.Protect()
	config.OpenURL = func(page string) error {
		address, err := url.Parse(page)
		require.NoError(t, err)
		callback := address.Query().Get("redirect_uri")
		resp, err := http.Get(callback + "?code=forged&state=guess")
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		assert.Equal(t, http.StatusNotFound, resp.StatusCode)
		return mcptest.Browse(page)
	}
	conn := open(t, config)
	require.NoError(t, conn.SignIn(t.Context()))
	requireWorks(t, conn)
}

func TestAWrongKeyIsNotASignIn(t *testing.T) {
	s, config := streamable().serve(t, tools())
	s.Protect()
	config.Entry.Headers = map[string]string{"authorization": "Bearer wrong"}
	conn := open(t, config)
	_, err := conn.Connect(t.Context())
	require.ErrorContains(t, err, "Check the key")
	assert.False(t, conn.State().SignIn)
}

func TestACallIsNotRepeatedWithARenewedToken(t *testing.T) {
	for _, w := range ways()[2:] {
		s, auth, _, conn := signedIn(t, w)
		auth.Expire()
		_, delivery, err := send(t, conn, server.Request{Name: "echo"})
		require.ErrorContains(t, err, "has been renewed")
		assert.Equal(t, server.MayHaveCommitted, delivery)
		assert.Len(t, s.Calls(), 1)
		requireWorks(t, conn)
		requireCounts(t, auth, 1, 1)
	}
}
