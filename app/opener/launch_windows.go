package opener

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// reveal ends the folder's name with a separator, or Windows would prefer a program of the same name.
func reveal(path string) error { return launch(filepath.Dir(path) + `\`) }

func launch(link string) error {
	target, err := windows.UTF16PtrFromString(link)
	if err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, target, nil, nil, windows.SW_SHOWNORMAL)
}
