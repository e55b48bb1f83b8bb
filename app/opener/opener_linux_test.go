package opener_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/app/opener"
)

func TestOpen(t *testing.T) {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "xdg-open"), []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >"+log), 0o700))
	t.Setenv("PATH", dir)

	for _, refused := range []string{"", "file:///tmp/a", "javascript:alert(1)", "--help",
		"https:", "//example.test", " https://example.test", "https://example.test/#\n", "app://run"} {
		require.ErrorContains(t, opener.Open(refused), "not a web or mail address", refused)
		require.NoFileExists(t, log)
	}
	for address, handed := range map[string]string{
		"HTTPS://example.test/?a=$(b);c":                  "https://example.test/?a=$(b);c",
		`http://example.test/?a=" b`:                      "http://example.test/?a=%22%20b",
		"mailto:a@example.test?subject=a%20b&Attach=/a/b": "mailto:a@example.test?subject=a%20b",
	} {
		require.NoError(t, opener.Open(address))
		got, err := os.ReadFile(log)
		require.NoError(t, err)
		require.Equal(t, handed+"\n", string(got))
	}
}

func TestNoBrowser(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, opener.Open("https://example.test"), "open it yourself")
}
