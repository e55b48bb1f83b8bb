package chatgpt

import (
	"cmp"
	"context"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"assent/policy/problem"
	"assent/policy/rawjson"
)

const (
	requestTime = 30 * time.Second
	answerBytes = 1 << 20
	revokeTries = 3
)

// refusal is an answer of the sign-in service that is no success.
type refusal struct {
	status int
	code   string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("it answered with status %d (%.60q)", r.status, cmp.Or(r.code, "no reason"))
}

// request posts a form, or without one gets a document. It goes only to the issuer, and follows no redirect.
func (a *Accounts) request(ctx context.Context, address string, form url.Values, answer any) error {
	if !strings.HasPrefix(address, a.issuer+"/") {
		return fmt.Errorf("%.100q is not its own address", address)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}, "User-Agent": {"Assent"}}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, answerBytes))
	switch {
	case res.StatusCode != http.StatusOK:
		code := codeIn(body)
		for _, name := range []string{"code", "code_verifier", "refresh_token", "token"} { // A service may quote what it refuses.
			if secret := form.Get(name); secret != "" {
				code = strings.ReplaceAll(code, secret, "["+name+"]")
			}
		}
		return &refusal{res.StatusCode, code}
	case err != nil || answer == nil:
		return err
	}
	return decode(body, answer)
}

// decode reads one of the service's documents. Its names match Go's fields in any letter case.
func decode(body []byte, into any) error {
	return json.Unmarshal(body, into, rawjson.Lenient(), json.MatchCaseInsensitiveNames(true))
}

// codeIn reads an error's code, which comes in OAuth's form or in that of OpenAI's API.
func codeIn(body []byte) string {
	var plain struct{ Error string }
	var nested struct{ Error struct{ Code string } }
	_, _ = decode(body, &plain), decode(body, &nested) // At most one of them fits.
	return cmp.Or(plain.Error, nested.Error.Code)
}

// tokens is the token endpoint's answer.
type tokens struct {
	Access  string  `json:"access_token"`
	Refresh string  `json:"refresh_token"`
	ID      string  `json:"id_token"`
	Scope   *string `json:"scope"`
	Seconds float64 `json:"expires_in"`
}

// signInTokens returns the tokens to save: those of the answer, and the earlier ones that it does not replace.
func (t tokens) signInTokens(before signInTokens) signInTokens {
	s := signInTokens{Access: t.Access, Refresh: cmp.Or(t.Refresh, before.Refresh), Scopes: before.Scopes, Host: before.Host}
	if t.Scope != nil {
		s.Scopes = strings.Fields(*t.Scope)
	}
	if t.Seconds > 0 {
		s.Expiry = time.Now().Add(time.Duration(t.Seconds) * time.Second)
	}
	return s
}

func (a *Accounts) grant(ctx context.Context, client string, form url.Values) (t tokens, err error) {
	form.Set("client_id", client)
	form.Set("resource", a.API)
	if err = a.request(ctx, a.issuer+"/api/accounts/oauth/token", form, &t); err == nil && t.Access == "" {
		err = errors.New("it gave no token")
	}
	return t, err
}

func (a *Accounts) exchange(ctx context.Context, client, code, verifier, callback string) (tokens, error) {
	t, err := a.grant(ctx, client, url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {callback},
	})
	if err != nil {
		return t, problem.New("Try again. It needs a Plus or Pro plan.", "Signing in to ChatGPT failed: %w.", err)
	}
	return t, nil
}

// refresh returns new tokens, which are empty if the sign-in has ended. An outage is an error, and does not end the sign-in.
func (a *Accounts) refresh(ctx context.Context, r registration) (signInTokens, error) {
	// A restored backup holds a token that its first computer goes on using. To present it twice would end that sign-in too.
	if host, err := a.hostID(); err != nil {
		return r.signInTokens, err
	} else if r.Refresh == "" || r.Host != host {
		return signInTokens{}, nil
	}
	t, err := a.grant(ctx, r.ClientID, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {r.Refresh}})
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case err == nil:
		return t.signInTokens(r.signInTokens), nil
	case refused == nil:
	case slices.Contains([]string{
		"invalid_grant", "invalid_refresh_token", "token_expired", "refresh_token_expired", "refresh_token_invalidated", "refresh_token_reused",
	}, refused.code):
		return signInTokens{}, nil
	case refused.code == "invalid_client":
		return r.signInTokens, problem.New("Add it again as a different account.",
			"ChatGPT no longer knows Assent's registration for %s.", r.Label)
	}
	return r.signInTokens, problem.New("Check your connection, then try again.", "The ChatGPT sign-in could not be renewed: %w.", err)
}

// published is what is needed of the issuer's metadata.
type published struct {
	Keys       string `json:"jwks_uri"`
	Revocation string `json:"revocation_endpoint"`
}

func (a *Accounts) published(ctx context.Context) (p published, err error) {
	err = a.request(ctx, a.issuer+"/.well-known/openid-configuration", nil, &p)
	return p, err
}

// revoke tries again after a failure of the network or of the service.
func (a *Accounts) revoke(ctx context.Context, r registration) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	for try := 1; ; try++ {
		p, err := a.published(ctx)
		if err == nil {
			form := url.Values{"token": {r.Refresh}, "token_type_hint": {"refresh_token"}, "client_id": {r.ClientID}}
			err = a.request(ctx, p.Revocation, form, nil)
		}
		refused, ok := errors.AsType[*refusal](err)
		if err == nil || try == revokeTries || ok && refused.status < http.StatusInternalServerError {
			return err == nil
		}
		select {
		case <-time.After(100 * time.Millisecond << try):
		case <-ctx.Done():
			return false
		}
	}
}

type identity struct {
	jwt.RegisteredClaims
	Email string `json:"email"`
	Nonce string `json:"nonce"`
}

// identity checks an ID token's signature, issuer, audience, time and nonce.
func (a *Accounts) identity(ctx context.Context, token, client, nonce string) (who identity, err error) {
	_, err = jwt.ParseWithClaims(token, &who, func(t *jwt.Token) (any, error) { return a.signingKey(ctx, t.Header["kid"]) },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(a.issuer), jwt.WithAudience(client),
		jwt.WithExpirationRequired(), jwt.WithLeeway(time.Minute))
	if err == nil && (who.Nonce != nonce || who.Subject == "") {
		err = errors.New("it is not for this sign-in")
	}
	return who, err
}

func (a *Accounts) signingKey(ctx context.Context, id any) (*rsa.PublicKey, error) {
	var set struct {
		Keys []struct{ Kid, Kty, N, E string }
	}
	p, err := a.published(ctx)
	if err == nil {
		err = a.request(ctx, p.Keys, nil, &set)
	}
	for _, key := range set.Keys {
		n, badN := base64.RawURLEncoding.DecodeString(key.N)
		e, badE := base64.RawURLEncoding.DecodeString(key.E)
		if name, _ := id.(string); key.Kid == name && key.Kty == "RSA" && badN == nil && badE == nil {
			return &rsa.PublicKey{N: new(big.Int).SetBytes(n), E: int(new(big.Int).SetBytes(e).Int64())}, nil
		}
	}
	return nil, cmp.Or(err, errors.New("its key is not one that OpenAI publishes"))
}
