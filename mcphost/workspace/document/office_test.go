package document_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assent/test/pdftest"
)

func word(body string) []byte {
	return zipped("_rels/.rels", links("officeDocument", "/word/document.xml"),
		"word/_rels/document.xml.rels", links("footnotes", "notes.xml", "comments", "comments.xml", "numbering", "numbering.xml"),
		"word/notes.xml", `<footnotes><footnote id="7"><p><r><t>A note.</t></r></p></footnote></footnotes>`,
		"word/comments.xml", `<comments><comment id="1" author="Bo"><p><r><t>Too high</t></r></p></comment></comments>`,
		"word/numbering.xml", `<numbering><abstractNum abstractNumId="0">
			<lvl ilvl="0"><start val="4"/><lvlText val="%1."/></lvl><lvl ilvl="1"><start val="1"/><lvlText val="%1.%2"/></lvl>
			<lvl ilvl="2"><start val="1"/><numFmt val="lowerRoman"/><lvlText val="(%3)"/></lvl></abstractNum>
			<num numId="1"><abstractNumId val="0"/></num>
			<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num></numbering>`,
		"word/document.xml", `<document><body>`+body+`</body></document>`)
}

func TestWordKeepsItsMeaning(t *testing.T) {
	assert.Equal(t, "1. Rent is due monthly.\n\n2. Either side may end this lease.\n\n3. Clause 2 does not apply in the first year.\n\n"+
		"Dose: 10^(6) units. Fee ~~500~~450\n\n| Item | Debit | Credit |\n| --- | --- | --- |\n|  |  | 70 |\n| Fee | ← | 25 |\n\n",
		read(t, "lease.docx", sample(t, "lease.docx")).Content)

	for want, body := range map[string]string{
		"Fee {-500-}{+450+}": `<p><r><t>Fee </t></r><del><r><delText>500</delText></r></del><ins><r><t>4</t></r><r>` +
			`<t>50</t></r></ins></p>`,
		"Fee[^1] [Comment by Bo: Too high]": `<p><r><t>Fee</t><footnoteReference id="7"/><commentReference id="1"/></r></p>`,
		"[^1]: A note.":                     `<p><r><footnoteReference id="7"/></r></p>`,
		`$\frac{mλ}{{a}^{2}}$`: `<p><oMath><f><num><t>mλ</t></num><den><sSup><e><t>a</t></e><sup><t>2</t></sup></sSup>` +
			`</den></f></oMath></p>`,
		"5 μg ☒": `<p><r><t>5 </t><sym font="Symbol" char="F06D"/><t>g </t><fldChar><ffData><checkBox>` +
			`<checked/></checkBox></ffData></fldChar></r></p>`,
		"| a | b |\n| --- | --- |\n|  | ↑ |": `<tbl><tr><tc><p><r><t>a</t></r></p></tc><tc><p><r><t>b</t></r></p></tc></tr>
			<tr><trPr><gridBefore val="1"/></trPr><tc><tcPr><vMerge/></tcPr></tc></tr></tbl>`,
	} {
		assert.Contains(t, read(t, "a.docx", word(body)).Content, want)
	}
	pasted := read(t, "a.docx", word(`<p><r><drawing><docPr descr="Receipt"/><blip/></drawing></r></p>`))
	assert.Contains(t, pasted.Content, "[Picture: Receipt]")
	assert.Contains(t, pasted.Notices()[0], "left out")
	assert.True(t, pasted.Incomplete)
}

func TestClausesAreNumberedAsWordDoes(t *testing.T) {
	body := ""
	for _, at := range strings.Fields("1/0 1/1 1/2 1/2 1/1 1/2 1/0 1/1 2/0 2/0") {
		list, level, _ := strings.Cut(at, "/")
		body += `<p><pPr><numPr><numId val="` + list + `"/><ilvl val="` + level + `"/></numPr></pPr></p>`
	}
	assert.Equal(t, strings.Fields("4. 4.1 (i) (ii) 4.2 (i) 5. 5.1 1. 2."), strings.Fields(read(t, "a.docx", word(body)).Content)[:10])
}

func TestExcelShowsCellsWithTheirAddresses(t *testing.T) {
	assert.Equal(t, "[Sheet \"Sheet\"]\nA1: zip\tB1: sum\tC1: small\nA2: 02134\tB2: 3 (=1+2)\tC2: 0.00001234\nA9: row nine\n",
		read(t, "sheet.xlsx", sample(t, "sheet.xlsx")).Content)

	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1",
		&[]any{int64(4111111111111111), nil, true, time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), "a\nb"}))
	style, err := book.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Sheet1", "D1", "D1", style))
	require.NoError(t, book.AddComment("Sheet1", excelize.Comment{Cell: "C1", Author: "Bo", Text: "Sure?"}))
	require.NoError(t, book.MergeCell("Sheet1", "A3", "B3"))
	_, err = book.NewSheet("Zwei")
	require.NoError(t, err)
	require.NoError(t, book.SetCellValue("Zwei", "B9", 7))
	require.NoError(t, book.SetRowVisible("Zwei", 9, false))
	require.NoError(t, book.SetSheetVisible("Zwei", false))
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, "[Sheet \"Sheet1\"]\nA1: 4111111111111111\tC1: TRUE\tD1: 2024-02-29\tE1: a<br>b\n[Merged cells: A3:B3]\n"+
		"C1: [Comment by Bo: Sure?]\n[Sheet \"Zwei\", hidden]\nB9: 7\t[Hidden row]\n", read(t, "a.xlsx", data.Bytes()).Content)
}

