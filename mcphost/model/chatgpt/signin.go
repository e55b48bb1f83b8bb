package chatgpt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"assent/mcphost/server/oauth"
	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	// newClient stands in for the client ID at an account's first sign-in, which issues the real one.
	newClient = "dynamic_agent_client"
	// Only the port of the redirect address may differ between sign-ins.
	redirect = "http://127.0.0.1:0/auth/callback"
	scopes   = "openid profile email offline_access resource.invoke " + planScope
)

// SignedIn is the end of a sign-in.
type SignedIn struct {
	Account Account `json:"account"`
	// First says that this is the profile's first sign-in that allows a plan's use, after which the user is told what that means.
	First bool `json:"first,omitempty"`
}

// SignIn takes the user through the browser: for a saved account, or with the empty id for a new one.
// Nothing of a saved account changes until the new identity has been checked.
func (a *Accounts) SignIn(ctx context.Context, id string, open func(url string) error) (SignedIn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.SignInTime, problem.New("Try again.", "The sign-in was not finished in time."))
	defer cancel()
	var r registration
	var host string
	err := a.update(ctx, func(all registrations) (err error) {
		if r, err = a.toSignIn(all, id); err == nil {
			host, err = a.hostID()
		}
		return err
	})
	if err != nil {
		return SignedIn{}, err
	}
	callback, err := oauth.Listen(ctx, redirect)
	if err != nil {
		return SignedIn{}, err
	}
	defer callback.Close()
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	back, err := callback.Await(ctx, a.page(r, callback.URL, host, state, nonce, verifier), state, open)
	if err != nil {
		return SignedIn{}, err
	}
	if r, err = a.register(ctx, r, back.Get("client_id")); err != nil {
		return SignedIn{}, err
	}
	tokens, err := a.exchange(ctx, r.ClientID, back.Get("code"), verifier, callback.URL)
	if err != nil {
		return SignedIn{}, err
	}
	who, err := a.identity(ctx, tokens.ID, r.ClientID, nonce)
	if err != nil {
		return SignedIn{}, problem.New("Check this computer's date, and try again.",
			"The identity that ChatGPT gave could not be verified: %w.", err)
	} else if r.Subject != "" && r.Subject != who.Subject {
		return SignedIn{}, problem.New("Pick that account in the browser, or add the other as a different account.",
			"You signed in to another account than %s.", r.Label)
	}
	r.Subject, r.Email, r.signInTokens = who.Subject, who.Email, tokens.signInTokens(signInTokens{Host: host})
	return a.keep(ctx, r)
}

// toSignIn returns a saved account. For a new one it returns any client that an unfinished sign-in was issued.
func (a *Accounts) toSignIn(all registrations, id string) (registration, error) {
	if id != "" {
		return a.find(all, id)
	}
	for _, r := range all {
		if r.Issuer == a.issuer && r.Subject == "" {
			return r, nil
		}
	}
	return registration{Issuer: a.issuer}, nil
}

// hostID names this installation. It is a file of its own so that no backup takes it to another computer.
func (a *Accounts) hostID() (string, error) {
	path := filepath.Join(a.store.Dir(), "host-id")
	saved, err := os.ReadFile(path)
	if id, unreadable := uuid.ParseBytes(saved); unreadable == nil {
		return id.URN(), nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	id := uuid.New()
	return id.URN(), os.WriteFile(path, []byte(id.String()), 0o600)
}

// page is the address of the sign-in page. It has no id_token_hint, because the command line prints it.
func (a *Accounts) page(r registration, callback, host, state, nonce, verifier string) string {
	set := oauth2.SetAuthURLParam
	options := []oauth2.AuthCodeOption{
		oauth2.S256ChallengeOption(verifier), set("resource", a.API), set("nonce", nonce), set("ext_agent_host_id", host),
	}
	if r.ClientID == "" {
		options = append(options, set("agent_name_hint", "Assent"))
	}
	if r.Email != "" {
		options = append(options, set("login_hint", r.Email))
	}
	if r.Subject != "" && !r.account().Plan && (r.account().SignedIn || !r.Welcomed) {
		options = append(options, set("prompt", "consent")) // Otherwise the earlier no would stand.
	}
	config := oauth2.Config{
		ClientID: cmp.Or(r.ClientID, newClient), Endpoint: oauth2.Endpoint{AuthURL: a.issuer + "/api/accounts/authorize"},
		RedirectURL: callback, Scopes: strings.Fields(scopes),
	}
	return config.AuthCodeURL(state, options...)
}

// register saves a newly issued client at once, so that a sign-in which fails later does not leave another behind each time.
func (a *Accounts) register(ctx context.Context, r registration, issued string) (registration, error) {
	switch {
	case r.ClientID != "" && (issued == "" || issued == r.ClientID):
		return r, nil
	case r.ClientID != "":
		return r, problem.New("Try again.", "ChatGPT answered for another registration than this account's.")
	case issued == "" || issued == newClient:
		return r, problem.New("Try again.", "ChatGPT did not finish registering Assent.")
	}
	r.ClientID = issued
	err := a.update(ctx, func(all registrations) error {
		if saved, ok := all[issued]; ok {
			r = saved
		}
		all[issued] = r
		return nil
	})
	return r, err
}

func (a *Accounts) keep(ctx context.Context, r registration) (done SignedIn, err error) {
	err = a.update(ctx, func(all registrations) error {
		others := slices.Collect(maps.Values(all))
		for n := 1; r.Label == ""; n++ {
			label := cmp.Or(r.Email, "ChatGPT account")
			if n > 1 {
				label = fmt.Sprintf("%s (%d)", label, n)
			}
			if !slices.ContainsFunc(others, func(o registration) bool { return o.Label == label }) {
				r.Label = label
			}
		}
		done = SignedIn{r.account(), r.account().Plan && !slices.ContainsFunc(others, func(o registration) bool { return o.Welcomed })}
		r.Welcomed = r.Welcomed || r.account().Plan
		all[r.ClientID] = r
		return nil
	})
	return done, err
}
