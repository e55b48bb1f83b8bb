package document

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"assent/policy/limits"
)

// archive is a Word or Excel file: XML parts in a zip file.
type archive struct {
	ctx   context.Context
	parts map[string]*zip.File
	// left is how much more may be unpacked.
	left uint64
}

func readOffice(ctx context.Context, data []byte, out *output) error {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	a := &archive{ctx: ctx, parts: map[string]*zip.File{}, left: limits.UnpackedBytes}
	for _, file := range files.File {
		a.parts[strings.ToLower(file.Name)] = file
	}
	links, err := a.links("")
	if err != nil {
		return err
	}
	for _, main := range links {
		switch {
		case main.kind != "officeDocument":
		case strings.HasPrefix(main.part, "word/"):
			return readWord(a, main.part, out)
		case strings.HasPrefix(main.part, "xl/") && path.Ext(main.part) == ".xml":
			return readExcel(a, main.part, out)
		}
	}
	return errNotText
}

func damaged(err error) error { return fmt.Errorf("it is damaged (%w)", err) }

// element is an XML element at its end.
type element struct {
	xml.StartElement
	// text is the text directly before the end, which for a leaf is all of it.
	text string
	// above lists the elements that it lies in, outermost first.
	above []xml.StartElement
}

func (e element) attr(name string) string {
	if i := slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return e.Attr[i].Value
	}
	return ""
}

func (e element) in(names ...string) bool {
	return slices.ContainsFunc(e.above, func(s xml.StartElement) bool { return slices.Contains(names, s.Name.Local) })
}

// each calls visit at the end of each element of a part, holding only the open ones.
func (a *archive) each(part string, visit func(element) error) error {
	file := a.parts[strings.ToLower(part)]
	if file == nil {
		return damaged(fmt.Errorf("%q is missing", part))
	}
	// The zip reader fails on a part that is longer than it says.
	if file.UncompressedSize64 > a.left {
		return errTooLarge
	}
	a.left -= file.UncompressedSize64
	content, err := file.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	var open []xml.StartElement
	var text []byte
	bounded := &io.LimitedReader{R: content}
	for decoder := xml.NewDecoder(bounded); a.ctx.Err() == nil; {
		bounded.N = limits.TextBytes // The decoder holds a whole token in memory.
		token, err := decoder.Token()
		switch {
		case bounded.N == 0 || len(open) > 256 || len(text) > limits.TextBytes:
			return errTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(token.Attr) > 256 {
				return errTooLarge
			}
			open, text = append(open, token), text[:0]
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			last := len(open) - 1
			if err := visit(element{open[last], string(text), open[:last]}); err != nil {
				return err
			}
			open, text = open[:last], text[:0]
		}
	}
	return context.Cause(a.ctx)
}

// link is a relationship from one part to another.
type link struct{ id, kind, part string }

// links returns the relationships of a part, or for "" those of the whole file.
func (a *archive) links(part string) (links []link, err error) {
	dir, name := path.Split(part)
	list := dir + "_rels/" + name + ".rels"
	if a.parts[strings.ToLower(list)] == nil {
		return nil, nil
	}
	err = a.each(list, func(e element) error {
		target, absolute := strings.CutPrefix(e.attr("Target"), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		if kind := e.attr("Type"); kind != "" {
			links = append(links, link{e.attr("Id"), path.Base(kind), target})
		}
		return nil
	})
	return links, err
}

// readWord writes a paragraph a line, and a table row a line with tabs between
// its cells. Tracked changes read as accepted. Notes and margins follow the body.
func readWord(a *archive, main string, out *output) error {
	links, err := a.links(main)
	if err != nil {
		return err
	}
	// What separates two texts is only known at the second: a cell's end replaces its paragraph's.
	var gap string
	visit := func(e element) (err error) {
		if e.in("del", "moveFrom", "Fallback", "pPr") {
			return nil
		}
		switch e.Name.Local {
		case "t":
			err, gap = out.add(gap+e.text), ""
		case "noBreakHyphen":
			err, gap = out.add(gap+"-"), ""
		case "tab":
			err, gap = out.add(gap+"\t"), ""
		case "p", "br", "cr":
			if err, gap = out.add(gap), "\n"; e.in("tc") {
				gap = " "
			}
		case "tc":
			gap = "\t"
		case "tr":
			gap = "\n"
		}
		return err
	}
	err = a.each(main, visit)
	for _, l := range links {
		if err == nil && slices.Contains([]string{"footnotes", "endnotes", "header", "footer", "comments"}, l.kind) {
			err = a.each(l.part, visit)
		}
	}
	return err
}
