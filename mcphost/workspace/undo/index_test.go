package undo

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Whatever stands at .git/index, reading it ends, and gives the same each time.
func FuzzGitIndex(f *testing.F) {
	f.Add(slices.Concat([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01"), make([]byte, 60), []byte("\x00\x01a\x00")))
	f.Fuzz(func(t *testing.T, data []byte) {
		assert.Equal(t, IndexDigest(bytes.NewReader(data)), IndexDigest(bytes.NewReader(data)))
	})
}

// A damaged index is refused or read, and what is read survives saving again.
func FuzzIndex(f *testing.F) {
	f.Add(appendNode(nil, &node{name: "root", kids: []node{{name: "link", State: State{Exists: true, Link: "target"}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if top := decodeTree(data); top != nil {
			assert.Equal(t, top, decodeTree(appendNode(nil, top)))
		}
	})
}
