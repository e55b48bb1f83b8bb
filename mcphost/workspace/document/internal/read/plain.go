package read

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assent/policy/problem"
)

// readPlain reads text that is not sound UTF-8 or UTF-16. Its line endings stay as they are.
func readPlain(data []byte, out *output) error {
	marked, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if bytes.IndexByte(marked, 0) >= 0 {
		return errUnknown
	}
	text, name := string(marked), ""
	if bytes.Equal(marked, data) {
		text, name = decode(data)
	}
	if out.Encoding = name; name != "" {
		out.omit("This text is not UTF-8. It was read as %s, which is a guess, so some letters may be wrong.", name)
	} else if !bytes.Equal(marked, data) || text != strings.ToValidUTF8(text, "") {
		out.miss("Some characters could not be read. \uFFFD stands in their place.")
	}
	out.write(text)
	return nil
}

// decode takes the likeliest of the detector's answers in which every byte means
// something. Where there is none, it returns the data as it is, and no name.
func decode(data []byte) (text, encoding string) {
	const sampleBytes, mostlySound = 64 << 10, 25
	start := max(0, slices.IndexFunc(data, func(b byte) bool { return b >= 0x80 })-100)
	guesses, _ := chardet.NewTextDetector().DetectAll(data[start:min(len(data), start+sampleBytes)])
	if slices.ContainsFunc(guesses, func(g chardet.Result) bool { return g.Charset == "UTF-8" && g.Confidence >= mostlySound }) {
		return string(data), ""
	}
	// The detector lists equals in any order, and a file must read the same each time.
	usual := []string{"GB18030", "Shift_JIS", "windows-1252", "ISO-8859-1"}
	slices.SortFunc(guesses, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, slices.Index(usual, b.Charset)-slices.Index(usual, a.Charset),
			cmp.Compare(a.Charset, b.Charset))
	})
	for _, guess := range append(guesses, chardet.Result{Charset: "windows-1252"}) {
		form, err := htmlindex.Get(guess.Charset)
		if err != nil || strings.HasPrefix(guess.Charset, "UTF") {
			continue
		}
		text, err := form.NewDecoder().String(string(data))
		if err == nil && !strings.ContainsFunc(text, func(r rune) bool { return r == '\uFFFD' || r >= 0x80 && r < 0xA0 }) {
			encoding, _ = htmlindex.Name(form)
			return text, encoding
		}
	}
	return string(data), ""
}

// Encode returns text in the file's encoding. A line that the file already has keeps its bytes, because some letters have two codes.
func (f File) Encode(text string) ([]byte, error) {
	old, name := decode(f.Data)
	form, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	kept, stored := map[string][]byte{}, bytes.SplitAfter(f.Data, []byte("\n"))
	for i, line := range strings.SplitAfter(old, "\n") {
		kept[line] = pick(stored, i)
	}
	var data []byte
	for line := range strings.Lines(text) {
		if same, ok := kept[line]; ok {
			data = append(data, same...)
			continue
		}
		encoded, done, err := transform.String(form.NewEncoder(), line)
		if err != nil {
			return nil, problem.New("Use another character, or write a new file.", "its encoding, %s, has no %q", name, []rune(line[done:])[0])
		}
		data = append(data, encoded...)
	}
	return data, nil
}
