package receipt_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/policy/receipt"
)

func key(seed byte) (ed25519.PrivateKey, ed25519.PublicKey) {
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	return private, ed25519.PublicKey(private[ed25519.SeedSize:])
}

func now() time.Time { return time.Unix(1_800_000_000, 0) }

func sign(t *testing.T, arguments string) (string, *receipt.Verifier) {
	t.Helper()
	private, public := key(1)
	token, err := receipt.Sign(private, receipt.Call{RequestID: "r1", Server: "bank", Tool: "pay", Arguments: []byte(arguments)}, now())
	require.NoError(t, err)
	exported, err := receipt.ParseJWK(receipt.JWK(public))
	require.NoError(t, err)
	return token, receipt.NewVerifier(exported, "bank")
}

func TestRefusesAnyOtherCall(t *testing.T) {
	const sent = `{"to":"ann","n":9007199254740993}`
	token, verifier := sign(t, sent)
	_, public := key(1)
	_, stranger := key(2)
	_, body, _ := strings.Cut(token[:strings.LastIndex(token, ".")+1], ".")
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"assent-receipt+jwt"}`)) + "." + body
	for name, c := range map[string]struct {
		verifier               *receipt.Verifier
		token, tool, arguments string
		later                  time.Duration
		want                   error
	}{
		"missing":       {verifier, "", "pay", sent, 0, receipt.ErrMissing},
		"unsigned":      {verifier, unsigned, "pay", sent, 0, receipt.ErrInvalid},
		"another key":   {receipt.NewVerifier(stranger, "bank"), token, "pay", sent, 0, receipt.ErrInvalid},
		"server":        {receipt.NewVerifier(public, "mail"), token, "pay", sent, 0, receipt.ErrMismatch},
		"tool":          {verifier, token, "refund", sent, 0, receipt.ErrMismatch},
		"value":         {verifier, token, "pay", `{"to":"bob","n":9007199254740993}`, 0, receipt.ErrMismatch},
		"last digit":    {verifier, token, "pay", `{"to":"ann","n":9007199254740992}`, 0, receipt.ErrMismatch},
		"duplicate key": {verifier, token, "pay", `{"to":"bob","to":"ann","n":9007199254740993}`, 0, receipt.ErrMismatch},
		"late":          {verifier, token, "pay", sent, 2 * time.Minute, receipt.ErrExpired},
		"early":         {verifier, token, "pay", sent, -2 * time.Minute, receipt.ErrExpired},
	} {
		_, err := c.verifier.Verify(c.token, c.tool, []byte(c.arguments), now().Add(c.later))
		require.ErrorIs(t, err, c.want, name)
	}
	id, err := verifier.Verify(token, "pay", []byte(`{ "n": 9007199254740993, "to": "\u0061nn" }`), now())
	require.NoError(t, err, "refusals do not use a receipt up, and spelling does not matter")
	require.Equal(t, "r1", id)
}

func TestIsUsedOnce(t *testing.T) {
	token, verifier := sign(t, "")
	var passed atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := verifier.Verify(token, "pay", []byte("{}"), now()); err == nil {
				passed.Add(1)
			}
		})
	}
	wg.Wait()
	require.EqualValues(t, 1, passed.Load())

	fresh, _ := sign(t, "")
	late := now().Add(receipt.Life + 10*time.Second)
	_, err := verifier.Verify(fresh, "pay", nil, late)
	require.NoError(t, err)
	_, err = verifier.Verify(token, "pay", nil, late)
	require.ErrorIs(t, err, receipt.ErrReused)
}

// The digest is the one that docs/receipts.md gives, computed with another language's tools.
func TestDigestIsFrozen(t *testing.T) {
	token, _ := sign(t, `{"to":"zoë","amount":1.50}`)
	payload, err := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	require.NoError(t, err)
	require.Contains(t, string(payload), `"args_sha256":"r3G1g4z7WmTSuMzS4t8ZgznxnMxp7DWBGIiXAZ3akHI"}`)
}

func TestParseJWKRefusesOtherKeys(t *testing.T) {
	for _, text := range []string{"", "{}", `{"kty":"OKP","crv":"Ed25519","x":"AAAA"}`} {
		_, err := receipt.ParseJWK(text)
		require.Error(t, err, text)
	}
}
