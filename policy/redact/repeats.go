package redact

import "slices"

// A value longer than this has a shape of its own, by which it is known anywhere.
const longestRepeat = 128

// appendRepeats finds where a secret that its surroundings gave away stands again without them: in a comment,
// a command, or the other side of a diff. Its time does not grow with the number of secrets.
func appendRepeats(spans []span, text string) []span {
	kinds, lengths := map[string]string{}, map[string][]int{}
	var starts [1 << slotBits / 8]byte
	for _, s := range spans {
		value := text[s.start:s.end]
		if len(value) < minAnywhere || len(value) > longestRepeat || kinds[value] != "" || s.kind == possibleKey || IsOrdinary(value) {
			continue
		}
		kinds[value] = s.kind
		starts[slot(value)/8] |= 1 << (slot(value) % 8)
		if head := value[:minAnywhere]; !slices.Contains(lengths[head], len(value)) {
			lengths[head] = append(lengths[head], len(value))
		}
	}
	for i := 0; len(kinds) > 0 && i+minAnywhere <= len(text); i++ {
		if at := slot(text[i:]); starts[at/8]&(1<<(at%8)) == 0 || !startsWord(text, i) {
			continue
		}
		longest := 0
		for _, n := range lengths[text[i:i+minAnywhere]] {
			if end := i + n; n > longest && end <= len(text) && (end == len(text) || !isAlnum(text[end])) && kinds[text[i:end]] != "" {
				longest = n
			}
		}
		if longest > 0 {
			spans = append(spans, span{i, i + longest, kinds[text[i:i+longest]]})
			i += longest - 1
		}
	}
	return spans
}
