package read

import (
	"regexp"
	"strings"
)

var (
	formatCondition = regexp.MustCompile(`\[[<>=]`)
	// formatLooks matches what gives a section only its colour and its padding.
	formatLooks = regexp.MustCompile(`\[\w{3,}\]|[_*].|\\? `)
)

// legible returns a number format under which a cell's text alone tells its value. A format may hide the
// value, or mark a debt only by its colour, and excelize takes the wrong section of one that has conditions.
func legible(code string) string {
	sections := strings.Split(code, ";")
	switch {
	case formatCondition.MatchString(code), strings.TrimSpace(sections[0]) == "":
		return "General"
	case len(sections) < 2:
		return code
	}
	positive, negative := formatLooks.ReplaceAllString(sections[0], ""), formatLooks.ReplaceAllString(sections[1], "")
	if negative == "" || negative == positive {
		return sections[0]
	}
	return code
}
