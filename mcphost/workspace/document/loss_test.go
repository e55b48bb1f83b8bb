package document_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assent/mcphost/workspace/document"
	"assent/test/pdftest"
)

func saved(t *testing.T, book *excelize.File) document.Text {
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return read(t, "a.xlsx", data.Bytes())
}

func TestNoDoubtfulValueIsWorkedOut(t *testing.T) {
	for _, formula := range []string{
		`SUMPRODUCT((A1:A2=\"x\")*B1:B2)`, `SUM(B1:B2*2)`, `SUMIF(B1:B2,\">=2026-04-01\")`, `IF(C9=\"\",1,2)`, `RAND()`, `1/0`,
	} {
		made := written(t, "a.xlsx", nil, sheets(t, `[{"rows":[["x",10],["x",5],[null,{"formula":"`+formula+`"}]]}]`))
		text := read(t, "a", made)
		assert.Contains(t, text.Content, "B3: [no value stored] (=", formula)
		assert.Contains(t, text.Notices()[0], "could not be worked out")
	}
	made := written(t, "a.xlsx", nil, sheets(t, `[{"rows":[[10,5,{"formula":"SUM(A1:B1*2)"},{"formula":"C1+1"}]]}]`))
	assert.Contains(t, read(t, "a", made).Content, "D1: [no value stored] (=C1+1)", "nor is a value that depends on one")
}

// withSheet returns a workbook that asks to be worked out when it is opened, and whose only sheet has these rows.
func withSheet(t *testing.T, rows string) []byte {
	book := excelize.NewFile()
	require.NoError(t, book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	const part = "xl/worksheets/sheet1.xml"
	book.Sheet.Delete(part)
	book.Pkg.Store(part, []byte(`<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>`+rows))
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return data.Bytes()
}

// XlsxWriter, and so pandas, stores 0 for every formula.
func TestAPlaceholderIsNotTakenForAValue(t *testing.T) {
	const row = `<row r="1"><c r="A1"><v>10</v></c><c r="B1"><v>20</v></c><c r="C1"><f>SUM(A1:B1)</f><v>0</v></c></row>`
	assert.Contains(t, read(t, "a.xlsx", withSheet(t, row+"</sheetData></worksheet>")).Content, "C1: 30 (=SUM(A1:B1))")
	refused(t, "cut.xlsx", withSheet(t, row+`<row r="2"><c>`), "damaged")
}

func TestAFormatHidesNeitherAValueNorItsSign(t *testing.T) {
	for format, want := range map[string]string{
		`#,##0.00;[Red]#,##0.00`: "-1,500.00", `0_);[Red]0`: "-1500", `0;;`: "-1500", `;;;`: "-1500", `[<-999999]0.0,,"M";0`: "-1500",
		`0;[Red]\(0\)`: "(1500)", `0;0" CR"`: "1500 CR",
	} {
		book := excelize.NewFile()
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellValue("Sheet1", "A1", -1500))
		require.NoError(t, book.SetCellStyle("Sheet1", "A1", "A1", style))
		assert.Contains(t, saved(t, book).Content, "A1: "+want+"\n", format)
	}
}

// formatted returns how a stored number reads under a format.
func formatted(t *testing.T, stored, format string) string {
	book := excelize.NewFile()
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
	require.NoError(t, err)
	require.NoError(t, book.SetCellDefault("Sheet1", "A1", stored))
	require.NoError(t, book.SetCellStyle("Sheet1", "A1", "A1", style))
	_, shown, _ := strings.Cut(saved(t, book).Content, "A1: ")
	return strings.TrimSpace(shown)
}

func TestAFormatsWordsAreNotGivenToTheWrongValue(t *testing.T) {
	for _, format := range []string{`"Yes";"Yes";"No"`, `[Green]"On";;[Red]"Off"`, `✓;;✗`} {
		assert.Equal(t, "0", formatted(t, "0", format), format)
	}
	assert.Equal(t, "-5", formatted(t, "-5", `0" net; due"`))
	assert.Equal(t, "5.0 kg", formatted(t, "5", `0.0" kg";-0.0" kg";"none"`))
}

