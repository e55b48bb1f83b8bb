package redact

import "strings"

// This file finds the secrets that follow a name and a ':' or '=':
// DB_PASSWORD=…, "api_key": "…", Uid=sa;Pwd=…, postgres://user:…@host.

const longestAuthority = 512

// assigned finds the secret that follows the ':' or '=' at i.
func (s *scanner) assigned(i int) {
	if i < s.valueEnd {
		return
	}
	if strings.HasPrefix(s.text[i:], "://") {
		s.addressPassword(i + len("://"))
		return
	}
	nameEnd := runBack(s.text, i, 4, func(c byte) bool { return among(` "'\*`, c) })
	if !mayEndName(s.text[:nameEnd]) {
		return
	}
	nameStart, name := nameBefore(s.text, nameEnd, 0, isBlank)
	if isOneOf(name, "value") { // The name is itself a value: <add key="Password" value="…">.
		_, name = nameBefore(s.text, nameStart, longestName, func(c byte) bool { return c <= ' ' || among(`"',\`, c) })
	}
	kind := kindOfName(name)
	if kind == "" {
		return
	}
	start, end, where := s.value(kind, name, nameStart, i)
	if end-i > 2*longestName {
		s.valueEnd = end
	}
	if value := s.text[start:end]; looksSecret(kind, value, where) && !isWorkingFolder(name, value) {
		s.add(kind, start, end)
	}
}

// isWorkingFolder recognises the shell's PWD and OLDPWD. Under just those names, a folder may also have generated parts.
func isWorkingFolder(name, value string) bool {
	if (name == "PWD" || name == "OLDPWD") && strings.HasPrefix(value, "/") && strings.Count(value, "/") > 2 {
		return true
	}
	return endsWith(name, "pwd") && IsPath(value)
}

// nameBefore returns the name that ends before i, with at most gap bytes between, and where it starts.
func nameBefore(text string, i, gap int, between func(byte) bool) (int, string) {
	end := runBack(text, i, gap, between)
	start := runBack(text, end, longestName, isWordByte)
	if start < end {
		start = afterEscape(text, start)
	}
	return start, text[start:end]
}

// value finds what is assigned by the ':' or '=' at i. An expression gives an empty value, at its end.
func (s *scanner) value(kind, name string, nameStart, i int) (start, end int, where place) {
	text := s.text
	start = i + 1
	if c := text[start]; c == '>' || (c == '=' && text[i] == ':') {
		start++
	}
	if text[i] == ':' && strings.HasPrefix(text[start:], "** ") { // The label is bold, as in a Word file read as Markdown.
		start += len("**")
	}
	start = run(text, start, func(c byte) bool { return isBlank(c) || c == '\\' })
	if start == len(text) {
		return start, start, inCode
	}
	if among("nr", text[start]) && text[start-1] == '\\' { // The line ends here.
		return start, start, inCode
	}
	tight := text[i] == '=' && start == i+1
	// NAME=value, as a shell or an environment file has it, cannot be a reference to a variable.
	variable := tight && !hasSmall(name)
	connection := tight && kind == password && inConnectionString(text, nameStart, start)
	switch quote := text[start]; {
	case quote == '"' || quote == '\'':
		if tight && nameStart+len(name) == i && nameStart > 0 && text[nameStart-1] == quote { // It closes, as in "PASSWORD=" + given.
			return start, start, inCode
		}
		start++
		end = run(text, start, func(c byte) bool { return c != quote && c != '\n' })
		end = start + len(strings.TrimRight(text[start:end], `\`))
		if variable && isOneWord(text[start:end]) {
			return start, end, inSetting
		}
		return start, end, inQuotes
	case connection && quote == '{':
		if inside, _, ok := strings.Cut(text[start+1:min(len(text), start+longestName)], "}"); ok && strings.ContainsAny(inside, ";!@#=") {
			return start + 1, start + 1 + len(inside), inSetting
		}
		return start, start, inCode
	case connection && nameStart > 0 && among("?&", text[nameStart-1]):
		return start, until(text, start, "\"'`\\<&#"), inSetting
	case connection:
		return start, until(text, start, "\"'`\\<;"), inSetting
	case variable:
		if end = until(text, start, "\"'`\\"); isOneWord(text[start:end]) {
			return start, end, inSetting
		}
		return start, end, inQuotes
	}
	end = until(text, start, "\"'`\\&,;<>()[]{}")
	if isScheme(text[start:end]) && strings.HasPrefix(text[end:], " ") {
		return end + 1, run(text, end+1, isCredentialByte), inQuotes
	}
	if isCode(text[start:end], text[end:]) {
		return end, end, inCode
	}
	return start, end, inCode
}

// isOneWord is true of letters and digits that are not the name of a constant.
func isOneWord(value string) bool {
	return consistsOf(value, func(c byte) bool { return isAlnum(c) || c == '-' }) && hasSmall(value)
}

// inConnectionString reports whether a name and its value stand in a row with the address or user that they go with.
func inConnectionString(text string, name, value int) bool {
	const reach = 128
	if head := strings.TrimSuffix(text[:name], " "); head != "" && among(",(.", head[len(head)-1]) { // This is source code.
		return false
	}
	inString := func(c byte) bool { return c != '\n' && c != '"' && c != '\'' }
	before := text[runBack(text, name, reach, inString):name]
	after := text[value:run(text[:min(len(text), value+reach)], value, inString)]
	if !strings.Contains(before, "=") && (!strings.Contains(after, ";") || !strings.Contains(after, "=")) {
		return false
	}
	return namesConnection(before) || namesConnection(after)
}

func namesConnection(text string) bool {
	for {
		before, after, ok := strings.Cut(text, "=")
		if !ok || endsWith(before, "server", "source", "host", "dsn", "driver", "database", "dbname", "uid", "user id", "user", "username") {
			return ok
		}
		text = after
	}
}

// isCode reports whether an unquoted value reads as an expression.
func isCode(value, after string) bool {
	if after != "" && among("([{<", after[0]) {
		return true
	}
	dotted, closes := strings.Contains(value, "."), after != "" && among(",;)", after[0])
	return (dotted || closes) && (len(value) < 20 || (dotted && !hasDigit(value)) || !looksRandom(value))
}

// addressPassword finds the password in user:password@host, from where the user's name starts.
func (s *scanner) addressPassword(from int) {
	text := s.text[:min(len(s.text), from+longestAuthority)]
	authority := text[from:until(text, from, "/\"'<>\\")]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon >= 0 && at > colon && !strings.Contains(authority[:colon], "?") {
		s.userPassword(from+colon+1, from+at)
	}
}

// userPassword adds what follows a user's name and a colon, unless it is an example.
func (s *scanner) userPassword(start, end int) {
	if value := s.text[start:end]; value != "" && !isOneOf(value, "password", "pass", "pwd", "secret") && !isPlaceholder(value) {
		s.add(password, start, end)
	}
}
