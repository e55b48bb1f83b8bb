package command

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Packages names packages in the public or the user's own registries, each with an optional version.
type Packages struct {
	Python []string `json:"python,omitempty"`
	Node   []string `json:"node,omitempty"`
}

// The first group of each pattern is the package's name.
var (
	pythonPackage = sync.OnceValue(func() *regexp.Regexp {
		const name, version = `[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?`, `(?:==|~=|!=|<=?|>=?)[0-9][A-Za-z0-9.*+]*`
		return regexp.MustCompile(`^(` + name + `)(?:\[` + name + `(?:,` + name + `)*\])?(?:` + version + `(?:,` + version + `)*)?$`)
	})
	nodePackage = sync.OnceValue(func() *regexp.Regexp {
		const name = `[A-Za-z0-9][A-Za-z0-9._-]*`
		return regexp.MustCompile(`^((?:@` + name + `/)?` + name + `)(?:@([~^]?[A-Za-z0-9][A-Za-z0-9.+-]*))?$`)
	})
	// Installers take a word with such an ending for a file.
	archive = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\.(whl|zip|tar|tgz|tbz|txz|tlz|tar.(gz|bz2|xz|lz|lzma|zst))($|[\[@=~!<>])`)
	})
)

// Check refuses all but names and versions: an option, a path or an address would install what the user has not agreed to.
func (p Packages) Check() error {
	const longest = 214
	switch count := len(p.Python) + len(p.Node); {
	case count == 0:
		return problem.New("Name at least one Python or Node package.", "There is nothing to install.")
	case count > limits.PackagesPerInstall:
		return problem.New("Install fewer at a time.", "One call can install at most %d packages.", limits.PackagesPerInstall)
	}
	check := func(kind, examples string, pattern *regexp.Regexp, requests []string) error {
		for _, request := range requests {
			if len(request) > longest || !pattern.MatchString(request) || archive().MatchString(request) {
				return problem.New("Give a name with an optional version, such as "+examples+". Options, paths and addresses are refused.",
					"%q is not the name of a %s package.", limits.Clip(request, longest), kind)
			}
		}
		return nil
	}
	if err := check("Python", "openpyxl or pandas==2.2.3", pythonPackage(), p.Python); err != nil {
		return err
	}
	return check("Node", "exceljs or @scope/name@1.2.3", nodePackage(), p.Node)
}

// pythonName is the form in which Python's registries compare names.
func pythonName(request string) string {
	name, _ := split(pythonPackage(), request)
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

func nodeName(request string) string {
	name, _ := split(nodePackage(), request)
	return name
}

// split returns a request's name and what follows it.
func split(pattern *regexp.Regexp, request string) (name, rest string) {
	if match := pattern.FindStringSubmatch(request); match != nil {
		name = match[1]
	}
	return name, request[len(name):]
}

// merge adds requests to earlier ones. A later request for a package replaces an earlier one.
func merge(earlier, requests []string, name func(string) string) []string {
	all := slices.Clone(earlier)
	for _, request := range requests {
		all = append(slices.DeleteFunc(all, func(other string) bool { return name(other) == name(request) }), request)
	}
	return all
}
