package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Runtimes are the user's own programs, which a [Job] sees read-only.
type Runtimes struct {
	// Paths are the files and folders that they take, beside the system's.
	Paths []string
	// Env is the environment that they were found with, and what they need to find themselves under another HOME.
	Env   []string
	links []link
}

// FindRuntimes finds what is on the PATH of the spec's environment, with the installations that it belongs to.
// It reads every folder of the PATH, so keep the result.
func FindRuntimes(spec Spec) Runtimes {
	p := newJobProgram(spec)
	for _, dir := range filepath.SplitList(Getenv(p.env, "PATH")) {
		p.addPathFolder(dir)
	}
	p.addRuntimes()
	p.addToolchains()
	return Runtimes{p.outermost(), p.env, p.links}
}

// FindInstallers finds pip, uv and npm, with the user's registries, proxies and certificates, as a server's launcher gets them.
func FindInstallers(spec Spec) Runtimes {
	p := newJobProgram(spec)
	p.addRuntimes()
	p.addExecutable(p.lookPath("npm"))
	p.addSettings()
	return Runtimes{p.outermost(), p.env, p.links}
}

func newJobProgram(spec Spec) *program {
	hidden, _ := trace(spec.Hidden)
	p := newProgram(Spec{Env: spec.Env, Folders: spec.Folders}, hidden)
	p.noProjects = true
	p.addUV()
	return p
}

func (p *program) addPathFolder(dir string) {
	if resolved, _ := trace(dir); !p.add(dir) || withinAny(resolved, p.system) {
		return
	}
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed brings only itself.
	for i, entry := range entries {
		// The ordinary files of one folder belong to one installation, so the first stands for the rest.
		if i == 0 || entry.Type()&fs.ModeSymlink != 0 || isInterpreter(runtimeName(entry.Name())) {
			p.addExecutable(filepath.Join(dir, entry.Name()))
		}
	}
}

// addToolchains grants what Go and Rust keep apart from their programs, and cannot fetch without the network.
func (p *program) addToolchains() {
	if program, _ := trace(p.lookPath("go")); program != "" {
		if root := filepath.Dir(filepath.Dir(program)); exists(root, "pkg", "tool") {
			p.add(root)
		}
		if modules := filepath.Join(p.home, "go", "pkg", "mod"); p.add(modules) {
			p.setDefault("GOMODCACHE", modules)
		}
	}
	if rustup := filepath.Join(p.home, ".rustup"); p.lookPath("rustup") != "" && p.add(rustup) {
		p.setDefault("RUSTUP_HOME", rustup)
	}
}
