//go:build !linux

package command

// watch is not available on this system, so each command lists every folder again.
type watch struct{}

func newWatch() *watch { return &watch{} }

func (*watch) add(string) int { return 0 }

func (*watch) quiet(int) bool { return false }

func (*watch) catchUp() bool { return false }

func (*watch) close() {}
