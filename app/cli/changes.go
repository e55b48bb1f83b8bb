package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assent/mcphost/inbox"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
)

// listedLines is how many lines of a review are shown before the user asks for all.
const listedLines = 60

// askReview shows a change set on the terminal, and lets the user look into it and leave parts out.
// A bare number only shows its line, so that no slip makes a rule.
func (c *cli) askReview(ctx context.Context, s invocation, q inbox.Question, skip []string) inbox.Answer {
	a, list := q.Approval, newChecklist(q.Approval.Changes, skip)
	c.showChecklist(a, list, listedLines)
	for {
		reply, open := c.ask(ctx, "Your answer [l]:")
		word, rest, _ := strings.Cut(reply, " ")
		if word = strings.ToLower(word); strings.ContainsAny(word, "0123456789") {
			digits := strings.IndexAny(reply, "0123456789")
			word, rest = strings.ToLower(reply[:digits]), reply[digits:]
			if word == "" {
				word = "d"
			}
		}
		lines, offers := parseNumbers(list.lines, rest), parseNumbers(a.Offers, rest)
		switch {
		case !open:
			return inputClosed
		case isYes(reply):
			return list.answer("")
		case word == "n" || word == "no":
			return inbox.Answer{Choice: inbox.Deny, Note: rest}
		case word == "" || word == "l":
			return inbox.Answer{Choice: inbox.Later}
		case word == "a":
			c.showChecklist(a, list, len(list.lines))
		case word == "d" && rest == "":
			c.showContents(ctx, s, q.Conversation, list, list.lines)
		case word == "d" && lines != nil:
			c.showContents(ctx, s, q.Conversation, list, lines)
		case word == "t" && lines != nil:
			for _, line := range lines {
				line.ticked = !line.ticked && line.changes[0].Conflict == ""
			}
			c.showChecklist(a, list, max(listedLines, slices.Index(list.lines, lines[len(lines)-1])+1))
		case word == "r" && len(offers) == 1 && offers[0].Block:
			return inbox.Answer{Choice: inbox.Deny, Offer: offers[0].ID}
		case word == "r" && len(offers) == 1:
			return list.answer(offers[0].ID)
		default:
			c.err.line("That is none of the choices. Type y to apply, n to discard, or a to see the list again.")
		}
	}
}

// parseNumbers returns the items that a text such as "2 5-7" names, or nil if any part of it names none.
func parseNumbers[T any](items []T, text string) (chosen []T) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > len(items) {
			return nil
		}
		chosen = append(chosen, items[first-1:last]...)
	}
	return chosen
}

// realPath spells a path as a review does, though its last element need not exist.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if parent := filepath.Dir(path); parent != path {
		if resolved, err := filepath.EvalSymlinks(parent); err == nil {
			return filepath.Join(resolved, filepath.Base(path))
		}
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func (c *cli) showChecklist(a *inbox.Approval, list checklist, most int) {
	c.err.line("Review the changes in %s. Nothing is real until you apply them.", list.folder)
	c.err.line("")
	for i, line := range list.lines[:min(most, len(list.lines))] {
		first, box := line.changes[0], "[ ]"
		if line.ticked {
			box = "[x]"
		} else if first.Conflict != "" {
			box = " ! "
		}
		c.err.line("%4d %s %s", i+1, box, list.describeLine(line))
		if first.Conflict != "" {
			c.err.line("         CANNOT BE APPLIED: %s", first.Conflict)
		} else if first.Flag != "" {
			c.err.line("         WARNING: %s", first.Flag)
		}
	}
	if len(list.lines) > most {
		c.err.line("         and %s, which \"a\" shows", undo.Counted(len(list.lines)-most, "more line"))
	}
	c.err.line("")
	if ticked := list.ticked(); len(ticked) > 0 {
		c.err.line("%s", strings.Join(strings.Fields(stage.Sentence(ticked)+" "+a.Why+" "+a.UndoNote), " "))
	} else {
		c.err.line("Nothing is ticked.")
	}
	c.err.line("  y    Apply what is ticked, and discard what is not")
	c.err.line("  n    Discard all (add a note for the model after a space)")
	c.err.line("  l    Leave them in the inbox for later")
	c.err.line("  d N  Show what line N changes, or with no number all lines")
	c.err.line("  t N  Tick or untick line N, or several, as in t 2 5-7")
	for i, offer := range a.Offers {
		c.err.line("  r %d  %s, with the rule: %s", i+1, map[bool]string{false: "Apply", true: "Discard"}[offer.Block], offer.Label)
	}
}

// showContents shows the diff or the content of each line that is one file, and the names in each other line.
func (c *cli) showContents(ctx context.Context, s invocation, conversation string, list checklist, lines []*checkLine) {
	for _, line := range lines {
		c.err.line("")
		c.err.line("%s", list.describeLine(line))
		if len(line.changes) > 1 {
			for _, change := range undo.Files(line.changes) {
				c.err.line("  %s", list.describe(change))
			}
			continue
		}
		preview, err := s.PreviewChange(ctx, conversation, line.changes[0])
		if err != nil {
			preview.Note = err.Error()
		}
		c.err.quote("  ", strings.ReplaceAll(preview.Diff+preview.Text, "\t", "→   "))
		pictured := (preview.Before != nil || preview.After != nil) && preview.Diff+preview.Text == ""
		if note := preview.Note + textIf(pictured, " The window shows it as a picture."); note != "" {
			c.err.line("  %s", strings.TrimSpace(note))
		}
	}
	c.err.line("")
}
