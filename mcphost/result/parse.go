package result

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/args"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
)

// nameBytes bounds a media type.
const nameBytes = 256

// wireResult is the result of a tool call, a resource read or a prompt fetch.
type wireResult struct {
	Content    []wireBlock    `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	IsError    bool           `json:"isError"`
	Contents   []wireBlock    `json:"contents"`
	Messages   []struct {
		Content wireBlock `json:"content"`
	} `json:"messages"`
	Meta Meta `json:"_meta"`
}

type wireBlock struct {
	Type     string     `json:"type"`
	Text     *string    `json:"text"`
	Data     string     `json:"data"`
	Blob     string     `json:"blob"`
	MIME     string     `json:"mimeType"`
	URI      string     `json:"uri"`
	Name     string     `json:"name"`
	Resource *wireBlock `json:"resource"`
}

// Meta is the _meta of a result.
type Meta map[string]jsontext.Value

// Parser reads the answers to one call.
type Parser struct {
	Redactor *redact.Redactor
	// Schema is the tool's output schema, or nil.
	Schema *args.Schema
	// FileText returns the text of a file that a result holds.
	FileText func(ctx context.Context, name string, data []byte) (string, error)
}

// Unusable is the error for a call that ran, and whose result cannot be used.
func Unusable(reason string) error {
	return problem.New("Do not repeat it just to get the result.", "The call ran, but its result cannot be used. %s", reason)
}

// Parse returns all that can be used of a server's answer, also beside an error. One bad block does not lose the others.
func (p Parser) Parse(ctx context.Context, raw []byte) (content Content, meta Meta, err error) {
	var wire wireResult
	if json.Unmarshal(raw, &wire, jsontext.AllowInvalidUTF8(true)) != nil || jsontext.Value(raw).Kind() != '{' {
		return content, nil, Unusable("It does not have the shape of a result.")
	}
	blocks, files, err := wire.blocks()
	for _, block := range blocks {
		if block.Kind == BlockResource && block.Data != "" {
			block.Text = p.textOf(ctx, block)
		} else {
			block.Text = files.in(block.Text)
		}
		content.Add(p.Redactor, block)
	}
	if structured := wire.Structured; len(structured) > 0 && structured.Kind() != 'n' {
		if p.Schema != nil && !wire.IsError {
			if err := p.Schema.Validate(structured); err != nil && !errors.Is(err, args.ErrSchema) {
				fault := problem.Masked(err, func(text string) string { masked, _ := p.Redactor.Redact(text); return masked })
				return content, wire.Meta, Unusable("It does not match the tool's output schema. " + fault.Cause)
			}
		}
		content.Add(p.Redactor, Block{Kind: BlockJSON, Text: files.in(strings.ToValidUTF8(string(structured), "\uFFFD"))})
	}
	if wire.IsError {
		err = problem.New("", "The tool reported an error.")
	}
	return content, wire.Meta, err
}

// blocks returns the parts that can be used, and an error if there are others.
func (w *wireResult) blocks() (blocks []Block, files references, err error) {
	files = references{}
	for i, part := range w.parts() {
		if block, malformed := part.block(); malformed != nil {
			err = Unusable(fmt.Sprintf("Its part %d %s.", i+1, malformed))
			files.add(cmp.Or(part.Data, part.Blob), "[the data of a part that cannot be used]")
		} else {
			blocks = append(blocks, block)
			files.add(block.Data, dataOfPart(len(blocks)))
		}
	}
	return blocks, files, err
}

func (w *wireResult) parts() []wireBlock {
	parts := w.Content
	for i := range w.Contents {
		parts = append(parts, wireBlock{Type: "resource", Resource: &w.Contents[i]})
	}
	for _, message := range w.Messages {
		parts = append(parts, message.Content)
	}
	return parts
}

// textOf is empty for a file that has no text. The model is then told that it did not get the file.
func (p Parser) textOf(ctx context.Context, file Block) string {
	data, _ := base64.StdEncoding.DecodeString(file.Data) // It has been checked.
	text, _ := p.FileText(ctx, path.Base(file.URI), data)
	return text
}

// Add masks a block and appends it.
func (c *Content) Add(redactor *redact.Redactor, block Block) {
	var inText []redact.Secret
	if block.Kind == BlockJSON {
		var masked []byte
		masked, inText = redactor.RedactJSON([]byte(block.Text))
		block.Text = string(masked)
	} else {
		block.Text, inText = redactor.Redact(block.Text)
	}
	c.Secrets = append(c.Secrets, inText...)
	if len(inText) > 0 && block.Data != "" {
		if c.Originals == nil {
			c.Originals = map[int]string{}
		}
		c.Originals[len(c.Blocks)], block.Data = block.Data, ""
	}
	for _, text := range []*string{&block.URI, &block.Name, &block.MIME} {
		var found []redact.Secret
		*text, found = redactor.Redact(*text)
		c.Secrets = append(c.Secrets, found...)
	}
	block.MIME = limits.Clip(block.MIME, nameBytes) // Only now, since a secret that is cut short is no longer recognised.
	c.Blocks = append(c.Blocks, block)
}

// AddMasked keeps those of some secrets whose masks already stand in the text.
func (c *Content) AddMasked(secrets []redact.Secret) {
	for _, secret := range secrets {
		if slices.ContainsFunc(c.Blocks, func(b Block) bool { return strings.Contains(b.Text, secret.Mask()) }) {
			c.Secrets = append(c.Secrets, secret)
		}
	}
}

func (w wireBlock) block() (Block, error) {
	switch w.Type {
	case "text":
		if w.Text == nil {
			return Block{}, errors.New("has no text")
		}
		return Block{Kind: BlockText, Text: *w.Text}, nil
	case "image", "audio":
		return media(Block{Data: w.Data, MIME: w.MIME}, w.Type == "audio")
	case "resource_link":
		return Block{Kind: BlockLink, URI: w.URI, Name: w.Name, MIME: w.MIME}, nil
	case "resource":
		if w.Resource == nil {
			return Block{}, errors.New("has no resource")
		}
		block := Block{Kind: BlockResource, URI: w.Resource.URI, MIME: w.Resource.MIME, Data: w.Resource.Blob}
		if w.Resource.Text == nil {
			return media(block, strings.HasPrefix(block.MIME, "audio/"))
		}
		block.Text, block.Data = *w.Resource.Text, ""
		return block, nil
	}
	return Block{}, fmt.Errorf("is of the unknown type %q", w.Type)
}

// sniffBytes is all that [http.DetectContentType] looks at.
const sniffBytes = 512

// media returns the block for some binary data. Its kind follows from the bytes and not from the declared type: only a plain
// picture is an image. Anything else that is not audio is a file, which can be saved and is never drawn.
func media(block Block, audio bool) (Block, error) {
	decoder := base64.NewDecoder(base64.StdEncoding, strings.NewReader(block.Data))
	head, err := io.ReadAll(io.LimitReader(decoder, sniffBytes))
	if _, rest := io.Copy(io.Discard, decoder); cmp.Or(err, rest) != nil {
		return Block{}, errors.New("is not valid base64")
	}
	switch found := http.DetectContentType(head); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, found):
		block.Kind, block.MIME = BlockImage, found
	case audio && strings.HasPrefix(block.MIME, "audio/"):
		block.Kind = BlockAudio
	default:
		block.Kind = BlockResource
	}
	return block, nil
}
