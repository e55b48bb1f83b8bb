package oauth

import (
	"context"
	"crypto/rand"
	"net/url"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"assent/policy/problem"
)

const assertionLife = 5 * time.Minute

// presentCredentials gets a token with no person present. The secret or key comes from the settings
// each time, so a replaced one holds at once.
func (a *Account) presentCredentials(ctx context.Context, g *grant) (*oauth2.Token, error) {
	request := clientcredentials.Config{
		ClientID: a.settings.ClientID, ClientSecret: a.settings.ClientSecret, TokenURL: g.Endpoint.TokenURL, AuthStyle: g.Endpoint.AuthStyle,
		Scopes: g.Scopes, EndpointParams: url.Values{"resource": {g.Resource}},
	}
	if a.settings.PrivateKey != "" {
		signed, err := assertion(a.settings.ClientID, g.Issuer, []byte(a.settings.PrivateKey))
		if err != nil {
			return nil, err
		}
		request.ClientSecret, request.AuthStyle = "", oauth2.AuthStyleInParams
		request.EndpointParams.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		request.EndpointParams.Set("client_assertion", signed)
	}
	return request.Token(context.WithValue(ctx, oauth2.HTTPClient, a.client))
}

// assertion proves to one issuer that we hold the client's key (RFC 7523). The key's kind decides the algorithm.
func assertion(client, issuer string, pem []byte) (string, error) {
	var method jwt.SigningMethod
	var key any
	if curve, err := jwt.ParseECPrivateKeyFromPEM(pem); err == nil {
		method, key = jwt.GetSigningMethod("ES"+strconv.Itoa(min(curve.Params().BitSize, 512))), curve
	} else if rsa, err := jwt.ParseRSAPrivateKeyFromPEM(pem); err == nil {
		method, key = jwt.SigningMethodRS256, rsa
	} else if edwards, err := jwt.ParseEdPrivateKeyFromPEM(pem); err == nil {
		method, key = jwt.SigningMethodEdDSA, edwards
	}
	if method == nil {
		return "", problem.New("Give an RSA, elliptic-curve or Ed25519 key in PEM form, without a passphrase.",
			"The client's private key cannot be read.")
	}
	now := time.Now()
	return jwt.NewWithClaims(method, jwt.MapClaims{
		"iss": client, "sub": client, "aud": issuer, "jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(assertionLife).Unix(),
	}).SignedString(key)
}
