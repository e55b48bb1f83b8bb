// Package registrytest is a strict mock of the MCP Registry API, version 0.1, on loopback.
// It fails the test on any request that the API does not have, or that carries a credential.
package registrytest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Registry is a running mock.
type Registry struct {
	URL string

	mu       sync.Mutex
	requests []string
}

// Item wraps a server.json as the registry lists it. The status is "active", "deprecated" or "deleted".
func Item(status, server string) string {
	return fmt.Sprintf(`{"server":%s,"_meta":{"io.modelcontextprotocol.registry/official":{"status":%q,"isLatest":true}}}`, server, status)
}

// New serves items until the test ends.
func New(t testing.TB, items ...string) *Registry {
	t.Helper()
	r := &Registry{}
	having := func(match func(name, version string) bool) (found []string) {
		for _, item := range items {
			var head struct {
				Server struct{ Name, Version string }
			}
			if _ = json.Unmarshal([]byte(item), &head); match(head.Server.Name, head.Server.Version) {
				found = append(found, item)
			}
		}
		return found
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v0.1/servers", func(w http.ResponseWriter, request *http.Request) {
		query := request.URL.Query()
		limit, err := strconv.Atoi(query.Get("limit"))
		for name := range query {
			if err != nil || limit < 1 || limit > 100 || !slices.Contains([]string{"limit", "cursor", "search", "version", "updated_since"}, name) {
				t.Errorf("the registry got the query %s", request.URL.RawQuery)
			}
		}
		found := having(func(name, _ string) bool {
			return strings.Contains(strings.ToLower(name), strings.ToLower(query.Get("search")))
		})
		cursor := ""
		if len(found) > limit {
			found, cursor = found[:limit], `,"nextCursor":"next"`
		}
		fmt.Fprintf(w, `{"servers":[%s],"metadata":{"count":%d%s}}`, strings.Join(found, ","), len(found), cursor)
	})
	mux.HandleFunc("GET /v0.1/servers/{name}/versions/{version}", func(w http.ResponseWriter, request *http.Request) {
		wanted := request.PathValue("version")
		found := having(func(name, version string) bool {
			return name == request.PathValue("name") && (wanted == "latest" || wanted == version)
		})
		if len(found) == 0 {
			http.Error(w, `{"title":"Not Found","status":404}`, http.StatusNotFound)
			return
		}
		fmt.Fprint(w, found[len(found)-1])
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, request.URL.RequestURI())
		r.mu.Unlock()
		if _, pattern := mux.Handler(request); pattern == "" || request.Header.Get("Authorization")+request.Header.Get("Cookie") != "" {
			t.Errorf("the registry got %s %s with %v", request.Method, request.URL, request.Header)
		}
		w.Header().Set("Content-Type", "application/json")
		mux.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Requests returns the path and query of each request so far.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}
