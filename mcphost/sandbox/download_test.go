package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
)

func TestADownloadFetchesThePackageAndGetsNothingOfTheServers(t *testing.T) {
	project := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(project, "node_modules", "mine"), 0o700))
	for command, want := range map[string]string{
		"npx -y @scope/server@1.2 /data":           "-y --package=@scope/server@1.2 --call=true",
		"npx --registry https://r.example -- tool": "--registry https://r.example --package=tool --call=true",
		"npx -p one -p two run --port 1":           "-p one -p two --call=true",
		"uvx --with extra tool@latest stdio":       "--with extra --from=tool@latest python -I -S -c ",
		"uv tool run --from pack tool":             "tool run --from pack python -I -S -c ",
		"npx mine":                                 "",
		"npx --offline tool":                       "",
		"uvx --from ./project tool":                "",
		"node server.js":                           "",
	} {
		words := strings.Fields(command)
		download := DownloadOf(Spec{Program: "/nowhere/" + words[0], Args: words[1:], Dir: project, Folders: []store.Root{{Path: project}}})
		if want == "" {
			assert.Nil(t, download, command)
		} else if assert.NotNil(t, download, command) {
			assert.Equal(t, want, strings.Join(download.Spec.Args, " "))
			assert.Empty(t, download.Spec.Folders)
		}
	}
}
