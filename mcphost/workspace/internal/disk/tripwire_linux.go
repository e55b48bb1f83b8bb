package disk

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Tripwire learns from the system in which folders anything happens. It is safe for concurrent use.
type Tripwire struct {
	fd, most int

	mu      sync.Mutex
	watched map[int32]string
	// unsure are the folders that could not be watched.
	unsure []string
}

// NewTripwire returns nil where the system offers none.
func NewTripwire() *Tripwire {
	limit, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // Without it, no folder is watched.
	most, _ := strconv.Atoi(strings.TrimSpace(string(limit)))
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	// The user's other programs need watches too.
	return &Tripwire{fd: fd, most: most / 4, watched: map[int32]string{}}
}

// Add watches an open folder, which [Tripwire.Finish] will call path.
func (t *Tripwire) Add(f Folder, path string) {
	const events = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
		unix.IN_DELETE_SELF | unix.IN_MASK_CREATE
	t.mu.Lock()
	full := len(t.watched) >= t.most
	t.mu.Unlock()
	id, err := 0, errors.ErrUnsupported
	if !full && f.StampIsReliable() {
		id, err = unix.InotifyAddWatch(t.fd, "/proc/self/fd/"+strconv.Itoa(f.fd), events)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.unsure = append(t.unsure, path)
	} else {
		t.watched[int32(id)] = path
	}
}

// Finish ends the watch, and returns the added folders in which something may have changed. A
// change made through a hard link shows only where that link is, so it is not sure if one may have
// come and gone, nor if the system lost count.
func (t *Tripwire) Finish() (folders []string, sure bool) {
	defer t.Close()
	t.mu.Lock()
	defer t.mu.Unlock()
	var all uint32
	buffer := make([]byte, 64<<10)
	// The bound is for a folder that is written to as fast as this reads.
	for range 64 {
		n, err := unix.Read(t.fd, buffer)
		if err != nil {
			const cameAndWent = unix.IN_CREATE | unix.IN_DELETE
			return append(folders, t.unsure...), errors.Is(err, unix.EAGAIN) && all&unix.IN_Q_OVERFLOW == 0 && all&cameAndWent != cameAndWent
		}
		for event := buffer[:n]; len(event) > 0; event = event[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(event[12:]):] {
			id := int32(binary.NativeEndian.Uint32(event))
			all |= binary.NativeEndian.Uint32(event[4:])
			if path, ok := t.watched[id]; ok {
				folders = append(folders, path)
				delete(t.watched, id)
			}
		}
	}
	return nil, false
}

// Close ends the watch. The system takes its time over that, so nobody waits.
func (t *Tripwire) Close() {
	go func() { _ = unix.Close(t.fd) }()
}

// Linked reports whether the file at a path has other names.
func Linked(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && !info.IsDir() && stat.Nlink > 1
}
