package redact

import (
	"slices"
	"strings"
)

// This file finds the secrets that only their surroundings give away:
// DB_PASSWORD=…, "api_key": "…", postgres://user:…@host.

const (
	password         = "password"
	longestName      = 64
	longestAuthority = 512
)

// assigned returns the secret that follows the ':' or '=' at i, or an empty span
// at the end of the value that it judged.
func assigned(text string, i int) span {
	if strings.HasPrefix(text[i:], "://") {
		return addressPassword(text, i+len("://"))
	}
	name := nameBefore(text, i)
	kind := kindOfName(name)
	if kind == "" {
		return span{}
	}
	start := i + 1
	if c := text[start]; c == '>' || (c == '=' && text[i] == ':') {
		start++
	}
	start = run(text, start, func(c byte) bool { return c == ' ' || c == '\t' || c == '\\' })
	if start == len(text) {
		return span{}
	}
	quote := text[start]
	quoted := quote == '"' || quote == '\''
	// NAME=value, as a shell or an environment file has it, cannot be a reference to a variable.
	setting := text[i] == '=' && start == i+1 && name == strings.ToUpper(name)
	var end int
	if quoted {
		start++
		end = run(text, start, func(c byte) bool { return c != quote && c != '\n' })
		end = start + len(strings.TrimRight(text[start:end], `\`))
	} else {
		stops := "\"'`\\&,;<>()[]{}"
		if setting {
			stops = "\"'`\\"
		}
		end = run(text, start, func(c byte) bool { return c > ' ' && strings.IndexByte(stops, c) < 0 })
		if !setting && isCode(text[start:end], text[end:]) {
			return span{start: end, end: end}
		}
	}
	if !looksSecret(kind, text[start:end], quoted || setting) {
		return span{start: end, end: end}
	}
	return span{start, end, kind}
}

func nameBefore(text string, i int) string {
	end := i
	for end > 0 && i-end < 4 && (text[end-1] == ' ' || text[end-1] == '"' || text[end-1] == '\'' || text[end-1] == '\\') {
		end--
	}
	start := end
	for start > 0 && end-start < longestName && (isAlnum(text[start-1]) || text[start-1] == '_' || text[start-1] == '-') {
		start--
	}
	return text[start:end]
}

// kindOfName returns the kind of secret that a value of this name is, or "".
func kindOfName(name string) string {
	if len(name) < 4 || len(name) > longestName {
		return ""
	}
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return len(name) >= len(s) && strings.EqualFold(name[len(name)-len(s):], s) })
	}
	switch name[len(name)-1] | 0x20 {
	case 'd', 'e', 's':
		if ends("password", "passwd", "passphrase", "_pass", "_pwd") {
			return password
		}
	case 't':
		if ends("secret") {
			return Stored
		}
	case 'n':
		// Tokens that page through a list must go back to the server.
		if ends("token") && !mentions(name, "page", "next", "continu", "cursor", "sync", "cancel", "progress", "pagin", "resum") {
			return "token"
		}
	case 'y':
		if ends("key") && mentions(name, "api", "secret", "access", "private", "account", "signing", "encryption", "master") {
			return "api-key"
		}
	}
	return ""
}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// isCode reports whether an unquoted value reads as an expression.
func isCode(value, after string) bool {
	if after != "" && strings.IndexByte("([{<", after[0]) >= 0 {
		return true
	}
	closes := after != "" && strings.IndexByte(",;)", after[0]) >= 0
	return (closes || strings.Contains(value, ".")) && (len(value) < 20 || !looksRandom(value))
}

// looksSecret judges the value of a name of the given kind. A literal is one that cannot be code.
func looksSecret(kind, value string, literal bool) bool {
	if len(value) < 6 || strings.ContainsAny(value, " \t\n") || isPlaceholder(value) {
		return false
	}
	if kind != password {
		return len(value) >= 12 && looksRandom(value) && !isIdentifier(value) && !strings.Contains(value, "://")
	}
	// Labels, translations and the names of fields are letters, joined at most by these marks.
	return strings.ContainsAny(value, "0123456789") || (literal && strings.ContainsAny(value, "!@#$%^&*+?~"))
}

func isPlaceholder(value string) bool {
	if value[0] == '[' || (strings.IndexByte("$%<{(*/~^", value[0]) >= 0 && !looksRandom(value)) || strings.Contains(value, maskWord) {
		return true
	}
	// A long random value can spell a short word by chance.
	return len(value) < longestName && mentions(value, "${", "{{", "xxxx", "****", "your", "placeholder", "changeme", "...", "…")
}

// isIdentifier recognises a name from source code, such as SSHCertPrivateKeyTypes.
func isIdentifier(value string) bool {
	return mentions(value, "privatekey", "apikey", "accesskey", "accountkey") ||
		(!strings.ContainsAny(value, "0123456789") && mentions(value, "token", "secret"))
}

// addressPassword finds the password in user:password@host, from where the user's name starts.
func addressPassword(text string, from int) span {
	text = text[:min(len(text), from+longestAuthority)]
	authority := text[from:run(text, from, func(c byte) bool { return c > ' ' && strings.IndexByte("/\"'<>\\", c) < 0 })]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at <= colon+1 {
		return span{}
	}
	value := authority[colon+1 : at]
	if isPlaceholder(value) || strings.Contains(authority[:colon], "?") || slices.Contains([]string{"password", "pass", "pwd", "secret"}, strings.ToLower(value)) {
		return span{}
	}
	return span{from + colon + 1, from + at, password}
}
