//go:build unix

package command

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"assent/mcphost/sandbox"
)

const (
	// startedMark, on the error output, says that the sandbox stands. All else there is from setting it up.
	startedMark = "assent-started"
	// fileTooLarge is the status of a program that the system ended at the limit on a file's size.
	fileTooLarge = 128 + int(unix.SIGXFSZ)
)

func shellNames() []string { return []string{"bash", "sh"} }

func pythonNames() []string { return []string{"python3", "python"} }

func shellCommand(shell, command string) []string { return []string{shell, "-c", command} }

// wrap joins a command's two outputs, and has the system hold back what could outrun our measuring.
func (b bounds) wrap(command []string, layer sandbox.Layer) []string {
	const block, threadsEach = 512, 8
	// Should memory run out all the same, the system is to end the command and none of the user's programs.
	script := fmt.Sprintf("echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; ulimit -f %d;", b.disk/block)
	if layer == sandbox.Bubblewrap {
		// Outside a user namespace this would count all the user's threads. Shells differ on the letter.
		script += fmt.Sprintf(" ulimit -u %[1]d || ulimit -p %[1]d;", b.processes*threadsEach)
	}
	script = "echo " + startedMark + " >&2; { " + script + ` } 2>/dev/null; exec "$@" 2>&1`
	return slices.Concat([]string{"/bin/sh", "-c", script, "sh"}, command)
}

// freeSpace is zero where it is not known.
func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return int64(stat.Bavail * uint64(stat.Bsize))
}
