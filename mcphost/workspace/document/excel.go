package document

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"assent/policy/limits"
)

// maxColumns is Excel's own bound.
const maxColumns = 16384

// numberKind is what a cell's format makes of a number.
type numberKind int

const (
	plainNumber numberKind = iota
	percentage
	moment
	duration
)

// workbook is what the cells of all sheets refer to.
type workbook struct {
	texts []string
	// kinds has an entry for each style.
	kinds []numberKind
	epoch time.Time
}

// readExcel writes each sheet as CSV: formulas as their last values, dates as ISO 8601.
func readExcel(a *archive, main string, out *output) error {
	links, err := a.links(main)
	book := workbook{epoch: time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)}
	parts := map[string]string{}
	for _, l := range links {
		switch parts[l.id] = l.part; {
		case err != nil:
		case l.kind == "sharedStrings":
			err = book.readTexts(a, l.part)
		case l.kind == "styles":
			err = book.readStyles(a, l.part)
		}
	}
	if err != nil {
		return err
	}
	return a.each(main, func(e element) error {
		if flag := e.attr("date1904"); flag == "1" || flag == "true" {
			book.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		if e.Name.Local != "sheet" {
			return nil
		}
		if err := out.add(fmt.Sprintf("[Sheet %q]\n", e.attr("name"))); err != nil {
			return err
		}
		return book.readSheet(a, parts[e.attr("id")], out)
	})
}

// isText reports whether e is a piece of a cell's text, and not of its pronunciation.
func isText(e element) bool { return e.Name.Local == "t" && !e.in("rPh") }

func (b *workbook) readTexts(a *archive, part string) error {
	var text strings.Builder
	return a.each(part, func(e element) error {
		if isText(e) {
			text.WriteString(e.text)
		} else if e.Name.Local == "si" {
			b.texts = append(b.texts, text.String())
			text.Reset()
		}
		return nil
	})
}

func (b *workbook) readStyles(a *archive, part string) error {
	custom := map[int]numberKind{}
	return a.each(part, func(e element) error {
		id, _ := strconv.Atoi(e.attr("numFmtId"))
		if e.Name.Local == "numFmt" && e.in("numFmts") {
			custom[id] = formatKind(e.attr("formatCode"))
		} else if e.Name.Local == "xf" && e.in("cellXfs") {
			kind, ok := custom[id]
			if !ok {
				kind = builtInKind(id)
			}
			b.kinds = append(b.kinds, kind)
		}
		return nil
	})
}

// builtInKind knows the formats that ECMA-376, part 1, 18.8.30 gives a number.
func builtInKind(id int) numberKind {
	switch {
	case id == 9 || id == 10:
		return percentage
	case id == 46:
		return duration
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id == 45, id == 47, id >= 50 && id <= 58:
		return moment
	}
	return plainNumber
}

func formatKind(code string) (kind numberKind) {
	defer func() { _ = recover() }() // A format that cannot be parsed leaves the number as it is.
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(code[:min(len(code), 255)]) {
		for _, token := range section.Items {
			kinds := []string{percentage: nfp.TokenTypePercent, moment: nfp.TokenTypeDateTimes, duration: nfp.TokenTypeElapsedDateTimes}
			kind = max(kind, numberKind(slices.Index(kinds, token.TType)))
		}
	}
	return kind
}

func (b *workbook) readSheet(a *archive, part string, out *output) error {
	var row []string
	var value, line strings.Builder
	lines := csv.NewWriter(&line)
	size := 0
	return a.each(part, func(e element) error {
		switch name := e.Name.Local; {
		case (name == "v" || isText(e)) && e.in("c"):
			value.WriteString(e.text)
		case name == "c" && value.Len() > 0:
			text := b.show(e, value.String())
			at := cmp.Or(column(e.attr("r")), len(row)+1)
			if size += len(text); at > maxColumns || size > limits.TextBytes {
				return errTooLarge
			}
			row = append(row, make([]string, max(0, at-len(row)))...)
			row[at-1] = text
			value.Reset()
		case name == "c" && e.attr("r") == "" && len(row) < maxColumns:
			row = append(row, "")
		case name == "row" && len(row) > 0:
			line.Reset()
			if err := lines.WriteAll([][]string{row}); err != nil {
				return err
			}
			row, size = row[:0], 0
			return out.add(line.String())
		}
		return nil
	})
}

// column returns the column of a reference such as "AB7", counting from 1.
func column(ref string) (n int) {
	for i := 0; i < len(ref) && ref[i] >= 'A' && ref[i] <= 'Z' && n <= maxColumns; i++ {
		n = n*26 + int(ref[i]-'A') + 1
	}
	return n
}

// pick returns the item whose index is written in text, or else the zero value.
func pick[T any](items []T, text string) (item T) {
	if i, err := strconv.Atoi(strings.TrimSpace(text)); err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return item
}

func (b *workbook) show(cell element, value string) string {
	switch cell.attr("t") {
	case "s":
		return pick(b.texts, value)
	case "b":
		return cmp.Or(pick([]string{"FALSE", "TRUE"}, value), value)
	case "", "n":
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return b.showNumber(number, pick(b.kinds, cmp.Or(cell.attr("s"), "0")))
		}
	}
	return value
}

func (b *workbook) showNumber(number float64, kind numberKind) string {
	const daySeconds, lastDay = 24 * 60 * 60, 2958465
	// Excel shows 15 digits; further ones are the noise of binary fractions.
	digits := func(n float64) string { return strconv.FormatFloat(n, 'g', 15, 64) }
	if kind == percentage {
		return digits(number*100) + "%"
	}
	if kind == plainNumber || !(number >= 0 && number <= lastDay) {
		return digits(number)
	}
	seconds := int64(math.Round(number * daySeconds))
	if kind == duration || seconds < daySeconds {
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	if b.epoch.Year() == 1899 && number < 60 {
		seconds += daySeconds // Excel counts a 29 February 1900 that never was.
	}
	at := time.Unix(b.epoch.Unix()+seconds, 0).UTC()
	return strings.TrimSuffix(at.Format(time.DateTime), " 00:00:00")
}
