package upgrade

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/test/clitest"
	"assent/test/modeltest"
)

// notesHome is the private home of the server "notes", within the data folder.
const notesHome = "servers/06he3khw4p8hk8rq7btrm4yv/home"

func put(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
}

func doctor(p *clitest.Profile, status int) string {
	p.Model.Script(modeltest.Say("Here."))
	return p.Exits(status, "doctor")
}

func TestANewBackupMovesHomesAndBundlesToAnotherPlace(t *testing.T) {
	p := unpacked(t)
	home, old, then := filepath.Join(p.Data, notesHome), p.Data, time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC)
	put(t, home+"/deep/caf\xe9", "Stored.")
	put(t, home+"/.cache/uv/wheel", "Fetched again.")
	require.NoError(t, os.Chtimes(home+"/deep/caf\xe9", then, then))
	require.NoError(t, os.Symlink(p.Root, home+"/Papers"))
	require.NoError(t, unix.Mkfifo(home+"/pipe", 0o600))
	p.Input = passphrase
	assert.Equal(t, "Wrote "+p.Home+"/first.backup.\n", p.Run("backup", p.Home+"/first.backup"))
	put(t, old+"/stage/some-conversation/change", "Pending.")
	assert.Contains(t, p.Run("backup", p.Home+"/second.backup"), "wait for your review")
	require.NoError(t, os.RemoveAll(old))

	p.Data = p.Home + `/a "new" place`
	home = filepath.Join(p.Data, notesHome)
	put(t, home+"/notes.txt", "Was here first.")
	aside := regexp.MustCompile(`It is now (.*)\.\n`).FindStringSubmatch(p.Run("restore", p.Home+"/second.backup"))
	require.NotNil(t, aside)
	assert.Equal(t, "Was here first.", content(t, aside[1]+"/home/notes.txt"))
	p.Input = ""

	assert.Contains(t, doctor(p, 0), "Server jotter: It starts, and offers what you reviewed.")
	assert.Contains(t, notes(p), "Notes: Buy ink.")
	info, err := os.Stat(home + "/deep/caf\xe9")
	require.NoError(t, err)
	assert.Equal(t, then, info.ModTime().UTC())
	assert.Equal(t, os.FileMode(0o700), info.Mode())
	target, err := os.Readlink(home + "/Papers")
	require.NoError(t, err)
	assert.Equal(t, p.Root, target)
	assert.NoDirExists(t, home+"/.cache/uv")
	assert.NoDirExists(t, p.Data+"/stage/some-conversation")
	requireIntact(p)
}

func TestTheDoctorSaysWhatAFormat1BackupLacked(t *testing.T) {
	p := restored(t)
	said := doctor(p, 1)
	assert.Regexp(t, "PROBLEM  Server notes: .* nothing that notes stored", said)
	marks := regexp.MustCompile(`Then delete (.*)\.\n`).FindAllStringSubmatch(said, -1)
	require.Len(t, marks, 2)
	for _, mark := range marks {
		require.NoError(t, os.Remove(mark[1]))
	}
	said = doctor(p, 1)
	assert.Contains(t, said, "ok       Server notes")
	assert.Contains(t, said, "PROBLEM  Server jotter", "its bundle is still missing")
}

func TestRemovingAServerOrItsWorkspaceKeepsWhatItStoredAndSaysWhere(t *testing.T) {
	p := unpacked(t)
	p.Run("--workspace", "taxes", "servers", "add", "notes", "--", "/bin/sh", p.Home+"/bin/notes.sh")
	p.Run("--workspace", "taxes", "servers", "review", "notes", "--accept")
	p.Approving("--workspace", "taxes", "call", "notes", "add_note", `{"text":"Keep the receipts."}`)
	for note, command := range map[string][]string{
		"Buy ink.\n": {"servers", "remove", "notes"}, "Keep the receipts.\n": {"workspaces", "remove", "taxes"},
	} {
		kept := regexp.MustCompile(`is kept in (.*)\.\n`).FindStringSubmatch(p.Run(command...))
		require.NotNil(t, kept, command)
		assert.Equal(t, note, content(t, kept[1]+"/notes.txt"))
	}
	assert.NotContains(t, p.Run("servers", "remove", "jotter"), "is kept", "it stored nothing")
}
