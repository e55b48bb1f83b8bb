package document

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/problem"
)

// WriteHelp tells a model what [Reader.Write] can make.
const WriteHelp = "Create a file, or replace all of a text file. " +
	"A .docx is made from Markdown content, and an .xlsx from CSV content or from sheets. Missing folders are created."

// SheetsSchema is the JSON Schema of [Content.Sheets].
const SheetsSchema = `{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},` +
	`"rows":{"type":"array","items":{"type":"array","items":{"description":` +
	`"Text, a number, a date such as \"2026-03-14\", null, {\"formula\":\"SUM(B2:B9)\"} or {\"value\":0.2,\"format\":\"0%\"}"}}},` +
	`"formats":{"type":"array","items":{"type":"string"},"description":"An Excel number format for each column"}},` +
	`"required":["rows"],"additionalProperties":false}}`

// Sheet is one sheet of a workbook to make.
type Sheet = wire.SheetContent

// Content is what a file is to hold: either Text or Sheets.
type Content struct {
	Text   *string
	Sheets []Sheet
	// Endings is "lf" or "crlf". If it is empty, a text file that exists keeps its line endings.
	Endings string
}

// unmakeable lists the formats that text under their name would only pretend to be.
const unmakeable = ".pdf .doc .docm .dotx .xls .xlsb .xlsm .xltx .ppt .pptx .ppsx .odt .ods .odp .odg .pages .numbers .epub .rtf " +
	".png .jpg .jpeg .gif .webp .bmp .tif .tiff .heic .ico .zip .gz .tgz .tar .7z .mp3 .wav .mp4 .mov .sqlite"

// Write returns the bytes of the file name with new content. Old is the file as it is, or nil.
// The same arguments give the same bytes. A document is replaced only if Assent made it and no other program has saved it since.
func (r Reader) Write(ctx context.Context, name string, old []byte, content Content) ([]byte, error) {
	base, extension := filepath.Base(name), strings.ToLower(filepath.Ext(name))
	switch {
	case (content.Text == nil) == (content.Sheets == nil):
		return nil, problem.New("Give the file's content, or for a workbook its sheets.",
			"The argument content is missing, or is given as well as sheets.")
	case content.Sheets != nil && extension != ".xlsx":
		return nil, problem.New("End its name with .xlsx, or give content instead.", "%q cannot hold sheets.", base)
	case extension == ".docx":
		return r.compose(ctx, base, old, wire.Request{Job: wire.MakeWord}, content.Text)
	case extension == ".xlsx":
		return r.compose(ctx, base, old, wire.Request{Job: wire.MakeExcel, Sheets: content.Sheets}, content.Text)
	}
	file, err := r.openPlain(ctx, name, old)
	if err != nil {
		return nil, err
	}
	text := *content.Text
	if slices.Contains(strings.Fields(unmakeable), extension) && !(extension == ".rtf" && strings.HasPrefix(text, `{\rtf`)) {
		return nil, problem.New("Write a .docx, an .xlsx or a text file instead, or make it with run_command.",
			"%q was not written, because text under that name would not be a %s file.", base, extension)
	}
	switch {
	case content.Endings == "lf":
		text = unix(text)
	case content.Endings == "crlf":
		text = strings.ReplaceAll(unix(text), "\n", "\r\n")
	case unix(text) != file.withLF(file.Text): // Text that differs only in its line endings asks for those.
		text = file.withEndings(text)
	}
	return r.savePlain(ctx, name, file, text)
}

func (r Reader) compose(ctx context.Context, name string, old []byte, request wire.Request, text *string) ([]byte, error) {
	if _, isText := decodeUnicode(old); (!isText || Converts(old)) && !bytes.HasSuffix(old, []byte(wire.MadeMark)) {
		return nil, problem.New("Write to a new name, or change it with run_command.",
			"%q was not replaced, because that would destroy its layout and whatever else is not in its text.", name)
	}
	var source []byte
	if text != nil {
		source = []byte(*text)
	}
	_, data, err := r.ask(ctx, request, source)
	if err != nil {
		return nil, unwritable(name, err)
	}
	return data, nil
}

func unwritable(name string, err error) error {
	p := problem.Of(err)
	return problem.New(p.Remedy, "%q was not written: %w.", filepath.Base(name), clause{p})
}

// plainFile is a text file that can be saved again without loss.
type plainFile struct {
	plainText
	// legacy holds the file's bytes, if its encoding is one that only the reader process knows.
	legacy []byte
}

func (r Reader) openPlain(ctx context.Context, name string, data []byte) (plainFile, error) {
	const elsewhere = "Write to a new file instead, or change it with run_command."
	plain, isText := decodeUnicode(data)
	if kind := wire.KindOf(name, data); !isText || kind != wire.Plain && kind != wire.Mail {
		return plainFile{}, problem.New(elsewhere, "%q is not a plain text file, and writing text to it would destroy it.", filepath.Base(name))
	}
	if plain.Exact {
		return plainFile{plainText: plain}, nil
	}
	reply, text, err := r.ask(ctx, wire.Request{Job: wire.ReadText}, data)
	if err != nil {
		return plainFile{}, unreadable(name, err)
	}
	if reply.Outline.Encoding == "" {
		return plainFile{}, problem.New(elsewhere, "%q has bytes that are not characters, which rewriting it would spoil.", filepath.Base(name))
	}
	return plainFile{plainText{Text: string(text)}, data}, nil
}

func (r Reader) savePlain(ctx context.Context, name string, file plainFile, text string) ([]byte, error) {
	if file.legacy == nil {
		return file.encode(text), nil
	}
	_, data, err := r.ask(ctx, wire.Request{Job: wire.Encode, Text: text}, file.legacy)
	if err != nil {
		return nil, unwritable(name, err)
	}
	return data, nil
}
