package sandbox

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	for _, path := range p.named() {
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
			return within(path, outer) && within(path, p.hidden) == within(outer, p.hidden)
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
	if p.isShared(resolved) || p.isPrivate(resolved) {
		return false
	}
	p.links = append(p.links, links...)
	if !withinAny(resolved, p.system) || within(resolved, p.hidden) {
		p.paths = append(p.paths, resolved)
	}
	return true
}

// isShared reports whether a folder holds things of many kinds, so that a program in it says nothing of the rest.
func (p *program) isShared(dir string) bool {
	if within(p.home, dir) || dir == p.hidden || dir == filepath.Clean(os.TempDir()) {
		return true
	}
	switch parent := filepath.Dir(dir); parent {
	case "/", "/home", "/Users", "/Volumes", "/mnt", "/media", "/private":
		// Containers keep a program in a folder such as /app.
		return isFolder(dir) && (parent != "/" || !isPackage(dir) || dir == "/tmp")
	case "/var", "/private/var", "/dev":
		return true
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

// isPrivate reports whether a path is one that no program is kept in. A server that
// may change its own files could otherwise point a link or a setting at it.
func (p *program) isPrivate(path string) bool {
	for _, name := range []string{".ssh", ".gnupg", ".aws", ".kube", ".netrc", ".npmrc", ".git-credentials", ".local/share/keyrings"} {
		if within(path, filepath.Join(p.home, name)) {
			return true
		}
	}
	return within(path, "/proc")
}

func (p *program) addCommand() {
	p.addExecutable(p.spec.Program)
	name := runtimeName(p.spec.Program)
	if runsScripts(name) {
		p.addScripts()
	}
	if name == "uv" || name == "uvx" {
		p.addUV()
	}
	// A launcher or a wrapper script goes on to start a runtime by name.
	if name != "python" && name != "node" && (runsScripts(name) || isShell(runtimeName(p.interpreter(p.spec.Program)))) {
		for _, runtime := range []string{"node", "npx", "python3", "uv", "uvx"} {
			p.addExecutable(p.lookPath(runtime))
		}
	}
	for _, name := range []string{"PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "CLASSPATH", "JAVA_HOME"} {
		for _, dir := range filepath.SplitList(getenv(p.env, name)) {
			p.add(absolute(dir, p.spec.Dir))
		}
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
	if runtimeName(resolved) == "python" {
		p.addUserSite()
	}
	interpreter := p.interpreter(resolved)
	if !withinAny(resolved, p.system) && !p.addInstallation(resolved) && interpreter != "" {
		p.addPackage(resolved)
	}
	p.addExecutable(interpreter)
}

// interpreter returns the program that a script's first line names, or "".
func (p *program) interpreter(script string) string {
	line, ok := strings.CutPrefix(firstLine(script), "#!")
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

func firstLine(path string) string {
	const longestShebang = 256
	if !isFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer closeAll(file)
	line, _ := bufio.NewReaderSize(io.LimitReader(file, longestShebang), longestShebang).ReadString('\n')
	return line
}

// lookPath searches the server's PATH, which is not ours.
func (p *program) lookPath(name string) string {
	for _, dir := range filepath.SplitList(getenv(p.env, "PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && isExecutable(path) {
			return path
		}
	}
	return ""
}

// addScripts grants the code that an interpreter's arguments name.
func (p *program) addScripts() {
	dir := p.spec.Dir
	direct := isInterpreter(runtimeName(p.spec.Program))
	previous := ""
	for _, arg := range p.spec.Args {
		flag, value := previous, arg
		if name, rest, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(name, "--") {
			flag, value = name, rest
		}
		previous = arg
		path := absolute(value, dir)
		switch {
		case flag == "-m" || flag == "-c" || flag == "-e":
			p.addWorkingPackage(dir)
			return
		case isProjectFlag(flag):
			if p.add(path) && flag == "--directory" {
				dir = path
			}
		case strings.HasPrefix(arg, "-") || arg == "run":
		case isFile(path) && (direct || isCode(path)):
			p.addScript(path)
			return
		case isFolder(path) && isPackage(path) && (direct || flag == "" || flag == "-y"):
			p.add(path)
			return
		case isInterpreter(runtimeName(arg)) || arg == "tsx" || arg == "ts-node" || arg == "mcp" || arg == "fastmcp":
			p.addExecutable(p.lookPath(arg))
		case !strings.HasPrefix(flag, "--") || flag == "--yes":
			// This names a package or a task. What follows is the server's data, not its code.
			p.addWorkingPackage(dir)
			return
		}
	}
}

// addWorkingPackage grants the working folder to a command that runs the project in it.
func (p *program) addWorkingPackage(dir string) {
	if name := runtimeName(p.spec.Program); dir != "" && name != "npx" && name != "uvx" && name != "bunx" && isPackage(dir) {
		p.add(dir)
	}
}

func (p *program) addScript(path string) {
	resolved, _ := trace(path)
	// A link named like a script may lead to something else.
	if (resolved == path || filepath.Base(resolved) == filepath.Base(path) || isCode(resolved) || isExecutable(resolved)) && p.add(path) {
		p.addPackage(resolved)
	}
}

// addPackage grants the nearest package around a script, or else its own folder,
// and the modules that Node would find above it.
func (p *program) addPackage(script string) {
	root := filepath.Dir(script)
	for dir := root; !p.isShared(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isPackage(dir) {
			root = dir
			break
		}
	}
	if p.add(root) {
		p.addVirtualEnv(filepath.Join(root, ".venv"))
	}
	if filepath.Ext(script) == ".py" {
		return
	}
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if modules := filepath.Join(dir, "node_modules"); isRealFolder(modules) && p.add(modules) {
			p.add(filepath.Join(dir, "package.json"))
		}
	}
}

func isRealFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func isPackage(dir string) bool {
	return slices.ContainsFunc([]string{
		"package.json", "pyproject.toml", "setup.py", "requirements.txt", "manifest.json", "deno.json", "Gemfile", "composer.json",
	}, func(marker string) bool { return exists(dir, marker) })
}

func isCode(path string) bool {
	switch filepath.Ext(path) {
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".pyz", ".sh", ".rb", ".php", ".pl", ".jar", ".dll":
		return true
	}
	return false
}

func isProjectFlag(flag string) bool {
	return slices.Contains([]string{"--directory", "--project", "--from", "--with-editable", "--prefix", "--package", "--spec"}, flag)
}

// runtimeName is a program's name without its version: python for python3.12.
func runtimeName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	return strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "0123456789.")
}

func isShell(name string) bool {
	return name == "sh" || name == "bash" || name == "dash" || name == "zsh"
}

func isInterpreter(name string) bool {
	return isShell(name) || slices.Contains([]string{"node", "nodejs", "python", "pypy", "bun", "deno", "ruby", "php", "perl", "java", "dotnet"}, name)
}

func runsScripts(name string) bool {
	return isInterpreter(name) || slices.Contains([]string{"npx", "npm", "pnpm", "yarn", "bunx", "tsx", "uv", "uvx", "pipx", "poetry", "env", "mcp", "fastmcp"}, name)
}
