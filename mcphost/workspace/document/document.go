// Package document takes the text from plain, PDF, Word and Excel files. No
// file can make it panic, hang or fill the memory.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Text is what could be read of a file.
type Text struct {
	// Content is valid UTF-8, with LF line endings.
	Content string
	// Whole says that Content is all of a text file, and nothing was converted or lost.
	Whole bool
	// Note says in a sentence how Content differs from the file, where it is not whole.
	Note string
}

const (
	pdfMagic = "%PDF-"
	zipMagic = "PK\x03\x04"
	// oleMagic starts the Office files of before 2007, and later ones that have a password.
	oleMagic = "\xd0\xcf\x11\xe0"
)

var (
	errFull     = errors.New("the text has reached its limit")
	errTooLarge = errors.New("it takes too much time or memory to read")
	errLocked   = errors.New("it is protected by a password")
	errNotText  = errors.New("it is not a text, PDF, Word or Excel file")
)

// Converts reports whether [Read] would take data for a document, not for plain text.
func Converts(data []byte) bool { return starts(data, pdfMagic) || starts(data, zipMagic) }

func starts(data []byte, magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Read returns the text in data. The content decides how it is read; name is only for errors.
func Read(ctx context.Context, name string, data []byte) (Text, error) {
	name = filepath.Base(name)
	if starts(data, oleMagic) {
		return Text{}, problem.New("Save it as .docx or .xlsx without a password, or as a PDF.",
			"%q is in an old Office format, or is protected by a password.", name)
	}
	read := readPlain
	if Converts(data) {
		read = convert
	}
	text, err := read(ctx, data)
	if err != nil {
		return Text{}, problem.New("Open it in its own program, and save a copy as text or as a PDF without a password.",
			"%q cannot be read: %w.", name, err)
	}
	return text, nil
}

func readPlain(_ context.Context, data []byte) (Text, error) {
	plain, ok := Decode(data)
	if !ok {
		return Text{}, errNotText
	}
	text := Text{Content: Unix(plain.Text), Whole: plain.Exact}
	if !plain.Exact {
		text.Note = "This file is neither UTF-8 nor UTF-16, so \uFFFD stands for characters that could not be read. Saving it as UTF-8 repairs that."
	}
	return text, nil
}

func convert(ctx context.Context, data []byte) (Text, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.DocumentTime, errTooLarge)
	defer cancel()
	var out output
	read := readOffice
	if starts(data, pdfMagic) {
		read = readPDF
	}
	err := read(ctx, data, &out)
	text := Text{Content: strings.ToValidUTF8(Unix(out.String()), "\uFFFD"), Note: "This is the document's text, without its layout and pictures."}
	switch {
	case errors.Is(err, errFull):
		text.Note += fmt.Sprintf(" It is cut after %d MiB.", limits.TextBytes>>20)
	case err != nil:
		return Text{}, err
	case strings.TrimSpace(text.Content) == "":
		text.Note = "This document holds no text. It may be a scan, which holds only pictures of pages."
	}
	return text, nil
}

// output gathers a document's text, up to the limit.
type output struct{ strings.Builder }

func (o *output) add(text string) error {
	room := limits.TextBytes - o.Len()
	if o.WriteString(text[:min(room, len(text))]); len(text) > room {
		return errFull
	}
	return nil
}
