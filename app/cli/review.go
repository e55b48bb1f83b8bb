package cli

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// reviewOptions is what "servers review" was asked for.
type reviewOptions struct {
	accept     bool
	expect     string
	classes    map[string]string
	on, off    []string
	allow      []string
	fixVersion bool
	// secondOpinion sends the definitions to the default model.
	secondOpinion bool
	// reach holds the values of the flags that were given.
	reach store.Reach
	flags *pflag.FlagSet
}

func (c *cli) review() *cobra.Command {
	var how reviewOptions
	cmd := command("review NAME", "See what a server offers, and accept it",
		c.withService(func(s invocation) error { return c.reviewServer(s, s.args[0], how) }))
	cmd.PreRunE = func(*cobra.Command, []string) error { return how.check() }
	how.flags = cmd.Flags()
	how.flags.BoolVar(&how.accept, "accept", false, "pin exactly what is printed")
	how.flags.StringVar(&how.expect, "expect", "", "accept only this `FINGERPRINT`")
	how.flags.Var(pairs{&how.classes, "="}, "class", "set a tool's class, as `TOOL=CLASS` (repeatable)")
	how.flags.StringArrayVar(&how.off, "off", nil, "switch a `TOOL` off (repeatable)")
	how.flags.StringArrayVar(&how.on, "on", nil, "switch a `TOOL` on (repeatable)")
	how.flags.StringArrayVar(&how.allow, "allow", nil, "let it read and change this `FOLDER` too (repeatable)")
	how.flags.BoolVar(&how.fixVersion, "fix-version", false, "hold a command that fetches the newest package to the version now installed")
	how.flags.BoolVar(&how.secondOpinion, "second-opinion", false, "send the tools' definitions to your model, which can raise a class")
	reachFlags(how.flags, &how.reach)
	return withHelp(c.withJSON(cmd), `This starts the server. Before a first launch it shows the command and what it
can reach, and a terminal is asked. The model sees no tool until you accept it.

The classes are `+join(policy.Classes[:3])+",\n"+join(policy.Classes[3:])+".",
		"servers review files", "servers review files --accept --expect FINGERPRINT", "servers review files --class search_files=read_only")
}

// check refuses flags that make no sense, before anything starts. It resolves the folders to allow.
func (how *reviewOptions) check() error {
	if how.flags.Changed("expect") && !how.accept {
		return misused("--expect goes with --accept")
	}
	for _, class := range how.classes {
		if !policy.Class(class).Valid() {
			return misused("%q is not a class: choose one of %s", class, join(policy.Classes))
		}
	}
	for _, name := range how.on {
		if slices.Contains(how.off, name) {
			return misused("%q cannot be switched both on and off", name)
		}
	}
	for i, path := range how.allow {
		resolved, err := filepath.Abs(path)
		if err == nil {
			resolved, err = filepath.EvalSymlinks(resolved)
		}
		if err != nil {
			return misused("--allow takes a folder that exists: %v", err)
		}
		how.allow[i] = resolved
	}
	return nil
}

// checkReach refuses flags that this server's launch would silently ignore.
func (how *reviewOptions) checkReach(launch app.Launch) error {
	switch {
	case !launch.Local && (len(how.allow) > 0 || how.reach.NoNetwork || how.reach.NoSandbox):
		return misused("--allow, --no-network and --no-sandbox are for a server that runs on this computer")
	case !launch.Local && namesSites(how.reach):
		return misused("--site and --any-site are for a server that runs on this computer")
	case launch.Reach.NoNetwork && namesSites(how.reach):
		return misused("--site and --any-site need the network: add --no-network=false")
	case how.reach.NoNetwork && launch.Reach.NoSandbox:
		return misused("--no-network needs the sandbox: add --no-sandbox=false")
	}
	return nil
}

func (c *cli) reviewServer(s invocation, name string, how reviewOptions) error {
	launch, err := c.agreeToLaunch(s, name, how)
	if err != nil {
		return err
	}
	review, err := s.ReviewTools(s.ctx, name, launch.Reach)
	if err != nil {
		return err
	}
	if err := how.checkNames(review); err != nil {
		return err
	}
	if how.fixVersion && launch.Floating != "" {
		if review.Installed == "" {
			return problem.New("Name a version in its command instead.", "Assent cannot tell which version of %s is installed.", launch.Floating)
		}
		if err := s.FixVersion(name, review.Installed); err != nil {
			return err
		}
		how.fixVersion = false
		return c.reviewServer(s, name, how)
	}
	if how.fixVersion {
		c.report().line("Its command fetches no newest package, so there is no version to fix.")
	}
	if how.secondOpinion {
		if review, err = s.SecondOpinion(s.ctx, name, review.Fingerprint); err != nil {
			return err
		}
	}
	picks := how.apply(&review)
	if c.json {
		c.emit(review)
	} else {
		c.showReview(review)
	}
	if how.secondOpinion {
		c.reportOpinions(review)
	}
	pending := !launch.Agreed || hasNews(review)
	switch {
	case how.expect != "" && how.expect != review.Fingerprint:
		return problem.New("Read the review again before accepting.",
			"Nothing was accepted: the fingerprint is %s, not the one expected.", review.Fingerprint)
	case !how.accept && len(how.named()) > 0 && pending:
		return problem.New("Add --accept to accept that too.", "Nothing was changed: the review shows something that you have not accepted.")
	case how.accept || len(how.named()) > 0:
		if err := s.AcceptReview(name, review.Fingerprint, picks); err != nil {
			return err
		}
		c.report().line("Accepted.")
	case pending:
		c.report().line("To accept this, run the same command with: --accept --expect %s", review.Fingerprint)
	default:
		c.report().line("Nothing has changed since you accepted it.")
	}
	return nil
}

