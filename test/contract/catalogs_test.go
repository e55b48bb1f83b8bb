package contract

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/test/mcptest"
)

var catalogs = flag.String("catalogs", "", "a folder of recorded tools/list results, one JSON file for each server")

// Recorded lists are other people's text, so the repository holds none.
func TestRecordedToolsLoadOrSayWhyNot(t *testing.T) {
	if *catalogs == "" {
		t.Skip("give -catalogs a folder of recorded lists")
	}
	files, _ := filepath.Glob(filepath.Join(*catalogs, "*.json"))
	require.NotEmpty(t, files)
	h, listed, loaded := start(t), 0, 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		var recorded struct{ Tools []json.RawMessage }
		require.NoError(t, json.Unmarshal(data, &recorded))
		var script mcptest.Script
		for _, raw := range recorded.Tools {
			script.Tools = append(script.Tools, mcptest.Tool{Raw: string(raw)})
		}
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		review := h.add(name, mcptest.New(t, script).Stdio())
		require.Len(t, review.Tools, len(recorded.Tools))
		for _, tool := range review.Tools {
			if tool.Status == catalog.Invalid {
				assert.NotEmpty(t, tool.Reason)
				t.Logf("%s %s: %s", name, tool.Name, tool.Reason)
			}
		}
		listed, loaded = listed+len(recorded.Tools), loaded+h.server(name).Tools
	}
	t.Logf("%d of %d tools from %d servers loaded", loaded, listed, len(files))
}
