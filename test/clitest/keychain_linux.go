package clitest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// privateBus is a session bus that starts no service of its own accord.
const privateBus = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

const (
	secrets = "org.freedesktop.secrets"
	login   = dbus.ObjectPath("/org/freedesktop/secrets/collection/login")
)

// Keychain is GNOME's keyring on a bus of its own.
type Keychain struct {
	t             testing.TB
	home, address string
	bus           *dbus.Conn
	daemon        *exec.Cmd
}

// NewKeychain starts the bus. The keyring is not there until it is unlocked.
func NewKeychain(t testing.TB) *Keychain {
	t.Helper()
	k := &Keychain{t: t, home: t.TempDir()}
	config := filepath.Join(k.home, "bus.conf")
	require.NoError(t, os.WriteFile(config, []byte(privateBus), 0o600))
	daemon := k.command("dbus-daemon", "--nofork", "--print-address", "--config-file="+config)
	out, err := daemon.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, daemon.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	k.address = strings.TrimSpace(line)
	k.bus, err = dbus.Connect(k.address, dbus.WithContext(t.Context()))
	require.NoError(t, err)
	return k
}

func (k *Keychain) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(k.t.Context(), testenv.Tool(k.t, name), args...)
	cmd.Env = []string{"HOME=" + k.home, "XDG_RUNTIME_DIR=" + k.home, "DBUS_SESSION_BUS_ADDRESS=" + k.address}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	k.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// Env has a [Profile] use this keychain.
func (k *Keychain) Env() []string {
	return []string{"ASSENT_KEYCHAIN=", "DBUS_SESSION_BUS_ADDRESS=" + k.address}
}

// Unlock starts the keyring, as logging in does.
func (k *Keychain) Unlock() {
	k.daemon = k.command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	k.daemon.Stdin = strings.NewReader("password")
	require.NoError(k.t, k.daemon.Start())
	require.Eventually(k.t, func() bool {
		locked, err := k.bus.Object(secrets, login).GetProperty("org.freedesktop.Secret.Collection.Locked")
		return err == nil && locked.Value() == false
	}, time.Minute, 20*time.Millisecond)
}

// Lock locks the keyring, which goes on running.
func (k *Keychain) Lock() {
	require.NoError(k.t,
		k.bus.Object(secrets, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{login}).Err)
}

// Stop ends the keyring, and leaves the bus.
func (k *Keychain) Stop() {
	require.NoError(k.t, k.daemon.Process.Kill())
	_ = k.daemon.Wait() // It reports our own signal.
}
