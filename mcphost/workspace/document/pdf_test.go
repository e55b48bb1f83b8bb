package document_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/limits"
	"assent/test/pdftest"
)

func TestPDF(t *testing.T) {
	file := pdftest.New(`BT /F 10 Tf 50 700 Td [(K) 20 (erned) -300 (words caf\351, termi-)] TJ 0 -12 Td (nation) Tj ET`, "",
		"BT /F 10 Tf (three) Tj ET")
	text := read(t, "a.pdf", append([]byte("GPL Ghostscript 9\n"), file...))
	assert.Equal(t, "[Page 1]\nKerned words café, termi-\nnation\n\n[Page 2]\n[Page 3]\nthree\n\n", text.Content)
	assert.Equal(t, 6, text.Parts[2].Line)
	assert.Empty(t, text.Notices())
	assert.False(t, text.Incomplete)

	assert.Contains(t, read(t, "a.pdf", sample(t, "inline-logo.pdf")).Content, "Invoice 42, total 118.00")
	for _, name := range []string{"no-open-password-aes256.pdf", "no-open-password-rc4-r4.pdf"} {
		assert.Contains(t, read(t, name, sample(t, name)).Content, "The tenant shall give three months")
	}
	assert.True(t, read(t, "notes.md", []byte("A PDF starts with %PDF-1.7")).Whole)
}

func TestTextStandsWhereItIsDrawn(t *testing.T) {
	at := func(x, y int, words string) string {
		return fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET ", x, y, words)
	}
	statement := at(50, 700, "Item") + at(50, 685, "Rent") + at(50, 670, "Wage") + at(150, 700, "Debit") + at(150, 685, "900") +
		at(250, 700, "Credit") + at(250, 670, "2,100") + at(50, 655, "10") + "BT /F 6 Tf 61 659 Td (6) Tj ET"
	for _, content := range []string{statement, "0 1 -1 0 750 0 cm " + statement} {
		lines := strings.Split(read(t, "a.pdf", pdftest.New(content)).Content, "\n")
		assert.Equal(t, []string{"Item", "Debit", "Credit"}, strings.Fields(lines[1]))
		assert.Equal(t, strings.Index(lines[1], "Debit"), strings.Index(lines[2], "900"))
		assert.Equal(t, strings.Index(lines[1], "Credit"), strings.Index(lines[3], "2,100"))
		assert.Equal(t, "10^6", lines[4])
	}
	columns := at(50, 700, "The tenant shall give") + at(50, 688, "three months notice.") + at(300, 700, "The owner may then") +
		at(300, 688, "let it again.")
	assert.Equal(t, "[Page 1] The tenant shall give three months notice. The owner may then let it again.",
		strings.Join(strings.Fields(read(t, "a.pdf", pdftest.New(columns)).Content), " "))
}

