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
	"syscall"
	"time"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/limits"
)

// Hash names content.
type Hash [sha256.Size]byte

// MarshalText implements [encoding.TextMarshaler].
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return errDamaged
	}
	_, err := hex.Decode(h[:], text)
	return err
}

var errDamaged = errors.New("the stored copy is damaged")

func (k *Keeper) objectPath(h Hash) string {
	name := hex.EncodeToString(h[:])
	return filepath.Join(k.dir, "objects", name[:2], name[2:])
}

// holds reports whether a file's content is stored, in clear or sealed.
func (k *Keeper) holds(s State) bool {
	if !s.hashed() {
		return false
	}
	path := k.objectPath(s.Hash)
	return hasSize(path, s.Stamp.Size) || hasSize(path+sealedSuffix, s.Stamp.Size)
}

func hasSize(path string, size int64) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Size() == size
}

// copyObject writes out stored content, and fails if that has been damaged.
func (k *Keeper) copyObject(to io.Writer, h Hash) error {
	file, err := os.Open(k.objectPath(h))
	sealed := err != nil
	if sealed {
		if file, err = os.Open(k.objectPath(h) + sealedSuffix); err != nil {
			return errDamaged
		}
	}
	defer file.Close()
	var content io.Reader = file
	if sealed {
		if content, err = k.crypt(file, h); err != nil {
			return err
		}
	}
	return copyPooled(to, verified(content, h))
}

// onDisk is the room that a file takes: whole blocks.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }

// pending is a file whose content is not stored yet.
type pending struct {
	watchedPath
	*node
	// as is the path that the content is meant for, where it is read from elsewhere.
	as string
}

// pending lists the files of s that could be kept and are not.
func (s *snapshot) pending() []pending {
	var files []pending
	s.walk(func(dir string, n *node) {
		if n.IsFile() && !n.Restorable && n.Stamp.Size <= limits.UndoFileBytes {
			files = append(files, pending{watchedPath: watchedPath{s.root, filepath.Join(dir, n.name)}, node: n})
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

// storeFiles stores files, smallest first, while the storage stays within its share
// of the cap. A file that cannot be read or finds no room is left unkept. The
// caller holds the storage lock.
func (k *Keeper) storeFiles(ctx context.Context, files []pending, share capShare, progress func(done int)) error {
	if len(files) == 0 {
		return nil
	}
	slices.SortStableFunc(files, func(a, b pending) int { return cmp.Compare(onDisk(a.Stamp.Size), onDisk(b.Stamp.Size)) })
	granted, err := k.reserve(roomFor(files), share)
	if err != nil {
		return err
	}
	b := &batch{keeper: k, syncEach: len(files) <= syncedOneByOne}
	b.room.Store(granted)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(4, len(files)) {
		workers.Go(func() {
			var cursor disk.Cursor
			defer cursor.Close()
			for i := int(next.Add(1)); i <= len(files) && ctx.Err() == nil; i = int(next.Add(1)) {
				b.add(&cursor, files[i-1])
				if progress != nil && i%500 == 0 {
					progress(i)
				}
			}
		})
	}
	workers.Wait()
	if failure := b.failure.Load(); failure != nil {
		err = *failure
	}
	return errors.Join(err, b.flush(), k.account(-b.room.Load()))
}

// syncedOneByOne is the number of files up to which syncing each costs less than syncing their whole disk.
const syncedOneByOne = 64

// batch stores contents within the room reserved for it.
type batch struct {
	keeper   *Keeper
	syncEach bool
	room     atomic.Int64
	wrote    atomic.Bool
	// failure is a fault of the storage itself, as against a file that cannot be read.
	failure atomic.Pointer[error]
}

func (b *batch) add(cursor *disk.Cursor, p pending) {
	if onDisk(p.Stamp.Size) > b.room.Load() && !p.likelyStored {
		return
	}
	entry, err := cursor.Reach(p.base(), p.path)
	if err != nil {
		return
	}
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
	if sum, err := b.store(file, stamp.Size, policy.HoldsCredentials(cmp.Or(p.as, p.path))); err == nil {
		p.Hash, p.Restorable, p.Stamp, p.settled = sum, true, stamp, stamp.Settled(now)
	}
}

// store copies a file's content, unless the same content is there already.
func (b *batch) store(file io.ReaderAt, size int64, secret bool) (Hash, error) {
	sum, err := HashOf(io.NewSectionReader(file, 0, size))
	if err != nil {
		return sum, err
	}
	path, content := b.keeper.objectPath(sum), verified(io.NewSectionReader(file, 0, size), sum)
	if secret {
		path += sealedSuffix
		if content, err = b.keeper.crypt(content, sum); err != nil {
			b.failure.Store(&err)
			return sum, err
		}
	}
	if hasSize(path, size) {
		return sum, nil
	}
	if b.room.Add(-onDisk(size)) < 0 {
		err = errors.New("no room")
	} else {
		b.wrote.Store(true)
		err = writeFile(path, content, b.syncEach)
	}
	if err != nil {
		b.room.Add(onDisk(size))
	}
	if errors.Is(err, syscall.ENOSPC) {
		b.failure.Store(&err)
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

// copyPooled is [io.Copy] without a new buffer for each of many small files.
func copyPooled(to io.Writer, from io.Reader) error {
	buffer, _ := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
	return err
}

// HashOf reads content to its end.
func HashOf(content io.Reader) (Hash, error) {
	digest := sha256.New()
	err := copyPooled(digest, content)
	return Hash(digest.Sum(nil)), err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// verified reads content, and fails at its end unless it has the hash want.
func verified(content io.Reader, want Hash) io.Reader {
	digest := sha256.New()
	return readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		digest.Write(p[:n])
		if errors.Is(err, io.EOF) && Hash(digest.Sum(nil)) != want {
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
	if err = copyPooled(file, content); err == nil && durable {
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
