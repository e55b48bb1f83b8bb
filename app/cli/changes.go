package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assent/mcphost/inbox"
	"assent/mcphost/workspace/undo"
	"assent/policy"
)

// listedLines is how many lines of a review are shown before the user asks for all.
const listedLines = 60

// reviewLine is one numbered line of a review: one change, or several that are shown as one.
type reviewLine struct {
	text    string
	changes []undo.Change
	ticked  bool
}

// reviewLines puts what needs a closer look first, then deletions, and folds each group and the moves into one folder.
func reviewLines(changes []undo.Change) []*reviewLine {
	rank := func(c undo.Change) int {
		return slices.Index([]bool{c.Flag != "" || c.Conflict != "", c.Group == "" && c.Kind == undo.Deleted, c.Group == "", true}, true)
	}
	var lines []*reviewLine
	folded := map[string]*reviewLine{}
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b undo.Change) int { return rank(a) - rank(b) }) {
		var fold string
		switch {
		case rank(c) == 0:
		case c.Group != "":
			fold = fmt.Sprintf("changes in %s (%s)", c.Group, c.GroupKind)
		case c.Kind == undo.Moved && !c.Edited && filepath.Base(c.From) == filepath.Base(c.Path):
			fold = fmt.Sprintf("moved from %s to %s", filepath.Dir(c.From), filepath.Dir(c.Path))
		}
		if line := folded[fold]; fold != "" && line != nil {
			line.changes = append(line.changes, c)
			line.text = fmt.Sprint(len(line.changes), " ", fold)
			continue
		}
		folded[fold] = &reviewLine{describeChange(c), []undo.Change{c}, rank(c) != 0}
		lines = append(lines, folded[fold])
	}
	return lines
}

func describeChange(c undo.Change) string {
	text := string(c.Kind) + mark(c.Edited, " and changed") + mark(c.Folder, " folder") + " " + mark(c.From != "", c.From+" to ") + c.Path
	if c.Kind == undo.Deleted {
		text = strings.Replace(text, "deleted", "DELETED", 1)
	}
	return text + mark(c.Link != "", ", a link to "+c.Link) + mark(c.Flag != "", "  WARNING: "+c.Flag) + mark(c.Conflict != "", "  CANNOT BE APPLIED: "+c.Conflict)
}

// askReview shows a change set on the terminal, and lets the user look into it and leave parts out.
func (c *cli) askReview(ctx context.Context, s session, q inbox.Question, skip []string) inbox.Answer {
	a, lines := q.Approval, reviewLines(q.Approval.Changes)
	for i, path := range skip {
		skip[i] = realPath(path)
	}
	c.showChanges(a, lines, skip, listedLines)
	for {
		reply, open := c.ask(ctx, "Your answer [l]:")
		word, rest, _ := strings.Cut(reply, " ")
		number, _ := strconv.Atoi(word)
		switch word = strings.ToLower(word); {
		case !open:
			return inputClosed
		case isYes(reply):
			return reviewAnswer(lines, skip, "")
		case word == "n" || word == "no":
			return inbox.Answer{Verdict: inbox.Deny, Note: rest}
		case word == "" || word == "l":
			return inbox.Answer{Verdict: inbox.Later}
		case word == "a":
			c.showChanges(a, lines, skip, len(lines))
		case word == "d":
			for _, line := range chosenLines(lines, rest) {
				c.showContent(ctx, s, q.Conversation, line)
			}
		case word == "t" && rest != "":
			for _, line := range chosenLines(lines, rest) {
				line.ticked = !line.ticked && line.changes[0].Conflict == ""
			}
			c.showChanges(a, lines, skip, listedLines)
		case number >= 1 && number <= len(a.Offers) && a.Offers[number-1].Block:
			return inbox.Answer{Verdict: inbox.Deny, Offer: a.Offers[number-1].ID}
		case number >= 1 && number <= len(a.Offers):
			return reviewAnswer(lines, skip, a.Offers[number-1].ID)
		}
	}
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

// chosenLines returns the lines with some numbers, or all for none.
func chosenLines(lines []*reviewLine, numbers string) (chosen []*reviewLine) {
	for word := range strings.FieldsSeq(numbers) {
		if n, _ := strconv.Atoi(word); n >= 1 && n <= len(lines) {
			chosen = append(chosen, lines[n-1])
		}
	}
	if numbers == "" {
		return lines
	}
	return chosen
}

func (c *cli) showChanges(a *inbox.Approval, lines []*reviewLine, skip []string, most int) {
	c.err.line("Review the changes. Nothing is real until you apply them.")
	for i, line := range lines[:min(most, len(lines))] {
		kept := slices.ContainsFunc(line.changes, func(change undo.Change) bool {
			return !slices.ContainsFunc(skip, func(path string) bool { return policy.Within(change.Path, path) || change.From == path })
		})
		c.err.line("%4d [%s] %s", i+1, map[bool]string{true: "x", false: " "}[line.ticked && kept], line.text)
	}
	if len(lines) > most {
		c.err.line("     and %d more lines, which \"a\" shows", len(lines)-most)
	}
	c.err.line("")
	c.err.line("%s", strings.Join(strings.Fields(a.Sentence+" "+a.Why+" "+a.UndoNote), " "))
	c.err.lines("  Left out: ", skip)
	c.err.line("  y    Apply what is ticked, and discard the rest")
	c.err.line("  n    Discard all")
	c.err.line("  l    Leave them in the inbox for later")
	c.err.line("  d N  Show line N's diff or content (all, with no number)")
	c.err.line("  t N  Tick or untick line N")
	for i, offer := range a.Offers {
		c.err.line("  %d    %s", i+1, offer.Label)
	}
}

func (c *cli) showContent(ctx context.Context, s session, conversation string, line *reviewLine) {
	for _, change := range line.changes {
		c.err.line("%s", describeChange(change))
		if len(line.changes) > 1 {
			continue
		}
		preview, err := s.PreviewChange(ctx, conversation, change)
		if err != nil {
			preview.Note = err.Error()
		}
		if text := preview.Diff + preview.Text; text != "" {
			c.err.quote("  ", text)
		}
		if note := preview.Note + mark(preview.After != nil && preview.Text == "", " The window shows it as a picture."); note != "" {
			c.err.line("  %s", strings.TrimSpace(note))
		}
	}
}

// reviewAnswer applies the ticked lines. A change with a conflict is not named, so that it stays staged.
func reviewAnswer(lines []*reviewLine, skip []string, offer string) inbox.Answer {
	answer := inbox.Answer{Verdict: inbox.Approve, Offer: offer, Skip: skip}
	for _, line := range lines {
		for _, change := range line.changes {
			switch {
			case change.Conflict != "":
			case !line.ticked:
				answer.Skip = append(answer.Skip, change.Path)
			case change.Flag != "":
				answer.Include = append(answer.Include, change.Path)
			}
		}
	}
	return answer
}
