package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
)

// hash names stored content.
type hash [sha256.Size]byte

func (h hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

func (h *hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return errDamaged
	}
	_, err := hex.Decode(h[:], text)
	return err
}

var errDamaged = errors.New("the stored copy is damaged")

func (k *Keeper) objectPath(h hash) string {
	name := hex.EncodeToString(h[:])
	return filepath.Join(k.dir, "objects", name[:2], name[2:])
}

// onDisk is the room that a file takes: whole blocks.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }

// pending is a file whose content is not stored yet.
type pending struct {
	spot
	*node
}

// pending lists the files of s that could be kept and are not.
func (s *snapshot) pending() []pending {
	var files []pending
	s.walk(func(dir string, n *node) {
		if n.isFile() && !n.Kept && n.Stamp.Size <= limits.UndoFileBytes {
			files = append(files, pending{spot{s.root, filepath.Join(dir, n.name)}, n})
		}
	})
	return files
}

func roomFor(files []pending) (bytes int64) {
	for _, file := range files {
		bytes += onDisk(file.Stamp.Size)
	}
	return bytes
}

// keep stores files, smallest first, while the storage stays within its share
// of the cap. A file that cannot be read or finds no room is left unkept. The
// caller holds the storage lock.
func (k *Keeper) keep(ctx context.Context, files []pending, share share, progress func(done int)) error {
	if len(files) == 0 {
		return nil
	}
	slices.SortStableFunc(files, func(a, b pending) int { return cmp.Compare(onDisk(a.Stamp.Size), onDisk(b.Stamp.Size)) })
	granted, err := k.reserve(roomFor(files), share)
	if err != nil {
		return err
	}
	b := &batch{keeper: k, syncEach: len(files) <= 64}
	b.room.Store(granted)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(4, len(files)) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= len(files) && ctx.Err() == nil; i = int(next.Add(1)) {
				b.add(files[i-1])
				if progress != nil && i%500 == 0 {
					progress(i)
				}
			}
		})
	}
	workers.Wait()
	return errors.Join(b.flush(), k.account(-b.room.Load()))
}

// batch stores contents within the room reserved for it.
type batch struct {
	keeper   *Keeper
	syncEach bool
	room     atomic.Int64
	wrote    atomic.Bool
}

func (b *batch) add(p pending) {
	if onDisk(p.Stamp.Size) > b.room.Load() {
		return
	}
	entry, err := disk.Reach(p.root, p.path)
	if err != nil {
		return
	}
	defer entry.Close()
	now := time.Now()
	file, info, err := entry.Open()
	if err != nil {
		return
	}
	defer file.Close()
	stamp := disk.StampOf(info)
	if stamp.Size > limits.UndoFileBytes {
		return
	}
	if sum, err := b.store(file, stamp.Size); err == nil {
		p.Hash, p.Kept, p.Stamp, p.settled = sum, true, stamp, stamp.Settled(now)
	}
}

// store copies a file's content, unless the same content is there already.
func (b *batch) store(file io.ReaderAt, size int64) (hash, error) {
	sum, err := hashOf(io.NewSectionReader(file, 0, size))
	if err != nil {
		return sum, err
	}
	path := b.keeper.objectPath(sum)
	if info, err := os.Lstat(path); err == nil && info.Size() == size {
		return sum, nil
	}
	if b.room.Add(-onDisk(size)) < 0 {
		err = errors.New("no room")
	} else {
		b.wrote.Store(true)
		err = writeFile(path, verified(io.NewSectionReader(file, 0, size), sum), b.syncEach)
	}
	if err != nil {
		b.room.Add(onDisk(size))
	}
	return sum, err
}

func (b *batch) flush() error {
	if b.syncEach || !b.wrote.Load() {
		return nil
	}
	dir, err := os.Open(b.keeper.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	return disk.Flush(dir)
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// pour is [io.Copy] without a new buffer for each of many small files.
func pour(to io.Writer, from io.Reader) error {
	buffer, _ := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
	return err
}

func hashOf(content io.Reader) (hash, error) {
	digest := sha256.New()
	err := pour(digest, content)
	return hash(digest.Sum(nil)), err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// verified reads content, and fails at its end unless it has the hash want.
func verified(content io.Reader, want hash) io.Reader {
	digest := sha256.New()
	return readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		digest.Write(p[:n])
		if errors.Is(err, io.EOF) && hash(digest.Sum(nil)) != want {
			return n, errDamaged
		}
		return n, err
	})
}

// writeFile replaces a file of the storage in one step. Only its owner can read it.
func writeFile(path string, content io.Reader, durable bool) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, ".new")
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o700); err == nil {
			file, err = os.CreateTemp(dir, ".new")
		}
	}
	if err != nil {
		return err
	}
	if err = pour(file, content); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
