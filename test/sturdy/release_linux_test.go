package sturdy

import (
	"bytes"
	"debug/buildinfo"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// Go keeps the name of every linked function, and the page is embedded as plain text.
func TestReleaseBuildsHoldNothingForDevelopment(t *testing.T) {
	for program, tags := range map[string]string{testenv.Assent(t): "", testenv.Desktop(t): "desktop,production,webkit2_41"} {
		info, err := buildinfo.ReadFile(program)
		require.NoError(t, err)
		settings := map[string]string{}
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
		assert.Equal(t, tags, settings["-tags"], "Wails' other tags bring its inspector and its development server")

		content, err := os.ReadFile(program)
		require.NoError(t, err)
		require.True(t, bytes.Contains(content, []byte("assent/mcphost/gate.")), "names can be searched for")
		for _, trace := range []string{
			"assent/test/", "storetest", "stretchr/testify", "net/http/httptest", "\x00testing.", "ASSENT_TEST",
			"net/http/pprof", "\x00expvar.", "frontend/devserver", "set_automation_allowed",
			"@vite/client", "sourceMappingURL=", "@testing-library", "__svelte_meta",
		} {
			assert.False(t, bytes.Contains(content, []byte(trace)), "%s holds %q", program, trace)
		}
	}
}
