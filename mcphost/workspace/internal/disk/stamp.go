package disk

import (
	"io/fs"
	"time"
)

// Stamp is what the system says about a file without reading it. While a
// settled stamp stays the same, so does the file.
type Stamp struct {
	Size int64
	// Modified and Changed are in nanoseconds. Unlike Modified, no program can
	// set Changed back, except on Windows, which offers only the former.
	Modified, Changed int64
	Inode             uint64
}

// StampOf returns the stamp in info.
func StampOf(info fs.FileInfo) Stamp {
	stamp := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	stamp.Changed, stamp.Inode = identity(info)
	return stamp
}

// Settled reports whether any write after now would get another stamp. Disks
// keep time in ticks, and two writes within one tick look alike.
func (s Stamp) Settled(now time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 3 * time.Second
	}
	return s.Changed < now.Add(-tick).UnixNano()
}
