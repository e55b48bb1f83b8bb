package skills

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// ErrNotServed is in the chain of the error when a server says that it has no such skill.
var ErrNotServed = errors.New("does not offer that skill")

// Provider is a server that has the protocol's Skills extension. Its answers are as it sent them.
type Provider struct {
	ID, Name string
	List     func(context.Context) ([]jsontext.Value, error)
	// Get returns one entry, and Read the result of reading one resource.
	Get, Read func(ctx context.Context, uri string) ([]byte, error)
}

// entry is a server's description of one skill.
type entry struct {
	URI         string         `json:"uri"`
	FrontMatter map[string]any `json:"frontmatter"`
	Resources   jsontext.Value `json:"resources"`
	// files is the manifest, by path within the skill.
	files map[string]resource
}

type resource struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int    `json:"size"`
}

func malformed(format string, args ...any) error {
	return problem.New("Tell the server's author.", format, args...)
}

// parseEntry checks all that can be known before a file is fetched.
func parseEntry(raw []byte) (e entry, _ error) {
	if json.Unmarshal(raw, &e) != nil || !strings.HasSuffix(e.URI, "/"+MainFile) {
		return e, malformed("The server's description of the skill cannot be read.")
	}
	var manifest []resource
	if string(e.Resources) == `"dynamic"` {
		return e, problem.New("", "The server makes this skill anew each time, so it cannot be pinned.")
	} else if json.Unmarshal(e.Resources, &manifest) != nil {
		return e, malformed("The server does not list the skill's files.")
	} else if len(manifest) > limits.SkillFiles {
		return e, malformed("The skill has more than the %d files that a skill may have.", limits.SkillFiles)
	}
	e.files = map[string]resource{}
	// isFile has each path and each folder above it, in lower case, since some disks tell no cases apart.
	isFile, size := map[string]bool{}, 0
	for _, r := range manifest {
		escaped, inside := strings.CutPrefix(r.URI, strings.TrimSuffix(e.URI, MainFile))
		name, err := url.PathUnescape(escaped)
		_, taken := isFile[strings.ToLower(name)]
		plain := name != "." && fs.ValidPath(name) && filepath.IsLocal(name) && !strings.ContainsAny(name, "\\\x00")
		if !inside || err != nil || taken || !plain {
			return e, malformed("The skill lists a file outside its folder, or twice.")
		}
		for dir := strings.ToLower(name); dir != "."; dir = path.Dir(dir) {
			if isFile[dir] {
				return e, malformed("The skill lists a file inside another file.")
			}
			isFile[dir] = dir == strings.ToLower(name)
		}
		if size += min(r.Size, limits.SkillBytes+1); r.Size < 0 || size > limits.SkillBytes {
			return e, malformed("The skill is larger than the %d MiB that a skill may have.", limits.SkillBytes>>20)
		}
		e.files[name] = r
	}
	if _, ok := e.files[MainFile]; !ok {
		return e, malformed("The skill's files do not include %s.", MainFile)
	}
	return e, nil
}

func (e entry) fingerprint() string {
	digests := map[string]string{}
	for name, r := range e.files {
		digests[name] = r.Digest
	}
	return fingerprint(digests)
}

// folder is the skill's path on its server, such as acme/billing/refunds.
func (e entry) folder() string {
	_, rest, _ := strings.Cut(strings.TrimSuffix(e.URI, "/"+MainFile), "://")
	return rest
}

// FindOn lists a server's skills, and withholds those of the workspace that the list shows to have changed. It fetches no file.
func (l *Library) FindOn(ctx context.Context, config store.Config, server Provider) ([]Found, error) {
	entries, err := server.List(ctx)
	all := []Found{}
	for _, raw := range entries {
		e, invalid := parseEntry(raw)
		description, _ := e.FrontMatter["description"].(string)
		found := Found{
			Name: limits.Clip(path.Base(e.folder()), 4*limits.SkillNameRunes), Source: e.URI, Server: server.Name,
			Description: limits.Clip(oneLine(description), limits.SkillDescriptionRunes),
		}
		if invalid != nil {
			found.Problem = problem.Of(invalid).Cause
		}
		if pin := PinOf(config, server.ID, e.URI); pin.ID != "" {
			found.Added, err = true, errors.Join(err, l.compare(pin, e.fingerprint(), invalid))
		}
		all = append(all, found)
	}
	return all, err
}

// CheckOn asks a skill's server whether it has changed. One that cannot be reached says nothing against the pinned copy.
func (l *Library) CheckOn(ctx context.Context, server Provider, skill store.Skill) error {
	raw, err := server.Get(ctx, skill.Source)
	if errors.Is(err, ErrNotServed) {
		return l.compare(skill, "", err)
	} else if err != nil {
		return nil //nolint:nilerr // As said above.
	}
	e, invalid := parseEntry(raw)
	return l.compare(skill, e.fingerprint(), invalid)
}

// ReviewOn fetches one skill of a server, by the URI of its SKILL.md.
func (l *Library) ReviewOn(ctx context.Context, config store.Config, server Provider, uri string) (Review, error) {
	pin := PinOf(config, server.ID, uri)
	d, err := fetch(ctx, config, server, uri)
	if err == nil && pin.ID != "" {
		err = l.compare(pin, d.skill.Fingerprint, nil)
	}
	review, err := l.review(ctx, config, pin, d, err)
	review.Server = server.Name
	return review, err
}

func fetch(ctx context.Context, config store.Config, server Provider, uri string) (*draft, error) {
	raw, err := server.Get(ctx, uri)
	if err != nil {
		return nil, err
	}
	e, err := parseEntry(raw)
	if err != nil {
		return nil, err
	} else if e.URI != uri {
		return nil, malformed("The server answered with another skill than the one asked for.")
	}
	workspace := config.Workspace.ID
	d := &draft{skill: store.Skill{
		ID: idOf(workspace, server.ID, uri), Workspace: workspace, ServerID: server.ID, Source: uri, Fingerprint: e.fingerprint(),
	}}
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		content, err := fetchFile(ctx, server, name, e.files[name])
		if err != nil {
			return nil, err
		}
		d.files = append(d.files, store.SkillFile{Path: name, Content: content})
	}
	f, err := d.readFrontMatter(ctx, path.Base(e.folder()))
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	written, err := json.Marshal(f.fields)
	if err != nil || json.Unmarshal(written, &fields) != nil || !reflect.DeepEqual(fields, e.FrontMatter) {
		return nil, malformed("The front matter of %s is not what the server lists for the skill.", MainFile)
	}
	d.skill.Name = server.Name + "/" + f.name
	if twin := named(config, d.skill.Name); twin.ID != "" && twin.ID != d.skill.ID {
		d.skill.Name = server.Name + "/" + limits.Clip(url.PathEscape(strings.ReplaceAll(e.folder(), "/", ".")), 4*limits.SkillNameRunes)
	}
	return d, nil
}

func fetchFile(ctx context.Context, server Provider, name string, want resource) ([]byte, error) {
	raw, err := server.Read(ctx, want.URI)
	if err != nil {
		return nil, err
	}
	var result struct {
		Contents []struct {
			Text string `json:"text"`
			Blob []byte `json:"blob"`
		} `json:"contents"`
	}
	_ = json.Unmarshal(raw, &result) // What cannot be read matches no digest.
	for _, part := range result.Contents {
		if content := append(part.Blob, part.Text...); len(content) == want.Size && digest(content) == want.Digest {
			return content, nil
		}
	}
	return nil, problem.New("Try again, in case it was being updated.", "The server sent another %.200q than the one that it lists.", name)
}
