package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/skills"
	"assent/policy/problem"
)

// skillReviewOptions is what "skills add" or "skills review" was asked for.
type skillReviewOptions struct {
	server, expect string
	accept, full   bool
}

func (c *cli) skills() *cobra.Command {
	var how skillReviewOptions
	add := command("add FOLDER", "Pin a skill, and print what is pinned", c.withService(func(s invocation) error {
		how.accept = true
		server, source, err := skillSource(s, how.server, s.args[0])
		if err != nil {
			return err
		}
		return c.reviewSkill(s, server, source, how)
	}))
	review := command("review NAME", "See a skill or what has changed in it, and accept it", c.withService(func(s invocation) error {
		listed, err := findSkill(s, s.args[0])
		if err != nil || how.server != "" {
			if listed.Server, listed.Source, err = skillSource(s, how.server, s.args[0]); err != nil {
				return err
			} else if _, missing := os.Lstat(listed.Source); missing != nil && how.server == "" {
				return noSuch("skill or folder", s.args[0], "skills list")
			}
		}
		return c.reviewSkill(s, listed.Server, listed.Source, how)
	}))
	review.Flags().BoolVar(&how.accept, "accept", false, "pin exactly what is printed")
	review.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if how.accept {
			return nil
		}
		return onlyWith(cmd, "--accept", "expect")
	}
	find := command("find [FOLDER]", "List the skills of other apps, a folder or a server", c.withService(func(s invocation) error {
		return c.findSkills(s, how.server)
	}))
	find.Flags().StringVar(&how.server, "server", "", "list those of this `SERVER`")
	for _, cmd := range []*cobra.Command{add, review} {
		cmd.Flags().StringVar(&how.server, "server", "", "take the skill from this `SERVER`, by its name or its URI")
		cmd.Flags().StringVar(&how.expect, "expect", "", "accept only this `FINGERPRINT`")
		cmd.Flags().BoolVar(&how.full, "full", false, "print the text of every file, however long")
	}
	return c.groupWithDefault("skills", "Add, review and remove skills, and the AGENTS.md of a folder",
		c.withJSON(command("list", "List the skills and their states", c.withService(c.listSkills))),
		withHelp(c.withJSON(add),
			"The model gets only the pinned copy. If the source changes, the skill is withheld\nuntil you review it.",
			"skills add ~/.claude/skills/pdf", "skills add --server tracker triage", "skills add ~/Project/AGENTS.md"),
		withHelp(c.withJSON(review), "A folder can be named too, to see a skill before adding it.",
			"skills review pdf", "skills review pdf --accept --expect FINGERPRINT"),
		c.withJSON(find),
		command("remove NAME", "Remove a skill, or stop using an AGENTS.md; its source is not touched", c.withService(func(s invocation) error {
			listed, err := findSkill(s, s.args[0])
			if err != nil {
				return err
			}
			if listed.Root != "" {
				return c.confirm(s.RemoveSkill(listed.Name), "Assent will not use %s.", listed.Name)
			}
			return c.confirm(s.RemoveSkill(listed.Name), "Removed the skill %s.", listed.Name)
		})))
}

func (c *cli) listSkills(s invocation) error {
	rows, err := s.Skills()
	if err != nil {
		return err
	}
	err = list(c, rows, `No skills yet. "assent skills add FOLDER" adds one, and "assent skills find" looks for some.`,
		"NAME,STATE,FROM,DESCRIPTION", func(r app.Skill) []string {
			return []string{r.Name, string(r.State), cmp.Or(r.Server, r.Root, r.Source), brief(r.Description)}
		})
	for _, r := range rows {
		if c.json {
			break
		} else if r.State == app.SkillWithheld || r.State == app.SkillOffered {
			c.out.line("%s: %s Next: %s", r.Name, cmp.Or(r.Why, "It is not used yet."), c.suggest("skills", "review", r.Name))
		} else if r.Why != "" {
			c.out.line("%s: %s", r.Name, r.Why)
		}
	}
	return err
}

// findSkill finds a listed skill by its name, or an AGENTS.md by any path to it.
func findSkill(s invocation, name string) (app.Skill, error) {
	rows, err := s.Skills()
	if err != nil {
		return app.Skill{}, err
	}
	dir, _ := filepath.Abs(filepath.Dir(name))
	dir, _ = filepath.EvalSymlinks(dir) // What is not a path matches no root.
	for _, r := range rows {
		if r.Name == name || r.Root != "" && r.Root == dir && filepath.Base(name) == skills.AgentsFile {
			return r, nil
		}
	}
	return app.Skill{}, noSuch("skill", name, "skills list")
}

// skillSource turns an argument into a full path, or into the URI of a server's skill.
func skillSource(s invocation, server, arg string) (_, source string, err error) {
	if server == "" {
		source, err = filepath.Abs(arg)
		return "", source, err
	} else if strings.Contains(arg, "://") {
		return server, arg, nil
	}
	found, err := s.ServerSkills(s.ctx, server)
	if err != nil {
		return "", "", err
	}
	var uris []string
	for _, f := range found {
		if f.Name == arg {
			uris = append(uris, f.Source)
		}
	}
	switch len(uris) {
	case 0:
		return "", "", noSuch("skill", arg, "skills find --server "+server)
	case 1:
		return server, uris[0], nil
	}
	return "", "", problem.New("Give one of their URIs instead.", "%s has several skills of that name: %s.", server, join(uris))
}

