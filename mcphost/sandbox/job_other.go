//go:build !linux

package sandbox

import "io/fs"

func isWhiteout(fs.FileInfo) bool { return false }

func isOpaque(string) bool { return false }

// Usage is measured only on Linux.
func (p *Process) Usage(int64) Usage { return Usage{} }
