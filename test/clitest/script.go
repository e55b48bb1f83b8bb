package clitest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Event is one line that --json prints.
type Event struct {
	Type, ID, Status, Reason, Text string
	Arguments                      json.RawMessage
	// Line is the whole event.
	Line string `json:"-"`
}

// Script is a running command with --json.
type Script struct {
	Cmd    *exec.Cmd
	Input  io.WriteCloser
	Output io.ReadCloser

	t      testing.TB
	lines  *bufio.Reader
	errors strings.Builder
}

// Start starts a command with --json.
func (p *Profile) Start(args ...string) *Script {
	p.T.Helper()
	s := &Script{t: p.T, Cmd: p.Command(slices.Concat(args, []string{"--json"})...)}
	var err error
	s.Input, err = s.Cmd.StdinPipe()
	require.NoError(p.T, err)
	s.Output, err = s.Cmd.StdoutPipe()
	require.NoError(p.T, err)
	s.lines, s.Cmd.Stderr = bufio.NewReader(s.Output), &s.errors
	require.NoError(p.T, s.Cmd.Start())
	return s
}

// Next returns the next event, or false at the end of the output.
func (s *Script) Next() (e Event, ok bool) {
	line, err := s.lines.ReadString('\n')
	if err != nil {
		return e, false
	}
	if err := json.Unmarshal([]byte(line), &e); err != nil {
		s.t.Errorf("%v in the event %.1000s", err, line)
	}
	e.Line = strings.TrimSuffix(line, "\n")
	return e, true
}

// Await returns the next event of a type.
func (s *Script) Await(kind string) Event {
	s.t.Helper()
	var last Event
	for e, ok := s.Next(); ok; e, ok = s.Next() {
		if last = e; e.Type == kind {
			return e
		}
	}
	_, said := s.Wait()
	s.t.Fatalf("the output ended with no %s, after %.1000s\n%s", kind, last.Line, said)
	return last
}

// Answer answers a question.
func (s *Script) Answer(id, answer string) {
	fmt.Fprintf(s.Input, "{\"id\":%q,\"answer\":%q}\r\n", id, answer)
}

// Approve says yes to every approval until the output ends, and shows each event to hear.
func (s *Script) Approve(hear func(Event)) {
	for e, ok := s.Next(); ok; e, ok = s.Next() {
		if e.Type == "approval" {
			s.Answer(e.ID, "approve")
		}
		hear(e)
	}
}

// Wait returns the exit status, which is -1 after a kill, and the standard error.
func (s *Script) Wait() (status int, said string) {
	_ = s.Cmd.Wait() // The status says it all.
	return s.Cmd.ProcessState.ExitCode(), s.errors.String()
}

// End checks that "done" comes last, with a reason and an exit status.
func (s *Script) End(reason string, status int) {
	s.t.Helper()
	done := s.Await("done")
	require.Equal(s.t, reason, done.Reason, done.Line)
	after, more := s.Next()
	require.False(s.t, more, after.Line)
	got, said := s.Wait()
	require.Equal(s.t, status, got, said)
}

// Outcome is how a command with --json went.
type Outcome struct {
	Status int
	// Calls are its "call" events.
	Calls []Event
	// Said is its standard error.
	Said string
}

// Finish approves all that is asked, until the command ends.
func (s *Script) Finish() (o Outcome) {
	s.Approve(func(e Event) {
		if e.Type == "call" {
			o.Calls = append(o.Calls, e)
		}
	})
	o.Status, o.Said = s.Wait()
	return o
}

// Approving runs a command with --json in which every call must succeed, and returns their events.
func (p *Profile) Approving(args ...string) []Event {
	p.T.Helper()
	o := p.Start(args...).Finish()
	require.Zero(p.T, o.Status, o.Said)
	for _, call := range o.Calls {
		require.Equal(p.T, "succeeded", call.Status, call.Line)
	}
	return o.Calls
}
