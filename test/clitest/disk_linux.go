package clitest

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Disk is a small file system, mounted where only tests under [testenv.Main] see it.
type Disk struct {
	t    testing.TB
	path string
}

// Mount puts a disk with [Plenty] of room at a path, until the test ends.
func Mount(t testing.TB, path string) Disk {
	t.Helper()
	require.NoError(t, os.MkdirAll(path, 0o700))
	require.NoError(t, unix.Mount("tmpfs", path, "tmpfs", 0, "size=64m,mode=700"))
	t.Cleanup(func() { assert.NoError(t, unix.Unmount(path, unix.MNT_DETACH)) })
	return Disk{t, path}
}

// Plenty is the size of a new disk.
const Plenty = 64 << 20

// Leave resizes the disk so that it has that many bytes free.
func (d Disk) Leave(free int64) {
	d.t.Helper()
	var usage unix.Statfs_t
	require.NoError(d.t, unix.Statfs(d.path, &usage))
	used := int64(usage.Blocks-usage.Bfree) * usage.Bsize
	require.NoError(d.t, unix.Mount("", d.path, "", unix.MS_REMOUNT, fmt.Sprint("size=", max(used+free, 1))))
}
