package document

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace/lookalike"
	"assent/policy/limits"
	"assent/policy/problem"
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
	text := file.Text
	for i, e := range edits {
		e.Old, e.New = Unix(e.Old), Unix(e.New)
		lines := Unix(text)
		places := exactly(lines, e.Old)
		if len(places) == 0 {
			places = lookalike.Index(lines, e.Old, 2)
		}
		if len(places) != 1 {
			fault, remedy := "occurs more than once in", "Quote more of the text around it, so that it names one place."
			if len(places) == 0 {
				fault, remedy = "does not occur in", r.nearest(file.Text, e.Old)+"Read the file again, and quote it exactly."
			}
			return nil, problem.New(remedy, "Nothing was changed: the old_text of edit %d %s %q.", i+1, fault, filepath.Base(name))
		}
		place, replacement := narrow(lines, places[0], e)
		from := advance(text, 0, place.From)
		text = text[:from] + file.Endings(replacement) + text[advance(text, from, place.To-place.From):]
	}
	return r.savePlain(ctx, name, file, text)
}

// exactly returns the first and the last place of part.
func exactly(text, part string) (places []lookalike.Span) {
	for _, at := range slices.Compact([]int{strings.Index(text, part), strings.LastIndex(text, part)}) {
		if at >= 0 {
			places = append(places, lookalike.Span{From: at, To: at + len(part)})
		}
	}
	return places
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
	if start := lookalike.Index(found, string(old[:head]), 1); len(start) == 1 && start[0].From == 0 {
		place.From, found, old, wanted = place.From+start[0].To, found[start[0].To:], old[head:], wanted[head:]
	}
	if ends := lookalike.Index(found, string(old[len(old)-tail:]), -1); len(ends) > 0 && ends[len(ends)-1].To == len(found) {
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

// nearest quotes the lines that are most like the longest line of part. Without a mask it quotes none, because a line could be part of a secret.
func (r Reader) nearest(text, part string) string {
	const quotedBytes = 300
	if r.Mask == nil || len(text) > limits.DiffBytes {
		return ""
	}
	lines := strings.Split(r.Mask(Unix(text)), "\n")
	longest := slices.MaxFunc(strings.Split(part, "\n"), func(a, b string) int { return len(a) - len(b) })
	sentences := ""
	for _, line := range slices.Compact(lookalike.Nearest(longest, lines)) {
		sentences += fmt.Sprintf("Line %d is similar: %q. ", slices.Index(lines, line)+1, limits.Clip(line, quotedBytes))
	}
	return sentences
}
