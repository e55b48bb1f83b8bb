package app

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"assent/mcphost/roster"
	"assent/store"
)

// clearFolder removes a removed server's log and program. Its private home may hold the only
// copy of the user's data, so that stays, and the user is told where.
func (s *Service) clearFolder(server store.Server) error {
	folder := s.roster.Folder(server.ID)
	home := filepath.Join(folder, roster.HomeName)
	if !holdsFiles(home) {
		return os.RemoveAll(folder)
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Name() != roster.HomeName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	s.notice("What " + server.Name + " stored for itself is kept in " + home + ".")
	return err
}

// holdsFiles reports whether there is anything but folders under dir. What cannot be read may hold some.
func holdsFiles(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if found = !errors.Is(err, fs.ErrNotExist) && (err != nil || !entry.IsDir()); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
