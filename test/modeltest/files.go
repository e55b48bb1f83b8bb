package modeltest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/gif"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // likewise
	"regexp"
	"slices"
	"strings"

	_ "golang.org/x/image/webp" // likewise
)

func imageTypes() []string { return []string{"image/png", "image/jpeg", gifType, "image/webp"} }

const pdfType, gifType = "application/pdf", "image/gif"

type file struct {
	kind string
	data []byte
}

// addFile notes a file, given as a data URL.
func (m *Message) addFile(dataURL string, allowed ...string) error {
	kind, encoded, _ := strings.Cut(strings.TrimPrefix(dataURL, "data:"), ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || encoded == "" || !slices.Contains(allowed, kind) {
		return fmt.Errorf("invalid or unsupported file of type %.40q", kind)
	}
	m.Files, m.files = append(m.Files, kind), append(m.files, file{kind, data})
	return nil
}

// checkFiles applies the limits that count every file of a request, however old its message.
func (r *Request) checkFiles(o Options) error {
	var files []file
	for _, m := range r.Messages {
		files = append(files, m.files...)
	}
	switch {
	case o.API == "anthropic":
		return anthropicFiles(files, len(r.Body))
	case o.Provider == "gemini":
		return geminiFiles(files, len(r.Body))
	case o.Provider == "openrouter":
		return errors.Join(anthropicFiles(files, len(r.Body)), geminiFiles(files, len(r.Body)))
	}
	return openAIFiles(files)
}

// pdfPage finds the pages of a PDF whose objects are not compressed.
var pdfPage = regexp.MustCompile(`/Type\s*/Page\b`)

func anthropicFiles(files []file, requestBytes int) error {
	var images, side, pages int
	for _, f := range files {
		if f.kind != pdfType {
			size, _, _ := image.DecodeConfig(bytes.NewReader(f.data))
			images, side = images+1, max(side, size.Width, size.Height)
			continue
		}
		if bytes.Contains(f.data, []byte("/Encrypt")) {
			return errors.New("a PDF is encrypted")
		}
		pages += len(pdfPage.FindAllIndex(f.data, -1))
	}
	switch {
	case requestBytes > 32e6:
		return errors.New("the request is over 32 MB")
	case images > 100, pages > 100:
		return errors.New("the request has over 100 images, or over 100 PDF pages")
	case side > 8000, side > 2000 && images > 20:
		return fmt.Errorf("a side of %d pixels is too long in a request with %d images", side, images)
	}
	return nil
}

func geminiFiles(files []file, requestBytes int) error {
	switch {
	case requestBytes > 20e6:
		return errors.New("the request is over 20 MB")
	case slices.ContainsFunc(files, func(f file) bool { return f.kind == gifType }):
		return errors.New("unsupported MIME type: " + gifType)
	}
	return nil
}

func openAIFiles(files []file) error {
	total := 0
	for _, f := range files {
		if all, err := gif.DecodeAll(bytes.NewReader(f.data)); err == nil && len(all.Image) > 1 {
			return errors.New("a GIF is animated")
		}
		if total += len(f.data); total > 50e6 {
			return errors.New("the files are over 50 MB in all")
		}
	}
	return nil
}
