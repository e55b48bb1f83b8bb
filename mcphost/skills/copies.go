package skills

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assent/policy/problem"
	"assent/store"
)

// Commands need a skill as files, so each pin is written out in the data folder, where no other tool reaches.
// The database holds the truth: a copy is made when it is first needed, and again if it is found altered.

// unfinished begins the name of a copy that is still being written.
const unfinished = ".new-"

func (l *Library) copies(workspace string) string {
	return filepath.Join(l.store.Dir(), "skills", workspace)
}

// copyName returns the name of a skill's pinned copy. It differs for each pin, so that no copy is changed in place.
func copyName(skill store.Skill) string {
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(skill.Name))
	return plain[:min(len(plain), 100)] + "-" + idOf(skill.ID, "", skill.Fingerprint)[:12]
}

// Folders returns the folders that hold the pinned copies of some skills.
func (l *Library) Folders(skills []store.Skill) (folders []string, _ error) {
	for _, skill := range skills {
		if skill.Root != "" {
			continue
		}
		dir := filepath.Join(l.copies(skill.Workspace), copyName(skill))
		if err := l.ensureCopy(skill, dir); errors.Is(err, store.ErrNotFound) {
			continue // It was removed just now.
		} else if err != nil {
			return nil, problem.New("Check that Assent's data folder can be written, and that its disk has room.",
				"The files of %s could not be prepared: %w.", Title(skill), err)
		}
		folders = append(folders, dir)
	}
	return folders, nil
}

func (l *Library) intact(skill store.Skill, dir string) bool {
	s := &survey{dir: dir}
	err := s.walk(func(name string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err != nil || info.IsDir() {
			return err
		} else if !info.Mode().IsRegular() {
			return fs.ErrInvalid
		}
		s.files, s.bytes = append(s.files, surveyed{name, name, info}), s.bytes+info.Size()
		return nil
	})
	if err != nil {
		return false
	}
	now, err := l.fingerprintAt(dir, s)
	return err == nil && now == skill.Fingerprint
}

func (l *Library) ensureCopy(skill store.Skill, dir string) error {
	if l.intact(skill, dir) {
		return nil
	}
	files, err := l.store.SkillFiles(skill)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	fresh, err := os.MkdirTemp(filepath.Dir(dir), unfinished)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(fresh) }() // A later sweep tries again.
	for _, f := range files {
		path, mode := filepath.Join(fresh, filepath.FromSlash(f.Path)), fs.FileMode(0o600)
		if runnable(f) {
			mode = 0o700
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, f.Content, mode)); err != nil {
			return err
		}
	}
	// Another process may have been quicker, and a command may be using its copy.
	if os.Rename(fresh, dir) == nil || l.intact(skill, dir) {
		return nil
	}
	return errors.Join(os.RemoveAll(dir), os.Rename(fresh, dir))
}

// tidy sweeps if there is anything to sweep, such as the copies that a removed server has left.
func (l *Library) tidy(config store.Config) {
	entries, _ := os.ReadDir(l.copies(config.Workspace.ID)) // Most workspaces have none.
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !needed(config, entry) }) {
		_ = l.Sweep(config.Workspace.ID) // What is left only takes room, and no command is shown it.
	}
}

func needed(config store.Config, entry fs.DirEntry) bool {
	if strings.HasPrefix(entry.Name(), unfinished) {
		info, err := entry.Info()
		return err != nil || time.Since(info.ModTime()) < time.Hour
	}
	return slices.ContainsFunc(config.Skills, func(s store.Skill) bool { return copyName(s) == entry.Name() })
}

// Sweep deletes the copies of a workspace that no pin needs any more: all of them, if the workspace has gone.
func (l *Library) Sweep(workspace string) error {
	dir := l.copies(workspace)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	config, failure := l.store.Config(workspace)
	if errors.Is(failure, store.ErrNotFound) {
		return os.RemoveAll(dir)
	} else if failure != nil {
		return failure
	}
	for _, entry := range entries {
		if !needed(config, entry) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
