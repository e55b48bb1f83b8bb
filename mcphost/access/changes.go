package access

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
)

// dropLeftOut discards the changes that the user left out of a set that was applied: those that were skipped, and the
// flagged ones that were not taken in. What could not be applied stays staged. It returns sentences that say so.
func (b builtIn) dropLeftOut(left []undo.Change, skipped []string) (notices []string) {
	if len(left) == 0 {
		return nil
	}
	unwanted := slices.Clone(skipped)
	for _, c := range left {
		if c.Flag != "" && c.Conflict == "" {
			unwanted = append(unwanted, c.Path)
		}
	}
	set := b.server.Stages.Set(b.call.Conversation)
	err := set.DiscardPaths(context.Background(), b.call.Space, unwanted)
	rest, unread := set.Review(b.call.Space)
	if err = cmp.Or(err, unread); err != nil {
		return []string{"Some changes were left out, and are still staged. " + problem.Of(err).Cause}
	}
	if dropped := undo.Count(left) - undo.Count(rest.Changes); dropped > 0 {
		notices = append(notices, "Left out and discarded: "+undo.Counted(dropped, "change")+".")
	}
	if len(rest.Changes) > 0 {
		notices = append(notices,
			"Not applied because of a conflict, and still in the Inbox: "+undo.Counted(undo.Count(rest.Changes), "change")+".")
	}
	return notices
}

// ChangePreview is what a review shows of one change. Its text is masked.
type ChangePreview struct {
	// Diff is a unified diff of a changed file's text. Text is that of a new or a deleted file, or of one that only moves.
	Diff string `json:"diff,omitempty"`
	Text string `json:"text,omitempty"`
	// Before and After are pictures, or a PDF's first page.
	Before *Picture `json:"before,omitempty"`
	After  *Picture `json:"after,omitempty"`
	// Note says what cannot be shown.
	Note string `json:"note,omitempty"`
}

// Picture is a picture that is small enough to show.
type Picture struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

const (
	previewBytes = 64 << 10
	previewSide  = 800
)

// PreviewChange shows one change of a conversation's set. A file that cannot be shown gets a note that says why.
func PreviewChange(
	ctx context.Context, set *stage.Set, space workspace.Space, change undo.Change, redactor *redact.Redactor,
) (p ChangePreview) {
	if change.Folder || change.Link != "" {
		return p
	}
	before, after, err := set.Content(space, change)
	if err != nil {
		return ChangePreview{Note: problem.Of(err).Cause}
	}
	if change.Kind == undo.Moved && !change.Edited {
		before = nil
	}
	reader, name := document.Reader{Data: space.Data()}, filepath.Base(change.Path)
	p.Before, p.After = pictureOf(ctx, reader, name, before), pictureOf(ctx, reader, name, after)
	latest := after
	if after == nil {
		latest = before
	}
	if document.IsPicture(latest) && cmp.Or(p.After, p.Before) != nil {
		return p
	}
	text, err := reader.Read(ctx, name, latest)
	notes := text.Notices()
	switch {
	case err != nil && len(latest) > 0:
		notes = []string{"Its content cannot be shown. " + problem.Of(err).Cause}
	case before != nil && after != nil:
		if p.Diff, _ = (folders.Call{Space: space, Redactor: redactor}).Diff(ctx, change.Path, before, after); p.Diff == "" {
			notes = append(notes,
				"No change to its text can be shown. Its format or its permissions may have changed, or it is too large to compare.")
		}
	default:
		masked, _ := redactor.RedactLines(text.Content)
		if p.Text = limits.Clip(masked, previewBytes); len(masked) > previewBytes {
			notes = append(notes, "This is only its start.")
		}
	}
	p.Note = strings.Join(notes, " ")
	return p
}

// pictureOf returns nil for what is neither a picture nor a PDF, or cannot be drawn.
func pictureOf(ctx context.Context, reader document.Reader, name string, data []byte) *Picture {
	if len(data) == 0 || !(document.IsPicture(data) || document.IsPDF(name, data)) {
		return nil
	}
	picture, err := reader.Picture(ctx, name, data, 1, previewSide)
	if err != nil {
		return nil
	}
	return &Picture{picture.MIME, picture.Data}
}
