package command

import (
	"golang.org/x/sys/windows"

	"assent/mcphost/sandbox"
)

const (
	// startedMark is empty, because there is no sandbox whose setting up could fail.
	startedMark = ""
	// fileTooLarge is no status that a program ends with: Windows has no limit on a file's size.
	fileTooLarge = -2
)

func shellNames() []string { return []string{"pwsh", "powershell"} }

func pythonNames() []string { return []string{"python", "py"} }

func shellCommand(shell, command string) []string {
	const useUTF8 = "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); "
	return []string{shell, "-NoProfile", "-NonInteractive", "-Command", useUTF8 + command}
}

func (bounds) wrap(command []string, _ sandbox.Layer) []string { return command }

// freeSpace is zero where it is not known.
func freeSpace(dir string) int64 {
	var free uint64
	if name, err := windows.UTF16PtrFromString(dir); err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return 0
	}
	return int64(free)
}
