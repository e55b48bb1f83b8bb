package document_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assent/mcphost/workspace/document"
	"assent/policy/redact"
)

func written(t *testing.T, name string, old []byte, content document.Content) []byte {
	t.Helper()
	data, err := reader(t).Write(t.Context(), name, old, content)
	require.NoError(t, err)
	again, err := reader(t).Write(t.Context(), name, old, content)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, again), "the same content gives the same bytes")
	return data
}

func sheets(t *testing.T, text string) document.Content {
	var content document.Content
	require.NoError(t, json.Unmarshal([]byte(text), &content.Sheets))
	return content
}

func TestAWordDocumentFromMarkdown(t *testing.T) {
	const markdown = "# Notice\n\nAda <Surname>\n1 Fish & Chips Lane\n\n" +
		"Pay **450**, *not* ~~500~~, at [the bank](https://example.com/?a=1&b=2).[^1]\n\n" +
		"3. three\n\n4. four\n\n| Item | Sum |\n| --- | --- |\n| a\\|b<br>c | 70 |\n\n[^1]: Today.\n\n"
	made := written(t, "Letter.DOCX", nil, document.Content{Text: new(markdown)})
	assert.Equal(t, markdown, read(t, "a", made).Content)

	made = written(t, "Letter.docx", made,
		document.Content{Text: new("- a\n  1. b\n- [x] 10<sup>6</sup> \\*&lt;\n\n[run](file:///x)\n\n```\n<w:p> &lt;\n```")})
	assert.Equal(t, "- a\n\n  1. b\n\n- ☒ 10^(6) *<\n\nrun (file:///x)\n\n<w:p> &lt;\n\n", read(t, "a", made).Content)
}

