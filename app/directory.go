package app

import (
	"cmp"
	"context"
	"strings"

	"assent/mcphost/directory"
	"assent/policy/problem"
)

// DirectoryAPI finds servers. An entry's candidate is added with [ImportsAPI.Import], and then reviewed like any other.
type DirectoryAPI interface {
	// SearchDirectory searches the list that comes with Assent, and contacts nothing. No words give the whole list.
	SearchDirectory(words string) []directory.Entry
	// SearchRegistry sends the words to the registry.
	SearchRegistry(ctx context.Context, words string) (directory.Found, error)
	// Registry is the registry's address, for the whole profile.
	Registry() (string, error)
	// SetRegistry changes it, or with "" goes back to the usual one.
	SetRegistry(address string) error
}

const registryKey = "registry"

// SearchDirectory implements [DirectoryAPI].
func (s importService) SearchDirectory(words string) []directory.Entry {
	return directory.Search(words)
}

// SearchRegistry implements [DirectoryAPI].
func (s importService) SearchRegistry(ctx context.Context, words string) (directory.Found, error) {
	address, err := s.Registry()
	if err != nil {
		return directory.Found{}, err
	}
	return directory.Registry(address).Search(ctx, words)
}

// DirectoryEntry returns an entry that can be added. It asks the registry only for an id with a slash, which is one of its names.
func (s importService) DirectoryEntry(ctx context.Context, id string) (directory.Entry, error) {
	if entry, ok := directory.Find(id); ok {
		return entry, nil
	} else if !strings.Contains(id, "/") {
		return entry, problem.New("Find its id with: assent servers search WORDS", "The directory has no entry %.100q.", id)
	}
	address, err := s.Registry()
	if err != nil {
		return directory.Entry{}, err
	}
	entry, err := directory.Registry(address).Find(ctx, id)
	if err == nil && entry.Candidate == nil {
		err = problem.New("Follow its own instructions instead.", "%s", entry.Unusable)
	}
	return entry, err
}

// Registry implements [DirectoryAPI].
func (s importService) Registry() (string, error) {
	settings, err := s.store.Settings()
	return cmp.Or(settings[registryKey], string(directory.DefaultRegistry)), err
}

// SetRegistry implements [DirectoryAPI].
func (s importService) SetRegistry(address string) error {
	registry, err := directory.ParseRegistry(cmp.Or(strings.TrimSpace(address), string(directory.DefaultRegistry)))
	if err != nil {
		return err
	}
	stored := string(registry)
	if registry == directory.DefaultRegistry {
		stored = "" // So that it follows the default of a later version.
	}
	return s.store.SetSetting(registryKey, stored, s.settingRecord("You set the registry of servers to %s.", registry))
}
