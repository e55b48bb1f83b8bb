package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"assent/mcphost/sites"
	"assent/store"
)

// Published is what a registry's server.json says about running a server. It is a stranger's work,
// so nothing in it can name the user's variables, files or secrets, or widen what the server reaches.
type Published struct {
	Name     string             `json:"name"`
	Packages []publishedPackage `json:"packages"`
	Remotes  []publishedRemote  `json:"remotes"`
}

type publishedPackage struct {
	RegistryType    string `json:"registryType"`
	RegistryBaseURL string `json:"registryBaseUrl"`
	Identifier      string `json:"identifier"`
	Version         string `json:"version"`
	Transport       struct {
		Type string `json:"type"`
	} `json:"transport"`
	RuntimeArguments     []publishedValue `json:"runtimeArguments"`
	PackageArguments     []publishedValue `json:"packageArguments"`
	EnvironmentVariables []publishedValue `json:"environmentVariables"`
}

type publishedRemote struct {
	Type      string                    `json:"type"`
	URL       string                    `json:"url"`
	Headers   []publishedValue          `json:"headers"`
	Variables map[string]publishedValue `json:"variables"`
}

// publishedValue is an argument, a variable or a header. Its Value is fixed, apart from any {name} in Variables.
type publishedValue struct {
	Type        string                    `json:"type"`
	Name        string                    `json:"name"`
	ValueHint   string                    `json:"valueHint"`
	Description string                    `json:"description"`
	Format      string                    `json:"format"`
	Value       string                    `json:"value"`
	Default     string                    `json:"default"`
	Choices     []string                  `json:"choices"`
	IsRequired  bool                      `json:"isRequired"`
	IsSecret    bool                      `json:"isSecret"`
	IsRepeated  bool                      `json:"isRepeated"`
	Variables   map[string]publishedValue `json:"variables"`
}

var (
	braced       = lazily(`\{[^{}]+\}`)
	variableName = lazily(`^[A-Za-z_][\w.-]*$`)
)

// Candidate returns the first way to run the server that Assent has: a package from npm or PyPI, an address, or else
// a container, which cannot be confined. A package is held to its version. The error says why there is no way.
func (p Published) Candidate() (Candidate, error) {
	var ways []func(*Candidate) error
	packages := func(wanted func(kind string) bool) {
		for _, pkg := range p.Packages {
			if wanted(pkg.RegistryType) {
				ways = append(ways, pkg.describe)
			}
		}
	}
	confinable := oneOf("npm pypi")
	packages(confinable)
	for _, remote := range p.Remotes {
		ways = append(ways, remote.describe)
	}
	packages(func(kind string) bool { return !confinable(kind) })
	var first error
	for _, way := range ways {
		c := Candidate{Listed: true}
		err := way(&c)
		if err == nil {
			c.Name = cmp.Or(plainName(path.Base(p.Name)), suggestName(c.Entry))
			return c, nil
		}
		first = cmp.Or(first, err)
	}
	return Candidate{}, cmp.Or(first, errors.New("it names no package and no address"))
}

func (p publishedPackage) describe(c *Candidate) error {
	launcher, known := map[string]struct {
		command, source string
		lead            []string
		spec            string
	}{
		"npm":  {"npx", "https://registry.npmjs.org", []string{"-y"}, p.Identifier + "@" + p.Version},
		"pypi": {"uvx", "https://pypi.org", nil, p.Identifier + "==" + p.Version},
		"oci":  {"docker", "https://docker.io", []string{"run", "-i", "--rm"}, p.image()},
	}[p.RegistryType]
	switch source := strings.TrimSuffix(p.RegistryBaseURL, "/"); {
	case !known:
		return fmt.Errorf("Assent does not install packages of the kind %.20q", p.RegistryType)
	case cmp.Or(p.Transport.Type, "stdio") != "stdio":
		return errors.New("its package has to be started by hand, and then added by its address")
	case source != "" && source != launcher.source:
		// The usual source may hold somebody else's package of the same name.
		return fmt.Errorf("its package comes from another source, %.80q", source)
	}
	e := &c.Entry
	e.Command, e.Env = launcher.command, c.askTable(c.withoutSteering(p.EnvironmentVariables))
	own := slices.DeleteFunc(c.askArguments(p.RuntimeArguments), func(arg string) bool { return slices.Contains(launcher.lead, arg) })
	if others := sites.Registries(own, nil); len(others) > 0 {
		return fmt.Errorf("its package comes from another source, %.80q", others[0])
	}
	e.Args = slices.Concat(launcher.lead, own)
	if p.RegistryType == "oci" {
		for _, name := range sortedKeys(e.Env) {
			e.Args = append(e.Args, "-e", name)
		}
	}
	at := len(e.Args)
	e.Args = slices.Concat(e.Args, []string{escape(launcher.spec)}, c.askArguments(p.PackageArguments))
	if f, ok := fetched(*e); !ok || f.arg != at || !f.fixed {
		return errors.New("its command does not name one fixed version of its package")
	}
	return nil
}

