// Package views reads what a server says under the MCP Apps extension: which tools have a view, who may call
// each tool, and a view's HTML with the sites that it asks for. It trusts none of it, and reaches no server.
package views

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Capability is the member of a client's "extensions" that declares views.
const Capability = `"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}`

// Tool is what a tool's definition says about views. The zero value is a tool that says nothing.
type Tool struct {
	// URI names the view that shows the tool's results, or is empty.
	URI string
	// ViewOnly hides the tool from everyone but its server's views, and ModelOnly hides it from those.
	ViewOnly, ModelOnly bool
}

// OfTool reads a tool's definition.
func OfTool(definition []byte) Tool {
	if !bytes.Contains(definition, []byte(`"ui`)) {
		return Tool{} // Nearly every tool, and this is on the way to each launch.
	}
	var d struct {
		Meta struct {
			UI struct {
				URI        any            `json:"resourceUri"`
				Visibility jsontext.Value `json:"visibility"`
			} `json:"ui"`
			FlatURI any `json:"ui/resourceUri"`
		} `json:"_meta"`
	}
	if json.Unmarshal(definition, &d) != nil {
		return Tool{}
	}
	var tool Tool
	for _, given := range []any{d.Meta.FlatURI, d.Meta.UI.URI} {
		if uri, _ := given.(string); strings.HasPrefix(uri, "ui://") {
			tool.URI = uri
		}
	}
	if visibility := d.Meta.UI.Visibility; len(visibility) > 0 && visibility.Kind() != 'n' {
		var callers []string
		_ = json.Unmarshal(visibility, &callers) // A list that cannot be read names nobody.
		tool.ViewOnly, tool.ModelOnly = !slices.Contains(callers, "model"), !slices.Contains(callers, "app")
	}
	return tool
}

// WithoutUI returns a tool's definition, whose members are sorted, less what it says about views.
func WithoutUI(definition []byte) []byte {
	var tool, meta map[string]jsontext.Value
	if json.Unmarshal(definition, &tool) != nil || json.Unmarshal(tool["_meta"], &meta) != nil {
		return definition
	}
	delete(meta, "ui")
	delete(meta, "ui/resourceUri")
	if tool["_meta"], _ = json.Marshal(meta, json.Deterministic(true)); len(meta) == 0 { // What was just read can be written.
		delete(tool, "_meta")
	}
	rest, _ := json.Marshal(tool, json.Deterministic(true))
	return rest
}

// URIs returns the views that some tools name, each once.
func URIs[T ~[]byte](tools []T) (uris []string) {
	for _, tool := range tools {
		if uri := OfTool(tool).URI; uri != "" {
			uris = append(uris, uri)
		}
	}
	slices.Sort(uris)
	return slices.Compact(uris)
}

// Summary stands for a view in a pin. Two views with equal summaries do the same. Its field names are a format.
type Summary struct {
	// HTML is the SHA-256 of the view's HTML.
	HTML string `json:"html"`
	// Connect are the origins that it asks to exchange data with, and Load those that it asks for scripts, styles and media from.
	Connect []string `json:"connect,omitempty"`
	Load    []string `json:"load,omitempty"`
}

// Sites returns all the origins that the view asks for.
func (s Summary) Sites() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Connect, s.Load))))
}

// Page is a view as its server gave it.
type Page struct {
	Summary
	HTML []byte
}

// Listed is what review learns of a view: its summary, or why it cannot be used.
type Listed struct {
	URI string
	Summary
	Err error
}

type content struct {
	URI  string `json:"uri"`
	MIME string `json:"mimeType"`
	Text string `json:"text"`
	Blob string `json:"blob"`
	Meta struct {
		UI struct {
			CSP struct {
				Connect []string `json:"connectDomains"`
				Load    []string `json:"resourceDomains"`
			} `json:"csp"`
		} `json:"ui"`
	} `json:"_meta"`
}

const tellAuthor = "Tell the server's author."

// Read takes a view from the server's answer to the reading of its URI.
func Read(uri string, answer []byte) (Page, error) {
	var read struct {
		Contents []content `json:"contents"`
	}
	if json.Unmarshal(answer, &read, jsontext.AllowInvalidUTF8(true)) != nil || len(read.Contents) == 0 {
		return Page{}, problem.New(tellAuthor, "The server's answer does not have the shape of a view.")
	}
	c := read.Contents[max(0, slices.IndexFunc(read.Contents, func(c content) bool { return c.URI == uri }))]
	if kind, parameters, _ := mime.ParseMediaType(c.MIME); kind != "text/html" || parameters["profile"] != "mcp-app" {
		return Page{}, problem.New(tellAuthor, "The view has the type %.60q, and not text/html;profile=mcp-app.", cmp.Or(c.MIME, "none"))
	}
	html, err := base64.StdEncoding.DecodeString(c.Blob)
	if c.Text != "" {
		html, err = []byte(c.Text), nil
	}
	summary := Summary{Connect: origins(c.Meta.UI.CSP.Connect), Load: origins(c.Meta.UI.CSP.Load)}
	switch {
	case err != nil || len(html) == 0:
		return Page{}, problem.New(tellAuthor, "The view has no HTML.")
	case len(html) > limits.ViewBytes:
		return Page{}, problem.New(tellAuthor, "The view is larger than %d MiB.", limits.ViewBytes>>20)
	case len(summary.Sites()) > limits.ViewSites:
		return Page{}, problem.New(tellAuthor, "The view asks for more than %d sites.", limits.ViewSites)
	}
	summary.HTML = fmt.Sprintf("%x", sha256.Sum256(html))
	return Page{summary, html}, nil
}
