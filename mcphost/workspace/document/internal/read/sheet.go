package read

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// richText gathers the runs of a cell's text.
type richText struct {
	letters []byte
	// inGuide says that what comes is a guide to pronunciation, which the cell does not show.
	inGuide bool
}

func (r *richText) start(name []byte, _ attributes) { r.inGuide = r.inGuide || string(name) == "rPh" }

func (r *richText) add(name, text []byte) {
	if string(name) == "rPh" {
		r.inGuide = false
	} else if string(name) == "t" && !r.inGuide {
		r.letters = append(r.letters, text...)
	}
}

// take returns the text, and starts the next.
func (r *richText) take() string {
	text := unescapeLetters(string(r.letters))
	r.letters = r.letters[:0]
	return text
}

// escapedLetters is how a workbook writes characters that XML cannot hold, in units of UTF-16.
var escapedLetters = regexp.MustCompile(`(?:_x[[:xdigit:]]{4}_)+`)

func unescapeLetters(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedLetters.ReplaceAllStringFunc(text, func(escapes string) string {
		var units []uint16
		for ; escapes != ""; escapes = escapes[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(escapes[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// sharedTexts reads the texts that cells refer to by their numbers.
type sharedTexts struct {
	richText
	all      []string
	progress func(string)
}

func (s *sharedTexts) end(name, text []byte) bool {
	if s.add(name, text); string(name) == "si" {
		if s.all = append(s.all, s.take()); len(s.all)%progressEvery == 0 {
			s.progress("Reading the workbook's texts.")
		}
	}
	return true
}

// progressEvery is how many rows or texts are read between two reports.
const progressEvery = 1000

// storedCell is a cell as its sheet stores it.
type storedCell struct {
	cellKey
	style                int
	kind, value, formula string
	calculated, hasValue bool
	// inArray says that the formula of an earlier cell fills this one too.
	inArray bool
}

// sheet writes a sheet's rows as they come, and keeps what is said after them.
type sheet struct {
	*workbook
	name string
	// targets are the addresses of its links, by their ids.
	targets map[string]string

	cell   storedCell
	inline richText
	// shown holds the current row's cells by their columns.
	shown  []string
	hidden bool
	rows   int
	// arrays are the first and last cells that array formulas fill, kept only where their values may be placeholders.
	arrays [][2]cellKey

	merged, hiddenColumns, remarks []string
}

func (b *workbook) readSheet(name, part string) error {
	s := &sheet{workbook: b, name: name, targets: b.links(part).byID()}
	if err := b.stream(part, s); err != nil {
		return err
	}
	if len(s.merged) > 0 {
		b.out.line("[Merged cells: " + strings.Join(s.merged, ", ") + "]")
	}
	if len(s.hiddenColumns) > 0 {
		b.out.line("[Hidden columns: " + strings.Join(s.hiddenColumns, ", ") + "]")
	}
	for _, remark := range s.remarks {
		b.out.line(remark)
	}
	return nil
}

func (s *sheet) start(name []byte, attrs attributes) {
	switch string(name) {
	case "row":
		s.cell.cellKey = cellKey{row: attrs.number("r", s.cell.row+1)}
		s.hidden = isTrue(string(attrs.get("hidden")))
		s.arrays = slices.DeleteFunc(s.arrays, func(array [2]cellKey) bool { return array[1].row < s.cell.row })
	case "c":
		at := cellKey{s.cell.row, s.cell.column + 1}
		if column, row, err := excelize.CellNameToCoordinates(string(attrs.get("r"))); err == nil {
			at = cellKey{row, column}
		}
		if at.row != s.cell.row { // A cell's own address counts, even in another row's element.
			s.writeRow()
		}
		s.cell = storedCell{cellKey: at, style: attrs.number("s", 0), kind: string(attrs.get("t"))}
		s.cell.inArray = slices.ContainsFunc(s.arrays, func(array [2]cellKey) bool {
			return at.column >= array[0].column && at.column <= array[1].column
		})
	case "f":
		if s.unfinished && string(attrs.get("t")) == "array" {
			_, last, _ := strings.Cut(string(attrs.get("ref")), ":")
			if column, row, err := excelize.CellNameToCoordinates(last); err == nil {
				s.arrays = append(s.arrays, [2]cellKey{s.cell.cellKey, {row, column}})
			}
		}
	case "mergeCell":
		s.merged = append(s.merged, string(attrs.get("ref")))
	case "hyperlink":
		if target := s.targets[string(attrs.get("id"))]; target != "" {
			if place := attrs.get("location"); len(place) > 0 { // Excel keeps what follows an address's "#" apart from it.
				target += "#" + html.UnescapeString(string(place))
			}
			s.remarks = append(s.remarks, fmt.Sprintf("[Link in %s: %s]", attrs.get("ref"), target))
		}
	case "col":
		if isTrue(string(attrs.get("hidden"))) {
			from, _ := excelize.ColumnNumberToName(attrs.number("min", 1))
			to, _ := excelize.ColumnNumberToName(attrs.number("max", 1))
			s.hiddenColumns = append(s.hiddenColumns, from+":"+to)
		}
	default:
		s.inline.start(name, attrs)
	}
}

// marginCodes matches what sets the font of a printed header or footer, or stands for its page number and the like.
var marginCodes = regexp.MustCompile(`&&|(?:Page )?&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Za-z])`)

func marginWords(text string) string {
	return oneLine(marginCodes.ReplaceAllStringFunc(text, func(code string) string {
		if code == "&&" {
			return "&"
		}
		return " "
	}))
}

func (s *sheet) writeRow() {
	s.out.row(s.cell.row, s.shown, s.hidden)
	s.shown = s.shown[:0]
}

func (s *sheet) end(name, text []byte) bool {
	switch string(name) {
	case "v":
		s.cell.value, s.cell.hasValue = cmp.Or(s.cell.value, unescapeLetters(string(text))), true
	case "is":
		s.cell.value, s.cell.hasValue = s.inline.take(), true
	case "f":
		s.cell.formula, s.cell.calculated = string(text), true
	case "c":
		if shown := s.show(s.name, s.cell); shown != "" {
			s.shown = append(s.shown, make([]string, max(0, s.cell.column-len(s.shown)))...)
			s.shown[s.cell.column-1] = shown
		}
	case "row":
		s.writeRow()
		if s.rows++; s.rows%progressEvery == 0 {
			s.Progress(fmt.Sprintf("Reading row %d.", s.cell.row))
		}
	case "oddHeader", "oddFooter":
		if words := marginWords(string(text)); words != "" {
			s.remarks = append(s.remarks, "[Printed on each page: "+words+"]")
		}
	default:
		s.inline.add(name, text)
	}
	return !s.out.full
}
