package server

import (
	"context"

	"assent/mcphost/server/oauth"
	"assent/policy/problem"
)

// SignIn signs in to the server, in the browser unless it uses client credentials. The next use has the new tokens.
func (c *Conn) SignIn(ctx context.Context) error {
	entry, err := c.config.Expand()
	if err != nil {
		return err
	}
	if !c.config.signsIn() || c.config.OpenURL == nil {
		return problem.New("If it needs a key, put that in its settings.", "%s does not use a sign-in.", c.config.Name)
	}
	address, err := c.config.address(entry)
	if err != nil {
		return err
	}
	if c.lastChallenges() == nil {
		// Its refusal says where to sign in, and for what.
		_, _ = c.List(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	account := oauth.New(address, entry.OAuth, c.config.Secrets, oauth.System())
	if err := account.SignIn(ctx, c.lastChallenges(), c.config.OpenURL); err != nil {
		return problem.Masked(err, c.log.mask)
	}
	c.disconnect()
	return nil
}

func (c *Conn) lastChallenges() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.challenges
}

// SignOut forgets the tokens, and ends the session that used them.
func (c *Conn) SignOut() error {
	if c.config.Secrets == nil {
		return nil
	}
	defer c.disconnect()
	if err := oauth.SignOut(c.config.Secrets); err != nil || !c.config.hasToken() {
		return err
	}
	return problem.New("To stop that, remove its Authorization header in its settings.",
		"%s has no sign-in: it is sent a fixed token with every request.", c.config.Name)
}

// SignInState says how a server knows the user.
type SignInState string

// The states. NoSignIn is for a local server, and one whose sign-in is switched off.
const (
	NoSignIn   SignInState = "none"
	SignedIn   SignInState = "signed_in"
	SignedOut  SignInState = "signed_out"
	FixedToken SignInState = "fixed_token"
)

// SignInState goes by what is saved. It contacts nobody.
func (c Config) SignInState() (SignInState, error) {
	switch {
	case c.hasToken():
		return FixedToken, nil
	case !c.signsIn():
		return NoSignIn, nil
	}
	if saved, err := c.Secrets.Get(oauth.Key); saved == "" {
		return SignedOut, err
	}
	entry, err := c.Expand()
	if err != nil {
		return SignedOut, err
	}
	address, err := c.address(entry)
	if err != nil {
		return SignedOut, err
	}
	if signedIn, err := oauth.New(address, entry.OAuth, c.Secrets, oauth.System()).SignedIn(); !signedIn {
		return SignedOut, err
	}
	return SignedIn, nil
}

// NeedsSignIn is the problem of a server that wants a sign-in and has none.
func NeedsSignIn(name string) error {
	return problem.New("Sign in, then try again.", "%s %w.", name, ErrSignIn)
}

// signsIn reports whether OAuth applies. An entry's own Authorization header takes its place.
func (c Config) signsIn() bool {
	return c.Entry.URL != "" && !c.Entry.OAuth.Off && c.Secrets != nil && !c.hasToken()
}

func (c Config) hasToken() bool { return headerOf(c.Entry.Headers).Get("Authorization") != "" }
