package model

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// reasoningDetails gathers OpenRouter's reasoning blocks. It streams a block's
// text in pieces and its signature last, and wants the whole block back.
type reasoningDetails []*reasoningDetail

type reasoningDetail struct {
	fields rawjson.Object
	// textField names the member that arrives in pieces, if there is one.
	textField string
	text      []byte
}

func (r *reasoningDetails) add(raw jsontext.Value) {
	piece := rawjson.ParseObject(raw)
	if n := len(*r); n == 0 || !(*r)[n-1].continuedBy(piece) {
		block := &reasoningDetail{}
		switch rawjson.Text(piece.Get("type")) {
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
		case m.Name == block.textField:
			block.text = append(block.text, rawjson.Text(m.Value)...)
		case block.fields.Get(m.Name) == nil || rawjson.Text(m.Value) != "":
			block.fields.Set(m.Name, m.Value)
		}
	}
}

func (d *reasoningDetail) continuedBy(piece rawjson.Object) bool {
	same := func(name string) bool { return bytes.Equal(d.fields.Get(name), piece.Get(name)) }
	return d.textField != "" && same("type") && same("index") && rawjson.Text(d.fields.Get("signature")) == ""
}

func (r reasoningDetails) appendTo(b []byte) []byte {
	b = append(b, '[')
	for _, block := range r {
		if block.textField != "" {
			block.fields.Set(block.textField, quoted(nil, "", string(block.text), ""))
		}
		b = append(block.fields.AppendTo(b), ',')
	}
	return closeList(b, "]")
}
