package modeltest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
)

// ChatGPT is the sign-in service of a mock whose provider is "chatgpt". A request that breaks a rule of OpenAI's pages
// under developers.openai.com/siwc/token-sharing-open-source fails the test. Each refresh token works once.
type ChatGPT struct {
	// URL is the value for ASSENT_CHATGPT_URL.
	URL    string
	server *Server

	mu    sync.Mutex
	state ChatGPTState
	// codes hold authorization requests. access and refresh map tokens to their clients.
	codes           map[string]url.Values
	access, refresh map[string]string
	// allowed says, for each issued client, whether its user let it use the plan.
	allowed map[string]bool
	host    string
}

// ChatGPTState is how the service and its user behave, and what the service has counted.
type ChatGPTState struct {
	// Subject is who signs in. Denies refuses the sign-in, and NoPlan allows all but the plan.
	Subject        string
	Denies, NoPlan bool
	// Claims replace those of the ID token.
	Claims map[string]any
	// Down makes the token and revocation endpoints answer 503.
	Down bool
	// Seconds is an access token's stated life.
	Seconds int

	Registrations, Refreshes, Revocations int
}

// Change edits the state, and returns it.
func (g *ChatGPT) Change(edit func(*ChatGPTState)) ChatGPTState {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit(&g.state)
	return g.state
}

// State returns the state.
func (g *ChatGPT) State() ChatGPTState { return g.Change(func(*ChatGPTState) {}) }

// Expire ends the access tokens.
func (g *ChatGPT) Expire() { g.Change(func(*ChatGPTState) { clear(g.access) }) }

// Disconnect ends the refresh tokens too, as a user does in ChatGPT's settings.
func (g *ChatGPT) Disconnect() { g.Change(func(*ChatGPTState) { clear(g.access); clear(g.refresh) }) }

var signingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

const (
	identityScopes = "email offline_access openid profile resource.invoke"
	planScopes     = "chatgpt.tokens.use.direct " + identityScopes
)

func (s *Server) serveChatGPT(mux *http.ServeMux) {
	g := &ChatGPT{
		server: s, state: ChatGPTState{Subject: "ann", Seconds: 3600},
		codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}, allowed: map[string]bool{},
	}
	s.ChatGPT = g
	handle := func(pattern string, serve func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			if g.state.Down && req.Method == http.MethodPost {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else if err := errors.Join(req.ParseForm(), serve(w, req)); err != nil {
				s.t.Errorf("the mock of ChatGPT refused %s: %v", pattern, err)
				w.WriteHeader(http.StatusBadRequest)
			}
		})
	}
	handle("GET /api/accounts/authorize", g.authorize)
	handle("POST /api/accounts/oauth/token", g.token)
	handle("POST /end-session", g.revoke)
	handle("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) error {
		return json.NewEncoder(w).Encode(obj{"issuer": g.URL, "jwks_uri": g.URL + "/keys", "revocation_endpoint": g.URL + "/end-session"})
	})
	handle("GET /keys", func(w http.ResponseWriter, _ *http.Request) error {
		n := base64.RawURLEncoding.EncodeToString(signingKey().N.Bytes())
		return json.NewEncoder(w).Encode(obj{"keys": []obj{{"kid": "one", "kty": "RSA", "n": n, "e": "AQAB"}}})
	})
}

