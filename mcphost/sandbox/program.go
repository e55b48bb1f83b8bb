package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
)

// program gathers what a server must read in order to run.
type program struct {
	paths []string
	links []link
	// env is the spec's, with what runtimes need to find themselves under another HOME.
	env []string

	spec         Spec
	home, hidden string
	system       []string
	visited      map[string]bool
	// noProjects leaves out the projects that programs lie in. They are the user's documents, and nobody reviews a job's list.
	noProjects bool
}

func newProgram(spec Spec, hidden string) *program {
	home, _ := trace(userHome(spec.Env))
	return &program{env: slices.Clone(spec.Env), spec: spec, home: home, hidden: hidden, system: systemPaths(), visited: map[string]bool{}}
}

func findProgram(spec Spec, hidden string) *program {
	p := newProgram(spec, hidden)
	p.addCommand()
	p.addSettings()
	// A folder may be named through a link, which has to exist for the server too.
	for _, path := range p.namedPaths() {
		_, links := trace(path)
		p.links = append(p.links, links...)
	}
	return p
}

// outermost returns the paths that lie in no other.
func (p *program) outermost() []string {
	kept := []string{}
	for _, path := range slices.Sorted(slices.Values(p.paths)) {
		// What lies in the data folder is hidden with it, unless it is named itself.
		if !slices.ContainsFunc(kept, func(outer string) bool {
			return policy.Within(path, outer) && policy.Within(path, p.hidden) == policy.Within(outer, p.hidden)
		}) {
			kept = append(kept, path)
		}
	}
	return kept
}

// add grants a file or folder, unless it is missing or holds more than a program.
func (p *program) add(path string) bool {
	if !filepath.IsAbs(path) || !exists(path) {
		return false
	}
	resolved, links := trace(path)
	if p.isShared(resolved) || p.isPrivate(resolved) || p.leavesByWritableLink(resolved, links) {
		return false
	}
	p.links = append(p.links, links...)
	if !withinAny(resolved, p.system) || policy.Within(resolved, p.hidden) {
		p.paths = append(p.paths, resolved)
	}
	return true
}

// isShared reports whether a folder holds things of many kinds, so that a program in it says nothing of the rest.
func (p *program) isShared(dir string) bool {
	if policy.Within(p.home, dir) || dir == p.hidden || dir == filepath.Clean(os.TempDir()) {
		return true
	}
	switch filepath.Dir(dir) {
	case "/":
		// Others, such as a container's /app, are a program's own.
		if slices.Contains(
			strings.Fields("home root Users Volumes Applications Library private mnt media srv data run var tmp dev sys usr etc opt"), dir[1:]) {
			return true
		}
	case "/home", "/Users", "/Volumes", "/mnt", "/media", "/private", "/var", "/private/var", "/dev", "/run/user":
		return isFolder(dir)
	}
	inHome, _ := filepath.Rel(p.home, dir)
	switch strings.ToLower(filepath.ToSlash(inHome)) {
	case "desktop", "documents", "downloads", "pictures", "music", "videos", "movies", "public", "dropbox", "onedrive",
		"library", "library/application support", ".config", ".cache", ".local", ".local/share", ".local/state",
		".cargo", ".claude", ".codex", ".cursor", ".gemini", "projects", "code", "src", "dev", "work", "repos", "tmp":
		return true
	}
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&os.ModeSticky != 0
}

// leavesByWritableLink reports whether a path leads out through a link that the server could
// have made itself. Only a runtime, as a virtual environment links to, may lie there.
func (p *program) leavesByWritableLink(resolved string, links []link) bool {
	if isWritable(resolved, p.spec.Folders) || isInterpreter(runtimeName(resolved)) && isExecutable(resolved) {
		return false
	}
	return slices.ContainsFunc(links, func(l link) bool { return isWritable(l.path, p.spec.Folders) })
}

// isPrivate reports whether a path holds credentials, and so is never part of a program.
func (p *program) isPrivate(path string) bool {
	for _, name := range []string{".ssh", ".gnupg", ".aws", ".kube", ".netrc", ".npmrc", ".git-credentials", ".local/share/keyrings"} {
		if policy.Within(path, filepath.Join(p.home, name)) {
			return true
		}
	}
	return policy.Within(path, "/proc")
}

func (p *program) addCommand() {
	p.addExecutable(p.spec.Program)
	name := runtimeName(p.spec.Program)
	if runsScripts(name) {
		p.addScripts()
	}
	p.addWrapped()
	if name == "uv" || name == "uvx" {
		p.addUV()
	}
	// A launcher or a wrapper script goes on to start a runtime by name.
	if name != "python" && name != "node" && (runsScripts(name) || isShell(runtimeName(p.interpreter(p.spec.Program)))) {
		p.addRuntimes()
	}
	for _, name := range []string{"PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "CLASSPATH", "JAVA_HOME"} {
		for _, dir := range filepath.SplitList(Getenv(p.env, name)) {
			p.add(absolute(dir, p.spec.Dir))
		}
	}
}

func (p *program) addRuntimes() {
	for _, runtime := range []string{"node", "npx", "python3", "uv", "uvx"} {
		p.addExecutable(p.lookPath(runtime))
	}
}

// addExecutable grants a program with its installation and its interpreter.
func (p *program) addExecutable(path string) {
	if p.visited[path] || !isExecutable(path) || !p.add(path) {
		return
	}
	p.visited[path] = true
	resolved, _ := trace(path)
	// A virtual environment is known by where the link lies, not by its target.
	p.addVirtualEnv(filepath.Dir(filepath.Dir(path)))
	p.addVirtualEnv(filepath.Dir(filepath.Dir(resolved)))
	// So is a shim of mise, which is a link to mise itself.
	if shims := filepath.Dir(path); filepath.Base(shims) == "shims" && runtimeName(resolved) == "mise" {
		if root := filepath.Dir(shims); p.add(root) {
			p.setDefault("MISE_DATA_DIR", root)
		}
	}
	if runtimeName(resolved) == "python" {
		p.addUserSite()
	}
	interpreter := p.interpreter(resolved)
	if !withinAny(resolved, p.system) && !p.addInstallation(resolved) && interpreter != "" && !p.noProjects {
		p.addPackage(resolved)
	}
	p.addExecutable(interpreter)
}

// interpreter returns the program that a script's first line names, or "".
func (p *program) interpreter(script string) string {
	const longestShebang = 256
	line, _, _ := strings.Cut(readStart(script, longestShebang), "\n")
	line, ok := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !ok || len(words) == 0 {
		return ""
	}
	if filepath.Base(words[0]) != "env" {
		return words[0]
	}
	for _, word := range words[1:] {
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return p.lookPath(word)
		}
	}
	return ""
}

// lookPath searches the server's PATH, which is not ours.
func (p *program) lookPath(name string) string {
	for _, dir := range filepath.SplitList(Getenv(p.env, "PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && isExecutable(path) {
			return path
		}
	}
	return ""
}
