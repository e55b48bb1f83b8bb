package command

import (
	"bytes"
	"fmt"
	"strings"

	"assent/policy/limits"
)

const (
	cutLine     = " [The rest of this long line is left out.]\n"
	liveIsEnded = "[There is more output. The result will have its end.]\n"
)

// output keeps the start and the end of what a command writes. It never cuts inside
// a word, and cuts between lines where it can, so that the caller can still mask what it holds.
type output struct {
	live       func(lines string)
	head, tail []byte
	// line is the line that is being written. While skipping, the rest of it is dropped.
	line     []byte
	skipping bool
	// lostLines and lostBytes lay between head and tail.
	lostLines, lostBytes int
}

func (o *output) Write(data []byte) (int, error) {
	written := len(data)
	shown, ended := len(o.head), len(o.tail) > 0
	for len(data) > 0 {
		part, rest, whole := bytes.Cut(data, []byte("\n"))
		if data = rest; !o.skipping {
			o.line = append(o.line, part...)
			if len(o.line) > limits.OutputBytes {
				end := bytes.LastIndexAny(o.line[:limits.OutputBytes], " \t\r,")
				o.keep(append(o.line[:max(end, 0)], cutLine...))
				o.skipping = true
			} else if whole {
				o.keep(append(o.line, '\n'))
			}
		}
		o.skipping = o.skipping && !whole
	}
	if o.live != nil && len(o.head) > shown {
		o.live(readable(o.head[shown:]))
	}
	if o.live != nil && !ended && len(o.tail) > 0 {
		o.live(liveIsEnded)
	}
	return written, nil
}

func (o *output) keep(line []byte) {
	if o.line = line[:0]; len(o.head) < limits.OutputBytes {
		o.head = append(o.head, line...)
	} else if o.tail = append(o.tail, line...); len(o.tail) > 2*limits.OutputBytes {
		o.trimTail()
	}
}

// trimTail drops the lines that end before the part to keep begins.
func (o *output) trimTail() {
	end := bytes.LastIndexByte(o.tail[:max(len(o.tail)-limits.OutputBytes, 0)], '\n') + 1
	o.lostLines, o.lostBytes = o.lostLines+bytes.Count(o.tail[:end], []byte("\n")), o.lostBytes+end
	o.tail = append(o.tail[:0], o.tail[end:]...)
}

// finish ends the last line, and returns all that was kept.
func (o *output) finish() string {
	if len(o.line) > 0 {
		_, _ = o.Write([]byte("\n")) // It never fails.
	}
	if o.trimTail(); o.lostLines == 0 {
		return readable(o.head) + readable(o.tail)
	}
	return fmt.Sprintf("%s[%d lines with %d bytes are left out here.]\n%s", readable(o.head), o.lostLines, o.lostBytes, readable(o.tail))
}

func readable(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }
