// Package wire holds what Assent and its reader process say to each other.
// Each message is a line of JSON, followed by as many bytes as the line states.
package wire

import (
	"bufio"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
	"assent/policy/problem"
)

// ExitTooLarge is the exit status of a reader that ran out of memory.
const ExitTooLarge = 10

// Job is what a request asks for.
type Job string

const (
	// ReadText takes a file, and returns its text and [Reply.Outline].
	ReadText Job = "text"
	// DrawPicture takes a picture or a PDF, and returns a picture and [Reply.Picture].
	DrawPicture Job = "picture"
	// Encode takes a text file, and returns [Request.Text] in that file's encoding.
	Encode Job = "encode"
	// MakeWord takes Markdown, and returns a Word document.
	MakeWord Job = "word"
	// MakeExcel takes CSV or [Request.Sheets], and returns a workbook.
	MakeExcel Job = "excel"
)

// MadeMark ends each document that the reader makes. It is the zip file's comment, which other programs drop when they save it.
const MadeMark = "Made by Assent"

// SheetContent is a sheet to make.
type SheetContent struct {
	Name string             `json:"name"`
	Rows [][]jsontext.Value `json:"rows"`
	// Formats holds a number format for each column.
	Formats []string `json:"formats"`
}

// Request comes before the bytes of a file.
type Request struct {
	Job  Job
	Name string
	// Cache is a private folder, or empty if there is none.
	Cache string
	// Page counts from 1. Side is the longer side of the picture to draw, in pixels.
	Page, Side int
	Text       string
	Sheets     []SheetContent
}

// Reply answers a request. Any number of replies with Progress come before the last one.
type Reply struct {
	Progress string           `json:",omitempty"`
	Problem  *problem.Problem `json:",omitempty"`
	Outline  Outline          `json:",omitzero"`
	Picture  Picture          `json:",omitzero"`
}

// Outline describes a file's text.
type Outline struct {
	// Note tells a model how to read the text. It holds no word of the file.
	Note string
	// Omissions say what is left out or may be wrong, apart from the doubts about single parts. They hold no word of the file.
	Omissions []string
	// Incomplete says that the file may hold words that are not in the text.
	Incomplete bool
	// Illustrated says that it has pictures, which could hold words too.
	Illustrated bool
	Parts       []Part
	// Encoding names the encoding of a text file that is neither UTF-8 nor UTF-16.
	Encoding string
}

// PartKind is what a document is divided into.
type PartKind string

// The kinds of parts.
const (
	Page  PartKind = "page"
	Slide PartKind = "slide"
	Sheet PartKind = "sheet"
)

// Part is a page, a slide or a sheet. A sheet's name stands only in its heading, so that masking the text covers it.
type Part struct {
	Kind PartKind
	// Number counts from 1.
	Number int
	// Line is the line of the text that holds the part's heading, counted from 1. The part lasts until the next one.
	Line  int
	Doubt Doubt `json:",omitempty"`
}

// Doubt is a reason not to trust a page's text, in words that follow "Page 3:".
type Doubt string

// The doubts.
const (
	Scanned     Doubt = "a scan or drawing, whose words are not in the text"
	Pictured    Doubt = "has a large picture, whose words are not in the text"
	Struck      Doubt = "has a line through some words or figures, which the text does not mark"
	Recognised  Doubt = "a scan whose words were recognised by a machine, and may be wrong"
	Garbled     Doubt = "some characters could not be read, so the text may be wrong"
	Overprinted Doubt = "has text printed over other text, so words or figures may be repeated or broken"
	Vertical    Doubt = "is written downwards, so words or figures may be missing or out of order"
	Damaged     Doubt = "damaged, and could not be read"
)

// Picture describes a drawn picture.
type Picture struct {
	MIME          string
	Width, Height int
	// Taken is when a photo was taken by its camera's clock, such as "2026-03-14 09:30", or empty.
	Taken string
	// Pages is how many pages a PDF has, and Frames how many pictures an animation or a TIFF file holds.
	Pages, Frames int
}

type frame[T any] struct {
	Head T
	Size int
}

// Send writes one message.
func Send[T any](w io.Writer, head T, body []byte) error {
	line, err := json.Marshal(frame[T]{head, len(body)}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if _, err = w.Write(append(line, '\n')); err == nil && len(body) > 0 {
		_, err = w.Write(body)
	}
	return err
}

// Receive reads one message.
func Receive[T any](r *bufio.Reader) (head T, body []byte, err error) {
	head, size, err := ReceiveHead[T](r)
	if err != nil {
		return head, nil, err
	}
	body = make([]byte, size)
	_, err = io.ReadFull(r, body)
	return head, body, err
}

// ReceiveHead reads a message up to its body, whose size it returns.
func ReceiveHead[T any](r *bufio.Reader) (head T, size int, err error) {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return head, 0, err
	}
	var f frame[T]
	if err := json.Unmarshal(line, &f); err != nil {
		return head, 0, err
	}
	if f.Size < 0 || f.Size > limits.DocumentBytes {
		return head, 0, fmt.Errorf("a message of %d bytes is too large", f.Size)
	}
	return f.Head, f.Size, nil
}
