package cli

import (
	"slices"
	"strings"

	"assent/app"
	"assent/mcphost/catalog"
)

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
		p.line("  WARNING: It fetches the newest %s %s. Review it with --fix-version to stop that.", launch.Floating, launch.Fetches)
	}
}

func (c *cli) showReview(review catalog.Review) {
	p := c.out
	p.line("")
	p.lines("", review.Changes)
	if len(review.Instructions) > 0 {
		p.line("Its instructions for the model:")
		p.quote("    ", wordDiff(review.Instructions))
		p.lines("    WARNING: ", review.Flags)
	}
	for _, line := range slices.Concat(review.Tools, review.Others) {
		p.line("%-8s  %s%s%s%s", line.Status, textIf(line.Kind != catalog.KindTool, string(line.Kind)+" "), line.Name,
			textIf(line.Class != "", " ("+string(line.Class)+")"), textIf(line.ViewOnly, ", for its view only")+textIf(line.Off, ", off"))
		if line.Status != catalog.Accepted {
			showLine(p, line)
		}
		showOpinion(p, line)
	}
	p.line("")
	p.line("Fingerprint: %s", review.Fingerprint)
}

func showLine(p *printer, line catalog.Line) {
	const indent = "    "
	p.quote(indent, wordDiff(line.Description))
	if len(line.Parameters) > 0 {
		p.line("%sTakes: %s", indent, join(line.Parameters))
	}
	if line.Reason != "" {
		p.line("%s%s", indent, line.Reason)
	}
	p.lines(indent, line.Changes)
	for _, field := range line.Fields {
		p.line("%s%s: %s", indent, field.Path, wordDiff([]catalog.Span{{Text: field.Before, Removed: true}, {Text: field.After, Added: true}}))
	}
	p.lines(indent+"WARNING: ", line.Flags)
}

func showOpinion(p *printer, line catalog.Line) {
	switch opinion := line.Opinion; {
	case opinion == nil, opinion.Class == line.Class && !line.Raised():
	case opinion.Class == line.Class:
		p.line("    Your model raised it from %s. It says: %s", opinion.RaisedFrom, opinion.Reason)
	default:
		p.line("    Your model proposes %s, which only --class can set. It says: %s", opinion.Class, opinion.Reason)
	}
}

func (c *cli) reportOpinions(review catalog.Review) {
	var unanswered []string
	for _, line := range review.Tools {
		if line.Usable() && line.Opinion == nil {
			unanswered = append(unanswered, line.Name)
		}
	}
	if len(unanswered) > 0 {
		c.report().line("There is no second opinion on: %s", join(unanswered))
	} else {
		c.report().line("Your model gave its opinion on every tool, and agrees wherever nothing else is said.")
	}
}

// wordDiff writes a diff as "git diff --word-diff" does.
func wordDiff(spans []catalog.Span) string {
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
