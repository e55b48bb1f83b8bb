package app

import (
	"context"

	"assent/mcphost/server"
)

// SignIn implements [ServersAPI].
func (s serverService) SignIn(ctx context.Context, name string) error {
	ctx, done, err := s.begin(ctx, s.signingIn(name))
	if err != nil {
		return err
	}
	defer done()
	_, m, err := s.userServer(name)
	if err == nil {
		err = s.roster.RunSignIn(m, func(conn *server.Conn) error { return conn.SignIn(ctx) })
	}
	if err == nil {
		s.roster.NoteHealth(m, nil)
		_, err = s.store.Append(s.serverRecord(m.Server, "You signed in to %s.", name), nil)
	}
	return s.applyConfig(err)
}

// StopSignIn implements [ServersAPI].
func (s serverService) StopSignIn(name string) { s.stop(s.signingIn(name)) }

func (s serverService) signingIn(name string) taskName {
	return taskName{signInWork, s.workspace + "/" + name}
}

// SignOut implements [ServersAPI]. Without a sign-in it changes nothing, and records nothing.
func (s serverService) SignOut(name string) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	before, _ := s.SignInState(name) // A sign-in that cannot be read is removed all the same.
	if err = s.roster.RunSignIn(m, (*server.Conn).SignOut); err == nil && before == server.SignedIn {
		s.roster.NoteHealth(m, server.NeedsSignIn(name))
		_, err = s.store.Append(s.serverRecord(m.Server, "You signed out of %s.", name), nil)
	}
	return s.applyConfig(err)
}

// SignInState implements [ServersAPI].
func (s serverService) SignInState(name string) (server.SignInState, error) {
	_, m, err := s.member(name)
	if err != nil {
		return server.NoSignIn, err
	}
	return s.roster.Config(m, m.Entry.Reach, nil).SignInState()
}