func TestWordsAreNeitherBrokenNorRunTogether(t *testing.T) {
	shadowed := func(digit string) string { return "(" + digit + ") Tj 2 -1.5 Td (" + digit + ") Tj 9.1 1.5 Td " }
	for content, want := range map[string]string{
		"BT /F 20 Tf 50 700 Td (Cof) Tj 27 0 Td (fee 1100) Tj ET":                                                  "Coffee 1100",
		"BT /F 10 Tf 50 700 Td (in 2009,) Tj /F 6 Tf 4 Ts (22) Tj ET":                                              "in 2009,^22",
		"BT /F 20 Tf 50 700 Td " + shadowed("1") + shadowed("0") + shadowed("0") + "( 1100) Tj ET":                 "100 1100",
		"BT /F 10 Tf 2 Tc 50 700 Td (1622) Tj 0 Tc 30.3 0 Td (0) Tj ( Road) Tj ET":                                 "16220 Road",
		"BT /F 10 Tf 50 700 Td [(Suite) -250 (3)] TJ ET":                                                           "Suite 3",
		"BT /F 10 Tf 50 700 Td (in 2009.) Tj /F 6 Tf 4 Ts (22) Tj ET":                                              "in 2009.^22",
		"BT /F 10 Tf 50 700 Td (is 101) Tj /F 6 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts ( here) Tj ET":                       "is 101_2 here",
		"BT /F 10 Tf 50 700 Td (is 7701) Tj /F 6.5 Tf -1 Ts (16) Tj ET":                                            "is 7701_16",
		"BT /F 10 Tf 50 700 Td (of CO) Tj /F 6 Tf -2 Ts (2) Tj ET":                                                 "of CO2",
		"BT /F 10 Tf 50 700 Td (for 12.) Tj /F 7 Tf (50) Tj ET":                                                    "for 12.50",
		"BT /F 1 Tf 20 0 0 20 50 700 Tm (\\(km) Tj 13 0 0 13 83.3 707 Tm (2) Tj 20 0 0 20 90.6 700 Tm (\\)) Tj ET": "(km2)",
		"BT /H 10 Tf 50 700 Td <D6D0> Tj 10 0 Td <CEC4> Tj 10 0 Td <B1A8> Tj 10 0 Td <B8E6> Tj ET":                 "中文报告",
	} {
		text := read(t, "a.pdf", pdftest.New(content))
		assert.Equal(t, "[Page 1]\n"+want+"\n\n", text.Content)
		assert.Empty(t, text.Notices())
	}
}

func TestVerticalWritingIsADoubt(t *testing.T) {
	downwards := func(letters ...string) string { return "<" + strings.Join(letters, "> Tj 0 -10 Td <") + "> Tj " }
	text := read(t, "a.pdf", pdftest.New(
		"BT /H 10 Tf 90 700 Td "+downwards("D6D0", "CEC4", "B1A8")+"-20 20 Td "+downwards("B8E6", "D6D0", "CEC4")+"ET"))
	assert.Regexp(t, `^\[Page 1: is written downwards.*\]\n中文报\n告中文\n\n$`, text.Content)
	assert.Len(t, text.Notices(), 1)
}

func TestAFormulaIsADoubt(t *testing.T) {
	text := read(t, "a.pdf", pdftest.New("BT /F 20 Tf 50 700 Td (x) Tj /F 12 Tf 10 8 Td (2) Tj 0 -12 Td (i) Tj ET"))
	assert.Regexp(t, "formulas may be wrong", strings.Join(text.Notices(), "\n"))
}

func TestFormsAndComments(t *testing.T) {
	text := read(t, "a.pdf", pdftest.Annotated(`<</Subtype/Widget/FT/Tx/T(name)/TU(Your name)/V(Ada)/Rect[0 0 90 20]>>`+
		`<</Subtype/Widget/FT/Btn/T(agreed)/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[0 30 20 50]>>`+
		`<</Subtype/Widget/FT/Ch/T(term)/Opt[(month)(year)]/V(year)/Rect[0 90 90 120]>>`+
		`<</Subtype/Text/T(Bo)/Contents(Too high)/Rect[0 60 20 80]>>`, "BT /F 10 Tf (Form) Tj ET"))
	assert.Equal(t, "[Page 1]\nForm\n[Comment by Bo: Too high]\n[Field \"Your name\": Ada]\n[Field \"agreed\": ticked]\n"+
		"[Field \"term\": year (of month, year)]\n\n", text.Content)
}

func TestDoubtfulPagesAreNamed(t *testing.T) {
	text := read(t, "a.pdf", pdftest.New("BT /F 10 Tf (sound) Tj ET", pdftest.Scan, pdftest.Scan+"BT /F 10 Tf (Stamp) Tj ET",
		pdftest.Scan+"BT 3 Tr /F 10 Tf (T0tal) Tj ET", "BT /G 10 Tf (ABCABC) Tj ET"))
	assert.Equal(t, []int{2, 3, 4, 5}, text.DoubtfulPages())
	assert.Regexp(t, `^Each of pages 2-3: a scan or .*\nPage 4: .*recognised by a machine.*\nPage 5: some characters could not be read`,
		strings.Join(text.Notices(), "\n"))
	assert.True(t, text.Incomplete)
}

