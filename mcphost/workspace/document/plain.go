package document

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Plain is a text file's content, and the form in which it was saved.
type Plain struct {
	// Text is UTF-8 with no byte-order mark. Its line endings are the file's.
	Text string
	// Exact says that [Plain.Encode] would turn Text back into the very same bytes.
	Exact bool
	form  encoding.Encoding
}

// Decode reads UTF-8, or UTF-16 with a byte-order mark. Bytes that are neither
// become U+FFFD. It returns false for data that is not text.
func Decode(data []byte) (Plain, bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return Plain{}, false
	}
	p := Plain{Text: strings.ToValidUTF8(string(text), "\uFFFD"), form: formOf(data)}
	p.Exact = bytes.Equal(p.Encode(p.Text), data)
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

// Encode returns text in p's encoding, with p's byte-order mark.
func (p Plain) Encode(text string) []byte {
	if p.form == nil {
		return []byte(text)
	}
	// These encoders replace what they cannot encode, and never fail.
	data, _ := p.form.NewEncoder().Bytes([]byte(strings.TrimPrefix(text, "\uFEFF")))
	return data
}

// Endings returns text with CRLF line endings where most of p's lines have them.
func (p Plain) Endings(text string) string {
	if 2*strings.Count(p.Text, "\r\n") <= strings.Count(p.Text, "\n") {
		return text
	}
	return strings.ReplaceAll(Unix(text), "\n", "\r\n")
}

// Unix returns text with each CRLF as LF.
func Unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
