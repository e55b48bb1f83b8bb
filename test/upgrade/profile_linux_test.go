// Package upgrade opens what the first release stored.
//
// Both files in testdata were made with the command line of commit c87064c, and are never written
// again. format1.tar.gz is a home folder, and format1.backup is the backup of the profile in it:
//
//   - a model with a stored key, two roots, instructions and a second workspace;
//   - the server "notes", a shell script with a stored secret and a note in its private home, and the
//     same script as the bundle "jotter";
//   - one conversation of three turns. The first has a private argument, a masked secret and a result
//     that was read on, and makes two grants, an allow rule and a block rule. The second changes, moves
//     and deletes a file. The third ends in a question that expired.
//
// Two values were set by hand: the wait for that question, and the allow rule's end, which is in 2127.
package upgrade

import (
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/test/clitest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The profile names these places. The tests have mounts and a network of their own, so both are free.
const (
	homes        = "/srv"
	modelAddress = "127.0.0.1:8123"
)

const passphrase = "correct horse\n"

// unpacked puts the home folder back where it was, with its model listening.
func unpacked(t *testing.T) *clitest.Profile {
	t.Helper()
	testenv.Assent(t)
	require.NoError(t, unix.Mount("tmpfs", homes, "tmpfs", 0, ""))
	t.Cleanup(func() { require.NoError(t, unix.Unmount(homes, unix.MNT_DETACH)) })
	out, err := exec.Command("tar", "-xzf", "testdata/format1.tar.gz", "-C", homes).CombinedOutput()
	require.NoError(t, err, "%s", out)

	home := homes + "/ada"
	p := &clitest.Profile{T: t, Home: home, Data: home + "/.local/share/assent", Root: home + "/Papers"}
	p.Model = modeltest.StartAs(t, modeltest.Options{Key: "not-a-real-key"})
	front := httptest.NewUnstartedServer(p.Model.Handler)
	require.NoError(t, front.Listener.Close())
	front.Listener, err = net.Listen("tcp", modelAddress)
	require.NoError(t, err)
	front.Start()
	t.Cleanup(front.Close)
	return p
}

// restored is the same home on a new computer: the user's files, and a profile from the backup.
func restored(t *testing.T) *clitest.Profile {
	t.Helper()
	p := unpacked(t)
	require.NoError(t, os.RemoveAll(p.Data))
	p.Input = passphrase
	p.Run("restore", "testdata/format1.backup")
	p.Input = ""
	return p
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
