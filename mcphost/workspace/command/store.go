package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"assent/mcphost/sandbox"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/problem"
	"assent/store"
)

// packageStore is the folder of one workspace's packages. Each install fills new folders in it and then replaces
// the manifest, so that a command sees all of an install or nothing of it.
type packageStore struct{ dir string }

// manifest says what is installed.
type manifest struct {
	Python installed `json:"python"`
	Node   installed `json:"node"`
}

type installed struct {
	Requests []string `json:"requests"`
	// Folder is a name in the store's folder of installs, or empty.
	Folder string `json:"folder"`
}

func (r *Runner) packageStore(workspace string) (packageStore, error) {
	if !filepath.IsLocal(workspace) || filepath.Base(workspace) != workspace || workspace == "." {
		return packageStore{}, fmt.Errorf("%q is not the id of a workspace", workspace)
	}
	return packageStore{filepath.Join(r.data, "packages", workspace)}, nil
}

func (s packageStore) manifestPath() string { return filepath.Join(s.dir, "manifest.json") }

func (s packageStore) installs() string { return filepath.Join(s.dir, "installs") }

func (s packageStore) folder(in installed) string { return filepath.Join(s.installs(), in.Folder) }

// useLock is shared by the running commands, and taken alone to delete what they might be using.
func (s packageStore) useLock() *flock.Flock { return flock.New(filepath.Join(s.dir, "in-use")) }

func (s packageStore) read() (m manifest, err error) {
	text, err := os.ReadFile(s.manifestPath())
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil {
		return m, problem.New("Delete "+s.dir+", and install the packages again.",
			"The list of installed packages cannot be read: %w.", err)
	}
	return m, nil
}

func (s packageStore) write(m manifest) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	next := s.manifestPath() + ".next"
	// After a loss of power, the manifest must not name files that were never stored.
	if err := errors.Join(os.WriteFile(next, text, 0o600), disk.Flush(dir)); err != nil {
		return err
	}
	return os.Rename(next, s.manifestPath())
}

// sweep deletes the installs that were replaced or never finished. While a command runs, that is left to the next install.
func (s packageStore) sweep() {
	lock := s.useLock()
	defer lock.Close()
	m, err := s.read()
	if alone, _ := lock.TryLock(); !alone || err != nil {
		return
	}
	entries, _ := os.ReadDir(s.installs())
	for _, entry := range entries {
		if name := entry.Name(); name != m.Python.Folder && name != m.Node.Folder {
			_ = RemoveAll(filepath.Join(s.installs(), name)) // The next install tries again.
		}
	}
}

// showPackages lets a command use its workspace's packages, which stay as they are until release is called.
func (r *Runner) showPackages(ctx context.Context, workspace string, spec *sandbox.Spec) (release func(), err error) {
	s, err := r.packageStore(workspace)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.manifestPath()); errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	}
	lock := s.useLock()
	if _, err := lock.TryRLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	release = func() { _ = lock.Close() }
	m, err := s.read()
	if err != nil {
		release()
		return nil, err
	}
	var programs []string
	show := func(dir, variable, bin string) {
		if _, err := os.Stat(dir); err == nil {
			spec.Job.Own = append(spec.Job.Own, store.Root{Path: dir, ReadOnly: true})
			spec.Env, programs = append(spec.Env, variable+"="+dir), append(programs, filepath.Join(dir, bin))
		}
	}
	if m.Python.Folder != "" {
		show(filepath.Join(s.folder(m.Python), pythonFolder), "PYTHONPATH", "bin")
	}
	if m.Node.Folder != "" {
		spec.Job.Modules = filepath.Join(s.folder(m.Node), nodeFolder)
		show(spec.Job.Modules, "NODE_PATH", ".bin")
	}
	// They come last, so that no package can pose as git or the shell.
	path := append([]string{sandbox.Getenv(spec.Env, "PATH")}, programs...)
	spec.Env = append(spec.Env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	return release, nil
}

// RemovePackages deletes all that was installed for a workspace.
func (r *Runner) RemovePackages(workspace string) error {
	s, err := r.packageStore(workspace)
	if err != nil {
		return err
	}
	// The manifest goes first, so that no command is shown half of a package.
	if err := os.RemoveAll(s.manifestPath()); err != nil {
		return err
	}
	return RemoveAll(s.dir)
}
