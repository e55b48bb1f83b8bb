package document

import (
	"context"

	udiff "github.com/aymanbagabas/go-udiff"

	"assent/policy/limits"
)

// Diff returns a unified diff of two versions of the file name. It is empty
// where either is not text, or is too large to compare.
func Diff(name string, before, after []byte) string {
	if max(len(before), len(after)) > limits.DiffBytes {
		return ""
	}
	old, wasText := Decode(before)
	now, isText := Decode(after)
	if !wasText || !isText {
		return ""
	}
	// Line endings show only where nothing else changed.
	if a, b := Unix(old.Text), Unix(now.Text); a != b {
		old.Text, now.Text = a, b
	}
	return udiff.Unified(name, name, old.Text, now.Text)
}

// Diff is [Diff] for any file that has text: documents, and text in any encoding. An absent file is nil. Nothing is masked.
func (r Reader) Diff(ctx context.Context, name string, before, after []byte) string {
	versions := [2][]byte{before, after}
	for i, data := range versions {
		text, err := r.Read(ctx, name, data)
		if err != nil && len(data) > 0 {
			return ""
		}
		if !text.Whole {
			versions[i] = []byte(text.Content)
		}
	}
	return Diff(name, versions[0], versions[1])
}
