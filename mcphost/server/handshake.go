package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/server/internal/wire"
	"assent/mcphost/server/oauth"
	"assent/mcphost/views"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// withHandshake is the newest version that starts with initialize.
const withHandshake = "2025-11-25"

func handshakeVersion(version string) bool {
	return slices.Contains([]string{withHandshake, "2025-06-18", "2025-03-26", "2024-11-05"}, version)
}

const (
	clientInfo = `{"name":"assent","title":"Assent","version":"1"}`
	// Roots are declared even where none is given: review wants to know whether the server asks.
	capabilities          = `{"roots":{"listChanged":true},"tasks":{},` + sharedCapabilities + `}}`
	statelessCapabilities = `{"roots":{},` + sharedCapabilities + `,"` + tasksExtension + `":{}}}`
	// sharedCapabilities ends inside "extensions", so that a generation can add its own.
	sharedCapabilities = `"sampling":{},"elicitation":{"form":{},"url":{}},"extensions":{` + views.Capability

	// probeTime is how long an unknown server may ignore server/discover before it counts as an older one.
	probeTime = 2 * time.Second
)

var errSlowStart = errors.New("the start took too long")

// statelessMeta returns the members that every request's _meta has where there is no handshake.
func statelessMeta() rawjson.Object {
	return rawjson.Object{}.With(mcp.MetaKeyProtocolVersion, rawjson.Quote(wire.Stateless)).
		With(mcp.MetaKeyClientInfo, []byte(clientInfo)).
		With(mcp.MetaKeyClientCapabilities, []byte(statelessCapabilities))
}

// negotiate tries the ways to begin, each on a fresh connection, since a wrong guess may kill
// or wedge a server. Beside an error it returns the session that met it.
func (c *Conn) negotiate(ctx context.Context, r route, hint LastNegotiated) (*session, error) {
	type opening func(*session, context.Context) error
	openings := []opening{(*session).probe, (*session).initialize, (*session).discover}
	if handshakeVersion(hint.Protocol) || r.transport == SSE {
		openings = openings[1:]
	}
	var failed *session
	var failure error
	for i, open := range openings {
		last := i == len(openings)-1
		if _, refused := errors.AsType[*RPCError](failure); last && !refused && !wrongTransport(failure) {
			break // Only a server that refuses initialize can be a newer one that was slow to say so.
		}
		s := &session{conn: c, roots: c.config.roots(), expectStateless: hint.Protocol == wire.Stateless, listening: make(chan struct{})}
		s.about.Transport = r.transport
		peer, err := r.dial(ctx, s)
		if err != nil {
			return s, err
		}
		s.peer = peer
		c.track(s)
		if err = open(s, ctx); err == nil {
			s.mu.Lock()
			s.ready = true
			s.mu.Unlock()
			return s, nil
		}
		s.peer.Close(wire.ErrClosed)
		if i == 0 && len(openings) == 3 && ctx.Err() == nil && mayConcernProbe(err) {
			failed, failure = s, err
			continue
		}
		if ctx.Err() != nil || isPermanent(err) {
			return s, err
		} else if isPermanent(failure) {
			break // The refusal of access was the real cause.
		}
		if !last {
			failed, failure = s, err
		}
	}
	return failed, failure
}

// mayConcernProbe reports a refusal that asks for no sign-in. Some gateways answer so to any method that they do not know.
func mayConcernProbe(err error) bool {
	status, ok := errors.AsType[*wire.StatusError](err)
	return ok && (status.Code == http.StatusForbidden && !oauth.WantsScope(status.Challenges) ||
		status.Code == http.StatusUnauthorized && len(status.Challenges) == 0)
}

// isPermanent reports a failure that no other opening would mend.
func isPermanent(err error) bool {
	_, understood := errors.AsType[*problem.Problem](err)
	status, ok := errors.AsType[*wire.StatusError](err)
	return understood || ok && refusesAccess(status) || errors.Is(err, wire.ErrElsewhere) || unreachable(err)
}

// probe asks for the newer protocol, then for the older one on the same connection.
func (s *session) probe(ctx context.Context) error {
	half := s.conn.startTime() / 2
	patience := min(probeTime, half)
	if s.expectStateless || s.about.Transport != Stdio {
		patience = half
	}
	within := func(d time.Duration, open func(context.Context) error) error {
		ctx, cancel := context.WithTimeoutCause(ctx, d, errSlowStart)
		defer cancel()
		return open(ctx)
	}
	err := within(patience, s.discover)
	if err == nil || isPermanent(err) || !s.live() {
		return err
	}
	silent := errors.Is(err, errSlowStart)
	err = within(half, s.initialize)
	if _, refused := errors.AsType[*RPCError](err); refused && silent && within(patience, s.discover) == nil {
		return nil // It was only slow to start, and had settled on the newer protocol.
	}
	return err
}

func (s *session) discover(ctx context.Context) error {
	s.peer.SetVersion(wire.Stateless)
	request := wire.Request{Method: "server/discover", Params: rawjson.Object{}.With("_meta", statelessMeta().Bytes()).Bytes(), Quiet: true}
	result, _, err := s.peer.Call(ctx, request)
	if slices.Contains(versionsIn(err), wire.Stateless) {
		result, _, err = s.peer.Call(ctx, request) // It refused the very version that it lists.
	}
	offered := versionsIn(err)
	if err == nil {
		offered = texts(member(result, "supportedVersions"))
	}
	switch {
	case err == nil && slices.Contains(offered, wire.Stateless):
		s.learn(wire.Stateless, result, member(member(result, "_meta"), mcp.MetaKeyServerInfo))
		return nil
	case len(offered) > 0 && !slices.Contains(offered, wire.Stateless) && !slices.ContainsFunc(offered, handshakeVersion):
		return s.incompatible(offered...)
	case err == nil:
		return wire.ErrMalformed
	}
	return err
}

// versionsIn returns the versions that a refusal of ours offers instead.
func versionsIn(err error) []string {
	if refusal, ok := errors.AsType[*RPCError](err); ok && refusal.Code == mcp.CodeUnsupportedProtocolVersion {
		return texts(member(refusal.Data, "supported"))
	}
	return nil
}

func (s *session) initialize(ctx context.Context) error {
	s.peer.SetVersion("")
	params := fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":%s,"clientInfo":%s}`, withHandshake, capabilities, clientInfo)
	result, _, err := s.peer.Call(ctx, wire.Request{Method: "initialize", Params: params, Quiet: true})
	if err != nil {
		return err
	}
	version := rawjson.Text(member(result, "protocolVersion"))
	if version == "" {
		return wire.ErrMalformed
	}
	if !handshakeVersion(version) {
		return s.incompatible(version)
	}
	s.peer.SetVersion(version)
	s.learn(version, result, member(result, "serverInfo"))
	return s.peer.Notify(ctx, "notifications/initialized", nil)
}

func (s *session) learn(version string, result, info []byte) {
	s.about.Protocol, s.about.Info = version, info
	s.about.Capabilities = member(result, "capabilities")
	s.about.Instructions = rawjson.Text(member(result, "instructions"))
}

func (s *session) incompatible(versions ...string) error {
	return problem.New("Update Assent or the server.", "%s speaks MCP version %.80q, and Assent speaks 2024-11-05 to %s.",
		s.conn.config.Name, strings.Join(versions, ", "), wire.Stateless)
}
