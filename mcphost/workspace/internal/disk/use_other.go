//go:build !linux

package disk

// Use cannot tell who has a file open.
func (Entry) Use() Use { return MaybeUsed }
