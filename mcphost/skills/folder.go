package skills

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"assent/mcphost/workspace"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// AgentsFile is the file at the top of a root that holds instructions for assistants.
const AgentsFile = "AGENTS.md"

// ErrNoSkill is in the chain of the error when a folder is not a skill.
var ErrNoSkill = errors.New("holds no " + MainFile)

// survey is what a folder holds, known without opening a file.
type survey struct {
	dir   string
	files []surveyed
	// leftOut has a sentence for each thing that is not taken.
	leftOut []string
	bytes   int64
	// visited counts folders and what is left out too.
	visited int
}

type surveyed struct {
	// path is the file's name in the skill, and real where its content is. Both are relative, with slashes.
	path, real string
	info       fs.FileInfo
}

// checkOpen refuses a path in one of the folders that are closed: Assent's data, and those that a rule blocks.
func checkOpen(path string, closed []string) error {
	if slices.ContainsFunc(closed, func(folder string) bool { return policy.Covers(folder, path) }) {
		return closedProblem(path)
	}
	return nil
}

func closedProblem(path string) error {
	return problem.New("", "%s is in a folder that Assent may not read.", path)
}

func oddName(path string) error {
	return problem.New("Rename it.", "%s has a name that is not UTF-8.", strings.ToValidUTF8(path, "?"))
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return problem.New("Check the path.", "%s does not exist.", path)
	} else if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return problem.New("Check it, and try again.", "%s cannot be read: %w.", path, err)
}

// surveySkill surveys a skill's folder, whose own path has no link in it.
func surveySkill(dir string, closed []string) (*survey, error) {
	if err := checkOpen(dir, closed); err != nil {
		return nil, err
	} else if !utf8.ValidString(dir) { // A pin would hold another path, and so never see a change.
		return nil, oddName(dir)
	}
	main, err := mainFileIn(dir)
	if err != nil {
		return nil, err
	}
	s := &survey{dir: dir}
	if err := s.take(MainFile, main, closed); err != nil {
		return nil, err
	}
	return s, s.walk(func(name string, entry fs.DirEntry) error {
		switch {
		case name == main || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, entry.Name()):
		case strings.EqualFold(name, MainFile):
			s.leftOut = append(s.leftOut, name+" is a second "+MainFile+".")
			return skip(entry)
		case slices.Contains([]string{".git", "__pycache__", "node_modules", ".venv"}, entry.Name()):
			s.leftOut = append(s.leftOut, name+" is made by another program.")
			return skip(entry)
		case entry.IsDir() && utf8.ValidString(name) && checkOpen(filepath.Join(dir, name), closed) == nil:
		default:
			if err := s.take(name, name, closed); err != nil {
				s.leftOut = append(s.leftOut, strings.TrimPrefix(problem.Of(err).Cause, dir+string(filepath.Separator)))
				return skip(entry)
			}
		}
		return nil
	})
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// mainFileIn returns the name of a folder's SKILL.md, which some authors write in lower case.
func mainFileIn(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", unreadable(dir, err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == MainFile }) {
		return MainFile, nil
	} else if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), MainFile) }); i >= 0 {
		return entries[i].Name(), nil
	}
	return "", problem.New("Choose the folder of a skill.", "%s %w.", dir, ErrNoSkill)
}

// surveyAgents surveys a root's AGENTS.md.
func surveyAgents(root string, closed []string) (*survey, error) {
	s := &survey{dir: root}
	err := s.take(AgentsFile, AgentsFile, closed)
	if s.bytes > limits.AgentsBytes {
		err = problem.New("Shorten it, or move parts of it into a skill.",
			"%s is larger than %d KiB, which is too much to send with every request.",
			filepath.Join(root, AgentsFile), limits.AgentsBytes>>10)
	}
	return s, err
}

