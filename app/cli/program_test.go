package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

// profile is a data folder with a scripted model and one root, used through the built program.
type profile struct {
	t         *testing.T
	dir, root string
	model     *modeltest.Server
}

func newProfile(t *testing.T, steps ...modeltest.Step) *profile {
	t.Helper()
	t.Parallel()
	p := &profile{t: t, dir: t.TempDir(), root: t.TempDir(), model: modeltest.Start(t, steps...)}
	p.run("models", "add", "mock", "--api", "chat", "--url", p.model.URL, "--model", modeltest.ID)
	p.run("roots", "add", p.root)
	return p
}

func (p *profile) command(args ...string) *exec.Cmd {
	program := testenv.Assent(p.t)
	ctx, cancel := context.WithTimeout(p.t.Context(), 2*time.Minute)
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(profileEnv(p.dir), "PATH="+os.Getenv("PATH"))
	return cmd
}

func (p *profile) run(args ...string) string {
	p.t.Helper()
	out, err := p.command(args...).CombinedOutput()
	require.NoError(p.t, err, "%s", out)
	return string(out)
}

// add adds a server as "mail", without reviewing it.
func (p *profile) add(s *mcptest.Server) *mcptest.Server {
	p.run(append([]string{"servers", "add", "mail", "--no-sandbox", "--"}, s.Command()...)...)
	return s
}

func (p *profile) accept(s *mcptest.Server, flags ...string) *mcptest.Server {
	p.add(s)
	p.run(append([]string{"servers", "review", "mail", "--accept"}, flags...)...)
	return s
}

func (p *profile) path(name string) string { return filepath.Join(p.root, name) }

func (p *profile) write(name, content string) modeltest.Call {
	arguments, err := json.Marshal(map[string]string{"path": p.path(name), "content": content})
	require.NoError(p.t, err)
	return modeltest.Call{Name: "write_file", Arguments: string(arguments)}
}

type event struct {
	Type, ID, Status, Reason, Text string
	Arguments                      json.RawMessage
}

// script is a running command with --json, driven as a script would.
type script struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.Writer
	output io.ReadCloser
	lines  *bufio.Scanner
}

func (p *profile) start(args ...string) *script {
	p.t.Helper()
	s := &script{t: p.t, cmd: p.command(append(args, "--json")...)}
	var err error
	s.input, err = s.cmd.StdinPipe()
	require.NoError(p.t, err)
	s.output, err = s.cmd.StdoutPipe()
	require.NoError(p.t, err)
	s.lines, s.cmd.Stderr = bufio.NewScanner(s.output), p.t.Output()
	require.NoError(p.t, s.cmd.Start())
	return s
}

// await returns the next event of a type.
func (s *script) await(kind string) event {
	s.t.Helper()
	for s.lines.Scan() {
		var e event
		require.NoError(s.t, json.Unmarshal(s.lines.Bytes(), &e), s.lines.Text())
		if s.t.Log(s.lines.Text()); e.Type == kind {
			return e
		}
	}
	require.FailNow(s.t, "the output ended with no "+kind)
	return event{}
}

func (s *script) answer(id, answer string) {
	fmt.Fprintf(s.input, "{\"id\":%q,\"answer\":%q}\r\n", id, answer)
}

// end checks that "done" comes last, with a reason and an exit status.
func (s *script) end(reason string, status int) {
	s.t.Helper()
	require.Equal(s.t, reason, s.await("done").Reason)
	require.False(s.t, s.lines.Scan(), s.lines.Text())
	_ = s.cmd.Wait()
	require.Equal(s.t, status, s.cmd.ProcessState.ExitCode())
}
