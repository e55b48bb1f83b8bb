package contract

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
)

// actsThenRefuses puts a proxy before a server. It lets each call take effect, and then answers with refuse.
func actsThenRefuses(t *testing.T, s *mcptest.Server, entry store.Entry, refuse http.HandlerFunc) store.Entry {
	target, err := url.Parse(entry.URL)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	var calls atomic.Int32
	ended := t.Context()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The host outlives the proxy, and opens its stream again when that is cut.
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(ended, cancel)()
		r = r.WithContext(ctx)
		body, _ := io.ReadAll(r.Body)
		if !bytes.Contains(body, []byte(`"tools/call"`)) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			forward.ServeHTTP(w, r)
			return
		}
		// Under another id, its answer cannot reach the client on a shared stream.
		body = bytes.Replace(body, []byte(`"id":`), []byte(`"id":900`), 1)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		forward.ServeHTTP(httptest.NewRecorder(), r)
		s.Await("effect", int(calls.Add(1)))
		refuse(w, r)
	}))
	t.Cleanup(proxy.Close)
	return store.Entry{URL: proxy.URL + target.Path}
}

func TestAServerThatActsAndThenRefusesRunsACallOnce(t *testing.T) {
	t.Parallel()
	for _, way := range []struct {
		protocol string
		entry    func(*mcptest.Server) store.Entry
		// lost is the status after a 404, which in a session says that the session is gone.
		lost policy.Status
	}{
		{mcptest.Legacy, (*mcptest.Server).HTTP, policy.Unknown},
		{mcptest.Legacy, (*mcptest.Server).SSE, policy.Unknown},
		{mcptest.Modern, (*mcptest.Server).HTTP, policy.Failed},
	} {
		for _, refusal := range []struct {
			code      int
			challenge string
			want      policy.Status
		}{
			{307, "", policy.Unknown}, {400, "", policy.Failed}, {404, "", way.lost}, {429, "", policy.Failed}, {503, "", policy.Unknown},
			{401, "", policy.Unknown}, {401, `Bearer error="invalid_token"`, policy.Failed},
			{403, "", policy.Unknown}, {403, `Bearer error="insufficient_scope"`, policy.Failed},
		} {
			t.Run(fmt.Sprint(way.protocol, " ", refusal.code, refusal.challenge), func(t *testing.T) {
				h, s := start(t), mcptest.New(t, mcptest.Script{Protocol: way.protocol, Tools: []mcptest.Tool{pay}})
				h.Add("bank", actsThenRefuses(t, s, way.entry(s), func(w http.ResponseWriter, r *http.Request) {
					if refusal.challenge != "" {
						w.Header().Set("WWW-Authenticate", refusal.challenge)
					}
					http.Redirect(w, r, r.URL.String(), refusal.code)
				}))
				told := h.ends(refusal.want, "bank", pay.Name, values{}).Problem
				assert.NotRegexp(t, "call ran|not run", told.Error())
				if refusal.challenge != "" {
					assert.Contains(t, told.Remedy, "Sign in")
				}
				assert.Equal(t, 1, payments(s.Effects()))
			})
		}
	}
}

func TestAReadIsRepeatedAfterItsSessionWasForgotten(t *testing.T) {
	t.Parallel()
	h, s := start(t), mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{look}})
	h.Add("bank", actsThenRefuses(t, s, s.HTTP(), http.NotFound))
	h.ends(policy.Failed, "bank", look.Name, values{})
	assert.Len(t, s.Calls(), 3)
}
