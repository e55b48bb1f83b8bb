package apps

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/problem"
)

// A backup lies where the app's own tools, and whatever copies the user's settings, can read it. So the keys of moved servers
// stand there encrypted, each in its place. All else stays as it was, for a person to use.

// Sealer encrypts with the profile's key.
type Sealer interface {
	Seal(plain []byte) ([]byte, error)
	Open(sealed []byte) ([]byte, error)
}

const sealedStart, sealedEnd = "[sealed-by-assent.", "]"

// seal returns what goes into an edit's backup. A secret that the file itself still holds is left as it is.
func (e Edit) seal(sealer Sealer, secrets []string) (content, error) {
	var spellings []string
	for _, secret := range secrets {
		quoted, _ := jsontext.AppendQuote(nil, secret) // TOML has the same escapes.
		spellings = append(spellings, secret, string(quoted[1:len(quoted)-1]))
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // One may be the start of another.
	var pairs []string
	for _, spelling := range spellings {
		if bytes.Contains(e.after, []byte(spelling)) {
			continue
		}
		sealed, err := sealer.Seal([]byte(spelling))
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, spelling, sealedStart+base64.RawURLEncoding.EncodeToString(sealed)+sealedEnd)
	}
	return content(strings.NewReplacer(pairs...).Replace(string(e.plain))), nil
}

// readBackup returns a backup as its file was, and the secrets that were sealed in it.
func readBackup(path string, sealer Sealer) (backup content, secrets []string, err error) {
	if backup, err = read(path); !bytes.Contains(backup, []byte(sealedStart)) {
		return backup, nil, err
	}
	token := regexp.MustCompile(regexp.QuoteMeta(sealedStart) + `[\w-]+` + regexp.QuoteMeta(sealedEnd))
	backup = token.ReplaceAllFunc(backup, func(token []byte) []byte {
		sealed, _ := base64.RawURLEncoding.DecodeString(string(token[len(sealedStart) : len(token)-len(sealedEnd)])) // Opening checks it.
		secret, failure := sealer.Open(sealed)
		secrets, err = append(secrets, string(secret)), cmp.Or(err, failure)
		return secret
	})
	if err != nil {
		err = problem.New("Nothing was changed. To go on without the moved servers, put that file elsewhere.",
			"The keys in %s could not be decrypted. %s", path, problem.Of(err).Cause)
	}
	return backup, secrets, err
}
