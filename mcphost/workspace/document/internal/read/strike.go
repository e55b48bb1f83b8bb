package read

import (
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// strikes reports whether a path is a line through text. Nothing else in a PDF says that 500 was struck out before 450.
func (t *pageText) strikes(path references.FPDF_PAGEOBJECT) bool {
	const thickest, inset = 3, 2.5
	line, err := t.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: path})
	if err != nil || line.Top-line.Bottom > thickest || line.Right-line.Left < 2*inset {
		return false
	}
	// A table's rule or a chart's line may cross some text, but does not both start and end in it.
	y := float64(line.Top+line.Bottom) / 2
	return t.isMidLetter(float64(line.Left)+inset, y) && t.isMidLetter(float64(line.Right)-inset, y)
}

func (t *pageText) isMidLetter(x, y float64) bool {
	const reach = 3
	at, err := t.FPDFText_GetCharIndexAtPos(&requests.FPDFText_GetCharIndexAtPos{TextPage: t.handle, X: x, Y: y, XTolerance: 2 * reach})
	if err != nil || at.CharIndex < 0 {
		return false
	}
	letter := must(t.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: t.handle, Index: at.CharIndex}))
	height := (y - letter.Bottom) / (letter.Top - letter.Bottom)
	return letter.Top-letter.Bottom > reach && height > 0.25 && height < 0.8
}
