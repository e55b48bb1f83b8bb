package sturdy

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/store"
	"assent/test/clitest"
)

const diskFull = `(?i)full.*free (some )?space`

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	d := clitest.Mount(t, p.Data)
	o := newOffice(p)
	o.keepBusy()
	o.works()

	d.Leave(0)
	o.refuses(diskFull)

	// Each size makes the disk run out at another step of a call.
	for free := int64(50_000); free < 1_500_000; free += free/2 + 4096 {
		d.Leave(free)
		outcome := o.Start("run", "Get to work.").Finish()
		require.Equal(t, 1, outcome.Status, outcome.Said)
		require.Regexp(t, diskFull, outcome.Said, "with %d bytes free", free)
		d.Leave(clitest.Plenty)
		o.audit()
	}
	o.works()
}

func TestAFullDiskUnderTheUsersFiles(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	d := clitest.Mount(t, p.Root)
	p.SetUp().Put("notes.txt", "Keep this.")
	p.Input = "a passphrase\n"
	d.Leave(0)

	outcome := p.Start("call", "folders", "write_file", p.Writing("notes.txt", strings.Repeat("x", 50_000)).Arguments).Finish()
	assert.Equal(t, 1, outcome.Status)
	assert.Regexp(t, diskFull, p.Calls()[0].Result)
	assert.Regexp(t, diskFull, p.Exits(1, "audit", "export", p.Path("history.csv")))
	assert.Regexp(t, diskFull, p.Exits(1, "backup", p.Path("assent.backup")))

	assert.Equal(t, map[string]string{"notes.txt": "Keep this."}, filesIn(t, p.Root))
}

func TestAReadOnlyDataFolder(t *testing.T) {
	t.Parallel()
	const readOnly = `cannot write to .* writable`
	p := clitest.Blank(t)
	clitest.Mount(t, p.Data)
	o := newOffice(p)
	o.works()

	require.NoError(t, unix.Mount("", p.Data, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	o.refuses(readOnly)
	require.NoError(t, unix.Mount("", p.Data, "", unix.MS_REMOUNT, ""))

	o.Wrapper = []string{"setpriv", "--bounding-set=-dac_override"} // Or modes would not bind root.
	for _, path := range []string{p.Data, filepath.Join(p.Data, database)} {
		require.NoError(t, exec.Command("chmod", "u-w", path).Run())
		o.refuses(readOnly)
		require.NoError(t, exec.Command("chmod", "-R", "u+w", p.Data).Run())
		o.works()
	}
	assert.Len(t, o.audit(), 3)
}

const database = "assent.db"

func TestADamagedDatabaseIsLeftAloneAndABackupReplacesIt(t *testing.T) {
	t.Parallel()
	o := newOffice(clitest.Blank(t))
	o.works()
	o.Input = "a passphrase\n"
	backup, path := filepath.Join(t.TempDir(), "assent.backup"), filepath.Join(o.Data, database)
	o.Run("backup", backup)
	whole := filesIn(t, o.Data)[database]

	for _, damaged := range []string{
		strings.Repeat("not a database ", 1000),
		whole[:len(whole)/2],
		whole[:4096] + strings.Repeat("\xff", len(whole)-4096),
	} {
		require.NoError(t, os.WriteFile(path, []byte(damaged), 0o600))
		o.refuses(`is damaged.*restore a backup`)
		assert.Regexp(t, `damaged`, o.Exits(1, "audit", "verify"))
		assert.Regexp(t, `damaged`, o.Exits(1, "doctor"))
		require.True(t, damaged == filesIn(t, o.Data)[database], "the file was changed")
	}

	require.NoError(t, os.Rename(o.Data, o.Data+".damaged"))
	o.Exits(1, "doctor") // Looking at the new profile does not spoil it for a restore.
	o.Run("restore", backup)
	o.works()
	assert.Len(t, o.audit(), 2)
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	o := newOffice(clitest.Blank(t))
	db, err := sql.Open("sqlite", filepath.Join(o.Data, database))
	require.NoError(t, err)
	_, err = db.Exec(fmt.Sprint("PRAGMA user_version = ", store.FormatVersion+1))
	require.NoError(t, err)
	require.NoError(t, db.Close())

	before := filesIn(t, o.Data)
	o.refuses(`newer release.*Update Assent`)
	assert.True(t, assert.ObjectsAreEqual(before, filesIn(t, o.Data)), "the folder was changed")
}

// filesIn returns the content of a folder's own files, by name.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			require.NoError(t, err)
			files[entry.Name()] = string(content)
		}
	}
	return files
}