func (g *ChatGPT) authorize(w http.ResponseWriter, req *http.Request) error {
	q := req.URL.Query()
	client, host := q.Get("client_id"), q.Get("ext_agent_host_id")
	fresh := client == "dynamic_agent_client"
	allowed, known := g.allowed[client]
	switch {
	case !fresh && !known, fresh != (q.Get("agent_name_hint") == "Assent"), !fresh && q.Has("agent_name_hint"):
		return errors.New("the client is new and names itself, or else it was issued and does not")
	case !regexp.MustCompile(`^urn:uuid:[0-9a-f-]{14}4[0-9a-f-]{21}$`).MatchString(host), g.host != "" && host != g.host:
		return errors.New("ext_agent_host_id must be a stable UUIDv4")
	case !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/auth/callback$`).MatchString(q.Get("redirect_uri")):
		return errors.New("only the port of redirect_uri may vary")
	case strings.Join(slices.Sorted(strings.FieldsSeq(q.Get("scope"))), " ") != planScopes, q.Get("resource") != g.URL+"/v1":
		return errors.New("wrong scope or resource")
	case q.Get("response_type") != "code", q.Get("code_challenge_method") != "S256", q.Get("state") == "", q.Get("nonce") == "":
		return errors.New("it needs a code, PKCE, a state and a nonce")
	case allowed && q.Has("prompt"), q.Has("force_reconsent"):
		return errors.New("an ordinary sign-in must not force consent")
	}
	g.host = host
	back := url.Values{"state": {q.Get("state")}, "error": {"access_denied"}}
	if !g.state.Denies {
		back = url.Values{"state": {q.Get("state")}, "code": {rand.Text()}}
		if fresh {
			g.state.Registrations++
			client = "oaiapp_" + rand.Text()
			back.Set("client_id", client)
		}
		if fresh || q.Get("prompt") == "consent" { // Otherwise the user is not asked.
			g.allowed[client] = !g.state.NoPlan
		}
		q.Set("client_id", client)
		g.codes[back.Get("code")] = q
	}
	http.Redirect(w, req, q.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	return nil
}

func (g *ChatGPT) token(w http.ResponseWriter, req *http.Request) error {
	form := req.PostForm
	client, asked := form.Get("client_id"), g.codes[form.Get("code")]
	delete(g.codes, form.Get("code"))
	_, known := g.allowed[client]
	switch kind := form.Get("grant_type"); {
	case !known, form.Get("resource") != g.URL+"/v1", form.Has("scope"), form.Has("client_secret"), req.Header.Get("Authorization") != "":
		return errors.New("it takes the issued client and the resource, and no scope or secret")
	case kind == "refresh_token":
		if g.state.Refreshes++; g.refresh[form.Get("refresh_token")] != client {
			w.WriteHeader(http.StatusUnauthorized)
			return json.NewEncoder(w).Encode(obj{"error": obj{"code": "refresh_token_invalidated"}})
		}
		delete(g.refresh, form.Get("refresh_token"))
	case kind != "authorization_code", asked.Get("client_id") != client, asked.Get("redirect_uri") != form.Get("redirect_uri"),
		asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")):
		return errors.New("the code, client, redirect address and verifier must be those of the sign-in")
	}
	claims := jwt.MapClaims{
		"iss": g.URL, "aud": client, "sub": g.state.Subject, "email": g.state.Subject + "@example.com",
		"nonce": asked.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix(),
	}
	for name, value := range g.state.Claims {
		claims[name] = value
	}
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, claims)
	token.Header["kid"] = "one"
	identity, err := token.SignedString(signingKey())
	access, refresh, scope := rand.Text(), rand.Text(), identityScopes
	if g.access[access], g.refresh[refresh] = client, client; g.allowed[client] {
		scope = planScopes
	}
	return errors.Join(err, json.NewEncoder(w).Encode(obj{
		"access_token": access, "refresh_token": refresh, "id_token": identity,
		"token_type": "Bearer", "expires_in": g.state.Seconds, "scope": scope,
	}))
}

func (g *ChatGPT) revoke(_ http.ResponseWriter, req *http.Request) error {
	form := req.PostForm
	if client, ok := g.refresh[form.Get("token")]; form.Get("token_type_hint") != "refresh_token" || ok && client != form.Get("client_id") {
		return errors.New("it takes the refresh token, with its hint and its client")
	} else if ok {
		g.state.Revocations++
	}
	delete(g.refresh, form.Get("token"))
	return nil
}

// admit checks a request to the API.
func (g *ChatGPT) admit(w http.ResponseWriter, req *http.Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	client, known := g.access[strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")]
	if known && !g.allowed[client] {
		g.server.t.Errorf("a token without the plan's scope was used")
	}
	if !known {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"detail":"Unauthorized"}`)
	}
	return known
}

func (s *Server) planModels() obj {
	return obj{"models": []obj{
		{"slug": "hidden", "display_name": "Hidden", "visibility": "hide"},
		{"slug": s.options.ID, "display_name": "Mock One", "visibility": "list", "context_window": 272000},
		{"slug": "a-small-one", "display_name": "Small", "visibility": "list"},
	}}
}

// checkPlan holds a request to the preview's limits, and takes its tools out of their namespace.
// Members that the plan refuses are unknown to the request's type already, but for the cap.
func (body *responsesRequest) checkPlan() (namespace string, err error) {
	var groups []struct {
		Type        string          `json:"type"`
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Tools       json.RawMessage `json:"tools"`
	}
	if body.Tools != nil {
		if err := strictly(body.Tools, &groups); err != nil || len(groups) != 1 || groups[0].Type != "namespace" || groups[0].Description == "" {
			return "", errors.Join(err, errors.New("function tools must be grouped in a namespace"))
		}
		namespace, body.Tools = groups[0].Name, groups[0].Tools
	}
	if body.MaxOutputTokens != 0 {
		return "", errors.New("max_output_tokens is not supported")
	}
	for _, item := range body.Input {
		if item.Role == "system" || item.Type == "function_call" && namespace != "" && item.Namespace != namespace {
			return "", errors.New("a system message, or a call without its namespace")
		}
	}
	return namespace, nil
}
