package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// This file finds private keys, whole or cut. A server that gives a range of lines may leave out
// either marker or both, and may put a number, a file's name or an indent before each line.

const (
	dashes     = "-----"
	longestKey = 16 << 10
	// longestGap is the most that stands between two lines of a key.
	longestGap = 256
	// headerLines is the most line breaks between a key's BEGIN line and its Base64.
	headerLines = 5
	// shortestPart is the least Base64 beside a single marker that counts as part of a key.
	shortestPart = 20
)

// label reads what follows BEGIN or END. It returns where the line's dashes end, or body if it has none.
func label(text string, body int) (end int, private bool) {
	words, _, ok := strings.Cut(text[body:min(len(text), body+longestName)], dashes)
	if !ok {
		return body, false
	}
	return body + len(words) + len(dashes), strings.Contains(words, "PRIVATE KEY")
}

// nextPiece returns the first run of Base64 that starts between from and limit and reads as no word or path.
func nextPiece(text string, from, limit int) (start, end int, ok bool) {
	for limit = min(limit, len(text)); from < limit; from = end + 1 {
		end = run(text, from, isBase64Byte)
		piece := text[from:end]
		if len(piece) < 8 || !hasSmall(piece) {
			continue
		}
		n := capitals(piece)
		if n*7 >= len(piece) && (len(piece) >= 40 || strings.ContainsAny(piece, "0123456789+/") || n*3 >= len(piece)) {
			return afterEscape(text, from), run(text, end, func(c byte) bool { return c == '=' }), true
		}
	}
	return 0, 0, false
}

func lineBreaks(gap string) int { return strings.Count(gap, "\n") + strings.Count(gap, `\n`) }

// block is a stretch of lines of Base64.
type block struct{ start, end, longest int }

// blockAt returns the block whose first piece is at most so many line breaks after from. It may be empty.
func blockAt(text string, from, breaks int) block {
	b := block{start: from, end: from}
	for ; ; breaks = 1 {
		gap, _, _ := strings.Cut(text[b.end:min(len(text), b.end+longestGap)], dashes)
		start, end, ok := nextPiece(text, b.end, b.end+len(gap))
		if !ok || lineBreaks(text[b.end:start]) > breaks {
			return b
		}
		if b.longest == 0 {
			b.start = start
		}
		b.end, b.longest = end, max(b.longest, end-start)
	}
}

// keyFromStart finds a key from its BEGIN line on. The Base64 under any other label is no secret.
func (s *scanner) keyFromStart(start, body int) int {
	body, private := label(s.text, body)
	b := blockAt(s.text, body, headerLines)
	s.blockEnd = max(s.blockEnd, b.end)
	// Code that handles keys names both markers, with no Base64 between them.
	if !private || b.longest < shortestPart {
		return body
	}
	end := b.end
	inside, rest, _ := strings.Cut(s.text[end:min(len(s.text), end+longestKey)], dashes)
	if strings.HasPrefix(rest, "END") {
		if footerEnd, private := label(s.text, end+len(inside)+len(dashes)); private {
			end = footerEnd
		}
	}
	s.add(privateKey, start, end)
	s.blockEnd = max(s.blockEnd, end)
	return end
}

// keyToEnd finds what is left of a key before its END line.
func (s *scanner) keyToEnd(footer, body int) int {
	end, private := label(s.text, body)
	if !private {
		return body
	}
	text := s.text[:footer]
	from := max(0, footer-longestKey)
	from += max(0, strings.LastIndex(text[from:], dashes))
	var last block
	for {
		start, _, ok := nextPiece(text, from, footer)
		if !ok {
			break
		}
		last = blockAt(text, start, 0)
		from = last.end
	}
	// The last line may be too short to tell, and a checksum may follow it.
	if gap := text[last.end:]; last.longest >= shortestPart && len(gap) <= 2*longestGap && lineBreaks(gap) <= 3 {
		s.add(privateKey, last.start, end)
	}
	return end
}

// keyBody finds a key that has no BEGIN line by its first bytes, and a whole PEM file in Base64.
func (s *scanner) keyBody(start, body int) int {
	const head = 64
	if !startsWord(s.text, start) {
		return body
	}
	first := s.text[start:run(s.text[:min(len(s.text), start+head)], start, isBase64Byte)]
	decoded, _ := base64.RawStdEncoding.DecodeString(first) // What precedes a fault is enough.
	if len(first) < shortestPart || !startsKey(decoded) {
		return body
	}
	end := blockAt(s.text, start+len(first), 1).end
	end = run(s.text, end, func(c byte) bool { return isBase64Byte(c) || c == '=' })
	s.add(privateKey, start, end)
	s.blockEnd = max(s.blockEnd, end)
	return end
}

