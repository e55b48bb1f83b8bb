package document

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace/lookalike"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
)

// Edit replaces one piece of a text.
type Edit struct {
	Old string `json:"old_text"`
	New string `json:"new_text"`
}

// Edit returns a text file with the edits made in order, in the file's own encoding and line endings.
// Each edit must name one place: exactly, or else by text that looks the same.
func (r Reader) Edit(ctx context.Context, name string, old []byte, edits []Edit) ([]byte, error) {
	if len(edits) == 0 || len(edits) > limits.Edits {
		return nil, problem.New(fmt.Sprintf("Give from 1 to %d edits.", limits.Edits), "The call has %d edits.", len(edits))
	}
	file, err := r.openPlain(ctx, name, old)
	if err != nil {
		return nil, err
	}
	text, masked := file.Text, file.withLF(file.Text)
	var secrets []redact.Secret
	if r.Redactor != nil {
		masked, secrets = r.Redactor.RedactLines(masked)
	}
	for i, e := range edits {
		e.Old, e.New = unix(e.Old), unix(e.New)
		lines := file.withLF(text)
		hidden := insideSecrets(lines, secrets)
		places := firstTwo(occurrences(lines, e.Old), hidden)
		if len(places) == 0 {
			places = firstTwo(lookalike.Places(lines, e.Old), hidden)
		}
		if len(places) != 1 {
			fault, remedy := "occurs more than once in", "Quote more of the text around it, so that it names one place."
			if len(places) == 0 {
				fault, remedy = "does not occur in", nearest(masked, e.Old)+"Read the file again, and quote it exactly."
			}
			return nil, problem.New(remedy, "Nothing was changed: the old_text of edit %d %s %q.", i+1, fault, filepath.Base(name))
		}
		place, replacement := narrow(lines, places[0], e)
		from := advance(text, 0, place.From)
		text = text[:from] + file.withEndings(replacement) + text[advance(text, from, place.To-place.From):]
	}
	return r.savePlain(ctx, name, file, text)
}

// occurrences yields each place of part in text, overlapping ones too.
func occurrences(text, part string) iter.Seq[lookalike.Span] {
	return func(yield func(lookalike.Span) bool) {
		for from := 0; from <= len(text); from++ {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(lookalike.Span{From: from, To: from + len(part)}) {
				return
			}
		}
	}
}

// insideSecrets marks each offset of text that lies within a secret.
func insideSecrets(text string, secrets []redact.Secret) []bool {
	inside := make([]bool, len(text)+1)
	for _, secret := range secrets {
		for place := range occurrences(text, secret.Value) {
			for i := place.From + 1; i < place.To; i++ {
				inside[i] = true
			}
		}
	}
	return inside
}

// firstTwo passes over a match of only part of a secret.
// Whether an edit succeeds would otherwise spell the secret out, one guess at a time.
func firstTwo(places iter.Seq[lookalike.Span], hidden []bool) (found []lookalike.Span) {
	for place := range places {
		if hidden[place.From] || hidden[place.To] {
			continue
		}
		if found = append(found, place); len(found) == 2 {
			break
		}
	}
	return found
}

// narrow leaves out the words that an edit only quotes at its start and end, so that the file keeps its own characters there.
func narrow(text string, place lookalike.Span, e Edit) (lookalike.Span, string) {
	found := text[place.From:place.To]
	if found == e.Old {
		return place, e.New
	}
	old, wanted := []rune(e.Old), []rune(e.New)
	head, tail := 0, 0
	for head < min(len(old), len(wanted)) && old[head] == wanted[head] {
		head++
	}
	for head+tail < min(len(old), len(wanted)) && old[len(old)-1-tail] == wanted[len(wanted)-1-tail] {
		tail++
	}
	if start := slices.Collect(lookalike.Places(found, string(old[:head]))); len(start) > 0 && start[0].From == 0 {
		place.From, found, old, wanted = place.From+start[0].To, found[start[0].To:], old[head:], wanted[head:]
	}
	if ends := slices.Collect(lookalike.Places(found, string(old[len(old)-tail:]))); len(ends) > 0 && ends[len(ends)-1].To == len(found) {
		place.To, wanted = place.From+ends[len(ends)-1].From, wanted[:len(wanted)-tail]
	}
	return place, string(wanted)
}

// advance moves n bytes on from i, counting CRLF as one.
func advance(text string, i, n int) int {
	for range n {
		if strings.HasPrefix(text[i:], "\r\n") {
			i++
		}
		i++
	}
	return i
}

// nearest quotes the lines of a masked text that are most like the longest line of part.
func nearest(masked, part string) string {
	const quotedBytes = 300
	if len(masked) > limits.DiffBytes {
		return ""
	}
	lines := strings.Split(masked, "\n")
	longest := slices.MaxFunc(strings.Split(part, "\n"), func(a, b string) int { return len(a) - len(b) })
	sentences := ""
	for _, line := range slices.Compact(lookalike.Nearest(longest, lines)) {
		sentences += fmt.Sprintf("Line %d is similar: %q. ", slices.Index(lines, line)+1, limits.Clip(line, quotedBytes))
	}
	return sentences
}
