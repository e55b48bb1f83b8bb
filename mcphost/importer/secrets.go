package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"assent/policy/redact"
	"assent/store"
)

var (
	// assignment matches NAME=value, --flag=value and "Header: value" as one argument.
	assignment = lazily(`(?s)^([\w.-]+)(=|: ?)(.+)$`)
	// inAddress matches a password or a query parameter: what comes before, a name, and the value.
	inAddress = lazily(`(://[^/:@\s]*:)()([^/\s]+)@|([?&;]([\w.-]+)=)([^&;#\s]+)`)
)

// ExtractSecrets moves the literal secrets in an entry's environment, headers,
// arguments and address into ${secret:KEY} references, and returns them by key.
// Expanding the result gives what expanding e gave. Keys that e already uses are not reused.
func ExtractSecrets(e store.Entry) (store.Entry, map[string]string) {
	v := newVault(e)
	return rewrite(e, v.extract), v.secrets
}

// vault collects one entry's secrets.
type vault struct {
	secrets map[string]string
	taken   map[string]int
	shapes  *redact.Redactor
}

func newVault(e store.Entry) *vault {
	// The masks are never shown, so their key does not matter.
	v := &vault{secrets: map[string]string{}, taken: map[string]int{}, shapes: redact.New(nil)}
	for _, key := range SecretKeys(e) {
		v.taken[key] = 1
	}
	return v
}

// SecretKeys returns the keys of the stored secrets that an entry refers to.
func SecretKeys(e store.Entry) []string {
	var keys []string
	rewrite(e, func(_, text string) string {
		for _, match := range reference().FindAllString(text, -1) {
			if key, ok := secretKey(match); ok {
				keys = append(keys, key)
			}
		}
		return text
	})
	return keys
}

func secretKey(reference string) (string, bool) {
	key, ok := strings.CutPrefix(reference, "${secret:")
	return strings.TrimSuffix(key, "}"), ok
}

// keep stores a value and returns its reference.
func (v *vault) keep(name, value string) string {
	key := unique(keyFor(name), "_", v.taken)
	v.secrets[key] = value
	return "${secret:" + key + "}"
}

func (v *vault) extract(name, text string) string {
	if isSecretName(name) && couldBeSecret(text) {
		scheme, credential, _ := strings.Cut(text, " ")
		if slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) && credential != "" {
			return scheme + " " + v.keep(name, unescape(credential))
		}
		return v.keep(name, unescape(text))
	}
	if parts := assignment().FindStringSubmatch(text); parts != nil && !strings.HasPrefix(parts[3], "//") {
		if isSecretName(parts[1]) && couldBeSecret(parts[3]) {
			return parts[1] + parts[2] + v.extract(parts[1], parts[3])
		}
	}
	if strings.Contains(text, "://") {
		text = inAddress().ReplaceAllStringFunc(text, v.fromAddress)
	}
	return replace(text, reference(), func(plain string) string { return v.fromShapes(name, plain) },
		func(match string) (string, bool) { return match, true })
}

func (v *vault) fromAddress(match string) string {
	switch parts := inAddress().FindStringSubmatch(match); {
	case strings.Contains(match, "${"):
	case parts[1] != "":
		return parts[1] + v.keep("password", parts[3]) + "@"
	case isSecretName(parts[5]) && couldBeSecret(parts[6]):
		return parts[4] + v.keep(parts[5], parts[6])
	}
	return match
}

// fromShapes takes out what looks like a secret whatever it is called.
func (v *vault) fromShapes(name, text string) string {
	_, found := v.shapes.Redact(text)
	var pairs []string
	for _, secret := range found {
		if strings.Contains(text, secret.Value) && !strings.Contains(text, "$"+secret.Value) {
			pairs = append(pairs, secret.Value, v.keep(cmp.Or(strings.Trim(name, "-"), secret.Kind), secret.Value))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func unescape(text string) string { return strings.ReplaceAll(text, "$${", "${") }

// couldBeSecret rules out switches, paths, plain addresses, and text that takes its value from elsewhere.
func couldBeSecret(text string) bool {
	isPlainAddress := strings.Contains(text, "://") && redact.IsOrdinary(text)
	return text != "" && !redact.IsSwitch(text) && !redact.IsPath(text) && !isPlainAddress && !hasReference(text)
}

func hasReference(text string) bool {
	return strings.Contains(strings.ReplaceAll(text, "$${", ""), "${")
}

func isSecretName(name string) bool {
	words := strings.Split(keyFor(name), "_")
	if name == "" || slices.Contains([]string{"NO", "MAX", "MIN"}, words[0]) || slices.Contains(words, "PUBLIC") {
		return false
	}
	last := words[len(words)-1]
	if last == "KEY" {
		return !redact.IsLookupKey(keyFor(name))
	}
	whole := []string{"AUTH", "AUTHORIZATION", "BEARER", "COOKIE", "CREDENTIAL", "CREDENTIALS", "PASS", "PAT", "PWD", "SIG"}
	endings := []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY"}
	return (slices.Contains(whole, last) && name != "PWD") ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(last, ending) })
}

// keyFor spells a name as an environment variable: API_KEY for --api-key or apiKey.
func keyFor(name string) string {
	var key []rune
	previous := '_'
	for _, r := range name {
		plain := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !plain {
			r = '_'
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			key = append(key, '_')
		}
		if plain || previous != '_' {
			key = append(key, unicode.ToUpper(r))
		}
		previous = r
	}
	return cmp.Or(strings.TrimSuffix(string(key), "_"), "SECRET")
}
