package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

const anyPort = "http://127.0.0.1:0/callback"

var errUnfinished = errors.New("it was not finished in time")

// Check refuses settings with which no sign-in could work.
func Check(settings store.OAuth) error {
	switch {
	case settings.Off:
	case settings.ClientCredentials && (settings.ClientID == "" || settings.ClientSecret+settings.PrivateKey == ""):
		return problem.New("Give the client's ID, and its secret or its private key.", "Signing in by client credentials needs both.")
	case settings.RedirectURL != "":
		_, err := ParseRedirect(settings.RedirectURL)
		return err
	}
	return nil
}

// SignIn gets tokens and saves them: through the browser, or with the client's own credentials. The
// challenges are the WWW-Authenticate headers of the server's last refusal, if there was one.
func (a *Account) SignIn(ctx context.Context, challenges []string, open func(url string) error) error {
	if !secure(a.server) {
		return problem.New("Use the server's https address.", "Signing in over plain http would show your token to the network.")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limits.SignInTime, errUnfinished)
	defer cancel()
	err := a.signIn(context.WithValue(ctx, oauth2.HTTPClient, a.client), challenges, open)
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		return known
	}
	remedy := "Try again."
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errUnfinished) && a.settings.ClientID != "":
		remedy = "If the service objected to the redirect address, enter the one that is registered for your client in the server's settings."
	case revoked(err) && a.settings.ClientID != "":
		remedy = "Check the client's ID, its secret or key, and the scopes in the server's settings."
	}
	return problem.New(remedy, "Signing in failed: %s.", shortProblem(err))
}

func (a *Account) signIn(ctx context.Context, challenges []string, open func(string) error) error {
	if err := Check(a.settings); err != nil {
		return err
	}
	previous, err := a.load()
	if err != nil {
		return err
	}
	s, err := a.discover(ctx, challenges)
	if err != nil {
		return err
	}
	g := &grant{
		Server: a.server.String(), Resource: s.resource, Issuer: s.Issuer, ClientID: a.settings.ClientID,
		Endpoint: oauth2.Endpoint{
			AuthURL: s.AuthorizationEndpoint, TokenURL: s.TokenEndpoint, AuthStyle: authStyle(s.TokenEndpointAuthMethodsSupported...),
		},
		Scopes: strings.Fields(a.settings.Scopes), Limit: a.settings.Scopes, ClientCredentials: a.settings.ClientCredentials,
	}
	if len(g.Scopes) == 0 { // A step up keeps the permissions that were granted before.
		g.Scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(previous.Scopes, s.wanted))))
	}
	if err := sameService(previous, g); err != nil {
		return err
	}
	var token *oauth2.Token
	if g.ClientCredentials {
		token, err = a.presentCredentials(ctx, g)
	} else {
		token, err = a.browse(ctx, s, g, open)
	}
	if err != nil {
		return err
	}
	if granted, _ := token.Extra("scope").(string); granted != "" {
		g.Scopes = strings.Fields(granted)
	}
	g.take(token)
	unlock, err := a.secrets.Lock(ctx, Key)
	if err != nil {
		return err
	}
	defer unlock()
	return a.save(g)
}

// sameService holds a client that the user registered to the service that it was first used with.
func sameService(before, now *grant) error {
	hosts := func(g *grant) (names []string) {
		for _, endpoint := range []string{g.Endpoint.AuthURL, g.Endpoint.TokenURL} {
			if address, err := url.Parse(endpoint); err == nil && address.Host != "" {
				names = append(names, address.Host)
			}
		}
		return slices.Compact(names)
	}
	if now.ClientID == "" || now.ClientID != before.ClientID || slices.Equal(hosts(before), hosts(now)) {
		return nil
	}
	return problem.New("If you expect this, sign out and then sign in again.",
		"The server now signs in at %s, but your client ID was used with %s.",
		strings.Join(hosts(now), " and "), strings.Join(hosts(before), " and "))
}

func authStyle(methods ...string) oauth2.AuthStyle {
	switch {
	case slices.Contains(methods, "client_secret_post"):
		return oauth2.AuthStyleInParams
	case slices.Contains(methods, "client_secret_basic"):
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleAutoDetect
}

// browse takes the user through the service's page, and exchanges the code that comes back.
func (a *Account) browse(ctx context.Context, s *service, g *grant, open func(string) error) (*oauth2.Token, error) {
	if !s.guessed && !slices.Contains(s.CodeChallengeMethodsSupported, "S256") {
		return nil, problem.New("Use client credentials or a fixed token instead, or ask the server's author to announce PKCE.",
			"The sign-in service at %.200q does not announce PKCE, without which MCP forbids a sign-in in the browser.", s.Issuer)
	}
	page, err := url.Parse(s.AuthorizationEndpoint)
	if err != nil {
		return nil, err
	} else if err := a.checkPage(page); err != nil {
		return nil, err
	}
	callback, err := Listen(ctx, cmp.Or(a.settings.RedirectURL, anyPort))
	if err != nil {
		return nil, err
	}
	defer callback.Close()
	if err := a.identify(ctx, s, g, callback.URL); err != nil {
		return nil, err
	}
	if slices.Contains(s.ScopesSupported, "offline_access") && !slices.Contains(g.Scopes, "offline_access") {
		g.Scopes = append(g.Scopes, "offline_access")
	}
	config := oauth2.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, Endpoint: g.Endpoint, RedirectURL: callback.URL, Scopes: g.Scopes,
	}
	state, verifier, resource := rand.Text(), oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", g.Resource)
	back, err := callback.Await(ctx, config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), resource), state, open)
	if err != nil {
		return nil, err
	}
	if issuer := back.Get("iss"); issuer != s.Issuer && (issuer != "" || s.AuthorizationResponseIssParameterSupported) {
		return nil, problem.New("Try again.", "Signing in failed: the answer names the issuer %.100q, and not %.100q.", issuer, s.Issuer)
	}
	return config.Exchange(ctx, back.Get("code"), oauth2.VerifierOption(verifier), resource)
}

func (a *Account) checkPage(page *url.URL) error {
	if !secure(page) || isLoopback(page) && !isLoopback(a.server) {
		return fmt.Errorf("the sign-in page, at %s://%s, is not a public https address", page.Scheme, page.Host)
	}
	return nil
}

// identify settles the client: the one that the user registered, else a metadata document, else a new registration.
func (a *Account) identify(ctx context.Context, s *service, g *grant, redirect string) error {
	switch {
	case g.ClientID != "":
		g.ClientSecret = a.settings.ClientSecret
	case a.settings.MetadataURL != "" && s.ClientIDMetadataDocumentSupported:
		g.ClientID = a.settings.MetadataURL
	case s.RegistrationEndpoint == "":
		return problem.New(needsClient, "The sign-in service takes only clients that are registered with it.")
	default:
		client, err := oauthex.RegisterClient(ctx, s.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: "Assent", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}, a.client)
		if err != nil {
			return problem.New(needsClient, "Assent could not register with the sign-in service: %s.", shortProblem(err))
		}
		g.ClientID, g.ClientSecret = client.ClientID, client.ClientSecret
		g.Endpoint.AuthStyle = authStyle(cmp.Or(client.TokenEndpointAuthMethod, "client_secret_basic"))
		if client.TokenEndpointAuthMethod == "none" {
			g.Endpoint.AuthStyle = oauth2.AuthStyleInParams
		}
	}
	if g.ClientSecret == "" {
		g.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return nil
}

const needsClient = "Register a client with the service, and enter its ID and redirect address in the server's settings."
