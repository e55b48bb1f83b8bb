package limits

import "time"

const (
	// DocumentBytes bounds a document or a picture that is read.
	DocumentBytes = 100 << 20
	// DocumentTextBytes bounds the text that is taken from one document.
	DocumentTextBytes = 96 << 20
	// UnpackedBytes bounds what the parts of a document that are held in memory may unpack to.
	UnpackedBytes = 128 << 20
	// WorkbookBytes bounds what a workbook may unpack to. Its sheets are read a row at a time.
	WorkbookBytes = 1 << 30
	// ReaderBytes bounds the memory of one reader process.
	ReaderBytes = 1 << 30
	// DocumentIdle is how long the reader may work on one document without progress.
	DocumentIdle = 20 * time.Second
	// DocumentTime is how long the reader may work on one document in all.
	DocumentTime = 5 * time.Minute
	// PicturePixels bounds a picture that is read.
	PicturePixels = 120_000_000
	// AttachedPages bounds the scanned or doubtful pages of an attached PDF that go to a model as pictures.
	AttachedPages = 10
	// ShownPages bounds the pages that one reading shows as pictures.
	ShownPages = 5
	// SearchPhrases bounds the words or phrases of one search.
	SearchPhrases = 50
	// IgnoreFileBytes bounds what is read of a .gitignore file.
	IgnoreFileBytes = 1 << 20
	// TextCacheBytes bounds the text of documents that is kept for later searches.
	TextCacheBytes = 512 << 20
	// TextCacheLife is how long such text is kept without being used.
	TextCacheLife = 30 * 24 * time.Hour
	// PictureSide is the longer side of a picture that a model gets: the most that Anthropic takes in a request with many.
	PictureSide = 2000
)
