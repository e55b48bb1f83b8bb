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

var catalogs = flag.String("catalogs", "testdata/catalogs", "a folder of tools/list results, one JSON file for each server")

// The repository has only a list of its own, since published ones are other people's text. Give -catalogs a folder of those.
func TestListedToolsLoadOrSayWhyNot(t *testing.T) {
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
		review := h.Add(name, mcptest.New(t, script).Stdio())
		require.Len(t, review.Tools, len(recorded.Tools))
		invalid := 0
		for _, tool := range review.Tools {
			assert.Equal(t, strings.HasPrefix(tool.Name, "broken_"), tool.Status == catalog.Invalid, "%s %s: %s", name, tool.Name, tool.Reason)
			if tool.Status == catalog.Invalid {
				assert.NotEmpty(t, tool.Reason)
				invalid++
			}
		}
		assert.Equal(t, len(recorded.Tools)-invalid, h.server(name).Tools, "the tools of %s that can be used", name)
		listed, loaded = listed+len(recorded.Tools), loaded+h.server(name).Tools
	}
	t.Logf("%d of %d tools from %d servers loaded", loaded, listed, len(files))
}