// report is where sentences go: beside the results, unless those are JSON.
func (c *cli) report() *printer {
	if c.json {
		return c.err
	}
	return c.out
}

func (c *cli) agreeToLaunch(s invocation, name string, how reviewOptions) (app.Launch, error) {
	launch, err := s.ReviewLaunch(name, nil)
	if reach, changed := how.adjust(launch.Reach); err == nil && changed {
		launch, err = s.ReviewLaunch(name, &reach)
	}
	if err == nil {
		err = how.checkReach(launch)
	}
	if err != nil {
		return launch, err
	}
	ask := !launch.Agreed && c.in.interactive()
	if ask {
		c.in.discardTypedAhead(s.ctx)
		showLaunch(c.err, launch)
	} else {
		showLaunch(c.report(), launch)
	}
	if launch.Problem != nil {
		return launch, launch.Problem
	}
	if ask {
		if reply, _ := c.ask(s.ctx, "Go ahead? [y/N]"); !isYes(reply) {
			return launch, problem.New("Review it again when you are ready.", "The server was not started.")
		}
	}
	return launch, nil
}

// adjust lays the flags that were given over a reach.
func (how reviewOptions) adjust(reach store.Reach) (_ store.Reach, changed bool) {
	if how.flags.Changed("folders") {
		reach.AllRoots, reach.Roots, changed = how.reach.AllRoots, nil, true
	}
	if how.flags.Changed("no-network") {
		reach.NoNetwork, changed = how.reach.NoNetwork, true
	}
	if how.flags.Changed("no-sandbox") {
		reach.NoSandbox, changed = how.reach.NoSandbox, true
	}
	if how.flags.Changed("any-site") {
		reach.AnySite, changed = how.reach.AnySite, true
	}
	if len(how.reach.Sites) > 0 {
		reach.Sites, changed = slices.Concat(reach.Sites, how.reach.Sites), true
	}
	for _, path := range how.allow {
		if folder := (store.Root{Path: path}); !slices.Contains(reach.Extra, folder) {
			others := slices.DeleteFunc(slices.Clone(reach.Extra), func(readOnly store.Root) bool { return readOnly.Path == path })
			reach.Extra, changed = append(others, folder), true
		}
	}
	return reach, changed
}

// named returns the tools that the flags name.
func (how reviewOptions) named() []string {
	return slices.Concat(slices.Sorted(maps.Keys(how.classes)), how.on, how.off)
}

func (how reviewOptions) checkNames(review catalog.Review) error {
	for _, name := range how.named() {
		isNamed := func(l catalog.Line) bool { return l.Name == name && l.Usable() }
		if !slices.ContainsFunc(review.Tools, isNamed) &&
			(how.classes[name] != "" || !slices.ContainsFunc(review.Others, func(l catalog.Line) bool { return l.OfViews() && isNamed(l) })) {
			return problem.New("Review the server without that flag to see its tools.", "The server has no usable tool %q.", name)
		}
	}
	return nil
}

// apply writes the user's choices into the review, so that it prints what would be pinned, and returns them.
func (how reviewOptions) apply(review *catalog.Review) (picks []catalog.Pick) {
	// The lines are shared with the service, which compares the picks with them.
	review.Tools, review.Others = slices.Clone(review.Tools), slices.Clone(review.Others)
	named := how.named()
	for i := range review.Tools {
		line := &review.Tools[i]
		if !slices.Contains(named, line.Name) {
			continue
		}
		if class, ok := how.classes[line.Name]; ok {
			line.Traits = line.WithClass(policy.Class(class))
		}
		line.Off = slices.Contains(how.off, line.Name) || line.Off && !slices.Contains(how.on, line.Name)
		picks = append(picks, catalog.Pick{Kind: line.Kind, Name: line.Name, Choice: line.Choice})
	}
	for i := range review.Others {
		if line := &review.Others[i]; line.OfViews() && line.Usable() && slices.Contains(named, line.Name) {
			line.Off = slices.Contains(how.off, line.Name)
			picks = append(picks, catalog.Pick{Kind: line.Kind, Name: line.Name, Choice: line.Choice})
		}
		if line := &review.Others[i]; line.Kind == catalog.KindRoots && how.flags.Changed("folders") && !how.reach.AllRoots {
			line.Off, line.Flags = true, nil
			line.Description = []catalog.Span{{Text: "The server asks for your folders, and does not get them."}}
			picks = append(picks, catalog.Pick{Kind: line.Kind, Name: line.Name, Choice: line.Choice})
		}
	}
	return picks
}

func hasNews(review catalog.Review) bool {
	return len(review.Changes) > 0 || slices.ContainsFunc(slices.Concat(review.Tools, review.Others), func(l catalog.Line) bool {
		return l.Raised() || (l.Status != catalog.Accepted && l.Status != catalog.Invalid)
	})
}