func TestAHalfIsRoundedAsExcelDoes(t *testing.T) {
	for _, c := range [][3]string{
		{"1.005", "0.00", "1.01"}, {"-1.0049999999999999", "0.00", "-1.01"}, {"0.145", "0%", "15%"}, {"1.0049", "0.00", "1.00"},
		{"1.005", "0.00000000000000", "1.00500000000000"}, {"1.005", "@", "1.005"},
		{"0.5", "hh:mm:ss", "12:00:00"}, {"2.5", "# ?/?", "2 1/2"},
	} {
		assert.Equal(t, c[2], formatted(t, c[0], c[1]), c)
	}
}

func TestALongNumberKeepsItsDigitsHoweverItIsStored(t *testing.T) {
	const row = `<row><c><v>4.111111111111111E15</v></c><c><v>4111111111111111.0</v></c></row></sheetData></worksheet>`
	assert.Contains(t, read(t, "a.xlsx", withSheet(t, row)).Content, "A1: 4111111111111111\tB1: 4111111111111111\n")
}

func TestAStyleWithAnAlternativeKeepsItsPlace(t *testing.T) {
	text := read(t, "a.xlsx", zipped("_rels/.rels", links("officeDocument", "book.xml"),
		"_rels/book.xml.rels", links("worksheet", "1.xml", "styles", "looks.xml"),
		"book.xml", `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>`,
		"looks.xml", `<styleSheet><cellXfs><xf/><AlternateContent><Choice><xf numFmtId="14"/></Choice>
			<Fallback><xf numFmtId="14"/></Fallback></AlternateContent><xf numFmtId="9"/></cellXfs></styleSheet>`,
		"1.xml", `<worksheet><sheetData><row><c s="1"><v>45000</v></c><c s="2"><v>0.5</v></c></row></sheetData></worksheet>`))
	assert.Contains(t, text.Content, "A1: 2023-03-15\tB1: 50%\n")
}

func TestThePlaceholdersOfAnArrayAreNotTakenForValues(t *testing.T) {
	const rows = `<row><c><f t="array" ref="A1:B2">D1:E2*2</f><v>0</v></c><c><v>0</v></c><c><v>0</v></c></row>
		<row><c><v>0</v></c></row><row><c><v>0</v></c></row></sheetData></worksheet>`
	assert.Contains(t, read(t, "a.xlsx", withSheet(t, rows)).Content, "\tB1: [no value stored]\tC1: 0\nA2: [no value stored]\nA3: 0\n")
}

func TestCellsInOddPlacesAreNotLost(t *testing.T) {
	const rows = `<row r="1"><c r="A1"><v>1</v></c><c r="A2"><v>2</v></c><c r="B2" t="inlineStr"><is><t>x</t></is><v/></c></row>` +
		`</sheetData></worksheet>`
	assert.Contains(t, read(t, "a.xlsx", withSheet(t, rows)).Content, "A1: 1\nA2: 2\tB2: x\n")
}

func TestLinksAndMarginsAreWhole(t *testing.T) {
	text := read(t, "a.xlsx", zipped("_rels/.rels", links("officeDocument", "book.xml"), "_rels/book.xml.rels", links("worksheet", "1.xml"),
		"book.xml", `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>`,
		"_rels/1.xml.rels", `<Relationships><Relationship Id="a" Target="https://example.com/" TargetMode="External"/></Relationships>`,
		"1.xml", `<worksheet><hyperlink ref="A1" r:id="a" location="/bill?a=1&amp;b=2"/>
			<oddFooter>&amp;CAT&amp;&amp;T</oddFooter></worksheet>`))
	assert.Contains(t, text.Content, "[Link in A1: https://example.com/#/bill?a=1&b=2]\n[Printed on each page: AT&T]\n")
}

func TestOtherWorkbooksHideNoValueEither(t *testing.T) {
	old := read(t, "debts.xls", sample(t, "debts.xls")).Content
	assert.Contains(t, old, "A1: -1,500.00\tB1: x\tC1: 5\t")
	assert.Contains(t, old, "A3: 7\t[Hidden row]")
	open := read(t, "a.ods", zipped("content.xml", `<document-content><body><spreadsheet><table name="S"><table-row>
		<table-cell value="-1500"><p>1,500.00</p></table-cell><table-cell value="5"><p/></table-cell>
		<table-cell value="-2"><p>(2.00)</p></table-cell></table-row></table></spreadsheet></body></document-content>`))
	assert.Contains(t, open.Content, "A1: -1500\tB1: 5\tC1: (2.00)\n")
}

