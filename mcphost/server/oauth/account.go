// Package oauth signs a person in to a remote server, and keeps the tokens fresh.
//
// Only [Account.SignIn] opens a browser. Everything else uses or renews what it saved.
package oauth

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"assent/policy/problem"
	"assent/policy/rawjson"
	"assent/store"
)

// Secrets is one server's part of the secret store.
type Secrets interface {
	// Get returns "" for a key that has no value.
	Get(key string) (string, error)
	Set(key, value string) error
	// Delete succeeds for a key that has no value.
	Delete(key string) error
	// Lock excludes every other holder of the key's lock, in any process.
	Lock(ctx context.Context, key string) (unlock func(), err error)
}

// Key is where the sign-in is kept in [Secrets].
const Key = "oauth"

const requestTime = 30 * time.Second

// grant is a saved sign-in, with all that a refresh needs.
type grant struct {
	// Server binds the tokens to the address that they were issued for.
	Server       string          `json:"server"`
	Resource     string          `json:"resource"`
	Endpoint     oauth2.Endpoint `json:"endpoint"`
	ClientID     string          `json:"clientId"`
	ClientSecret string          `json:"clientSecret,omitempty"`
	Scopes       []string        `json:"scopes,omitempty"`
	Access       string          `json:"access,omitempty"`
	Refresh      string          `json:"refresh,omitempty"`
	Expiry       time.Time       `json:"expiry,omitzero"`
	Issuer       string          `json:"issuer,omitempty"`
	// Limit and ClientCredentials are the settings that it was made under. Under others, its tokens are not used.
	Limit             string `json:"limit,omitempty"`
	ClientCredentials bool   `json:"clientCredentials,omitzero"`
}

func (g *grant) renewable() bool { return g.Refresh != "" || g.ClientCredentials && g.Access != "" }

func (g *grant) expired() bool {
	const early = 10 * time.Second
	return !g.Expiry.IsZero() && time.Until(g.Expiry) < early
}

// Account is the sign-in to one server. It is safe for concurrent use.
type Account struct {
	server   *url.URL
	settings store.OAuth
	secrets  Secrets
	client   *http.Client
	// cached spares the keychain a visit for each request.
	cached   atomic.Pointer[grant]
	renewing singleflight.Group
}

// New returns the account for the server at that address. It reads and sends nothing.
func New(server *url.URL, settings store.OAuth, secrets Secrets, network Network) *Account {
	return &Account{server: server, settings: settings, secrets: secrets, client: guardedClient(server, network)}
}

// Token returns the access token, renewed if it has expired, or "" if there is none.
func (a *Account) Token(ctx context.Context) (string, error) {
	g := a.cached.Load()
	if g == nil {
		var err error
		if g, err = a.load(); err != nil {
			return "", nil //nolint:nilerr // The server may need no token. If it does, Renew reports this.
		}
	}
	if g.expired() && g.renewable() {
		return a.Renew(ctx, g.Access)
	}
	return g.Access, nil
}

// SignedIn reports whether a sign-in is saved that can still be used or renewed, as far as is known without asking.
func (a *Account) SignedIn() (bool, error) {
	g, err := a.load()
	return err == nil && (g.renewable() || g.Access != "" && !g.expired()), err
}

// Reload makes the next request read the saved sign-in afresh.
func (a *Account) Reload() { a.cached.Store(nil) }

// Renew returns a token other than the rejected one, or "" if that takes a new sign-in.
// Callers share one refresh, in this process and in others.
func (a *Account) Renew(ctx context.Context, rejected string) (string, error) {
	done := a.renewing.DoChan(rejected, func() (any, error) {
		// A refresh token may work once only, so a refresh outlives the caller who began it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*requestTime)
		defer cancel()
		return a.renew(ctx, rejected)
	})
	select {
	case result := <-done:
		token, _ := result.Val.(string)
		return token, result.Err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (a *Account) renew(ctx context.Context, rejected string) (string, error) {
	unlock, err := a.secrets.Lock(ctx, Key)
	if err != nil {
		return "", err
	}
	defer unlock()
	g, err := a.load()
	switch {
	case err != nil:
		return "", err
	case g.Access != rejected && (!g.expired() || !g.renewable()):
		return g.Access, nil
	case !g.renewable():
		return "", nil
	}
	next := *g
	token, err := a.refresh(ctx, g)
	switch {
	case err == nil:
		next.take(token)
	case revoked(err):
		next.Access, next.Refresh = "", ""
	default:
		return "", problem.New("Check your connection, then try again.", "The sign-in could not be renewed: %s.", shortProblem(err))
	}
	return next.Access, a.save(&next)
}

func (g *grant) take(token *oauth2.Token) {
	g.Access, g.Expiry = token.AccessToken, token.Expiry
	if token.RefreshToken != "" {
		g.Refresh = token.RefreshToken
	}
}

// refresh gets a new access token. It uses package clientcredentials, because oauth2's own refresh cannot name the resource.
func (a *Account) refresh(ctx context.Context, g *grant) (*oauth2.Token, error) {
	if g.ClientCredentials {
		return a.presentCredentials(ctx, g)
	}
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.Endpoint.TokenURL, AuthStyle: g.Endpoint.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Refresh}, "resource": {g.Resource}},
	}
	if g.ClientSecret == "" {
		request.AuthStyle = oauth2.AuthStyleInParams
	}
	return request.Token(context.WithValue(ctx, oauth2.HTTPClient, a.client))
}

// revoked reports whether err says that the sign-in was refused, as opposed to an outage, which must not end it.
func revoked(err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return false
	}
	status := refusal.Response.StatusCode
	return refusal.ErrorCode == "invalid_grant" || status == http.StatusBadRequest || status == http.StatusUnauthorized
}

// shortProblem leaves out the response bodies that libraries quote, which may be whole pages or hold tokens.
// It is a problem, so that [problem.Masked] sees what it quotes before that is cut.
func shortProblem(err error) *problem.Problem {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode == "" {
		return problem.New("", "the sign-in service answered %.300s", refusal.Response.Status)
	} else if ok {
		said := strings.TrimSuffix(refusal.ErrorCode+": "+refusal.ErrorDescription, ": ")
		return problem.New("", "the sign-in service answered %.300q", said)
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	line, _, _ = strings.Cut(line, ": <")
	return problem.New("", "%.300s", line)
}

func (a *Account) load() (*grant, error) {
	saved, err := a.secrets.Get(Key)
	if err != nil {
		return nil, err
	}
	g := new(grant)
	if json.Unmarshal([]byte(saved), g) != nil || g.Server != a.server.String() {
		g = new(grant)
	}
	if g.Limit != a.settings.Scopes || g.ClientCredentials != a.settings.ClientCredentials ||
		g.ClientCredentials && g.ClientID != a.settings.ClientID {
		g.Access, g.Refresh, g.Scopes = "", "", nil
	}
	a.cached.Store(g)
	return g, nil
}

func (a *Account) save(g *grant) error {
	a.cached.Store(g)
	data, err := json.Marshal(g, rawjson.Lenient())
	if err != nil {
		return err
	}
	return a.secrets.Set(Key, string(data))
}

// SignOut forgets a server's sign-in. It waits for a refresh, which would otherwise bring it back.
func SignOut(secrets Secrets) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*requestTime)
	defer cancel()
	unlock, err := secrets.Lock(ctx, Key)
	if err != nil {
		return err
	}
	defer unlock()
	return secrets.Delete(Key)
}
