package app

import (
	"assent/app/opener"
	"assent/mcphost/workspace"
	"assent/policy/problem"
)

// FilesAPI hands files in a workspace's roots to the desktop. Their paths may come from a model.
type FilesAPI interface {
	// OpenFile opens a document in its usual program, and reports whether it did.
	// A folder, and any file that could run, is only shown in its folder.
	OpenFile(path string) (bool, error)
	ShowInFolder(path string) error
}

type fileService struct{ scope }

// OpenFile implements [FilesAPI].
func (s fileService) OpenFile(path string) (bool, error) {
	place, err := s.existing(path)
	if err != nil {
		return false, err
	} else if !opener.IsDocument(place.Path) {
		return false, opener.ShowInFolder(place.Path)
	}
	return true, opener.OpenDocument(place.Path)
}

// ShowInFolder implements [FilesAPI].
func (s fileService) ShowInFolder(path string) error {
	place, err := s.existing(path)
	if err != nil {
		return err
	}
	return opener.ShowInFolder(place.Path)
}

// existing follows a path's links, and requires that it leads to something in the roots.
func (s fileService) existing(path string) (workspace.Place, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return workspace.Place{}, err
	}
	space := workspace.New(setup.Roots, s.store.Dir())
	place, err := space.Resolve(path)
	if err != nil {
		return place, problem.New("Assent opens only files in this workspace's folders.", "%s", problem.Of(err).Cause)
	}
	if _, err := space.Lstat(place); err != nil {
		return place, problem.New("It may have been moved, or its changes may not be applied yet.", "%q is not there.", place.Path)
	}
	return place, nil
}
