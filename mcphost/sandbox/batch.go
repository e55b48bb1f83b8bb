package sandbox

import (
	"errors"
	"path"
	"strings"
)

// isBatch reports whether Windows hands a program to cmd.exe, as it does npx.cmd.
func isBatch(program string) bool {
	// Windows ignores dots and spaces at the end of a name.
	extension := strings.ToLower(path.Ext(strings.TrimRight(program, ". ")))
	return extension == ".cmd" || extension == ".bat"
}

// batchLine returns the command line with which cmd.exe passes each word on unchanged. Go's own quoting
// is for other programs: cmd.exe would strip the wrong quotes, and obey &, | and %NAME%.
func batchLine(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n\x00") {
			return "", errors.New("a .cmd or .bat file cannot be given an argument with a line break")
		}
		quoted[i] = batchWord(word)
	}
	// /s takes off just the outer quotes, /d skips the user's AutoRun, and /v:off leaves ! alone.
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(quoted, " ") + `"`, nil
}

func batchWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	var out strings.Builder
	out.WriteByte('"')
	backslashes := 0
	for _, r := range word + `"` {
		switch r {
		case '"':
			// The program that finally reads the word halves the backslashes before a quote.
			out.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// No escape holds inside quotes, so an expansion that comes to nothing breaks up the name that may follow.
			out.WriteString("%%cd:~,%")
		default:
			out.WriteRune(r)
		}
		if backslashes++; r != '\\' {
			backslashes = 0
		}
	}
	return strings.TrimSuffix(out.String(), `"`) // The closing quote is not doubled.
}
