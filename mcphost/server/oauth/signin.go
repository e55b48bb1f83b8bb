package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// WantsScope reports whether the challenges of a 403 ask for a sign-in with more permissions.
func WantsScope(challenges []string) bool {
	parsed, _ := oauthex.ParseWWWAuthenticate(challenges)
	return slices.ContainsFunc(parsed, func(c oauthex.Challenge) bool { return c.Params["error"] == "insufficient_scope" })
}

// SignIn takes the user through the browser and saves the tokens. The challenges are
// the WWW-Authenticate headers of the server's last refusal, if there was one.
func (a *Account) SignIn(ctx context.Context, client store.OAuth, challenges []string, open func(url string) error) error {
	if !secure(a.server) {
		return problem.New("Use the server's https address.", "Signing in over plain http would show your token to the network.")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limits.SignInTime, errors.New("it was not finished in time"))
	defer cancel()
	previous, err := a.load()
	if err != nil {
		return err
	}
	f := &flow{account: a, client: client, previous: previous, open: open}
	if err := f.run(ctx, challenges); err != nil {
		if known, ok := errors.AsType[*problem.Problem](err); ok {
			return known
		}
		return problem.New("Try again. If the service needs a registered client, enter its ID in the server's settings.",
			"Signing in failed: %s.", brief(err))
	}
	return nil
}

// flow is one sign-in.
type flow struct {
	account  *Account
	client   store.OAuth
	previous *grant
	open     func(string) error
	listener net.Listener
	resource string
}

func (f *flow) run(ctx context.Context, challenges []string) (err error) {
	if f.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	defer f.listener.Close()
	handler, err := auth.NewAuthorizationCodeHandler(f.config(ctx))
	if err != nil {
		return err
	}
	// The resource is named to the sign-in service, which has no business with a key in the address.
	resource := *f.account.server
	resource.User, resource.RawQuery, resource.Fragment = nil, "", ""
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{}, Body: http.NoBody}
	if _, err := oauthex.ParseWWWAuthenticate(challenges); err == nil {
		refusal.Header["Www-Authenticate"] = challenges
	}
	return handler.Authorize(ctx, &http.Request{URL: &resource}, refusal)
}

func (f *flow) config(ctx context.Context) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:              "http://" + f.listener.Addr().String() + callbackPath,
		AuthorizationCodeFetcher: f.fetchCode,
		RequestRefreshToken:      true,
		AcceptUnadvertisedIss:    true, // It is still compared with the issuer.
		Client:                   f.account.client,
		// A step up keeps the permissions that were granted before.
		ScopeFilter: func(wanted []string) []string {
			return slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.previous.Scopes, wanted))))
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), f.keep(ctx, c, token)
		},
	}
	if f.client.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.client.ClientID}
		if f.client.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.client.ClientSecret}
		}
		return config
	}
	if f.client.MetadataURL != "" {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: f.client.MetadataURL}
	}
	config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
		ClientName: "Assent", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}}
	return config
}

func (f *flow) keep(ctx context.Context, c *oauth2.Config, token *oauth2.Token) error {
	g := &grant{
		Server: f.account.server.String(), Resource: f.resource,
		Endpoint: c.Endpoint, ClientID: c.ClientID, ClientSecret: c.ClientSecret, Scopes: c.Scopes,
	}
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Scopes = strings.Fields(granted)
	}
	g.take(token)
	unlock, err := f.account.secrets.Lock(ctx, Key)
	if err != nil {
		return err
	}
	defer unlock()
	return f.account.save(g)
}

const callbackPath = "/callback"

// fetchCode opens the sign-in page and waits for the browser to come back.
func (f *flow) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(args.URL)
	if err != nil {
		return nil, err
	}
	if err := f.checkPage(page); err != nil {
		return nil, err
	}
	f.resource = page.Query().Get("resource")
	back := make(chan url.Values, 1)
	server := &http.Server{Handler: callback(page.Query().Get("state"), back), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(f.listener) }()
	defer server.Close()
	if err := f.open(args.URL); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-back:
		if query.Has("error") {
			return nil, problem.New("Sign in again, and allow access when asked.", "The service refused the sign-in (%.60q).", query.Get("error"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
	}
}

func (f *flow) checkPage(page *url.URL) error {
	if !secure(page) || isLoopback(page) && !isLoopback(f.account.server) {
		return fmt.Errorf("the sign-in page, at %s://%s, is not a public https address", page.Scheme, page.Host)
	}
	// A client that the user registered belongs to one service.
	before, err := url.Parse(f.previous.Endpoint.AuthURL)
	if err == nil && f.client.ClientID != "" && f.client.ClientID == f.previous.ClientID && before.Host != page.Host {
		return problem.New("If you expect this, sign out and then sign in again.",
			"The server now signs in at %s, but your client ID was used with %s.", page.Host, before.Host)
	}
	return nil
}

// callback takes the browser's return. A request without our state, which any web page could make, changes nothing.
func callback(state string, back chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath || r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		const text = "You can close this tab and go back to Assent.\n"
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		_, _ = fmt.Fprint(w, text)
		_ = http.NewResponseController(w).Flush()
		select {
		case back <- r.URL.Query():
		default:
		}
	}
}
