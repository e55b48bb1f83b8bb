package command

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// watch knows in which folders no name has come or gone. Each folder reports only its first change, so a build cannot flood it.
type watch struct {
	fd, most int

	mu sync.Mutex
	// unchanged holds the ids of the folders that have reported nothing. No id is zero.
	unchanged map[int]bool
}

// newWatch returns a watch that vouches for no folder if the system gives it none.
func newWatch() *watch {
	limit, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	most, _ := strconv.Atoi(strings.TrimSpace(string(limit)))
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return &watch{fd: -1}
	}
	// The user's other programs need watches too.
	return &watch{fd: fd, most: most / 4, unchanged: map[int]bool{}}
}

// add returns the folder's id, which stays the same until it has changed, or zero if it cannot be watched.
func (w *watch) add(dir string) int {
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONESHOT | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	if !isLocal(dir) {
		return 0
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.unchanged) >= w.most {
		return 0
	}
	id, err := unix.InotifyAddWatch(w.fd, dir, events)
	if err != nil {
		return 0
	}
	w.unchanged[id] = true
	return id
}

// isLocal reports whether every change to a folder passes through this computer's kernel, at that very folder.
func isLocal(dir string) bool {
	const zfs = 0x2fc12fc1
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.MSDOS_SUPER_MAGIC, unix.EXFAT_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

func (w *watch) quiet(id int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.unchanged[id]
}

// catchUp takes in all that has happened until now, and reports whether nothing was missed.
func (w *watch) catchUp() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	buffer := make([]byte, 64<<10)
	for {
		n, err := unix.Read(w.fd, buffer)
		if err != nil {
			return errors.Is(err, unix.EAGAIN)
		}
		for event := buffer[:n]; len(event) > 0; event = event[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(event[12:]):] {
			if binary.NativeEndian.Uint32(event[4:])&unix.IN_Q_OVERFLOW != 0 {
				return false
			}
			delete(w.unchanged, int(binary.NativeEndian.Uint32(event)))
		}
	}
}

// close ends the watch in the background, since the system is slow to do that. It does nothing for nil.
func (w *watch) close() {
	if w != nil && w.fd >= 0 {
		go func() { _ = unix.Close(w.fd) }()
	}
}
