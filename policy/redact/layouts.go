package redact

import "strings"

// This file finds the secrets in layouts that do not use ':' or '=': XML, PHP's define, curl's
// option for a user, and a Kubernetes secret.

const longestValue = 4 << 10

// element finds the text of an XML element, given where its closing tag may start.
func (s *scanner) element(closing int) {
	text := s.text
	if text[closing+1] != '/' {
		return
	}
	nameEnd := run(text, closing+2, func(c byte) bool { return isWordByte(c) || c == ':' || c == '.' })
	name := text[closing+2 : nameEnd]
	kind := kindOfName(name)
	if kind == "" && !isOneOf(name, "value", "string") {
		return
	}
	tag := runBack(text, closing, longestValue, func(c byte) bool { return c != '<' }) - 1
	if tag < 0 {
		return
	}
	inside, isData := strings.CutPrefix(text[tag:closing], "<![CDATA[")
	end := closing
	if isData {
		inside = strings.TrimSuffix(inside, "]]>")
		end = tag + len("<![CDATA[") + len(inside)
	} else if _, inside, _ = strings.Cut(inside, ">"); !strings.HasPrefix(text[tag+1:], name) {
		return
	}
	if kind == "" { // The element before holds the name: <key>Password</key><string>…</string>.
		before := strings.TrimSpace(text[max(0, tag-2*longestName):tag])
		if endsWith(before, "</key>", "</name>") {
			_, name = nameBefore(before, strings.LastIndexByte(before, '<'), 0, isBlank)
			kind = kindOfName(name)
		}
	}
	if value := strings.TrimSpace(inside); kind != "" && looksSecret(kind, value, inSetting) {
		start := end - len(inside) + strings.Index(inside, value)
		s.add(kind, start, start+len(value))
	}
}

// definition finds the value in define('NAME', 'value'), as WordPress keeps its keys.
func (s *scanner) definition(_, body int) int {
	nameStart, nameEnd := quoted(s.text, body)
	kind := kindOfName(s.text[nameStart:nameEnd])
	comma := run(s.text, nameEnd, func(c byte) bool { return isBlank(c) || among(`"'\`, c) })
	if kind == "" || !strings.HasPrefix(s.text[comma:], ",") {
		return nameEnd
	}
	start, end := quoted(s.text, comma+1)
	// Generated keys hold every mark, and so can read as anything.
	if value := s.text[start:end]; looksSecret(kind, value, inSetting) || (len(value) >= longestName && looksRandom(value)) {
		s.add(kind, start, end)
	}
	return end
}

// quoted returns the inside of the quotes that open after from on the same line, or an empty stretch.
func quoted(text string, from int) (start, end int) {
	start = run(text, from, func(c byte) bool { return isBlank(c) || c == '\\' })
	if start == len(text) || !among(`"'`, text[start]) {
		return from, from
	}
	quote := text[start]
	start++
	end = run(text, start, func(c byte) bool { return c != quote && c != '\n' })
	return start, start + len(strings.TrimRight(text[start:end], `\`))
}

// curlUser finds the password in curl -u user:password.
func (s *scanner) curlUser(_, body int) int {
	end := body
	for more := strings.HasPrefix(s.text[body:], " "); more; {
		end = run(s.text, end+1, func(c byte) bool { return c != '\n' })
		more = end < len(s.text) && strings.HasSuffix(strings.TrimSuffix(s.text[:end], "\r"), `\`)
	}
	for _, option := range []string{" -u", " --user"} {
		for at := body; ; {
			i := strings.Index(s.text[at:end], option)
			if i < 0 {
				break
			}
			user := run(s.text[:end], at+i+len(option), func(c byte) bool { return among(` ="'\`, c) })
			at = until(s.text[:end], user, "\"'`\\")
			if colon := strings.IndexByte(s.text[user:at], ':'); colon >= 0 {
				s.userPassword(user+colon+1, at)
			}
		}
	}
	return end
}

// kubernetesSecret finds the values under data and stringData in a YAML document of the kind Secret.
func (s *scanner) kubernetesSecret(kind, body int) int {
	text := s.text
	if start := run(text, body, func(c byte) bool { return among(` "'`, c) }); text[start:run(text, start, isAlnum)] != "Secret" {
		return body
	}
	lineStart := runBack(text, kind, longestName, func(c byte) bool { return c != '\n' })
	depth := kind - lineStart
	// The document reaches from the apiVersion above to the next one.
	from := max(0, kind-longestKey, s.documentEnd)
	from += max(0, strings.LastIndex(text[from:kind], "apiVersion:")-depth, strings.LastIndex(text[from:kind], "\n---"))
	inData := false
	for line := range strings.Lines(text[from:]) {
		indent := run(line, 0, func(c byte) bool { return c == ' ' || c == '-' })
		name, value, _ := strings.Cut(strings.TrimSpace(line[indent:]), ": ")
		if from > kind && (strings.HasPrefix(line, "---") || (indent <= depth && (name == "apiVersion" || name == "kind"))) {
			break
		}
		if indent <= depth {
			inData = indent == depth && (name == "data:" || name == "stringData:")
		} else if value = strings.Trim(value, ` "'`); inData && looksSecret(password, value, inSetting) {
			start := from + strings.LastIndex(line, value)
			s.add(Stored, start, start+len(value))
		}
		from += len(line)
	}
	s.documentEnd = from
	return from
}
