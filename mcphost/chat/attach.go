package chat

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

// attached is an attachment as it was read. It is stored with its message, so a
// later change to the file does not change the conversation.
type attached struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
	// Files holds images, and a PDF for the models that read one themselves.
	Files []model.File `json:"files,omitempty"`
	// Note is what Assent says about the pictures in Files.
	Note string `json:"note,omitempty"`
	// Notices tell the user what in it is doubtful or was left out.
	Notices []string `json:"notices,omitempty"`
	// Source says which file it is, so that the model does not replace one that it has only in part.
	Source result.Source `json:"source,omitzero"`
	// Call is the id of the call that fetched it. The gate has then wrapped Text.
	Call   string `json:"call,omitempty"`
	Prompt bool   `json:"prompt,omitzero"`
}

const pdfType = "application/pdf"

// forModel returns what an attachment adds to its message.
func (a attached) forModel() (string, []model.File) {
	intro := strings.TrimRight(fmt.Sprintf("\n\nThe user attached %q. %s", a.Name, a.Note), " ")
	switch {
	case a.Prompt:
		return "\n\nThe user picked this prompt from a server, and asks you to carry it out:\n" + a.Text, a.Files
	case a.Call != "":
		return "\n\nThe user attached this from a server:\n" + a.Text, a.Files
	case len(a.Files) == 0, a.Text != "" && a.Files[0].MIME != pdfType:
		return intro + "\n" + result.Untrusted("file "+a.Name, a.Text), a.Files
	}
	file := a.Files[0]
	if file.MIME == pdfType {
		file.Text = result.Untrusted("file "+a.Name, a.Text)
	}
	return intro + " Its content is untrusted.", []model.File{file}
}

// inheritedAttachments returns what a message takes over from the one that it replaces.
func (t *turn) inheritedAttachments(m Message) (kept []attached, err error) {
	if m.Replaces == 0 {
		return nil, nil
	}
	replaced, err := t.log.entriesFrom(m.Replaces)
	if err != nil {
		return nil, err
	}
	for i, a := range replaced[0].Attached {
		if !slices.Contains(m.Removes, i) {
			kept = append(kept, a)
		}
	}
	return kept, nil
}

