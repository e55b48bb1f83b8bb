package skills

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assent/mcphost/workspace/document"
	"assent/policy/problem"
	"assent/policy/suggest"
	"assent/store"
)

// Change is how a skill, or one of its files, stands to the pin.
type Change string

// The changes.
const (
	Added     Change = "new"
	Changed   Change = "changed"
	Removed   Change = "removed"
	Unchanged Change = "unchanged"
)

// GoneSentence is what is said of a skill that is [Gone].
const GoneSentence = "Its folder has gone. The model still gets the copy that you reviewed, until you remove the skill."

// Review is all that accepting a skill or an AGENTS.md would pin.
type Review struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Source      string `json:"source"`
	Server      string `json:"server,omitempty"`
	// Root is set for an AGENTS.md.
	Root   string `json:"root,omitempty"`
	Change Change `json:"change"`
	// Files has SKILL.md first.
	Files []File `json:"files"`
	// Remarks say what Assent makes of its front matter, and LeftOut which files are not pinned, and why.
	Remarks     []string `json:"remarks,omitempty"`
	LeftOut     []string `json:"leftOut,omitempty"`
	Fingerprint string   `json:"fingerprint"`
	// Problem says why it cannot be accepted. Where its source cannot be read, the files are the pinned ones.
	Problem *problem.Problem `json:"problem,omitempty"`
}

