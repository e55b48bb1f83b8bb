//go:build !desktop

package desktop

import "io/fs"

// Linked says whether this program was built with Wails' tags, and so has the window.
const Linked = false

// Main must not be called unless [Linked].
func Main(fs.FS) int { panic("desktop: built without the desktop tag") }
