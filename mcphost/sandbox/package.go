package sandbox

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
)

// Many npm packages keep their data beside their code, and npx lets them. So one that is already
// installed also runs from a copy in the private home, and the installation stays read-only.
const (
	modulesName = "node_modules"
	// copyFolder holds the copy, and a link through which Node finds the packages that it needs.
	copyFolder = ".assent-package"
	copyName   = copyFolder + separator + "own"
	copiedFile = copyFolder + separator + "copied"
	// A larger package runs where it is: checking its copy would slow every start.
	copyEntries = 500
	copyBytes   = 64 << 20
)

// installation is the npm package that a command runs, or the uv project of a bundle.
type installation struct {
	// modules is empty for a project.
	dir, modules string
	// entry is the script within dir, and word its place in the command.
	entry string
	word  int
	files map[string]stamp
}

// stamp tells one version of a file from another.
type stamp struct{ Size, Modified int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// findInstallation returns nil where the command runs no installed package, or one that needs or allows no copy.
func (p *plan) findInstallation() *installation {
	words := append([]string{p.spec.Program}, p.spec.Args...)
	var in installation
	if name := runtimeName(words[0]); name == "node" || name == "nodejs" {
		in.word = 1 + slices.IndexFunc(words[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	} else if name == "uv" {
		return p.findBundledProject()
	} else if runsScripts(name) {
		return nil
	}
	script, _ := trace(absolute(words[in.word], p.spec.Dir))
	end := strings.LastIndex(script, separator+modulesName+separator)
	if end < 0 || !withinAny(script, slices.Concat(p.Program, p.program.system)) || policy.Within(script, p.hidden) {
		return nil
	}
	in.modules = filepath.Join(script[:end], modulesName)
	parts := strings.Split(script[len(in.modules)+1:], separator)
	depth := 1 + strings.Count(parts[0][:1], "@")
	if len(parts) <= depth || in.word == 0 && runtimeName(p.program.interpreter(script)) != "node" {
		return nil
	}
	in.dir, in.entry = filepath.Join(in.modules, filepath.Join(parts[:depth]...)), filepath.Join(parts[depth:]...)
	if isWritable(script, p.Folders) || !isFile(script) || !in.list() {
		return nil
	}
	return &in
}

// findBundledProject returns the project that uv runs from a bundle. uv writes its lock and build files into the project,
// and a bundle lies in Assent's data, where no folder can be allowed.
func (p *plan) findBundledProject() *installation {
	in := installation{dir: p.spec.Dir}
	if resolved, _ := trace(in.dir); !policy.Within(resolved, p.hidden) || !withinAny(resolved, p.Program) {
		return nil
	}
	if p.spec.Job != nil || !exists(in.dir, "pyproject.toml") || !in.list() {
		return nil
	}
	return &in
}

// list notes the package's own files, and reports whether it can be copied.
func (in *installation) list() bool {
	in.files = map[string]stamp{}
	var entries, size int64
	return filepath.WalkDir(in.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(in.dir, path)
		if name == modulesName && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if entries, size = entries+1, size+info.Size(); entries > copyEntries || size > copyBytes || !info.IsDir() && !info.Mode().IsRegular() {
			return errors.ErrUnsupported
		}
		if !info.IsDir() {
			in.files[name] = stampOf(info)
		}
		return nil
	}) == nil
}

// command is what to run: the spec's, or the same from the package's copy.
func (p *plan) command() []string {
	words := append([]string{p.spec.Program}, p.spec.Args...)
	switch in := p.installed; {
	case in == nil:
	case in.modules != "":
		words[in.word] = filepath.Join(p.Home, copyName, in.entry)
	default:
		for i := range words[1:] {
			words[i+1] = strings.ReplaceAll(words[i+1], in.dir, p.dir)
		}
	}
	return words
}

// copyPackage brings the copy up to date with the installation. What the server has stored in it stays.
func (p *plan) copyPackage(h home) error {
	in := p.installed
	if in == nil {
		return nil
	}
	source, err := os.OpenRoot(in.dir)
	if err != nil {
		return err
	}
	defer source.Close()
	var copied map[string]stamp
	h.readNote(copiedFile, &copied)
	stored := func(name string) bool {
		info, err := h.Lstat(filepath.Join(copyName, name))
		return err == nil && stampOf(info) != copied[name] && !isCode(name) && name != in.entry && name != "package.json"
	}
	for name := range copied {
		// An update that wipes the installation must not take the data along.
		if _, still := in.files[name]; !still && isCode(name) {
			_ = h.Remove(filepath.Join(copyName, name)) // It may be gone already.
		}
	}
	for name, now := range in.files {
		if now != copied[name] && !stored(name) {
			if err := h.copyFrom(source, name, filepath.Join(copyName, name)); err != nil {
				return err
			}
		}
	}
	for name, target := range map[string]string{copyFolder: in.modules, copyName: filepath.Join(in.dir, modulesName)} {
		name = filepath.Join(name, modulesName)
		if was, _ := h.Readlink(name); was != target && in.modules != "" {
			_ = h.Remove(name) // There is none at first.
			if err := h.Symlink(target, name); err != nil && !os.IsExist(err) {
				return err
			}
		}
	}
	if maps.Equal(copied, in.files) {
		return nil
	}
	return h.writeNote(copiedFile, in.files)
}
