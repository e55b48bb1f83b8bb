// Package server connects to MCP servers: in this process, as local programs, or over HTTP.
//
// A [Conn] passes on what a server says as raw bytes and judges none of it. It never sends a call
// again on its own: each call ends with a [Delivery], from which the gate decides. Errors that a
// person may read are [*problem.Problem].
package server

import (
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/sandbox"
	"assent/mcphost/server/internal/wire"
	"assent/mcphost/server/launch"
	"assent/mcphost/server/oauth"
	"assent/mcphost/sites"
	"assent/policy/problem"
	"assent/store"
)

// Config describes one server. Every function in it is optional.
type Config struct {
	Name  string
	Entry store.Entry
	// Local is a server in this process. It takes the place of Entry.
	Local *mcp.Server
	// Hint saves the search for a transport and a version. A wrong one only costs time.
	Hint LastNegotiated

	// Roots returns the roots that this server is given now. It is told of no others.
	// A confined server reaches these and Entry.Reach.Extra.
	Roots func() []store.Root
	// Blocked returns the folders that the user's rules now keep a confined server from reading, and from changing.
	Blocked func() (unreadable, unchangeable []string)
	// Home, Hidden, Accepted and Reviewed are as in [sandbox.Spec].
	Home, Hidden       string
	Accepted, Reviewed []string
	// Sites holds a confined server to its sites. Without it, one that has the network has all of it.
	Sites *sites.Policy
	// InReview says that review is starting the server, and NeverReviewed that it has no pin yet.
	InReview, NeverReviewed bool

	// Secrets holds the values of ${secret:KEY}, and the sign-in under [oauth.Key].
	Secrets Secrets
	// OpenURL shows a sign-in page in the browser.
	OpenURL func(url string) error
	// LogPath is the file for the server's log, and Redact masks each line before it is kept.
	LogPath string
	Redact  func(string) string

	// OnState and OnListChanged must return quickly, and call no method of the Conn but State.
	// A notice that precedes a result is passed on before that result is.
	OnState       func(State)
	OnListChanged func()
}

// Secrets is one server's part of the secret store.
type Secrets = oauth.Secrets

// The transports.
const (
	InProcess = "local"
	Stdio     = "stdio"
	HTTP      = "http"
	SSE       = "sse"
)

// LastNegotiated is what worked last time.
type LastNegotiated struct {
	Protocol  string `json:"protocol"`
	Transport string `json:"transport"`
}

// Phase is where a connection stands.
type Phase string

// The phases. A degraded server is tried again when it is next needed.
const (
	Idle     Phase = "idle"
	Starting Phase = "starting"
	Ready    Phase = "ready"
	Degraded Phase = "degraded"
)

// State is a phase, with the problem if it is Degraded.
type State struct {
	Phase   Phase            `json:"phase"`
	Problem *problem.Problem `json:"problem,omitempty"`
	// SignIn says that [Conn.SignIn] is the remedy.
	SignIn bool `json:"signIn,omitempty"`
}

// Delivery says how far a request got. The zero value is MayHaveCommitted.
type Delivery = wire.Delivery

// The deliveries. An answer may still be an error, or unusable.
const (
	MayHaveCommitted = wire.MayHaveCommitted
	NeverSent        = wire.NeverSent
	Answered         = wire.Answered
)

// RPCError is in an error's chain where the server itself refused a request.
type RPCError = jsonrpc.Error

// Errors that callers branch on, with [errors.Is].
var (
	// ErrSignIn says that the server wants a sign-in, or one with more permissions.
	ErrSignIn = errors.New("needs you to sign in")
	// ErrStale says that the session of a request's epoch has ended. Connect, and check the pin again.
	ErrStale = errors.New("was reconnected or stopped")
	// ErrTimeout says that a request passed its idle or total limit.
	ErrTimeout = errors.New("did not answer in time")
)

// Expand replaces the references in the entry.
func (c Config) Expand() (launch.Expanded, error) {
	if c.Secrets == nil {
		return launch.Expand(c.Entry, nil)
	}
	return launch.Expand(c.Entry, c.Secrets.Get)
}

// Spec returns exactly what would be started for a local program, for review to show and plan.
func (c Config) Spec() (sandbox.Spec, error) {
	entry, err := c.Expand()
	if err != nil {
		return sandbox.Spec{}, err
	}
	return c.spec(entry, c.roots())
}

func (c Config) spec(entry launch.Expanded, roots []store.Root) (sandbox.Spec, error) {
	command, err := launch.Resolve(entry)
	spec := sandbox.Spec{
		Program: command.Path, Args: command.Args, Env: command.Env, Dir: command.Dir,
		Folders: slices.Concat(roots, entry.Reach.Extra), Home: c.Home, Hidden: c.Hidden, Accepted: c.Accepted, Reviewed: c.Reviewed,
		NoNetwork: entry.Reach.NoNetwork, Unconfined: entry.Reach.NoSandbox, Sites: c.Sites,
	}
	if c.Blocked != nil {
		spec.Unreadable, spec.Unchangeable = c.Blocked()
	}
	return spec, err
}

func (c Config) roots() []store.Root {
	if c.Roots == nil {
		return nil
	}
	return c.Roots()
}