func (c *cli) findSkills(s invocation, server string) (err error) {
	var found []skills.Found
	var folder string
	switch {
	case server != "" && len(s.args) > 0:
		return misused("give either FOLDER or --server")
	case server != "":
		found, err = s.ServerSkills(s.ctx, server)
	case len(s.args) > 0:
		if folder, err = filepath.Abs(s.args[0]); err != nil {
			return err
		}
		fallthrough
	default:
		found, err = s.FindSkills(s.ctx, folder)
	}
	if err != nil {
		return err
	}
	return list(c, found, "No skills were found.", "NAME,APP,SOURCE,DESCRIPTION", func(f skills.Found) []string {
		return []string{f.Name + textIf(f.Added, " (added)"), cmp.Or(f.App, f.Server), f.Source, cmp.Or(f.Problem, brief(f.Description))}
	})
}

func (c *cli) reviewSkill(s invocation, server, source string, how skillReviewOptions) error {
	review, err := s.ReviewSkill(s.ctx, server, source)
	if errors.Is(err, skills.ErrNoSkill) {
		if found, _ := s.FindSkills(s.ctx, source); len(found) > 0 {
			return problem.New("To list them: "+c.suggest("skills", "find", source), "%s is not a skill, but holds some.", source)
		}
	}
	if err != nil {
		return err
	} else if review.Problem != nil && how.accept {
		return review.Problem
	}
	if c.json {
		c.emit(review)
	} else {
		showSkill(c.out, review, how.full)
	}
	switch {
	case how.expect != "" && how.expect != review.Fingerprint:
		return problem.New("Read the review again before accepting.",
			"Nothing was accepted: the fingerprint is %s, not the one expected.", review.Fingerprint)
	case review.Problem != nil:
		return review.Problem
	case how.accept:
		if err := cmp.Or(c.out.failure(), s.ctx.Err()); err != nil {
			return err // What could not be printed is not pinned.
		} else if err := s.AcceptSkill(review.Source, review.Fingerprint); err != nil {
			return err
		}
		c.report().line("Pinned %s.", review.Name)
	case review.Change == skills.Unchanged:
		c.report().line("Nothing has changed since you accepted it.")
	default:
		c.report().line("To accept this, run the same command with: --accept --expect %s", review.Fingerprint)
	}
	return nil
}

// shortSkillBytes is how much text, beside its instructions, a skill can have and still be printed whole.
const shortSkillBytes = 20_000

func showSkill(p *printer, review skills.Review, full bool) {
	if review.Root != "" {
		p.line("Instructions for work in %s, which the model gets in every conversation of this workspace.", review.Root)
	} else {
		p.line("Skill: %s%s", review.Name, textIf(review.Change == skills.Changed, " (changed)"))
		p.line("  From: %s%s", textIf(review.Server != "", "the server "+review.Server+", "), review.Source)
		p.field("  ", "Description", review.Description)
		p.line("  The model may follow it and run its commands, with no more access than it has now.")
	}
	p.lines("  ", review.Remarks)
	p.lines("  Left out: ", review.LeftOut)
	news := func(f skills.File) bool { return review.Change != skills.Changed || f.Change != skills.Unchanged }
	size, unprinted := 0, 0
	for _, f := range review.Files[1:] {
		if news(f) && f.Diff == "" && f.Change != skills.Removed {
			size += len(f.Text)
		}
	}
	p.line("")
	for i, f := range review.Files {
		p.line("%-9s  %s (%s%d bytes, %.19s)", f.Change, f.Path, textIf(f.Script, "script, ")+textIf(f.Binary, "not text, "), f.Size, f.Digest)
		switch {
		case f.Diff != "":
			p.quote("    ", untabbed(f.Diff))
		case f.Binary || f.Change == skills.Removed || !full && !news(f):
		case full || i == 0 || size <= shortSkillBytes:
			p.quote("    ", untabbed(f.Text))
		default:
			unprinted++
		}
		p.lines("    WARNING: ", f.Warnings)
	}
	p.line("")
	if unprinted > 0 {
		p.line("The text of %d of these files is not printed. --full prints it.", unprinted)
	}
	p.line("Fingerprint: %s", review.Fingerprint)
}

// untabbed keeps indented code legible, since the printer spells out every control character.
func untabbed(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// offerAgents names a new root's AGENTS.md. Listing has told the user of it, if nothing had before.
func (c *cli) offerAgents(s invocation, root string) {
	if listed, err := findSkill(s, filepath.Join(root, skills.AgentsFile)); err == nil && listed.State == app.SkillOffered {
		c.err.line("To see it: %s", c.suggest("skills", "review", listed.Name))
	}
}

func (c *cli) notes() *cobra.Command {
	return c.groupWithDefault("notes", "See and change what every conversation of a workspace is told",
		c.withJSON(command("list", "List the notes, with their sources", c.withService(func(s invocation) error {
			notes, err := s.Notes()
			if err != nil {
				return err
			}
			return list(c, notes, "No notes yet.", "ID,SAVED,SOURCE,NOTE", func(n app.Note) []string {
				return []string{n.ID, when(n.Created), n.Source + textIf(!n.Edited.IsZero(), ", edited"), n.Text}
			})
		}))),
		command("add NOTE", "Add a note", c.withService(func(s invocation) error { return c.confirm(s.AddNote(s.args[0]), "Saved the note.") })),
		command("edit ID NOTE", "Change a note", c.withService(func(s invocation) error {
			return c.confirm(s.EditNote(s.args[0], s.args[1]), "Saved the note.")
		})),
		command("remove ID", "Delete a note", c.withService(func(s invocation) error {
			return c.confirm(s.DeleteNote(s.args[0]), "Deleted the note.")
		})))
}
