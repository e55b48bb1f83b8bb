package document

import (
	udiff "github.com/aymanbagabas/go-udiff"

	"assent/policy/limits"
)

// Diff returns a unified diff of two versions of the file name. It is empty
// where either is not text, or is too large to compare.
func Diff(name string, before, after []byte) string {
	if max(len(before), len(after)) > limits.DiffBytes {
		return ""
	}
	old, wasText := decodeUnicode(before)
	now, isText := decodeUnicode(after)
	if !wasText || !isText {
		return ""
	}
	// Line endings show only where nothing else changed.
	if a, b := unix(old.Text), unix(now.Text); a != b {
		old.Text, now.Text = a, b
	}
	return udiff.Unified(name, name, old.Text, now.Text)
}
