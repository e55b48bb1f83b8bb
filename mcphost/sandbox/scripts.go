package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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
	return isShell(name) ||
		slices.Contains([]string{"node", "nodejs", "python", "pypy", "bun", "deno", "ruby", "php", "perl", "java", "dotnet"}, name)
}

func runsScripts(name string) bool {
	return isInterpreter(name) ||
		slices.Contains([]string{"npx", "npm", "pnpm", "yarn", "bunx", "tsx", "uv", "uvx", "pipx", "poetry", "env", "mcp", "fastmcp"}, name)
}
