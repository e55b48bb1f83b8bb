//go:build !linux

package disk

import (
	"io/fs"
	"os"
)

func openUnnamed(*os.Root, fs.FileMode) (*os.File, func(string) error) { return nil, nil }
