package command

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/sandbox"
	"assent/mcphost/server/launch"
	"assent/policy/problem"
	"assent/store"
)

// The folders in which the installers put the packages.
const (
	pythonFolder = "site-packages"
	nodeFolder   = "node_modules"
)

// pythonProbe prints whether Python has pip, and where Python really is.
const pythonProbe = `import importlib.util, sys; print(bool(importlib.util.find_spec("pip")), sys.executable)`

// ErrNotInstalled is in the chain of Install's error when an installer failed. The result has its output.
var ErrNotInstalled = errors.New("Nothing was installed")

// Install adds packages to a workspace's, with the network on and none of the user's folders in reach. It installs
// all of them or none, and installs for one workspace take turns. Live is as in [Request].
func (r *Runner) Install(ctx context.Context, workspace string, wanted Packages, live func(lines string)) (Result, error) {
	notRun := Result{Status: -1}
	s, err := r.packageStore(workspace)
	if err = cmp.Or(wanted.Check(), err); err != nil {
		return notRun, err
	}
	space, err := openScratch(ctx, filepath.Join(s.dir, "scratch"))
	if err != nil {
		return notRun, err
	}
	defer space.close()
	defer s.sweep()
	defer space.dropTemporary()
	m, err := s.read()
	if err != nil {
		return notRun, err
	}
	// The earlier packages are installed again with the new ones, mostly from the installer's cache, so that all fit together.
	in := installer{runner: r, store: s, space: space, live: live, result: notRun}
	if len(wanted.Python) > 0 {
		m.Python, err = in.fill(ctx, merge(m.Python.Requests, wanted.Python, pythonName), in.python)
	}
	if len(wanted.Node) > 0 && err == nil {
		m.Node, err = in.fill(ctx, merge(m.Node.Requests, wanted.Node, nodeName), in.node)
	}
	if err != nil {
		return in.result, err
	}
	if err := s.write(m); err != nil {
		return in.result, storageProblem(err)
	}
	in.result.Notes = []string{"Commands can now use " + strings.Join(slices.Concat(m.Python.Requests, m.Node.Requests), ", ") + "."}
	return in.result, nil
}

// installer is one call of Install.
type installer struct {
	runner *Runner
	store  packageStore
	space  *scratch
	live   func(string)
	result Result
}

// installFunc puts the requested packages into an empty folder.
type installFunc func(ctx context.Context, dir string, requests []string) error

// fill installs into a new folder of the store.
func (in *installer) fill(ctx context.Context, requests []string, install installFunc) (installed, error) {
	if err := os.MkdirAll(in.store.installs(), 0o700); err != nil {
		return installed{}, storageProblem(err)
	}
	dir, err := os.MkdirTemp(in.store.installs(), "")
	if err != nil {
		return installed{}, storageProblem(err)
	}
	if err := install(ctx, dir, requests); err != nil {
		return installed{}, err
	}
	// A package's own install script could have left a link to a folder that commands would then be shown.
	for _, name := range []string{pythonFolder, nodeFolder} {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return installed{}, problem.New("Leave that package out.",
				"%w, because a package replaced the folder %s.", ErrNotInstalled, name)
		}
	}
	return installed{Requests: requests, Folder: filepath.Base(dir)}, nil
}

func (in *installer) python(ctx context.Context, dir string, requests []string) error {
	python, err := resolve(pythonNames()...)
	if err != nil {
		return err
	}
	target := filepath.Join(dir, pythonFolder)
	probe, err := in.runner.execute(ctx, in.task(python, dir, "-c", pythonProbe))
	if err != nil {
		return err
	}
	said := strings.TrimSpace(probe.Output)
	hasPip, interpreter, _ := strings.Cut(said[strings.LastIndexByte(said, '\n')+1:], " ")
	if probe.Status != 0 {
		in.result = probe
		return problem.New("Check that Python 3 works in a terminal.", "%w, because %s does not run.", ErrNotInstalled, python.Path)
	}
	// A version manager's shim goes on to update the manager's own files after pip, and fails at that.
	if python.Path = interpreter; hasPip == "True" {
		return in.run(ctx, "pip", in.task(python, dir, slices.Concat([]string{
			"-m", "pip", "install", "--no-input", "--no-user", "--progress-bar=off", "--no-warn-script-location", "--target", target,
		}, requests)...))
	}
	// Debian's Python comes without pip, and so does a virtual environment that uv has made.
	uv, err := resolve("uv")
	if err != nil {
		return problem.New("Install pip (on Debian and Ubuntu, the package python3-pip) or uv, then try again.",
			"%w, because %s has no pip.", ErrNotInstalled, python.Path)
	}
	return in.run(ctx, "uv", in.task(uv, dir, slices.Concat([]string{
		"pip", "install", "--compile-bytecode", "--link-mode=copy", "--python", python.Path, "--target", target,
	}, requests)...))
}

func (in *installer) node(ctx context.Context, dir string, requests []string) error {
	npm, err := resolve("npm")
	if err != nil {
		return err
	}
	// The names go into a file, because on Windows npm's arguments pass through a shell.
	versions := map[string]string{}
	for _, request := range requests {
		name, version := split(nodePackage(), request)
		versions[name] = cmp.Or(strings.TrimPrefix(version, "@"), "latest")
	}
	project, err := json.Marshal(map[string]any{"private": true, "dependencies": versions}, json.Deterministic(true))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "package.json"), project, 0o600)
	}
	if err != nil {
		return storageProblem(err)
	}
	return in.run(ctx, "npm", in.task(npm, dir, "install", "--no-audit", "--no-fund", "--no-update-notifier"))
}

func (in *installer) task(program launch.Command, dir string, args ...string) task {
	spec := in.space.spec(in.runner.data)
	spec.Env, spec.Dir, spec.Job.Own = program.Env, dir, []store.Root{{Path: dir}}
	spec.Job.Runtimes = sandbox.FindInstallers(spec)
	spec.Env = append(plainOutput(spec.Job.Runtimes.Env), "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_ROOT_USER_ACTION=ignore")
	command := append([]string{program.Path}, args...)
	return task{spec: spec, reach: sandbox.PlanFolders(spec), command: command, written: []string{in.store.dir}}
}

func (in *installer) run(ctx context.Context, name string, run task) error {
	run.live = in.live
	result, err := in.runner.execute(ctx, run)
	in.result = Result{Output: in.result.Output + result.Output, Status: result.Status}
	if err == nil && result.Status != 0 {
		return problem.New("Check the names and versions against its output. The earlier packages are as they were.",
			"%w, because %s failed.", ErrNotInstalled, name)
	}
	return err
}
