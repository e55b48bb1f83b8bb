package limits

import "time"

const (
	// FileBytes bounds a text file that the built-in server reads or edits.
	FileBytes = 32 << 20
	// TextBytes bounds the text taken from one file at once. Escaped as JSON, it still fits one message.
	TextBytes = 4 << 20
	// DiffBytes bounds each side of a diff.
	DiffBytes = 4 << 20
	// Edits bounds the replacements in one edit of a file.
	Edits = 100
	// PathsPerCall bounds the paths that one move, copy or delete names.
	PathsPerCall = 10_000
	// ListedEntries bounds the listing of a folder.
	ListedEntries = 5000
	// SearchMatches bounds the matches of one search.
	SearchMatches = 200
	// SearchTime bounds one search.
	SearchTime = 30 * time.Second

	// UndoBytes is the cap on undo's storage.
	UndoBytes = 4 << 30
	// UndoFileBytes bounds a file of which undo keeps a copy.
	UndoFileBytes = 256 << 20
	// UndoEntries bounds the files and folders in one snapshot.
	UndoEntries = 500_000
)
