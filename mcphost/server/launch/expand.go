// Package launch turns a server's entry into what is run or dialled: it expands
// references, builds the minimal environment and finds the command. It starts no server.
package launch

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assent/policy/problem"
	"assent/store"
)

// Expanded is an entry with its references replaced and its EnvFile merged into Env.
type Expanded struct {
	store.Entry
	// Private holds the values that came from references and the EnvFile, for masking.
	Private []string
}

// Expand replaces the references that [store.Entry] describes. A reference with no value
// is an error that names it. Secret returns "" for an unknown key, and may be nil.
func Expand(entry store.Entry, secret func(key string) (string, error)) (Expanded, error) {
	x := expander{secret: secret}
	for _, field := range []*string{&entry.Command, &entry.Dir, &entry.EnvFile} {
		*field = fromHome(x.text(*field))
	}
	client := &entry.OAuth
	for _, field := range []*string{
		&entry.URL, &client.ClientID, &client.ClientSecret, &client.PrivateKey, &client.MetadataURL, &client.Scopes,
	} {
		*field = x.text(*field)
	}
	entry.Args = slices.Clone(entry.Args)
	for i, arg := range entry.Args {
		entry.Args[i] = x.text(arg)
	}
	entry.Env, entry.Headers = x.values(entry.Env), x.values(entry.Headers)
	if x.err == nil && entry.EnvFile != "" {
		x.err = x.mergeEnvFile(&entry)
	}
	if x.err != nil {
		return Expanded{}, x.err
	}
	return Expanded{Entry: entry, Private: x.private}, nil
}

// expander keeps the first error, so that its caller checks once.
type expander struct {
	secret  func(string) (string, error)
	private []string
	err     error
}

func (x *expander) values(in map[string]string) map[string]string {
	out := make(map[string]string, len(in))
	for _, name := range slices.Sorted(maps.Keys(in)) {
		out[name] = x.text(in[name])
	}
	return out
}

// text expands in one pass: a value is never searched for further references.
func (x *expander) text(s string) string {
	var out strings.Builder
	for x.err == nil {
		before, after, found := strings.Cut(s, "${")
		out.WriteString(before)
		if !found {
			break
		}
		s = after
		if strings.HasSuffix(before, "$") {
			out.WriteByte('{')
			continue
		}
		reference, rest, closed := strings.Cut(after, "}")
		kind, name, named := strings.Cut(reference, ":")
		if !closed || !named || kind != "env" && kind != "file" && kind != "secret" {
			out.WriteString("${")
			continue
		}
		var value string
		value, x.err = x.value(kind, name)
		out.WriteString(value)
		s = rest
	}
	return out.String()
}

func (x *expander) value(kind, name string) (value string, err error) {
	switch kind {
	case "env":
		name, fallback, optional := strings.Cut(name, ":-")
		var set bool
		if value, set = variable(name, optional); optional && value == "" {
			return fallback, nil
		} else if !set {
			return "", problem.New("Set it and start Assent again, or put its value in the server's settings.",
				"The environment variable %s is not set.", name)
		}
		// Such values name places, and masking them would garble every path in the log.
		if inherited(name) {
			return value, nil
		}
	case "file":
		value, err = readText(fromHome(name))
		value = strings.TrimSpace(value)
	default:
		if x.secret != nil {
			value, err = x.secret(name)
		}
		if err == nil && value == "" {
			err = problem.New("Enter it again in the server's settings.", "The saved secret %s is missing.", name)
		}
	}
	x.private = append(x.private, value)
	return value, err
}

// variable reads our environment, then the login shell's, which a desktop launch does not inherit.
func variable(name string, optional bool) (string, bool) {
	value, set := os.LookupEnv(name)
	if !set && (!optional || fromDesktop()) {
		value, set = loginEnvironment()[name]
	}
	return value, set
}

func (x *expander) mergeEnvFile(entry *store.Entry) error {
	if !filepath.IsAbs(entry.EnvFile) {
		entry.EnvFile = filepath.Join(entry.Dir, entry.EnvFile)
	}
	text, err := readText(entry.EnvFile)
	if err != nil {
		return err
	}
	values, err := godotenv.Unmarshal(text)
	if err != nil { // Its message quotes the file, secrets and all.
		return problem.New("Write each line as NAME=value.", "The file %s is not a list of environment variables.", entry.EnvFile)
	}
	x.private = slices.AppendSeq(x.private, maps.Values(values))
	maps.Copy(values, entry.Env)
	entry.Env = values
	return nil
}

func readText(path string) (string, error) {
	const most = 1 << 20
	var data []byte
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > most) {
		err = fmt.Errorf("%s is not a text file of at most 1 MiB", path)
	}
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return "", problem.New("Restore the file, or correct its name in the server's settings.",
			"A file that the server's settings name cannot be read: %w.", err)
	}
	return string(data), nil
}

// fromHome expands a leading "~", as a shell would have.
func fromHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	home, err := os.UserHomeDir()
	if !ok || err != nil || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	return home + rest
}
