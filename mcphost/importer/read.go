package importer

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Read previews a configuration file or a .mcpb bundle. It reads no other file.
func Read(path string) (Preview, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Preview{}, err
	}
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".mcpb" || extension == ".dxt" || extension == ".zip" {
		return readBundle(path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Preview{}, problem.New("Choose the configuration file inside it.", "%s is a folder.", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Preview{}, problem.New("Check the file's name and permissions.", "The file could not be opened: %w.", err)
	}
	defer file.Close()
	text, err := readText(file, path)
	if err != nil {
		return Preview{}, err
	}
	if extension == ".md" || strings.HasPrefix(strings.TrimSpace(text), "```") {
		text = unfence(text)
	}
	root, err := decode(text, extension, path)
	if err != nil {
		return Preview{}, err
	}
	return newSource(path, root).preview()
}

func readText(r io.Reader, name string) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, limits.ConfigBytes+1))
	if err != nil {
		return "", problem.New("Check that the file is whole and readable.", "%s could not be read: %w.", name, err)
	}
	if len(data) > limits.ConfigBytes {
		return "", tooLarge(name)
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		before, _, _ := bytes.Cut(text, []byte{0})
		return "", problem.New("Save it as UTF-8.", "%s is not UTF-8 text, at %s.", name, position(string(before), len(before)))
	}
	return unixLines(string(text)), nil
}

func unixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func tooLarge(name string) error {
	return problem.New("Paste only its servers.", "%s is larger than %d MiB.", name, limits.ConfigBytes>>20)
}
