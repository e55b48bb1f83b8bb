package model

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// reasoningDetails gathers OpenRouter's reasoning blocks. It streams a block's
// text in pieces and its signature last, and wants the whole block back.
type reasoningDetails []*reasoningDetail

type reasoningDetail struct {
	fields object
	// textField names the member that arrives in pieces, if there is one.
	textField string
	text      []byte
}

func (r *reasoningDetails) add(raw jsontext.Value) {
	piece := parseObject(raw)
	if n := len(*r); n == 0 || !(*r)[n-1].continuedBy(piece) {
		block := &reasoningDetail{}
		switch textOf(piece.get("type")) {
		case "reasoning.text":
			block.textField = "text"
		case "reasoning.summary":
			block.textField = "summary"
		}
		*r = append(*r, block)
	}
	block := (*r)[len(*r)-1]
	for _, m := range piece {
		switch {
		case m.name == block.textField:
			block.text = append(block.text, textOf(m.value)...)
		case block.fields.get(m.name) == nil || textOf(m.value) != "":
			block.fields.set(m.name, m.value)
		}
	}
}

func (d *reasoningDetail) continuedBy(piece object) bool {
	same := func(name string) bool { return bytes.Equal(d.fields.get(name), piece.get(name)) }
	return d.textField != "" && same("type") && same("index") && textOf(d.fields.get("signature")) == ""
}

func (r reasoningDetails) appendTo(b []byte) []byte {
	b = append(b, '[')
	for _, block := range r {
		if block.textField != "" {
			block.fields.set(block.textField, quoted(nil, "", string(block.text), ""))
		}
		b = append(block.fields.appendTo(b), ',')
	}
	return closeList(b, "]")
}