func TestAWorkbookAsOtherProgramsWriteIt(t *testing.T) {
	book := func(sheet string) []byte {
		return zipped("_rels/.rels", links("officeDocument", "book.xml"),
			"_rels/book.xml.rels", links("worksheet", "1.xml", "sharedStrings", "texts.xml", "styles", "looks.xml"),
			"book.xml", `<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>`,
			"texts.xml", `<sst><si/><si><r><t>R&amp;D </t></r> <r><t><![CDATA[<1>]]>_x000D__x005F_x0041_</t></r><rPh><t>guide</t></rPh></si></sst>`,
			"looks.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='"No. "@'/></numFmts>
				<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="170"/><xf numFmtId="56"/><xf numFmtId="3"/></cellXfs></styleSheet>`,
			"1.xml", sheet)
	}
	const sheet = `<?xml version="1.0" encoding="UTF-8"?><x:worksheet xmlns:x="x"><x:sheetData><x:row><x:c t='s' s=""><x:v>1</x:v></x:c>
		<x:c s="1"><x:v>44000</x:v></x:c><x:c r="E1" s="2" t="inlineStr"><x:is><x:t>07 café</x:t></x:is></x:c></x:row><x:row/>
		<x:row><x:c s="3"><x:v>0.30000000000000004</x:v></x:c><x:c t="e"><x:v>#N/A</x:v></x:c><x:c t="s"><x:v>9</x:v></x:c></x:row>
		<x:row><x:c r="B7" t="str"><x:v>_xD83D__xDE00_</x:v></x:c><x:c s="2" t="s"><x:v>1</x:v></x:c></x:row>
		<x:row><x:c s="4"><x:v>44000</x:v></x:c><x:c s="4"><x:v>0.5</x:v></x:c><x:c s="5"><x:v>4111111111111111</x:v></x:c></x:row>
		</x:sheetData></x:worksheet>`
	text := read(t, "a.xlsx", book(sheet))
	assert.Equal(t, "[Sheet \"S\"]\nA1: R&D <1><br>_x0041_\tB1: 2024-06-19\tE1: No. 07 café\nA3: 0.3\tB3: #N/A\tC3: [no value stored]\n"+
		"B7: 😀\tC7: No. R&D <1><br>_x0041_\nA8: 2024-06-19\tB8: 12:00:00\tC8: 4111111111111111\n", text.Content)
	assert.True(t, text.Incomplete)
	refused(t, "latin.xlsx", book(strings.Replace(sheet, "é", "\xe9", 1)), "damaged")
	for _, end := range []string{"</x:worksheet>", "/x:worksheet>", "eet>"} {
		refused(t, "cut.xlsx", book(strings.TrimSuffix(sheet, end)), "damaged")
	}
}

func TestAnOldWorkbook(t *testing.T) {
	assert.Equal(t, "[Sheet \"Sheet1\"]\nA1: zip\tB1: sum\tC1: day\tD1: share\nA2: 02134\tB2: 12.50\tC2: 2026-03-14\tD2: 7.5%\n"+
		"A3: =1+1\tB3: $1,200\tC3: 2026-03-14 09:30\tD3: 4111111111111111\n", read(t, "sums.xls", sample(t, "sums.xls")).Content)
}

func TestSlides(t *testing.T) {
	shape := func(role, text string) string {
		return `<sp><nvSpPr><nvPr><ph type="` + role + `"/></nvPr></nvSpPr><txBody><p><r><t>` + text + `</t></r></p></txBody></sp>`
	}
	text := read(t, "a.pptx", zipped("_rels/.rels", links("officeDocument", "deck.xml"), "_rels/deck.xml.rels",
		links("a", "1.xml", "b", "2.xml"),
		"deck.xml", `<presentation xmlns:r="r"><sldIdLst><sldId id="1" r:id="b"/><sldId id="2" r:id="a"/></sldIdLst></presentation>`,
		"2.xml", `<sld><cSld><spTree>`+shape("title", "Plan")+`<grpSp>`+shape("body", "Sell")+`</grpSp></spTree></cSld></sld>`,
		"1.xml", `<sld show="0" xmlns:r="r"><cSld><spTree><graphicFrame><graphicData><chart r:id="chart"/></graphicData>`+
			`</graphicFrame></spTree></cSld></sld>`,
		"_rels/1.xml.rels", links("notesSlide", "notes.xml", "chart", "chart.xml"), "notes.xml", `<notes>`+shape("body", "Smile")+`</notes>`,
		"chart.xml", `<chartSpace><ser><tx><v>Sales</v></tx><cat><pt idx="0"><v>May</v></pt><pt idx="1"><v>June</v></pt></cat>
			<val><pt idx="1"><v>12</v></pt></val></ser></chartSpace>`))
	assert.Equal(t, "[Slide 1]\n# Plan\n\n- Sell\n\n[Slide 2, hidden]\n\n[Chart] \n|  | May | June |\n| --- | --- | --- |\n"+
		"| Sales |  | 12 |\n\n\n"+
		"[Speaker's notes]\nSmile\n\n", text.Content)
}

func TestOpenDocument(t *testing.T) {
	open := func(body string) string {
		return read(t, "a", zipped("content.xml", `<document-content><automatic-styles>
			<style name="up"><text-properties text-position="super 58%"/></style>
			<list-style name="L"><level level="1" num-format="a" num-suffix=")"/></list-style>
			</automatic-styles><body>`+body+`</body></document-content>`)).Content
	}
	assert.Equal(t, "## Terms\n\na) 10^(6)\nb) Fee {-500-}{+450+}\n\n", open(`<text><tracked-changes>
		<changed-region id="d"><deletion><p>500</p></deletion></changed-region><changed-region id="i"><insertion/>
		</changed-region></tracked-changes>
		<h outline-level="2">Terms</h><list style-name="L"><list-item><p>10<span style-name="up">6</span></p></list-item>
		<list-item><p>Fee <change change-id="d"/><change-start change-id="i"/>450<change-end change-id="i"/></p></list-item></list></text>`))
	assert.Equal(t, "[Sheet \"S\"]\nC4: 02134\tD4: 02134\n", open(`<spreadsheet><table name="S"><table-row number-rows-repeated="3"/>
		<table-row><table-cell number-columns-repeated="2"/><table-cell number-columns-repeated="2"><p>02134</p></table-cell></table-row>
		<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row></table></spreadsheet>`))
	assert.Equal(t, "[Slide 1]\nPlan\n\n[Speaker's notes]\nSmile\n\n",
		open(`<presentation><page><frame><p>Plan</p></frame><notes><p>Smile</p></notes></page></presentation>`))
}

func TestEPUB(t *testing.T) {
	text := read(t, "a.epub", zipped("META-INF/container.xml", `<container><rootfile full-path="b/book.opf"/></container>`,
		"b/book.opf", `<package><manifest><item id="1" href="one%20a.xhtml"/><item id="2" href="two.xhtml"/></manifest>
			<spine><itemref idref="2"/><itemref idref="1"/></spine></package>`,
		"b/one a.xhtml", `<html><head><title/></head><body><p>10<sup>6</sup> &amp; more</p></body></html>`, "b/two.xhtml", `<h1>Start</h1>`))
	assert.Equal(t, "# Start\n\n10^(6) & more\n\n", text.Content)
}

func TestMail(t *testing.T) {
	part := func(headers, body string) string { return "--b\r\n" + headers + "\r\n\r\n" + body + "\r\n" }
	mail := "From: =?iso-8859-1?q?M=FCller?= <m@example.com>\r\nSubject: Rent\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n" +
		part("Content-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable", "<p>Pay 12 =80</p>") +
		part("Content-Type: application/pdf; name=bill.pdf\r\nContent-Transfer-Encoding: base64",
			base64.StdEncoding.EncodeToString(pdftest.New("BT /F 10 Tf (Total 12) Tj ET"))) +
		part("Content-Type: image/png; name=a.png\r\nContent-Transfer-Encoding: base64", "iVBORw0KGgo=") + "--b--\r\n"
	text := read(t, "a.eml", []byte(mail))
	assert.Equal(t, "From: Müller <m@example.com>\nSubject: Rent\n\nPay 12 €\n\n[Attachment \"bill.pdf\"]\n[Page 1]\nTotal 12\n\n"+
		"[Attachment \"a.png\", not read]\n\n", text.Content)
	assert.True(t, text.Incomplete)
	assert.Equal(t, "Subject: A\n\none\n\nSubject: B\n\ntwo\n\n",
		read(t, "a.mbox", []byte("From a\nSubject: A\n\none\n\nFrom b\nSubject: B\n\ntwo\n")).Content)
}

func TestOutlookMail(t *testing.T) {
	text := read(t, "a", sample(t, "rent.msg"))
	assert.Equal(t, "From: Jörg Müller joerg@example.com\nTo: Ada\nCc: Bo\nDate: Sat, 14 Mar 2026 09:30:00 +0000\nSubject: Rent\n\n"+
		"Pay 12 € by Friday.\n\n[Attachment \"sums.csv\"]\nRent,12\n\n[Attachment \"photo.png\", not read]\n\n", text.Content)
	assert.Equal(t, []string{"Some attachments, such as pictures, were not read."}, text.Notices())
	assert.True(t, text.Incomplete)
	refused(t, "cut.msg", sample(t, "rent.msg")[:1024], "damaged")
}
