package redact

import "strings"

const (
	revealLink = "] is: "
	// revealBytes bounds the search for a value's end. Longer secrets have shapes of their own.
	revealBytes = 1024
)

// Revelation is the message with which a user discloses s to a model.
func (s Secret) Revelation() string {
	return "The value behind " + strings.TrimSuffix(s.Mask(), "]") + revealLink + s.Value
}

// Revealed returns the values that text discloses, as by [Secret.Revelation]. Out of their first
// surroundings they may have no shape. The user may have typed on, so the mask's id says where one ends.
func (r *Redactor) Revealed(text string) []string {
	var values []string
	for _, m := range masks(text) {
		rest, ok := strings.CutPrefix(text[m.end:], revealLink)
		for end := 1; ok && end <= min(len(rest), revealBytes); end++ {
			if strings.HasSuffix(text[:m.end], r.Secret("", rest[:end]).ID) {
				values = append(values, rest[:end])
				break
			}
		}
	}
	return values
}
