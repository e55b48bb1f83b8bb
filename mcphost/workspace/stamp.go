package workspace

import (
	"io/fs"

	"assent/mcphost/workspace/internal/disk"
)

// Stamp is what the system says about a file without reading it.
type Stamp = disk.Stamp

// StampOf returns a file's stamp. Except on Windows, it changes even if an edit keeps the file's size and time.
func StampOf(info fs.FileInfo) Stamp { return disk.StampOf(info) }
