package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"assent/mcphost/sandbox"
	"assent/policy"
	"assent/store"
)

// keepIndexed is a filter that git runs to read a hidden file. It answers with what git's index holds, so a
// stand-in is never committed. For a file that is not in the index it fails.
const keepIndexed = `git cat-file blob :0:%f`

// configureGit makes git ignore the hidden paths that it does not track, and take the others for unchanged.
// The settings are in the environment, so that nothing of them is left in a repository.
func configureGit(spec *sandbox.Spec, space *scratch, hidden []string) error {
	var ignored, attributes strings.Builder
	ignored.WriteString(sandbox.GitIgnored(*spec) + "\n")
	for _, path := range hidden {
		pattern := gitPattern(*spec, path)
		ignored.WriteString(pattern + "\n")
		attributes.WriteString(pattern + " filter=assent-hidden\n")
	}
	dir := space.path("git")
	ignoreFile, attributesFile := filepath.Join(dir, "ignore"), filepath.Join(dir, "attributes")
	err := errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(ignoreFile, []byte(ignored.String()), 0o600), os.WriteFile(attributesFile, []byte(attributes.String()), 0o600))
	if err = errors.Join(err, overrideFilters(spec, space, hidden, attributes.String())); err != nil {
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
		spec.Env = append(spec.Env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return nil
}

// gitPattern matches a hidden path. What is guarded for its name is matched in any repository, even one that the command creates.
func gitPattern(spec sandbox.Spec, path string) string {
	if name := filepath.Base(path); policy.HoldsCredentials(name) {
		return escapeGitPattern(name)
	}
	return escapeGitPattern("/" + strings.TrimPrefix(strings.TrimPrefix(path, repositoryOf(spec, path)), "/"))
}

// repositoryOf returns the top of the repository that a path lies in, or else of its root.
func repositoryOf(spec sandbox.Spec, path string) string {
	top := filepath.Dir(path)
	for inFolders(spec, filepath.Dir(top)) && top != filepath.Dir(top) {
		if _, err := spec.Lstat(filepath.Join(top, ".git")); err == nil {
			break
		}
		top = filepath.Dir(top)
	}
	return top
}

// overrideFilters deals with repositories that name filters of their own, such as git-crypt or Git LFS, which would take the place
// of ours and store a stand-in. Only .git/info/attributes ranks above them, so the command gets a copy of .git/info with ours in it.
func overrideFilters(spec *sandbox.Spec, space *scratch, hidden []string, attributes string) error {
	seen, done := map[string]bool{}, map[string]bool{}
	for _, path := range hidden {
		for dir := filepath.Dir(path); inFolders(*spec, dir) && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			file := filepath.Join(dir, ".gitattributes")
			if !strings.Contains(readGitFile(file), "filter") {
				continue
			}
			info := filepath.Join(repositoryOf(*spec, file), ".git", "info")
			if found, err := spec.Lstat(info); done[info] || err != nil || !found.IsDir() || realPath(info) != info {
				continue
			}
			done[info] = true
			ours := filepath.Join(space.path("git"), fmt.Sprint("info-", len(done)))
			err := makeEmpty(ours)
			for name, added := range map[string]string{"exclude": "", "sparse-checkout": "", "attributes": attributes} {
				text := readGitFile(filepath.Join(info, name)) + "\n" + added
				err = errors.Join(err, os.WriteFile(filepath.Join(ours, name), []byte(text), 0o600))
			}
			if err != nil {
				return err
			}
			spec.Job.Guarded = append(spec.Job.Guarded, sandbox.Guarded{Path: info, StandIn: ours})
		}
	}
	return nil
}

// readGitFile returns the text of a small ordinary file, and "" for anything else: a command could have left a link or a pipe.
func readGitFile(path string) string {
	const largest = 1 << 20
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	text, _ := os.ReadFile(path) // Git could not read it either.
	return string(text)
}

// escapeGitPattern escapes a name for git's patterns, which have no way to spell a line break, nor an attribute's to spell a space.
func escapeGitPattern(name string) string {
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
