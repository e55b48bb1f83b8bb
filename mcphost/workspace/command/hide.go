package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/sandbox"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// standInText starts with the sign that most settings files take for a comment, so that a program that loads one goes on.
const standInText = "# Assent hides this file from commands, because it may hold credentials or is blocked. This is not its content.\n"

// hide adds to the spec's job all that the command must not read.
func (r *Runner) hide(ctx context.Context, spec *sandbox.Spec, space *scratch) error {
	found, err := r.guarded.find(ctx, layersOf(*spec), r.data)
	if err != nil {
		return err
	}
	for _, path := range spec.Unreadable {
		found = append(found, realPath(path))
	}
	shown, err := visiblePaths(*spec, found)
	if err != nil {
		return problem.New("Check that the folder can be read.",
			"The command was not run, because a file could not be hidden from it: %w.", err)
	}
	if len(shown) > limits.GuardedPaths {
		return problem.New("Give the workspace a folder further in, or use the file tools.",
			"The command was not run, because more than %d files in its folders would have to be hidden from it.", limits.GuardedPaths)
	}
	if info, hidden := shown[spec.Dir]; hidden && info.IsDir() {
		return problem.New("Give the workspace another folder, or use the file tools.",
			"The command was not run, because %s may hold credentials or cannot be read.", spec.Dir)
	}
	inFolders := slices.Sorted(maps.Keys(shown))
	maps.Copy(shown, besideRuntimes(*spec))
	for _, path := range slices.Sorted(maps.Keys(shown)) {
		guarded := sandbox.Guarded{Path: path}
		if info := shown[path]; !info.IsDir() {
			if guarded.StandIn, err = space.standIn(info); err != nil {
				return storageProblem(err)
			}
		}
		spec.Job.Guarded = append(spec.Job.Guarded, guarded)
	}
	return configureGit(spec, space, inFolders)
}

func layersOf(spec sandbox.Spec) (layers []layer) {
	for _, f := range spec.Folders {
		dirs := []string{f.Path}
		if i := slices.IndexFunc(spec.Job.Overlays, func(o sandbox.Overlay) bool { return o.Path == f.Path }); i >= 0 {
			dirs = spec.Job.Overlays[i].Layers()
		}
		for _, dir := range dirs {
			layers = append(layers, layer{dir, f.Path, f.ReadOnly})
		}
	}
	return layers
}

// visiblePaths returns the outermost of the paths that the command would find in its folders. Only those
// may be covered, since covering another would create it.
func visiblePaths(spec sandbox.Spec, paths []string) (map[string]fs.FileInfo, error) {
	shown := map[string]fs.FileInfo{}
	for _, path := range paths {
		info, err := spec.Lstat(path)
		for ; errors.Is(err, fs.ErrPermission); info, err = spec.Lstat(path) {
			path = filepath.Dir(path)
		}
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			// The credentials are in what the link leads to.
			path = realPath(path)
			info, err = spec.Lstat(path)
		}
		switch {
		case !inFolders(spec, path) || errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case info.Mode()&fs.ModeSymlink == 0:
			shown[path] = info
		}
	}
	maps.DeleteFunc(shown, func(path string, _ fs.FileInfo) bool {
		for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
			if shown[dir] != nil {
				return true
			}
		}
		return false
	})
	return shown, nil
}

func inFolders(spec sandbox.Spec, path string) bool {
	return slices.ContainsFunc(spec.Folders, func(f store.Root) bool { return policy.Within(path, f.Path) })
}

// besideRuntimes finds credentials at the top of the user's runtimes, such as ~/bin/.env, and of /etc, which root could read.
// Further in there is only installed code, whose test keys are public.
func besideRuntimes(spec sandbox.Spec) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	for _, dir := range append([]string{"/etc"}, spec.Job.Runtimes.Paths...) {
		entries, _ := os.ReadDir(dir) // Some of the paths are files.
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if entry.Type().IsRegular() && policy.HoldsCredentials(path) && !policy.HoldsCredentials(dir) && !inFolders(spec, path) {
				if info, err := entry.Info(); err == nil {
					found[path] = info
				}
			}
		}
	}
	return found
}

// standIn returns a file to show in place of another. Git takes a file of another size or mode for changed, without looking further.
func (s *scratch) standIn(real fs.FileInfo) (string, error) {
	const filled = 64 << 10
	mode, size := 0o400|real.Mode()&0o100, real.Size()
	path := filepath.Join(s.path("stand-ins"), fmt.Sprintf("%d-%o", size, mode))
	if info, err := os.Stat(path); err == nil && info.Size() == size {
		return path, nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path)); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(standInText + strings.Repeat("\n", int(min(size, filled))))
	return path, errors.Join(err, file.Truncate(size), file.Close())
}
