//go:build !linux

package command

// watch vouches for no folder here, so each command lists them all.
type watch struct{}

func newWatch() *watch { return &watch{} }

func (*watch) add(string) int { return 0 }

func (*watch) quiet(int) bool { return false }

func (*watch) catchUp() bool { return false }

func (*watch) close() {}
