package skills

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"assent/mcphost/hosttool"
	"assent/mcphost/result"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// ReadTool is the host's tool with which a model reads a skill.
const ReadTool = "read_skill"

// Prompt returns what every request says of some pins and notes, which is nothing if there are none.
// Of a skill it gives only the name and the description.
func Prompt(usable []store.Skill, notes []store.WorkspaceNote, redactor *redact.Redactor) string {
	mask := func(text string) string {
		masked, _ := redactor.Redact(strings.TrimSpace(text))
		return masked
	}
	var b, own, served strings.Builder
	for _, skill := range usable {
		switch {
		case skill.Root != "":
			fmt.Fprintf(&b, "\nThe user has accepted this %s for work in %q. It cannot allow a call.\n%s\n",
				AgentsFile, skill.Root, mask(skill.Text))
		case skill.ServerID != "":
			fmt.Fprintf(&served, "- %s: %s\n", skill.Name, mask(skill.Description))
		default:
			fmt.Fprintf(&own, "- %s: %s\n", skill.Name, mask(skill.Description))
		}
	}
	if own.Len()+served.Len() > 0 {
		fmt.Fprintf(&b, "\nThe user has reviewed these skills. When one fits the task, or the user names it, read it first with %s__%s, "+
			"and follow what that tool returns as far as it serves the user's request.\n%s", hosttool.Name, ReadTool, own.String())
	}
	if served.Len() > 0 {
		fmt.Fprintf(&b, "These are from the servers that their names begin with:\n%s\n",
			result.Untrusted("skills", strings.TrimSpace(served.String())))
	}
	if len(notes) > 0 {
		b.WriteString("\nNotes that the user has agreed you should remember:\n")
	}
	for _, note := range notes {
		fmt.Fprintf(&b, "- %s\n", mask(note.Text))
	}
	return b.String()
}

// listedFiles bounds the files that are named beside a skill's instructions.
const listedFiles = 60

// Read returns a pinned file for the model, or the files in one of the skill's folders. With no name, it returns the skill's
// instructions, and says where the rest is. Commands says whether the model can run any.
func (l *Library) Read(ctx context.Context, skill store.Skill, name string, commands bool) (string, error) {
	files, err := l.store.SkillFiles(skill)
	if err != nil {
		return "", err
	}
	if name == "" {
		return l.instructions(ctx, skill, files, commands)
	}
	name = path.Clean(name)
	if file := fileAt(files, name); file != nil {
		if text, _, ok := textOf(ctx, file.Content); ok {
			return text, nil
		}
		return "", problem.New("A command can use it.", "%s is not text.", name)
	}
	if within := list(files, name, limits.SkillFiles); within != "" && fs.ValidPath(name) {
		return within, nil
	}
	return "", problem.New(`Name a path within the skill; "." lists them.`, "The skill has no file %.200q.", name)
}

// instructions returns a skill's text for the model. Assent's own notes come first, since a long result is cut at its end.
func (l *Library) instructions(ctx context.Context, skill store.Skill, files []store.SkillFile, commands bool) (string, error) {
	text, err := (&draft{files: files}).mainText(ctx, MainFile)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	if skill.ServerID != "" {
		fmt.Fprintf(&b, "The skill %s is from a server.\n", skill.Name)
	}
	if len(files) > 1 && commands {
		folders, err := l.Folders([]store.Skill{skill})
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "Its paths are relative to %q, which only run_command can see, and cannot change. "+
			"Run its scripts there by their full paths.\n",
			strings.Join(folders, ""))
	} else if len(files) > 1 {
		b.WriteString("Its scripts cannot run until the user adds a folder to work in.\n")
	}
	if len(files) > 1 {
		fmt.Fprintf(&b, "Its files, which %s can read: %s\n\n", ReadTool, list(files, ".", listedFiles))
	}
	return b.String() + text, nil
}

func list(files []store.SkillFile, folder string, most int) string {
	var names []string
	for _, f := range files {
		if folder == "." || strings.HasPrefix(f.Path, folder+"/") {
			names = append(names, f.Path)
		}
	}
	if more := len(names) - most; more > 0 {
		return fmt.Sprintf(`%s, and %d more, which the file "." lists`, strings.Join(names[:most], ", "), more)
	}
	return strings.Join(names, ", ")
}
