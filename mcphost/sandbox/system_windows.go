package sandbox

// system is the confinement that this computer offers, which on Windows is none.
type system struct{ layer Layer }

func systemPaths() []string { return nil }

func examine(string) system { return system{None} }

func cachedSystem(data string) system { return examine(data) }

func (system) holdsToSites() bool { return false }

func (system) gaps(bool) []Gap { return []Gap{gapUnconfined()} }

func (system) describe() (summary, remedy string) {
	return "On Windows, servers are not confined.", "Add only servers that you trust."
}

func (system) hasLocalSockets() bool { return true }
