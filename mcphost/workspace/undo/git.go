package undo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"path/filepath"
	"regexp"
	"sync"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
)

// IsGitIndex reports whether a path is that of a repository's index.
func IsGitIndex(path string) bool {
	return filepath.Base(path) == "index" && filepath.Base(filepath.Dir(path)) == ".git"
}

// IndexDigest stands for what a git index tracks, less the times and sizes that git caches in it. Merely looking at
// a repository rewrites those. It is zero for an index in a format other than the usual two.
func IndexDigest(index io.Reader) Hash {
	// An entry has ten numbers, of which the seventh is the mode, then a SHA-1 and flags, and a name padded with zeros.
	const header, modeAt, hashAt, nameAt, extendedFlag = 12, 24, 40, 62, 0x40
	data, err := io.ReadAll(io.LimitReader(index, limits.FileBytes))
	if err != nil || len(data) < header || string(data[:7]) != "DIRC\x00\x00\x00" || data[7] != 2 && data[7] != 3 {
		return Hash{}
	}
	sum, rest := sha256.New(), data[header:]
	for range binary.BigEndian.Uint32(data[8:]) {
		if len(rest) < nameAt+2 {
			return Hash{}
		}
		name := nameAt
		if rest[nameAt-2]&extendedFlag != 0 {
			name += 2
		}
		length := bytes.IndexByte(rest[name:], 0)
		size := (name + length + 8) &^ 7
		if length < 1 || length < 0xfff && length != int(binary.BigEndian.Uint16(rest[nameAt-2:])&0xfff) || size > len(rest) {
			return Hash{}
		}
		sum.Write(rest[modeAt : modeAt+4])
		sum.Write(rest[hashAt:size])
		rest = rest[size:]
	}
	if bytes.HasPrefix(rest, []byte("link")) {
		return Hash{} // The entries are in another file.
	}
	return Hash(sum.Sum(nil))
}

// ignoreIndexRefresh avoids a conflict over a git index in which only the cached times and sizes have changed.
func (p *plan) ignoreIndexRefresh(s *step) {
	if !IsGitIndex(s.path) || !s.now.IsFile() || s.now.matches(s.before) || s.from != nil || s.to != nil {
		return
	}
	file, _, err := disk.Open(s.root, s.path)
	if err != nil {
		return
	}
	defer file.Close()
	stored := func(state State) Hash {
		var data bytes.Buffer
		if !state.hashed() || state.Stamp.Size > limits.FileBytes || p.keeper.copyObject(&data, state.Hash) != nil {
			return Hash{}
		}
		return IndexDigest(&data)
	}
	switch now := IndexDigest(file); now {
	case Hash{}:
	case s.gist, stored(s.before):
		s.before = s.now
	case stored(s.after):
		s.done = true
	}
}

var gitObject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[/\\]objects[/\\]([0-9a-f]{2}|pack|info)([/\\]|$)`)
})

// spareGitObjects leaves a repository's new objects in place if anything else in it has been written
// since: a branch, a tag or a stash may need them, and git removes by itself those that nothing does.
func (p *plan) spareGitObjects() {
	members := map[group][]*step{}
	for _, s := range p.steps {
		if s.group.kind == Git {
			members[s.group] = append(members[s.group], s)
		}
	}
	for g, steps := range members {
		var ended int64
		for _, s := range steps {
			ended = max(ended, s.before.Stamp.Modified)
		}
		used := false
		err := p.keeper.walk(context.Background(), steps[0].root, g.path, func(path string, now State) {
			used = used || now.IsFile() && now.Stamp.Modified >= ended && p.byPath[path] == nil
		})
		for _, s := range steps {
			if (used || err != nil) && !s.after.Exists && s.to == nil && gitObject().MatchString(s.path[len(g.path):]) {
				s.skipped, s.apart = true, true
			}
		}
	}
}
