package read

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"
	"math"
	"time"

	"github.com/bep/imagemeta"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
	_ "golang.org/x/image/bmp" // for image.Decode
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/tiff" // for image.Decode
	_ "golang.org/x/image/webp" // for image.Decode

	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/limits"
	"assent/policy/problem"
)

// Picture draws the file, or one of its pages, upright and within side pixels. The result holds no metadata, such as a photo's place.
func (f File) Picture(page, side int) (data []byte, about wire.Picture, err error) {
	defer recoverPanic(&err)
	switch wire.KindOf(f.Name, f.Data) {
	case wire.Image:
		return f.drawImage(side)
	case wire.PDF:
		err = f.withPDF(func(p *pdf) (err error) {
			data, about, err = p.drawPage(page, side)
			return err
		})
		return data, about, err
	}
	return nil, about, problem.New("Read its text instead.", "only pictures and PDFs can be shown as pictures")
}

func (p *pdf) drawPage(number, side int) ([]byte, wire.Picture, error) {
	if number < 1 || number > p.pages {
		return nil, wire.Picture{}, problem.New(fmt.Sprintf("Give a page from 1 to %d.", p.pages), "it has no page %d", number)
	}
	size, err := p.GetPageSize(&requests.GetPageSize{Page: p.page(number)})
	if err != nil {
		return nil, wire.Picture{}, damaged(err)
	}
	longer := int(max(size.Width, size.Height) * fit(size.Width, size.Height, side))
	drawn, err := p.RenderPageInPixels(&requests.RenderPageInPixels{
		Page: p.page(number), Width: longer, Height: longer, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT, RenderForm: true,
	})
	if err != nil {
		return nil, wire.Picture{}, damaged(err)
	}
	defer drawn.Cleanup()
	paper := white(drawn.Result.Width, drawn.Result.Height)
	draw.Draw(paper, paper.Rect, drawn.Result.RenderedImage, image.Point{}, draw.Over)
	data, about, err := encode(paper, false)
	about.Pages = p.pages
	return data, about, err
}

// fit returns the scale at which a shape's longer side is side. A long strip may be up to four times as long, so that it stays legible.
func fit(width, height float64, side int) float64 {
	longer, shorter := max(width, height), min(width, height)
	return float64(side) / longer * min(4, math.Sqrt(max(1, longer/shorter/2.5)))
}

func white(width, height int) *image.RGBA {
	paper := image.NewRGBA(image.Rect(0, 0, max(width, 1), max(height, 1)))
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	return paper
}

func (f File) drawImage(side int) ([]byte, wire.Picture, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(f.Data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, wire.Picture{}, problem.New("Export a copy as a JPEG.", "it is a HEIC or AVIF picture, which Assent cannot open")
	case err != nil:
		return nil, wire.Picture{}, damaged(err)
	case size.Width*size.Height > limits.PicturePixels:
		return nil, wire.Picture{}, problem.New("Save a smaller copy.", "it has more than %d million pixels", limits.PicturePixels/1_000_000)
	}
	source, _, err := image.Decode(bytes.NewReader(f.Data))
	if err != nil {
		return nil, wire.Picture{}, damaged(err)
	}
	orientation, taken := exif(f.Data, format)
	data, about, err := encode(upright(shrink(source, side), orientation), format == "jpeg")
	about.Taken, about.Frames = taken, frames(f.Data, format)
	return data, about, err
}

func shrink(source image.Image, side int) *image.RGBA {
	width, height := float64(source.Bounds().Dx()), float64(source.Bounds().Dy())
	scale := min(1, fit(width, height, side))
	paper := white(int(math.Round(width*scale)), int(math.Round(height*scale)))
	if scale == 1 {
		draw.Draw(paper, paper.Rect, source, source.Bounds().Min, draw.Over)
	} else {
		draw.BiLinear.Scale(paper, paper.Rect, source, source.Bounds(), draw.Over, nil)
	}
	return paper
}

// upright undoes one of EXIF's eight orientations.
func upright(source *image.RGBA, orientation int) *image.RGBA {
	w, h := float64(source.Rect.Dx()), float64(source.Rect.Dy())
	turn, ok := map[int]f64.Aff3{
		2: {-1, 0, w, 0, 1, 0}, 3: {-1, 0, w, 0, -1, h}, 4: {1, 0, 0, 0, -1, h},
		5: {0, 1, 0, 1, 0, 0}, 6: {0, -1, h, 1, 0, 0}, 7: {0, -1, h, -1, 0, w}, 8: {0, 1, 0, -1, 0, w},
	}[orientation]
	if !ok {
		return source
	}
	if orientation >= 5 {
		w, h = h, w
	}
	turned := white(int(w), int(h))
	draw.NearestNeighbor.Transform(turned, turn, source, source.Rect, draw.Src, nil)
	return turned
}

// frames counts the pictures in a file. Scanners put many pages into one TIFF file, each with a directory that points to the next.
func frames(data []byte, format string) (count int) {
	if format != "tiff" {
		found, _ := imagemeta.Decode(imagemeta.Options{R: bytes.NewReader(data), ImageFormat: metaFormats[format], Sources: imagemeta.CONFIG})
		return found.ImageConfig.FrameCount
	}
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] == 'M' {
		order = binary.BigEndian
	}
	const entryBytes, most = 12, 10_000
	for pointer := 4; pointer+4 <= len(data) && count < most; count++ {
		directory := int(order.Uint32(data[pointer:]))
		if directory == 0 || directory+2 > len(data) {
			break
		}
		pointer = directory + 2 + entryBytes*int(order.Uint16(data[directory:]))
	}
	return count
}

var metaFormats = map[string]imagemeta.ImageFormat{
	"jpeg": imagemeta.JPEG, "tiff": imagemeta.TIFF, "png": imagemeta.PNG, "webp": imagemeta.WebP, "gif": imagemeta.GIF,
}

// exif returns what it can find of a photo's orientation and date.
func exif(data []byte, format string) (orientation int, taken string) {
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: metaFormats[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" || tag.Tag == "DateTimeOriginal" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			// The first orientation is the photo's. A later one is its thumbnail's.
			if number, ok := tag.Value.(uint16); ok && orientation == 0 {
				orientation = int(number)
			} else if at, err := time.Parse("2006:01:02 15:04:05", fmt.Sprint(tag.Value)); err == nil {
				taken = at.Format("2006-01-02 15:04")
			}
			return nil
		},
	})
	return orientation, taken
}

// encode writes drawings as PNG, which keeps small print sharp, and whatever that would make large as JPEG.
func encode(picture *image.RGBA, photo bool) ([]byte, wire.Picture, error) {
	about := wire.Picture{MIME: "image/png", Width: picture.Rect.Dx(), Height: picture.Rect.Dy()}
	var file bytes.Buffer
	if !photo {
		if err := png.Encode(&file, picture); err != nil || file.Len() <= limits.ImageBytes/4 {
			return file.Bytes(), about, err
		}
	}
	about.MIME = "image/jpeg"
	for quality := 85; ; quality /= 2 {
		file.Reset()
		if err := jpeg.Encode(&file, picture, &jpeg.Options{Quality: quality}); err != nil || file.Len() <= limits.ImageBytes || quality == 0 {
			return file.Bytes(), about, err
		}
	}
}
