package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"assent/mcphost/server/internal/wire"
	"assent/mcphost/server/oauth"
	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	seeLog       = "Its log may say why."
	reconnects   = "Assent connects again when it is next needed."
	checkAddress = "Check the address in its settings."
)

func (c *Conn) stale() error {
	return problem.New("Try again.", "%s %w.", c.config.Name, ErrStale)
}

// Refused reports whether a request was turned away, with an HTTP status or until the user has been to a web page. It then has no result,
// and nothing says that it ran.
func Refused(err error) bool {
	_, isStatus := errors.AsType[*wire.StatusError](err)
	return isStatus || errors.Is(err, ErrSignIn) || errors.Is(err, errBrowserFirst)
}

// masked words an error whose text came from a server, and may be long or hold a secret.
type masked struct {
	text string
	err  error
}

func (m masked) Error() string { return m.text }
func (m masked) Unwrap() error { return m.err }

func (c *Conn) mask(err error) error {
	return masked{strings.TrimRight(c.log.clean([]byte(err.Error())), ". "), err}
}

func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// explainStart is explain for a session that never became ready.
func (s *session) explainStart(err error) error {
	c := s.conn
	if errors.Is(err, errSlowStart) {
		return problem.New("Check that it is an MCP server, or give it more time to start in its settings.",
			"%s %w: it had %v to start.%s", c.config.Name, ErrTimeout, c.startTime(), s.stderrTail.quote())
	}
	if errors.Is(err, wire.ErrExited) {
		return problem.New("Check its command and its settings. "+seeLog, "%s stopped%s.%s", c.config.Name, s.exitStatus(), s.stderrTail.quote())
	}
	if status, ok := errors.AsType[*wire.StatusError](err); errors.Is(err, wire.ErrNotMCP) || ok && wrongTransport(err) && status.Code < 500 {
		return problem.New(checkAddress, "The address of %s does not answer as an MCP server (%w).", c.config.Name, c.mask(err))
	}
	return s.explain(err)
}

// explain turns a failure into a problem, and keeps it in the chain. A caller's own cancellation stays as it is.
func (s *session) explain(err error) error {
	c, name := s.conn, s.conn.config.Name
	_, understood := errors.AsType[*problem.Problem](err)
	status, isStatus := errors.AsType[*wire.StatusError](err)
	_, refused := errors.AsType[*RPCError](err)
	switch {
	case understood:
		return problem.Masked(err, c.log.mask)
	case unreachable(err):
		return problem.New("Check its address, your connection, and that it is running.", "%s cannot be reached (%w).", name, c.mask(err))
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, wire.ErrClosed), errors.Is(err, wire.ErrExpired):
		return c.stale()
	case errors.Is(err, wire.ErrRenewed):
		return problem.New("Try again.", "%s no longer took its token, and %w.", name, err)
	case isStatus && refusesAccess(status):
		return s.explainRefusal(status)
	case isStatus, refused:
		return problem.New("", "%s answered with an error: %w.", name, c.mask(err))
	case errors.Is(err, wire.ErrExited):
		return problem.New("It starts again when it is next needed. "+seeLog, "%s stopped%s.%s", name, s.exitStatus(), s.stderrTail.quote())
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return problem.New(reconnects, "The connection to %s failed: %w.", name, masked{"it closed before the answer was whole", err})
	case errors.Is(err, wire.ErrTooLarge):
		return problem.New("Ask it for less at a time.", "%s answered, but %w: the limit is %d MiB.", name, err, limits.MessageBytes>>20)
	case errors.Is(err, wire.ErrMalformed):
		return problem.New(seeLog, "%s answered, but %w.", name, err)
	case errors.Is(err, wire.ErrElsewhere):
		return problem.New("If you trust that site, put its address in the server's settings.",
			"Assent did not follow %s: %w.", name, c.mask(err))
	}
	return problem.New(reconnects, "The connection to %s failed: %w.", name, c.mask(err))
}

func (s *session) exitStatus() string {
	if s.process == nil || !s.awaitExit() {
		return ""
	}
	if err := s.process.Wait(); err != nil {
		return fmt.Sprintf(" (%v)", err)
	}
	return ""
}

// explainRefusal also keeps the server's challenges, for the sign-in that is to follow.
func (s *session) explainRefusal(status *wire.StatusError) error {
	c := s.conn
	if s.account == nil || status.Code == http.StatusForbidden && !oauth.WantsScope(status.Challenges) {
		return problem.New("Check the key or token in its settings, and what your account may do.",
			"%s refused access (%w).", c.config.Name, c.mask(status))
	}
	if beyond := s.account.BeyondLimit(status.Challenges); len(beyond) > 0 && status.Code == http.StatusForbidden {
		return problem.New("To allow that, add it to the scopes in its settings, and sign in again.",
			"%s needs the scope %.200q, beyond those that you set (%w).", c.config.Name, c.log.mask(strings.Join(beyond, " ")), c.mask(status))
	}
	s.account.Reload() // Another process may do the signing in.
	err := NeedsSignIn(c.config.Name)
	if status.Code == http.StatusForbidden {
		err = problem.New("Sign in, then try again.", "%s %w again, with more permissions.", c.config.Name, ErrSignIn)
	}
	c.update(func() {
		c.challenges = status.Challenges
		if c.current == s {
			c.state = degraded(err)
		}
	})
	return err
}
