package document

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// plainText is a text file's content, and the form in which it was saved.
type plainText struct {
	// Text is UTF-8 with no byte-order mark. Its line endings are the file's.
	Text string
	// Exact says that [plainText.encode] would turn Text back into the very same bytes.
	Exact bool
	form  encoding.Encoding
}

// decodeUnicode reads UTF-8, or UTF-16 with a byte-order mark. Bytes that are neither
// become U+FFFD. It returns false for data that is not text.
func decodeUnicode(data []byte) (plainText, bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return plainText{}, false
	}
	p := plainText{Text: strings.ToValidUTF8(string(text), "\uFFFD"), form: formOf(data)}
	p.Exact = bytes.Equal(p.encode(p.Text), data)
	return p, true
}

// formOf names the encoding to save in again.
func formOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// encode returns text in p's encoding, with p's byte-order mark.
func (p plainText) encode(text string) []byte {
	if p.form == nil {
		return []byte(text)
	}
	// These encoders replace what they cannot encode, and never fail.
	data, _ := p.form.NewEncoder().Bytes([]byte(strings.TrimPrefix(text, "\uFEFF")))
	return data
}

// endsWithCR reports whether p's lines end as those of old Macs do, and of Excel's CSV for them.
func (p plainText) endsWithCR() bool {
	return !strings.Contains(p.Text, "\n") && strings.Contains(p.Text, "\r")
}

// withLF returns text that has p's line endings with LF instead.
func (p plainText) withLF(text string) string {
	if p.endsWithCR() {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return unix(text)
}

// withEndings returns text with the line endings that most of p's lines have.
func (p plainText) withEndings(text string) string {
	switch {
	case p.endsWithCR():
		return strings.ReplaceAll(unix(text), "\n", "\r")
	case 2*strings.Count(p.Text, "\r\n") <= strings.Count(p.Text, "\n"):
		return text
	}
	return strings.ReplaceAll(unix(text), "\n", "\r\n")
}

// unix returns text with each CRLF as LF.
func unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
