package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"assent/app"
	"assent/mcphost/server"
	"assent/store"
)

// signInFlags are the flags that say how a remote server is signed in to. It returns their names.
func signInFlags(flags *pflag.FlagSet, to *store.OAuth) []string {
	flags.StringVar(&to.ClientID, "client-id", "", "sign in with this OAuth client `ID`")
	flags.StringVar(&to.ClientSecret, "client-secret", "", "the client's `SECRET`, or ${env:NAME}")
	flags.StringVar(&to.RedirectURL, "redirect-url", "",
		"the `URL` that is registered for the client, such as http://localhost:3118/callback")
	flags.BoolVar(&to.ClientCredentials, "client-credentials", false, "sign in as the client itself, without a browser")
	flags.Func("client-key", "with --client-credentials, sign with the private key in this PEM `FILE`", func(path string) error {
		if blank(path) {
			return misused("it is empty")
		}
		path, err := filepath.Abs(path)
		to.PrivateKey = "${file:" + path + "}"
		return err
	})
	flags.Func("scope", "ask for this `SCOPE`, and for none that is not named (repeatable)", func(scope string) error {
		if blank(scope) {
			return misused("it is empty")
		}
		to.Scopes = strings.TrimSpace(to.Scopes + " " + scope)
		return nil
	})
	return []string{"client-id", "client-secret", "redirect-url", "client-credentials", "client-key", "scope"}
}

func (c *cli) signOut(s invocation) error {
	name, done := s.args[0], "Signed out of %s."
	if state, err := s.SignInState(name); err == nil && state != server.SignedIn {
		done = "You were not signed in to %s."
	}
	return c.confirm(s.SignOut(name), done, name)
}

// signedIn reports whether a server has a sign-in. It is false if the sign-in cannot be read, since it could not be used
// either.
func signedIn(s invocation, row app.ServerRow) bool {
	state, _ := s.SignInState(row.Name)
	return state == server.SignedIn
}
