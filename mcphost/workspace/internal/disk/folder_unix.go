//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Folder is an open folder for going through a large tree. It follows no link,
// and costs a fraction of [os.Root] for each name.
type Folder struct {
	file *os.File
	fd   int
}

// Folder opens the folder that holds e.
func (e Entry) Folder() (Folder, error) {
	file, err := e.Dir.Open(".")
	if err != nil {
		return Folder{}, err
	}
	return Folder{file, int(file.Fd())}, nil
}

// Open opens a folder in f.
func (f Folder) Open(name string) (Folder, error) {
	fd, err := unix.Openat(f.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		err = ErrNotFolder
	}
	if err != nil {
		return Folder{}, err
	}
	return Folder{os.NewFile(uintptr(fd), filepath.Join(f.file.Name(), name)), fd}, nil
}

// OpenFile opens an ordinary file in f for reading. It never waits on a pipe or a device.
func (f Folder) OpenFile(name string) (*os.File, fs.FileInfo, error) {
	fd, err := unix.Openat(f.fd, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENXIO) {
		err = ErrNotFile
	}
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), name)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, errors.Join(ErrNotFile, file.Close())
	}
	return file, info, nil
}

// Entries lists f, in no order, without looking at each name. It can be called once.
func (f Folder) Entries() ([]fs.DirEntry, error) { return f.file.ReadDir(-1) }

// Close closes f.
func (f Folder) Close() { _ = f.file.Close() }

// Names lists f, in no order. It can be called once.
func (f Folder) Names() ([]string, error) { return f.file.Readdirnames(-1) }

// Readlink returns the target of a link in f.
func (f Folder) Readlink(name string) (string, error) {
	target := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(f.fd, name, target)
	return string(target[:max(n, 0)]), err
}

// Lstat describes a name in f. Whatever is not a file, a folder or a link is irregular.
func (f Folder) Lstat(name string) (fs.FileMode, Stamp, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(f.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return 0, Stamp{}, err
	}
	mode := fs.FileMode(stat.Mode) & fs.ModePerm
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if stat.Mode&(unix.S_ISVTX<<i) != 0 {
			mode |= bit
		}
	}
	return mode, Stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}, nil
}
