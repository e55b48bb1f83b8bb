package window

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// registry serves the pinned npm packages on loopback, from the cache that `make tools` filled,
// so that npx downloads a server as it does for a user. It returns its address.
func registry(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Repo("build", "pins", "package-lock.json"))
	require.NoError(t, err)
	var lock struct{ Packages map[string]object }
	require.NoError(t, json.Unmarshal(data, &lock))

	mux := http.NewServeMux()
	mux.HandleFunc("GET /-/tarball/{digest}", func(w http.ResponseWriter, r *http.Request) {
		digest := r.PathValue("digest")
		http.ServeFile(w, r, testenv.Tools("npm", "cache", "_cacache", "content-v2", "sha512", digest[:2], digest[2:4], digest[4:]))
	})
	mux.HandleFunc("GET /{name}", func(w http.ResponseWriter, r *http.Request) {
		name, versions := r.PathValue("name"), object{}
		for path, pinned := range lock.Packages {
			if !strings.HasSuffix(path, "node_modules/"+name) {
				continue
			}
			version, _ := pinned["version"].(string)
			integrity, _ := pinned["integrity"].(string)
			digest, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(integrity, "sha512-"))
			versions[version] = object{
				"name": name, "version": version, "bin": pinned["bin"], "dependencies": pinned["dependencies"],
				"dist": object{"integrity": integrity, "tarball": "http://" + r.Host + "/-/tarball/" + hex.EncodeToString(digest)},
			}
		}
		_ = json.NewEncoder(w).Encode(object{"name": name, "versions": versions})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
