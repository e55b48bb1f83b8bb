package wire

import (
	"bytes"
	"path/filepath"
	"strings"
)

// Kind is the family of formats that a file belongs to.
type Kind int

const (
	// Plain is text, or a format that is not known.
	Plain Kind = iota
	PDF
	// Zip holds the Office and OpenDocument formats, and EPUB.
	Zip
	// Compound holds the Office formats of before 2007, and later files that have a password.
	Compound
	Mail
	Image
)

// HeadBytes is how much of a file's start [KindOf] looks at.
const HeadBytes = 1024

// KindOf goes by a file's first bytes. Only mail, which is text, is known by its name.
func KindOf(name string, data []byte) Kind {
	head := data[:min(len(data), HeadBytes)]
	at := func(offset int, magic string) bool {
		return len(head) >= offset+len(magic) && string(head[offset:offset+len(magic)]) == magic
	}
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	// Some programs print a banner before a PDF. In a file of another name, the same mark is only a quotation.
	case at(0, "%PDF-"), extension == ".pdf" && bytes.Contains(head, []byte("%PDF-")):
		return PDF
	case at(0, "PK\x03\x04"):
		return Zip
	case at(0, "\xd0\xcf\x11\xe0"):
		return Compound
	case at(0, "\x89PNG\r\n"), at(0, "\xff\xd8\xff"), at(0, "GIF87a"), at(0, "GIF89a"), at(0, "RIFF") && at(8, "WEBP"),
		at(0, "II*\x00"), at(0, "MM\x00*"), at(0, "BM") && at(6, "\x00\x00\x00\x00"),
		at(4, "ftyphei"), at(4, "ftypmif1"), at(4, "ftypavif"):
		return Image
	case extension == ".eml" || extension == ".mbox":
		return Mail
	}
	return Plain
}
