//go:build !linux

package stage

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has overlay mounts.

func whiteout(string) error           { return errors.ErrUnsupported }
func isWhiteout(fs.FileInfo) bool     { return false }
func isOpaque(string) bool            { return false }
func hardLink(*os.File, string) error { return errors.ErrUnsupported }
