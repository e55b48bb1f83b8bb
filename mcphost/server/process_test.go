//go:build unix

package server_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/server"
	"assent/store"
	"assent/test/mcptest"
)

func writeScript(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func TestAServerGetsNoneOfOurKeys(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "ours")
	t.Setenv("HTTPS_PROXY", "http://me:ours@127.0.0.1:1")
	_, config := stdio().serve(t, tools(mcptest.Tool{Name: "env", Do: mcptest.Environment}))
	require.NoError(t, config.Secrets.Set("key", "theirs"))
	config.Entry.Env = map[string]string{"KEY": "${secret:key}"}
	env := say(t, open(t, config), server.Request{Name: "env"})
	assert.Contains(t, env, "KEY=theirs")
	assert.Contains(t, env, "PATH=")
	assert.NotContains(t, env, "ours")
}

func TestALaunchFromTheDesktopFindsTheProfilesPrograms(t *testing.T) {
	s, config := stdio().serve(t, tools())
	home := t.TempDir()
	writeScript(t, filepath.Join(home, ".profile"), "echo Welcome\nPATH=$HOME/bin:$PATH; export PATH\n")
	writeScript(t, filepath.Join(home, "bin", "runtime"), "#!/bin/sh\nexec '"+strings.Join(s.Command(), "' '")+"'\n")
	absolute := writeScript(t, filepath.Join(home, "bin", "mail-server"), "#!/usr/bin/env runtime\n")
	wrapper := writeScript(t, filepath.Join(home, "wrapper"), "#!/bin/sh\nexec runtime\n")
	for name, value := range map[string]string{"HOME": home, "SHELL": "/bin/sh", "PATH": "/usr/bin:/bin", "TERM": ""} {
		t.Setenv(name, value)
	}
	for _, command := range []string{"mail-server", absolute, wrapper, "~/wrapper"} {
		config.Entry.Command, config.Entry.Args = command, nil
		requireWorks(t, open(t, config))
	}
	config.Entry.Command = "no-such-server"
	_, err := open(t, config).Connect(t.Context())
	require.ErrorContains(t, err, "no-such-server was not found")
	require.ErrorContains(t, err, filepath.Join(home, "bin"))
}

func TestCloseLeavesNoDescendant(t *testing.T) {
	for _, confined := range []bool{false, true} {
		t.Run(fmt.Sprint("confined ", confined), func(t *testing.T) {
			s, config := stdio().serve(t, tools())
			// The stubborn child holds a pipe open for as long as it lives.
			pipe := filepath.Join(s.Dir, "alive")
			require.NoError(t, syscall.Mkfifo(pipe, 0o600))
			command := s.Command()
			config.Entry.Command = "/bin/sh"
			config.Entry.Args = append([]string{"-c", `trap '' TERM; sleep 600 >"$0" & "$@"; wait`, pipe}, command...)
			config.Entry.Reach.Extra = append(config.Entry.Reach.Extra, store.Root{Path: command[0], ReadOnly: true})
			if confined {
				confine(t, &config)
			}
			conn := open(t, config)
			requireWorks(t, conn)
			alive, err := os.Open(pipe)
			require.NoError(t, err)
			defer alive.Close()
			conn.Close()
			_ = alive.SetReadDeadline(time.Now().Add(20 * time.Second))
			_, err = alive.Read(make([]byte, 1))
			require.ErrorIs(t, err, io.EOF)
		})
	}
}

func TestAServerThatStopsReadingCannotHoldACall(t *testing.T) {
	s, config := stdio().serve(t, tools())
	conn := open(t, config)
	requireWorks(t, conn)
	require.NoError(t, syscall.Kill(s.Received("start")[0].PID, syscall.SIGSTOP))
	arguments := `{"text":"` + strings.Repeat("x", 2<<20) + `"}`
	_, delivery, err := send(t, conn, server.Request{Name: "echo", Arguments: []byte(arguments), Idle: time.Second})
	require.ErrorIs(t, err, server.ErrTimeout)
	assert.Equal(t, server.NeverSent, delivery)
	requireWorks(t, conn)
	assert.Len(t, s.Calls(), 2)
}

func TestDeathBetweenCallsShowsAtOnce(t *testing.T) {
	s, config := stdio().serve(t, tools())
	conn := open(t, config)
	requireWorks(t, conn)
	require.NoError(t, syscall.Kill(s.Received("start")[0].PID, syscall.SIGKILL))
	require.Eventually(t, func() bool { return conn.State().Phase == server.Degraded }, 20*time.Second, time.Millisecond)
	assert.Contains(t, conn.State().Problem.Cause, "Mail stopped")
	requireWorks(t, conn)
}