func TestAWorkbookFromCSV(t *testing.T) {
	made := written(t, "Sums.xlsx", nil,
		document.Content{Text: new("zip,sum,day\n02134,12.50,2026-03-14\n\n=1+1,\"$1,200\",4111111111111111\n\"a\nb\",7.5%\nend\n")})
	assert.Equal(t, "[Sheet \"Sheet1\"]\nA1: zip\tB1: sum\tC1: day\nA2: 02134\tB2: 12.50\tC2: 2026-03-14\n"+
		"A4: =1+1\tB4: $1,200\tC4: 4111111111111111\nA5: a<br>b\tB5: 7.5%\nA6: end\n", read(t, "a", made).Content)
	book, err := excelize.OpenReader(bytes.NewReader(made), excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	for cell, want := range map[string]string{"B2": "12.5", "C2": "46095", "B4": "1200", "B5": "0.075"} {
		stored, err := book.GetCellValue("Sheet1", cell)
		require.NoError(t, err)
		assert.Equal(t, want, stored)
	}
}

func TestAWorkbookFromSheets(t *testing.T) {
	made := written(t, "Sums.xlsx", nil,
		sheets(t, `[{"name":"Costs","formats":["","#,##0.00"],"rows":[["What","Sum"],["=A1",1200.5],["007",3,true]]},
		{"rows":[[{"formula":"=SUM(Costs!B2:B3)"},{"value":0.2,"format":"0%"},null,{"formula":"IFNA(1,\"IFS(\")"}]]}]`))
	assert.Equal(t, "[Sheet \"Costs\"]\nA1: What\tB1: Sum\nA2: =A1\tB2: 1,200.50\nA3: 007\tB3: 3.00\tC3: TRUE\n"+
		"[Sheet \"Sheet2\"]\nA1: 1203.5 (=SUM(Costs!B2:B3))\tB1: 20%\tD1: 1 (=_xlfn.IFNA(1,\"IFS(\"))\n", read(t, "a", made).Content)
	archive, err := zip.NewReader(bytes.NewReader(made), int64(len(made)))
	require.NoError(t, err)
	first, err := fs.ReadFile(archive, "xl/worksheets/sheet1.xml")
	require.NoError(t, err)
	assert.NotContains(t, string(first), "<f>", "only a cell that is marked is a formula")
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	text := document.Content{Text: new("words")}
	for _, row := range []struct {
		name    string
		old     []byte
		content document.Content
		cause   string
	}{
		{"a.pdf", nil, text, "run_command"},
		{"a.PPTX", nil, text, "run_command"},
		{"lease.docx", sample(t, "lease.docx"), text, "would destroy"},
		{"sheet.xlsx", sample(t, "sheet.xlsx"), text, "would destroy"},
		{"lease.txt", sample(t, "lease.docx"), text, "would destroy"},
		{"a.txt", nil, document.Content{}, "content is missing"},
		{"a.txt", nil, sheets(t, `[{"rows":[]}]`), "cannot hold sheets"},
		{"a.txt", []byte("caf\xe9"), document.Content{Text: new("→")}, "windows-1252, has no '→'"},
		{"a.docx", nil, document.Content{Text: new("![logo](logo.png)")}, "picture"},
		{"a.xlsx", nil, document.Content{Text: new(`a,"b`)}, "not CSV"},
		{"a.xlsx", nil, sheets(t, `[{"name":"A","rows":[]},{"name":"a","rows":[]}]`), "two sheets"},
		{"a.xlsx", nil, sheets(t, `[{"rows":[[1,{"formula":"WEBSERVICE(\"https://example.com/\"&A1)"}]]}]`), "B1 .* reaches outside"},
		{"a.xlsx", nil, sheets(t, `[{"rows":[["`+strings.Repeat("x", 40_000)+`"]]}]`), "A1 has more than"},
	} {
		_, err := reader(t).Write(t.Context(), row.name, row.old, row.content)
		require.Error(t, err, row.cause)
		assert.Regexp(t, row.cause, err.Error())
	}
}

func TestATextKeepsItsFormUnlessAsked(t *testing.T) {
	old := []byte("M\xfcller\r\nb\r\n")
	assert.Equal(t, "12 \x80\r\n", string(written(t, "a", old, document.Content{Text: new("12 €\n")})))
	assert.Equal(t, "c\n", string(written(t, "a", old, document.Content{Text: new("c\n"), Endings: "lf"})))
	assert.Equal(t, "M\xfcller\nb\n", string(written(t, "a", old, document.Content{Text: new("Müller\nb\n")})))
	assert.Equal(t, "c\r\n", string(written(t, "a", nil, document.Content{Text: new("c\n"), Endings: "crlf"})))
}

func TestEdit(t *testing.T) {
	// The name on the second line has two codes in Shift-JIS, and this is the one that an encoder would not pick.
	const japanese = "\x90\xbf\x8b\x81\x8f\x91 \x8d\x87\x8c\x76 1200\x89\x7e\r\n\xee\xe0\x8b\xb4\r\n"
	for _, row := range [][4]string{
		{"M\xfcller zahlt 12 \x80\n", "Müller zahlt 12", "Jörg zahlt 13", "J\xf6rg zahlt 13 \x80\n"},
		{japanese, "1200円", "13円", strings.Replace(japanese, "1200", "13", 1)},
		{"It’s 12\u00A0€ or 5\u00A0€.", "It's 12 € or 5 €", "It's 12 € and 5 €", "It’s 12\u00A0€ and 5\u00A0€."},
		{"a\rb\rc\r", "a\nb", "a\nx\nb", "a\rx\rb\rc\r"},
		{"a b, a\u00A0b", "a b", "c", "c, a\u00A0b"},
		{"Cafe\u0301\r\nx\r\n", "Café\nx", "Café\ny\nz", "Cafe\u0301\r\ny\r\nz\r\n"},
	} {
		edited, err := reader(t).Edit(t.Context(), "a", []byte(row[0]), []document.Edit{{Old: row[1], New: row[2]}})
		require.NoError(t, err)
		assert.Equal(t, row[3], string(edited))
	}
	_, err := reader(t).Edit(t.Context(), "a", []byte("a\u00A0b a\u202Fb"), []document.Edit{{Old: "a b"}})
	assert.ErrorContains(t, err, "more than once")

	r, secret := document.Reader{Redactor: redact.New(nil, "hunter2Xk9q7Lw3Zp5Rt8")}, []byte("one\nthe word is hunter2Xk9q7Lw3Zp5Rt8\n")
	_, err = r.Edit(t.Context(), "a", secret, []document.Edit{{Old: "the wurd is [masked."}})
	assert.ErrorContains(t, err, `does not occur in "a". Line 2 is similar: "the word is [masked.`)
	for _, guess := range []string{"is hunt", "is\u00A0hunt", "is hunk"} {
		_, err = r.Edit(t.Context(), "a", secret, []document.Edit{{Old: guess}})
		assert.ErrorContains(t, err, "does not occur", "a right guess at part of a secret fails like a wrong one")
	}
}
