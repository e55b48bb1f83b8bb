package server

import (
	"context"

	"assent/mcphost/server/oauth"
	"assent/policy/problem"
)

// SignIn takes the user through the server's sign-in in the browser. The next use has the new tokens.
func (c *Conn) SignIn(ctx context.Context) error {
	entry, err := c.config.Expand()
	if err != nil {
		return err
	}
	if !c.signsIn() || c.config.OpenURL == nil {
		return problem.New("If it needs a key, put that in its settings.", "%s does not use a sign-in.", c.config.Name)
	}
	address, err := c.address(entry)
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
	if err := oauth.New(address, c.config.Secrets, oauth.System()).SignIn(ctx, entry.OAuth, c.lastChallenges(), c.config.OpenURL); err != nil {
		return err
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
	return oauth.SignOut(c.config.Secrets)
}

// signsIn reports whether OAuth applies. An entry's own Authorization header takes its place.
func (c *Conn) signsIn() bool {
	entry := c.config.Entry
	return entry.URL != "" && !entry.OAuth.Off && c.config.Secrets != nil && headerOf(entry.Headers).Get("Authorization") == ""
}
