//go:build !windows

package importer

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// listedFolder returns one of the user's folders as the desktop has it, which may be translated or moved, or "".
// Key is its name in user-dirs.dirs.
func listedFolder(home, key string) string {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	text, _ := os.ReadFile(filepath.Join(config, "user-dirs.dirs")) // Many systems have none.
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), "XDG_"+key+"_DIR="); ok {
			path := strings.Replace(strings.Trim(value, `"`), "$HOME", home, 1)
			// A folder that is switched off is listed as the home itself, which is far more than was meant.
			if path = filepath.Clean(path); filepath.IsAbs(path) && path != home {
				return path
			}
		}
	}
	return ""
}
