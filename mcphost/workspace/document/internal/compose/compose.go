// Package compose makes Word and Excel files. It runs only in the reader process.
//
// The cause of each error is a clause that can follow "The file was not written:".
package compose

import (
	"archive/zip"
	"bytes"
	"maps"
	"slices"
	"time"

	"assent/mcphost/workspace/document/internal/wire"
)

// pack makes a zip file that depends on nothing but its parts, so that what was shown for approval is what is written.
func pack(parts map[string][]byte) ([]byte, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate,
			Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = part.Write(parts[name])
		}
		if err != nil {
			return nil, err
		}
	}
	if err := archive.SetComment(wire.MadeMark); err != nil {
		return nil, err
	}
	err := archive.Close()
	return file.Bytes(), err
}
