package launch

import (
	"os"
	"runtime"
)

func fromTerminal() bool { return os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb" }

// fromDesktop reports a launch from an icon, which skips the shell's profile.
func fromDesktop() bool {
	return !fromTerminal() && (runtime.GOOS == "darwin" || os.Getenv("XDG_CURRENT_DESKTOP") != "")
}
