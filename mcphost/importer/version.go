package importer

import (
	"path"
	"slices"
	"strings"

	"assent/policy/problem"
	"assent/store"
)

var (
	exactVersion = lazily(`^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$`)
	safeVersion  = lazily(`^v?\d[\w.+-]*$`)
	npmSpec      = lazily(`^((?:@[\w.-]+/)?\w[\w.-]*)(?:@(.*))?$`)
	pythonSpec   = lazily(`^(\w[\w.-]*(?:\[[\w,.-]*\])?)\s*((?:@|[=<>~!]=?)[^:/]*)?$`)
	imageSpec    = lazily(`^((?:[\w.:-]+/)*[\w.-]+)(?::([\w.-]+))?(@sha256:\w+)?$`)
)

// fetch is the package that a command downloads.
type fetch struct {
	// arg is its place among the arguments, and flag what precedes it there, as in --from=.
	arg  int
	flag string
	name string
	// joiner goes between the name and a version.
	joiner string
	fixed  bool
}

// Floating returns the package or image of a command that may fetch a newer version at any start.
func Floating(e store.Entry) (name string, ok bool) {
	f, ok := fetched(e)
	if !ok || f.fixed {
		return "", false
	}
	return f.name, true
}

// FixVersion returns the entry with its package or image held to one version.
func FixVersion(e store.Entry, version string) (store.Entry, error) {
	f, ok := fetched(e)
	if !ok {
		return e, problem.New("Edit the command instead.", "This command does not fetch a package by name.")
	}
	version = strings.TrimSpace(version)
	if !safeVersion().MatchString(version) || f.joiner == "@" && !exactVersion().MatchString(version) {
		return e, problem.New("Give one version in full, such as 1.4.2.", "%q is not an exact version.", version)
	}
	e.Args = slices.Clone(e.Args)
	e.Args[f.arg] = f.flag + f.name + f.joiner + version
	return e, nil
}

func programName(command string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(command, `\`, "/")))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

func fetched(e store.Entry) (fetch, bool) {
	words := append([]string{e.Command}, e.Args...)
	start := 0
	if programName(e.Command) == "cmd" && len(words) > 2 && strings.EqualFold(words[1], "/c") {
		start = 2
	}
	line := programName(words[start]) + " " + strings.Join(words[start+1:], " ") + " "
	for _, launcher := range []struct {
		lead string
		find func(args []string, from int) (fetch, bool)
	}{
		{"npx", npmPackage}, {"bunx", npmPackage}, {"pnpx", npmPackage}, {"bun x", npmPackage},
		{"pnpm dlx", npmPackage}, {"yarn dlx", npmPackage}, {"npm exec", npmPackage},
		{"uvx", pythonPackage}, {"uv tool run", pythonPackage}, {"pipx run", pythonPackage},
		{"docker run", image}, {"docker container run", image}, {"podman run", image},
	} {
		if strings.HasPrefix(line, launcher.lead+" ") {
			return launcher.find(e.Args, start+strings.Count(launcher.lead, " "))
		}
	}
	return fetch{}, false
}

// operand finds the value of a naming flag, or else the first argument that is no flag and no flag's value.
func operand(args []string, from int, naming []string, takesValue func(flag string) bool) (f fetch, spec string) {
	for i := from; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(flag, "-"):
			return fetch{arg: i}, args[i]
		case slices.Contains(naming, flag) && joined:
			return fetch{arg: i, flag: flag + "="}, value
		case slices.Contains(naming, flag) && i+1 < len(args):
			return fetch{arg: i + 1}, args[i+1]
		case !joined && takesValue(flag):
			i++
		}
	}
	return fetch{}, ""
}

func oneOf(flags string) func(string) bool {
	return func(flag string) bool { return slices.Contains(strings.Fields(flags), flag) }
}

func npmPackage(args []string, from int) (fetch, bool) {
	f, spec := operand(args, from, []string{"-p", "--package"},
		oneOf("--registry --cache --prefix --userconfig --node-options --loglevel -c --call -w --workspace"))
	parts := npmSpec().FindStringSubmatch(spec)
	if parts == nil {
		return f, false
	}
	f.name, f.joiner, f.fixed = parts[1], "@", exactVersion().MatchString(parts[2])
	return f, true
}

func pythonPackage(args []string, from int) (fetch, bool) {
	f, spec := operand(args, from, []string{"--from", "--spec"}, oneOf(
		"-p --python -w --with --with-editable --with-requirements -i --index --index-url --default-index --extra-index-url -f --find-links "+
			"-c --constraints --env-file --directory --project --cache-dir --config-file --exclude-newer --prerelease --refresh-package --pip-args"))
	parts := pythonSpec().FindStringSubmatch(spec)
	if parts == nil {
		return f, false
	}
	version := strings.TrimPrefix(strings.TrimPrefix(parts[2], "=="), "@")
	f.name, f.joiner, f.fixed = parts[1], "==", safeVersion().MatchString(version)
	return f, true
}

func image(args []string, from int) (fetch, bool) {
	isSwitch := oneOf(
		"-i -t -it -ti -d -q -P --rm --init --interactive --tty --detach --privileged --read-only --quiet --no-healthcheck --publish-all")
	f, spec := operand(args, from, nil, func(flag string) bool { return !isSwitch(flag) && (len(flag) == 2 || strings.HasPrefix(flag, "--")) })
	parts := imageSpec().FindStringSubmatch(spec)
	if parts == nil {
		return f, false
	}
	f.name, f.joiner, f.fixed = parts[1], ":", parts[3] != "" || strings.ContainsAny(parts[2], "0123456789")
	return f, true
}
