//go:build !linux

package disk

// Tripwire learns from the system in which folders anything happens. Only Linux has one.
type Tripwire struct{}

// NewTripwire returns nil.
func NewTripwire() *Tripwire { return nil }

// Add does nothing.
func (*Tripwire) Add(Folder, string) {}

// Finish is never sure.
func (*Tripwire) Finish() (folders []string, sure bool) { return nil, false }

// Close does nothing.
func (*Tripwire) Close() {}

// Linked matters only beside a tripwire.
func Linked(string) bool { return false }
