package policy

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// ApplyChanges is the built-in tool that makes a change set real. Each of its changes has a kind, a path and, for a move, a from.
const ApplyChanges = "apply_changes"

// act is what a call does to one path.
type act int

const (
	// changesSomehow is the act of a tool whose name does not say what it does.
	changesSomehow act = iota
	reads
	writes
	deletes
	movesFrom
	movesTo
	copiesFrom
	copiesTo
)

// allowedBy gives the activities that allow each act. The first is the one that a dialog offers.
var allowedBy = [...][]Activity{
	changesSomehow: {Changing},
	reads:          {Reading},
	writes:         {Writing, Changing},
	deletes:        {Deleting, Changing},
	movesFrom:      {Moving, Changing},
	movesTo:        {Moving, Writing, Changing},
	copiesFrom:     {Writing, Reading, Changing},
	copiesTo:       {Writing, Changing},
}

// use is one path of a call, and what happens to it.
type use struct {
	act act
	// path is empty where the value is not an absolute path, as within some service. folded is for block rules.
	path, folded string
	// to is the folded place that a move ends in, if that is known.
	to string
	// shallow says that the call does not reach into a blocked folder below the path.
	shallow bool
}

// mayBe reports whether u may be a blocked activity, given that it reaches the folder.
func (u use) mayBe(activity Activity, folder string) bool {
	switch activity {
	case Reading:
		return true
	case Moving:
		return u.act == changesSomehow || u.act == movesFrom || u.act == movesTo
	case Deleting:
		// What is moved out has gone from the folder, and could be deleted elsewhere.
		return u.act == changesSomehow || u.act == deletes || (u.act == movesFrom && !(Within(u.folded, folder) && Within(u.to, folder)))
	}
	return u.act != reads && u.act != copiesFrom
}

func (c *call) newUse(act act, path string) use {
	path = cleanPath(path)
	return use{act: act, path: path, folded: fold(path), shallow: c.HidesBlocked && (act == reads || act == writes)}
}

func (c *call) appliesChanges() bool { return c.HidesBlocked && c.Tool == ApplyChanges }

func (c *call) findUses() []use {
	if c.appliesChanges() {
		return c.changeSetUses()
	}
	var uses, item []use
	act, itemLabel := c.toolAct(), ""
	for _, f := range c.Fields {
		// In a list of moves, each item has its own source and destination.
		if label := f.Label[:strings.LastIndexByte(f.Label, '.')+1]; label != itemLabel {
			uses, item, itemLabel = append(uses, c.pairEnds(item)...), nil, label
		}
		if f.Role == RolePath {
			u := c.newUse(c.argumentAct(act, f.Name), f.Value)
			// For a server with no folder, "/" is the top of its own service.
			u.shallow = u.shallow || (len(c.Roots) == 0 && filepath.Dir(u.path) == u.path)
			item = append(item, u)
		} else if path := fileAddress(f); path != "" {
			item = append(item, c.newUse(reads, path))
		}
	}
	return append(uses, c.pairEnds(item)...)
}

