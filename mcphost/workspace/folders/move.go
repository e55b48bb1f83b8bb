package folders

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/stage"
	"assent/policy"
	"assent/policy/problem"
)

// route is one move or copy. To is the whole new path.
type route struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// transferKind is what differs between moving and copying.
type transferKind struct {
	tool, verb, did string
	resolve         func(workspace.Space, string) (workspace.Place, error)
	act             func(draft *stage.Draft, from, to workspace.Place) error
}

var (
	moving  = transferKind{Move, "Move", "Moved", workspace.Space.ResolveEntry, (*stage.Draft).Move}
	copying = transferKind{Copy, "Copy", "Copied", workspace.Space.Resolve, (*stage.Draft).Copy}
)

// planTransfer takes the routes in order, each as if those before it were done. All are taken, or none.
func planTransfer(call Call, how transferKind, args changeArguments, routes []route) (*change, error) {
	if err := checkPathList("from and to, or paths and to, or a list of from and to",
		min(len(args.From), 1), len(args.Paths), len(routes)); err != nil {
		return nil, err
	}
	if (args.To == "") != (len(routes) > 0) {
		return nil, problem.New("Give to with from or paths, and not with a list of from and to.",
			"The call does not say clearly where things go.")
	}
	if args.From != "" {
		routes = []route{args.route}
	}
	for _, path := range args.Paths {
		routes = append(routes, route{From: path})
	}
	c := &change{versions: map[string]string{}}
	c.stage = func(draft *stage.Draft) error {
		for _, r := range routes {
			if err := c.transfer(call, draft, how, r, args.To); err != nil {
				if len(routes) > 1 {
					return problem.New(problem.Of(err).Remedy, "%s None of the %d was carried out.", problem.Of(err).Cause, len(routes))
				}
				return err
			}
		}
		if n := len(routes); n > 1 {
			c.Sentence, c.done = fmt.Sprintf("%s %d items.", how.verb, n), fmt.Sprintf("%s %d items.", how.did, n)
		}
		return nil
	}
	return c, nil
}

// transfer takes one route. One that has no end of its own goes into folder, under the same name.
func (c *change) transfer(call Call, draft *stage.Draft, how transferKind, r route, folder string) error {
	space := draft.Space()
	from, err := how.resolve(space, r.From)
	if err != nil {
		return err
	}
	if r.To == "" && folder != "" {
		r.To = folder + string(filepath.Separator) + filepath.Base(from.Path)
	}
	to, err := writable(space.ResolveEntry, r.To)
	if err != nil {
		return err
	}
	info, err := space.Lstat(from)
	if err != nil {
		return explain(from.Path, err)
	}
	switch err := how.act(draft, from, to); {
	case errors.Is(err, fs.ErrExist):
		return problem.New("Give the whole new path, ending in a name that is free.",
			"%q already exists, and %s never overwrites.", to.Path, how.tool)
	case errors.Is(err, fs.ErrPermission):
		return problem.New("Check the permissions of both, and of their folders.",
			"The system does not allow this from %q to %q.", from.Path, to.Path)
	case err != nil:
		return explain(to.Path, err)
	}
	c.follow(call, draft, from.Path, to.Path, info)
	c.Paths = append(c.Paths, from.Path, to.Path)
	c.Sentence, c.done = how.sentence(noun(info), from.Path, to.Path),
		fmt.Sprintf("%s the %s %q to %q.", how.did, noun(info), from.Path, to.Path)
	return nil
}

// follow carries what the model knows of files over to their new paths.
func (c *change) follow(call Call, draft *stage.Draft, from, to string, info fs.FileInfo) {
	paths := []string{to}
	if info.IsDir() && call.Read != nil {
		paths = draft.Paths()
	}
	for _, path := range paths {
		if !policy.Within(path, to) {
			continue
		}
		if version := call.lastRead(from + path[len(to):]); version != "" {
			c.versions[path] = version
		}
	}
}

func (how transferKind) sentence(noun, from, to string) string {
	subject := "the " + noun + " " + named(from)
	switch sentence := how.verb + " " + subject + " to " + named(filepath.Dir(to)); {
	case filepath.Dir(from) == filepath.Dir(to) && how.tool == Move:
		return "Rename " + subject + " to " + named(to) + "."
	case filepath.Base(from) != filepath.Base(to):
		return sentence + ", as " + named(to) + "."
	default:
		return sentence + "."
	}
}
