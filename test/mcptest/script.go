// Package mcptest is a scriptable MCP server for tests.
//
// One [Server] can be reached on stdio, over Streamable HTTP and over SSE, in either protocol
// generation. It follows a script that a test may change while it runs, and logs all that it
// receives: that log, not the host's, says what ran. It shares no code with the client under test.
//
//	s := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "send_mail"}}})
//	add(s.Stdio())
//	...
//	require.Len(t, s.Calls(), 1)
//
// The stdio program is the test binary itself, so importing this package is all the set-up.
package mcptest

import (
	"encoding/json"
	"time"
)

// The protocol generations.
const (
	Legacy = "2025-11-25"
	Modern = "2026-07-28"
)

// Script says what the server offers and how it behaves.
type Script struct {
	// Protocol is the one version that it speaks. Empty means Legacy.
	Protocol     string
	Instructions string
	Tools        []Tool
	// Prompts and Templates are listed as given. A prompt's text repeats its name and arguments.
	Prompts, Templates []json.RawMessage
	// Resources maps URIs to text.
	Resources map[string]string
	// Views maps URIs to views, which are read as resources and are not listed.
	Views map[string]View

	// PageSize splits the tool list. With RepeatCursor the first page comes for ever.
	PageSize     int
	RepeatCursor bool
	// Noise is printed on stdout before each message, and Stderr once at the start.
	Noise, Stderr string
	// AsksRoots makes a Legacy server ask for roots after its handshake and after each change notice.
	AsksRoots bool
	// PlainJSON makes Streamable HTTP answer with a JSON body, not a stream.
	PlainJSON bool
	Faults    []Fault
	// Tasks says what becomes of the calls that run as tasks.
	Tasks TaskFate

	// Notices counts the list-changed notices asked for. [Server.Change] keeps it.
	Notices int
}

// Tool is one tool. With only a name, it takes any object and echoes it.
type Tool struct {
	Name, Description string
	// Schema, OutputSchema and Annotations are JSON.
	Schema, OutputSchema, Annotations string
	// Raw is listed in place of all the above, valid or not.
	Raw string

	Do Behaviour
	// Task makes it run only as a task. Do is then Echo, Fixed, Fail or a question.
	Task bool
	// JSON is the result for Fixed, the error for Fail, the params for Elicit and Sample, or the escaped text that Huge repeats.
	JSON string
	// Size is the length of Huge's text.
	Size int
	// Steps and Every pace Progress.
	Steps int
	Every time.Duration
}

// Behaviour is what a tool does. Unless said otherwise it takes effect, then answers with one text.
type Behaviour string

// The behaviours.
const (
	// Echo answers with the bytes of its arguments.
	Echo Behaviour = ""
	// Fixed answers with Tool.JSON as the whole result.
	Fixed Behaviour = "fixed"
	// Fail answers with a JSON-RPC error.
	Fail Behaviour = "fail"
	// Progress works in steps, and reports them if it was given a token.
	Progress Behaviour = "progress"
	Huge     Behaviour = "huge"
	// Elicit, Sample and Roots ask the client, and answer with the bytes of its reply.
	Elicit Behaviour = "elicit"
	Sample Behaviour = "sample"
	Roots  Behaviour = "roots"
	// Environment answers with its variables, one to a line.
	Environment Behaviour = "environment"
	// ReadFile answers with the file that its argument "path" names, or with the error.
	ReadFile Behaviour = "read file"

	// Hang never answers.
	Hang Behaviour = "hang"
	// Garbage sends text that is not JSON in place of an answer.
	Garbage Behaviour = "garbage"
	// Cut closes its output or the HTTP connection.
	Cut Behaviour = "cut"
	// Die exits. Over HTTP it drops every connection and forgets its sessions.
	Die Behaviour = "die"
	// DieBefore is Die without the effect.
	DieBefore Behaviour = "die before"
)

// Fault strikes the first message with a method, once over all the server's restarts.
type Fault struct {
	// On is a method, such as "tools/call". Closing a Modern HTTP response counts as "notifications/cancelled".
	On string
	// Do is Hang, Garbage, Cut or Die.
	Do   Behaviour
	When Moment
	// Always makes it strike every time.
	Always bool
}

// Moment is when a fault strikes.
type Moment string

// The moments.
const (
	BeforeEffect Moment = "before the effect"
	AfterEffect  Moment = "after the effect"
	// MidAnswer is after the effect and half of the answer.
	MidAnswer Moment = "in mid-answer"
)

func (s *Script) modern() bool { return s.Protocol >= Modern }
