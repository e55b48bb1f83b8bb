package redact

import (
	"slices"
	"strings"
)

// This file judges a name, and the value that stands under it.

const longestName = 64

// place says how sure it is that what stands under a name is a value.
type place int

const (
	// Source code may have an expression here.
	inCode place = iota
	// Quoted text is a value, but may be a label or a translation.
	inQuotes
	// A setting, such as part of a connection string, holds the thing itself.
	inSetting
)

// mayEndName rules out most names by their last two letters. It passes all that kindOfName knows, and "value".
func mayEndName(text string) bool {
	if len(text) < 2 {
		return false
	}
	switch string([]byte{text[len(text)-2] | 0x20, text[len(text)-1] | 0x20}) {
	case "rd", "wd", "se", "ss", "rt", "et", "lt", "th", "en", "on", "ey", "ue":
		return true
	}
	return false
}

// kindOfName returns the kind of secret that a value of this name is, or "".
func kindOfName(name string) string {
	if !mayEndName(name) || len(name) > longestName {
		return ""
	}
	switch name[len(name)-1] | 0x20 {
	case 'd', 'e', 's':
		if endsWith(name, "password", "passwd", "passphrase", "_pass", "pwd") {
			return password
		}
		if endsWith(name, "secret_key_base") {
			return Stored
		}
	case 't':
		if endsWith(name, "passwort", "kennwort") {
			return password
		}
		if endsWith(name, "secret", "_salt") {
			return Stored
		}
	case 'h':
		if endsWith(name, "_auth") {
			return tokenKind
		}
	case 'n':
		// Tokens that page through a list must go back to the server.
		if endsWith(name, "token") && !mentions(name, "page", "next", "continu", "cursor", "sync", "cancel", "progress", "pagin", "resum") {
			return tokenKind
		}
		if isOneOf(name, "authorization") {
			return tokenKind
		}
	case 'y':
		if endsWith(name, "key") && namesSecretKey(name) {
			return apiKey
		}
	}
	return ""
}

// namesSecretKey tells a key that opens something from one that looks something up.
func namesSecretKey(name string) bool {
	if len(name) == len("key") {
		return false
	}
	if strings.HasSuffix(name, "_KEY") {
		return !IsLookupKey(name)
	}
	return mentions(name, "api", "secret", "access", "private", "account", "signing", "encryption", "master", "license", "subscription")
}

// IsLookupKey reports whether a variable whose name ends in _KEY holds a key that names or finds something, or is public.
func IsLookupKey(name string) bool {
	if mentions(name, "secret", "private", "api", "access") {
		return false
	}
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return isOneOf(word, "pub", "public", "publishable", "project", "space", "issue", "sort", "partition", "foreign", "cache",
			"idempotency", "object", "gpg", "site", "host")
	})
}

// looksSecret judges the value of a name of the given kind.
func looksSecret(kind, value string, where place) bool {
	if kind == password && where == inSetting {
		return len(value) >= minKnown && !isReference(value) && !isLabel(value)
	}
	if len(value) < 6 || (where != inSetting && strings.ContainsAny(value, " \t\n")) {
		return false
	}
	if kind != password {
		return len(value) >= 12 && looksRandom(value) && !isPlaceholder(value) && !isIdentifier(value) && !strings.Contains(value, "://")
	}
	// Labels, translations and the names of fields are letters, joined at most by these marks.
	return (hasDigit(value) || (where == inQuotes && strings.ContainsAny(value, "!@#$%^&*+?~"))) &&
		!isPlaceholder(value)
}

// isReference recognises what stands for a value that is kept elsewhere, or has been left out.
func isReference(value string) bool {
	first, last := value[0], value[len(value)-1]
	switch {
	case first == '$' && consistsOf(value[1:], func(c byte) bool { return isUpper(c) || c == '_' }):
	case first == '$' && (among("({", value[1]) || isLabel(value[1:])) && len(value) < longestName:
	case among("[<{%(@", first) && among("]>}%)@", last):
	case consistsOf(value, func(c byte) bool { return !isAlnum(c) && c < 0x80 }):
	default:
		// A long random value can spell a short word by chance.
		return strings.Contains(value, maskWord) || (len(value) < longestName &&
			mentions(value, "${", "{{", "#{", "xxxx", "****", "your", "placeholder", "changeme", "...", "…", "••"))
	}
	return true
}

// isPlaceholder reports whether a value only stands for a secret, or is a path or a pattern.
func isPlaceholder(value string) bool {
	return value[0] == '[' || (among("$%<{(*/~^", value[0]) && !looksRandom(value)) || isReference(value)
}

// isLabel recognises words that speak of a password, and are none.
func isLabel(value string) bool {
	return IsSwitch(value) || isOneOf(value, "string", "required", "optional", "example", "hidden", "redacted", "value", "text") ||
		(!strings.ContainsAny(value, "0123456789!") && mentions(value, "pass", "pwd", "secret", "token"))
}

// IsSwitch reports whether a value only turns something on or off, or chooses a way to sign in.
func IsSwitch(value string) bool {
	return isOneOf(value, "true", "false", "yes", "no", "on", "off", "none", "null", "0", "1", "enabled", "disabled", "auto",
		"bearer", "basic", "oauth", "oauth2")
}

// isIdentifier recognises a name from source code, such as SSHCertPrivateKeyTypes.
func isIdentifier(value string) bool {
	if !hasDigit(value) && (capitals(value)*4 <= len(value) || mentions(value, "token", "secret")) {
		return true
	}
	return mentions(value, "privatekey", "apikey", "accesskey", "accountkey", `\u`)
}
