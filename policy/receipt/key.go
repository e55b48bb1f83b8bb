package receipt

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
)

// JWK returns key as a JSON Web Key (RFC 8037).
func JWK(key ed25519.PublicKey) string {
	return `{"crv":"Ed25519","kty":"OKP","x":"` + base64.RawURLEncoding.EncodeToString(key) + `"}`
}

// ParseJWK reads a public key that [JWK] wrote.
func ParseJWK(text string) (ed25519.PublicKey, error) {
	var jwk struct {
		Curve string `json:"crv"`
		Type  string `json:"kty"`
		X     string `json:"x"`
	}
	if err := json.Unmarshal([]byte(text), &jwk); err != nil {
		return nil, fmt.Errorf("read public key: %w", err)
	}
	key, err := base64.RawURLEncoding.DecodeString(jwk.X)
	if err != nil || jwk.Type != "OKP" || jwk.Curve != "Ed25519" || len(key) != ed25519.PublicKeySize {
		return nil, errors.New("read public key: not an Ed25519 JSON Web Key")
	}
	return key, nil
}
