package receipt

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// The reasons for which [Verifier.Verify] refuses a call.
var (
	ErrMissing  = errors.New("the call carries no approval receipt")
	ErrInvalid  = errors.New("the approval receipt is malformed or signed with another key")
	ErrExpired  = errors.New("the approval receipt has expired or is not valid yet")
	ErrMismatch = errors.New("the approval receipt is for another call")
	ErrReused   = errors.New("the approval receipt was already used")
)

// skew is how far the host's clock may differ from the server's.
const skew = 30 * time.Second

// Verifier checks the receipts of one server. It is safe for concurrent use.
// It remembers used receipts in memory until they expire, so reuse is caught within one process.
type Verifier struct {
	key    ed25519.PublicKey
	server string

	mu    sync.Mutex
	used  map[string]time.Time
	swept time.Time
}

// NewVerifier returns a verifier for the receipts that key signs for server.
func NewVerifier(key ed25519.PublicKey, server string) *Verifier {
	return &Verifier{key: key, server: server, used: map[string]time.Time{}}
}

// Verify checks token's signature, expiry, payload and reuse against the call as it
// arrived, and returns the host's request id. Only a receipt that passes is used up.
func (v *Verifier) Verify(token, tool string, arguments []byte, now time.Time) (requestID string, err error) {
	c, err := v.parse(token, now)
	if err != nil {
		return "", err
	}
	sums, err := digest(arguments)
	switch {
	case err != nil:
		return "", fmt.Errorf("%w: %w", ErrMismatch, err)
	case len(c.Audience) != 1 || c.Audience[0] != v.server:
		return "", fmt.Errorf("%w: the server differs", ErrMismatch)
	case c.Tool != tool:
		return "", fmt.Errorf("%w: the tool differs", ErrMismatch)
	case c.digests != sums:
		return "", fmt.Errorf("%w: the arguments differ", ErrMismatch)
	case !v.use(c.ID, c.ExpiresAt.Add(skew), now):
		return "", ErrReused
	}
	return c.Subject, nil
}

func (v *Verifier) parse(token string, now time.Time) (*claims, error) {
	if token == "" {
		return nil, ErrMissing
	}
	var c claims
	parsed, err := jwt.ParseWithClaims(token, &c,
		func(*jwt.Token) (any, error) { return v.key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}),
		jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithLeeway(skew),
		jwt.WithTimeFunc(func() time.Time { return now }))
	switch {
	case errors.Is(err, jwt.ErrTokenExpired), errors.Is(err, jwt.ErrTokenUsedBeforeIssued):
		return nil, ErrExpired
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	case parsed.Header["typ"] != tokenType, c.ID == "":
		return nil, ErrInvalid
	}
	return &c, nil
}

// use records id as used until the given time, and reports whether it was fresh.
func (v *Verifier) use(id string, until, now time.Time) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, seen := v.used[id]; seen {
		return false
	}
	if now.Sub(v.swept) > Life {
		// The margin covers concurrent callers whose clock reading is a little older.
		maps.DeleteFunc(v.used, func(_ string, end time.Time) bool { return now.Sub(end) > Life })
		v.swept = now
	}
	v.used[id] = until
	return true
}
