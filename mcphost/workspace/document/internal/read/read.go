// Package read takes the text and the pictures from files. It runs only in the
// reader process, one file at a time, because a bad file may crash it.
//
// The cause of each error is a clause that can follow "The file cannot be read:".
package read

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/limits"
	"assent/policy/problem"
)

var (
	errLocked   = problem.New("Open it in its own program, and save a copy without the password.", "it is protected by a password")
	errTooLarge = problem.New("Split it, or use another program for it.", "it unpacks to too much to read")
	errUnknown  = errors.New("it is not a text, a picture, or a kind of document that Assent knows")
	errPicture  = problem.New("Look at it as a picture.", "it is a picture, and has no text")
)

func damaged(err error) error { return fmt.Errorf("it is damaged (%w)", err) }

// File is a file to read.
type File struct {
	Name string
	Data []byte
	// Cache is a private folder, or empty if there is none.
	Cache    string
	Progress func(sentence string)
	// depth counts the mails that the file is attached to.
	depth int
}

// Text returns the file's text, as valid UTF-8.
func (f File) Text() (text []byte, outline wire.Outline, err error) {
	defer recoverPanic(&err)
	out := &output{}
	switch wire.KindOf(f.Name, f.Data) {
	case wire.PDF:
		err = f.readPDF(out)
	case wire.Zip:
		err = f.readArchive(out)
	case wire.Compound:
		err = f.readCompound(out)
	case wire.Mail:
		err = f.readMail(out)
	case wire.Image:
		err = errPicture
	case wire.Plain:
		err = readPlain(f.Data, out)
	}
	if err != nil {
		return nil, wire.Outline{}, err
	}
	out.notePictures()
	return out.text.Bytes(), out.Outline, nil
}

// recoverPanic turns a library's panic into an error, which spares the next file a new process.
func recoverPanic(err *error) {
	if recover() != nil {
		*err = errors.New("it is damaged")
	}
}

// output gathers a document's text, up to the limit.
type output struct {
	wire.Outline
	text     bytes.Buffer
	lines    int
	full     bool
	pictures int
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "")

// line adds text, and a line ending after it.
func (o *output) line(text string) {
	if strings.Contains(text, "\r") || strings.Contains(text, "\x00") {
		text = lineEnds.Replace(text)
	}
	o.write(text + "\n")
}

// paragraph adds text and an empty line, unless the text is blank.
func (o *output) paragraph(text string) {
	if strings.TrimSpace(text) != "" {
		o.line(text + "\n")
	}
}

func (o *output) write(text string) {
	if o.full {
		return
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if room := limits.DocumentTextBytes - o.text.Len(); len(text) > room {
		// Half a line could hold half a secret, which no mask would know.
		text, o.full = text[:strings.LastIndexByte(text[:room], '\n')+1], true
		o.miss("The text is cut after %d MiB.", limits.DocumentTextBytes>>20)
	}
	o.text.WriteString(text)
	o.lines += strings.Count(text, "\n")
}

// start begins the next page, slide or sheet, under a heading.
func (o *output) start(kind wire.PartKind, doubt wire.Doubt, heading string) {
	if o.full {
		return
	}
	o.Parts = append(o.Parts, wire.Part{Kind: kind, Number: len(o.Parts) + 1, Line: o.lines + 1, Doubt: doubt})
	o.Incomplete = o.Incomplete || doubt != "" && doubt != wire.Struck
	o.line("[" + heading + "]")
}

// omit notes something that is left out, once.
func (o *output) omit(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(o.Omissions, sentence) {
		o.Omissions = append(o.Omissions, sentence)
	}
}

// miss is [output.omit] for something that holds words, so that a search must not pass over the file in silence.
func (o *output) miss(format string, args ...any) {
	o.omit(format, args...)
	o.Incomplete = true
}

// picture returns what stands in the text for a picture.
func (o *output) picture(description string) string {
	o.pictures++
	if description = oneLine(description); description != "" {
		return "[Picture: " + description + "]"
	}
	return "[Picture]"
}

func (o *output) notePictures() {
	// A document with less text than this for each picture is likely to be pasted scans.
	const captionBytes = 200
	if o.pictures == 0 {
		return
	}
	o.omit("Pictures in the document (%d) are left out, with any words in them.", o.pictures)
	o.Illustrated = true
	o.Incomplete = o.Incomplete || o.text.Len() < o.pictures*captionBytes
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
