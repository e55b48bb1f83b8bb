package document_test

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assent/mcphost/workspace/document"
	"assent/policy/limits"
)

func read(t *testing.T, data []byte) string {
	t.Helper()
	text, err := document.Read(t.Context(), "file", data)
	require.NoError(t, err)
	assert.False(t, text.Whole)
	assert.NotEmpty(t, text.Note)
	return text.Content
}

// pdf builds a file of one page, with a compressed content stream.
func pdf(content string) []byte {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write([]byte(content))
	_ = packer.Close()
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1/Encoding/WinAnsiEncoding>>>>>>>>",
		fmt.Sprintf("<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", packed.Len(), &packed),
	}
	file, table := "%PDF-2.0 \n", "xref\n0 5\n0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%s%strailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n\x00\x00", file, table, len(file))
}

func TestPDF(t *testing.T) {
	assert.Equal(t, "[Page 1]\nKerned words café\nnext line cell\n\n",
		read(t, pdf(`BT /F 10 Tf 50 700 Td [(K) 20 (erned) -300 (words caf\351)] TJ 0 -12 Td (next li) Tj 35 0 Td (ne) Tj 90 0 Td (cell) Tj ET`)))
	text, err := document.Read(t.Context(), "scan.pdf", pdf(""))
	require.NoError(t, err)
	assert.Contains(t, text.Note, "scan")
}

func TestABadPDFEndsOnlyItsReader(t *testing.T) {
	good := pdf("BT /F 10 Tf (x) Tj ET")
	for name, data := range map[string][]byte{
		"cut":  good[:len(good)/2],
		"bomb": pdf(strings.Repeat("1 ", 30<<20)),
		"size": bytes.Replace(good, []byte("xref\n0 5"), []byte("xref\n99999999999 5"), 1),
	} {
		_, err := document.Read(t.Context(), name, data)
		assert.ErrorContains(t, err, "cannot be read", name)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := document.Read(ctx, "loop", bytes.Replace(good, []byte("Kids[3"), []byte("Kids[2"), 1))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func word(body string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"_rels/.rels":                  `<Relationships><Relationship Type="r/officeDocument" Target="/word/document.xml"/></Relationships>`,
		"word/_rels/document.xml.rels": `<Relationships><Relationship Type="r/footnotes" Target="footnotes.xml"/></Relationships>`,
		"word/footnotes.xml":           `<footnotes><p><t>A note.</t></p></footnotes>`,
		"word/document.xml":            `<w:document xmlns:w="w"><w:body>` + body + `</w:body></w:document>`,
	} {
		part, _ := archive.Create(name)
		_, _ = part.Write([]byte(content))
	}
	_ = archive.Close()
	return file.Bytes()
}

func TestWord(t *testing.T) {
	assert.Equal(t, "Fish & chips\tnew\nname\t\ttwo lines\n\tx\nA note.", read(t, word(`
		<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Fish &amp; ch</w:t></w:r><w:r><w:t>ips</w:t><w:tab/></w:r>
			<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins></w:p>
		<w:tbl><w:tr><w:tc><w:p><w:t>name</w:t></w:p></w:tc><w:tc><w:p/></w:tc><w:tc><w:p><w:t>two</w:t></w:p><w:p><w:t>lines</w:t></w:p></w:tc></w:tr>
			<w:tr><w:tc><w:p/></w:tc><w:tc><w:p><w:t>x</w:t></w:p></w:tc></w:tr></w:tbl>`)))
}

func TestOfficeLimits(t *testing.T) {
	assert.Len(t, read(t, word(strings.Repeat("<t>"+strings.Repeat("x", 1<<20)+"</t>", 5))), limits.TextBytes)
	for cause, data := range map[string][]byte{
		"too much":   word(strings.Repeat("<p>", 1000)),
		"memory":     word(strings.Repeat(" ", limits.UnpackedBytes)),
		"damaged":    word("<p>"),
		"old Office": []byte("\xd0\xcf\x11\xe0"),
	} {
		_, err := document.Read(t.Context(), "file", data)
		assert.ErrorContains(t, err, cause)
	}
}

func excel(t testing.TB, from1904 bool) []byte {
	book := excelize.NewFile()
	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"a, b", nil, 0.30000000000000004, true, day, day.Add(90 * time.Minute), 0.125, 1.5, 3}))
	for cell, format := range map[string]string{"E1": "dd/mm/yyyy", "G1": "0.0%", "H1": "[h]:mm", "I1": `0 "days"`} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
	}
	_, err := book.NewSheet("Zwei")
	require.NoError(t, err)
	require.NoError(t, book.SetCellRichText("Zwei", "B9", []excelize.RichTextRun{{Text: "ri"}, {Text: "ch"}}))
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return data.Bytes()
}

func TestExcel(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		assert.Equal(t, "[Sheet \"Sheet1\"]\n\"a, b\",,0.3,TRUE,2024-02-29,2024-02-29 01:30:00,12.5%,36:00:00,3\n[Sheet \"Zwei\"]\n,rich\n",
			read(t, excel(t, from1904)))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(excel(f, false))
	f.Add([]byte("\xff\xfea\x00"))
	f.Add([]byte("<p><tc><t>x</t></tc></p>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, word(string(data))} {
			text, _ := document.Read(t.Context(), "file", file)
			assert.True(t, utf8.ValidString(text.Content))
		}
		if plain, ok := document.Decode(data); ok && plain.Exact {
			assert.Equal(t, string(data), string(plain.Encode(plain.Text)))
		}
	})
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
