package limits

import "time"

const (
	// CommandBytes bounds the text of a command. Linux passes no longer argument than 128 KiB.
	CommandBytes = 100 << 10
	// CommandTime bounds how long a command or an installer runs.
	CommandTime = 10 * time.Minute
	// CommandMemory bounds the memory of all a command's processes together.
	CommandMemory = 4 << 30
	// CommandProcesses bounds how many processes a command has at once.
	CommandProcesses = 512
	// CommandDisk bounds what one command adds to the disk.
	CommandDisk = 8 << 30
	// DiskReserve is the free space that a command may not take.
	DiskReserve = 256 << 20
	// OutputBytes bounds what is kept of the start of a command's output, and again of its end.
	OutputBytes = 256 << 10
	// GuardedPaths bounds the files and folders that are hidden from one command. Each takes a mount.
	GuardedPaths = 1000
	// PackagesPerInstall bounds the packages that one call names.
	PackagesPerInstall = 50
)