func TestASheetKeepsItsLinksAndMargins(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetCellHyperLink("Sheet1", "A1", "https://example.com/77", "External"))
	margins := &excelize.HeaderFooterOptions{OddHeader: `&C&"Arial,Bold"&12Draft only`, OddFooter: "&CPage &P"}
	require.NoError(t, book.SetHeaderFooter("Sheet1", margins))
	text := saved(t, book)
	assert.Equal(t, "[Sheet \"Sheet1\"]\n[Link in A1: https://example.com/77]\n[Printed on each page: Draft only]\n", text.Content)
}

func TestLettersInTheSymbolFontAreGreek(t *testing.T) {
	for _, typed := range []string{"5 m", "\uF035\uF020\uF06D"} {
		body := `<p><r><rPr><rFonts ascii="Symbol"/></rPr><t>` + typed + `</t></r><r><t>g</t></r></p>`
		assert.Contains(t, read(t, "a.docx", word(body)).Content, "5 μg\n")
	}
}

func TestALineThroughAPDFsTextIsADoubt(t *testing.T) {
	const fee = "BT /F 12 Tf 50 700 Td (Fee 500 450) Tj ET "
	text := read(t, "a.pdf", pdftest.New(fee+"74 704 m 94 704 l S", fee+"74 698.5 m 94 698.5 l S", fee+"0 704 m 500 704 l S"))
	assert.Equal(t, []int{1}, text.DoubtfulPages(), "an underline and a rule strike nothing out")
	assert.Contains(t, text.Notices()[0], "a line through")
	assert.False(t, text.Incomplete)
}

func TestAMailKeepsTheBodyThatPeopleSee(t *testing.T) {
	part := func(kind, body string) string { return "--b\nContent-Type: " + kind + "\n\n" + body + "\n" }
	mail := "Content-Type: multipart/alternative; boundary=b\n\n" + part("text/plain", "To read this mail, open it in your browser.") +
		part("text/html", "<p>Pay 45</p>") + part("text/calendar", "BEGIN:VCALENDAR\nSUMMARY:The lease\nEND:VCALENDAR") + "--b--\n"
	assert.Regexp(t, `^\nPay 45\n\nBEGIN:VCALENDAR`, read(t, "a.eml", []byte(mail)).Content)
}

func TestALetterKeepsAllThatWasWritten(t *testing.T) {
	const markdown = "[Date]: 2026-03-14\n\nIt is ~5 km, 10~20 or 30~40, 5*3*2 and ~~old~~ [sic\n\n7. seven\n\n9. nine\n\n10. ten\n\n"
	assert.Equal(t, markdown, read(t, "a", written(t, "a.docx", nil, document.Content{Text: new(markdown)})).Content)
	assert.Equal(t, "1. a\n\n2. b\n\n", read(t, "a", written(t, "a.docx", nil, document.Content{Text: new("1. a\n1. b")})).Content)
}

func TestWhatWouldBeLostOrMisreadIsRefused(t *testing.T) {
	for _, row := range [][3]string{
		{"a.docx", "| a | b |\n|---|---|\n| x|y | 250 |\n", `"250" would be lost`},
		{"a.docx", "Words.\n\n[^a]: A note.\n", `nothing refers to the footnote "a"`},
		{"a.xlsx", "Posten;Betrag\nMiete;1.200\n", `in line 2, "1.200"`},
		{"a.xlsx", "Budget\nPosten;Betrag\nStrom;85,50\n", `in line 3, "85,50"`},
	} {
		_, err := reader(t).Write(t.Context(), row[0], nil, document.Content{Text: &row[1]})
		assert.ErrorContains(t, err, row[2])
	}
	made := written(t, "a.xlsx", nil, document.Content{Text: new("Budget, 2026\nItem;Sum\nRent;1200.5\n")})
	assert.Contains(t, read(t, "a", made).Content, "A1: Budget, 2026\nA2: Item\tB2: Sum\nA3: Rent\tB3: 1200.5\n")
}
