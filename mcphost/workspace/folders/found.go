package folders

import (
	"strconv"
	"strings"
)

// Found is the result of a search by name alone, read back.
type Found struct {
	// Files are the paths of the ordinary files.
	Files []string
	// Notes say what the search left out.
	Notes []string
	// After is where another search must go on, or empty where this one was complete.
	After string
}

// ReadFound reads the text of a search by name alone. A name cannot pass for another line, because [oneLine] has quoted it.
func ReadFound(text string) (found Found) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if rest, ok := strings.CutPrefix(line, "["+stoppedNotice+goOn); ok {
			found.After, _ = strconv.Unquote(strings.TrimSuffix(rest, ".]"))
		} else if strings.HasPrefix(line, "[") {
			found.Notes = append(found.Notes, strings.Trim(line, "[]"))
		} else if at := strings.LastIndex(line, " ("); at > 0 && strings.HasSuffix(line, ")") && strings.Contains(line[at:], " byte") {
			path, err := strconv.Unquote(line[:at])
			if err != nil {
				path = line[:at]
			}
			found.Files = append(found.Files, path)
		}
	}
	return found
}
