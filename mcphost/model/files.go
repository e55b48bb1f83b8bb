package model

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	_ "image/jpeg" // for image.DecodeConfig
	"image/png"

	"assent/policy/limits"

	_ "golang.org/x/image/webp" // for image.DecodeConfig
)

const pdfType = "application/pdf"

// IsImage reports whether a media type is one of the image formats that models take.
func IsImage(mime string) bool {
	return mime == "image/png" || mime == "image/jpeg" || mime == "image/webp" || mime == "image/gif"
}

// fileCost is what files count for against a provider's limits.
type fileCost struct {
	// bytes is their size once encoded, and side the longest of any image, in pixels.
	bytes, images, side, pages int
}

// fileRules is what the files of one request may come to, however old their messages.
type fileRules struct {
	// bytes leaves room for the text, below the provider's limit for a request.
	bytes int
	// claude is Anthropic's limits on images and PDFs.
	claude bool
}

// admits reports whether files fit in one of so many parts of the allowance.
func (r fileRules) admits(files []fileCost, parts int) bool {
	var sum fileCost
	for _, f := range files {
		sum = fileCost{sum.bytes + f.bytes*parts, sum.images + f.images*parts, max(sum.side, f.side), sum.pages + f.pages*parts}
	}
	return sum.bytes <= r.bytes && (!r.claude || sum.pages <= 100 && sum.images <= 100 && (sum.images <= 20 || sum.side <= 2000))
}

// oldestToDrop returns how many of the oldest files must go as text. Each change empties the
// prompt cache, so it frees half the allowance where the earlier messages' files can give that.
func (r fileRules) oldestToDrop(files []fileCost, retired, earlier int) int {
	if len(files) == earlier || r.admits(files[retired:], 1) {
		return retired
	}
	for retired < earlier && !r.admits(files[retired:], 2) || !r.admits(files[retired:], 1) {
		retired++
	}
	return retired
}

// fileTokens is about what an image or a short PDF costs, which its size does not tell.
const fileTokens = 1500

// sortFiles keeps the files that the model can take, and turns the others into
// text. The text that it returns is never blank, which some providers refuse.
func (t *Thread) sortFiles(text string, files []File) (string, []File) {
	var kept []File
	for _, f := range files {
		f, weight, ok := t.prepare(f)
		if ok {
			t.files = append(t.files, weight)
		}
		switch {
		case ok && len(t.files) > t.retired:
			kept = append(kept, f)
			t.tokens += fileTokens + (len(f.Text)-weight.bytes)/BytesPerToken
		case f.Text != "":
			text += "\n\n" + f.Text
		case ok:
			text += "\n\n[A file was left out here, to make room for later ones.]"
		default:
			text += "\n\n[A file was left out here, because this model cannot take its type or size.]"
		}
	}
	if blank(text) {
		text = "(No text.)"
	}
	return text, kept
}

// prepare returns a file as it would be sent, and whether the model could take it alone.
func (t *Thread) prepare(f File) (File, fileCost, bool) {
	// Providers refuse the whole request for a longer side, which the screenshot of a long page often has.
	const longestSide = 8000
	rules, weight, ok := t.client.profile.files, fileCost{pages: f.Pages}, false
	switch {
	case t.options.TextOnly, len(f.Data) == 0:
	case f.MIME == pdfType:
		ok = t.client.profile.pdf && (!rules.claude || !bytes.Contains(f.Data, []byte("/Encrypt")))
	case IsImage(f.MIME):
		size, _, _ := image.DecodeConfig(bytes.NewReader(f.Data)) // the provider may read more than Go does
		weight = fileCost{images: 1, side: max(size.Width, size.Height)}
		if f.MIME == "image/gif" && weight.side <= longestSide {
			f.MIME, f.Data = "image/png", firstFrame(f.Data)
		}
		ok = weight.side <= longestSide && len(f.Data) > 0 && len(f.Data) <= limits.ImageBytes
	}
	weight.bytes = base64.StdEncoding.EncodedLen(len(f.Data))
	return f, weight, ok && rules.admits([]fileCost{weight}, 1)
}

// firstFrame makes a PNG of a GIF, or nothing of a damaged one. Gemini takes no GIF, and OpenAI none that moves.
func firstFrame(data []byte) []byte {
	var still bytes.Buffer
	if frame, err := gif.Decode(bytes.NewReader(data)); err != nil || png.Encode(&still, frame) != nil {
		return nil
	}
	return still.Bytes()
}
