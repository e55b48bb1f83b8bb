package store_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

// childDir is set in a test that runs again as a process of its own, to the folder that it is to use.
const childDir = "STORE_TEST_DIR"

// child returns a command that runs the current test again, under any wrapper.
func child(t *testing.T, dir string, wrapper ...string) *exec.Cmd {
	t.Helper()
	line := append(wrapper, must(os.Executable())(t), "-test.run=^"+t.Name()+"$")
	cmd := exec.CommandContext(t.Context(), line[0], line[1:]...)
	cmd.Env = append(os.Environ(), childDir+"="+dir, "ASSENT_KEYCHAIN=off")
	return cmd
}

func succeeds(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	assert.NoError(t, err, "%s", out)
}

func TestEightProcessesOpenANewProfileAtOnce(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		s := storetest.OpenDir(t, dir)
		for range 10 {
			run(t, s, call("send"))
		}
		return
	}
	dir, done := filepath.Join(t.TempDir(), "new"), make(chan bool)
	for range 8 {
		go func() { succeeds(t, child(t, dir)); done <- true }()
	}
	for range 8 {
		<-done
	}
	s := storetest.OpenDir(t, dir)
	assert.Len(t, must(s.List(store.Filter{Status: policy.Succeeded}))(t), 80)
	requireIntact(t, s)
}

func TestKilledAtAnyMomentEveryAnnouncedCallHasARecord(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		for s := storetest.OpenDir(t, dir); ; s.FlushSoon() {
			r := begin(t, s, call("send"))
			fmt.Println(r.ID)
			s.Finish(r.ID, store.Outcome{Status: policy.Succeeded})
		}
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for range 12 {
		cmd := child(t, dir)
		lines := bufio.NewScanner(must(cmd.StdoutPipe())(t))
		require.NoError(t, cmd.Start())
		var announced []string
		for last := 1 + random.IntN(20); lines.Scan(); {
			if announced = append(announced, lines.Text()); len(announced) == last {
				time.Sleep(time.Duration(random.IntN(1000)) * time.Microsecond)
				require.NoError(t, cmd.Process.Kill())
			}
		}
		require.ErrorContains(t, cmd.Wait(), "killed")

		s := storetest.OpenDir(t, dir)
		for _, id := range announced {
			assert.Contains(t, []policy.Status{policy.Succeeded, policy.Unknown}, must(s.Get(id))(t).Status)
		}
		requireIntact(t, s)
		require.NoError(t, s.Close())
	}
}

func TestWithNoRoomNoCallStartsAndNothingIsLost(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		succeeds(t, child(t, t.TempDir()))
		return
	}
	s := storetest.OpenDir(t, dir)
	r := run(t, s, call("send"))
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	signal.Ignore(syscall.SIGXFSZ)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	s.PutResult(r.ID, "", string(make([]byte, 2<<20)))
	_, err := s.Intent(call("send"), nil, 1)
	require.ErrorContains(t, err, "free space")

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	assert.Len(t, must(s.Result(r.ID))(t).Body, 2<<20)
	assert.Len(t, must(s.List(store.Filter{}))(t), 1)
	requireIntact(t, s)
}

func TestAReadOnlyFolderIsExplained(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		succeeds(t, child(t, t.TempDir()))
		return
	}
	extend(t, dir, "a")
	require.NoError(t, os.Chmod(dir, 0o500))
	defer func() { require.NoError(t, os.Chmod(dir, 0o700)) }()
	if os.Geteuid() == 0 { // Modes do not bind root.
		require.NoError(t, syscall.Seteuid(65534))
		defer func() { require.NoError(t, syscall.Seteuid(0)) }()
	}
	_, err := store.Open(dir)
	require.ErrorContains(t, err, "cannot write to")
}

// privateBus is a session bus that starts no service of its own accord.
const privateBus = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

func TestARealKeychain(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		for _, program := range []string{"dbus-run-session", "gnome-keyring-daemon"} {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program + " is not installed")
			}
		}
		dir = t.TempDir()
		config := filepath.Join(dir, "bus.conf")
		require.NoError(t, os.WriteFile(config, []byte(privateBus), 0o600))
		cmd := child(t, dir, "dbus-run-session", "--config-file="+config, "--")
		cmd.Env = append(cmd.Env, "ASSENT_KEYCHAIN=", "HOME="+dir, "XDG_DATA_HOME="+dir, "XDG_RUNTIME_DIR="+dir, "GNOME_KEYRING_CONTROL=")
		succeeds(t, cmd)
		return
	}
	open := func(name string) *store.Store { return must(store.Open(filepath.Join(dir, name)))(t) }
	before := open("before")
	assert.Equal(t, store.InFile, must(before.KeyStorage())(t), "nothing on the bus keeps secrets yet")
	require.NoError(t, before.Close())

	bus := startKeyring(t)
	for _, name := range []string{"one", "swapped"} {
		s := open(name)
		require.NoError(t, s.SetSecret(home, "token", "of "+name))
		run(t, s, call("send"))
		require.NoError(t, s.Close())
		assert.NoFileExists(t, filepath.Join(s.Dir(), "key"))
	}
	s := open("one")
	assert.Equal(t, store.InKeychain, must(s.KeyStorage())(t))
	assert.Equal(t, "of one", must(s.Secret(home, "token"))(t))
	requireIntact(t, s)

	for _, file := range []string{"assent.db", "key", "anchor"} {
		copyFile(t, file, before.Dir(), filepath.Join(dir, "swapped"))
	}
	assert.Equal(t, store.Altered, must(open("swapped").Verify(nil))(t).Integrity)

	login := []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}
	require.NoError(t,
		bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, login).Err)
	for _, name := range []string{"one", "new"} {
		s = open(name)
		_, err := s.Intent(call("send"), nil, must(s.Generation())(t))
		require.ErrorContains(t, err, "Unlock the keychain")
		assert.Equal(t, store.Unverifiable, must(s.Verify(nil))(t).Integrity)
		assert.NoFileExists(t, filepath.Join(s.Dir(), "key"))
	}
	assert.Len(t, must(open("one").List(store.Filter{}))(t), 1)
}

func startKeyring(t *testing.T) *dbus.Conn {
	t.Helper()
	daemon := exec.CommandContext(context.WithoutCancel(t.Context()),
		"gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("password")
	require.NoError(t, daemon.Start())
	t.Cleanup(func() { _, _ = daemon.Process.Kill(), daemon.Wait() })
	bus := must(dbus.SessionBus())(t)
	require.Eventually(t, func() bool {
		_, err := bus.Object("org.freedesktop.secrets",
			"/org/freedesktop/secrets/collection/login").GetProperty("org.freedesktop.Secret.Collection.Locked")
		return err == nil
	}, time.Minute, 20*time.Millisecond)
	return bus
}
