// Package clitest uses the built command line as a script would.
//
//	p := clitest.New(t, modeltest.Say("Hello."))
//	p.Accept("mail", mcptest.New(t, script))
//	calls := p.Approving("run", "Send it.")
package clitest

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

// patience ends a command that hangs. It is generous, for loaded machines.
const patience = 2 * time.Minute

// Profile is a data folder, used through the built program. A change to a field binds the next command.
type Profile struct {
	T                testing.TB
	Data, Home, Root string
	Model            *modeltest.Server
	// Env overrides the environment, which holds nothing of the test's but PATH.
	Env []string
	// Wrapper is a command line that runs the program.
	Wrapper []string
	// Input is the standard input of commands that are not driven by a [Script].
	Input string
}

// Blank returns a profile that has never been used.
func Blank(t testing.TB) *Profile {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	p := &Profile{T: t, Data: filepath.Join(dir, "data"), Home: filepath.Join(dir, "home"), Root: filepath.Join(dir, "papers")}
	require.NoError(t, os.Mkdir(p.Root, 0o700))
	return p
}

// New returns a profile with a scripted model and one root.
func New(t testing.TB, steps ...modeltest.Step) *Profile {
	t.Helper()
	return Blank(t).SetUp(steps...)
}

// SetUp adds a scripted model and the root.
func (p *Profile) SetUp(steps ...modeltest.Step) *Profile {
	p.T.Helper()
	p.Model = modeltest.Start(p.T, steps...)
	p.Run("models", "add", "mock", "--api", "chat", "--url", p.Model.URL, "--model", modeltest.ID, "--context", "1000000")
	p.Run("roots", "add", p.Root)
	return p
}

// Environ is the environment of a command.
func (p *Profile) Environ() []string {
	return append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.Home, "ASSENT_DATA=" + p.Data, "ASSENT_KEYCHAIN=off"}, p.Env...)
}

// Command prepares a command, which the test's end kills.
func (p *Profile) Command(args ...string) *exec.Cmd {
	line := slices.Concat(p.Wrapper, []string{testenv.Assent(p.T)}, args)
	ctx, cancel := context.WithTimeout(p.T.Context(), patience)
	p.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Env = p.Environ()
	return cmd
}

// Exits runs a command that must end with a status, and returns all that it printed.
func (p *Profile) Exits(status int, args ...string) string {
	p.T.Helper()
	cmd := p.Command(args...)
	cmd.Stdin = strings.NewReader(p.Input)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		p.T.Fatalf("assent %.200s: wanted status %d, got %v:\n%.4000s", strings.Join(args, " "), status, err, out)
	}
	return string(out)
}

// Run runs a command that must succeed.
func (p *Profile) Run(args ...string) string {
	p.T.Helper()
	return p.Exits(0, args...)
}

// Add adds a stdio server, without reviewing it.
func (p *Profile) Add(name string, s *mcptest.Server, flags ...string) *mcptest.Server {
	p.T.Helper()
	p.Run(slices.Concat([]string{"servers", "add", name}, flags, []string{"--"}, s.Command())...)
	return s
}

// Accept adds a stdio server and accepts it, with the flags of "servers review".
func (p *Profile) Accept(name string, s *mcptest.Server, flags ...string) *mcptest.Server {
	p.T.Helper()
	p.Add(name, s)
	p.Run(append([]string{"servers", "review", name, "--accept"}, flags...)...)
	return s
}

// Calls returns the history's records of calls, oldest first.
func (p *Profile) Calls() (records []store.Record) {
	p.T.Helper()
	for line := range strings.Lines(p.Run("audit", "list", "--json", "--kind", "call")) {
		var r store.Record
		require.NoError(p.T, json.Unmarshal([]byte(line), &r), line)
		records = append(records, r)
	}
	return records
}

// Path returns the path of a file in the root.
func (p *Profile) Path(name string) string { return filepath.Join(p.Root, name) }

// Put makes a file in the root, and returns its path.
func (p *Profile) Put(name, content string) string {
	p.T.Helper()
	require.NoError(p.T, os.MkdirAll(filepath.Dir(p.Path(name)), 0o700))
	require.NoError(p.T, os.WriteFile(p.Path(name), []byte(content), 0o600))
	return p.Path(name)
}

// Writing is the call that writes a file in the root.
func (p *Profile) Writing(name, content string) modeltest.Call {
	return modeltest.Call{Name: "write_file", Arguments: Object("path", p.Path(name), "content", content)}
}

// Object returns a JSON object of alternating names and values.
func Object(pairs ...any) string {
	members := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		members[pair[0].(string)] = pair[1]
	}
	text, err := json.Marshal(members)
	if err != nil {
		panic(err)
	}
	return string(text)
}
