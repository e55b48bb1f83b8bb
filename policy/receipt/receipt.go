// Package receipt lets an MCP server check that a person approved the very call it received.
//
// The host signs a short-lived JWT (EdDSA) for each sending and puts it in the call's
// _meta under [MetaKey]. The server holds the host's public key for it, and checks each
// call with one [Verifier]:
//
//	key, err := receipt.ParseJWK(exported)
//	verifier := receipt.NewVerifier(key, serverID)
//	// In the tool handler:
//	token, _ := req.Params.Meta[receipt.MetaKey].(string)
//	requestID, err := verifier.Verify(token, req.Params.Name, req.Params.Arguments, time.Now())
//
// The package depends on nothing else in Assent. docs/receipts.md gives the format.
package receipt

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"
)

const (
	// MetaKey is where a receipt stands in a call's _meta.
	MetaKey = "assent/receipt"
	// Life is how long a receipt holds.
	Life = time.Minute

	// tokenType keeps any other JWT under the same key from passing as a receipt.
	tokenType = "assent-receipt+jwt"
)

// Call is what a person approved.
type Call struct {
	RequestID string
	Server    string
	Tool      string
	// Arguments is the JSON object that is sent. Empty stands for {}.
	Arguments []byte
}

type claims struct {
	jwt.RegisteredClaims
	Tool string `json:"tool"`
	digests
}

// digests bind the arguments. RFC 8785 reads numbers as doubles, which any language can
// reproduce but which confuses integers above 2^53; Exact tells those apart.
type digests struct {
	Canonical string `json:"args_sha256"`
	Exact     string `json:"args_exact_sha256,omitempty"`
}

// Sign returns a fresh receipt for one sending of call.
func Sign(key ed25519.PrivateKey, call Call, now time.Time) (string, error) {
	if len(key) != ed25519.PrivateKeySize {
		return "", fmt.Errorf("sign receipt: the key has %d bytes, not %d", len(key), ed25519.PrivateKeySize)
	}
	sums, err := digest(call.Arguments)
	if err != nil {
		return "", fmt.Errorf("sign receipt: %w", err)
	}
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims{
		RegisteredClaims: jwt.RegisteredClaims{
			ID:        rand.Text(),
			Subject:   call.RequestID,
			Audience:  jwt.ClaimStrings{call.Server},
			IssuedAt:  jwt.NewNumericDate(now),
			ExpiresAt: jwt.NewNumericDate(now.Add(Life)),
		},
		Tool:    call.Tool,
		digests: sums,
	})
	token.Header["typ"] = tokenType
	return token.SignedString(key)
}

func digest(arguments []byte) (digests, error) {
	if len(arguments) == 0 {
		arguments = []byte("{}")
	}
	exact := jsontext.Value(bytes.Clone(arguments))
	if err := exact.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
		return digests{}, fmt.Errorf("read arguments: %w", err)
	}
	canonical := exact.Clone()
	if err := canonical.Canonicalize(); err != nil {
		return digests{}, fmt.Errorf("read arguments: %w", err)
	}
	sums := digests{Canonical: sum(canonical)}
	if !bytes.Equal(exact, canonical) {
		sums.Exact = sum(exact)
	}
	return sums, nil
}

func sum(data []byte) string {
	hash := sha256.Sum256(data)
	return base64.RawURLEncoding.EncodeToString(hash[:])
}
