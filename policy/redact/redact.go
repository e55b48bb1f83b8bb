// Package redact masks secrets in text: known shapes, stored secrets and private values.
//
// A mask reads [masked.KIND.ID]. The id is a keyed digest of the value: the same secret
// always gets the same mask, and nobody without the key can test a guess against it.
package redact

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The kinds of the values that callers supply. Shapes have kinds of their own.
const (
	Stored  = "secret"
	Private = "private"
)

// The kinds that several shapes share.
const (
	password    = "password"
	tokenKind   = "token"
	apiKey      = "api-key"
	privateKey  = "private-key"
	possibleKey = "possible-key"
)

const (
	// A shorter value cannot be told from ordinary text.
	minKnown = 4
	// A value shorter than this is masked only where it stands as a word.
	minAnywhere = 8
)

// Secret is a value that a mask stands for.
type Secret struct {
	ID    string
	Kind  string
	Value string
}

// Mask returns the text that stands for s.
func (s Secret) Mask() string { return "[" + maskWord + s.Kind + "." + s.ID + "]" }

// Redactor masks secrets. It never changes, so it is safe for concurrent use.
type Redactor struct {
	key   []byte
	known []known
	// names are those of the variables and headers that hold stored secrets.
	names []string
	// parts are the sorted pieces of the secrets of which any part is masked.
	parts []uint64
}

type known struct {
	kind, text string
	// ordinary says that the text is masked only where it stands as a secret.
	ordinary bool
}

// span is a stretch of text to mask.
type span struct {
	start, end int
	kind       string
}

// New returns a redactor for the known shapes and the given stored secrets. The key makes the ids.
func New(key []byte, stored ...string) *Redactor {
	return (&Redactor{key: key}).With(Stored, stored...)
}

// With returns a redactor that also masks values, as [Stored] or [Private]: as they are,
// and escaped for JSON, for an address or in Base64. A stored value that [IsOrdinary] is
// masked only where it stands as a secret.
func (r *Redactor) With(kind string, values ...string) *Redactor {
	next := &Redactor{key: r.key, known: slices.Clone(r.known), names: r.names, parts: r.parts}
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) < minKnown {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value) // With bad UTF-8 this form is merely useless.
		escaped := string(quoted[1 : len(quoted)-1])
		forms := []string{value, escaped, url.QueryEscape(value), url.PathEscape(value)}
		if len(value) >= minAnywhere {
			forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(value)))
		}
		// A stored header holds a scheme, and servers echo the credential without it.
		if scheme, credential, _ := strings.Cut(value, " "); len(credential) >= minAnywhere && isScheme(scheme) {
			forms = append(forms, credential)
		}
		for _, form := range forms {
			if !slices.ContainsFunc(next.known, func(k known) bool { return k.text == form }) {
				ordinary := IsOrdinary(form) || (form == escaped && IsOrdinary(value))
				next.known = append(next.known, known{kind, form, ordinary && kind == Stored})
			}
		}
	}
	return next
}

// WithNames returns a redactor for which an ordinary stored value also stands as a secret under these names.
func (r *Redactor) WithNames(names ...string) *Redactor {
	return &Redactor{key: r.key, known: r.known, names: slices.Concat(r.names, names), parts: r.parts}
}

// Secret returns value with its id, to mask a value that is known to be secret whatever its length.
func (r *Redactor) Secret(kind, value string) Secret {
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte(value))
	return Secret{ID: idLetter + hex.EncodeToString(mac.Sum(nil)[:idDigits/2]), Kind: kind, Value: value}
}

// Redact returns text with its secrets masked, and each of those once.
// Masks that are already in text stay as they are.
func (r *Redactor) Redact(text string) (string, []Secret) {
	var found findings
	return r.apply(text, r.spans(text), &found), found.list
}

// RedactLines is like [Redactor.Redact], but the result has as many lines as text: each line of
// a secret becomes that secret's mask. Lines can then be numbered, picked out and compared safely.
func (r *Redactor) RedactLines(text string) (string, []Secret) {
	found := findings{keepLines: true}
	return r.apply(text, r.spans(text), &found), found.list
}

// findings gathers the secrets of one text or document.
type findings struct {
	list      []Secret
	masks     map[string]string
	keepLines bool
}

func (r *Redactor) spans(text string) []span {
	var spans []span
	for _, k := range r.known {
		for from := 0; ; {
			i := strings.Index(text[from:], k.text)
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(k.text)
			word := startsWord(text, start) && (from == len(text) || !isAlnum(text[from]))
			if k.ordinary && (!word || !r.standsAsSecret(text, start, from)) {
				continue
			}
			if word || len(k.text) >= minAnywhere {
				spans = append(spans, span{start, from, k.kind})
			}
		}
	}
	if spans = appendShapes(spans, text); len(spans) > 0 {
		spans = appendRepeats(spans, text)
	}
	return r.appendParts(spans, text)
}

func (r *Redactor) apply(text string, spans []span, found *findings) string {
	if len(spans) == 0 {
		return text
	}
	if found.masks == nil {
		found.masks = map[string]string{}
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, s := range merge(outsideMasks(spans, text)) {
		value := text[s.start:s.end]
		if found.masks[value] == "" {
			secret := r.Secret(s.kind, strings.Clone(value))
			found.masks[value] = secret.Mask()
			if found.keepLines {
				found.masks[value] = onEachLine(value, secret.Mask())
			}
			found.list = append(found.list, secret)
		}
		out.WriteString(text[done:s.start])
		out.WriteString(found.masks[value])
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// onEachLine replaces each line of value by mask, and keeps the line endings.
func onEachLine(value, mask string) string {
	var out strings.Builder
	for line := range strings.Lines(value) {
		out.WriteString(mask)
		out.WriteString(line[len(strings.TrimRight(line, "\r\n")):])
	}
	return out.String()
}

// merge joins the spans that overlap, so that no part of either secret is left showing.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