// fileAddress returns the path in a file: address that a browser or a resource is given.
func fileAddress(f Field) string {
	if f.Role != RoleSite && f.Name != "uri" {
		return ""
	}
	u, err := url.Parse(strings.TrimPrefix(f.Value, "view-source:"))
	if err != nil || u.Scheme != "file" {
		return ""
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return u.Path
}

// pairEnds tells the sources of a move where they go, if they have one destination.
func (c *call) pairEnds(uses []use) []use {
	isEnd := func(u use) bool { return u.act == movesTo || u.act == copiesTo }
	at := slices.IndexFunc(uses, isEnd)
	if at < 0 || slices.ContainsFunc(uses[at+1:], isEnd) {
		return uses
	}
	end := uses[at]
	// The built-in server puts things into a folder that exists under their own names, and touches nothing else in it.
	into := c.HidesBlocked && slices.Contains(c.Folders, end.path)
	uses[at].shallow = into
	for i, source := range uses {
		if uses[i].to = end.folded; into && i != at {
			uses = append(uses, c.newUse(end.act, filepath.Join(end.path, filepath.Base(source.path))))
		}
	}
	return uses
}

func (c *call) changeSetUses() []use {
	kinds, ends := map[string]string{}, map[string]string{}
	for _, f := range c.Fields {
		switch change, member, _ := strings.Cut(f.Label, "."); member {
		case "kind":
			kinds[change] = f.Value
		case "path":
			ends[change] = f.Value
		}
	}
	// A folder that is made to receive a move is part of that move.
	receiving := map[string]bool{}
	for change, path := range ends {
		for folder := filepath.Dir(path); kinds[change] == "moved" && !receiving[folder]; folder = filepath.Dir(folder) {
			receiving[folder] = true
		}
	}
	acts := map[string]act{"created": writes, "changed": writes, "deleted": deletes, "moved": movesTo}
	uses := make([]use, 0, len(ends))
	for _, f := range c.Fields {
		if f.Role != RolePath {
			continue
		}
		change, member, _ := strings.Cut(f.Label, ".")
		u := c.newUse(acts[kinds[change]], f.Value)
		if member == "from" && u.act == movesTo {
			u.act, u.to = movesFrom, foldPath(ends[change])
		} else if kinds[change] == "created" && receiving[f.Value] {
			u.act = movesTo
		}
		uses = append(uses, u)
	}
	return uses
}

// The words from which a tool's act is read. A name that says anything else, or two things, changes somehow.
const (
	writeWords  = "write edit create append save insert add mkdir touch replace commit"
	deleteWords = "delete remove rm rmdir unlink trash erase"
	moveWords   = "move rename mv"
	copyWords   = "copy cp duplicate"
	sendWords   = "send upload attach share post reply forward"
	// Only with these nouns does a tool delete, move or copy the file itself, and not a part of it.
	fileWords = "file files folder folders directory directories dir path paths fs filesystem multiple or to"
	// An argument with such a name may choose what the tool does.
	choiceWords = "action operation op command mode"
	sourceWords = "from source sources src paths"
	endWords    = "to destination dest dst target new"
)

// toolAct reads what a tool does from its class and its name. For a move or a copy, it is the act at the source.
func (c *call) toolAct() act {
	name := words(c.Tool)
	switch {
	case c.class.IsRead(), c.class == ExternalCommunication && anyOf(name, sendWords):
		return reads
	case c.class == Administrative, slices.ContainsFunc(c.Fields, choosesRemoval):
		return changesSomehow
	case allOf(name, deleteWords):
		return deletes
	case allOf(name, moveWords):
		return movesFrom
	case allOf(name, copyWords):
		return copiesFrom
	case anyOf(name, writeWords) && !anyOf(name, deleteWords+" "+moveWords):
		return writes
	}
	return changesSomehow
}

func choosesRemoval(f Field) bool {
	return f.Role == "" && anyOf(words(f.Name), choiceWords) && anyOf(words(f.Value), deleteWords+" "+moveWords)
}

// argumentAct tells the two ends of a move or a copy apart. In doubt it gives the act that more rules block.
func (c *call) argumentAct(tool act, argument string) act {
	switch {
	case slices.Contains(c.Traits.SavesTo, argument):
		return writes
	case tool == movesFrom && anyOf(words(argument), endWords):
		return movesTo
	case tool == copiesFrom && anyOf(words(argument), endWords):
		return copiesTo
	case tool == copiesFrom && !anyOf(words(argument), sourceWords):
		return changesSomehow
	}
	return tool
}

// words splits a name in snake case or camel case, into lower case.
func words(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		afterLower = unicode.IsLower(r)
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func anyOf(name []string, list string) bool { return overlap(name, strings.Fields(list)) }

// allOf reports whether a name has one of the verbs, and otherwise speaks only of files.
func allOf(name []string, verbs string) bool {
	known := strings.Fields(verbs + " " + fileWords)
	return anyOf(name, verbs) && !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(known, word) })
}
