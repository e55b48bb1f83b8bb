// Package document reads, edits and makes ordinary files.
//
// Everything but UTF-8 and UTF-16 text is read by another program, assent-reader,
// so no file can make this process panic, hang or fill its memory.
package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/problem"
	"assent/policy/redact"
)

// Reader reads files. The zero Reader works, but prepares the PDF engine anew in each process.
type Reader struct {
	// Data is the profile's data folder, which no tool can reach. The compiled PDF engine is kept in it.
	Data string
	// Progress, if it is set, is told in a sentence what a long job is doing.
	Progress func(string)
	// Redactor finds the secrets that an edit must not give away, and that are never kept. Text is returned unmasked.
	Redactor *redact.Redactor
}

func (r Reader) cacheFolder() string {
	if r.Data == "" {
		return ""
	}
	return filepath.Join(r.Data, "cache")
}

// IsPicture reports whether data is a picture, which has no text to read.
func IsPicture(data []byte) bool { return wire.KindOf("", data) == wire.Image }

// IsPDF reports whether a file is a PDF.
func IsPDF(name string, data []byte) bool { return wire.KindOf(name, data) == wire.PDF }

// Converts reports whether data is a document or a picture, and not plain text.
func Converts(data []byte) bool { return wire.KindOf("", data) != wire.Plain }

// Read returns the text of a file.
func (r Reader) Read(ctx context.Context, name string, data []byte) (Text, error) {
	if wire.KindOf(name, data) == wire.Plain {
		plain, isText := decodeUnicode(data)
		if !isText {
			return Text{}, unreadable(name, problem.New("", "it is not a text, a picture, or a kind of document that Assent knows"))
		}
		if plain.Exact {
			return Text{Content: plain.withLF(plain.Text), Whole: true}, nil
		}
	}
	reply, body, err := r.ask(ctx, wire.Request{Job: wire.ReadText, Name: filepath.Base(name)}, data)
	if err != nil {
		return Text{}, unreadable(name, err)
	}
	plain := plainText{Text: string(body)}
	return Text{Content: plain.withLF(plain.Text), Outline: reply.Outline}, nil
}

// Picture is a picture that any model and the window can show.
type Picture struct {
	wire.Picture
	Data []byte
}

// Notices returns a sentence for what is left out.
func (p Picture) Notices() []string {
	if p.Frames > 1 {
		return []string{fmt.Sprintf("This is only the first of the file's %d pictures.", p.Frames)}
	}
	return nil
}

// Caption returns what a model cannot see in the picture, or nothing.
func (p Picture) Caption() string {
	sentences := p.Notices()
	if p.Taken != "" {
		sentences = append(sentences, "By its camera's clock, the photo was taken on "+p.Taken+".")
	}
	return strings.Join(sentences, " ")
}

// Picture draws a picture, or a page of a PDF, upright and within side pixels.
// Pages count from 1. A long strip, such as the screenshot of a whole web page,
// may be longer than side, so that it stays legible.
func (r Reader) Picture(ctx context.Context, name string, data []byte, page, side int) (Picture, error) {
	reply, body, err := r.ask(ctx, wire.Request{Job: wire.DrawPicture, Name: filepath.Base(name), Page: page, Side: side}, data)
	if err != nil {
		return Picture{}, unreadable(name, err)
	}
	return Picture{reply.Picture, body}, nil
}

func unreadable(name string, err error) error {
	p := problem.Of(err)
	return problem.New(cmp.Or(p.Remedy, "Open it in its own program, and save a copy as a PDF or as text."),
		"%q cannot be read: %w.", filepath.Base(name), clause{p})
}

// Why returns the reason in an error about reading a file, without the file's name.
func Why(err error) string {
	if c, ok := errors.AsType[clause](err); ok {
		return c.Cause
	}
	return problem.Of(err).Cause
}

// clause prints a problem without its remedy.
type clause struct{ *problem.Problem }

func (c clause) Error() string { return c.Cause }
