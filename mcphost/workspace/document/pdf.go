package document

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ledongthuc/pdf"
)

// pdfText runs only in the reader process, where a panic means a damaged file.
func pdfText(data []byte, out *output) error {
	// The library refuses files that it can read for a later version or a space
	// in their header, or for padding after their end.
	copy(data, "%PDF-1.7\n")
	if end := bytes.LastIndex(data, []byte("%%EOF")); end >= 0 {
		data = data[:end+len("%%EOF")]
	}
	reader, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for n := 1; n <= reader.NumPage(); n++ {
		page := reader.Page(n)
		if page.V.IsNull() {
			return fmt.Errorf("page %d is missing", n)
		}
		var s sheet
		s.draw(page.V.Key("Contents"), page.Resources(), pen{ctm: unit, scale: 1}, 0)
		if text := strings.TrimSpace(s.text.String()); text != "" {
			if err := out.add(fmt.Sprintf("[Page %d]\n%s\n\n", n, text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// matrix is a PDF transformation: a, b, c, d, e, f.
type matrix [6]float64

var unit = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

// pen is the part of the graphics state that places text.
type pen struct {
	ctm, line, at                            matrix
	font                                     *font
	size, leading, scale, charGap, wordSpace float64
}

// sheet gathers a page's text. A PDF holds neither lines nor, often, spaces:
// they follow from where each piece starts, against where the last one ended.
// The library's own plain text ignores that, and runs words together.
type sheet struct {
	text strings.Builder
	x, y float64
}

// draw goes through a content stream, and the forms that it includes.
func (s *sheet) draw(content, resources pdf.Value, p pen, depth int) {
	if content.IsNull() || depth > 8 {
		return
	}
	fonts := map[string]*font{}
	var saved []pen
	pdf.Interpret(content, func(stack *pdf.Stack, op string) {
		var args [6]pdf.Value
		for i := stack.Len() - 1; i >= 0; i-- {
			args[min(i, len(args)-1)] = stack.Pop()
		}
		switch name := args[0].Name(); op {
		case "q":
			saved = append(saved, p)
		case "Q":
			if n := len(saved) - 1; n >= 0 {
				p, saved = saved[n], saved[:n]
			}
		case "Tf":
			if fonts[name] == nil {
				fonts[name] = newFont(resources.Key("Font").Key(name))
			}
			p.font, p.size = fonts[name], args[1].Float64()
		case "Do":
			if form := resources.Key("XObject").Key(name); form.Key("Subtype").Name() == "Form" {
				own := form.Key("Resources")
				if own.IsNull() {
					own = resources
				}
				s.draw(form, own, p, depth+1)
			}
		default:
			p.move(op, args)
			s.showAll(&p, op, args)
		}
	})
}

func (p *pen) move(op string, args [6]pdf.Value) {
	var m matrix
	for i, arg := range args {
		m[i] = arg.Float64()
	}
	switch op {
	case "cm":
		p.ctm = m.then(p.ctm)
	case "TL":
		p.leading = m[0]
	case "Tc":
		p.charGap = m[0]
	case "Tw":
		p.wordSpace = m[0]
	case "Tz":
		p.scale = m[0] / 100
	case "BT":
		p.startLine(unit)
	case "Tm":
		p.startLine(m)
	case "TD":
		p.leading = -m[1]
		fallthrough
	case "Td":
		p.startLine(shift(m[0], m[1]).then(p.line))
	case "T*", "'", `"`:
		p.startLine(shift(0, -p.leading).then(p.line))
	}
}

func (p *pen) startLine(m matrix) { p.line, p.at = m, m }

func (p *pen) advance(by float64) { p.at = shift(by*p.scale, 0).then(p.at) }

func (s *sheet) showAll(p *pen, op string, args [6]pdf.Value) {
	switch op {
	case "Tj", "'":
		s.show(p, args[0].RawString())
	case `"`:
		s.show(p, args[2].RawString())
	case "TJ":
		for i := range args[0].Len() {
			s.show(p, args[0].Index(i).RawString())
			p.advance(-args[0].Index(i).Float64() / 1000 * p.size)
		}
	}
}

func (s *sheet) show(p *pen, raw string) {
	if raw == "" || p.font == nil {
		return
	}
	text, m := p.font.encoding.Decode(raw), p.at.then(p.ctm)
	// The distance from the last piece, in ems along the line and across it.
	per := p.size * (m[0]*m[0] + m[1]*m[1])
	dx, dy := m[4]-s.x, m[5]-s.y
	along, across := (dx*m[0]+dy*m[1])/per, (dy*m[0]-dx*m[1])/per
	if math.Abs(across) > 0.6 {
		s.text.WriteByte('\n')
	} else if (along > 0.15 || along < -2) && !strings.HasSuffix(s.text.String(), " ") && !strings.HasPrefix(text, " ") {
		s.text.WriteByte(' ')
	}
	s.text.WriteString(spellLigatures(text))
	p.advance(p.font.width(raw)*p.size + p.charGap*float64(len(raw)/p.font.codeBytes) + p.wordSpace*float64(strings.Count(raw, " ")))
	m = p.at.then(p.ctm)
	s.x, s.y = m[4], m[5]
}

// spellLigatures writes "ﬁ" as "fi", so that words can be searched for.
func spellLigatures(text string) string {
	for i, letters := range [...]string{"ff", "fi", "fl", "ffi", "ffl"} {
		text = strings.ReplaceAll(text, string(rune(0xFB00+i)), letters)
	}
	return text
}

// font knows the characters of its codes, and their widths in thousandths of an em.
type font struct {
	encoding  pdf.TextEncoding
	codeBytes int
	widths    map[int64]float64
	usual     float64
}

func newFont(v pdf.Value) *font {
	f := &font{encoding: (&pdf.Font{V: v}).Encoder(), codeBytes: 1, widths: map[int64]float64{}, usual: 500}
	f.list(v.Key("FirstChar").Int64(), v.Key("Widths"))
	if v.Key("Subtype").Name() != "Type0" {
		return f
	}
	inner := v.Key("DescendantFonts").Index(0)
	f.codeBytes, f.usual = 2, cmp.Or(inner.Key("DW").Float64(), 1000)
	// The entries are "first [widths]" or "first last width".
	for w, i := inner.Key("W"), 0; i+1 < w.Len(); i += 2 {
		first, next := w.Index(i).Int64(), w.Index(i+1)
		if next.Kind() == pdf.Array {
			f.list(first, next)
			continue
		}
		for code := first; code <= next.Int64(); code++ {
			f.widths[code] = w.Index(i + 2).Float64()
		}
		i++
	}
	return f
}

func (f *font) list(first int64, widths pdf.Value) {
	for i := range widths.Len() {
		f.widths[first+int64(i)] = widths.Index(i).Float64()
	}
}

// width returns the width of a string of codes, in ems.
func (f *font) width(raw string) (ems float64) {
	for ; len(raw) >= f.codeBytes; raw = raw[f.codeBytes:] {
		code := int64(raw[0])
		if f.codeBytes == 2 {
			code = code<<8 | int64(raw[1])
		}
		ems += cmp.Or(f.widths[code], f.usual) / 1000
	}
	return ems
}
