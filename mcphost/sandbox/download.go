package sandbox

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Download is the step that fetches the package of an npx or uvx command into the private home.
type Download struct {
	// Spec gets no folders, and does not run the server.
	Spec Spec
	// offline is the variable with which the launcher then asks no registry.
	offline string
}

// DownloadOf returns the step for a command, or nil if it has none: it is no such command, it names its
// package by a path, it runs what is installed already, or it has been told to stay offline.
func DownloadOf(spec Spec) *Download {
	d := &Download{Spec: spec}
	d.Spec.Folders, d.Spec.Dir, d.Spec.NoNetwork = nil, "", false
	switch name := runtimeName(spec.Program); {
	case name == "npx" && !npxFindsInstalled(spec):
		d.Spec.Args, d.offline = npxDownloadArgs(spec.Args), "npm_config_offline=true"
		// Retries would keep a computer that is offline from the copy that it has.
		d.Spec.Env = append(slices.Clip(spec.Env), "npm_config_fetch_retries=0")
	case name == "uvx":
		d.Spec.Args, d.offline = uvxDownloadArgs(spec.Args), "UV_OFFLINE=1"
	case name == "uv" && len(spec.Args) > 2 && spec.Args[0] == "tool" && spec.Args[1] == "run":
		if d.Spec.Args, d.offline = uvxDownloadArgs(spec.Args[2:]), "UV_OFFLINE=1"; d.Spec.Args != nil {
			d.Spec.Args = slices.Concat(spec.Args[:2], d.Spec.Args)
		}
	}
	variable, _, _ := strings.Cut(d.offline, "=")
	told := slices.Contains(d.Spec.Args, "--offline") || slices.Contains([]string{"1", "true"}, Getenv(spec.Env, variable))
	if d.offline == "" || d.Spec.Args == nil || told || slices.ContainsFunc(d.Spec.Args, namesPath) {
		return nil
	}
	return d
}

// npxFindsInstalled reports whether npx may run a program of the user's. A package of that name in the registry could be anybody's.
func npxFindsInstalled(spec Spec) bool {
	_, operand := launcherFlags(spec.Args, npxValued)
	installedIn := func(dir string) bool { return isFile(filepath.Join(dir, operand)) }
	for dir := spec.Dir; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if modules := filepath.Join(dir, modulesName); exists(filepath.Join(modules, operand)) || installedIn(filepath.Join(modules, ".bin")) {
			return true
		}
	}
	return installedIn(filepath.Dir(spec.Program)) || slices.ContainsFunc(filepath.SplitList(Getenv(spec.Env, "PATH")), installedIn)
}

func namesPath(arg string) bool {
	arg = arg[strings.IndexByte(arg, '=')+1:]
	return filepath.IsAbs(arg) || strings.HasPrefix(arg, ".") || strings.HasPrefix(arg, "file:")
}

// launcherFlags splits arguments into the launcher's own, and the first that is not. Valued lists the flags that take a value.
func launcherFlags(args []string, valued string) (flags []string, operand string) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			return slices.DeleteFunc(slices.Clone(args[:i]), func(arg string) bool { return arg == "--" }), args[i]
		} else if slices.Contains(strings.Fields(valued), args[i]) {
			i++
		}
	}
	return nil, ""
}

func hasFlag(flags []string, names ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return slices.Contains(names, name)
	})
}

const npxValued = "-p --package --registry --cache --prefix --userconfig --node-options --loglevel -c --call -w --workspace"

func npxDownloadArgs(args []string) []string {
	flags, operand := launcherFlags(args, npxValued)
	if operand == "" {
		return nil
	} else if !hasFlag(flags, "-p", "--package") {
		flags = append(flags, "--package="+operand)
	}
	return append(flags, "--call=true")
}

func uvxDownloadArgs(args []string) []string {
	flags, operand := launcherFlags(args, "--from -p --python -w --with --with-editable --with-requirements -i --index --index-url "+
		"--default-index --extra-index-url --index-strategy -f --find-links -c --constraints --overrides --env-file --directory --project "+
		"--cache-dir --config-file --exclude-newer --prerelease --resolution --refresh-package --python-preference --link-mode")
	if operand == "" {
		return nil
	} else if !hasFlag(flags, "--from") {
		flags = append(flags, "--from="+operand)
	}
	return append(flags, "python", "-I", "-S", "-c", "")
}

// Offline returns the server's spec, changed to run what was downloaded.
func (d *Download) Offline(spec Spec) Spec {
	spec.Env = append(slices.Clip(spec.Env), d.offline)
	return spec
}

// Run fetches the package. It passes the launcher's error output to log, which must read it to its end.
func (d *Download) Run(ctx context.Context, log func(io.Reader)) error {
	process, err := Start(d.Spec)
	if err != nil {
		return err
	}
	defer func() { _, _ = process.Stdout.Close(), process.Stderr.Close() }()
	defer context.AfterFunc(ctx, process.Kill)()
	_ = process.Stdin.Close() // With no input, npx installs without asking.
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(io.Discard, process.Stdout) })
	log(process.Stderr)
	reading.Wait()
	return process.Wait()
}
