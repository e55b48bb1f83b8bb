package document_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/document"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/test/pdftest"
	"assent/test/testenv"
)

// reader keeps the compiled PDF engine between runs of the tests.
func reader(t testing.TB) document.Reader {
	testenv.Reader(t)
	return document.Reader{Data: testenv.Repo("build", "bin", "test-data")}
}

func read(t testing.TB, name string, data []byte) document.Text {
	t.Helper()
	text, err := reader(t).Read(t.Context(), name, data)
	require.NoError(t, err)
	return text
}

func refused(t *testing.T, name string, data []byte, cause string) {
	t.Helper()
	_, err := reader(t).Read(t.Context(), name, data)
	require.ErrorContains(t, err, cause, name)
	assert.NotEmpty(t, problem.Of(err).Remedy, name)
}

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

// zipped takes names and contents in turn.
func zipped(parts ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for i := 0; i < len(parts); i += 2 {
		part, _ := archive.Create(parts[i])
		_, _ = part.Write([]byte(parts[i+1]))
	}
	_ = archive.Close()
	return file.Bytes()
}

// links takes kinds and targets in turn. Each link's id is its kind.
func links(pairs ...string) string {
	list := ""
	for i := 0; i < len(pairs); i += 2 {
		list += fmt.Sprintf(`<Relationship Id=%q Type="r/%s" Target=%q/>`, pairs[i], pairs[i], pairs[i+1])
	}
	return "<Relationships>" + list + "</Relationships>"
}

func TestOlderEncodings(t *testing.T) {
	for encoding, row := range map[string][2]string{
		"windows-1252": {"M\xfcller zahlt 12 \x80\r\n", "Müller zahlt 12 €\n"},
		"shift_jis":    {"\x90\xbf\x8b\x81\x8f\x91 \x8d\x87\x8c\x76 1200\x89\x7e", "請求書 合計 1200円"},
		"windows-1251": {"\xcf\xf0\xe8\xe2\xe5\xf2, \xfd\xf2\xee \xf1\xf7\xb8\xf2 \xe7\xe0 \xff\xed\xe2\xe0\xf0\xfc",
			"Привет, это счёт за январь"},
	} {
		text := read(t, "a.txt", []byte(row[0]))
		assert.Equal(t, row[1], text.Content)
		assert.Contains(t, text.Notices()[0], encoding)
	}
	text := read(t, "a.txt", []byte(strings.Repeat("Müller ", 20)+"\xff"))
	assert.Equal(t, strings.Repeat("Müller ", 20)+"\uFFFD", text.Content, "one bad byte does not make UTF-8 another encoding")
	assert.True(t, text.Incomplete)
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	good := pdftest.New("BT /F 10 Tf (x) Tj ET")
	refused(t, "cut.pdf", good[:20], "damaged")
	refused(t, "a.zip", zipped("a.txt", "a"), "zip archive")
	refused(t, "a.bin", []byte("\x00\x01"), "not a text")
	refused(t, "a.xls", []byte("\xd0\xcf\x11\xe0"), "damaged")
	refused(t, "deep.docx", word(strings.Repeat("<p>", 1000)), "too much")
	refused(t, "open.docx", word("<p>"), "damaged")
	refused(t, "bomb.docx", word(strings.Repeat(" ", limits.UnpackedBytes)), "too much")
	refused(t, "huge.pdf", append(good, make([]byte, limits.DocumentBytes)...), "larger than 100 MiB")
	assert.Equal(t, "[Page 1]\nx\n\n", read(t, "good.pdf", good).Content)
}

func TestStoppingEndsOnlyThatJob(t *testing.T) {
	slow, r := word(strings.Repeat("<p><r><t>x</t></r></p>", 1_000_000)), reader(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := r.Read(ctx, "slow.docx", slow)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Contains(t, read(t, "a.docx", word("<p><r><t>next</t></r></p>")).Content, "next")
}

// BenchmarkDiff compares the two largest files that share no line.
func BenchmarkDiff(b *testing.B) {
	var before, after []byte
	for i := 0; len(before) < limits.DiffBytes-100; i++ {
		before, after = fmt.Appendln(before, "old line", i), fmt.Appendln(after, "new line", i)
	}
	for b.Loop() {
		require.NotEmpty(b, document.Diff("file", before, after))
	}
}
