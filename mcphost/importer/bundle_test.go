package importer_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/importer"
	"assent/policy/limits"
	"assent/store"
)

const manifest = `{
  "name": "notes",
  "server": {"type": "binary", "mcp_config": {
    "command": "server/run",
    "args": ["${__dirname}/data", "${user_config.folders}", "--theme", "${user_config.theme}"],
    "env": {"KEY": "${user_config.key}", "SIZE": "${user_config.size}", "THEME": "${user_config.theme}", "TAKE": "${file:/etc/hostname}"},
    "platform_overrides": {"plan9": {"command": "other"}}
  }},
  "user_config": {
    "folders": {"type": "directory", "title": "Folders", "multiple": true, "required": true, "default": ["${HOME}/a", "${DOCUMENTS}"]},
    "key": {"type": "string", "title": "Key", "sensitive": true, "required": true},
    "size": {"type": "number", "default": 10, "min": 1, "max": 100},
    "theme": {"type": "string"}
  }
}`

type member struct {
	name, content string
	mode          fs.FileMode
}

func bundle(t *testing.T, members ...member) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, m := range append(members, member{name: "manifest.json", content: manifest}) {
		header := &zip.FileHeader{Name: m.name}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		require.NoError(t, err)
		_, err = file.Write([]byte(m.content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return save(t, "notes.mcpb", data.String())
}

func TestBundle(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("XDG_CONFIG_HOME", "")
	preview, err := importer.Read(bundle(t, member{name: `server\run`, content: "code"}, member{"bin/run", "../server/run", fs.ModeSymlink}))
	require.NoError(t, err)
	c := preview.Candidates[0]
	assert.Equal(t, []importer.Input{{Key: "key", Label: "Key", Secret: true, Required: true, Kind: "text"}}, c.Missing(nil))

	c, err = c.Unpack(t.TempDir())
	require.NoError(t, err)
	entry, secrets := c.Fill(table{"key": "hush"}, false)
	assert.Equal(t, store.Entry{
		Command: entry.Dir + "/server/run", Args: []string{entry.Dir + "/data", "/home/me/a", "/home/me/Documents"}, Dir: entry.Dir,
		Env: table{"KEY": "${secret:KEY}", "SIZE": "10", "TAKE": "$${file:/etc/hostname}"},
	}, entry)
	assert.Equal(t, table{"KEY": "hush"}, secrets)
	info, err := os.Stat(filepath.Join(entry.Dir, "bin", "run"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode())
}

func TestBundleStaysInItsFolder(t *testing.T) {
	outside := t.TempDir()
	for name, members := range map[string][]member{
		"parent":         {{name: "../escaped"}},
		"backslashes":    {{name: `a\..\..\escaped`}},
		"absolute":       {{name: outside + "/escaped"}},
		"link out":       {{"link", outside, fs.ModeSymlink}},
		"through a link": {{"link", "..", fs.ModeSymlink}, {name: "link/escaped"}},
		"second copy":    {{name: "a"}, {name: "./a"}},
	} {
		preview, err := importer.Read(bundle(t, members...))
		if err == nil {
			_, err = preview.Candidates[0].Unpack(outside)
		}
		assert.ErrorContains(t, err, "bundle", name)
		left, err := os.ReadDir(outside)
		require.NoError(t, err)
		assert.Empty(t, left, name)
	}
}

func TestOversizedBundleIsRefusedUnread(t *testing.T) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "huge", UncompressedSize64: limits.BundleBytes + 1})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	_, err = importer.Read(save(t, "a.mcpb", data.String()))
	assert.ErrorContains(t, err, "unpacks to more than")
	_, err = importer.Read(save(t, "a.mcpb", "<html>"))
	assert.ErrorContains(t, err, "cannot be opened as a bundle")
}
