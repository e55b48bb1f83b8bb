// Package chatgpt is Sign in with ChatGPT, by which a person's plan pays for an open-source app's requests.
// It follows developers.openai.com/siwc/token-sharing-open-source, and registers Assent under its own name.
//
// Only [Accounts.SignIn] opens a browser. Everything else uses or renews what it saved.
package chatgpt

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"assent/policy/problem"
	"assent/store"
)

// UsageURL is where a person sees and limits what apps use of their plan.
const UsageURL = "https://chatgpt.com/settings/usage"

const (
	secretKey = "chatgpt"
	// planScope is the permission to use the plan. A sign-in can succeed without it.
	planScope = "chatgpt.tokens.use.direct"
	// early is how long before its end an access token is renewed.
	early = 2 * time.Minute
)

// Account is one registration: a person, in the ChatGPT workspace that they picked.
type Account struct {
	// ID is the client ID that OpenAI issued for it.
	ID string `json:"id"`
	// Label is its email address, numbered where several have the same.
	Label    string `json:"label"`
	SignedIn bool   `json:"signedIn"`
	// Plan says that it is signed in, and that Assent was allowed to use its plan.
	Plan bool `json:"plan"`
}

// registration is an account as it is saved. It outlives a sign-out, so that the next sign-in makes no new client.
type registration struct {
	ClientID string `json:"clientId"`
	Issuer   string `json:"issuer"`
	// Subject is empty until a sign-in has been completed.
	Subject string `json:"subject,omitempty"`
	Email   string `json:"email,omitempty"`
	Label   string `json:"label,omitempty"`
	// Welcomed says that its plan has been allowed at some time.
	Welcomed bool `json:"welcomed,omitzero"`
	signInTokens
}

// signInTokens is what a sign-out forgets. The members' names end in "Token" so that their values are masked.
type signInTokens struct {
	Access  string    `json:"accessToken,omitempty"`
	Refresh string    `json:"refreshToken,omitempty"`
	Expiry  time.Time `json:"expiry,omitzero"`
	Scopes  []string  `json:"scopes,omitempty"`
	// Host is the installation that signed in.
	Host string `json:"host,omitempty"`
}

func (r registration) account() Account {
	return Account{ID: r.ClientID, Label: r.Label, SignedIn: r.Access != "", Plan: slices.Contains(r.Scopes, planScope)}
}

// Accounts are a profile's ChatGPT accounts. It is safe for concurrent use, also across processes.
type Accounts struct {
	store *store.Store
	// API is the only address that a token is sent to.
	API    string
	issuer string
}

// Open reads nothing yet. For tests, ASSENT_CHATGPT_URL names a stand-in for OpenAI on loopback, which has accounts of its own.
func Open(st *store.Store) *Accounts {
	if standIn, err := url.Parse(os.Getenv("ASSENT_CHATGPT_URL")); err == nil {
		if ip, err := netip.ParseAddr(standIn.Hostname()); err == nil && ip.IsLoopback() {
			return &Accounts{st, standIn.String() + "/v1", standIn.String()}
		}
	}
	return &Accounts{st, "https://api.openai.com/v1", "https://auth.openai.com"}
}

// registrations are by client ID.
type registrations map[string]registration

func (a *Accounts) load() (registrations, error) {
	all := registrations{}
	saved, err := a.store.Secret(store.ProfileScope, secretKey)
	if errors.Is(err, store.ErrNotFound) {
		return all, nil
	} else if err != nil {
		return nil, err
	}
	return all, json.Unmarshal([]byte(saved), &all)
}

// update runs change under the lock, and saves what it leaves, even beside an error.
func (a *Accounts) update(ctx context.Context, change func(registrations) error) error {
	unlock, err := a.store.Lock(ctx, secretKey)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := a.load()
	if err != nil {
		return err
	}
	before, _ := json.Marshal(all, json.Deterministic(true))
	err = change(all)
	if after, _ := json.Marshal(all, json.Deterministic(true)); !slices.Equal(before, after) {
		return cmp.Or(a.store.SetSecret(store.ProfileScope, secretKey, string(after)), err)
	}
	return err
}

func (a *Accounts) find(all registrations, id string) (registration, error) {
	if r := all[id]; r.Issuer == a.issuer && r.Subject != "" {
		return r, nil
	}
	return registration{}, problem.New(signInRemedy, "This ChatGPT account is not known on this computer.")
}

// List returns the accounts, by their labels.
func (a *Accounts) List() (accounts []Account, err error) {
	all, err := a.load()
	for id := range maps.Keys(all) {
		if r, unknown := a.find(all, id); unknown == nil {
			accounts = append(accounts, r.account())
		}
	}
	slices.SortFunc(accounts, func(a, b Account) int { return cmp.Compare(a.Label, b.Label) })
	return accounts, err
}

const signInRemedy = `Choose Continue with ChatGPT in the model's settings, or run "assent models sign-in".`

// usable returns an account's registration, or why its plan cannot be used.
func (a *Accounts) usable(all registrations, id string) (registration, error) {
	r, err := a.find(all, id)
	switch {
	case err != nil:
	case r.Access == "":
		err = problem.New(signInRemedy, "You are signed out of ChatGPT (%s).", r.Label)
	case !r.account().Plan:
		err = problem.New("Sign in again and allow that, or use a model with an API key.",
			"Assent was not allowed to use the ChatGPT plan of %s.", r.Label)
	}
	return r, err
}

// Token returns an access token for a model's account, other than the one that was rejected.
// It is read for each request, so a sign-out in any process holds at once.
func (a *Accounts) Token(ctx context.Context, m store.Model, rejected string) (string, error) {
	if m.URL != a.API {
		return "", problem.New("Remove the model, and add it again.", "A ChatGPT plan can be used only at %s.", a.API)
	}
	all, err := a.load()
	if err != nil {
		return "", err
	}
	good := func(r registration) bool {
		return r.Access != rejected && (r.Expiry.IsZero() || time.Until(r.Expiry) > early)
	}
	r, err := a.usable(all, m.Account)
	if err != nil || good(r) {
		return r.Access, err
	}
	err = a.update(ctx, func(all registrations) (err error) {
		if r, err = a.usable(all, m.Account); err != nil || good(r) { // Another process may have been first.
			return err
		}
		// A refresh token works once, so Stop does not cut a refresh short.
		if r.signInTokens, err = a.refresh(context.WithoutCancel(ctx), r); err != nil {
			return err
		}
		all[r.ClientID] = r
		r, err = a.usable(all, m.Account)
		return err
	})
	return r.Access, err
}

// SignOut forgets an account's tokens, and reports whether OpenAI confirmed that they no longer work.
func (a *Accounts) SignOut(ctx context.Context, id string) (revoked bool, err error) {
	err = a.update(ctx, func(all registrations) error {
		r, err := a.find(all, id)
		if err == nil {
			revoked, r.signInTokens = r.Refresh == "" || a.revoke(ctx, r), signInTokens{}
			all[id] = r
		}
		return err
	})
	return revoked, err
}
