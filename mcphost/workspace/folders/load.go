package folders

import (
	"bytes"
	"io"
	"io/fs"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
	"assent/policy/problem"
)

// load returns the bytes of the ordinary file at a place.
func load(place workspace.Place) ([]byte, fs.FileInfo, error) {
	entry, err := disk.Reach(place.Root.Path, place.Path)
	if err != nil {
		return nil, nil, err
	}
	defer entry.Close()
	return loadEntry(entry)
}

func loadEntry(entry disk.Entry) ([]byte, fs.FileInfo, error) {
	file, info, err := entry.Open()
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info.Size() <= limits.FileBytes {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(file, limits.FileBytes+1))
	}
	if max(info.Size(), int64(data.Len())) > limits.FileBytes {
		err = problem.New("Split it, or use another program for it.", "%q is larger than %d MiB.", entry.Name, limits.FileBytes>>20)
	}
	return data.Bytes(), info, err
}
