package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// reviewing is what "servers review" was asked for.
type reviewing struct {
	accept     bool
	expect     string
	classes    map[string]string
	on, off    []string
	allow      []string
	fixVersion bool
	// reach holds the values of the flags that were given.
	reach store.Reach
	flags *pflag.FlagSet
}

func (c *cli) review() *cobra.Command {
	var how reviewing
	cmd := command("review NAME", "See what a server offers, and accept it", c.serving(func(s session) error { return c.reviewServer(s, s.args[0], how) }))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if cmd.Flags().Changed("expect") && (!how.accept || how.expect == "") {
			return misused("--expect takes a fingerprint, and goes with --accept")
		}
		for i, path := range how.allow {
			var err error
			if how.allow[i], err = filepath.Abs(path); err != nil {
				return err
			}
		}
		for _, class := range how.classes {
			if !policy.Class(class).Valid() {
				return misused("%q is not a class: choose one of %s", class, join(policy.Classes))
			}
		}
		return nil
	}
	how.flags = cmd.Flags()
	how.flags.BoolVar(&how.accept, "accept", false, "pin exactly what is printed")
	how.flags.StringVar(&how.expect, "expect", "", "accept only this `FINGERPRINT`")
	how.flags.Var(pairs{&how.classes, "="}, "class", "set a tool's class, as `TOOL=CLASS` (repeatable)")
	how.flags.StringArrayVar(&how.off, "off", nil, "switch a `TOOL` off (repeatable)")
	how.flags.StringArrayVar(&how.on, "on", nil, "switch a `TOOL` on (repeatable)")
	how.flags.StringArrayVar(&how.allow, "allow", nil, "let it read and change this `FOLDER` too (repeatable)")
	how.flags.BoolVar(&how.fixVersion, "fix-version", false, "hold a command that fetches the newest package to the version now installed")
	reachFlags(how.flags, &how.reach)
	return explained(c.withJSON(cmd), `This starts the server. Before a first launch it shows the command and what it
can reach, and a terminal is asked. The model sees no tool until you accept it.

The classes are `+join(policy.Classes[:3])+",\n"+join(policy.Classes[3:])+".",
		"servers review files", "servers review files --accept --expect FINGERPRINT", "servers review files --class search_files=read_only")
}

