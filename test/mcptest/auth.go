package mcptest

import (
	"crypto"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
)

// Auth is an OAuth service in front of a server's HTTP transports. Each refresh token works once.
type Auth struct {
	base string

	mu sync.Mutex
	// codes hold authorization requests; access and refresh map tokens to their scopes.
	codes              map[string]url.Values
	access, refresh    map[string]string
	scope              string
	signIns, refreshes int
	shape              Shape
	// asked holds the parameters of the last sign-in.
	asked url.Values
}

// Shape is how a sign-in service differs from the plainest one.
type Shape struct {
	// IssuerPath follows the service's origin in its issuer, and ResourcePath in the server's resource.
	IssuerPath, ResourcePath string
	// Refusal is the description with which it refuses to give a token.
	Refusal string
	// NoPKCE leaves PKCE out of its metadata.
	NoPKCE bool
	// ClientID is its only client: it then registers no others, and wants Redirect exactly.
	ClientID, Redirect string
	// Secret or Key lets that client sign in by client credentials.
	Secret string
	Key    crypto.PublicKey
}

// Protect makes the server demand a sign-in.
func (s *Server) Protect() *Auth { return s.ProtectAs(Shape{}) }

// ProtectAs is Protect with a service of that shape.
func (s *Server) ProtectAs(shape Shape) *Auth {
	w := s.serve()
	a := &Auth{base: w.server.URL, shape: shape, scope: "read",
		codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}}
	reply := func(pattern string, body map[string]any) {
		w.mux.HandleFunc(pattern, func(out http.ResponseWriter, _ *http.Request) { writeJSON(out, http.StatusOK, body) })
	}
	reply("GET /resource.json", map[string]any{
		"resource": a.base + shape.ResourcePath, "authorization_servers": []string{a.base + shape.IssuerPath},
	})
	metadata := map[string]any{
		"issuer": a.base + shape.IssuerPath, "authorization_endpoint": a.base + "/authorize", "token_endpoint": a.base + "/token",
		"registration_endpoint": a.base + "/register", "code_challenge_methods_supported": []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "private_key_jwt", "none"},
	}
	if shape.NoPKCE {
		delete(metadata, "code_challenge_methods_supported")
	}
	if shape.ClientID != "" {
		delete(metadata, "registration_endpoint")
	}
	reply("GET /.well-known/oauth-authorization-server"+strings.TrimSuffix(shape.IssuerPath, "/"), metadata)
	reply("POST /register", map[string]any{"client_id": "registered", "token_endpoint_auth_method": "none"})
	w.mux.HandleFunc("GET /authorize", a.authorize)
	w.mux.HandleFunc("POST /token", a.token)
	w.auth.Store(a)
	return a
}

// Browse stands in for a browser whose user agrees at once.
func Browse(page string) error {
	resp, err := http.Get(page) //nolint:gosec,noctx // The page is on the test's own server.
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("the page says %s", resp.Status)
	}
	return errors.Join(err, resp.Body.Close())
}

func (a *Auth) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

// Expire ends the access tokens.
func (a *Auth) Expire() { a.locked(func() { clear(a.access) }) }

// Revoke ends the refresh tokens too.
func (a *Auth) Revoke() { a.locked(func() { clear(a.access); clear(a.refresh) }) }

// Require sets the scope that requests need, which at first is "read".
func (a *Auth) Require(scope string) { a.locked(func() { a.scope = scope }) }

// Counts returns how many sign-ins and refreshes were tried.
func (a *Auth) Counts() (signIns, refreshes int) {
	a.locked(func() { signIns, refreshes = a.signIns, a.refreshes })
	return signIns, refreshes
}

func writeJSON(out http.ResponseWriter, status int, body any) {
	out.Header().Set("Content-Type", "application/json")
	out.WriteHeader(status)
	_ = json.NewEncoder(out).Encode(body)
}

func (a *Auth) authorize(out http.ResponseWriter, in *http.Request) {
	query, code := in.URL.Query(), rand.Text()
	if a.shape.ClientID != "" && (query.Get("client_id") != a.shape.ClientID || query.Get("redirect_uri") != a.shape.Redirect) {
		http.Error(out, "redirect_uri did not match", http.StatusBadRequest)
		return
	}
	a.locked(func() { a.codes[code], a.asked = query, query; a.signIns++ })
	back := url.Values{"code": {code}, "state": {query.Get("state")}}
	http.Redirect(out, in, query.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (a *Auth) token(out http.ResponseWriter, in *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	asked, ok := a.codes[in.FormValue("code")]
	delete(a.codes, in.FormValue("code"))
	scope := asked.Get("scope")
	ok = ok && asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(in.FormValue("code_verifier"))
	if in.FormValue("grant_type") == "refresh_token" {
		a.refreshes++
		scope, ok = a.refresh[in.FormValue("refresh_token")]
		delete(a.refresh, in.FormValue("refresh_token"))
	}
	own := in.FormValue("grant_type") == "client_credentials"
	if own {
		a.signIns++
		scope, ok, a.asked = in.FormValue("scope"), a.knows(in), in.Form
	}
	if !ok || in.FormValue("resource") != a.base+a.shape.ResourcePath {
		writeJSON(out, http.StatusBadRequest, map[string]string{"error": "invalid_grant", "error_description": a.shape.Refusal})
		return
	}
	access, refresh := rand.Text(), rand.Text()
	a.access[access], a.refresh[refresh] = scope, scope
	if own {
		refresh = ""
	}
	writeJSON(out, http.StatusOK, map[string]any{"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": 3600})
}

// knows checks a client's own credentials.
func (a *Auth) knows(in *http.Request) bool {
	id, secret, basic := in.BasicAuth()
	if a.shape.Key == nil {
		return basic && id == a.shape.ClientID && secret == a.shape.Secret && secret != ""
	}
	_, err := jwt.Parse(in.FormValue("client_assertion"),
		func(*jwt.Token) (any, error) { return a.shape.Key, nil }, jwt.WithExpirationRequired(),
		jwt.WithIssuer(a.shape.ClientID), jwt.WithSubject(a.shape.ClientID), jwt.WithAudience(a.base+a.shape.IssuerPath))
	return err == nil && !basic
}

// Asked returns a parameter of the last sign-in.
func (a *Auth) Asked(name string) (value string) {
	a.locked(func() { value = a.asked.Get(name) })
	return value
}

func (w *web) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(out http.ResponseWriter, in *http.Request) {
		if a := w.auth.Load(); a == nil || a.admit(out, in) {
			next(out, in)
		}
	}
}

func (a *Auth) admit(out http.ResponseWriter, in *http.Request) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	scopes, known := a.access[strings.TrimPrefix(in.Header.Get("Authorization"), "Bearer ")]
	if slices.Contains(strings.Fields(scopes), a.scope) {
		return true
	}
	status, why := http.StatusUnauthorized, "invalid_token"
	if known {
		status, why = http.StatusForbidden, "insufficient_scope"
	}
	out.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error=%q, scope=%q, resource_metadata=%q`, why, a.scope, a.base+"/resource.json"))
	out.WriteHeader(status)
	return false
}
