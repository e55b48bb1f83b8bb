package opener

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy/problem"
)

// documents are the kinds of file that their usual programs only display. Scripts, web pages, SVG pictures,
// archives and the office formats that can hold macros are left out on purpose.
var documents = strings.Fields(`.txt .md .log .csv .tsv .json .yaml .yml .toml .pdf .docx .xlsx .pptx
	.png .jpg .jpeg .gif .webp .bmp .tif .tiff .heic .mp3 .m4a .wav .flac .ogg .mp4 .mov .webm`)

// programStarts are the first bytes of scripts and programs.
var programStarts = []string{"#!", "\x7fELF", "MZ", "[Desktop Entry]"}

// sniffBytes is as much as [http.DetectContentType] looks at.
const sniffBytes = 512

// IsDocument reports whether a file can be opened with no risk that something in it runs.
// Desktops differ in whether they go by a file's name, its mode or its content, so all three must be harmless.
func IsDocument(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 != 0 || !slices.Contains(documents, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, sniffBytes))
	kind := http.DetectContentType(start)
	return err == nil && !strings.Contains(kind, "html") && !strings.Contains(kind, "xml") && !bytes.Contains(start, []byte("<svg")) &&
		!slices.ContainsFunc(programStarts, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) })
}

// OpenDocument opens a file, given by its absolute path, in its usual program. It refuses any but a document.
func OpenDocument(path string) error {
	if !filepath.IsAbs(path) || !IsDocument(path) {
		return problem.New("Show it in its folder, and open it yourself.", "%q is not a kind of file that Assent opens.", path)
	}
	if err := launch(path); err != nil {
		return problem.New("Show it in its folder, and open it yourself.", "%q could not be opened (%w).", path, err)
	}
	return nil
}

// ShowInFolder opens the file manager at the folder that holds an absolute path.
func ShowInFolder(path string) error {
	if err := reveal(path); err != nil {
		return problem.New("Open the folder yourself.", "%q could not be shown (%w).", filepath.Dir(path), err)
	}
	return nil
}