// File is one file in a review.
type File struct {
	Path   string `json:"path"`
	Size   int    `json:"size"`
	Digest string `json:"digest"`
	Change Change `json:"change"`
	// Script says that it looks like a program.
	Script bool `json:"script,omitzero"`
	// Binary says that it has no text to show. Otherwise Text is all of it.
	Binary bool   `json:"binary,omitzero"`
	Text   string `json:"text,omitempty"`
	// Diff is a unified diff against the pin, where the two can be compared.
	Diff     string   `json:"diff,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// draft is a source that has been read, and is ready to be pinned.
type draft struct {
	skill            store.Skill
	files            []store.SkillFile
	remarks, leftOut []string
}

// textOf returns a file's text as the user and the model both get it, and sentences on what is doubtful about it.
func textOf(ctx context.Context, content []byte) (text string, doubts []string, ok bool) {
	if document.Converts(content) {
		// Markup is source code here, so it is not converted.
		return string(content), nil, utf8.Valid(content) && bytes.IndexByte(content, 0) < 0
	}
	read, err := document.Reader{}.Read(ctx, "file.txt", content)
	return read.Content, read.Notices(), err == nil
}

func fileAt(files []store.SkillFile, path string) *store.SkillFile {
	if i := slices.IndexFunc(files, func(f store.SkillFile) bool { return f.Path == path }); i >= 0 {
		return &files[i]
	}
	return nil
}

// mainText returns the text of a draft's SKILL.md or AGENTS.md.
func (d *draft) mainText(ctx context.Context, name string) (string, error) {
	text, _, ok := textOf(ctx, fileAt(d.files, name).Content)
	if !ok {
		return "", problem.New("Save it as plain text, in UTF-8.", "%s is not a text file.", name)
	}
	return text, nil
}

// readFrontMatter gives a draft the name and the description that its SKILL.md has.
func (d *draft) readFrontMatter(ctx context.Context, folder string) (frontMatter, error) {
	text, err := d.mainText(ctx, MainFile)
	if err != nil {
		return frontMatter{}, err
	}
	f, err := parseFrontMatter(text, folder)
	d.skill.Name, d.skill.Description, d.remarks = f.name, f.description, append(f.warnings, f.ignored()...)
	return f, err
}

// sourceAt returns the skill or the AGENTS.md at a path, with only its identity filled in.
func sourceAt(config store.Config, path string) store.Skill {
	if dir, name := filepath.Split(path); name == AgentsFile {
		return AgentsOf(config.Workspace.ID, realPath(dir))
	} else if strings.EqualFold(name, MainFile) {
		path = dir
	}
	path = realPath(path)
	return store.Skill{ID: idOf(config.Workspace.ID, "", path), Workspace: config.Workspace.ID, Source: path}
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func (l *Library) readLocal(ctx context.Context, config store.Config, skill store.Skill) (*draft, error) {
	if skill.Root != "" && !slices.ContainsFunc(config.Roots, func(r store.Root) bool { return r.Path == skill.Root }) {
		return nil, problem.New("Add that folder first.", "%s is not at the top of one of this workspace's folders.", skill.Source)
	}
	s, err := surveyOf(skill, l.closedFolders(config))
	if err != nil {
		return nil, err
	}
	d := &draft{skill: skill, leftOut: s.leftOut}
	if d.files, err = s.read(); err != nil {
		return nil, err
	}
	d.skill.Stamp, d.skill.Fingerprint = s.stamp(), fingerprintOf(d.files)
	if skill.Root != "" {
		if d.skill.Text, err = d.mainText(ctx, AgentsFile); err == nil && strings.TrimSpace(d.skill.Text) == "" {
			err = problem.New("Write the instructions in it first.", "%s is empty.", skill.Source)
		}
	} else {
		_, err = d.readFrontMatter(ctx, filepath.Base(skill.Source))
	}
	return d, err
}

// Review reads the skill in a folder, or a root's AGENTS.md, by its absolute path.
func (l *Library) Review(ctx context.Context, config store.Config, path string) (Review, error) {
	if !filepath.IsAbs(path) {
		return Review{}, problem.New("Give its full path.", "%.200q is not the path of a skill.", path)
	}
	skill := sourceAt(config, path)
	d, err := l.readLocal(ctx, config, skill)
	return l.review(ctx, config, PinOf(config, "", skill.Source), d, err)
}

// review sets a draft against its pin, and keeps it for [Library.Accept]. Where the source could not be read, it shows the pin.
func (l *Library) review(ctx context.Context, config store.Config, pin store.Skill, d *draft, unreadable error) (r Review, err error) {
	var pinned []store.SkillFile
	if r.Change = Added; pin.Fingerprint != "" {
		if pinned, err = l.store.SkillFiles(pin); err != nil {
			return r, err
		}
		if r.Change = Unchanged; unreadable != nil {
			d, r.Problem = &draft{skill: pin, files: pinned}, problem.Of(unreadable)
			if Gone(pin) && pin.Withheld == "" {
				d.remarks, r.Problem = []string{GoneSentence}, nil
			}
		} else if d.skill.Fingerprint != pin.Fingerprint {
			r.Change = Changed
		}
	} else if unreadable != nil {
		return r, unreadable
	}
	if twin := named(config, d.skill.Name); twin.ID != "" && twin.ID != d.skill.ID {
		r.Problem = problem.New("Remove that one first.", "There is already a skill named %q, from %s.", twin.Name, twin.Source)
	}
	r.Name, r.Description, r.Source, r.Root = d.skill.Name, d.skill.Description, d.skill.Source, d.skill.Root
	r.Fingerprint, r.Remarks, r.LeftOut, r.Files = d.skill.Fingerprint, d.remarks, d.leftOut, compareFiles(ctx, pinned, d.files)
	if err := ctx.Err(); err != nil {
		return r, err // Some text may be missing.
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shown = nil; r.Problem == nil {
		l.shown = d
	}
	return r, nil
}

func named(config store.Config, name string) store.Skill {
	if i := slices.IndexFunc(config.Skills, func(s store.Skill) bool { return s.Name == name }); i >= 0 {
		return config.Skills[i]
	}
	return store.Skill{}
}

func compareFiles(ctx context.Context, pinned, now []store.SkillFile) (files []File) {
	for _, f := range now {
		shown := show(ctx, f, Added)
		if was := fileAt(pinned, f.Path); was != nil && bytes.Equal(was.Content, f.Content) {
			shown.Change = Unchanged
		} else if was != nil {
			shown.Change, shown.Diff = Changed, document.Diff(f.Path, was.Content, f.Content)
		}
		files = append(files, shown)
	}
	for _, f := range pinned {
		if fileAt(now, f.Path) == nil {
			files = append(files, show(ctx, f, Removed))
		}
	}
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == MainFile }); i > 0 {
		files = slices.Concat(files[i:i+1], files[:i], files[i+1:])
	}
	return files
}

func show(ctx context.Context, f store.SkillFile, change Change) File {
	shown := File{Path: f.Path, Size: len(f.Content), Digest: digest(f.Content), Change: change}
	text, doubts, isText := textOf(ctx, f.Content)
	ending := strings.ToLower(filepath.Ext(f.Path))
	prose := slices.Contains([]string{".md", ".mdx", ".txt"}, ending)
	shown.Script = !prose && runnable(f) ||
		slices.Contains([]string{".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".bat", ".cmd"}, ending)
	if shown.Binary = !isText; isText {
		shown.Text, shown.Warnings = text, doubts
	}
	if isText && change != Removed {
		// A skill is there to instruct the model, so only words that would hide something, or override the user, deserve a warning.
		shown.Warnings = append(shown.Warnings, suggest.SkillFlags(text, prose)...)
	}
	return shown
}

// runnable reports whether a file can be run. It looks at the first line too, since a server or an archive gives no
// permissions.
func runnable(f store.SkillFile) bool {
	return f.Executable || bytes.HasPrefix(f.Content, []byte("#!"))
}

// Accept pins what the latest review showed, which must be the one with that source and fingerprint.
func (l *Library) Accept(workspace, source, fingerprint string) error {
	l.mu.Lock()
	d := l.shown
	l.mu.Unlock()
	if d == nil || d.skill.Workspace != workspace || d.skill.Source != source || d.skill.Fingerprint != fingerprint {
		return problem.New("Review it again.", "Nothing was accepted, because that is not what was last shown.")
	}
	skill := d.skill
	skill.Reviewed = time.Now()
	sentence := fmt.Sprintf("You accepted %s (fingerprint %s).", Title(skill), fingerprint)
	if err := l.store.PinSkill(skill, d.files, record(skill, sentence)); err != nil {
		return err
	}
	l.mu.Lock()
	if l.shown == d {
		l.shown = nil
	}
	l.mu.Unlock()
	return l.Sweep(workspace)
}
