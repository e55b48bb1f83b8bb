package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"assent/mcphost/sandbox"
	"assent/store"
)

// keepIndexed is a filter that git runs to read a hidden file. It answers with what git's index holds, so a
// stand-in is never committed. For a file that is not in the index it fails.
const keepIndexed = `git cat-file blob :0:%f`

// teachGit makes git ignore the hidden paths that it does not track, and take the others for unchanged.
// The settings are in the environment, so that nothing of them is left in a repository.
func teachGit(spec *sandbox.Spec, space *scratch, hidden []string) error {
	var ignored, attributes strings.Builder
	ignored.WriteString(sandbox.GitIgnored(spec.Env) + "\n")
	for _, path := range hidden {
		pattern := gitPattern(*spec, path)
		ignored.WriteString(pattern + "\n")
		attributes.WriteString(pattern + " filter=assent-hidden\n")
	}
	dir := space.path("git")
	ignoreFile, attributesFile := filepath.Join(dir, "ignore"), filepath.Join(dir, "attributes")
	err := errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(ignoreFile, []byte(ignored.String()), 0o600), os.WriteFile(attributesFile, []byte(attributes.String()), 0o600))
	if err != nil {
		return storageProblem(err)
	}
	spec.Job.Own = append(spec.Job.Own, store.Root{Path: dir, ReadOnly: true})
	settings := [][2]string{
		{"core.excludesFile", ignoreFile},
		{"core.attributesFile", attributesFile},
		{"filter.assent-hidden.clean", keepIndexed},
		{"filter.assent-hidden.smudge", "cat"},
		{"filter.assent-hidden.required", "true"},
		// Repacking would stage a copy of the whole history, and be killed halfway when the command ends.
		{"gc.auto", "0"},
		{"maintenance.auto", "false"},
	}
	spec.Env = append(spec.Env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, setting := range settings {
		spec.Env = append(spec.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return nil
}

// gitPattern matches a hidden path. What is guarded for its name is matched in any repository, even one that the command creates.
func gitPattern(spec sandbox.Spec, path string) string {
	if guardedByName(path) {
		return literally(filepath.Base(path))
	}
	top := filepath.Dir(path)
	for inFolders(spec, filepath.Dir(top)) && top != filepath.Dir(top) {
		if _, err := spec.Lstat(filepath.Join(top, ".git")); err == nil {
			break
		}
		top = filepath.Dir(top)
	}
	return literally("/" + strings.TrimPrefix(strings.TrimPrefix(path, top), "/"))
}

// literally escapes a name for git's patterns, which have no way to spell a line break, nor an attribute's to spell a space.
func literally(name string) string {
	var pattern strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b <= ' ':
			pattern.WriteByte('?')
		case strings.IndexByte(`\*?[#!"`, b) >= 0:
			pattern.Write([]byte{'\\', b})
		default:
			pattern.WriteByte(b)
		}
	}
	return pattern.String()
}