// walk visits all that the folder holds, and stops as soon as that is more than a skill may have.
func (s *survey) walk(visit func(name string, entry fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return unreadable(filepath.Join(s.dir, name), err)
		} else if name != "." {
			err = visit(name, entry)
		}
		s.visited++
		return cmp.Or(s.checkSize(), err)
	})
}

func (s *survey) checkSize() error {
	const remedy = "Take out what the skill does not need."
	if len(s.files) > limits.SkillFiles || s.visited > 8*limits.SkillFiles {
		return problem.New(remedy, "%s holds more than the %d files that a skill may have.", s.dir, limits.SkillFiles)
	} else if s.bytes > limits.SkillBytes {
		return problem.New(remedy, "%s holds more than the %d MiB that a skill may have.", s.dir, limits.SkillBytes>>20)
	}
	return nil
}

// take adds a file under a name, or says why it must stay out. A link counts as its file, if that is in the folder.
func (s *survey) take(as, name string, closed []string) error {
	path := filepath.Join(s.dir, name)
	target := path
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err = filepath.EvalSymlinks(path); err == nil {
			info, err = os.Lstat(target)
		}
	}
	if err != nil {
		return unreadable(path, err)
	}
	inside, err := filepath.Rel(s.dir, target)
	switch {
	case !utf8.ValidString(name):
		return oddName(path)
	case err != nil || !filepath.IsLocal(inside):
		return problem.New("Put the file itself there.", "%s is a link that leads out of its folder.", path)
	case checkOpen(target, closed) != nil:
		return closedProblem(path)
	case s.holdsCredentials(name) || s.holdsCredentials(inside):
		return problem.New("", "%s usually holds passwords or keys.", path)
	case !info.Mode().IsRegular():
		return problem.New("", "%s is not an ordinary file.", path)
	}
	s.files, s.bytes = append(s.files, surveyed{as, filepath.ToSlash(inside), info}), s.bytes+info.Size()
	return nil
}

// holdsCredentials also goes by the whole path, as .docker/config.json must, unless that would mark
// every file: a skill may be called "credentials", and its folder was the user's own choice.
func (s *survey) holdsCredentials(name string) bool {
	return policy.HoldsCredentials(name) ||
		policy.HoldsCredentials(filepath.Join(s.dir, name)) && !policy.HoldsCredentials(filepath.Join(s.dir, MainFile))
}

// stamp changes when any file does. One that is made to look unchanged gains nothing, since only the pinned copy is used.
func (s *survey) stamp() string {
	sum := sha256.New()
	for _, f := range s.files {
		fmt.Fprintf(sum, "%q %v\n", f.path, workspace.StampOf(f.info))
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// read returns the files, by path. It cannot be led out of the folder by a link that was made after the survey.
func (s *survey) read() ([]store.SkillFile, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, unreadable(s.dir, err)
	}
	defer root.Close()
	files := make([]store.SkillFile, len(s.files))
	for i, f := range s.files {
		files[i] = store.SkillFile{Path: f.path, Executable: f.info.Mode()&0o100 != 0}
		if files[i].Content, err = f.read(root); err != nil {
			return nil, unreadable(filepath.Join(s.dir, f.path), err)
		}
	}
	slices.SortFunc(files, func(a, b store.SkillFile) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

func (f surveyed) read(root *os.Root) ([]byte, error) {
	file, err := root.Open(f.real)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, f.info.Size()+1))
	if err == nil && (!os.SameFile(info, f.info) || int64(len(content)) != f.info.Size()) {
		err = errors.New("it changed while it was being read")
	}
	return content, err
}

// digest is a file's digest, as the protocol writes it.
func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// fingerprint stands for a set of files, given their digests by path.
func fingerprint(digests map[string]string) string {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(digests)) {
		fmt.Fprintf(sum, "%q %s\n", path, digests[path])
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

func fingerprintOf(files []store.SkillFile) string {
	digests := map[string]string{}
	for _, f := range files {
		digests[f.Path] = digest(f.Content)
	}
	return fingerprint(digests)
}