// startsKey recognises OpenSSH's format, PEM, and a DER sequence that opens with version 0 or 1 as every private key's does.
func startsKey(data []byte) bool {
	if data[0] != 0x30 {
		return bytes.HasPrefix(data, []byte("openssh-key-v1")) || bytes.Contains(data, []byte("PRIVATE KEY"))
	}
	content := data[2:]
	if data[1] == 0x81 || data[1] == 0x82 {
		content = content[data[1]-0x80:]
	}
	version0, version1 := []byte{2, 1, 0}, []byte{2, 1, 1, 4}
	return bytes.HasPrefix(content, version0) || bytes.HasPrefix(content, version1)
}

// puttyKey finds the private lines of PuTTY's format. Its first line comes before the public ones.
func (s *scanner) puttyKey(start, body int) int {
	b := blockAt(s.text, body, headerLines)
	if s.text[start+1] == 'r' && b.longest >= shortestPart {
		s.add(privateKey, b.start, b.end)
	}
	s.blockEnd = max(s.blockEnd, b.end)
	return b.end
}

// bareKey finds lines from the middle of a key, given where a line may end. Nothing proves them a key. They
// are taken for one if there are two or more of the width that keys have, and nothing says what else they are.
func (s *scanner) bareKey(lineEnd int) {
	text := s.text
	if lineEnd <= s.blockEnd || (text[lineEnd] == '\\' && !among("nr", text[lineEnd+1])) {
		return
	}
	start, ok := keyLine(text, lineEnd)
	if !ok {
		return
	}
	b := blockAt(text, start, 0)
	s.blockEnd = max(b.end, lineEnd)
	_, second, ok := nextPiece(text, lineEnd, lineEnd+longestGap)
	if !ok || second > b.end || b.end-start > longestKey || isOtherData(text[start:b.end]) {
		return
	}
	if _, ok := keyLine(text, second); !ok {
		return
	}
	// Under an END line, the label decides.
	if after := text[b.end:min(len(text), b.end+longestGap)]; !strings.Contains(after, dashes+"END") {
		s.add(possibleKey, start, b.end)
	}
}

// keyLine returns the start of the Base64 before end, if it is as wide as a line of PEM or of OpenSSH's format.
func keyLine(text string, end int) (start int, ok bool) {
	const pem, openSSH = 64, 70
	if end > 0 && text[end-1] == '\r' {
		end--
	}
	if end < pem || strings.IndexByte(text[end-pem:end], ' ') >= 0 { // This settles most lines, and quickly.
		return 0, false
	}
	start = afterEscape(text, runBack(text, end, openSSH+3, isBase64Byte))
	if width := end - start; (width == pem+1 || width == openSSH+1) && text[start] == '+' { // A diff has added the line.
		start++
	}
	return start, end-start == pem || end-start == openSSH
}

// isOtherData recognises the Base64 of text, of a certificate and of common files, and lists of ids.
func isOtherData(lines string) bool {
	for _, start := range []string{"MII", "iVBORw0", "/9j/", "R0lGOD", "JVBER", "UEsDB", "H4sI", "AAAAB3Nza"} {
		if strings.HasPrefix(lines, start) {
			return true
		}
	}
	decoded, _ := base64.RawStdEncoding.DecodeString(lines[:min(len(lines), 64)]) // What precedes a fault is enough.
	const split = utf8.UTFMax - 1                                                 // A line may start or end within a character.
	return !strings.ContainsAny(lines, "+/") || len(bytes.ToValidUTF8(decoded, nil)) >= len(decoded)-2*split
}

// KeyWatch follows a text that arrives line by line, where no single line shows that it is part of a private key.
// Its zero value is ready to use.
type KeyWatch struct {
	// patience is how many more lines without Base64 may follow before the key counts as ended.
	patience int
}

// Inside reports whether line holds part of a private key that an earlier line began.
func (w *KeyWatch) Inside(line string) bool {
	inside := false
	if w.patience > 0 {
		if _, _, inside = nextPiece(line, 0, len(line)); !inside {
			w.patience--
		}
	}
	if i := strings.LastIndex(line, dashes+"BEGIN"); i >= 0 {
		if _, private := label(line, i+len(dashes)); private {
			w.patience = headerLines
		}
	}
	if strings.Contains(line, dashes+"END") {
		w.patience = 0
	}
	return inside
}
