package memory

import (
	"cmp"
	"slices"

	"assent/mcphost/result"
)

// reading is how much of one result, or one attachment, the model has read.
type reading struct {
	result.Source
	size int
	// unbroken is how far the model has read from the start with no gap.
	unbroken int
	// inContext reports whether the model still has it, and not merely a summary.
	inContext func() bool
}

// key names the content that was read. Another server reports no version, so there the path must do.
func (r *reading) key() string { return cmp.Or(r.Version, r.Path) }

func (r *reading) readOn(start, end int) {
	if start <= r.unbroken {
		r.unbroken = max(r.unbroken, end)
	}
}

// files is what the model has read of files. Content goes by its version, so it is known after a move or a copy too.
type files struct {
	latest    map[string]*reading
	byVersion map[string][]*reading
}

func (f *files) add(r *reading) {
	for path, version := range r.Made {
		f.latest[path] = &reading{Source: result.Source{Version: version}}
	}
	if r.Path != "" {
		f.latest[r.Path] = r
	}
	switch {
	case r.Version != "":
		f.byVersion[r.Version] = append(slices.Clip(f.byVersion[r.Version]), r)
	case r.Path != "":
		f.byVersion[r.Path] = []*reading{r}
	}
}

// partial reports whether the model has seen some of a version, but does not have all of it as it is.
func (f *files) partial(version string) bool {
	readings := f.byVersion[version]
	var ranges [][3]int
	for _, r := range readings {
		switch complete := r.unbroken >= r.size && r.inContext(); {
		case complete && r.Whole:
			return false
		case complete && r.Lines != [3]int{}:
			ranges = append(ranges, r.Lines)
		}
	}
	slices.SortFunc(ranges, func(a, b [3]int) int { return a[0] - b[0] })
	reached := 0
	for _, lines := range ranges {
		if lines[0] <= reached+1 {
			if reached = max(reached, lines[1]); reached >= lines[2] {
				return false
			}
		}
	}
	return len(readings) > 0
}

// Version returns the version of a file that the model last read or wrote, or "" if it has done neither.
func (m *Memory) Version(path string) (string, error) {
	return recall(m, func(s *seen) string {
		if r := s.files.latest[path]; r != nil {
			return r.Version
		}
		return ""
	})
}

// SawPart reports whether the model has seen a file only cut, masked, converted or summarised.
// The file is named by its version, or else by its path.
func (m *Memory) SawPart(file string) (bool, error) {
	return recall(m, func(s *seen) bool {
		if r := s.files.latest[file]; r != nil {
			file = r.key()
		}
		return s.files.partial(file)
	})
}
