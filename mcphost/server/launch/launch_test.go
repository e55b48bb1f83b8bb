//go:build unix

package launch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assent/mcphost/server/launch"
	"assent/store"
)

func write(t testing.TB, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// shell sets a login shell that exports the given NAME=value, and returns the file that it leaves if it runs.
func shell(t testing.TB, exports string) (ran string) {
	dir := t.TempDir()
	ran = filepath.Join(dir, "ran")
	t.Setenv("SHELL", write(t, filepath.Join(dir, "shell"), "#!/bin/sh\n: >"+ran+"\nprintf 'Hello=you\\0%s\\0' '"+exports+"'\n"))
	t.Setenv("TERM", "xterm")
	return ran
}

func secret(key string) (string, error) { return map[string]string{"k": "${env:A}"}[key], nil }

func TestReferences(t *testing.T) {
	shell(t, "PROFILE=p")
	t.Setenv("A", "a")
	t.Setenv("EMPTY", "")
	file := write(t, filepath.Join(t.TempDir(), "key"), "\uFEFFf\r\n")
	for text, want := range map[string]string{
		"x${env:A}y${env:A}": "xaya", "${env:EMPTY}": "", "${env:EMPTY:-d}": "d", "${env:UNSET:-a:b}": "a:b", "${env:PROFILE}": "p",
		"${file:" + file + "}": "f", "${secret:k}": "${env:A}", "$${env:A}": "${env:A}",
		"$A ${A} ${env:A": "$A ${A} ${env:A", "${x${env:A}}": "${xa}",
	} {
		entry := store.Entry{Args: []string{text}}
		got, err := launch.Expand(entry, secret)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.Args[0])
		assert.Equal(t, text, entry.Args[0])
	}
	for text, name := range map[string]string{"${env:UNSET}": "UNSET", "${env:Hello}": "Hello",
		"${secret:gone}": "gone", "${file:/no/such}": "/no/such", "${file:/}": "not a text file"} {
		_, err := launch.Expand(store.Entry{Headers: map[string]string{"H": text}}, secret)
		require.ErrorContains(t, err, name)
	}
}

func TestEnvFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# note\r\nexport A=\"é 1\"\r\nB=file\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	dir := t.TempDir()
	entry := store.Entry{Dir: dir, EnvFile: ".env", Env: map[string]string{"B": "entry"}}
	for _, saved := range []string{text, "\uFEFF" + text, wide} {
		write(t, filepath.Join(dir, ".env"), saved)
		got, err := launch.Expand(entry, nil)
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"A": "é 1", "B": "entry"}, got.Env)
	}
	write(t, filepath.Join(dir, ".env"), `A="hunter2`)
	_, err = launch.Expand(entry, nil)
	require.ErrorContains(t, err, ".env")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestATerminalLaunchStartsNoShell(t *testing.T) {
	ran := shell(t, "PATH=/")
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	path := write(t, filepath.Join(dir, "tool"), "#!/bin/sh\n")
	for _, entry := range []store.Entry{{Command: "tool"}, {Command: "./tool", Dir: dir}} {
		command, err := launch.Resolve(launch.Expanded{Entry: entry})
		require.NoError(t, err)
		assert.Equal(t, path, command.Path)
	}
	assert.NoFileExists(t, ran)
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	dir := t.TempDir()
	shell(t, "PATH="+dir)
	t.Setenv("PATH", ".")
	t.Chdir(t.TempDir())
	write(t, "planted", "#!/bin/sh\n")
	write(t, filepath.Join(dir, "tool"), "#!/usr/bin/env -S A=1 node --flag\r\n")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plain.js"), nil, 0o600))
	for command, want := range map[string]string{
		"npx": "nodejs.org", "uvx": "astral.sh", "docker": "docker.com", "tool": "node, which tool needs", "planted": "not found",
		"npx -y thing": "whole command line", filepath.Join(dir, "plain.js"): "Make it executable",
	} {
		_, err := launch.Resolve(launch.Expanded{Entry: store.Entry{Command: command}})
		require.ErrorContains(t, err, want)
	}
	_, err := launch.Resolve(launch.Expanded{Entry: store.Entry{Command: "/bin/sh", Dir: "/no/such"}})
	require.ErrorContains(t, err, "working folder")
}

func TestAHungProfileIsGivenUp(t *testing.T) {
	t.Setenv("SHELL", write(t, filepath.Join(t.TempDir(), "shell"), "#!/bin/sh\nsleep 600\n"))
	_, err := launch.Resolve(launch.Expanded{Entry: store.Entry{Command: "no-such-server"}})
	require.ErrorContains(t, err, "not found")
}

// Escaping any text makes it come back as it was.
func FuzzExpand(f *testing.F) {
	f.Add("${env:A:-b} $${ ${ $$${secret:k}")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := launch.Expand(store.Entry{URL: strings.ReplaceAll(text, "${", "$${")}, nil)
		require.NoError(t, err)
		require.Equal(t, text, got.URL)
	})
}

func TestPythonIsFoundUnderItsOtherName(t *testing.T) {
	shell(t, "PATH=")
	python := write(t, filepath.Join(t.TempDir(), "python3"), "")
	t.Setenv("PATH", filepath.Dir(python))
	command, err := launch.Resolve(launch.Expanded{Entry: store.Entry{Command: "python"}})
	require.NoError(t, err)
	assert.Equal(t, python, command.Path)
}

func TestOnlyAnUnconfinedServerGetsTheSession(t *testing.T) {
	shell(t, "")
	t.Setenv("SSH_AUTH_SOCK", "/run/agent")
	for _, unconfined := range []bool{false, true} {
		command, err := launch.Resolve(launch.Expanded{Entry: store.Entry{Command: "/bin/sh", Reach: store.Reach{NoSandbox: unconfined}}})
		require.NoError(t, err)
		assert.Equal(t, unconfined, strings.Contains(strings.Join(command.Env, " "), "SSH_AUTH_SOCK=/run/agent"))
	}
}
