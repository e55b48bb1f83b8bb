package sandbox

const sandboxExec = "/usr/bin/sandbox-exec"

// system is the confinement that this computer offers.
type system struct{ layer Layer }

// systemPaths are the system's files, which every server may read.
func systemPaths() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/opt", "/nix/store", "/private/etc", "/private/var/select", "/private/var/db/timezone", "/private/var/db/dyld",
		// Not all of /System: its Volumes folder holds the users' data.
		"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
		"/Library/Apple", "/Library/Frameworks", "/Library/Developer", "/Library/Java", "/Applications/Xcode.app",
	}
}

func examine(string) system {
	if isExecutable(sandboxExec) {
		return system{Seatbelt}
	}
	return system{None}
}

func cachedSystem(data string) system { return examine(data) }

func (system) holdsToSites() bool { return false }

func (s system) gaps(bool) []Gap {
	if s.layer == None {
		return []Gap{gapUnconfined()}
	}
	return []Gap{
		{"untested", "The sandbox for macOS has never been tested, so it may not hold."},
		{"detached", "A program that the server detaches from itself can go on running, still confined, after Assent quits."},
	}
}

func (s system) describe() (summary, remedy string) {
	if s.layer == None {
		return "Servers cannot be confined on this computer.", "Add only servers that you trust."
	}
	return "Servers are confined by a Seatbelt profile that has never been tested.", ""
}

func startConfined(p *plan, t *tree) error {
	cmd := t.server
	cmd.Path = sandboxExec
	cmd.Args = append(append([]string{sandboxExec}, p.seatbeltOptions()...), cmd.Args...)
	return cmd.Start()
}

func (system) hasLocalSockets() bool { return true }