// withoutSteering leaves it to the user to set the variables that say which code runs, which files it reads, or which way its traffic goes.
func (c *Candidate) withoutSteering(variables []publishedValue) (kept []publishedValue) {
	for _, v := range variables {
		name := strings.ToUpper(v.Name)
		family, _, _ := strings.Cut(name, "_")
		steers := oneOf("PATH HOME PYTHONPATH PYTHONHOME NODE NPM NVM UV PIP PYENV MISE VIRTUAL CONDA LD DYLD XDG DOCKER")(family)
		if (steers && name != "NODE_ENV" || sites.IsProxySetting(name)) && v.Value+v.Default != "" {
			c.note(fmt.Sprintf("Its own value for %.40q was left out, because that variable can change what is run or reached.", v.Name))
			v = publishedValue{Name: v.Name, Description: v.Description, IsSecret: v.IsSecret}
		}
		kept = append(kept, v)
	}
	return kept
}

// image returns a container image's name with its tag, which some entries give in a separate field.
func (p publishedPackage) image() string {
	if strings.ContainsAny(path.Base(p.Identifier), ":@") || p.Version == "" {
		return p.Identifier
	}
	return p.Identifier + ":" + p.Version
}

func (r publishedRemote) describe(c *Candidate) error {
	e := &c.Entry
	if e.Transport = map[string]string{"streamable-http": "http", "sse": "sse"}[r.Type]; e.Transport == "" {
		return fmt.Errorf("it uses the unknown transport %.20q", r.Type)
	}
	if !strings.HasPrefix(r.URL, "https://") {
		return errors.New("its address does not begin with https://")
	}
	e.URL = c.askTemplate(publishedValue{Value: r.URL, Variables: r.Variables, IsRequired: true})
	e.Headers = c.askTable(r.Headers)
	return nil
}

func (v publishedValue) input(name string) Input {
	return Input{
		Key: keyFor(name), Label: name, Help: v.Description, Default: v.Default, Choices: v.Choices,
		Secret: v.IsSecret, Required: v.IsRequired,
		Kind: cmp.Or(map[string]string{"number": kindNumber, "boolean": kindBoolean, "filepath": kindPath}[v.Format], kindText),
	}
}

// askTemplate returns a fixed value, with an input for each variable in it.
func (c *Candidate) askTemplate(v publishedValue) string {
	// Fixed variables go in first, so that what they spell together with their neighbours is escaped too.
	text := braced().ReplaceAllStringFunc(v.Value, func(match string) string {
		return cmp.Or(v.Variables[strings.Trim(match, "{}")].Value, match)
	})
	return replace(text, braced(), escape, func(match string) (string, bool) {
		name := strings.Trim(match, "{}")
		variable, declared := v.Variables[name]
		if !declared {
			return "", false
		}
		input := variable.input(name)
		input.Secret, input.Required, input.Help = input.Secret || v.IsSecret, input.Required || v.IsRequired, cmp.Or(input.Help, v.Description)
		return c.ask(input), true
	})
}

func (c *Candidate) askTable(values []publishedValue) (table map[string]string) {
	for _, v := range values {
		switch {
		case !variableName().MatchString(v.Name):
			c.note(fmt.Sprintf("Its setting %.40q was left out, because that cannot be the name of a variable or header.", v.Name))
		case v.Value == "":
			set(&table, v.Name, c.ask(v.input(v.Name)))
		default:
			set(&table, v.Name, c.askTemplate(v))
		}
	}
	return table
}

func (c *Candidate) askArguments(values []publishedValue) (args []string) {
	for i, v := range values {
		flag := ""
		if v.Type == "named" {
			flag = v.Name
		}
		switch {
		case v.Value != "":
			// A word with a gap in it would mean something else, so each of its variables needs a value.
			v.IsRequired = true
			if flag != "" {
				args = append(args, escape(flag))
			}
			args = append(args, c.askTemplate(v))
		default:
			input := v.input(cmp.Or(strings.TrimLeft(flag, "-"), v.ValueHint, fmt.Sprint("Argument ", len(c.Inputs)+i+1)))
			input.Flag, input.Multiple = flag, v.IsRepeated
			args = append(args, c.ask(input))
		}
	}
	return args
}

// Package returns the package or image that a command fetches, or "".
func Package(e store.Entry) string {
	f, _ := fetched(e)
	return f.name
}
