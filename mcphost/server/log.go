package server

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"assent/policy/limits"
	"assent/policy/redact"
)

const (
	// lineBytes is how much of a line is kept. More is masked first, so that no cut spares half a secret.
	lineBytes   = 2 << 10
	maskedBytes = 16 << 10
	olderSuffix = ".1"
	hidden      = "[hidden]"
)

// ReadLog returns the log at a [Config.LogPath], whichever process wrote it.
func ReadLog(path string) string {
	if path == "" {
		return ""
	}
	older, _ := os.ReadFile(path + olderSuffix) // A server that has said nothing has no log.
	newer, _ := os.ReadFile(path)
	return string(older) + string(newer)
}

// logWriter writes a server's log. The file is opened for each write, since several processes share it.
type logWriter struct {
	path   string
	redact func(string) string

	mu      sync.Mutex
	private []string
	keys    redact.KeyWatch
}

// hide sets the values that never reach the log. Words and paths are left to redact, which masks them where they stand as secrets.
func (j *logWriter) hide(values []string) {
	const shortest = 6 // Masking "1" or "true" would hide everything but secrets.
	var private []string
	for _, value := range values {
		private = append(private, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	private = slices.DeleteFunc(private, func(v string) bool { return len(v) < shortest || redact.IsOrdinary(v) })
	slices.SortFunc(private, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	j.mu.Lock()
	defer j.mu.Unlock()
	j.private = private
}

// mask hides the secrets in text, and cuts nothing.
func (j *logWriter) mask(text string) string {
	j.mu.Lock()
	private := j.private
	j.mu.Unlock()
	for _, value := range private {
		text = strings.ReplaceAll(text, value, hidden)
	}
	if j.redact != nil {
		text = j.redact(text)
	}
	return text
}

// clean returns one bounded line, with secrets masked and nothing that could steer a terminal.
func (j *logWriter) clean(raw []byte) string {
	line := string(bytes.TrimSpace(raw[:min(len(raw), maskedBytes)]))
	j.mu.Lock()
	inKey := j.keys.Inside(line)
	j.mu.Unlock()
	if inKey {
		return hidden
	}
	line = j.mask(line)
	if len(raw) >= maskedBytes { // Masks may have shortened the line so much that the secret which was cut would show.
		line = line[:max(0, len(line)-lineBytes)] + "…"
	}
	line = limits.Clip(line, lineBytes)
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, line)
}

func (j *logWriter) note(text string) { j.write([]byte("Assent: " + text)) }

func (j *logWriter) write(raw []byte) { j.keep(stamp(nil, j.clean(raw))) }

func stamp(lines []byte, line string) []byte {
	if line == "" {
		return lines
	}
	lines = time.Now().AppendFormat(lines, time.DateTime)
	return append(append(append(lines, ' '), line...), '\n')
}

// keep appends to the file. A log that cannot be written must not stop the server.
func (j *logWriter) keep(lines []byte) {
	if j.path == "" || len(lines) == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if info, err := os.Stat(j.path); err != nil {
		_ = os.MkdirAll(filepath.Dir(j.path), 0o700)
	} else if info.Size()+int64(len(lines)) > limits.LogBytes {
		_ = os.Rename(j.path, j.path+olderSuffix)
	}
	if file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(lines)
		_ = file.Close()
	}
}

// copy logs a program's error output until it ends.
func (j *logWriter) copy(from io.Reader, last *tail) {
	lines := bufio.NewReaderSize(from, maskedBytes)
	var batch []byte
	for {
		raw, more, err := lines.ReadLine()
		line := j.clean(raw)
		last.add(line)
		batch = stamp(batch, line)
		for more && err == nil {
			_, more, err = lines.ReadLine()
		}
		waiting, _ := lines.Peek(lines.Buffered())
		if err != nil || !bytes.Contains(waiting, []byte("\n")) || len(batch) > maskedBytes {
			j.keep(batch)
			batch = batch[:0]
		}
		if err != nil {
			return
		}
	}
}

// tail holds the last lines of a program's error output.
type tail struct {
	mu    sync.Mutex
	lines []string
}

func (t *tail) add(line string) {
	const most = 40
	t.mu.Lock()
	defer t.mu.Unlock()
	if line != "" {
		t.lines = append(t.lines[max(len(t.lines)-most+1, 0):], line)
	}
}

// Runtimes bury the cause among stack frames and advice. These find it: an exception, or else a complaint of some length.
var (
	exception = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.]*(Error|Exception)( \[\w+\])?: `) })
	complaint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(error|fatal|panic)\b:?( +\S+){4}`) })
)

// quote returns a sentence to add to a problem, or "".
func (t *tail) quote() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lines) == 0 {
		return ""
	}
	words := strings.Join(t.lines[max(len(t.lines)-2, 0):], " ")
	if i := slices.IndexFunc(t.lines, complaint().MatchString); i >= 0 {
		words = t.lines[i]
	}
	for _, line := range t.lines {
		if exception().MatchString(line) {
			words = line
		}
	}
	return fmt.Sprintf(" It printed: “%.240s”.", strings.ToValidUTF8(words, ""))
}
