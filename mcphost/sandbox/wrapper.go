package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
)

// addWrapped grants what env, a shell's -c or a wrapper script goes on to run.
func (p *program) addWrapped() {
	args, name := p.spec.Args, runtimeName(p.spec.Program)
	command := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") })
	switch {
	case name == "env":
		p.addMentioned(args)
	case isShell(name) && command >= 0 && command+1 < len(args):
		p.addMentioned(shellWords(args[command+1]))
	case isShell(name) && len(args) > 0:
		p.addMentioned(shellWords(readSmall(absolute(args[0], p.spec.Dir))))
	case isShell(runtimeName(p.interpreter(p.spec.Program))) && !withinAny(p.spec.Program, p.system):
		p.addMentioned(shellWords(readSmall(p.spec.Program)))
	}
}

// shellWords splits a script roughly. It is not run, so a path that it computes is not found.
func shellWords(script string) (words []string) {
	for line := range strings.Lines(script) {
		line, _, _ = strings.Cut(" "+line, " #")
		for i, part := range strings.Split(strings.ReplaceAll(line, "'", `"`), `"`) {
			if i%2 == 1 {
				words = append(words, part)
			} else {
				words = append(words, strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()=", r) })...)
			}
		}
	}
	return words
}

// addMentioned grants the programs, scripts and virtual environments among a command's words, and no data.
func (p *program) addMentioned(words []string) {
	dir, previous := p.spec.Dir, ""
	for _, word := range words {
		switch path := absolute(word, dir); {
		case policy.Within(path, p.hidden):
		case previous == "cd" || previous == "--directory":
			if dir = path; dir != "" && isPackage(dir) {
				p.add(dir)
			}
		case filepath.Base(path) == "activate":
			p.addVirtualEnv(filepath.Dir(filepath.Dir(path)))
		case isCode(path) && isFile(path):
			p.addScript(path)
		case strings.Contains(word, "/") && isProgram(path):
			p.addExecutable(path)
		case previous == "exec":
			p.addExecutable(p.lookPath(word))
		}
		previous = word
	}
}

// isProgram reports whether a file is a program. It looks at the first bytes, since on some disks every file is marked
// executable.
func isProgram(path string) bool {
	const script, elf, machO, universal = "#!", "\x7fE", "\xcf\xfa", "\xca\xfe"
	return slices.Contains([]string{script, elf, machO, universal}, readStart(path, 2))
}
