package wire

import (
	"bytes"
	"io"
	"sync/atomic"
	"time"
)

// sharedStream watches a stream that carries every answer, where half a line would swallow the next.
type sharedStream struct {
	from io.Reader
	// inMessage says that the unended line holds JSON, and grew is then when it last did.
	inMessage bool
	grew      atomic.Pointer[time.Time]
}

func (s *sharedStream) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	start := bytes.LastIndexByte(p[:n], '\n') + 1
	s.inMessage = s.inMessage && start == 0 || bytes.IndexByte(p[start:n], '{') >= 0
	if s.inMessage {
		s.grew.Store(new(time.Now()))
	} else {
		s.grew.Store(nil)
	}
	return n, err
}

// stuck reports half a message that has stopped growing.
func (s *sharedStream) stuck() bool {
	grew := s.grew.Load()
	return grew != nil && time.Since(*grew) > writeGrace
}
