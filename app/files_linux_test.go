package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyDocumentsInTheRootsAreOpened(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	root, log := filepath.Join(dir, "root"), filepath.Join(dir, "log")
	put := func(name, content string, mode os.FileMode) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), mode))
		return path
	}
	link := func(name, target string) string {
		require.NoError(t, os.Symlink(target, filepath.Join(root, name)))
		return filepath.Join(root, name)
	}
	t.Setenv("PATH", filepath.Dir(put("bin/xdg-open", "#!/bin/sh\nprintf %s \"$*\" >"+log, 0o700)))
	t.Setenv("ASSENT_KEYCHAIN", "off")
	report := put("root/My report.MD", "# March\n", 0o600)
	service, err := Open(Options{Dir: filepath.Join(dir, "data")})
	require.NoError(t, err)
	defer service.Close()
	in := service.In(service.LastShown())
	require.NoError(t, in.AddRoot(root, false))

	outside := put("outside.txt", "Private.", 0o600)
	for _, refused := range []string{outside, link("out.txt", outside), root + "/../outside.txt", root + "/absent.txt", "--help", ""} {
		_, err := in.OpenFile(refused)
		require.Error(t, err, refused)
		require.Error(t, in.ShowInFolder(refused), refused)
		require.NoFileExists(t, log)
	}

	handed := func(path string, opens bool) string {
		opened, err := in.OpenFile(path)
		require.NoError(t, err)
		require.Equal(t, opens, opened, path)
		got, err := os.ReadFile(log)
		require.NoError(t, err)
		require.NoError(t, os.Remove(log))
		return string(got)
	}
	require.Equal(t, report, handed("file://"+root+"/My%20report.MD", true))
	for _, path := range []string{
		put("root/run.sh", "true\n", 0o600), put("root/app.desktop", "", 0o600),
		put("root/page.html", "", 0o600), put("root/book.xlsm", "", 0o600),
		put("root/marked.txt", "true\n", 0o700), put("root/script.txt", "#!/bin/sh\n", 0o600), put("root/page.txt", " <html>", 0o600),
		link("innocent.txt", "run.sh"), filepath.Dir(put("root/folder.txt/a", "", 0o600)),
	} {
		require.Equal(t, root+"/", handed(path, false), path)
	}
}
