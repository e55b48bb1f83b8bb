package redact

import "strings"

// This file finds columns of secrets: in a password manager's export, a cloud's file of access keys,
// or a table with bars as Markdown and database shells print it.

const (
	longestHeader = 1 << 10
	escapedBreak  = `\n`
	byteOrderMark = "\ufeff"
)

// layout is how a table is written. Within a JSON string, its line breaks and quotes are escaped.
type layout struct {
	delimiter      byte
	newline, quote string
}

// table finds the secrets under a heading, given where a word that may end one ends.
func (s *scanner) table(_, word int) int {
	text := s.text
	s.besideLabel(word)
	after := run(text, word, func(c byte) bool { return c == ' ' || c == '"' })
	if after == len(text) || !among(",;\t|\r\n\\", text[after]) || strings.HasPrefix(text[after:], ", ") {
		return word
	}
	l, start, end := headerAround(text, word)
	if l.delimiter == 0 {
		return end
	}
	if l.newline != "\n" {
		if end >= s.stringEnd {
			s.stringEnd = endOfString(text, end)
		}
		text = text[:s.stringEnd]
	}
	headings, next := l.row(nil, text, start)
	kinds := l.kinds(text, headings)
	if kinds == nil {
		return end
	}
	var cells []span
	// One odd row, such as the line under a header, does not end the table.
	for misfits := 0; misfits < 2 && next < len(text); {
		cells, next = l.row(cells[:0], text, next)
		if misfits++; len(cells) < max(2, len(kinds)-1) || len(cells) > len(kinds) {
			continue
		}
		misfits, end = 0, next
		for i, cell := range cells {
			if kinds[i] != "" && l.holdsSecret(kinds[i], text[cell.start:cell.end]) {
				s.add(kinds[i], cell.start, cell.end)
			}
		}
	}
	return end
}

// besideLabel finds a secret in the cell after its label, given where the label ends. The next cell may as
// well be another heading, so it must look like a secret by itself.
func (s *scanner) besideLabel(word int) {
	text := s.text[:min(len(s.text), word+longestHeader)]
	padding := func(c byte) bool { return among(" *:", c) }
	edge := run(text, word, padding)
	if edge == len(text) || !among("\t|", text[edge]) {
		return
	}
	_, label := nameBefore(text, word, 0, isBlank)
	kind := kindOfName(label)
	if kind == "" {
		return
	}
	start := run(text, edge+1, isBlank)
	if address := run(text, start, isAlnum); strings.HasPrefix(text[address:], ": ") { // A sheet's cell reads "B2: value".
		start = address + len(": ")
	}
	end := until(text, start, "|")
	if rest := text[run(text, end, func(c byte) bool { return c == ' ' }):]; rest != "" && !among("\t|\r\n", rest[0]) {
		return
	}
	if looksSecret(kind, text[start:end], inCode) {
		s.add(kind, start, end)
	}
}

// headerAround returns the line around i and its layout. That has no delimiter if the line can be no header.
func headerAround(text string, i int) (l layout, start, end int) {
	inHeader := func(c byte) bool { return isAlnum(c) || c == ' ' || !among("\n{}=<>'", c) }
	breaksAt := func(at int) bool { return strings.HasPrefix(text[at:], escapedBreak) }
	for end = i; end < min(len(text), i+longestHeader) && inHeader(text[end]) && !breaksAt(end); {
		end++
	}
	switch start = i; {
	case breaksAt(end):
		l = layout{newline: escapedBreak, quote: `\"`}
		opens := func(at int) bool { return breaksAt(at-2) || (text[at-1] == '"' && text[at-2] != '\\') }
		for start > max(1, i-longestHeader) && inHeader(text[start-1]) && !opens(start) {
			start--
		}
	case strings.HasPrefix(text[end:], "\n"):
		l = layout{newline: "\n", quote: `"`}
		if start = runBack(text, i, longestHeader, inHeader); start > 0 && text[start-1] != '\n' {
			return l, start, end
		}
	default:
		return l, start, end
	}
	if strings.HasPrefix(text[start:end], byteOrderMark) {
		start += len(byteOrderMark)
	}
	most := 0
	for _, delimiter := range []string{",", ";", "|", "\t"} {
		if n := strings.Count(text[start:end], delimiter); n > most {
			l.delimiter, most = delimiter[0], n
		}
	}
	return l, start, end
}

// endOfString returns where the JSON string that holds from ends.
func endOfString(text string, from int) int {
	for ; from < len(text) && text[from] != '"' && text[from] != '\n'; from++ {
		if text[from] == '\\' {
			from++
		}
	}
	return min(from, len(text))
}

// row appends the cells of the row at from, less their quotes, and returns where the next row starts.
func (l layout) row(cells []span, text string, from int) ([]span, int) {
	for {
		start, end := from, from
		quoted := l.delimiter != '|' && strings.HasPrefix(text[from:], l.quote)
		if quoted {
			start += len(l.quote)
			end = l.closingQuote(text, start)
			from = end
		}
		for from < len(text) && text[from] != l.delimiter && (text[from] != l.newline[0] || !strings.HasPrefix(text[from:], l.newline)) {
			from++
		}
		if !quoted {
			if l.delimiter == '|' {
				start = run(text[:from], start, isBlank)
			}
			end = start + len(strings.TrimRight(strings.TrimSuffix(text[start:from], `\r`), " \r"))
		}
		cells = append(cells, span{start: start, end: end})
		if from == len(text) || text[from] != l.delimiter {
			return cells, min(len(text), from+len(l.newline))
		}
		from++
	}
}

// closingQuote returns where a quoted cell ends, or from if it has no end. A doubled quote is part of the cell.
func (l layout) closingQuote(text string, from int) int {
	text = text[:min(len(text), from+longestKey)]
	for at := from; ; at += 2 * len(l.quote) {
		i := strings.Index(text[at:], l.quote)
		if i < 0 {
			return from
		}
		if at += i; !strings.HasPrefix(text[at+len(l.quote):], l.quote) {
			return at
		}
	}
}

// kinds returns each column's kind of secret, or nil if there is none or the row is no header.
func (l layout) kinds(text string, headings []span) []string {
	kinds, found, named := make([]string, len(headings)), false, 0
	for i, cell := range headings {
		heading := text[cell.start:cell.end]
		// Prose and source code put spaces after their commas, and end their lines with one.
		if l.delimiter != '|' && (heading == "" || isBlank(heading[0]) || strings.Contains(heading, `"`)) {
			return nil
		}
		if strings.Contains(heading, ": ") || strings.HasPrefix(heading, "/") || (i > 0 && strings.ContainsAny(heading, ";,")) {
			return nil
		}
		if heading != "" {
			named++
		}
		if strings.Count(heading, " ") <= 2 && !strings.Contains(heading, "/") {
			kinds[i] = kindOfName(heading)
			found = found || kinds[i] != ""
		}
	}
	if !found || named < 2 {
		return nil
	}
	return kinds
}

// holdsSecret judges a cell. People's passwords can be anything, but a table with bars is often documentation.
func (l layout) holdsSecret(kind, cell string) bool {
	if kind == password && l.delimiter != '|' {
		return cell != "" && !IsSwitch(cell)
	}
	return !strings.ContainsAny(cell, " ,;") && looksSecret(kind, cell, inSetting)
}
