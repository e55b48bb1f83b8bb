package command

import (
	"slices"
	"strings"
)

// hints explains the failures that come from the sandbox, and that a model could not correct without
// knowing so. Programs report them only in words, so this goes by the system's usual ones.
func hints(output string, mode Mode) (notes []string) {
	lower := strings.ToLower(output)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	if mode == Unconfined {
		return nil
	}
	if says("cross-device link") {
		notes = append(notes, "A program cannot rename an existing folder here, or rename or link a file from one mount to another. "+
			"Use the move tool, mv, or Python's shutil.move. In place of git mv, use mv and then git add.")
	}
	if says("resource busy", "read-only file system") {
		notes = append(notes, "Files that hold credentials, blocked and read-only folders, and all outside the workspace's folders, "+
			"$HOME and /tmp cannot be changed by a command, and the folders around them cannot be moved. "+
			"Use the file tools, or install_packages.")
	}
	if says("unable to unlink old") {
		notes = append(notes, "If git fails on a hidden file, run git update-index -q --refresh, and then the git command again.")
	}
	if mode == Staged && says("value too large for defined data type") {
		notes = append(notes, "A command cannot change a file or folder that belongs to another user or group. Use the file tools for it.")
	}
	if says("failure in name resolution", "could not resolve host", "eai_again", "network is unreachable") {
		notes = append(notes, "A command has no network. Use install_packages for Python and Node packages.")
	}
	return notes
}