func (c *cli) reviewServer(s session, name string, how reviewing) error {
	launch, err := c.agreeToLaunch(s, name, how)
	if err != nil {
		return err
	}
	review, err := s.ReviewTools(s.ctx, name, launch.Reach)
	if err != nil {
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
	picks, err := how.apply(&review)
	if err != nil {
		return err
	}
	if c.json {
		c.emit(review)
	} else {
		c.showReview(review)
	}
	pending := !launch.Agreed || hasNews(review)
	switch {
	case how.expect != "" && how.expect != review.Fingerprint:
		return problem.New("Read the review again before accepting.", "Nothing was accepted: the fingerprint is %s, not the one expected.", review.Fingerprint)
	case !how.accept && len(picks) > 0 && pending:
		return problem.New("Add --accept to accept that too.", "Nothing was changed: the server offers something that you have not accepted.")
	case how.accept || len(picks) > 0:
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

func (c *cli) agreeToLaunch(s session, name string, how reviewing) (app.Launch, error) {
	launch, err := s.ReviewLaunch(name, nil)
	if reach, changed := how.adjust(launch.Reach); err == nil && changed {
		launch, err = s.ReviewLaunch(name, &reach)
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
func (how reviewing) adjust(reach store.Reach) (_ store.Reach, changed bool) {
	if how.flags.Changed("folders") {
		reach.AllRoots, reach.Roots, changed = how.reach.AllRoots, nil, true
	}
	if how.flags.Changed("no-network") {
		reach.NoNetwork, changed = how.reach.NoNetwork, true
	}
	if how.flags.Changed("no-sandbox") {
		reach.NoSandbox, changed = how.reach.NoSandbox, true
	}
	for _, path := range how.allow {
		if folder := (store.Root{Path: path}); !slices.Contains(reach.Extra, folder) {
			reach.Extra, changed = append(slices.Clip(reach.Extra), folder), true
		}
	}
	return reach, changed
}

// apply writes the user's choices into the review, so that it prints what would be pinned, and returns them.
func (how reviewing) apply(review *catalog.Review) (picks []catalog.Pick, err error) {
	named := slices.Concat(slices.Collect(maps.Keys(how.classes)), how.on, how.off)
	slices.Sort(named)
	for _, name := range slices.Compact(named) {
		i := slices.IndexFunc(review.Tools, func(l catalog.Line) bool {
			return l.Name == name && l.Status != catalog.Invalid && l.Status != catalog.Removed
		})
		if i < 0 {
			return nil, problem.New("Review the server without that flag to see its tools.", "The server has no usable tool %q.", name)
		}
		line := &review.Tools[i]
		if class, ok := how.classes[name]; ok {
			if slices.Index(policy.Classes, policy.Class(class)) > slices.Index(policy.Classes, line.Class) {
				// A raised class would mean nothing if a mark could still skip its dialog.
				line.VisitOnly, line.InPage, line.FileWrite = false, false, false
			}
			line.Class = policy.Class(class)
		}
		line.Off = slices.Contains(how.off, name) || line.Off && !slices.Contains(how.on, name)
		picks = append(picks, catalog.Pick{Kind: line.Kind, Name: name, Choice: line.Choice})
	}
	return picks, nil
}

func hasNews(review catalog.Review) bool {
	return len(review.Changes) > 0 || slices.ContainsFunc(slices.Concat(review.Tools, review.Others), func(l catalog.Line) bool {
		return l.Status != catalog.Accepted && l.Status != catalog.Invalid
	})
}

func showLaunch(p *printer, launch app.Launch) {
	if launch.Previous != "" {
		p.line("Before: %s", launch.Previous)
	}
	if launch.Local {
		p.line("Command: %s", launch.Command)
	} else {
		p.line("Server: %s", launch.Command)
	}
	if launch.Dir != "" {
		p.line("  Starts in %s", launch.Dir)
	}
	if len(launch.Env) > 0 {
		p.line("  Variables: %s", join(launch.Env))
	}
	p.lines("  ", launch.Summary)
	for _, folder := range launch.Folders {
		p.line("  Folder: %s (%s)", folder.Path, access(folder))
	}
	p.lines("  WARNING: ", launch.Warnings)
	if launch.Floating != "" {
		p.line("  WARNING: It fetches the newest %s at every start. Review it with --fix-version to stop that.", launch.Floating)
	}
}

func (c *cli) showReview(review catalog.Review) {
	p := c.out
	p.line("")
	p.lines("", review.Changes)
	if len(review.Instructions) > 0 {
		p.line("Its instructions for the model:")
		p.quote("    ", marked(review.Instructions))
		p.lines("    WARNING: ", review.Flags)
	}
	for _, line := range slices.Concat(review.Tools, review.Others) {
		p.line("%-8s  %s%s%s%s", line.Status, mark(line.Kind != catalog.KindTool, string(line.Kind)+" "), line.Name,
			mark(line.Class != "", " ("+string(line.Class)+")"), mark(line.Off, ", off"))
		if line.Status != catalog.Accepted {
			showLine(p, line)
		}
	}
	p.line("")
	p.line("Fingerprint: %s", review.Fingerprint)
}

func showLine(p *printer, line catalog.Line) {
	const indent = "    "
	p.quote(indent, marked(line.Description))
	if len(line.Parameters) > 0 {
		p.line("%sTakes: %s", indent, join(line.Parameters))
	}
	if line.Reason != "" {
		p.line("%s%s", indent, line.Reason)
	}
	p.lines(indent, line.Changes)
	for _, field := range line.Fields {
		p.line("%s%s: %s", indent, field.Path, marked([]catalog.Span{{Text: field.Before, Removed: true}, {Text: field.After, Added: true}}))
	}
	p.lines(indent+"WARNING: ", line.Flags)
}

// marked writes a diff as "git diff --word-diff" does.
func marked(spans []catalog.Span) string {
	var b strings.Builder
	for _, span := range spans {
		switch {
		case span.Text == "":
		case span.Added:
			b.WriteString("{+" + span.Text + "+}")
		case span.Removed:
			b.WriteString("[-" + span.Text + "-]")
		default:
			b.WriteString(span.Text)
		}
	}
	return b.String()
}
