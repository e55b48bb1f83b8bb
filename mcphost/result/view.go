package result

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// View says that a call's result can be shown in its tool's view.
type View struct {
	URI string `json:"uri"`
	// Ended is when the call ended.
	Ended time.Time `json:"ended"`
}

// ForView is what only a view is given of a call. Both parts are masked JSON.
type ForView struct {
	Arguments string `json:"arguments,omitempty"`
	Meta      string `json:"meta,omitempty"`
}

// viewBlock is a block in the protocol's own form.
type viewBlock struct {
	Type     string     `json:"type,omitempty"`
	Text     *string    `json:"text,omitzero"`
	Data     string     `json:"data,omitempty"`
	Blob     string     `json:"blob,omitempty"`
	MIME     string     `json:"mimeType,omitempty"`
	URI      string     `json:"uri,omitempty"`
	Name     *string    `json:"name,omitzero"`
	Resource *viewBlock `json:"resource,omitzero"`
}

// AsToolResult returns the masked result in the form of a server's answer to a call.
func (r Result) AsToolResult(failed bool) ([]byte, error) {
	answer := struct {
		Content    []viewBlock    `json:"content"`
		Structured jsontext.Value `json:"structuredContent,omitzero"`
		IsError    bool           `json:"isError,omitzero"`
		Meta       jsontext.Value `json:"_meta,omitzero"`
	}{IsError: failed}
	if r.ForView.Meta != "" {
		answer.Meta = []byte(r.ForView.Meta)
	}
	var files []string
	for i, block := range r.Blocks {
		if block.Data != "" {
			files = append(files, dataOfPart(i+1), block.Data)
		}
	}
	withFiles := strings.NewReplacer(files...).Replace
	for _, block := range r.Blocks {
		if block.Text = withFiles(block.Text); block.Kind == BlockJSON {
			answer.Structured = []byte(block.Text)
		} else {
			answer.Content = append(answer.Content, block.forView())
		}
	}
	return json.Marshal(answer, rawjson.Lenient())
}

// AsResource returns the masked result in the form of a server's answer to the reading of a resource.
func (r Result) AsResource() ([]byte, error) {
	var contents []viewBlock
	for _, block := range r.Blocks {
		contents = append(contents, *block.asResource())
	}
	return json.Marshal(map[string]any{"contents": contents}, jsontext.AllowInvalidUTF8(true))
}

// dataOfPart stands in a result's texts for the base64 of one of its blocks, counting from one.
func dataOfPart(n int) string { return fmt.Sprintf("[the data of part %d]", n) }

func (b Block) forView() viewBlock {
	switch {
	case b.Kind == BlockText:
		return viewBlock{Type: "text", Text: &b.Text}
	case b.Kind == BlockLink:
		return viewBlock{Type: "resource_link", URI: b.URI, Name: &b.Name, MIME: b.MIME}
	case b.URI != "" || b.Data == "":
		return viewBlock{Type: "resource", Resource: b.asResource()}
	case b.Kind == BlockAudio:
		return viewBlock{Type: "audio", Data: b.Data, MIME: b.MIME}
	}
	return viewBlock{Type: "image", Data: b.Data, MIME: b.MIME}
}

func (b Block) asResource() *viewBlock {
	if b.Data != "" {
		return &viewBlock{URI: b.URI, MIME: b.MIME, Blob: b.Data}
	}
	return &viewBlock{URI: b.URI, MIME: b.MIME, Text: &b.Text}
}
