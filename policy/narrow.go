package policy

import (
	"path/filepath"
	"slices"
	"strings"
)

// offerValues and offerValueBytes bound what a label can show at a glance.
const (
	offerValues     = 4
	offerValueBytes = 80
)

// narrowing is a set of conditions for a rule about one tool, with the words that follow the tool's name in a label.
type narrowing struct {
	words      string
	conditions []Condition
}

// targets groups the chosen fields by argument.
func (req *Request) targets(choose func(Field) bool) [][]Field {
	var groups [][]Field
	place := map[string]int{}
	for _, f := range req.Fields {
		if !choose(f) {
			continue
		}
		if _, ok := place[f.Name]; !ok {
			place[f.Name] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[f.Name]] = append(groups[place[f.Name]], f)
	}
	return groups
}

// namesContainer picks the arguments that tend to stay the same from one call to the next.
func namesContainer(f Field) bool {
	name := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(f.Name), "id"), "name"), "_-")
	return f.Role == "" && slices.Contains([]string{
		"owner", "org", "organization", "repo", "repository", "project", "workspace", "team", "board",
		"database", "table", "collection", "bucket", "namespace", "calendar", "notebook", "list", "folder",
	}, name)
}

// narrow gives a condition for each group, or none at all if one has no useful condition.
func (req *Request) narrow(groups [][]Field) narrowing {
	var n narrowing
	var phrases []string
	for _, group := range groups {
		c, phrase := req.condition(group)
		if phrase == "" {
			return narrowing{}
		}
		n.conditions = append(n.conditions, c)
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	if len(phrases) > 0 {
		n.words = " " + strings.Join(phrases, " and ")
	}
	return n
}

func (req *Request) condition(group []Field) (c Condition, phrase string) {
	c.Argument = group[0].Name
	folderOf := req.folderOf()
	for _, f := range group {
		v := f.Value
		switch f.Role {
		case RoleSite:
			v = SiteOf(v)
		case RolePath:
			v = folderOf(v)
		}
		c.Values = append(c.Values, v)
	}
	slices.Sort(c.Values)
	c.Values = slices.Compact(c.Values)
	if group[0].Role == RolePath {
		folder := commonFolder(c.Values)
		if folder == "" {
			return c, ""
		}
		return Condition{c.Argument, UnderFolder, []string{folder}}, "under " + filepath.Base(folder)
	}
	if len(c.Values) > offerValues || slices.ContainsFunc(c.Values, func(v string) bool { return v == "" || len(v) > offerValueBytes }) {
		return c, ""
	}
	shown := strings.Join(c.Values, " or ")
	if group[0].Role == RoleSite {
		c.Kind = OnSite
		return c, "on " + shown
	}
	c.Kind = Exactly
	if len(c.Values) > 1 {
		c.Kind = OneOf
	}
	if group[0].Role == RoleRecipient {
		return c, "for " + shown
	}
	return c, "for " + c.Argument + " " + shown
}

// folderOf returns a function that gives a folder itself, and for any other path its parent.
func (req *Request) folderOf() func(path string) string {
	folders := slices.Sorted(slices.Values(req.Folders))
	return func(path string) string {
		if _, isFolder := slices.BinarySearch(folders, path); isFolder {
			return path
		}
		return filepath.Dir(path)
	}
}

// commonFolder returns the deepest folder that holds all the others, or "" if that is a whole disk.
func commonFolder(folders []string) string {
	for common := cleanPath(folders[0]); common != "" && filepath.Dir(common) != common; common = filepath.Dir(common) {
		if !slices.ContainsFunc(folders, func(f string) bool { return !Within(cleanPath(f), common) }) {
			return common
		}
	}
	return ""
}
