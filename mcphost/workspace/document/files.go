package document

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document/internal/wire"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

// Files reads the files of the roots for one call, and keeps their text for later calls. It is safe for concurrent use.
type Files struct {
	Reader
	cache *cache
}

// Files needs a Reader with a data folder and a redactor. The caller closes it.
func (r Reader) Files() Files { return Files{r, &cache{folder: textFolder(r.Data)}} }

// Close brings what is kept back within its bounds.
func (f Files) Close() { f.cache.trim() }

// Kind is what a file's first bytes say that it is.
type Kind int

// The kinds of file.
const (
	TextFile Kind = iota
	DocumentFile
	PictureFile
	// OtherFile is one that has no text, such as a program or a song.
	OtherFile
)

// File is an open file of a root, of which the start has been read.
type File struct {
	Place  workspace.Place
	Kind   Kind
	info   fs.FileInfo
	source io.Reader
	data   []byte
}

// Open reads the start of a file. Buffer, which may be nil, is memory for its bytes.
func Open(place workspace.Place, source io.Reader, info fs.FileInfo, buffer []byte) (*File, error) {
	const startBytes = 32 << 10
	f := &File{Place: place, info: info, source: source, data: buffer[:0]}
	if err := f.readUpTo(min(info.Size(), startBytes)); err != nil {
		return nil, err
	}
	switch kind := wire.KindOf(place.Path, f.data); {
	case kind == wire.Image:
		f.Kind = PictureFile
	case kind != wire.Plain:
		f.Kind = DocumentFile
	case formOf(f.data) == nil && bytes.IndexByte(f.data, 0) >= 0:
		f.Kind = OtherFile
	}
	return f, nil
}

// readUpTo stops at the size that the file had when it was opened, which spares a call to find its end.
func (f *File) readUpTo(size int64) error {
	have := len(f.data)
	f.data = slices.Grow(f.data, int(size)-have)
	n, err := io.ReadFull(f.source, f.data[have:size])
	if f.data = f.data[:have+n]; err == io.EOF || err == io.ErrUnexpectedEOF {
		return nil
	}
	return err
}

// Bytes returns all of the file.
func (f *File) Bytes() ([]byte, error) {
	limit := int64(limits.FileBytes)
	if f.Kind == DocumentFile || f.Kind == PictureFile {
		limit = limits.DocumentBytes
	}
	if f.info.Size() > limit {
		return nil, problem.New("Split it, or use run_command for it.", "%q is larger than %d MiB.", filepath.Base(f.Place.Path), limit>>20)
	}
	err := f.readUpTo(f.info.Size())
	return f.data, err
}

// Text returns a file's text, which is not masked, and the version of its content.
func (f Files) Text(ctx context.Context, file *File) (text Text, version string, err error) {
	var cached entry
	var cachedText []byte
	stamp := disk.StampOf(file.info)
	settled := stamp.Settled(time.Now())
	if file.Kind == DocumentFile {
		if cached, cachedText = f.cache.get(file.Place); cached.Stamp == stamp {
			return Text{Content: string(cachedText), Outline: cached.Outline}, cached.Version, nil
		}
	}
	data, err := file.Bytes()
	if err != nil {
		return Text{}, "", err
	}
	if version = workspace.Version(data); version == cached.Version {
		text = Text{Content: string(cachedText), Outline: cached.Outline}
	} else {
		if cached.Version != "" {
			f.cache.remove(file.Place)
		}
		text, err = f.Read(ctx, file.Place.Path, data)
	}
	if err != nil || file.Kind != DocumentFile || file.Place.Named(policy.HoldsCredentials) {
		return text, version, err
	}
	// No secret is copied into the data folder.
	if _, secrets := f.Redactor.Redact(text.Content); len(secrets) == 0 {
		if !settled {
			stamp = disk.Stamp{}
		}
		f.cache.put(file.Place, entry{Stamp: stamp, Version: version, Outline: text.Outline}, []byte(text.Content))
	}
	return text, version, nil
}
