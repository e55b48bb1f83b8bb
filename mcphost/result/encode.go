package result

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/problem"
)

// A result is stored as a line of JSON, its head, followed by the blocks' texts as they are, then their data, and last the
// sealed originals. So the start of its text can be read without the rest, and a large one is never escaped or parsed.

// head is the first line of a stored result.
type head struct {
	Result `json:",inline"`
	Parts  []part `json:"parts,omitempty"`
	// DataLast is false in format 1, where each block's data follows its own text.
	DataLast bool `json:"dataLast,omitzero"`
	// Sealed is the secrets, encrypted.
	Sealed []byte `json:"sealed,omitempty"`
}

// part is a block with the lengths of its text and its data in their place.
type part struct {
	Block Block `json:"block"`
	Text  int   `json:"text,omitempty"`
	Data  int   `json:"data,omitempty"`
}

var errDamaged = problem.New("Run the doctor to check the history.", "A kept result is damaged.")

// encode returns the stored form in parts, which share the blocks' memory.
func (h head) encode(sealedOriginals []byte) []string {
	h.DataLast = true
	var texts, data []string
	for _, block := range h.Blocks {
		p := part{block, len(block.Text), len(block.Data)}
		p.Block.Text, p.Block.Data = "", ""
		h.Parts, texts, data = append(h.Parts, p), append(texts, block.Text), append(data, block.Data)
	}
	line, _ := json.Marshal(h, jsontext.AllowInvalidUTF8(true)) // It has no field that JSON cannot hold.
	return slices.Concat([]string{string(line), "\n"}, texts, data, []string{string(sealedOriginals)})
}

// decodeHead returns the head of a stored result, and what follows it.
func decodeHead(body []byte) (h head, rest []byte, err error) {
	line, rest, _ := bytes.Cut(body, []byte{'\n'})
	if json.Unmarshal(line, &h) != nil || slices.ContainsFunc(h.Parts, func(p part) bool { return p.Text < 0 || p.Data < 0 }) {
		return h, nil, errDamaged
	}
	return h, rest, nil
}

// extent is how many of the bytes after the head hold the first n bytes of the blocks' text.
func (h head) extent(n int) (extent int) {
	skipped := 0
	for _, p := range h.Parts {
		if taken := min(p.Text, n); taken > 0 {
			extent, n, skipped = extent+skipped+taken, n-taken, 0
		}
		if !h.DataLast {
			skipped += p.Data
		}
	}
	return extent
}

// blocks puts the texts and the data back in their blocks, as far as rest reaches. It returns what follows
// them, and says whether rest held them all.
func (h head) blocks(rest string) (blocks []Block, tail string, whole bool) {
	take := func(into *string, n int) bool {
		*into, rest = rest[:min(n, len(rest))], rest[min(n, len(rest)):]
		return len(*into) == n
	}
	for _, p := range h.Parts {
		whole = take(&p.Block.Text, p.Text) && (h.DataLast || take(&p.Block.Data, p.Data))
		if blocks = append(blocks, p.Block); !whole {
			return blocks, "", false
		}
	}
	for i, p := range h.Parts {
		if h.DataLast && !take(&blocks[i].Data, p.Data) {
			return blocks, "", false
		}
	}
	return blocks, rest, true
}
