package sandbox

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"assent/store"
)

const (
	gitSettings = ".gitconfig"
	gitHeading  = "# Assent keeps this file up to date while this line is in it.\n"
)

// carryGitIdentity lets a server that can change a repository commit under the user's name, where
// git would make one up. The rest of git's settings stay hidden, because they can hold credentials.
func (p *plan) carryGitIdentity(h home) error {
	if p.program.home == "" || !slices.ContainsFunc(p.Folders, func(f store.Root) bool { return !f.ReadOnly }) {
		return nil
	}
	identity := gitIdentity(filepath.Join(p.program.home, ".config", "git", "config")) +
		gitIdentity(filepath.Join(p.program.home, gitSettings))
	if identity == "" {
		return nil
	}
	text := gitHeading + "[user]\n" + identity
	if file, err := openRegular(h.Root, gitSettings); err == nil {
		defer closeAll(file)
		if was, _ := io.ReadAll(io.LimitReader(file, int64(len(text)+1))); string(was) == text || !strings.HasPrefix(string(was), gitHeading) {
			return nil
		}
	}
	return h.put(gitSettings, strings.NewReader(text), 0o600)
}

// gitIdentity returns the lines of a settings file that give the user's name and address.
func gitIdentity(path string) (lines string) {
	var section string
	for line := range strings.Lines(readSmall(path)) {
		line = strings.TrimSpace(line)
		key, _, _ := strings.Cut(strings.ToLower(line), "=")
		if key = strings.TrimSpace(key); strings.HasPrefix(key, "[") {
			section = key
		} else if strings.HasPrefix(section, "[user]") && (key == "name" || key == "email") {
			lines += line + "\n"
		}
	}
	return lines
}

// GitIgnored returns the patterns that the user has git ignore in every repository. A setting or
// link that the spec's process could have written is not followed, since it might lead to any file.
func GitIgnored(spec Spec) string {
	trusted := func(path string) string {
		resolved, links := trace(path)
		if isWritable(resolved, spec.Folders) || slices.ContainsFunc(links, func(l link) bool { return isWritable(l.path, spec.Folders) }) {
			return ""
		}
		return resolved
	}
	home := userHome(spec.Env)
	file := filepath.Join(home, ".config", "git", "ignore")
	for _, name := range []string{filepath.Join(".config", "git", "config"), gitSettings} {
		for key, value := range settings(trusted(filepath.Join(home, name))) {
			if strings.EqualFold(key, "excludesFile") {
				file = absolute(strings.TrimPrefix(value, "~/"), home)
			}
		}
	}
	return readSmall(trusted(file))
}
