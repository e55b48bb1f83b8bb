//go:build packages

// Package directory_test checks the list of servers against the published packages: `make test-directory`.
// It downloads them from the registries that this computer is set up to use. The servers themselves run
// without the network, so none reaches the service that it is for.
package directory_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/mcphost/directory"
	"assent/mcphost/sandbox"
	"assent/test/clitest"
	"assent/test/testenv"
)

func profile(t *testing.T) *clitest.Profile {
	p := clitest.Blank(t)
	// The real home has the registries' settings. A confined server does not see it.
	p.Env = []string{"PATH=" + testenv.Path(), "HOME=" + os.Getenv("HOME")}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.Contains(name, "CERT") || strings.Contains(strings.ToUpper(name), "_PROXY") {
			p.Env = append(p.Env, pair)
		}
	}
	p.Run("roots", "add", p.Root)
	return p
}

// calDAV serves an account with no calendars, and returns its address.
func calDAV(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "dummy-user" || password != "dummy-password" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(http.StatusMultiStatus)
		fmt.Fprint(w, `<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><response><href>/</href><propstat><prop>`+
			`<current-user-principal><href>/</href></current-user-principal><c:calendar-home-set><href>/</href></c:calendar-home-set>`+
			`</prop><status>HTTP/1.1 200 OK</status></propstat></response></multistatus>`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachEntryInstallsAndListsItsTools(t *testing.T) {
	for _, entry := range directory.Search("") {
		t.Run(entry.ID, func(t *testing.T) {
			t.Parallel()
			p := profile(t)
			add := []string{"servers", "add", "it", "--from", entry.ID, "--no-network"}
			address := "https://localhost:9"
			if entry.ID == "calendar" {
				// It signs in while starting. With folders it is held to its sites, and the mock is the only one.
				require.True(t, sandbox.HoldsToSites(""))
				add[len(add)-1], address = "--folders", calDAV(t)
			}
			for _, input := range entry.Candidate.Missing(nil) {
				value := "dummy-" + input.Key
				switch {
				case input.Kind == "folder":
					value = p.Root
					p.Put(".git/HEAD", "ref: refs/heads/main\n")
					require.NoError(t, os.MkdirAll(p.Path(".git/objects"), 0o700))
					require.NoError(t, os.MkdirAll(p.Path(".git/refs"), 0o700))
				case input.Label == "Email address":
					value = "ada@example.com"
				case input.Key == "address":
					value = address
				}
				add = append(add, "--set", input.Key+"="+value)
			}
			p.Run(add...)
			var said strings.Builder
			cmd := p.Command("servers", "review", "it", "--json", "--accept")
			cmd.Stderr = &said
			out, err := cmd.Output()
			require.NoError(t, err, said.String())
			var review catalog.Review
			require.NoError(t, json.Unmarshal(out, &review))
			require.NotEmpty(t, review.Tools)
			for _, tool := range review.Tools {
				assert.True(t, tool.Usable(), "%s: %s", tool.Name, tool.Reason)
			}
			t.Logf("%d tools", len(review.Tools))
			if call, ok := map[string][]string{
				"excel": {"create_workbook", "path", "new.xlsx"}, "word": {"create_document", "filename", "new.docx"},
			}[entry.ID]; ok {
				p.Approving("call", "it", call[0], clitest.Object(call[1], call[2]))
				assert.FileExists(t, p.Path(call[2]))
			}
		})
	}
}

func TestAUVBundleNeedsNoLockFile(t *testing.T) {
	p := profile(t)
	file, err := os.Create(p.Path("hello.mcpb"))
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	for name, text := range map[string]string{
		"manifest.json":  `{"name":"hello","server":{"type":"uv","entry_point":"src/server.py"}}`,
		"pyproject.toml": "[project]\nname = \"hello\"\nversion = \"1\"\ndependencies = []\n",
		"src/server.py": `import json, sys
for line in sys.stdin:
    request = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "hello", "version": "1"}},
        "tools/list": {"tools": [{"name": "say_hello", "inputSchema": {"type": "object"}}]},
    }.get(request["method"])
    if "id" in request:
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`,
	} {
		member, err := archive.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, file.Close())
	p.Run("servers", "import", file.Name())
	assert.Contains(t, p.Run("servers", "review", "hello", "--accept", "--no-network"), "say_hello")
	p.Run("servers", "restart", "hello")
}