func drawn(t *testing.T, name string, data []byte, page, side int) (image.Image, string) {
	t.Helper()
	picture, err := reader(t).Picture(t.Context(), name, data, page, side)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(picture.Data), limits.ImageBytes)
	assert.NotContains(t, string(picture.Data), "Exif")
	shown, format, err := image.Decode(bytes.NewReader(picture.Data))
	require.NoError(t, err)
	assert.Equal(t, "image/"+format, picture.MIME)
	return shown, picture.Caption()
}

func isDark(picture image.Image, x, y int) bool {
	return color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y < 128
}

func TestAPageAsAPicture(t *testing.T) {
	file := pdftest.New("", pdftest.Scan)
	for page, dark := range map[int]bool{1: false, 2: true} {
		shown, _ := drawn(t, "a.pdf", file, page, 400)
		assert.Equal(t, image.Pt(300, 400), shown.Bounds().Size())
		assert.Equal(t, dark, isDark(shown, 150, 200))
	}
	_, err := reader(t).Picture(t.Context(), "a.pdf", file, 3, 400)
	assert.ErrorContains(t, err, "no page 3. Give a page from 1 to 2.")
}

// photo is 400 by 200 pixels as it is stored, with a dark corner at the top left.
func photo(t *testing.T, orientation byte) []byte {
	stored := image.NewGray(image.Rect(0, 0, 400, 200))
	draw.Draw(stored, stored.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(stored, image.Rect(0, 0, 80, 80), image.Black, image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, stored, nil))
	exif := "Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x02" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00" +
		"\x87\x69\x00\x04\x00\x00\x00\x01\x00\x00\x00\x26\x00\x00\x00\x00" +
		"\x00\x01\x90\x03\x00\x02\x00\x00\x00\x14\x00\x00\x00\x38\x00\x00\x00\x00" + "2026:03:14 09:30:00\x00"
	return append([]byte("\xff\xd8\xff\xe1\x00"+string(rune(len(exif)+2))+exif), file.Bytes()[2:]...)
}

func TestAPhotoIsTurnedUprightAndScaled(t *testing.T) {
	corners := map[byte]image.Point{1: {5, 5}, 2: {95, 5}, 3: {95, 45}, 4: {5, 45}, 5: {5, 5}, 6: {45, 5}, 7: {45, 95}, 8: {5, 95}}
	for orientation, corner := range corners {
		shown, caption := drawn(t, "a.jpg", photo(t, orientation), 1, 100)
		assert.Equal(t, orientation >= 5, shown.Bounds().Size() == image.Pt(50, 100), orientation)
		assert.True(t, isDark(shown, corner.X, corner.Y), orientation)
		assert.Contains(t, caption, "2026-03-14 09:30")
	}
	var strip bytes.Buffer
	require.NoError(t, png.Encode(&strip, image.NewNRGBA(image.Rect(0, 0, 100, 1000))))
	shown, _ := drawn(t, "long.png", strip.Bytes(), 1, 200)
	assert.Equal(t, image.Pt(40, 400), shown.Bounds().Size())
	assert.False(t, isDark(shown, 5, 5), "what is transparent shows white")
	_, err := reader(t).Picture(t.Context(), "a.heic", []byte("\x00\x00\x00\x18ftypheic"), 1, 100)
	assert.ErrorContains(t, err, "as a JPEG")
}

func TestTextOverOtherTextIsADoubt(t *testing.T) {
	text := read(t, "a.pdf", pdftest.New("BT /F 10 Tf 50 700 Td (Total due 122,921) Tj ET BT /F 10 Tf 60 700 Td (Paid 140,000) Tj ET"))
	assert.Regexp(t, `^Page 1: has text printed over other text`, strings.Join(text.Notices(), "\n"))
}
