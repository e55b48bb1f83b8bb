package read

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // for mail that is not UTF-8
	"github.com/emersion/go-message/mail"
	"golang.org/x/text/encoding/unicode"
)

const mailNote = "This is the mail's text, followed by that of its attachments."

// deepestMail bounds mail within mail, and parts within parts.
const deepestMail = 8

func (f File) readMail(out *output) error {
	out.Note = mailNote
	data := bytes.TrimPrefix(f.Data, []byte("\uFEFF"))
	if !bytes.HasPrefix(data, []byte("From ")) {
		return f.readMessage(data, out)
	}
	// A mailbox starts each mail with such a line, and marks any other as ">From".
	for one := range bytes.SplitSeq(data, []byte("\nFrom ")) {
		f.Progress("Reading the mailbox.")
		if _, one, _ = bytes.Cut(one, []byte("\n")); f.readMessage(one, out) != nil {
			out.miss("Some mails are damaged, and are left out.")
		}
	}
	return nil
}

func (f File) readMessage(data []byte, out *output) error {
	entity, err := message.Read(bytes.NewReader(data))
	if entity == nil {
		return damaged(errors.New("its headers are not those of a mail"))
	}
	for _, name := range []string{"From", "To", "Cc", "Bcc", "Date", "Subject"} {
		value, _ := entity.Header.Text(name) // What cannot be decoded comes back as it is.
		out.header(name, value)
	}
	out.line("")
	f.readEntity(entity, err, 0, out)
	return nil
}

func (o *output) header(name, value string) {
	if value != "" {
		o.line(name + ": " + oneLine(value))
	}
}

// readEntity adds one part of a mail. Unknown is the error with which the part was opened, if its encoding is not known.
func (f File) readEntity(entity *message.Entity, unknown error, depth int, out *output) {
	const harmed = "A part of the mail is damaged, and may be missing or wrong."
	kind, _, _ := entity.Header.ContentType()
	if parts := entity.MultipartReader(); parts != nil && depth < deepestMail {
		// Of a body's alternatives, the last is the one that mail programs show. An invitation's calendar is among them, but is no body.
		body, others := &output{}, &output{}
		for {
			part, err := parts.NextPart()
			if part == nil {
				if !errors.Is(err, io.EOF) {
					out.miss(harmed)
				}
				break
			}
			read := &output{}
			f.readEntity(part, err, depth+1, read)
			own, _, _ := part.Header.ContentType()
			if kind != "multipart/alternative" || !isBody(own) {
				others.include(read)
			} else if read.text.Len() > 0 || body.text.Len() == 0 {
				body = read
			}
		}
		out.include(body)
		out.include(others)
		return
	}
	body, err := io.ReadAll(entity.Body)
	if err != nil || unknown != nil {
		out.miss(harmed)
	}
	name, _ := (&mail.AttachmentHeader{Header: entity.Header}).Filename()
	switch {
	case kind == "message/rfc822":
		f.readAttachment(cmp.Or(strings.TrimSuffix(name, ".eml"), "mail")+".eml", body, out)
	case kind == "text/html":
		if readHTML(anyText(body), out) != nil {
			out.miss(harmed)
		}
	case name == "" && (kind == "" || strings.HasPrefix(kind, "text/")):
		out.paragraph(strings.TrimSpace(anyText(body)))
	default:
		f.readAttachment(name, body, out)
	}
}

func isBody(kind string) bool {
	return kind == "text/plain" || strings.HasSuffix(kind, "html") || strings.HasPrefix(kind, "multipart/")
}

// anyText decodes text that does not say which encoding it has.
func anyText(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	text, _ := decode(data)
	return text
}

func (o *output) include(part *output) {
	o.write(part.text.String())
	for _, omission := range part.Omissions {
		o.omit("%s", omission)
	}
	o.Incomplete, o.pictures = o.Incomplete || part.Incomplete, o.pictures+part.pictures
}

func (f File) readAttachment(name string, data []byte, out *output) {
	f.Name, f.Data, f.depth = name, data, f.depth+1
	if f.depth <= deepestMail {
		if text, outline, err := f.Text(); err == nil {
			out.line(fmt.Sprintf("[Attachment %q]", name))
			out.paragraph(strings.TrimSpace(string(text)))
			if outline.Incomplete {
				out.miss("Some of the text of an attachment is missing or doubtful.")
			}
			return
		}
	}
	out.paragraph(fmt.Sprintf("[Attachment %q, not read]", name))
	out.miss("Some attachments, such as pictures, were not read.")
}

// outlookProperties is the stream that every .msg file has. Microsoft's [MS-OXPROPS] gives the numbers of the properties.
const outlookProperties = "__properties_version1.0"

func (f File) readOutlook(all streams, out *output) {
	const prefix, wide, narrow, raw = "__substg1.0_", "001f", "001e", "0102"
	property := func(folder, number string) string {
		if data := all[folder+prefix+number+wide]; data != nil {
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data)
			return strings.TrimRight(string(text), "\x00")
		}
		return strings.TrimRight(anyText(all[folder+prefix+number+narrow]), "\x00")
	}
	out.Note = mailNote
	out.header("From", property("", "0c1a")+" "+cmp.Or(property("", "5d01"), property("", "0c1f")))
	out.header("To", property("", "0e04"))
	out.header("Cc", property("", "0e03"))
	out.header("Date", outlookDate(all[outlookProperties]))
	out.header("Subject", property("", "0037"))
	out.line("")
	page := cmp.Or(anyText(all[prefix+"1013"+raw]), property("", "1013"))
	if body := property("", "1000"); body != "" {
		out.paragraph(body)
	} else if page == "" || readHTML(page, out) != nil {
		out.miss("The mail's body is empty, or is in a form that Assent cannot read.")
	}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		folder, ok := strings.CutSuffix(path, outlookProperties)
		if ok && strings.HasPrefix(folder, "__attach") && strings.Count(folder, "/") == 1 {
			name := cmp.Or(property(folder, "3707"), property(folder, "3001"))
			if data := all[folder+prefix+"3701"+raw]; data != nil {
				f.readAttachment(name, data, out)
			} else {
				out.miss("Mails that are attached to this one are left out.")
			}
		}
	}
}

// outlookDate finds the time of sending among the properties of fixed size, which take 16 bytes each after a header.
func outlookDate(properties []byte) string {
	const header, sent, ticks, from1601 = 32, 0x00390040, 10_000_000, 11_644_473_600
	for entry := range slices.Chunk(properties[min(header, len(properties)):], 16) {
		if len(entry) == 16 && binary.LittleEndian.Uint32(entry) == sent {
			return time.Unix(int64(binary.LittleEndian.Uint64(entry[8:])/ticks)-from1601, 0).UTC().Format(time.RFC1123Z)
		}
	}
	return ""
}
