package undo

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A damaged index is refused or read, and what is read survives saving again.
func FuzzIndex(f *testing.F) {
	f.Add(appendNode(nil, &node{name: "root", kids: []node{{name: "link", State: State{Exists: true, Link: "target"}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if top := decodeTree(data); top != nil {
			assert.Equal(t, top, decodeTree(appendNode(nil, top)))
		}
	})
}
