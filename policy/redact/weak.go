package redact

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// This file handles stored values that ordinary text holds too, such as the password "postgres". To mask
// one everywhere would damage that text, and the gaps would spell out the value.

// IsOrdinary reports whether value could well stand in text that has nothing to do with it: it is a word,
// a small number, a path or a plain address.
func IsOrdinary(value string) bool {
	const longestNumber = 6
	if consistsOf(value, isDigit) {
		return len(value) <= longestNumber
	}
	if scheme, rest, ok := strings.Cut(value, "://"); ok && consistsOf(scheme, isLower) {
		return !strings.ContainsAny(rest, "@?#") && hasPlainParts(rest)
	}
	return isWord(value) || IsPath(value)
}

// IsGenerated reports whether value is so long and random that only a program would make it.
func IsGenerated(value string) bool {
	return len(value) >= 12 && looksRandom(value) && !IsOrdinary(value)
}

// isWord is true of what can be read aloud, such as "Postgres", "lm-studio" or "neo4j".
func isWord(value string) bool {
	const longest, mostConsonants = 14, 5
	letters := []rune(value)
	if len(letters) > longest {
		return false
	}
	shouted := value == strings.ToUpper(value)
	digits, consonants := 0, 0
	for i, r := range letters {
		inside := i > 0 && i < len(letters)-1
		switch {
		case unicode.IsDigit(r) && inside:
			digits++
		case (r == '-' || r == '_') && inside:
		case !unicode.IsLetter(r), unicode.IsUpper(r) && i > 0 && !shouted:
			return false
		}
		if consonants++; r > unicode.MaxASCII || strings.ContainsRune("aeiouy-_", unicode.ToLower(r)) {
			consonants = 0
		}
		if digits > 1 || consonants > mostConsonants {
			return false
		}
	}
	return true
}

// IsPath reports whether value names a file or a folder. Base64 can start with a slash too.
func IsPath(value string) bool {
	if len(value) >= 2 && isAlnum(value[0]) && value[1] == ':' {
		return len(value) == 2 || among(`/\`, value[2])
	}
	rest := strings.TrimLeft(value, "~.")
	if rest == "" || (rest[0] != '/' && (rest[0] != '\\' || rest == value)) {
		return false
	}
	if ending := path.Ext(rest); len(ending) > 2 && len(ending) <= len(".json") && consistsOf(ending[1:], isLower) {
		return true
	}
	return hasPlainParts(rest) && (rest != value || strings.ContainsAny(rest[1:], `/\.`) || isWord(rest[1:]))
}

// hasPlainParts is true of a path or address with no generated part.
func hasPlainParts(value string) bool {
	parts := strings.FieldsFunc(value, func(r rune) bool { return r < 0x80 && among(`/\.`, byte(r)) })
	return !slices.ContainsFunc(parts, func(part string) bool {
		hasCapitals := capitals(part[1:]) > 0
		return strings.ContainsAny(part, `"&*<>|=+!`) || (hasCapitals && hasDigit(part)) ||
			((len(part) >= 12 || (len(part) >= 8 && hasCapitals)) && looksRandom(part))
	})
}

// standsAsSecret reports whether what surrounds an ordinary value says that it is the secret here.
func (r *Redactor) standsAsSecret(text string, start, end int) bool {
	before, after := text[:start], text[end:]
	if strings.HasSuffix(before, revealLink) || (strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@")) {
		return true
	}
	if len(after) >= 2 && among("-_./", after[0]) && isAlnum(after[1]) { // It is part of a longer name.
		return false
	}
	between := func(c byte) bool { return isBlank(c) || among("\"'`\\:=>*", c) }
	at, name := nameBefore(text, start, longestName, between)
	if isOneOf(name, "is", "was", "to", "by") {
		_, name = nameBefore(text, at, 1, isBlank)
	}
	return r.namesSecret(name) || isOneOf(name, "bearer", "identified")
}

// namesSecret reports whether a name suggests a secret. It accepts more names than [kindOfName], since the value is known to be
// a secret somewhere.
func (r *Redactor) namesSecret(name string) bool {
	name = strings.TrimLeft(name, "-")
	return kindOfName(name) != "" || isOneOf(name, "pass", "pw", "pin", "passcode") || isOneOf(name, r.names...)
}
