package stage

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/undo"
	"assent/policy"
)

// The reasons for which a change is flagged.
const (
	flagRunsLater   = "Other programs take commands from this, without asking."
	flagCredentials = "This usually holds passwords or keys."
	flagLinkOut     = "This link leads out of your folders."
	flagGit         = "This can make git run commands, without asking."
	flagHistory     = "This deletes history from a git repository. If it is left out, all of git's records there stay as they are."
)

// flag marks the changes that need a closer look, and takes them out of their groups.
func flag(changes []undo.Change, space, staged workspace.Space) {
	// A package that comes whole has many names that would be flagged anywhere else.
	fresh := map[string]bool{}
	losses := lostHistory(changes)
	for i := range changes {
		c := &changes[i]
		if c.GroupKind == undo.Litter && c.Path == c.Group && c.Kind != undo.Changed {
			fresh[c.Group] = true
		}
		switch loss, loses := losses[c.Group]; {
		case loses && loss == i:
			c.Flag, c.Holds = flagHistory, c.Group
		case loses && c.Kind == undo.Deleted:
		case c.Folder && c.Kind != undo.Moved && c.Kind != undo.Changed: // What it holds is flagged by itself.
		case c.Link != "" && c.Kind != undo.Deleted && leadsOut(staged, c.Path):
			c.Flag = flagLinkOut
		case fresh[c.Group]:
		case c.GroupKind == undo.Git:
			if c.Link != "" || c.Path == c.Group || (runsInGit(c.Path) || runsInGit(c.From)) && !plainGitConfig(*c, space, staged) {
				c.Flag = flagGit
			}
		case policy.HoldsCredentials(c.Path) || c.From != "" && policy.HoldsCredentials(c.From):
			c.Flag = flagCredentials
		case policy.RunsLater(c.Path) || c.From != "" && policy.RunsLater(c.From):
			c.Flag = flagRunsLater
		}
		if c.Flag != "" {
			c.Group, c.GroupKind = "", ""
		}
	}
}

// lostHistory finds the repositories whose objects are deleted and not packed instead. For each
// it returns the index of the change that stands for the loss: that of its folder, or of an object.
func lostHistory(changes []undo.Change) map[string]int {
	losses, packed := map[string]int{}, map[string]bool{}
	for i, c := range changes {
		_, known := losses[c.Group]
		switch objects := filepath.Join(c.Group, "objects"); {
		case c.GroupKind != undo.Git:
		case c.Kind == undo.Deleted && c.Path == c.Group && c.Folder:
			losses[c.Group] = i
		case c.Kind == undo.Deleted && !known && !c.Folder && policy.Within(c.Path, objects) &&
			!policy.Within(c.Path, filepath.Join(objects, "info")):
			losses[c.Group] = i
		case c.Kind == undo.Created && filepath.Ext(c.Path) == ".pack":
			packed[c.Group] = true
		}
	}
	maps.DeleteFunc(losses, func(group string, _ int) bool { return packed[group] })
	return losses
}

func leadsOut(staged workspace.Space, link string) bool {
	_, err := staged.Resolve(link)
	return err != nil
}

// runsInGit reports whether a path in a repository's own folder can name commands, or another folder that does.
func runsInGit(path string) bool {
	parts := strings.Split(strings.ToLower(path), string(filepath.Separator))
	at := slices.Index(parts, ".git")
	if at < 0 || at == len(parts)-1 {
		return false
	}
	parts = parts[at+1:]
	switch parts[0] {
	case "objects":
		return parts[len(parts)-1] == "alternates"
	case "refs", "logs":
		return false
	}
	switch name := parts[len(parts)-1]; name {
	case "config", "config.worktree", "commondir", "attributes", "git-rebase-todo":
		return true
	default:
		return slices.Contains(parts, "hooks") && !strings.HasSuffix(name, ".sample")
	}
}

// plainConfig matches a configuration that has only what git writes into a new repository, and a name and an address.
var plainConfig = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(?:\[core\]\n(?:\t` +
		`(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)` +
		` = (?:true|false|0)\n)*|\[user\]\n(?:\t(?:name|email) = [^\n\\]*\n)*)*\z`)
})

func plainGitConfig(c undo.Change, space, staged workspace.Space) bool {
	if c.Kind != undo.Created || filepath.Base(c.Path) != "config" {
		return false
	}
	_, after, err := content(space, staged, c)
	return err == nil && plainConfig().Match(after)
}