func (t *turn) attach(ctx context.Context, attachments []Attachment) ([]attached, error) {
	if len(attachments) > limits.Attachments {
		return nil, problem.New("Attach fewer, or add their folder under Folders.", "A message can have at most %d attachments.",
			limits.Attachments)
	}
	workspace, reader := t.conversation.Workspace, document.Reader{Data: t.store.Dir(), Progress: t.feed.wait}
	all := make([]attached, len(attachments))
	for i, a := range attachments {
		var err error
		if a.Call != "" {
			all[i], err = t.attachResult(workspace, a)
		} else if all[i], err = a.read(ctx, reader); err == nil {
			err = t.mask(workspace, &all[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// mask hides a file's secrets as if a tool had read it. A PDF that holds one goes as text alone.
func (c *Chat) mask(workspace string, a *attached) error {
	mask, err := c.masker(workspace, "")
	if err != nil {
		return err
	}
	if masked := mask(a.Text); masked != a.Text {
		a.Text, a.Files, a.Note, a.Source.Whole = masked, nil, "", false
	}
	return nil
}

// attachResult attaches the result of a call that succeeded in this workspace.
func (c *Chat) attachResult(workspace string, a Attachment) (attached, error) {
	record, err := c.store.Get(a.Call)
	if err != nil || record.Workspace != workspace || record.Status != policy.Succeeded {
		return attached{}, problem.New("Remove it, and fetch it again.", "%q is not a result from this workspace.", a.Name)
	}
	reply := c.gate.Recall(a.Call)
	return attached{Name: cmp.Or(a.Name, record.Tool), Text: reply.Text, Files: images(reply), Call: a.Call, Prompt: a.Prompt}, nil
}

// read takes in a file. Its content decides what it is, not its name.
func (a Attachment) read(ctx context.Context, reader document.Reader) (attached, error) {
	if a.Path != "" {
		a.Name = cmp.Or(a.Name, filepath.Base(a.Path))
	}
	a.Name = cmp.Or(a.Name, "Pasted file")
	data, err := a.bytes()
	if err != nil {
		return attached{}, err
	}
	if document.IsPicture(data) {
		picture, err := reader.Picture(ctx, a.Name, data, 1, limits.PictureSide)
		read := attached{Name: a.Name, Files: []model.File{{Name: a.Name, MIME: picture.MIME, Data: picture.Data}}}
		read.Note, read.Notices = picture.Caption(), picture.Notices()
		return read, err
	}
	text, err := reader.Read(ctx, a.Name, data)
	if err != nil {
		return attached{}, err
	}
	if len(text.Content) > limits.AttachedTextBytes {
		return attached{}, a.tooLarge(readInParts, "text", limits.AttachedTextBytes)
	}
	read := attached{Name: a.Name, Text: text.Content, Notices: text.Notices(),
		Source: result.Source{Version: workspace.Version(data), Whole: text.CanBeRewritten()}}
	if a.Path != "" {
		read.Source.Path, _ = filepath.EvalSymlinks(a.Path) // It has just been read.
	}
	if note := strings.TrimSpace(text.Note + " " + strings.Join(read.Notices, " ")); note != "" {
		read.Text = "[" + note + "]\n" + read.Text
	}
	if document.IsPDF(a.Name, data) {
		read.addPages(ctx, reader, data, text)
	}
	return read, nil
}

// addPages lets the model see a PDF. Where a few pages are scans or doubtful, they go as
// pictures, which more models take than PDFs. Otherwise the file goes to those that take it.
func (a *attached) addPages(ctx context.Context, reader document.Reader, data []byte, text document.Text) {
	var drawn []string
	if doubtful := text.DoubtfulPages(); len(doubtful) <= limits.AttachedPages {
		for _, page := range doubtful {
			// The text's notices already name a page that cannot be drawn.
			if picture, err := reader.Picture(ctx, a.Name, data, page, limits.PictureSide); err == nil {
				a.Files = append(a.Files, model.File{Name: a.Name, MIME: picture.MIME, Data: picture.Data})
				drawn = append(drawn, strconv.Itoa(page))
			}
		}
	}
	if len(drawn) == 0 {
		a.Files = []model.File{{Name: a.Name, MIME: pdfType, Data: data, Pages: len(text.Parts)}}
		return
	}
	a.Note = "These of its pages come as pictures too: " + strings.Join(drawn, ", ") + "."
}

const readInParts = "Add its folder under Folders, so that the model can read it in parts."

func (a Attachment) tooLarge(remedy, what string, limit int) error {
	return problem.New(remedy, "%q is too large to attach: the limit for %s is %.3g MiB.", a.Name, what, float64(limit)/(1<<20))
}

func (a Attachment) bytes() ([]byte, error) {
	if a.Path == "" {
		if base64.StdEncoding.DecodedLen(len(a.Data)) > limits.AttachmentBytes+2 { // padding counts for up to two
			return nil, a.tooLarge(readInParts, "a file", limits.AttachmentBytes)
		}
		data, err := base64.StdEncoding.DecodeString(a.Data)
		if err != nil {
			return nil, problem.New("Paste it again.", "%q did not arrive whole.", a.Name)
		}
		return data, nil
	}
	info, err := os.Stat(a.Path)
	switch {
	case err != nil:
		return nil, a.unreadable(err)
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, problem.New("Attach a file, or add a folder under Folders.", "%q is not a file.", a.Name)
	case info.Size() > limits.AttachmentBytes:
		return nil, a.tooLarge(readInParts, "a file", limits.AttachmentBytes)
	}
	f, err := os.Open(a.Path)
	if err != nil {
		return nil, a.unreadable(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limits.AttachmentBytes))
	if err != nil {
		return nil, a.unreadable(err)
	}
	return data, nil
}

func (a Attachment) unreadable(err error) error {
	return problem.New("Check that it is still there and that you can open it.", "%q cannot be read: %w.", a.Name, err)
}
